"""A query's frames, kept in memory as JPEGs so that they can be shown and tracked again."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import IO, NamedTuple, overload

from signdex.errors import InputError
from signdex.support.reading import digest_of
from signdex.video import Frame
from signdex.video.jpeg import decode_jpeg, encode_jpeg, jpeg_size, write_jpegs

MOST_FRAME_BYTES = 250_000
MOST_FRAME_PIXELS = 1920 * 1080


class Still(NamedTuple):
    """A Frame, compressed."""

    time: float
    jpeg: bytes
    scale: float = 1.0

    @classmethod
    def of(cls, frame: Frame) -> Still:
        jpeg = encode_jpeg(frame.image, MOST_FRAME_BYTES)
        return cls(frame.time, jpeg, frame.picture[0] / jpeg_size(jpeg)[0])

    def frame(self) -> Frame:
        return Frame(self.time, decode_jpeg(self.jpeg), self.scale)

    def checked_frame(self) -> Frame:
        """Like `frame`, for a JPEG from outside."""
        if math.prod(jpeg_size(self.jpeg)) > MOST_FRAME_PIXELS or len(self.jpeg) > MOST_FRAME_BYTES:
            raise InputError(
                "a frame is over the limit of 1920 x 1080 pixels or "
                f"{MOST_FRAME_BYTES // 1000} KB. Send smaller frames."
            )
        return self.frame()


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
        return digest_of(b"".join(still.jpeg for still in self.stills))

    def since(self, time: float) -> Stills:
        return self[bisect_left(self.stills, time, key=attrgetter("time")) :]

    def write_video(self, target: IO[bytes]) -> None:
        write_jpegs([(still.time, still.jpeg) for still in self.stills], target)
