"""Single frames as JPEGs, and a video made of them. Pillow and PyAV are loaded on first use."""

import io
from collections.abc import Sequence
from fractions import Fraction
from typing import IO

import numpy as np

from signdex.errors import InputError
from signdex.support.arrays import Image

QUALITY = 82
_BROKEN = "a frame is not a whole JPEG. Send each frame as one."


def encode_jpeg(image: Image, most_bytes: int) -> bytes:
    """A picture that would take more than `most_bytes` is made smaller."""
    import PIL.Image

    picture = PIL.Image.fromarray(image)
    while True:
        picture.save(packed := io.BytesIO(), "JPEG", quality=QUALITY)
        if packed.tell() <= most_bytes:
            return packed.getvalue()
        picture = picture.resize((picture.width * 3 // 4, picture.height * 3 // 4))


def jpeg_size(jpeg: bytes) -> tuple[int, int]:
    """Width and height, read without decoding the picture."""
    import PIL.Image

    try:
        return PIL.Image.open(io.BytesIO(jpeg), formats=["JPEG"]).size
    except (OSError, PIL.Image.DecompressionBombError) as error:
        raise InputError(_BROKEN) from error


def decode_jpeg(jpeg: bytes) -> Image:
    import PIL.Image

    try:
        return np.asarray(PIL.Image.open(io.BytesIO(jpeg), formats=["JPEG"]).convert("RGB"))
    except OSError as error:
        raise InputError(_BROKEN) from error


def write_jpegs(frames: Sequence[tuple[float, bytes]], target: IO[bytes]) -> None:
    """Put timed JPEGs, which must be of one size, into a video as they are."""
    import av

    tick = Fraction(1, 1000)
    with av.open(target, "w", "matroska") as container:
        stream = container.add_stream("mjpeg", rate=30)
        codec = stream.codec_context
        codec.width, codec.height = jpeg_size(frames[0][1])
        codec.pix_fmt, stream.time_base = "yuvj420p", tick
        for time, jpeg in frames:
            packet = av.Packet(jpeg)
            packet.stream, packet.time_base, packet.is_keyframe = stream, tick, True
            packet.pts = packet.dts = round(time / tick)
            container.mux(packet)
