"""Fits the weights of the paper's search, and the limits of a close match."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np

from signdex.evaluation.measures import mean_reciprocal_rank, signs_by_word
from signdex.matching.dtw import DtwMatcher
from signdex.matching.dtw.features import (
    OF_DOMINANT_HAND,
    PAPER_VIEW,
    VIEWS,
    View,
    Weights,
    motion_series,
)
from signdex.matching.dtw.kernel import SeriesBank, image_distances
from signdex.matching.dtw.matcher import lead
from signdex.matching.hand_images import as_levels
from signdex.support.arrays import Bools, Floats
from signdex.training.datasets import Datasets
from signdex.training.trials import Groups, Trial

FITTED_TO = {"wlasl": "train"}
FOLDS_FITTED_TO = {"wlasl": "the other two groups"}

_START = (1.0, 0.5, 0.5, 0.5, 0.25, 0.25)
_FACTORS = (2.0, 2**0.5)
_HAND_WEIGHTS = [0.0, *np.geomspace(0.02, 5.12, 17).round(4).tolist()]
_CLOSE_SHARE = 0.9


def fit_motion(data: Datasets) -> dict[str, Any]:
    """The shipped weights, with f1 to f6 cross-validated between the training rows of A and C.

    A close match is within the distance of 90% of the right signs in the top ten, and leads the
    next signs by as much as 90% of the right signs in first place do.
    """
    groups = {name: [one for one in data.groups[name] if one.row["train"] == "1"] for name in "AC"}
    motion, limits = _best_motion(groups), {}
    for view in VIEWS:
        hands, ranks, distances, leads = _CrossValidation(groups, view).outcomes(np.array(motion))
        hits = [distances[(hands == count) & (ranks <= 10)] for count in (1, 2)]
        limits[view.name] = [round(float(np.quantile(hit, _CLOSE_SHARE)), 2) for hit in hits]
        if view == PAPER_VIEW:
            shares = leads / np.where(hands == 1, limits[view.name][0], limits[view.name][1])
            least_lead = round(float(np.quantile(shares[ranks == 1], 1 - _CLOSE_SHARE)), 4)
    fitted = {"motion": motion, "close_motion": limits, "least_lead": least_lead}
    return asdict(Weights.shipped()) | fitted


def fit_hands(data: Datasets) -> dict[str, Any]:
    """The shipped weights, with the best of a grid for the hand images.

    The queries are the training rows of `wlasl/queries.csv`, and the dictionary is `videos.csv`.
    """
    queries = [one for one in data.signs("wlasl/queries.csv") if one.row.get("train") == "1"]
    trial = Trial(*map(data.with_hand_images, (queries, data.signs("wlasl/videos.csv"))))
    weights, merits = Weights.shipped(), []
    for hand in _HAND_WEIGHTS:
        ranks = trial.ranks(partial(DtwMatcher, weights=replace(weights, hand=hand)))
        merits.append(mean_reciprocal_rank(ranks))
        print(f"hand weight {hand}: MRR {merits[-1]:.4f} on {len(ranks)} queries")
    # So few queries give a ragged curve, so each weight is judged together with its neighbours.
    smooth = np.convolve(np.pad(merits, 1, "edge"), [1, 2, 1], "valid")
    best = _HAND_WEIGHTS[smooth.argmax()]
    return asdict(replace(weights, hand=best, close_image=_usual_image_distance(trial)))


def fit_folds(data: Datasets) -> dict[str, list[float]]:
    """f1 to f6 for each of the paper's three folds, from the two groups that are not its test."""
    return {
        test: _best_motion({name: clips for name, clips in data.groups.items() if name != test})
        for test in data.groups
    }


class _CrossValidation:
    """Each of two groups against the other, laid out once so that many weights can be tried."""

    def __init__(self, groups: Groups, view: View = PAPER_VIEW) -> None:
        self._cases: list[tuple[int, Floats, SeriesBank, Bools]] = []
        for test in groups:
            trial = Trial.fold(groups, test)
            examples, correct = trial.examples, signs_by_word(trial.examples.words)
            for hands in (1, 2):
                own = np.flatnonzero([one.hands == hands for one in examples.segments])
                bank = SeriesBank.of([motion_series(examples.segments[row], view) for row in own])
                for query in trial.queries:
                    right = np.isin(examples.signs[own], correct.get(query.gloss, []))
                    if query.segment and query.segment.hands == hands and right.any():
                        self._cases.append((hands, motion_series(query.segment, view), bank, right))

    def outcomes(self, weights: Floats) -> Floats:
        """Hands, rank, right sign's distance and best sign's lead, of queries that can succeed."""
        rows = []
        for hands, query, bank, right in self._cases:
            distances = bank.distances(query, weights if hands == 2 else weights * OF_DOMINANT_HAND)
            best = distances[right].min()
            rows.append((hands, 1 + (distances < best).sum(), best, lead(distances)))
        return np.array(rows).T


def _best_motion(groups: Groups) -> list[float]:
    """A coordinate search raises the mean reciprocal rank, with f1 held at 1."""
    validation = _CrossValidation(groups)

    def merit(weights: Floats) -> float:
        return mean_reciprocal_rank(validation.outcomes(weights)[1])

    weights = np.array(_START)
    best = merit(weights)
    for factor in _FACTORS:
        for feature in range(1, len(weights)):
            for step in (factor, 1 / factor):
                while True:
                    tried = weights.copy()
                    tried[feature] *= step
                    if (gained := merit(tried)) <= best:
                        break
                    weights, best = tried, gained
    print(f"groups {' and '.join(groups)}: {weights.round(3)}, MRR {best:.4f}")
    return list(weights.round(4).tolist())


def _usual_image_distance(trial: Trial) -> float:
    """The median distance between a query's hand image and that of its right example."""
    examples = {example.gloss: example.segment for example in trial.dictionary}
    distances = []
    for query in trial.queries:
        pair = [one.hand_images for one in (query.segment, examples.get(query.gloss)) if one]
        levels = [as_levels(images[:2]) for images in pair if images is not None]
        if len(levels) == 2:
            distances.append(image_distances(levels[0], levels[1][None], np.zeros(1, int))[0] / 2)
    return round(float(np.median(distances)), 2)
