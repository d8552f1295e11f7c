"""The experiments of the search paper, on WLASL."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.baselines import POSITIONS_ONLY, dtw_without_resampling, motion_energy
from benchmarks.common import (
    DATA,
    RESULTS,
    refuse_constants_if_seen,
    report,
    report_ranks,
    video_trials,
)
from signdex.data import read_constants
from signdex.evaluation.measures import average_rank, success_rate
from signdex.matching.dtw import DtwMatcher
from signdex.matching.dtw.features import Weights
from signdex.training.trials import Trial

TABLE_RANKS = (1, 10, 25, 50)
PLOTTED_RANKS = range(1, 51)


def folds(_):
    """The search paper's DTW on 1,113 signs with two examples each, in its three folds.

    Group B is looked up among A and C with the shipped weights. Then each group is looked up among
    the others, with weights fitted to those two. The clips have no pixels, so this is motion alone.
    """
    refuse_constants_if_seen("dtw", "wlasl")
    ranks = Trial.fold(DATA.groups, "B").ranks(DtwMatcher)
    new = np.array([query.row["new_sign"] == "1" for query in DATA.groups["B"]])
    each = {
        f"fold {test}": trial.ranks(partial(DtwMatcher, weights=weights))
        for test, trial, weights in three_folds()
    }
    results = {"group B": ranks, "group B, signs never trained on": ranks[new], **each}
    report_ranks("folds", "DTW", results | {"three folds": np.concatenate(list(each.values()))})


def videos(_):
    """The search paper's DTW against 2,000 videos, with and without the hand images.

    WLASL's queries are those that the weight of the hand images was not fitted to.
    """
    refuse_constants_if_seen("dtw", "wlasl", "aslearn", "office")
    trials = video_trials(hand_images=True)
    trials |= {f"{name}, motion alone": motion_alone(trial) for name, trial in trials.items()}
    report_ranks("dtw-videos", "DTW", {name: one.ranks(DtwMatcher) for name, one in trials.items()})


def figure2(options):
    """The search paper's figure 2: DTW beside Stefan et al. and motion energy images.

    The dictionary is WLASL's 2,000 videos. Every curve has the same queries: group B's videos in
    `wlasl/queries.csv`, and the ASLearn signs that the dictionary holds. --encoder adds the learned
    matcher's curve.
    """
    learned = {"learned matcher": options.matcher_for("wlasl")} if options.encoder else {}
    trial = shared_trial()
    methods = {
        "the paper's method": DtwMatcher,
        "Stefan et al.": dtw_without_resampling(POSITIONS_ONLY),
        "motion energy images": motion_energy(trial),
        **learned,
    }
    ranks = {name: trial.ranks(make_matcher) for name, make_matcher in methods.items()}
    report_curves("search_figure2", "2,000 videos", ranks)


def figure3(_):
    """The search paper's figure 3: what resampling and the hand images each add.

    First come the methods that need no pixels, on the three folds. Then come WLASL's 2,000 videos,
    with the queries of figure 2.
    """
    ranks = defaultdict(list)
    for _, trial, weights in three_folds():
        methods = {
            "DTW": partial(DtwMatcher, weights=weights),
            "DTW without resampling": dtw_without_resampling(weights.motion),
            "Stefan et al.": dtw_without_resampling(POSITIONS_ONLY),
        }
        for name, make_matcher in methods.items():
            ranks[name].append(trial.ranks(make_matcher))
    pooled = {name: np.concatenate(each) for name, each in ranks.items()}
    report_curves("search_figure3_folds", "1,113 signs, three folds", pooled)

    trial = shared_trial()
    ranks = {
        "DTW with hand images": trial.ranks(DtwMatcher),
        "DTW": motion_alone(trial).ranks(DtwMatcher),
        "DTW without resampling": trial.ranks(dtw_without_resampling(Weights.shipped().motion)),
    }
    report_curves("search_figure3", "2,000 videos", ranks)


def three_folds():
    """Each test group, its trial, and the weights that were fitted to the other two groups."""
    for test, motion in read_constants("dtw_folds").items():
        yield test, Trial.fold(DATA.groups, test), replace(Weights.shipped(), motion=motion)


def motion_alone(trial):
    queries = [
        replace(one, segment=one.segment and replace(one.segment, hand_images=None))
        for one in trial.queries
    ]
    return replace(trial, queries=queries)


def shared_trial():
    """The 2,000 videos, and the queries that every method may be tested on."""
    refuse_constants_if_seen("dtw", "wlasl", "aslearn")
    trials = video_trials(hand_images=True)
    wlasl, aslearn = trials["WLASL, group B"], trials["ASLearn"]
    return Trial([*wlasl.queries, *aslearn.queries], wlasl.dictionary)


def report_curves(name, title, ranks_of):
    """Write S(k) as `name.md`, and the K(s) and A(s) curves as `name.png`."""
    from matplotlib.figure import Figure  # of the `benchmarks` extra

    header = [title, "queries", *(f"S({k})" for k in TABLE_RANKS), "A(S(10))"]
    rows = []
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    worst, average = figure.subplots(1, 2, sharey=True)
    for (method, ranks), style in zip(ranks_of.items(), ["-", "--", ":", "-."], strict=False):
        rates = np.array([success_rate(ranks, k) for k in PLOTTED_RANKS])
        averages = [average_rank(ranks, rate) if rate else np.nan for rate in rates]
        worst.plot(PLOTTED_RANKS, 100 * rates, style, label=method)
        average.plot(averages, 100 * rates, style)
        cells = [f"{rates[k - 1]:.1%}" for k in TABLE_RANKS]
        rows.append((method, len(ranks), *cells, f"{averages[10 - 1]:.2f}"))
    report(name, header, rows)
    worst.set(xlabel="worst-case rank K(s)", ylabel="success rate s (%)", ylim=(0, 100))
    average.set(xlabel="average rank A(s)")
    for axes in (worst, average):
        axes.grid(alpha=0.3)
    figure.suptitle(title)
    figure.legend(loc="outside lower center", ncols=len(ranks_of), frameon=False)
    figure.savefig(RESULTS / f"{name}.png", dpi=90)
    print(f"Wrote {RESULTS / name}.md and .png")


BENCHMARKS = folds, videos, figure2, figure3
