"""Spotting drawings, such as numerals, in one unbroken path.

Lengths are in sizes of a drawing, which is estimated from the path itself. A stretch of path
costs `TRANSITION` for each unit of length if it is left out, and its distance if it is a sign.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from signdex.dictionary import Sign
from signdex.matching.matcher import Calibration, fitted, nearness, probabilities
from signdex.matching.paths import shapes
from signdex.spotting.naming import SURE, segment_at
from signdex.spotting.results import CANDIDATES, Progress, TimedSign, unreported
from signdex.support.arrays import Floats, Ints
from signdex.support.sequences import batches, best_sequence, regrets, spans_between
from signdex.track import Span, Track

TRANSITION = 0.55
AT_ENDS = 0.15
"""The further cost of leaving out the very start or end, where no transition is needed."""
PER_SIGN = 0.32
ODD_SIZE = 1.0
"""The cost of the squared log of a drawing's size over that of the others."""
SLOW = 0.2
"""Under this share of the usual speed, movement is ever more likely to be a transition."""
SLOW_SIGN = 0.5
"""The cost of slow movement within a sign."""
DELIBERATE = 1.7
"""How much dearer it is to skip or split brisk movement, for a writer who slows between signs."""
GLOSSING = Calibration(sharpness=25, bar=-0.53)
"""Decides which spans get a gloss. It is tuned for the fewest errors, and is no probability."""
_SHORTEST, _LONGEST = 0.4, 8.0
"""Of a drawing's line."""
_SMALLEST, _LARGEST = 0.35, 2.5
"""Of the longer side of its box."""
_NODE_SPACING, _CORNER = 0.15, 0.7
"""Drawings may start and end this far apart, and wherever the heading's cosine drops below this."""
_GREATEST_REGRET = 0.35
"""Spans with more, by their rough distances, are not warped. See `sequences.regrets`."""
_LOST = 0.7
"""Seconds without a hand, which no drawing spans."""


@dataclass(frozen=True)
class _Stroke:
    """The whole path without its tremor and its pauses."""

    points: Floats
    arc: Floats
    arrivals: Floats
    departures: Floats
    brisk_arc: Floats
    """Like `arc`, with slow movement counted for less."""
    breaks: Ints
    """How often the hand has been lost so far."""

    def outlines(self, spans: Ints) -> Floats:
        near = slice(spans.min(), spans.max() + 1)
        return shapes.outlines_between(self.points[near], self.arc[near], self.arc[spans])


class ShapeSpotter:
    def __init__(self, matcher: shapes.ShapeMatcher, signs: Sequence[Sign]) -> None:
        self._signs = signs
        self._matcher = matcher

    def spot(
        self,
        track: Track,
        top: int = CANDIDATES,
        progress: Progress = unreported,
        fineness: float = 0,
    ) -> list[TimedSign]:
        stroke = _stroke(track, self._matcher.hands)
        spans, sizes = _plausible_spans(stroke)

        def gains(measure: Callable[[Floats], Floats], report: Progress) -> Floats:
            nearest = np.zeros(len(spans))
            for rows in batches(len(spans)):
                nearest[rows] = measure(stroke.outlines(spans[rows])).min(axis=1)
                report(rows.stop / len(spans))
            return np.asarray(
                _gains(stroke, spans, sizes, nearest) + PER_SIGN * (1 - 1.5**-fineness)
            )

        rough = gains(self._matcher.rough_distances, lambda share: progress(0.7 * share))
        kept = regrets(spans, rough) < _GREATEST_REGRET
        spans, sizes = spans[kept], sizes[kept]
        fine = gains(self._matcher.distances, lambda share: progress(0.7 + 0.3 * share))
        chosen = spans[best_sequence(spans, fine)]

        found = []
        for rows in batches(len(chosen)):
            distances = self._matcher.distances(stroke.outlines(chosen[rows]))
            glossed = probabilities(GLOSSING.evidence(-distances)).sum(axis=1) > 0.5
            for (first, last), scores, recognised in zip(
                chosen[rows], self._scores(distances), glossed.tolist(), strict=True
            ):
                span = Span(float(stroke.departures[first]), float(stroke.arrivals[last]))
                found.append(
                    TimedSign.ranked(span, scores, self._signs, top, recognised=recognised)
                )
        return found

    def name(self, track: Track, spans: Floats, top: int, progress: Progress) -> list[TimedSign]:
        named = []
        for span in map(Span._make, spans.tolist()):
            outline = shapes.outline_of(segment_at(track, span))
            (scores,) = self._scores(self._matcher.distances(outline[None]))
            sure = bool(scores.max() > SURE)
            named.append(TimedSign.ranked(span, scores, self._signs, top, recognised=sure))
            progress(len(named) / len(spans))
        return named

    def unseen(self, track: Track) -> Ints:
        return self._matcher.coverage.unseen

    def _scores(self, distances: Floats) -> Floats:
        return probabilities(self._matcher.coverage.evidence(fitted("shapes"), nearness(distances)))


