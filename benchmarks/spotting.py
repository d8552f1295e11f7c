"""How well `signdex spot` reads continuous signing, with its default method."""

import numpy as np

from benchmarks import filmed_numerals
from benchmarks.common import DATA, refuse_constants_if_seen, refuse_if_seen, report
from signdex.dictionary import Dictionary
from signdex.evaluation.measures import Tally, fixed_cuts, tally_segments
from signdex.evaluation.ranking import LabelledExamples
from signdex.matching.learned import LearnedMatcher
from signdex.matching.learned.encoder import load_weights
from signdex.spotting import boundary_model
from signdex.spotting.methods import make_span_spotter
from signdex.spotting.occurrences import CLIP_ID, SoughtClip, occurrences
from signdex.spotting.settings import LEAST_SCORE
from signdex.spotting.spotters import BoundarySpotter, SpanSpotter
from signdex.spotting.transcriber import Transcriber
from signdex.training.own_boundaries import Stretch, fit_own_boundaries
from signdex.training.splicing import Sentence
from signdex.training.spotting import signer_folds
from signdex.training.trials import LabelledPassage, SpottingTrial, passage_folds, signs_in

COLUMNS = ["exact", "spotting_rate", "precision", "in_candidates", "word_error_rate", "segment_f1"]
SPELLED_NAMES = ("hugh", "billy", "george", "jessica")
"""Each is in the name of the ASLearn file that spells it."""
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

    `test.csv` is read with the built-in dictionary, with none, and with the spans of `train.csv`,
    whose signers it shares. The interval is the best of several on `train.csv`. Then each signer's
    sentences, from both lists, are read by a boundary model that was fitted without that signer.
    """
    refuse_boundaries_if_seen("boston104")
    refuse_constants_if_seen("calibration", "boston104")
    test, train = DATA.boston("test"), DATA.boston("train")
    built_in = SpottingTrial(test, Dictionary.open().examples())
    folds = signer_folds(DATA, "train", "test")
    report_rows("boston", [
        times_only("test, built-in", run(built_in)),
        times_only("test, no dictionary", built_in.run(BoundarySpotter(built_in.examples))),
        row("test, the training sentences' signs", run(SpottingTrial(test, signs_in(train)))),
        cut_blindly(test, train),
        times_only("all, each signer left out, built-in",
                   sum((run(trial, model=model) for trial, model in folds), Tally())),
    ])  # fmt: skip


def corpus(_):
    """What a dictionary that is cut from a corpus adds, on Boston's training list (development).

    Each signer is read by the boundary model that has not seen them. The dictionary is cut from
    every other one of their sentences, or from the first seven of those (about 30 signs), and the
    rest are read. Last, the boundary model is fitted to that half, as `train -d` does.
    """
    totals = {}
    for trial, model in signer_folds(DATA, "train"):
        taught, read = trial.passages[::2], trial.passages[1::2]
        few, many = (SpottingTrial(read, signs_in(some)) for some in (taught[:7], taught))
        trained = fitted_if_better(model, taught)
        for name, counts in {
            "no dictionary": few.run(BoundarySpotter(trial.examples, model)),
            "about 30 signs, spans only": few.run(BoundarySpotter(few.examples, model)),
            "about 30 signs": run(few, model=model),
            "about 120 signs": run(many, model=model),
            "about 120, trained, spans only": many.run(BoundarySpotter(many.examples, trained)),
            "about 120 signs, trained": run(many, model=trained),
        }.items():
            totals[name] = totals.get(name, Tally()) + counts
    report_rows("corpus", [row(name, counts) for name, counts in totals.items()])


def fitted_if_better(model, passages):
    """As `train -d` fits it. Each sign's id is the index of its passage."""
    stretches = [
        [Stretch(Sentence(one.track, one.glosses, one.spans), [index] * len(one.spans))]
        for index, one in enumerate(passages)
    ]

    def without(ids):
        return signs_in(one for index, one in enumerate(passages) if index not in ids)

    trained, _, test = fit_own_boundaries(stretches, model, without)
    return trained if test.adopted else model


def phoenix(_):
    """30 sentences of fluent German signing, with the built-in ASL dictionary. A development set.

    They have glosses but no times, so only the number of spans can be checked, beside the best
    fixed rate. Any gloss is wrong.
    """
    trial = DATA.phoenix()
    found = list(map(spotter_for(trial).spot, (passage.track for passage in trial.passages)))
    spans = [sign for reading in found for sign in reading]
    cuts = ([fixed_cuts(p.track.whole, s) for p in trial.passages] for s in np.arange(0.4, 1, 0.05))
    report("phoenix", ["Count error", "At a fixed rate", "Given a gloss", "Spelled", "Median"], [[
        f"{trial.count_error(found):.1%}", f"{min(map(trial.count_error, cuts)):.1%}",
        f"{sum(bool(sign.gloss) for sign in spans)} of {len(spans)}",
        sum(sign.spelled for sign in spans),
        f"{np.median([sign.end - sign.start for sign in spans]):.2f} s",
    ]])  # fmt: skip


def spelling(_):
    """Spans marked as fingerspelled in ASLearn's sentences (development). Four spell a name."""
    trial, files = DATA.aslearn(built_in=True), DATA.files("aslearn/sentences.csv")
    spotter = spotter_for(trial)
    counts = np.array([sum(s.spelled for s in spotter.spot(p.track)) for p in trial.passages])
    named = np.array([any(name in file.stem for name in SPELLED_NAMES) for file in files])
    report("spelling", ["Names", "Marked as one spelled word", "Marks in the other sentences"],
           [[named.sum(), (counts[named] == 1).sum(), counts[~named].sum()]])  # fmt: skip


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
            namer = make_span_spotter(examples)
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
    refuse_boundaries_if_seen("wlasl")
    trial = DATA.spliced("B", 100, 150, known=0)
    counts = run(trial, encoder)
    wrong = counts.glossed / counts.found_segments
    name = f"spliced, unknown signs (simulated; {wrong:.0%} given a gloss)"
    report_rows("spliced", [times_only(name, counts), cut_blindly(trial.passages, trial.passages)])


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


def refuse_boundaries_if_seen(test):
    _, settings = load_weights(boundary_model.SHIPPED)
    refuse_if_seen(boundary_model.SHIPPED.name, settings.get("fitted_to", {}), test)
    refuse_constants_if_seen("spotting", test)


def spotter_for(trial, encoder=None, model=None):
    return SpanSpotter(trial.examples, LearnedMatcher(trial.examples, encoder), model)


def run(trial, encoder=None, model=None):
    return trial.run(spotter_for(trial, encoder, model))


def times_only(name, counts):
    return [name, *[""] * (len(COLUMNS) - 1), row(name, counts)[-1]]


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


BENCHMARKS = numerals, aslearn, spelling, phoenix, boston, corpus, given_spans, spliced, one_sign
