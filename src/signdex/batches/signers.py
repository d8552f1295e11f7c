"""A recording to the Track of each signer who was asked for."""

import math
import multiprocessing
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from signdex.batches.cache import TrackCache
from signdex.batches.settings import SpotSettings
from signdex.errors import InputError
from signdex.formats.pose import people_in_pose
from signdex.querying import RUN_UP
from signdex.recordings import is_video, load_track
from signdex.track import Span, Track
from signdex.tracking import Person, TrackingOptions, find_people, track_frames, tracked_frames
from signdex.video import Frame, frames_at

LOOKS = (0.0, 1.0, 2.0)
"""Seconds from the start at which the people of a video are counted."""
_BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"


def progress_bar(label: str, total: float | None) -> "tqdm[Any]":
    """Shown on a terminal, by the main process. Without a total it counts seconds of video."""
    hidden = True if multiprocessing.parent_process() else None
    form = _BAR if total else "{desc}: {n:,.0f} s of video in {elapsed}"
    return tqdm(desc=label, total=total, bar_format=form, leave=False, delay=0.5, disable=hidden)


def read_signers(path: Path, settings: SpotSettings) -> dict[str, Track]:
    """By place in the picture if there are several, and otherwise under ""."""
    part = Span(max(0.0, settings.part.start - RUN_UP), settings.part.end)
    cache = TrackCache(path) if settings.cache and is_video(path) else None

    def read(person: Person) -> Track:
        options = TrackingOptions(settings.tracker, person)
        if not is_video(path):
            return load_track(path, options)
        make = partial(_track, path, options, part)
        return cache.track(options, part, make) if cache else make()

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
    """As `track_video`, with progress."""
    warnings: set[str] = set()

    def frames() -> Iterator[Frame]:
        length = part.end - part.start if math.isfinite(part.end) else None
        with progress_bar("Tracking", length) as bar:
            for frame in tracked_frames(path, options, part, warnings.add):
                bar.update(max(0, frame.time - part.start - bar.n))
                yield frame

    track = track_frames(frames, options)
    if not track.seen.any() and np.isnan(track.nose).all():
        raise InputError(f"{path}: no person was found. Use a video that shows the signer.")
    return replace(track, warnings=(*warnings, *track.warnings), body=None)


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
