"""Writing a video, or a stretch of one, in a form that every browser plays."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING

from signdex.track import Span
from signdex.video.frames import Frame, read_frames

if TYPE_CHECKING:
    from av.container import OutputContainer

CLIP_SIDE = 640
CLIP_RATE = 30
_TICKS_PER_SECOND = 90_000
# H.264 assumes BT.601 or BT.709 by size unless it is told which one the conversion used.
_BT601 = 6


def write_clip(source: str | Path, span: Span | None, target: str | Path) -> float:
    """Write `span` of `source` as a small upright H.264 MP4, with no sound and no metadata.

    Returns the time in `source` of the clip's time zero.
    """
    import av

    frames = read_frames(source, span=span, rate=CLIP_RATE, max_side=CLIP_SIDE)
    first = next(frames)
    options = {"movflags": "+faststart", "fflags": "+bitexact"}
    # An absolute name cannot be taken for an address, and `faststart` needs a name to reopen.
    with av.open(str(Path(target).absolute()), "w", "mp4", options=options) as container:
        _encode(container, first, frames, zero=first.time)
    return first.time


def write_copy(source: Path, target: IO[bytes], watch: Callable[[float], object]) -> None:
    """Write all of `source` in the same form, with each frame at its own time.

    It has a key frame every second, so that any sign plays at once. `watch` is told each time.
    """
    import av

    def watched() -> Iterator[Frame]:
        for frame in read_frames(source, rate=CLIP_RATE, max_side=CLIP_SIDE):
            watch(frame.time)
            yield frame

    frames = watched()
    with av.open(target, "w", "mp4", options={"fflags": "+bitexact"}) as container:
        _encode(container, next(frames), frames, zero=0.0, g=str(CLIP_RATE))


def _encode(
    container: OutputContainer, first: Frame, others: Iterator[Frame], zero: float, **options: str
) -> None:
    """The first frame is shown from `zero`, since players disagree about a late start."""
    import av

    height, width = (max(2, side // 2 * 2) for side in first.image.shape[:2])
    options |= {"preset": "superfast", "crf": "26", "bf": "0"}
    stream = container.add_stream("libx264", rate=CLIP_RATE, options=options)
    codec = stream.codec_context
    codec.width, codec.height, codec.pix_fmt = width, height, "yuv420p"
    stream.time_base = codec.time_base = Fraction(1, _TICKS_PER_SECOND)
    codec.colorspace = _BT601
    codec.thread_count = 1
    scaler = av.video.reformatter.VideoReformatter()
    last = -1
    for frame in chain([first], others):
        picture = av.VideoFrame.from_ndarray(frame.image[:height, :width], "rgb24")
        picture = scaler.reformat(picture, width, height, "yuv420p", threads=1)
        tick = 0 if frame is first else round((frame.time - zero) * _TICKS_PER_SECOND)
        picture.pts = last = max(last + 1, tick)
        picture.time_base = stream.codec_context.time_base
        container.mux(stream.encode(picture))
    container.mux(stream.encode(None))
