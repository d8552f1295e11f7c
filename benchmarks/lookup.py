"""How often the default matcher finds the right sign.

Spans and hands are found automatically, and a query in which no sign is found is a miss. A sign is
right if its gloss, or another word filed on its clips, is the label.
"""

import csv
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.common import (
    BENCHMARK_ENCODER,
    DATA,
    refuse_constants_if_seen,
    refuse_if_seen,
    report,
    report_ranks,
    video_trials,
)
from signdex import Searcher
from signdex.builtin.building import build_dictionary
from signdex.builtin.sources import find_sources
from signdex.dictionary import Dictionary
from signdex.evaluation.ranking import Ranker
from signdex.matching.dtw import DtwMatcher
from signdex.matching.learned import LearnedMatcher
from signdex.matching.span import find_segment
from signdex.track import Track
from signdex.training.trials import MEASURES, Trial, measures, shuffled

FEWEST_PER_SIGNER = 30
SMALL = 20


def wlasl(options):
    """1,113 signs with two examples each, from WLASL's landmarks. Needs --encoder.

    Group B's clips are the queries, and A's and C's the dictionary. The groups share no signer.
    The 300 signs that no training row shows are also reported apart.
    """
    matcher = options.matcher_for("wlasl")
    trial = Trial.fold(DATA.groups, "B")
    ranks = trial.ranks(matcher)
    results = {"group B": ranks, "group B, signs never trained on": ranks[new_signs(trial)]}
    signers = np.array([query.row["signer"] for query in trial.queries])
    for signer, count in Counter(sorted(signers)).items():
        if count >= FEWEST_PER_SIGNER:
            results[f"signer {signer}"] = ranks[signers == signer]
    report_ranks("wlasl", "1,113 signs", results)


def stored(options):
    """The same, with the dictionary in the built-in one's stored form. Needs --encoder.

    A's and C's clips go through the builder, which sorts them into variants, joins words that share
    a sign and drops second copies. They are then read back from the disk.
    """
    encoder = options.encoder_for("wlasl")
    trial = Trial.fold(DATA.groups, "B")
    names = {example.row["clip"] for example in trial.dictionary}
    sources = find_sources(clip for clip in DATA.wlasl if clip.row["clip"] in names)
    with tempfile.TemporaryDirectory() as folder:
        built = build_dictionary(sources, encoder, Path(folder))
        examples = Dictionary.open(folder).examples()
        ranks = ranks_in(examples, LearnedMatcher(examples, encoder), trial.queries)
    results = {"group B": ranks, "group B, signs never trained on": ranks[new_signs(trial)]}
    report_ranks("stored", f"{built.signs:,} stored signs", results)


def videos(options):
    """From video to answer, against WLASL's 2,000 videos, one for each sign.

    The two ASLearn signs that the dictionary lacks are left out. WLASL's own queries are group B's,
    and need --encoder.
    """
    names = ["WLASL, group B"] * bool(options.encoder) + ["ASLearn", "office"]
    matcher = options.matcher_for(*["wlasl"] * bool(options.encoder), "aslearn", "office")
    trials = video_trials()
    report_ranks("videos", "2,000 videos", {name: trials[name].ranks(matcher) for name in names})
    found = [example.segment is not None for example in trials["ASLearn"].dictionary]
    print(f"A sign was found in {sum(found)} of the {len(found)} dictionary videos.\n")
    if not options.encoder:
        print(f"WLASL's queries are left out, since they need {BENCHMARK_ENCODER}.\n")


def built_in(_):
    """From video to answer with the shipped encoder and dictionary, on signers outside WLASL.

    Every row of `aslearn/signs.csv` and `office/signs.csv` is a query, and one whose word the
    dictionary lacks is a miss. No look-up model is fitted to either set, though some of their clips
    showed faults in tracking and span finding, which were then corrected.
    """
    _, examples, matcher = Searcher().prepare()
    refuse_if_seen("the shipped encoder", matcher.encoder.fitted_to, "aslearn", "office")
    rows = []
    for name in ("aslearn/signs.csv", "office/signs.csv"):
        queries = DATA.signs(name)
        ranks = ranks_in(examples, matcher, queries)
        confident = matcher.score([query.segment for query in queries if query.segment]).confident
        rows.append([name, len(ranks), *measures(ranks), f"{confident.sum() / len(ranks):.1%}"])
        missed = [
            f"{q.gloss} ({rank:g})" for q, rank in zip(queries, ranks, strict=True) if rank > 10
        ]
        print(f"Outside the top 10 in {name}: {', '.join(missed) or 'none'}")
    report("built-in", ["Queries", "count", *MEASURES, "Confident"], rows)


