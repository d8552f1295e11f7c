"""Whether scores are probabilities, on recordings that they were not fitted to."""

from collections import defaultdict
from dataclasses import replace
from itertools import product

import numpy as np

from benchmarks.common import BENCHMARK_ENCODER, DATA, refuse_constants_if_seen, report
from signdex.builtin.takes import distance, make_take
from signdex.builtin.variants import DOUBT, ONE_SIGN
from signdex.evaluation.ranking import LabelledExamples
from signdex.matching.dtw import DtwMatcher
from signdex.matching.learned import LearnedMatcher, embeddings_of
from signdex.matching.matcher import has_close_match, probabilities
from signdex.matching.readings import score_query
from signdex.spotting.methods import make_spotter
from signdex.support.arrays import unit
from signdex.training.trials import Trial, as_path, drawn, shuffled, signs_in
from signdex.training.wlasl import labelled

SURE = 0.7
TWIN_CANDIDATES = 3


def confidence(options):
    """How often the encoder's "no close match" is right. Needs --encoder.

    Each query of group B meets random dictionaries of 20 signs and of about 2,000, once with its
    sign and once without. They hold up to two examples of each word, from groups A and C. A twin
    under another word counts as the sign itself. That is a sign which some recording is filed under
    together with the query's word, or whose examples lie as near that word's as the built-in
    dictionary asks of one sign, by a time warp of the joints. The calibration error is the mean gap
    between the first match's score and how often it is right, over ten bins and both cases.
    """
    encoder = options.encoder_for("wlasl")
    others = labelled(clip for clip in DATA.wlasl if clip.row["group"] != "B")
    trial = Trial(DATA.groups["B"], others).with_depth(2, by_other_signers=True)
    similarity, right = trial.similarities(encoder)
    calibration = LearnedMatcher(trial.examples, encoder).calibration
    rows = refusals(calibration, similarity, right | twins(trial, encoder))
    header = ["Signs", "No close match, sign absent", "No close match, sign present", "AUROC",
              "Calibration error"]  # fmt: skip
    report("confidence", header, rows)


def foreign(options):
    """The same on Indian Sign Language, with one example of each sign. A development set.

    The whole matcher is asked, in five random dictionaries of each size for each query. Twins are
    not known, and about one query in eight shows another sign than the dictionary's for its word.
    """
    make_matcher = options.matcher_for("isl")
    signs, queries = DATA.signs("isl/signs.csv"), DATA.signs("isl/queries.csv")
    rows, shared = [], {}
    for size in (1, 5, 20, 100, len(signs) - 1):
        answers = {False: [], True: []}
        for seed, (query, _) in enumerate(product(queries, range(5 if size <= 100 else 1))):
            own = [sign for sign in signs if sign.gloss == query.gloss]
            others = shuffled([sign for sign in signs if sign.gloss != query.gloss], seed)
            for present, answered in answers.items():
                chosen = (own * present + others)[:size]
                examples = LabelledExamples.of(chosen, descriptions=shared)
                _, scores = score_query(make_matcher(examples), query.segment)
                right = present and scores.similarity.argmax() == 0
                answered.append((not scores.confident[0], scores.confidence.max(), right))
        absent, present = (np.array(answered, float).T for answered in answers.values())
        error = calibration_error(*np.hstack([absent, present])[1:])
        rows.append([size, f"{absent[0].mean():.1%}", f"{present[0].mean():.1%}", f"{error:.3f}"])
    header = ["Signs", "No close match, sign absent", "No close match, sign present",
              "Calibration error"]  # fmt: skip
    report("foreign", header, rows)


def twins(trial, encoder):
    """(queries, signs) Judged from the dictionary alone. The encoder only proposes candidates."""
    examples = trial.examples
    filed_with = defaultdict(set)
    for clip in DATA.wlasl:
        for word in (words := {clip.row["gloss"], *clip.also}):
            filed_with[word] |= words
    takes = defaultdict(list)
    for sign, segment in zip(examples.signs, examples.segments, strict=True):
        takes[sign].append(make_take(segment, segment.dominant))
    means = np.zeros((examples.sign_count, encoder.sizes.embedding))
    np.add.at(means, examples.signs, embeddings_of(examples, encoder).units)
    means, glosses = unit(means), [sign.gloss for sign in examples.entries]
    found = []
    for query in (query for query in trial.queries if query.segment):
        found.append([gloss in filed_with[query.gloss] for gloss in glosses])
        own = glosses.index(query.gloss)
        for other in np.argsort(-means @ means[own])[1 : 1 + TWIN_CANDIDATES]:
            gaps = [distance(*pair) for pair in product(takes[own], takes[other])]
            found[-1][other] |= np.mean(gaps) < ONE_SIGN + DOUBT / 2
    return np.array(found)


def refusals(calibration, similarity, right):
    rows = []
    for size in (20, right.shape[1] - right.sum(axis=1).max()):
        cases = [drawn(similarity, right, size, present=present) for present in (True, False)]
        scores, correct = (np.concatenate(part) for part in zip(*cases, strict=True))
        chances = probabilities(calibration.evidence(scores))
        present, absent = np.split(chances.sum(axis=1), 2)
        refused = np.split(~has_close_match(chances), 2)
        first = correct[np.arange(len(scores)), scores.argmax(axis=1)]
        rows.append([
            f"{size:,}", f"{refused[1].mean():.1%}", f"{refused[0].mean():.1%}",
            f"{(present[:, None] > absent).mean():.3f}",
            f"{calibration_error(chances.max(axis=1), first):.3f}",
        ])  # fmt: skip
    return rows


def calibration_error(scores, right):
    bins = np.minimum(scores * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, scores - right)).sum() / len(scores))


