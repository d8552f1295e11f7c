"""What the paper's method decides without its user: hands, dominant hand, and "no close match".

    python -m benchmarks.spans

All on group B of the look-up benchmark, to which none of the rules was fitted.

hands       Beside ASL-LEX's sign type, for glosses whose entries there agree. WLASL often shows
            another variant than ASL-LEX does, so 100% is out of reach.
dominant    On asymmetrical two-handed signs, beside the hand that the signer mostly uses for
            one-handed signs. Every clip is tried as it is and mirrored.
confident   Against dictionaries of 20 signs drawn from groups A and C, and against all 1,113.
"""

import csv
import time
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from benchmarks.common import data, report
from benchmarks.trials import Recording, Trial, benchmark_groups, fold
from signdex.matching.dtw import DtwMatcher
from signdex.matching.span import find_segment
from signdex.track import Track

SMALL = 20


def sign_types() -> dict[str, set[str]]:
    types = defaultdict(set)
    with data("tables/asllex.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            types[row["LemmaID"].lower().replace("_", " ")].add(row["SignType"])
    return types


def mirrored(track: Track) -> Track:
    flip = np.array([-1, 1, 1])
    joints = track.joints[:, ::-1] * flip
    return Track.build(
        track.times, nose=track.nose * flip[:2], face_size=track.face_size, joints=joints
    )


def handedness(clips: list[Recording]) -> dict[str, list[bool]]:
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


def confidence(trial: Trial) -> dict[str, list[bool]]:
    checks = defaultdict(list)
    queries = [query for query in trial.queries if query.segment]
    shuffled = [queries[index] for index in np.random.default_rng(0).permutation(len(queries))]
    for first in range(0, len(shuffled) - 2 * SMALL, SMALL):
        present, absent = (shuffled[at : at + SMALL] for at in (first, first + SMALL))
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


def main() -> None:
    trial = fold(benchmark_groups(), "B")
    clips = [clip for clip in trial.queries if clip.segment]
    checks = {"a sign was found": [clip.segment is not None for clip in trial.queries]}
    checks |= dict(sorted(handedness(clips).items())) | confidence(trial)
    rows = [(name, len(passed), f"{np.mean(passed):.1%}") for name, passed in checks.items()]
    report("spans", ["group B", "clips", "share"], rows)
    started = time.process_time()
    for clip in clips:
        find_segment(clip.segment.track)
    print(f"find_segment: {1e3 * (time.process_time() - started) / len(clips):.2f} ms a clip")


if __name__ == "__main__":
    main()
