"""The table and plot that figures 2 and 3 of the search paper share."""

import numpy as np
from matplotlib.figure import Figure

from benchmarks.common import RESULTS, report
from benchmarks.lookup_videos import video_trials
from benchmarks.trials import Trial
from signdex.evaluation.measures import average_rank, success_rate
from signdex.support.arrays import Floats

TABLE_RANKS = (1, 10, 25, 50)
PLOTTED_RANKS = range(1, 51)


def shared_trial() -> Trial:
    """The 2,000 videos, and the queries that every method may be tested on."""
    trials = video_trials(hand_images=True)
    wlasl, aslearn = trials["WLASL, group B"], trials["ASLearn"]
    return Trial([*wlasl.queries, *aslearn.queries], wlasl.dictionary)


def report_curves(name: str, title: str, ranks_of: dict[str, Floats]) -> None:
    """Write S(k) as `name.md`, and the K(s) and A(s) curves as `name.png`."""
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
