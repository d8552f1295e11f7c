"""The one way from a file to a Track. The file is a video, a `.pose` file or a hand path."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

import numpy as np

from signdex.errors import InputError, count
from signdex.formats import lists
from signdex.formats.paths import read_hand_path
from signdex.formats.pose import people_in_pose, read_pose
from signdex.formats.table import has_header
from signdex.support.jobs import progress_bar
from signdex.support.reading import TABLE_SUFFIXES, PathName
from signdex.track import WHOLE, Span, Track
from signdex.tracking import Person, TrackingOptions, find_people, track_video
from signdex.video import VIDEO_SUFFIXES, Frame, frames_at, read_frames

RECORDING_SUFFIXES = frozenset({*VIDEO_SUFFIXES, ".pose", ".csv"})
"""What to look for in a folder. A `.csv` may yet be a list: see `is_hand_path`."""
RUN_UP = 1.0
"""Seconds that are tracked before a part, so that the hands have been found by its start."""
MOST_ROWS_A_SECOND = 240
"""Under a Limit, a file of points with more rows than this counts as longer than it says."""
HEAD_COUNTS = (0.0, 1.0, 2.0)
"""Seconds from the start at which the people of a video are counted."""
_OTHER_KINDS = {
    (".xls", ".xlsb", ".ods", ".numbers"): (
        'this kind of spreadsheet is not read. Save it as .xlsx or as "CSV UTF-8".'
    ),
    (".jpg", ".jpeg", ".png", ".heic", ".webp", ".bmp"): (
        "this is a picture, not a video. Record the whole sign."
    ),
}

People = Person | Literal["all"]
Watch = Callable[[Frame], object]
"""Is shown each frame before it is tracked. It may raise an error to stop the tracking."""


class Limit(NamedTuple):
    """The longest recording to accept, and what to tell the owner of a longer one."""

    minutes: int
    advice: str

    @property
    def seconds(self) -> int:
        return 60 * self.minutes

    def refusal(self, path: Path) -> InputError:
        longest = count(self.minutes, "minute")
        return InputError(f"{path}: it is longer than the limit of {longest}. {self.advice}")


class Cache(Protocol):
    """The Tracks of one video. `tracking.cache.TrackCache` keeps them on the disk."""

    def track(self, options: TrackingOptions, part: Span, make: Callable[[], Track]) -> Track: ...


def is_video(path: PathName) -> bool:
    """Whether `load_track` takes this for a video, as it does any name that it does not know."""
    return Path(path).suffix.lower() not in (".pose", *TABLE_SUFFIXES)


def with_run_up(part: Span) -> Span:
    """What is tracked of a video when `part` is asked for."""
    return Span(max(0.0, part.start - RUN_UP), part.end)


def load_track(
    path: PathName,
    options: TrackingOptions | None = None,
    part: Span = WHOLE,
    *,
    limit: Limit | None = None,
    cache: Cache | None = None,
    watch: Watch = lambda frame: None,
    allow_nobody: bool = False,
) -> Track:
    """Track one signer in a video, or read one from a file of points.

    The Track covers `part` and may hold more: a video is tracked from a little earlier, and a file
    of points is read whole. With `allow_nobody`, a video with no person in it is not an error.
    """
    path, options = Path(path), options or TrackingOptions()
    _refuse_other_kinds(path)
    if not is_video(path):
        return _read_points(path, options.person, limit)
    if limit and _runs_past(path, limit.seconds):
        raise limit.refusal(path)
    part = with_run_up(part)
    if limit:  # A video's own account of its length cannot be relied on.
        part = Span(part.start, min(part.end, limit.seconds))

    def track() -> Track:
        return track_video(path, options, part, watch, allow_nobody=allow_nobody)

    return cache.track(options, part, track) if cache is not None else track()


def load_signers(
    path: PathName,
    tracker: str = "neural",
    person: People = None,
    part: Span = WHOLE,
    *,
    limit: Limit | None = None,
    cache: Cache | None = None,
    watch: Watch = lambda frame: None,
) -> dict[str, Track]:
    """As `load_track`, but `person` may be "all".

    Several signers are named by their place in the picture, and a lone one is named "".
    """

    def load(one: Person) -> Track:
        options = TrackingOptions(tracker, one)
        track = load_track(path, options, part, limit=limit, cache=cache, watch=watch)
        return replace(track, body=None) if is_video(path) else track  # It is large, and unused.

    if person != "all":
        return {"": load(person)}
    left, right = load("left"), load("right")
    if _is_one_person(left, right):
        return {"": left}
    between = _people_between(Path(path), tracker, max(with_run_up(part).start, left.whole.start))
    tracks = {"left": left}
    for number, point in enumerate(between, 1):
        track = load(point)
        if not any(_is_one_person(track, other) for other in (*tracks.values(), right)):
            tracks[f"middle {number}" if len(between) > 1 else "middle"] = track
    return tracks | {"right": right}


def track_recording(path: PathName, *, tracker: str = "neural", person: Person = None) -> Track:
    """The Track of a video, a `.pose` file or a hand-path CSV."""
    return load_track(path, TrackingOptions(tracker, person))


def watch_progress(video: PathName, progress: Callable[[float], object], limit: Limit) -> Watch:
    """A `watch` that tells `progress` the share of `video` that has been tracked.

    It decodes the video once to measure it, since a browser's recording does not give its length.
    """
    if _runs_past(Path(video), limit.seconds):
        raise limit.refusal(Path(video))
    length = 1.0
    for frame in read_frames(Path(video), rate=2, max_side=16):
        length = frame.time + 0.5
        progress(0)
    return lambda frame: progress(frame.time / length)


@contextmanager
def watch_in_terminal(part: Span = WHOLE) -> Iterator[Watch]:
    """A `watch` that draws a progress bar while `part` is tracked."""
    start, end = with_run_up(part)
    with progress_bar("Tracking", end - start if math.isfinite(end) else None) as bar:
        yield lambda frame: bar.update(max(0.0, frame.time - start) - bar.n)


def _refuse_other_kinds(path: Path) -> None:
    if os.path.isdir(path):  # noqa: PTH112 (a name can be too long)
        raise InputError(f"{path}: this is a folder. Name its files, as in {path / '*.mp4'}.")
    for suffixes, message in _OTHER_KINDS.items():
        if path.suffix.lower() in suffixes:
            raise InputError(f"{path}: {message}")


def _runs_past(video: Path, time: float) -> bool:
    later = read_frames(video, span=Span(time, math.inf), max_side=16)
    with closing(later), suppress(InputError):
        return next(later, None) is not None
    return False


def _read_points(path: Path, person: Person, limit: Limit | None) -> Track:
    track = read_pose(path, person) if path.suffix.lower() == ".pose" else _read_table(path)
    seconds = track.times[-1] - track.times[0] if track.timed else 0
    if limit and max(seconds, len(track) / MOST_ROWS_A_SECOND) > limit.seconds:
        raise limit.refusal(path)
    return track


def _read_table(path: Path) -> Track:
    try:
        return read_hand_path(path)
    except InputError:
        if lists.is_list(path) and has_header(path, lists.LAYOUT):
            raise InputError(
                f"{path}: this is a list, not a recording. Name the recordings themselves, or "
                "give the list to `signdex add` or `signdex evaluate`."
            ) from None
        raise


def _people_between(path: Path, tracker: str, start: float) -> list[tuple[float, float]]:
    """A point on each person other than the leftmost and the rightmost."""
    if not is_video(path):
        return people_in_pose(path)[1:-1]
    if tracker != "neural":
        return []
    views = map(find_people, frames_at(path, [start + later for later in HEAD_COUNTS]))
    boxes = sorted(views, key=len)[len(HEAD_COUNTS) // 2]
    return [((left + right) / 2, (top + bottom) / 2) for left, top, right, bottom in boxes[1:-1]]


def _is_one_person(first: Track, second: Track) -> bool:
    """Whether their faces are mostly in one place. Tracks without faces cannot be told apart."""
    _, ours, theirs = np.intersect1d(first.times, second.times, return_indices=True)
    apart = np.abs(first.nose[ours, 0] - second.nose[theirs, 0])
    known = np.isfinite(apart)
    distinct = apart[known] > np.nan_to_num(first.face_size[ours][known]) / 2
    return bool(2 * distinct.sum() <= known.sum())
