"""How well `signdex spot` reads continuous signing, with its default method."""

import numpy as np

from benchmarks import filmed_numerals
from benchmarks.common import DATA, refuse_constants_if_seen, refuse_if_seen, report
from signdex.dictionary import Dictionary
from signdex.evaluation.measures import Tally, fixed_cuts, tally_segments
from signdex.evaluation.ranking import LabelledExamples
from signdex.matching.learned import LearnedMatcher
from signdex.matching.learned.encoder import load_weights
from signdex.spotting import boundaries
from signdex.spotting.methods import make_namer
from signdex.spotting.spans import SpanSpotter
from signdex.spotting.transcriber import CLIP_ID, LEAST_SCORE, SoughtClip, Transcriber, occurrences
from signdex.training.trials import LabelledPassage, SpottingTrial, passage_folds, signs_in

COLUMNS = ["exact", "spotting_rate", "precision", "in_candidates", "word_error_rate", "segment_f1"]
INTERVALS = (0.2, 0.3, 0.4, 0.5, 0.6)


def numerals(_):
    """Strings of numerals drawn in the air (a development set), and simulated videos of pairs.

    `digits/strings.csv` is read against `digits/isolated.csv`. The videos are those of
    `papers table2`, and are read against the other writers.
    """
    strings, examples, rows = DATA.numeral_strings(), LabelledExamples.of(DATA.numerals), []
    for length in (2, 3, 4):
        trial = SpottingTrial([one for one in strings if len(one.glosses) == length], examples)
        rows.append(row(f"strings of {length} numerals (development)", run(trial)))
    pairs = filmed_numerals.pairs()
    tracks = filmed_numerals.filmed_tracks(pairs)
    filmed = [LabelledPassage(track, one.glosses) for one, track in zip(pairs, tracks, strict=True)]
    trial = SpottingTrial(filmed, filmed_numerals.other_writers())
    report_rows("numerals", [*rows, row("pairs of numerals (simulated)", run(trial))])


def aslearn(_):
    """17 sentences by one signer, with their signs and with the built-in ones. A development set.

    They are model-labelled from their file names, and so are scored without order.
    """
    report_rows("aslearn", [
        row("ASLearn, own signs (development)", run(DATA.aslearn(built_in=False))),
        row("ASLearn, built-in (development)", run(DATA.aslearn(built_in=True))),
    ])  # fmt: skip


def boston(_):
    """Boston's timed sentences, as paths of the hands, beside cuts at a fixed interval.

    `test.csv` is read against the spans of `train.csv`. The interval is the best of several on
    `train.csv`, which is also read in ten folds.
    """
    refuse_constants_if_seen("calibration", "boston104")
    test, train = DATA.boston("test"), DATA.boston("train")
    folds = (run(SpottingTrial(*fold)) for fold in passage_folds(train, 10))
    report_rows("boston", [
        row("Boston", run(SpottingTrial(test, signs_in(train)))),
        cut_blindly(test, train),
        row("Boston's training sentences (development)", sum(folds, Tally())),
    ])  # fmt: skip


def given_spans(_):
    """`spot --spans` on Boston's own spans, which are paths of the hands.

    `test.csv` is read against the spans of `train.csv`. The weight of sign order was chosen on the
    ten folds of `train.csv`.
    """
    refuse_constants_if_seen("calibration", "boston104")
    test, train = DATA.boston("test"), DATA.boston("train")
    trials = {
        "Boston": [(test, signs_in(train))],
        "Boston's training sentences (development)": passage_folds(train, 10),
    }
    rows = []
    for name, folds in trials.items():
        right = []
        for passages, examples in folds:
            namer = make_namer(examples)
            for one in passages:
                for gloss, sign in zip(one.glosses, namer.name(one.track, one.spans), strict=True):
                    listed = [match.gloss for match in sign.candidates]
                    right.append((gloss in listed[:1], gloss in listed))
        rows.append([name, len(right), *(f"{share:.1%}" for share in np.mean(right, axis=0))])
    report("given-spans", ["test", "spans", "first candidate", "in candidates"], rows)


def spliced(options):
    """Simulated sentences of signs that the dictionary lacks. Needs --encoder.

    They are spliced at natural speed from WLASL's group B, and read against 150 other signs.
    """
    encoder = options.encoder_for("wlasl")
    _, settings = load_weights(boundaries.SHIPPED)
    refuse_if_seen(boundaries.SHIPPED.name, settings.get("fitted_to", {}), "wlasl")
    refuse_constants_if_seen("spotting", "wlasl")
    trial = DATA.spliced("B", 100, 150, known=0)
    counts = run(trial, encoder)
    wrong = counts.glossed / counts.found_segments
    name = f"spliced, unknown signs (simulated; {wrong:.0%} given a gloss)"
    timing = [name, *[""] * (len(COLUMNS) - 1), row(name, counts)[-1]]
    report_rows("spliced", [timing, cut_blindly(trial.passages, trial.passages)])


def one_sign(_):
    """`spot --sign` and `spot --like` at the default score, which was chosen on this same set.

    Each gloss of ASLearn's sentences is sought in every sentence: by its name in the built-in
    dictionary, and by the same signer's clip of it. A sentence is found if it gives any occurrence.
    """
    dictionary, sentences = Dictionary.open(), DATA.aslearn(built_in=True).passages
    words = {gloss for sentence in sentences for gloss in sentence.glosses}
    tracks = [sentence.track for sentence in sentences]
    spotted = list(map(Transcriber(dictionary).spot, tracks))
    true, by_gloss, by_clip = [], [], []
    for clip in (one for one in DATA.signs("aslearn/signs.csv") if one.gloss in words):
        true += [clip.gloss in sentence.glosses for sentence in sentences]
        ids = {sign.id for sign in dictionary.signs() if clip.gloss in (sign.gloss, *sign.also)}
        by_gloss += [occurrences(result.signs, ids, LEAST_SCORE) for result in spotted]
        sought = SoughtClip.read(clip.segment.track, "neural")
        alike = map(Transcriber(dictionary, view=sought).spot, tracks)
        by_clip += [occurrences(result.signs, {CLIP_ID}, LEAST_SCORE) for result in alike]
    rows = []
    for option, results in (("--sign", by_gloss), ("--like", by_clip)):
        found = np.array([bool(signs) for signs in results])
        right = (found & true).sum()
        rows.append([option, sum(true), f"{right / sum(true):.0%}", f"{right / found.sum():.0%}"])
    report("one-sign", ["Option", "Occurrences", "Found", "Finds that are right"], rows)


def run(trial, encoder=None):
    return trial.run(SpanSpotter(trial.examples, LearnedMatcher(trial.examples, encoder)))


def row(name, counts):
    measures = counts.measures()
    if not counts.signs:
        measures = {"segment_f1": measures["segment_f1"]}
    return [name, *(f"{measures[key]:.1%}" if key in measures else "" for key in COLUMNS)]


def cut_blindly(passages, tuning):
    def cut(some, interval):
        each = (tally_segments(one.spans, fixed_cuts(one.track.whole, interval)) for one in some)
        return sum(each, Tally())

    best = max(INTERVALS, key=lambda interval: cut(tuning, interval).measures()["segment_f1"])
    return row(f"the same, cut every {best} s", cut(passages, best))


def report_rows(name, rows):
    report(name, ["test", *(column.replace("_", " ") for column in COLUMNS)], rows)


BENCHMARKS = numerals, aslearn, boston, given_spans, spliced, one_sign
