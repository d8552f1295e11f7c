"""The spans that are worth looking up, according to the boundary model."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from signdex.arrays import Floats, Ints
from signdex.matching.learned.motion import read_motion
from signdex.spotting.boundaries import END, RATE, REACH, SIGN, START, judge_moments
from signdex.spotting.decoding import regrets, spans_between
from signdex.track import Span, Track

SHORTEST, LONGEST = 0.08, 8.0
"""Seconds. The longest signs are words that a beginner spells."""
WINDOW = 10.0
"""Seconds that are read at a time, and for which the body is taken to stay in one place."""
PER_SECOND = 12
"""The most spans that are proposed, which bounds the time that spotting takes."""
_GREATEST_REGRET = 14.0
_FAINTEST_EDGE = -5.5
"""The least log-odds of a peak that may be a start or an end, and the most that either costs."""
_SUREST = 3.0
"""The log-odds beyond which a moment is not believed, since the model learned from splices."""


@dataclass(frozen=True)
class Proposals:
    nodes: Ints
    """(count, 2) The first and last moment of each, in order of the first."""
    spans: Floats
    """(count, 2) The same in seconds."""
    inside: Floats
    """The log-odds of a sign, summed over the span's seconds."""
    edges: Floats
    """The log-odds of a start at its start, plus those of an end at its end."""

    @property
    def gains(self) -> Floats:
        """What each is worth before any dictionary is asked."""
        return self.edges + 4 * self.inside + 3


def propose(track: Track) -> Proposals:
    """Spans from a likely start to a likely end that fit into a good reading of `track`."""
    moments = _moments_near_hands(track)
    times = track.times[0] + moments / RATE
    outputs = np.zeros((len(moments), END + 1), np.float32)
    for rows in windows(times):
        context = Span(times[rows][0] - REACH, times[rows][-1] + REACH)
        near = slice(*np.searchsorted(times, context))
        motion = read_motion(track.during(context), context)
        judged = judge_moments(motion, times[near])
        outputs[rows] = judged[rows.start - near.start : rows.stop - near.start]

    sign = outputs[:, SIGN] - np.logaddexp.reduce(outputs[:, SIGN + 1 : START], axis=1)
    shown = np.interp(times, track.times, track.seen.any(axis=1)) > 0
    sign = np.clip(sign, -_SUREST, np.where(shown, _SUREST, 0))
    starts = _edges(outputs[:, START], sign)
    ends = len(sign) - 1 - _edges(outputs[::-1, END], sign[::-1])[::-1]
    nodes = spans_between(starts, ends, starts + SHORTEST * RATE, starts + LONGEST * RATE)
    first, last = nodes.T
    nodes = nodes[moments[last] - moments[first] == last - first]

    first, last = nodes.T
    summed = (sign.cumsum(dtype=np.float64) - sign / 2) / RATE
    inside = summed[last] - summed[first]
    edges = np.maximum(outputs[first, START], _FAINTEST_EDGE)
    edges += np.maximum(outputs[last, END], _FAINTEST_EDGE)
    gains = Proposals(nodes, times[nodes], inside, edges).gains
    kept = _least_regretted(times[first], regrets(nodes, gains))
    return Proposals(nodes[kept], times[nodes[kept]], inside[kept], edges[kept])


def windows(times: Floats) -> Iterator[slice]:
    """Sorted `times` in runs that each lie within `WINDOW`."""
    first = 0
    while first < len(times):
        stop = int(np.searchsorted(times, times[first] + WINDOW))
        yield slice(first, stop)
        first = stop


def _moments_near_hands(track: Track) -> Ints:
    """Counted from the first frame. Time without hands costs nothing, however long it is."""
    seen = np.unique(np.rint((track.times[track.seen.any(axis=1)] - track.times[0]) * RATE))
    near = np.unique(seen.astype(np.int64)[:, None] + np.arange(-RATE // 2, RATE // 2 + 1))
    return np.asarray(near[(near >= 0) & (near <= (track.times[-1] - track.times[0]) * RATE)])


def _edges(edge: Floats, sign: Floats) -> Ints:
    """The moments where `edge` peaks, and those where a sign sets in with no peak nearby."""
    padded = np.pad(edge, 1, constant_values=-np.inf)
    peaks = (edge > padded[:-2]) & (edge >= padded[2:]) & (edge > _FAINTEST_EDGE)
    onsets = np.diff((sign > 0).astype(int), prepend=0) > 0
    return np.flatnonzero(peaks | (onsets & ~np.roll(peaks, 1) & ~np.roll(peaks, -1)))


def _least_regretted(starts: Floats, regret: Floats) -> Ints:
    kept = [np.empty(0, np.intp)]
    for rows in windows(starts):
        best = np.argsort(regret[rows], kind="stable")[: int(PER_SECOND * WINDOW)] + rows.start
        kept.append(np.sort(best[regret[best] < _GREATEST_REGRET]))
    return np.concatenate(kept)