def reliability(options):
    """How often the first match of paths, DTW and the CRF is right, beside its score.

    In look-up, each query meets a random dictionary with one example of each sign, unless another
    depth is named. About a third of the queries are of a sign that it lacks. In spotting, each
    found sign counts. The columns are the first match's mean score, how often it is right, and how
    often it is right when it is shown at 70% or more. The cases in which the encoder compares
    WLASL's clips need --encoder.
    """
    refuse_constants_if_seen("calibration", "wlasl", "digits", "boston104", "isl")
    rows = []
    for name, shown in cases(options.encoder and options.matcher_for("wlasl")):
        scores, right = np.array(list(shown), float).T
        sure = right[scores >= SURE]
        rows.append([
            name, len(scores), f"{scores.mean():.0%}", f"{right.mean():.0%}",
            f"{sure.sum():.0f} of {len(sure)}",
        ])  # fmt: skip
    report("reliability", ["Case", "Matches", "Mean score", "Right", "Right at 70%+"], rows)
    if not options.encoder:
        print(f"Some WLASL cases are left out, since they need {BENCHMARK_ENCODER}.\n")


def cases(unseen):
    """Each case's name, and its first matches as pairs of a score and whether it is right.

    `unseen` makes a learned matcher whose encoder has not seen group B, if there is one.
    """
    signs = DATA.wlasl_trial(test=True, queries=500).with_depth(1)
    numerals = DATA.numeral_trial(test=True, queries=200)
    indian = Trial(DATA.signs("isl/queries.csv"), DATA.signs("isl/signs.csv")).sampled(100)
    for size in (1, 5, 300):
        yield f"dtw, WLASL, {size} signs", looked_up(signs, size, DtwMatcher)
    yield "bare path, WLASL, 5 signs", looked_up(signs, 5, LearnedMatcher, bare)
    if unseen:
        for size in (5, 300):
            yield f"path with a face, WLASL, {size} signs", looked_up(signs, size, unseen, placed)
        yield "one path among 5 signs, when first", looked_up(signs, 5, unseen, first=placed)
        yield "one bare path among 5 signs, when first", looked_up(signs, 5, unseen, first=bare)
    yield "dtw, ISL, 5 signs", looked_up(indian, 5, DtwMatcher)
    yield "path with a face, ISL, 5 signs", looked_up(indian, 5, LearnedMatcher, placed)
    for size, depth in ((5, 1), (5, 100), (10, 100)):
        name = f"numerals, {size} signs, {depth} of each"
        yield name, looked_up(numerals.with_depth(depth), size, LearnedMatcher)
    yield "spot paths, WLASL, 5 signs", spotted_alone(signs, 5, "spans", placed)
    yield "spot, Boston", spotted(DATA.boston("test"), signs_in(DATA.boston("train")))
    yield "spot, strings of numerals", spotted(DATA.numeral_strings()[::3], numerals.examples)
    yield "crf, WLASL, 5 signs", spotted_alone(signs, 5, "crf")
    yield "crf, numerals, 5 signs, 5 of each", spotted_alone(numerals.with_depth(5), 5, "crf")


def unchanged(sign):
    return sign


def placed(sign):
    return replace(sign, segment=as_path(sign.segment))


def bare(sign):
    return replace(sign, segment=as_path(sign.segment, face=False, timed=False))


def dictionaries(trial, size, most):
    """Examples of `size` signs, with their queries and half as many of other signs."""
    asked = sorted({query.gloss for query in trial.queries})
    words = shuffled(asked) + sorted({one.gloss for one in trial.dictionary} - set(asked))
    for first in range(0, min(len(words) - size, len(asked) - 1, most * size - 1) + 1, size):
        listed = set(words[first : first + size])
        present = [query for query in trial.queries if query.gloss in listed][:200]
        absent = shuffled([query for query in trial.queries if query.gloss not in listed], first)
        examples = [one for one in trial.dictionary if one.gloss in listed]
        yield examples, present + absent[: (len(present) + first // size % 2) // 2]


def looked_up(trial, size, make_matcher, query=unchanged, first=unchanged):
    """`first` changes the first example of each dictionary. Then only its own scores count."""
    for chosen, queries in dictionaries(trial, size, most=200):
        examples = LabelledExamples.of([first(chosen[0]), *chosen[1:]])
        scores = make_matcher(examples).score([query(one).segment for one in queries])
        for one, similarity, confidence in zip(
            queries, scores.similarity, scores.confidence, strict=True
        ):
            if (best := similarity.argmax()) == 0 or first is unchanged:
                yield confidence[best], one.gloss in examples.words[best]


def spotted_alone(trial, size, method, change=unchanged):
    """Each recording holds one sign, and its longest found sign counts."""
    for chosen, queries in dictionaries(trial, size, most=12):
        examples = LabelledExamples.of(map(change, chosen))
        spotter = make_spotter(method, examples)
        for query in shuffled(queries)[:40]:
            if found := spotter.spot(change(query).segment.track, top=1):
                one = max(found, key=lambda one: one.end - one.start)
                yield first_match(one, query.gloss)


def spotted(passages, examples):
    """Without true times, only the passages in which as many signs are found as were signed."""
    spotter = make_spotter("spans", examples)
    for passage in passages:
        found = spotter.spot(passage.track, top=1)
        truths = (
            [passage.signed_at(one.span) for one in found] if passage.spans else passage.glosses
        )
        if len(truths) == len(found):
            for one, gloss in zip(found, truths, strict=True):
                yield first_match(one, gloss)


def first_match(found, gloss):
    best = found.candidates[0]
    return best.score, gloss in (best.gloss, *best.also)


BENCHMARKS = confidence, foreign, reliability
