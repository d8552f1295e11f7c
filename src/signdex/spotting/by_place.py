"""Spotting by the hands' paths on the body, for a dictionary that has no joints.

A stretch of signing costs `TRANSITION` for each unit of effort if it is left out, and its distance
if it is a sign. Effort is time in which movement counts double, and its unit is a typical sign.
"""

from collections.abc import Sequence

import numpy as np

from signdex.dictionary import Sign
from signdex.matching.matcher import Calibration, fitted, probabilities
from signdex.matching.paths.places import PlaceMatcher, Places, places_of
from signdex.spotting.boundaries import Boundaries, Proposals, all_spans
from signdex.spotting.naming import SURE
from signdex.spotting.order import LONGEST_TRANSITION, SignOrder, best_sentences, in_context
from signdex.spotting.results import CANDIDATES, Progress, TimedSign, unreported
from signdex.support.arrays import Floats, Ints
from signdex.support.sequences import batches, regrets
from signdex.track import Span, Track

TRANSITION = 0.8
PER_SIGN = 0.55
ORDER = 0.19
"""The weight of the order in which the dictionary's own recordings have the signs."""
GIVEN_ORDER = 0.5
"""The same, beside the log-odds of a span that was given."""
MATCH = 4.0
"""The weight of a good match beside the boundary model's log-odds."""
BOUNDARY = 0.5
"""The weight of the boundary model's chance that a span is right, beside a match in order."""
GLOSSING = Calibration(sharpness=5, bar=-1.4)
"""Decides which spans get a gloss. It is tuned for the fewest errors, and is no probability."""
_RATE = 30
"""Spans start and end on a grid of this many moments a second."""
_UNIT = 0.3
"""The effort of a typical sign."""
_SHORTEST = 0.1
_GREATEST_REGRET, _SIGNS_PER_SPAN = 1.2, 6
"""These bound the spans, and the signs for each, that are tried in order."""
_RESTING = 1.5
"""Shoulder widths below the face. No span is tried around a moment when the hands are lower."""
_FAINTEST_HIT = 0.01
"""Of the spans with less chance of being right, by the boundary model, only half are tried."""


