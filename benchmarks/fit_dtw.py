"""Fit the weights of the paper's search, on training data only, and write them into the checkout.

    python -m benchmarks.fit_dtw [motion] [folds] [hands]      (all three if none is named)

motion  f1 to f6, by two-fold cross-validation between groups A and C on the benchmark's rows with
        train = 1. A coordinate search raises the mean reciprocal rank, with f1 held at 1. Then the
        limits of a close match: the distance that 90% of the right signs in the top ten are within,
        and the lead over the next signs that 90% of the right signs in first place have.
folds   f1 to f6 for each of the paper's three folds, from the two groups that are not its test set.
hands   The weight of the hand images: the best of a grid, for the 91 videos of wlasl/queries.csv
        with train = 1 against the 2,000 videos.
"""

import argparse
import json
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.trials import (
    GROUPS,
    Recording,
    Trial,
    benchmark_groups,
    fold,
    listed_videos,
    with_hand_images,
)
from signdex.evaluation.measures import mean_reciprocal_rank, signs_by_word
from signdex.matching.dtw import DtwMatcher
from signdex.matching.dtw.features import (
    OF_DOMINANT_HAND,
    PAPER_VIEW,
    SHIPPED,
    VIEWS,
    View,
    Weights,
    motion_series,
)
from signdex.matching.dtw.kernel import SeriesBank, image_distances
from signdex.matching.dtw.matcher import lead
from signdex.matching.hand_images import as_levels
from signdex.support.arrays import Floats

FOLD_WEIGHTS = Path(__file__).with_name("dtw_folds.json")
START = (1.0, 0.5, 0.5, 0.5, 0.25, 0.25)
FACTORS = (2.0, 2**0.5)
HAND_WEIGHTS = [0.0, *np.geomspace(0.02, 5.12, 17).round(4).tolist()]
CLOSE_SHARE = 0.9


class CrossValidation:
    """Each of two groups against the other, laid out once so that many weights can be tried."""

    def __init__(self, groups: dict[str, list[Recording]], view: View = PAPER_VIEW) -> None:
        self.cases = []
        for test in groups:
            trial = fold(groups, test)
            correct = signs_by_word(trial.examples.words)
            for hands in (1, 2):
                own = np.flatnonzero([one.hands == hands for one in trial.examples.segments])
                bank = SeriesBank.of([motion_series(trial.examples.segments[i], view) for i in own])
                for query in trial.queries:
                    right = np.isin(trial.examples.signs[own], correct.get(query.gloss, []))
                    if query.segment and query.segment.hands == hands and right.any():
                        self.cases.append((hands, motion_series(query.segment, view), bank, right))

    def outcomes(self, weights: Floats) -> Floats:
        """Hands, rank, right sign's distance and best sign's lead, of queries that can succeed."""
        rows = []
        for hands, query, bank, right in self.cases:
            distances = bank.distances(query, weights if hands == 2 else weights * OF_DOMINANT_HAND)
            best = distances[right].min()
            rows.append((hands, 1 + (distances < best).sum(), best, lead(distances)))
        return np.array(rows).T


def fit_motion(groups: dict[str, list[Recording]]) -> list[float]:
    validation = CrossValidation(groups)

    def merit(weights: Floats) -> float:
        return mean_reciprocal_rank(validation.outcomes(weights)[1])

    weights = np.array(START)
    best = merit(weights)
    for factor in FACTORS:
        for feature in range(1, len(weights)):
            for step in (factor, 1 / factor):
                while True:
                    tried = weights.copy()
                    tried[feature] *= step
                    if (gained := merit(tried)) <= best:
                        break
                    weights, best = tried, gained
    print(f"groups {' and '.join(groups)}: {weights.round(3)}, MRR {best:.4f}")
    return weights.round(4).tolist()


def fit_closeness(groups: dict[str, list[Recording]], weights: Weights) -> Weights:
    limits = {}
    for view in VIEWS:
        validation = CrossValidation(groups, view)
        hands, ranks, distances, leads = validation.outcomes(np.array(weights.motion))
        hits = [distances[(hands == count) & (ranks <= 10)] for count in (1, 2)]
        limits[view.name] = [round(float(np.quantile(hit, CLOSE_SHARE)), 2) for hit in hits]
        if view == PAPER_VIEW:
            shares = leads / np.where(hands == 1, *limits[view.name])
            least_lead = round(float(np.quantile(shares[ranks == 1], 1 - CLOSE_SHARE)), 4)
    return replace(weights, close_motion=limits, least_lead=least_lead)


def fit_hands(weights: Weights) -> Weights:
    queries = with_hand_images(listed_videos("wlasl/queries.csv"))
    training = [query for query in queries if query.row.get("train") == "1"]
    trial = Trial(training, with_hand_images(listed_videos("wlasl/videos.csv")))
    merits = []
    for hand in HAND_WEIGHTS:
        ranks = trial.ranks(partial(DtwMatcher, weights=replace(weights, hand=hand)))
        merits.append(mean_reciprocal_rank(ranks))
        print(f"hand weight {hand}: MRR {merits[-1]:.4f} on {len(ranks)} queries")
    # So few queries give a ragged curve, so each weight is judged together with its neighbours.
    smooth = np.convolve(np.pad(merits, 1, "edge"), [1, 2, 1], "valid")
    return replace(weights, hand=HAND_WEIGHTS[smooth.argmax()], close_image=_right_images(trial))


def _right_images(trial: Trial) -> float:
    """The median distance between a query's hand image and that of its right example."""
    examples = {example.gloss: example.segment for example in trial.dictionary}
    distances = []
    for query in trial.queries:
        pair = (query.segment, examples.get(query.gloss))
        if all(one and one.hand_images is not None for one in pair):
            ours, theirs = (as_levels(one.hand_images[:2]) for one in pair)
            distances.append(image_distances(ours, theirs[None], np.zeros(1, int))[0] / 2)
    return round(float(np.median(distances)), 2)


def fold_weights(test: str) -> Weights:
    """The motion weights that never saw group `test`."""
    return replace(Weights.shipped(), motion=json.loads(FOLD_WEIGHTS.read_text("utf-8"))[test])


def _write(path: Path, values: dict) -> None:
    lines = ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in values.items())
    path.write_text(f"{{\n{lines}\n}}\n", "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*")
    known = {"motion", "folds", "hands"}
    if not (parts := set(parser.parse_args().parts) or known) <= known:
        parser.error("the parts are motion, folds and hands")
    groups, weights = benchmark_groups(), Weights.shipped()
    if "motion" in parts:
        training = {name: [c for c in groups[name] if c.row["train"] == "1"] for name in "AC"}
        weights = fit_closeness(training, replace(weights, motion=fit_motion(training)))
    if "hands" in parts:
        weights = fit_hands(weights)
    _write(SHIPPED, asdict(weights))
    if "folds" in parts:
        others = {test: {name: groups[name] for name in GROUPS if name != test} for test in GROUPS}
        _write(FOLD_WEIGHTS, {test: fit_motion(rest) for test, rest in others.items()})


if __name__ == "__main__":
    main()