def isl(options):
    """Indian Sign Language, with one recording of each of 873 signs. A development set.

    The queries are from another studio, and were paired with the signs by file name.
    """
    matcher = options.matcher_for("isl")
    trial = Trial(DATA.signs("isl/queries.csv"), DATA.signs("isl/signs.csv"))
    report_ranks("isl", "873 signs", {"ISL (development)": trial.ranks(matcher)})


def spans(_):
    """What is decided without the user: hands, dominant hand, and DTW's "no close match".

    All on group B of the look-up benchmark, to which none of the rules was fitted.

    hands       Beside ASL-LEX's sign type, for glosses whose entries there agree. WLASL often shows
                another variant than ASL-LEX does, so 100% is out of reach.
    dominant    On asymmetrical two-handed signs, beside the hand that the signer mostly uses for
                one-handed signs. Every clip is tried as it is and mirrored.
    confident   Against dictionaries of 20 signs drawn from groups A and C, and against all 1,113.
    """
    refuse_constants_if_seen("dtw", "wlasl")
    trial = Trial.fold(DATA.groups, "B")
    clips = [clip for clip in trial.queries if clip.segment]
    checks = {"a sign was found": [clip.segment is not None for clip in trial.queries]}
    checks |= dict(sorted(hand_checks(clips).items())) | confidence_checks(trial)
    rows = [(name, len(passed), f"{np.mean(passed):.1%}") for name, passed in checks.items()]
    report("spans", ["group B", "clips", "share"], rows)
    started = time.process_time()
    for clip in clips:
        find_segment(clip.segment.track)
    print(f"find_segment: {1e3 * (time.process_time() - started) / len(clips):.2f} ms a clip\n")


def new_signs(trial):
    return np.array([query.row["new_sign"] == "1" for query in trial.queries])


def ranks_in(snapshot, matcher, queries):
    ranker = Ranker(matcher, [(sign.gloss, *sign.also) for sign in snapshot.entries])
    return np.array([ranker.rank(query.gloss, query.segment) for query in queries])


def sign_types():
    types = defaultdict(set)
    with DATA.path("tables/asllex.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            types[row["LemmaID"].lower().replace("_", " ")].add(row["SignType"])
    return types


def mirrored(track):
    flip = np.array([-1, 1, 1])
    joints = track.joints[:, ::-1] * flip
    return Track.build(
        track.times, nose=track.nose * flip[:2], face_size=track.face_size, joints=joints
    )


def hand_checks(clips):
    types, checks = sign_types(), defaultdict(list)
    uses = defaultdict(Counter)
    for clip in clips:
        uses[clip.row["signer"]][clip.segment.dominant] += clip.segment.hands == 1
    for clip in clips:
        kinds, found = types[clip.gloss], clip.segment
        if kinds == {"OneHanded"}:
            checks["one-handed in ASL-LEX, and found so"].append(found.hands == 1)
        elif kinds and "OneHanded" not in kinds:
            checks["two-handed in ASL-LEX, and found so"].append(found.hands == 2)
        if found.hands == 2 and kinds and all(kind.startswith("Asymmetrical") for kind in kinds):
            [(side, _)] = uses[clip.row["signer"]].most_common(1)
            opposite = "left" if side == "right" else "right"
            for true, seen in ((side, found), (opposite, find_segment(mirrored(found.track)))):
                checks[f"{true}-dominant, and found so"].append(seen.dominant == true)
    return checks


def confidence_checks(trial):
    checks = defaultdict(list)
    queries = [query for query in trial.queries if query.segment]
    mixed = shuffled(queries)
    for first in range(0, len(mixed) - 2 * SMALL, SMALL):
        present, absent = (mixed[at : at + SMALL] for at in (first, first + SMALL))
        glosses = {query.gloss for query in present}
        small = replace(trial, dictionary=[one for one in trial.dictionary if one.gloss in glosses])
        matcher = DtwMatcher(small.examples)
        for name, some in (("among", present), ("not among", absent)):
            confident = matcher.score([query.segment for query in some]).confident
            checks[f"confident, sign {name} {SMALL}"] += confident.tolist()
    confident = DtwMatcher(trial.examples).score([query.segment for query in queries]).confident
    hit = replace(trial, queries=queries).ranks(DtwMatcher) <= 10
    checks["in the top 10 of all signs, when confident"] = hit[confident].tolist()
    checks["in the top 10 of all signs, when not"] = hit[~confident].tolist()
    return checks


BENCHMARKS = wlasl, stored, videos, built_in, isl, spans