def _stroke(track: Track, hands: int) -> _Stroke:
    track = track.take(np.flatnonzero(track.seen.any(axis=1)))
    paths = shapes.hand_paths(track)[:, :hands]
    paths = paths / _size(paths)
    kept = shapes.thinned(paths, shapes.GRAIN)
    points, arrivals = paths[kept], track.times[kept]
    departures = track.times[np.append(kept[1:], len(track)) - 1]
    arc = shapes.arc_lengths(points)
    steps, breaks = np.diff(arc), np.zeros(len(kept), int)
    if track.timed and len(steps):
        speeds = steps / np.diff(arrivals)
        usual = np.quantile(speeds, 0.7, weights=steps, method="inverted_cdf")
        steps = steps * np.minimum(speeds / (SLOW * usual), 1) ** 2
        breaks = np.append(0, np.cumsum(np.diff(track.times) > _LOST))[kept]
    return _Stroke(points, arc, arrivals, departures, np.append(0, steps.cumsum()), breaks)


def _size(paths: Floats) -> float:
    """A first guess at a drawing's size: how far the longer strokes go in one direction."""
    narrow, wide = np.sort(np.ptp(paths[:, 0], axis=0))
    points = paths[shapes.thinned(paths, 0.04 * max(narrow, wide / 20)), 0]
    sizes = []
    for axis in points.T:
        turns = np.flatnonzero(np.diff(np.diff(axis) > 0)) + 1
        strokes = np.abs(np.diff(axis[[0, *turns, -1]]))
        if strokes.any():
            sizes.append(np.quantile(strokes, 0.6, weights=strokes, method="inverted_cdf"))
    return float(min(max(sizes), 3 * min(sizes) + max(sizes) / 3)) if sizes else 1.0


def _plausible_spans(stroke: _Stroke) -> tuple[Ints, Floats]:
    """Pairs of points between which a drawing could lie, and the size that it would have."""
    steps = np.diff(stroke.points[:, 0], axis=0) / np.diff(stroke.arc)[:, None]
    is_node = np.diff(stroke.arc // _NODE_SPACING, prepend=-1) > 0
    is_node[1:-1] |= np.vecdot(steps[:-1], steps[1:]) < _CORNER
    is_node[-1] = True
    nodes = np.flatnonzero(is_node)
    reach = stroke.arc[nodes] + np.array([[_SHORTEST], [_LONGEST]])
    spans = spans_between(nodes, nodes, *np.searchsorted(stroke.arc, reach) - [[0], [1]])
    sizes = np.zeros(len(spans))
    for rows in batches(len(spans)):
        sizes[rows] = np.ptp(stroke.outlines(spans[rows])[:, :, 0], axis=1).max(axis=1)
    kept = (sizes > _SMALLEST) & (sizes < _LARGEST) & np.equal(*stroke.breaks[spans].T)
    return spans[kept], sizes[kept]


def _gains(stroke: _Stroke, spans: Ints, sizes: Floats, distances: Floats) -> Floats:
    """A first reading gives the usual size of a drawing, by which the second one is judged."""
    length, brisk = (np.diff(arc[spans])[:, 0] for arc in (stroke.arc, stroke.brisk_arc))
    fit = TRANSITION * brisk - distances * length - SLOW_SIGN * (length - brisk)
    inner = np.diff(np.clip(stroke.brisk_arc[spans], 1, stroke.brisk_arc[-1] - 1))[:, 0]
    fit += AT_ENDS * (brisk - inner)
    first_reading = best_sequence(spans, fit - PER_SIGN)
    usual = np.median(sizes[first_reading]) if len(first_reading) else 1
    per_sign = PER_SIGN
    if _slows_between(stroke, spans[first_reading]):
        fit, per_sign = fit + (DELIBERATE - 1) * TRANSITION * brisk, DELIBERATE * PER_SIGN
    return np.asarray(fit / usual - per_sign - ODD_SIZE * np.log(sizes / usual) ** 2)


def _slows_between(stroke: _Stroke, reading: Ints) -> bool:
    """Whether the path that `reading` leaves out has slow stretches, about one for each sign."""
    length, brisk = (
        arc[-1] - np.diff(arc[reading]).sum() for arc in (stroke.arc, stroke.brisk_arc)
    )
    return bool(length - brisk > 0.1 * max(len(reading), 1))
