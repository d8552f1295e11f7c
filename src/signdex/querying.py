"""A query as the user gives it, to the Segment that matchers take."""

import math
from dataclasses import replace
from os import PathLike
from pathlib import Path

from signdex.errors import InputError, SigndexError
from signdex.matching.hand_images import cut_hand_images
from signdex.matching.segment import Hands, Segment
from signdex.matching.span import find_segment
from signdex.messages import explain
from signdex.recordings import is_video, load_track
from signdex.track import SIDES, Side, Span, Track
from signdex.tracking import Person, TrackingOptions

Query = Track | str | PathLike[str]
"""A video, a `.pose` file or a hand-path CSV, or a Track made from one."""

RUN_UP = 1.0
"""Seconds tracked on each side of a given span, so that the hands are found by its start."""


def track_recording(
    path: str | PathLike[str], *, tracker: str = "neural", person: Person = None
) -> Track:
    """The Track of a video, a `.pose` file or a hand-path CSV."""
    return load_track(Path(path), TrackingOptions(tracker, person))


def check_marks(
    start: float | None, end: float | None, hands: Hands | None = None, dominant: Side | None = None
) -> None:
    """Refuse what could not describe a sign in any recording."""
    if not all(math.isfinite(time) and time >= 0 for time in (start, end) if time is not None):
        raise SigndexError("the start and the end must be seconds, counted from 0.")
    if end is not None and end <= (start or 0):
        raise SigndexError("the end must come after the start.")
    if hands not in (None, 1, 2) or dominant not in (None, *SIDES):
        raise SigndexError('hands must be 1 or 2, and the dominant hand "left" or "right".')


def read_query(
    query: Query,
    options: TrackingOptions | None = None,
    *,
    start: float | None = None,
    end: float | None = None,
    hands: Hands | None = None,
    dominant: Side | None = None,
    images: bool = False,
) -> Segment:
    """Track the query and find its sign. With `images`, cut the hand images from a video."""
    check_marks(start, end, hands, dominant)
    if isinstance(query, Track):
        return find_segment(query, start=start, end=end, hands=hands, dominant=dominant)
    path, part = Path(query), None
    if is_video(path) and (start, end) != (None, None):
        part = Span(max(0, (start or 0) - RUN_UP), math.inf if end is None else end + RUN_UP)
    track = load_track(path, options, part)
    try:
        segment = find_segment(track, start=start, end=end, hands=hands, dominant=dominant)
    except InputError as error:
        raise InputError(explain(error, path)) from None
    if images and is_video(path):
        return replace(segment, hand_images=cut_hand_images(path, segment))
    return segment
