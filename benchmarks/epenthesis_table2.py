"""The epenthesis paper's table 2 on simulated videos, from pixels to labels.

    python -m benchmarks.epenthesis_table2 [--development]

Ten pairs of numerals, once by each of seven writers whom the CRF was not trained on (see
`benchmarks/numerals.py`). A trial is right if both are read, in order, with nothing extra.
`--development` uses four other writers, and is what settings were chosen on.
"""

import sys

import numpy as np

from benchmarks.common import report
from benchmarks.numerals import (
    DEVELOPMENT_WRITERS,
    PAIRS,
    TEST_WRITERS,
    filmed_tracks,
    numeral_examples,
    passages,
)
from signdex.spotting.epenthesis import CrfSpotter

PAPER = [7, 6, 5, 7, 7, 7, 7, 6, 7, 6]


def main() -> None:
    writers = DEVELOPMENT_WRITERS if "--development" in sys.argv else TEST_WRITERS
    trials, examples = passages(writers), numeral_examples(without=writers + TEST_WRITERS)
    filmed = filmed_tracks(trials)
    paper, full = (CrfSpotter(examples, features=name) for name in ("paper", "full"))
    runs = {
        "the paper's features": (paper, filmed),
        "default features": (full, filmed),
        "default features, true paths": (full, [trial.bare_track() for trial in trials]),
    }
    rows = [["the paper, on its own videos", *PAPER, f"{sum(PAPER)} of 70", "92.8%", ""]]
    for name, (spotter, tracks) in runs.items():
        found = [spotter.spot(track) if track else [] for track in tracks]
        right = np.array([
            [one.gloss and examples.words[one.candidates[0].sign.id] for one in signs]
            == [{gloss} for gloss in trial.glosses]
            for trial, signs in zip(trials, found, strict=True)
        ])  # fmt: skip
        by_pair, two = right.reshape(len(PAIRS), -1).sum(axis=1), [len(s) == 2 for s in found]
        total = [f"{right.sum()} of {len(right)}", f"{right.mean():.1%}", sum(two)]
        rows.append([f"simulated, {name}", *by_pair, *total])
    header = ["", *("-".join(pair) for pair in PAIRS), "right", "rate", "cut in two"]
    report("epenthesis_table2" + "_development" * (writers != TEST_WRITERS), header, rows)


if __name__ == "__main__":
    main()
