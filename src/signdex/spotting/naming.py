"""Naming spans whose times a person gave, so that no boundary has to be found."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from signdex.errors import InputError
from signdex.matching.segment import Segment
from signdex.matching.span import find_segment
from signdex.spotting.results import Progress, Spotter, TimedSign
from signdex.support.arrays import Floats
from signdex.track import Span, Track

SURE = 0.5
"""The score that the best candidate of a path needs to become the gloss."""
SHORTEST = 0.1
"""Seconds. A shorter span is read with its surroundings, since it may lie between two frames."""


class NamingSpotter(Spotter, Protocol):
    def name(self, track: Track, spans: Floats, top: int, progress: Progress) -> list[TimedSign]:
        """A sign for each of the sorted (count, 2) `spans`, all of which show a hand."""


def name_spans(
    spotter: NamingSpotter, track: Track, spans: Sequence[Span], top: int, progress: Progress
) -> list[TimedSign]:
    """A sign for each span, in the order given. One without a hand has no candidates."""
    named = [TimedSign(*span, None, ()) for span in spans]
    readable = {index: read for index, span in enumerate(spans) if (read := _readable(track, span))}
    if order := sorted(readable, key=readable.__getitem__):
        times = np.array([readable[index] for index in order])
        for index, sign in zip(order, spotter.name(track, times, top, progress), strict=True):
            named[index] = replace(sign, start=spans[index].start, end=spans[index].end)
    return named


def segment_at(track: Track, span: Span) -> Segment:
    """Its hands are counted from the frames around it, since the recording may be long."""
    try:
        return find_segment(track.during(span.widened(1)), start=span.start, end=span.end)
    except InputError:  # Such as a hand that does not move.
        return Segment(track, span, 1, "right")


def _readable(track: Track, span: Span) -> Span | None:
    """The stretch of `track` that stands for `span`, or None if it shows no hand."""
    shortest = SHORTEST if track.timed else 2
    wide = span.widened(max(shortest - (span.end - span.start), 0) / 2)
    if not track.during(wide).seen.any():
        return None
    start, end = max(wide.start, track.whole.start), min(wide.end, track.whole.end)
    return Span(start, end) if start < end else None
