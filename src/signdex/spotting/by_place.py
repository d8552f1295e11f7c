"""Spotting by the hands' paths on the body, for a dictionary that has no joints.

A stretch of signing costs `TRANSITION` for each unit of effort if it is left out, and its distance
if it is a sign. Effort is time in which movement counts double, and its unit is a typical sign.
"""

import numpy as np

from signdex.arrays import Floats, Ints
from signdex.matching.learned.calibration import probabilities
from signdex.matching.paths.places import PlaceMatcher, Places, evidence, places_of
from signdex.spotting.decoding import batches, regrets
from signdex.spotting.order import SignOrder, best_sentences
from signdex.spotting.spotter import CANDIDATES, Found, Progress, unreported
from signdex.track import Span, Track

TRANSITION = 0.85
PER_SIGN = 0.45
ORDER = 0.19
"""The weight of the order in which the dictionary's own recordings have the signs."""
_RATE = 30
_UNIT = 0.3
_SHORTEST = 0.1
_GREATEST_REGRET = 1.2
_SIGNS_PER_SPAN = 6
_RESTING = 1.5
"""Shoulder widths below the face. A span whose hands never rise above this is not tried."""


class PlaceSpotter:
    def __init__(self, matcher: PlaceMatcher, order: SignOrder) -> None:
        self._matcher = matcher
        self._order = order

    def spot(
        self, track: Track, top: int = CANDIDATES, progress: Progress = unreported
    ) -> list[Found]:
        places = places_of(track)
        spans = self._plausible_spans(places)
        effort = _effort(places)
        efforts = np.diff(np.interp(spans, places.times, effort))

        def gains(rows: slice | Ints) -> Floats:
            distances = self._matcher.distances(places, spans[rows])
            return np.asarray(efforts[rows] * (TRANSITION - distances) - PER_SIGN)

        best = np.zeros(len(spans))
        for rows in batches(len(spans)):
            best[rows] = gains(rows).max(axis=1)
            progress(0.8 * rows.stop / len(spans))
        kept = np.flatnonzero(regrets(spans, best - 2 * ORDER) < _GREATEST_REGRET)
        if not len(kept):
            return []

        options = []
        for rows in batches(len(kept)):
            table = gains(kept[rows])
            tried = min(_SIGNS_PER_SPAN, table.shape[1])
            signs = np.argpartition(-table, tried - 1, axis=1)[:, :tried]
            gained = np.take_along_axis(table, signs, axis=1)
            options.append((kept[rows].repeat(tried), signs.ravel(), gained.ravel()))
        owners, signs, gained = map(np.concatenate, zip(*options, strict=True))
        chosen = best_sentences(spans[owners], signs, gained, self._order, ORDER)
        progress(1)
        return [self._found(places, spans[owners[row]], signs[row], top) for row in chosen]

    def _plausible_spans(self, places: Places) -> Floats:
        """(count, 2) From every moment, of lengths that grow by a sixth."""
        longest = max(1.5 * self._matcher.longest, 0.8)
        lengths = np.unique(np.rint(_SHORTEST * _RATE * 1.17 ** np.arange(24)))
        lengths = lengths[lengths <= longest * _RATE]
        up = places.times[places.hands[..., 1].min(axis=1) < _RESTING] - places.times[0]
        middles = np.unique(np.rint(up * _RATE)[:, None] + [-1, 0, 1])[:, None]
        first = (middles - lengths // 2).ravel()
        nodes = np.stack([first, first + np.tile(lengths, len(middles))], axis=1)
        spans = places.times[0] + nodes[np.argsort(first, kind="stable")] / _RATE
        return np.asarray(
            spans[(spans[:, 0] >= places.times[0]) & (spans[:, 1] <= places.times[-1] + 1e-3)]
        )

    def _found(self, places: Places, span: Floats, sign: int, top: int) -> Found:
        """The sign that suits its neighbours changes places with the one that looks most alike."""
        scores = probabilities(evidence(self._matcher.distances(places, span[None])))[0]
        alike = scores.argmax()
        scores[[sign, alike]] = scores[[alike, sign]]
        return Found.ranked(Span(*span.tolist()), scores, top, recognised=bool(scores.sum() > 0.5))


def _effort(places: Places) -> Floats:
    """(frames,) Summed from the first frame."""
    elapsed = np.diff(places.times)
    speeds = np.linalg.norm(np.diff(places.hands, axis=0), axis=-1).max(axis=1) / elapsed
    return np.append(0, np.cumsum(0.6 * (1 + np.tanh(speeds / 1.4)) * elapsed / _UNIT))
