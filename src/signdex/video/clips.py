"""Writing a stretch of a video in a form that every browser plays."""

from fractions import Fraction
from itertools import chain
from pathlib import Path

from signdex.track import Span
from signdex.video.frames import read_frames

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
    height, width = (max(2, side // 2 * 2) for side in first.image.shape[:2])
    options = {"movflags": "+faststart", "fflags": "+bitexact"}
    # An absolute name cannot be taken for an address, and `faststart` needs a name to reopen.
    with av.open(str(Path(target).absolute()), "w", "mp4", options=options) as container:
        stream = container.add_stream(
            "libx264", rate=CLIP_RATE, options={"preset": "superfast", "crf": "26", "bf": "0"}
        )
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = width, height, "yuv420p"
        stream.time_base = codec.time_base = Fraction(1, _TICKS_PER_SECOND)
        codec.colorspace = _BT601
        codec.thread_count = 1
        scaler = av.video.reformatter.VideoReformatter()
        last = -1
        for frame in chain([first], frames):
            picture = av.VideoFrame.from_ndarray(frame.image[:height, :width], "rgb24")
            picture = scaler.reformat(picture, width, height, "yuv420p", threads=1)
            picture.pts = last = max(last + 1, round((frame.time - first.time) * _TICKS_PER_SECOND))
            picture.time_base = stream.codec_context.time_base
            container.mux(stream.encode(picture))
        container.mux(stream.encode(None))
    return first.time