class PlaceSpotter:
    """Examples that were cut from sentences show where signs begin and end.

    Any span may then be read as one of them, and the boundary model only has a say. Isolated
    examples do not, so with those the boundary model proposes the spans.
    """

    def __init__(
        self, matcher: PlaceMatcher, order: SignOrder, signs: Sequence[Sign], boundaries: Boundaries
    ) -> None:
        self._boundaries = boundaries
        self._signs = signs
        self._matcher = matcher
        self._order = order

    def spot(
        self,
        track: Track,
        top: int = CANDIDATES,
        progress: Progress = unreported,
        fineness: float = 0,
    ) -> list[TimedSign]:
        places, boundaries = places_of(track), self._boundaries.finer(fineness)
        if self._order.is_known:
            proposals = boundaries.propose(track)
            chosen, odds = boundaries.choose(proposals)
            spans, signs = self._read_in_order(places, proposals, odds, progress)
            read = [self._found(places, *one, top) for one in zip(spans, signs, strict=True)]
            others = _between(np.array(boundaries.marked(proposals.spans[chosen], track)), spans)
            unknown = [self._found(places, span, None, top) for span in others]
            return sorted(read + unknown, key=lambda sign: sign.start)
        # Paths are cheap to compare, and the model can take a slow one for a transition.
        proposals = all_spans(track, boundaries.model, any_edge=True)
        proposals = proposals.take(~proposals.spelled)
        matches = np.maximum(self._best_gains(places, proposals.spans, progress) + PER_SIGN, 0)
        chosen, _ = boundaries.choose(proposals, MATCH * matches)
        marked = np.array(boundaries.marked(proposals.spans[chosen], track))
        return [self._found(places, span, None, top) for span in marked]

    def name(self, track: Track, spans: Floats, top: int, progress: Progress) -> list[TimedSign]:
        places, in_order, named = places_of(track), self._order.is_known, {}
        calibration = fitted("places in order" if in_order else "places")
        for rows in _sentences(spans) if in_order else np.arange(len(spans))[:, None]:
            similarity = -self._matcher.distances(places, spans[rows])
            evidence = self._matcher.coverage.evidence(calibration, similarity)
            table = probabilities(evidence)
            if in_order:
                listed = table.sum(axis=1, keepdims=True)
                table = listed * in_context(evidence, self._order, GIVEN_ORDER)
            for row, scores in zip(rows.tolist(), table, strict=True):
                span, sure = Span(*spans[row]), bool(scores.max() > SURE)
                named[row] = TimedSign.ranked(span, scores, self._signs, top, recognised=sure)
            progress(len(named) / len(spans))
        return [named[row] for row in range(len(spans))]

    def unseen(self, track: Track) -> Ints:
        return self._matcher.coverage.unseen

    def _read_in_order(
        self, places: Places, proposals: Proposals, odds: Floats, progress: Progress
    ) -> tuple[Floats, Ints]:
        spans = self._plausible_spans(places)
        hits = proposals.hits(spans, odds)
        even = np.rint((spans[:, 0] - places.times[0]) * _RATE) % 2 == 0
        spans, hits = (values[even | (hits >= _FAINTEST_HIT)] for values in (spans, hits))
        support = BOUNDARY * (hits - self._boundaries.constants.least_hit)
        best = self._best_gains(places, spans, progress) + support
        kept = regrets(spans, best - 2 * ORDER) < _GREATEST_REGRET
        spans, support = spans[kept], support[kept]
        tried = min(_SIGNS_PER_SPAN, self._matcher.sign_count)
        signs, gains = np.zeros((len(spans), tried), np.intp), np.zeros((len(spans), tried))
        for rows in batches(len(spans)):
            table = self._gains(places, spans[rows])
            signs[rows] = np.argpartition(-table, tried - 1, axis=1)[:, :tried]
            gains[rows] = np.take_along_axis(table, signs[rows], axis=1)
        chosen = best_sentences(spans, signs, gains + support[:, None], self._order, ORDER)
        return spans[chosen[:, 0]], chosen[:, 1]

    def _best_gains(self, places: Places, spans: Floats, progress: Progress) -> Floats:
        best = np.zeros(len(spans))
        for rows in batches(len(spans)):
            best[rows] = self._gains(places, spans[rows]).max(axis=1)
            progress(0.8 * rows.stop / len(spans))
        return best

    def _gains(self, places: Places, spans: Floats) -> Floats:
        """(spans, signs)"""
        efforts = np.diff(np.interp(spans, places.times, places.effort)).astype(np.float32) / _UNIT
        distances = self._matcher.distances(places, spans)
        return np.asarray(efforts * (TRANSITION - distances) - PER_SIGN)

    def _plausible_spans(self, places: Places) -> Floats:
        """(count, 2) Around every moment, of lengths that grow by a sixth, in order of start."""
        lengths = np.unique(np.rint(_SHORTEST * _RATE * 1.17 ** np.arange(24)))
        lengths = lengths[lengths <= max(1.5 * self._matcher.longest, 0.8) * _RATE]
        elapsed = places.times - places.times[0]
        up = elapsed[places.hands[..., 1].min(axis=1) < _RESTING]
        middles = np.unique(np.rint(up * _RATE)[:, None] + [-1, 0, 1])[:, None]
        first = (middles - lengths // 2).ravel()
        spans = np.stack([first, first + np.tile(lengths, len(middles))], axis=1) / _RATE
        spans = spans[(first >= 0) & (spans[:, 1] <= elapsed[-1] + 1e-3)]
        return np.asarray(places.times[0] + spans[np.argsort(spans[:, 0], kind="stable")])

    def _found(self, places: Places, span: Floats, sign: int | None, top: int) -> TimedSign:
        """The `sign` that suits its neighbours changes places with the one that is most alike."""
        similarity = -self._matcher.distances(places, span[None])[0]
        odds = probabilities(GLOSSING.evidence(similarity))
        recognised = (odds.max() if sign is None else odds.sum()) > 0.5
        if sign is not None:
            alike = similarity.argmax()
            similarity[[sign, alike]] = similarity[[alike, sign]]
        calibration = fitted("places" if sign is None else "places in order")
        scores = probabilities(self._matcher.coverage.evidence(calibration, similarity))
        return TimedSign.ranked(
            Span(*span.tolist()), scores, self._signs, top, recognised=bool(recognised)
        )


def _sentences(spans: Floats) -> list[Ints]:
    """The rows of sorted `spans` that follow one another."""
    # Spans that mostly overlap, as on two hands' tiers, do not follow each other.
    sentences: list[list[int]] = []
    going_on: list[list[int]] = []
    for row, (start, end) in enumerate(spans.tolist()):
        going_on = [one for one in going_on if start - spans[one[-1], 1] <= LONGEST_TRANSITION]
        sentence = next((one for one in going_on if spans[one[-1], 1] < (start + end) / 2), None)
        if sentence is None:
            sentences.append(sentence := [])
            going_on.append(sentence)
        sentence.append(row)
    return list(map(np.array, sentences))


def _between(spans: Floats, taken: Floats) -> Floats:
    """Those of `spans` that lie mostly in a gap of the sorted `taken`, cut to fit into it."""
    spans = spans.reshape(-1, 2)
    gaps = np.concatenate([[-np.inf], taken.ravel(), [np.inf]]).reshape(-1, 2)
    own = gaps[np.searchsorted(gaps[:, 0], spans.mean(axis=1), side="right") - 1]
    cut = np.clip(spans, own[:, :1], own[:, 1:])
    return np.asarray(cut[np.diff(cut)[:, 0] > 0.75 * np.diff(spans)[:, 0]])
