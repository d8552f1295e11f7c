"""Choosing which frames of a video to look at."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from signdex.errors import InputError
from signdex.support.arrays import Image
from signdex.track import Span

VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".flv", ".gif", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg",
     ".mts", ".ogv", ".ts", ".webm", ".wmv", ".y4m"}
)  # fmt: skip
DAMAGED = "The video seems damaged or cut off."
"""How the warning about such a video begins."""
ROUNDING = 6e-4
"""Seconds by which a time may be off because it was rounded to a millisecond."""


@dataclass(frozen=True, eq=False)
class Frame:
    time: float
    """Seconds from the video's time zero."""
    image: Image
    """RGB, upright, with square pixels."""
    scale: float = 1.0
    """Pixels of the full-size picture per pixel of `image`."""

    @property
    def picture(self) -> tuple[int, int]:
        """Width and height of the full-size picture."""
        height, width = self.image.shape[:2]
        return round(width * self.scale), round(height * self.scale)


def read_frames(
    path: str | Path,
    *,
    span: Span | None = None,
    rate: float | None = None,
    max_side: int | None = None,
    warn: Callable[[str], object] = lambda message: None,
) -> Generator[Frame]:
    """The frames of a video, one at a time, at strictly increasing times and all of one size.

    `rate` keeps at most that many frames a second, and `max_side` shrinks larger pictures.
    A video that is damaged or cut off gives what it has, and `warn` is told so.
    """
    from signdex.video.decoding import open_video

    start, end = span or (0.0, math.inf)
    last_tick = None
    with open_video(path, max_side) as video:
        for time, picture in video.pictures(start, warn):
            if time > end + ROUNDING:
                break
            # Ticks count from time zero, so that a span gets the frames that the whole would.
            tick = math.floor(time * rate + 0.1) if rate else time
            if time >= start - ROUNDING and tick != last_tick:
                last_tick = tick
                yield Frame(time, *video.convert(picture))
    if last_tick is None:
        when = f"after {start:g} s" if math.isinf(end) else f"from {start:g} s to {end:g} s"
        raise InputError(f"{path}: the video has no frame {when}. Give times that lie inside it.")


def frames_at(
    path: str | Path, times: Iterable[float], *, max_side: int | None = None
) -> list[Frame]:
    """The frame nearest to each time, in the order asked."""
    from signdex.video.decoding import open_video

    asked = [float(time) for time in times]
    waiting = sorted(set(asked), reverse=True)
    found: dict[float, Frame] = {}
    with (
        open_video(path, max_side) as video,
        closing(video.pictures(min(asked, default=0.0))) as pictures,
    ):
        earlier = next(pictures)
        for later in pictures:
            while waiting and waiting[-1] <= (earlier[0] + later[0]) / 2:
                found[waiting.pop()] = Frame(earlier[0], *video.convert(earlier[1]))
            if not waiting:
                break
            earlier = later
        found.update({time: Frame(earlier[0], *video.convert(earlier[1])) for time in waiting})
    return [found[time] for time in asked]
