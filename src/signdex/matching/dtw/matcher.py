"""Ranks a dictionary's signs by the paper's combined distance (equation 12)."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from signdex.matching.dtw.features import OF_DOMINANT_HAND, VIEWS, View, Weights, motion_series
from signdex.matching.dtw.kernel import SeriesBank, image_distances
from signdex.matching.hand_images import IMAGES_SHAPE, as_levels
from signdex.matching.matcher import (
    Coverage,
    Examples,
    Scores,
    fitted,
    has_close_match,
    nearness,
    probabilities,
)
from signdex.matching.segment import Segment
from signdex.support.arrays import Bools, Floats, Ints

VERSION = 1
"""Of the cached descriptions. Raise it whenever the features change."""
FEWEST_FRAMES = 2
"""A hand glimpsed in fewer frames is never a close match."""
RIVALS = 5
"""How many of the next signs the nearest one must lead."""

NO_QUERY_IMAGES = "matched on motion alone: the query has no usable images of the hands"
NO_EXAMPLE_IMAGES = "matched on motion alone: the dictionary has no images of such signs' hands"


class Comparison(NamedTuple):
    """One query with every sign."""

    distances: Floats
    nearness: Floats
    """What the calibration reads. It is in the order of `distances`."""
    calibration: str
    """The name of the one that suits what was compared."""
    stands_out: bool
    remark: str | None


class DtwMatcher:
    """The paper's search. One-handed and two-handed signs are ranked apart."""

    def __init__(self, examples: Examples, weights: Weights | None = None) -> None:
        self._examples = examples
        self._weights = weights or Weights.shipped()
        self._sign_count = examples.sign_count
        described, kinds = examples.described(f"dtw-{VERSION}-kind", _kind)
        hands, views, imaged = kinds.reshape(-1, 3).T
        self._signs, self._views = examples.signs[described], views
        self.coverage = Coverage.of(self._signs, examples.sign_count)
        self._imaged = imaged.astype(bool)
        self._rows = {count: np.flatnonzero(hands == count) for count in (1, 2)}
        self._banks: dict[View, dict[int, SeriesBank]] = {}

    def score(self, segments: Sequence[Segment]) -> Scores:
        found = [self.compare(segment) for segment in segments]
        evidence = [self.coverage.evidence(fitted(one.calibration), one.nearness) for one in found]
        seen = np.array([_frames_with_hands(segment) for segment in segments])
        confidence = probabilities(np.stack(evidence)) * (seen >= FEWEST_FRAMES)[:, None]
        return Scores(
            similarity=-np.stack([one.distances for one in found]),
            confidence=confidence,
            confident=has_close_match(confidence) & np.array([one.stands_out for one in found]),
            remarks=tuple(dict.fromkeys(one.remark for one in found if one.remark)),
            unseen=self.coverage.unseen,
        )

    def compare(self, segment: Segment) -> Comparison:
        own, other = self._rows[segment.hands], self._rows[3 - segment.hands]
        series: dict[View, Floats] = {}
        motion, view = self._motion(segment, segment.hands, series)
        by_other_hands = self._motion(segment, 3 - segment.hands, series)[0]
        close = self._weights.close_motion[view.name][segment.hands - 1]

        def by_sign(distances: Floats, limit: float) -> Floats:
            # The paper never considers signs of the other handedness. Here they follow all the
            # rest, and after them come the signs that have no Track.
            behind = distances.max(initial=0) + 2 * limit
            others = behind + by_other_hands
            least = np.full(self._sign_count, others.max(initial=behind) + limit, np.float32)
            np.minimum.at(least, self._signs[own], distances)
            np.minimum.at(least, self._signs[other], others)
            return least

        distances = as_motion = by_sign(motion, close)
        remark = None
        if not _has_images(segment):
            remark = NO_QUERY_IMAGES
        elif not self._imaged[own].any():
            remark = NO_EXAMPLE_IMAGES
        else:
            images = self._weights.hand * self._weights.close_image * 2 * segment.hands
            distances = by_sign(self._with_images(segment, motion), close + images)
            # The calibration knows only motion, so the images choose which sign gets which score.
            as_motion = np.sort(as_motion)[np.searchsorted(np.sort(distances), distances)]
        stands_out = lead(distances) >= self._weights.least_lead * close
        calibration = f"dtw {view.name} {segment.hands}"
        return Comparison(distances, nearness(as_motion / close), calibration, stands_out, remark)

    def _motion(
        self, segment: Segment, hands: int, series: dict[View, Floats]
    ) -> tuple[Floats, View]:
        """The DTW distance to each example with that many hands, and the view that sets its unit.

        `series` keeps the query's features between calls.
        """
        weights = np.asarray(self._weights.motion)
        if min(hands, segment.hands) == 1:
            weights = weights * OF_DOMINANT_HAND

        def seen_in(view: View) -> Floats:
            if view not in series:
                series[view] = motion_series(segment, view)
            return self._bank(view)[hands].distances(series[view], weights)

        best = View.of(segment.track)
        if not len(self._rows[hands]):
            return np.empty(0, np.float32), best
        shared = [VIEWS.index(View(best.face and v.face, best.time and v.time)) for v in VIEWS]
        views = np.array(shared)[self._views[self._rows[hands]]]
        main, *rest = np.flatnonzero(np.bincount(views))
        distances = seen_in(VIEWS[main])
        for index in rest:
            poorer, reference = seen_in(VIEWS[index]), views == main
            distances[views == index] = _equate(
                poorer[views == index], poorer[reference], distances[reference]
            )
        return distances, VIEWS[main]

    def _with_images(self, segment: Segment, motion: Floats) -> Floats:
        rows = self._rows[segment.hands]
        imaged: Bools = self._imaged[rows]
        apart = image_distances(_levels(segment)[: 2 * segment.hands], self._images, rows[imaged])
        combined = motion.copy()
        combined[imaged] += self._weights.hand * apart
        if not imaged.all():
            combined[~imaged] = _equate(motion[~imaged], motion[imaged], combined[imaged])
        return combined

    def _bank(self, view: View) -> dict[int, SeriesBank]:
        if view not in self._banks:
            key = f"dtw-{VERSION}-{view.name}"
            _, series = self._examples.described(key, partial(motion_series, view=view))
            self._banks[view] = {
                hands: SeriesBank.of(series[rows])
                for hands, rows in self._rows.items()
                if len(rows)
            }
        return self._banks[view]

    @cached_property
    def _images(self) -> NDArray[np.int8]:
        return self._examples.described(f"dtw-{VERSION}-images", _levels)[1]


