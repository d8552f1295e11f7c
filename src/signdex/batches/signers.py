"""A recording to the Track of each signer who was asked for."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from signdex.batches.settings import SpotSettings
from signdex.formats.pose import people_in_pose
from signdex.lookup import RUN_UP
from signdex.recordings import is_video, load_track
from signdex.support.progress import tracking_progress
from signdex.track import Span, Track
from signdex.tracking import Person, TrackingOptions, find_people
from signdex.tracking.cache import TrackCache
from signdex.video import frames_at

LOOKS = (0.0, 1.0, 2.0)
"""Seconds from the start at which the people of a video are counted."""

Keeper = Callable[[TrackingOptions, Span, Callable[[], Track]], Track]
"""As `TrackCache.track`."""


def tracked_part(settings: SpotSettings) -> Span:
    return Span(max(0.0, settings.part.start - RUN_UP), settings.part.end)


def read_signers(
    path: Path, settings: SpotSettings, keeper: Keeper | None = None
) -> dict[str, Track]:
    """By place in the picture if there are several, and otherwise under "".

    A `keeper` takes the place of the cache.
    """
    part = tracked_part(settings)
    if keeper is None and settings.cache and is_video(path):
        keeper = TrackCache(path).track

    def read(person: Person) -> Track:
        options = TrackingOptions(settings.tracker, person)
        if not is_video(path):
            return load_track(path, options)
        make = partial(_track, path, options, part)
        return keeper(options, part, make) if keeper else make()

    if settings.person != "all":
        return {"": read(settings.person)}
    left, right = read("left"), read("right")
    if _is_one_person(left, right):
        return {"": left}
    between = _people_between(path, settings.tracker, max(part.start, left.whole.start))
    tracks = {"left": left}
    for number, point in enumerate(between, 1):
        track = read(point)
        if not any(_is_one_person(track, other) for other in (*tracks.values(), right)):
            tracks[f"middle {number}" if len(between) > 1 else "middle"] = track
    return tracks | {"right": right}


def _track(path: Path, options: TrackingOptions, part: Span) -> Track:
    with tracking_progress(part) as watch:
        return replace(load_track(path, options, part, watch), body=None)


def _people_between(path: Path, tracker: str, start: float) -> list[tuple[float, float]]:
    """A point on each person other than the leftmost and the rightmost."""
    if not is_video(path):
        return people_in_pose(path)[1:-1]
    if tracker != "neural":
        return []
    views = map(find_people, frames_at(path, [start + look for look in LOOKS]))
    boxes = sorted(views, key=len)[len(LOOKS) // 2]
    return [((left + right) / 2, (top + bottom) / 2) for left, top, right, bottom in boxes[1:-1]]


def _is_one_person(first: Track, second: Track) -> bool:
    """Whether their faces are mostly in one place. Tracks without faces cannot be told apart."""
    _, ours, theirs = np.intersect1d(first.times, second.times, return_indices=True)
    apart = np.abs(first.nose[ours, 0] - second.nose[theirs, 0])
    known = np.isfinite(apart)
    distinct = apart[known] > np.nan_to_num(first.face_size[ours][known]) / 2
    return bool(2 * distinct.sum() <= known.sum())
