"""Progress within one long recording."""

import math
import multiprocessing
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

from signdex.track import Span
from signdex.video import Frame

_BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"


def progress_bar(label: str, total: float | None) -> "tqdm[Any]":
    """Shown on a terminal, by the main process. Without a total it counts seconds of video."""
    hidden = True if multiprocessing.parent_process() else None
    form = _BAR if total else "{desc}: {n:,.0f} s of video in {elapsed}"
    return tqdm(desc=label, total=total, bar_format=form, leave=False, delay=0.5, disable=hidden)


@contextmanager
def tracking_progress(part: Span | None = None) -> Iterator[Callable[[Frame], object]]:
    """A bar, as the `watch` of `track_video`."""
    start, end = part or (0.0, math.inf)
    with progress_bar("Tracking", end - start if math.isfinite(end) else None) as bar:
        yield lambda frame: bar.update(max(0.0, frame.time - start) - bar.n)
