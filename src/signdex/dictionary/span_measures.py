"""How well one example's span fits the signing in its recording.

Times are in seconds, and depths in shoulder widths below the face.
"""

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from signdex.matching.learned import Encoder
from signdex.matching.learned.motion import read_span
from signdex.matching.rest import EDGE, WAIST, Posture, find_posture
from signdex.matching.segment import Segment, can_be_placed
from signdex.matching.sequence import SAME_SIGN
from signdex.matching.span import LONGEST_TRAVEL, find_bouts
from signdex.support.arrays import Bools, Floats
from signdex.track import Span

VERSION = 1
"""Raise it with any change to a measure, since they are cached."""
WHOLE_SIGN = 1.5
"""With these log-odds of being one whole sign, no better ends are sought."""
MOMENTS, LEAST_SHARE = 5, 0.4
"""Other ends are tried at so many moments of the signing, keeping at least this share of it."""
KEPT = 0.85
"""The share of a span that other ends must keep, unless it may begin with an earlier word."""
OPENING = 0.6
"""A stretch that starts this early, with a hand up from the first, may end an earlier word."""
TAIL_WEIGHT = 0.14
"""What such a stretch counts for. It must outweigh the span twice over to be a rival."""


class Measures(NamedTuple):
    start: float
    end: float
    seen: float
    """The share of the span's frames that have a hand."""
    timed: bool
    raised: float = 1.0
    """The share that have a hand away from rest."""
    pause: float = 0.0
    """The longest time without one."""
    gain: float = 0.0
    """How much higher the encoder's log-odds of one whole sign would be with other ends."""
    dip: float = 0.0
    """How far the hands sink and rise again, in a span that opens the recording."""
    cut_off: float = 0.0
    """The share of its stretch of signing that lies outside the span."""
    rival: float = 0.0
    """The weight of the likeliest other stretch, as a share of both. A repeat has none."""
    rival_start: float = 0.0
    rival_end: float = 0.0


def tracking_of(segment: Segment) -> Measures:
    """All that can be told of a span that someone chose among other signs."""
    seen = np.asarray(segment.track.during(segment.span).seen.any(axis=1))
    return Measures(*segment.span, float(seen.mean()) if len(seen) else 0.0, segment.track.timed)


def measure(encoder: Encoder, segment: Segment) -> Measures:
    track, span, found = segment.track, segment.span, tracking_of(segment)
    if not (found.seen and can_be_placed(track)):
        return found
    inside = segment.track.within(span)
    posture, bouts = find_posture(track), find_bouts(track)
    up = np.asarray(posture.raised.any(axis=1))
    own = [bout for bout in bouts if bout.end >= span.start and bout.start <= span.end] or [span]
    signing = Span(own[0].start, own[-1].end)
    kept = span.overlap(signing)
    found = found._replace(
        raised=float(up[inside].mean()),
        pause=float(np.diff([span.start, *track.times[up & inside], span.end]).max()),
        gain=_gain(encoder, segment, posture, signing),
        dip=_dip(_depths(posture, inside)) if _opens(segment, posture, span) else 0.0,
        cut_off=1 - kept / (signing.end - signing.start) if kept else 0.0,
    )
    for other in _others(segment, posture, bouts):
        if not _is_repeat(encoder, segment, other):
            mine, theirs = (_weight(segment, posture, one) for one in (span, other))
            share = theirs / (mine + theirs) if theirs else 0.0
            return found._replace(rival=share, rival_start=other.start, rival_end=other.end)
    return found


def other_stretches(segment: Segment) -> list[Span]:
    """The signing in its recording that lies outside the span, the likeliest sign first."""
    bouts = find_bouts(segment.track)
    return _others(segment, find_posture(segment.track), bouts) if bouts else []


def _others(segment: Segment, posture: Posture, bouts: list[Span]) -> list[Span]:
    start, end = segment.span
    apart = [bout for bout in bouts if bout.end < start or bout.start > end]
    return sorted(apart, key=lambda bout: -_weight(segment, posture, bout))


def _depths(posture: Posture, frames: Bools) -> Floats:
    """Of the upper hand, in those of the frames that have one."""
    depths = np.fmin(*posture.places[frames, :, 1].T)
    return np.asarray(depths[np.isfinite(depths)])


def _weight(segment: Segment, posture: Posture, span: Span) -> float:
    """Signs last longer and go higher than fidgets do."""
    lift = np.clip(WAIST - _depths(posture, segment.track.within(span)), 0.15, 0.8)
    weight = (span.end - span.start) * float(lift.mean()) if len(lift) else 0.0
    return weight * (TAIL_WEIGHT if _opens(segment, posture, span) else 1)


def _opens(segment: Segment, posture: Posture, span: Span) -> bool:
    times = segment.track.times
    return bool(span.start < times[0] + OPENING and posture.raised[times <= times[0] + EDGE].any())


def _dip(depths: Floats) -> float:
    before, after = np.minimum.accumulate(depths), np.minimum.accumulate(depths[::-1])[::-1]
    return float((depths - np.maximum(before, after)).max())


def _is_repeat(encoder: Encoder, segment: Segment, other: Span) -> bool:
    if not all(segment.track.during(span).has_joints for span in (segment.span, other)):
        return False
    return bool(encoder.embed(segment) @ encoder.embed(replace(segment, span=other)) > SAME_SIGN)


def _gain(encoder: Encoder, segment: Segment, posture: Posture, signing: Span) -> float:
    track, span = segment.track, segment.span
    if not track.during(span).has_joints:
        return 0.0
    own = float(encoder.embed_spans(read_span(track, span), np.array([span]))[1][0])
    up = track.times[
        posture.raised.any(axis=1) & segment.track.within(signing.widened(LONGEST_TRAVEL))
    ]
    if own >= WHOLE_SIGN or len(up) < 2:
        return 0.0
    moments, least = np.linspace(up[0], up[-1], MOMENTS), LEAST_SHARE * (up[-1] - up[0])
    spans = [Span(*ends) for ends in combinations(moments, 2) if np.ptp(ends) > least]
    if not _opens(segment, posture, span):  # Each part of a compound would pass for a sign.
        spans = [one for one in spans if one.overlap(span) > KEPT * (span.end - span.start)]
    spans.append(signing)
    _, others = encoder.embed_spans(read_span(track, Span(up[0], up[-1])), np.array(spans))
    return max(0.0, float(others.max()) - own)
