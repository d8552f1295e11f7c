"""The epenthesis paper's spotter on real continuous input, where transitions are not slow.

    python -m benchmarks.epenthesis_real

`digits/strings.csv` is read with a CRF trained on all of `digits/isolated.csv`.
`aslearn/sentences.csv` is read with one trained on `aslearn/signs.csv` (one example a sign), from
the neural tracker's Tracks, and scored without order; its labels are model-labelled from the file
names. Both are development sets, but nothing here was tuned on them.
"""

import time

from benchmarks.common import data, report, tracks_of
from benchmarks.numerals import numeral_examples
from benchmarks.trials import listed_videos
from signdex.evaluation.measures import Tally, tally
from signdex.evaluation.ranking import LabelledExamples
from signdex.formats.lists import read_list
from signdex.formats.paths import read_hand_path
from signdex.spotting.epenthesis import FEATURE_SETS, CrfSpotter

MEASURES = ["exact", "spotting_rate", "precision", "word_error_rate"]


def rows(name, examples, read_tracks, *, ordered):
    entries = read_list(data(name))
    tracks = read_tracks([entry.file for entry in entries])
    for features in FEATURE_SETS:
        start = time.process_time()
        spotter = CrfSpotter(examples, features=features)
        training, total, runs = time.process_time() - start, Tally(), 0
        for entry, track in zip(entries, tracks, strict=True):
            spotted = spotter.spot(track)
            total += tally(entry.glosses, spotted, ordered=ordered)
            runs += len(spotted)
        shares = [f"{total.measures()[measure]:.1%}" for measure in MEASURES]
        yield [name, features, total.passages, total.signs, runs, *shares, f"{training:.0f}"]


def main() -> None:
    signs = LabelledExamples.of(listed_videos("aslearn/signs.csv"))
    table = [
        *rows("digits/strings.csv", numeral_examples(), _paths, ordered=True),
        *rows("aslearn/sentences.csv", signs, tracks_of, ordered=False),
    ]
    header = ["list", "features", "passages", "signs", "runs kept", "exact", "spotting rate",
              "precision", "word error rate", "training, s"]  # fmt: skip
    report("epenthesis_real", header, table)


def _paths(files):
    return [read_hand_path(file) for file in files]


if __name__ == "__main__":
    main()
