"""`signdex spot` with its default method, on every set of continuous signing.

Numerals: `digits/strings.csv` against `digits/isolated.csv`, and the simulated videos of
`benchmarks.numerals` against other writers. Boston: `test.csv` against the spans of `train.csv`;
the fixed interval is the best of several on `train.csv`, which is also read in ten folds.
ASLearn: scored without order.
Spliced: simulated sentences at natural speed by WLASL's group B, against 300 signs that they
lack; give `--encoder`, since the shipped one has seen group B.
"""

from collections.abc import Iterator, Sequence

from benchmarks import numerals
from benchmarks.common import report
from benchmarks.options import parse_options
from benchmarks.spotting_sets import (
    Passage,
    Test,
    aslearn,
    boston,
    digit_strings,
    signs_in,
    spliced,
)
from signdex.evaluation.measures import Tally, fixed_cuts, tally_segments
from signdex.matching.learned import LearnedMatcher, load_encoder
from signdex.spotting.spans import SpanSpotter

COLUMNS = ["exact", "spotting_rate", "precision", "in_candidates", "word_error_rate", "segment_f1"]
INTERVALS = (0.2, 0.3, 0.4, 0.5, 0.6)


def tests() -> Iterator[tuple[str, Test]]:
    strings = digit_strings()
    for length in (2, 3, 4):
        some = [string for string in strings if len(string.glosses) == length]
        yield f"strings of {length} numerals (development)", Test.of(some, numerals.isolated())
    pairs = numerals.passages()
    tracks = numerals.filmed_tracks(pairs)
    filmed = [Passage(track, one.glosses) for one, track in zip(pairs, tracks, strict=True)]
    others = [one for one in numerals.isolated() if one.signer not in numerals.TEST_WRITERS]
    yield "pairs of numerals (simulated)", Test.of(filmed, others)
    yield "ASLearn, own signs (development)", aslearn(built_in=False)
    yield "ASLearn, built-in (development)", aslearn(built_in=True)
    yield "Boston", Test.of(boston("test"), signs_in(boston("train")))


def folds() -> Iterator[Test]:
    passages = boston("train")
    for fold in range(10):
        others = (one for index, one in enumerate(passages) if index % 10 != fold)
        yield Test.of(passages[fold::10], signs_in(others))


def row(name: str, counts: Tally) -> list[str]:
    measures = counts.measures()
    if not counts.signs:
        measures = {"segment_f1": measures["segment_f1"]}
    return [name, *(f"{measures[key]:.1%}" if key in measures else "" for key in COLUMNS)]


def cut_blindly(passages: Sequence[Passage], tuning: Sequence[Passage]) -> list[str]:
    def cut(some: Sequence[Passage], interval: float) -> Tally:
        each = (tally_segments(one.spans, fixed_cuts(one.track.whole, interval)) for one in some)
        return sum(each, Tally())

    best = max(INTERVALS, key=lambda interval: cut(tuning, interval).measures()["segment_f1"])
    return row(f"the same, cut every {best} s", cut(passages, best))


def main() -> None:
    options = parse_options(__doc__, method=False)

    def run(test: Test, encoder=None) -> Tally:
        return test.run(SpanSpotter(test.examples, LearnedMatcher(test.examples, encoder)))

    rows = [row(name, run(test)) for name, test in tests()]
    rows.append(cut_blindly(boston("test"), boston("train")))
    rows.append(row("Boston's training sentences (development)", sum(map(run, folds()), Tally())))
    if options.encoder:
        test = spliced("B", 100, 150, known=0)
        counts = run(test, load_encoder(options.encoder))
        wrong = counts.glossed / counts.found_segments
        name = f"spliced, unknown signs (simulated; {wrong:.0%} given a gloss)"
        rows.append([name, *[""] * 5, row(name, counts)[-1]])
        rows.append(cut_blindly(test.passages, test.passages))
    report("spotting", ["test", *(column.replace("_", " ") for column in COLUMNS)], rows)


if __name__ == "__main__":
    main()