def lead(distances: Floats) -> float:
    """How much nearer the nearest sign is than the next few are on average."""
    best, *rivals = np.sort(distances)[: 1 + RIVALS].tolist()
    return float(sum(rivals) / len(rivals) - best) if rivals else np.inf


def _equate(distances: Floats, poorer: Floats, richer: Floats) -> Floats:
    """Put distances measured with less evidence on the scale of those measured with more.

    `poorer` and `richer` measure the same reference examples both ways. A distance that would
    rank n-th among `poorer` becomes the n-th of `richer`, so neither kind of example is favoured.
    """
    known, wanted = (np.concatenate([[0], np.sort(scale)]) for scale in (poorer, richer))
    beyond = np.maximum(distances - known[-1], 0)
    return np.asarray(np.interp(distances, known, wanted) + beyond, np.float32)


def _kind(segment: Segment) -> Ints:
    view = VIEWS.index(View.of(segment.track))
    return np.array([segment.hands, view, _has_images(segment)], np.int8)


def _has_images(segment: Segment) -> bool:
    """A blank image is nearer to every hand than hands are to each other, so it must not count."""
    images = segment.hand_images
    return images is not None and bool(images[: 2 * segment.hands].any(axis=(1, 2)).all())


def _levels(segment: Segment) -> NDArray[np.int8]:
    images = segment.hand_images
    return np.zeros(IMAGES_SHAPE, np.int8) if images is None else as_levels(images)


def _frames_with_hands(segment: Segment) -> int:
    return int(segment.track.during(segment.span).seen.any(axis=1).sum())
