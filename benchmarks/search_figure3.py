"""Figure 3 of the search paper: what resampling and the hand images each add.

    python -m benchmarks.search_figure3

First the methods that need no pixels, on the three folds of the 1,113 signs, each fold with its
own weights. Then WLASL's 2,000 videos, with the queries of `benchmarks.search_figure2`.
"""

from collections import defaultdict
from functools import partial

import numpy as np

from benchmarks.baselines import POSITIONS_ONLY, dtw_without_resampling
from benchmarks.fit_dtw import fold_weights
from benchmarks.search_curves import report_curves, shared_trial
from benchmarks.trials import GROUPS, benchmark_groups, fold
from signdex.matching.dtw import DtwMatcher
from signdex.matching.dtw.features import Weights


def on_the_folds() -> None:
    groups, ranks = benchmark_groups(), defaultdict(list)
    for test in GROUPS:
        trial, weights = fold(groups, test), fold_weights(test)
        methods = {
            "DTW": partial(DtwMatcher, weights=weights),
            "DTW without resampling": dtw_without_resampling(weights.motion),
            "Stefan et al.": dtw_without_resampling(POSITIONS_ONLY),
        }
        for name, make_matcher in methods.items():
            ranks[name].append(trial.ranks(make_matcher))
    pooled = {name: np.concatenate(folds) for name, folds in ranks.items()}
    report_curves("search_figure3_folds", "1,113 signs, three folds", pooled)


def on_the_videos() -> None:
    trial = shared_trial()
    ranks = {
        "DTW with hand images": trial.ranks(DtwMatcher),
        "DTW": trial.without_hand_images().ranks(DtwMatcher),
        "DTW without resampling": trial.ranks(dtw_without_resampling(Weights.shipped().motion)),
    }
    report_curves("search_figure3", "2,000 videos", ranks)


if __name__ == "__main__":
    on_the_folds()
    on_the_videos()
