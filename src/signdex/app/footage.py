"""A query's frames, kept in memory as JPEGs so that they can be shown and tracked again."""

from __future__ import annotations

import hashlib
import io
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from fractions import Fraction
from operator import attrgetter
from typing import IO, NamedTuple, overload

import numpy as np
from PIL import Image

from signdex.errors import InputError
from signdex.video import Frame

MOST_FRAME_BYTES = 250_000
MOST_FRAME_PIXELS = 1920 * 1080
QUALITY = 82


class Still(NamedTuple):
    """A Frame, compressed."""

    time: float
    jpeg: bytes
    scale: float = 1.0

    @classmethod
    def of(cls, frame: Frame) -> Still:
        """A picture that would take more than MOST_FRAME_BYTES is made smaller."""
        picture = Image.fromarray(frame.image)
        while True:
            picture.save(packed := io.BytesIO(), "JPEG", quality=QUALITY)
            if packed.tell() <= MOST_FRAME_BYTES:
                return cls(frame.time, packed.getvalue(), frame.picture[0] / picture.width)
            picture = picture.resize((picture.width * 3 // 4, picture.height * 3 // 4))

    def frame(self) -> Frame:
        picture = Image.open(io.BytesIO(self.jpeg), formats=["JPEG"])
        return Frame(self.time, np.asarray(picture.convert("RGB")), self.scale)

    def checked_frame(self) -> Frame:
        """Like `frame`, for a JPEG from outside."""
        try:
            width, height = Image.open(io.BytesIO(self.jpeg), formats=["JPEG"]).size
            if len(self.jpeg) <= MOST_FRAME_BYTES and width * height <= MOST_FRAME_PIXELS:
                return self.frame()
        except (OSError, Image.DecompressionBombError) as error:
            raise InputError("a frame is not a whole JPEG. Send each frame as one.") from error
        raise InputError(
            f"a frame is over the limit of 1920 x 1080 pixels or {MOST_FRAME_BYTES // 1000} KB. "
            "Send smaller frames."
        )


class Stills(Sequence[Frame]):
    """Frames in order of time. Each is decoded when it is asked for."""

    def __init__(self, stills: Iterable[Still] = ()) -> None:
        self.stills = list(stills)

    def __len__(self) -> int:
        return len(self.stills)

    @overload
    def __getitem__(self, index: int) -> Frame: ...
    @overload
    def __getitem__(self, index: slice) -> Stills: ...
    def __getitem__(self, index: int | slice) -> Frame | Stills:
        if isinstance(index, slice):
            return Stills(self.stills[index])
        return self.stills[index].frame()

    @property
    def size(self) -> int:
        """In bytes."""
        return sum(len(still.jpeg) for still in self.stills)

    def digest(self) -> str:
        """Of the frames themselves, since a video that is written from them differs each time."""
        return hashlib.sha256(b"".join(still.jpeg for still in self.stills)).hexdigest()[:32]

    def since(self, time: float) -> Stills:
        return self[bisect_left(self.stills, time, key=attrgetter("time")) :]

    def write(self, target: IO[bytes]) -> None:
        """Put the JPEGs, which must be of one size, into a video as they are."""
        import av

        tick = Fraction(1, 1000)
        with av.open(target, "w", "matroska") as container:
            stream = container.add_stream("mjpeg", rate=30)
            codec = stream.codec_context
            codec.height, codec.width = self[0].image.shape[:2]
            codec.pix_fmt, stream.time_base = "yuvj420p", tick
            for still in self.stills:
                packet = av.Packet(still.jpeg)
                packet.stream, packet.time_base, packet.is_keyframe = stream, tick, True
                packet.pts = packet.dts = round(still.time / tick)
                container.mux(packet)
