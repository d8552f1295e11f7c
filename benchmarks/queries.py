"""Queries that are hard to cut or should not be trusted: rests, touching hands, sentences."""

from dataclasses import replace
from itertools import zip_longest

import numpy as np

from benchmarks.common import DATA, report
from signdex import Searcher
from signdex.evaluation.ranking import LabelledExamples
from signdex.matching.doubts import is_fidget, poor_view
from signdex.matching.hidden import arms_meet
from signdex.matching.learned import LearnedMatcher
from signdex.matching.learned.motion import read_segment
from signdex.matching.readings import score_query
from signdex.matching.sequence import find_signs
from signdex.recordings import load_track
from signdex.support.arrays import resampled
from signdex.track import FACES_PER_SHOULDER_WIDTH, SIDES, Track
from signdex.tracking import track_frames, tracked_frames
from signdex.tracking.tracker import SECOND_SIGNER
from signdex.training.datasets import sign_in
from signdex.video import Frame

RATE, WIDTH = 15, 200
"""Of simulated recordings: frames a second, and pixels between the shoulders."""
TRAVEL = 0.3
PAIRS = 16


def rests(_):
    """ASLearn's and the office's signs, from simulated rests, in the built-in dictionary.

    Each sign's span is put between two seconds of hands clasped at some depth, in shoulder widths
    below the nose. The lowest depth shows what the simulation costs by itself.
    """
    searcher, signs, rng = Searcher(), filmed_signs(), np.random.default_rng(0)
    tracks = {"as filmed": [sign.segment.track for sign in signs]}
    for depth in (0.6, 0.85, 1.0, 1.3, 2.4):
        tracks[f"depth {depth}"] = [from_clasp(sign.segment, depth, rng) for sign in signs]
    rows = []
    for name, some in tracks.items():
        first = [is_first(searcher, s.gloss, t) for s, t in zip(signs, some, strict=True)]
        rows.append((name, len(first), f"{np.mean(first):.1%}"))
    report("rests", ["Rest", "queries", "first"], rows)


def touching(_):
    """How often the tracker keeps one of two touching hands, and what inferring the other gains.

    Hands touch where the body model's arms meet. For the gain, one hand is taken out of those
    frames in ASLearn's and the office's clips, each hand in turn.
    """
    sets = {
        "ASLearn and office": DATA.tracks(DATA.files("aslearn/signs.csv"))
        + DATA.tracks(DATA.files("office/signs.csv")),
        "Indian": map(load_track, DATA.files("isl/signs.csv")),
    }
    rows = []
    for name, tracks in sets.items():
        hands = [track.seen[arms_meet(track)].sum(axis=1) for track in tracks if track]
        hands = [counts for counts in hands if len(counts) >= RATE / 3]
        frames, mostly = np.concatenate(hands), sum(np.mean(one == 1) > 0.5 for one in hands)
        rows.append((name, len(hands), f"{np.mean(frames == 1):.1%}", mostly))
    report("touching", ["Set", "clips", "frames with one hand", "clips mostly so"], rows)

    searcher, first = Searcher(), []
    for sign in filmed_signs():
        track = sign.segment.track
        if (met := arms_meet(track)).sum() >= RATE / 3:
            for side in np.eye(2, dtype=bool):
                hidden = track.without_hands(met[:, None] & side)
                views = track, replace(hidden, body=None), hidden
                first.append([is_first(searcher, sign.gloss, view) for view in views])
    header = ["Queries", "first as filmed", "with a hand hidden", "with it inferred"]
    report("hidden", header, [(len(first), *np.sum(first, axis=0))])


def doubts(_):
    """How often single signs that come first are doubted, and how often sentences are.

    The rules were chosen on these sets. The Indian queries are looked up among the Indian signs,
    and the others in the built-in dictionary.
    """
    _, examples, built_in = Searcher().prepare()
    indian = LabelledExamples.of(DATA.signs("isl/signs.csv"))
    words = [(sign.gloss, *sign.also) for sign in examples.entries]
    sentences = [(None, sign_in(one)) for one in DATA.tracks(DATA.files("aslearn/sentences.csv"))]
    sets = {
        "ASLearn and office": (built_in, words, [(s.gloss, s.segment) for s in filmed_signs()]),
        "Indian": (
            LearnedMatcher(indian), indian.words,
            [(sign.gloss, sign.segment) for sign in DATA.signs("isl/queries.csv")],
        ),
        "ASLearn and office at half speed (simulated)": (
            built_in, words, [(s.gloss, sign_in(slowed(s.segment.track))) for s in filmed_signs()],
        ),
        "Sentences": (built_in, words, sentences),
    }  # fmt: skip
    rows = []
    for name, (matcher, glosses, queries) in sets.items():
        found = []
        for gloss, query in queries:
            sign, scores = score_query(matcher, query)
            right = gloss in glosses[scores.similarity.argmax()]
            if gloss is None or (right and scores.confident[0]):
                several = bool(find_signs(matcher, query, scores.confidence.max()))
                found.append((several, is_fidget(sign), bool(poor_view(sign))))
        rows.append((name, len(found), *np.sum(found, axis=0), np.any(found, axis=1).sum()))
    report("doubts", ["Set", "queries", "several", "fidget", "poorly seen", "any"], rows)


def slowed(track):
    return replace(track, times=2 * track.times)


def two_signers(_):
    """Two ASLearn videos side by side, and the same with one of the two people standing still."""
    videos = DATA.files("aslearn/signs.csv")[::3][: 2 * PAIRS]
    warned = []
    for pair in zip(videos[:PAIRS], videos[PAIRS:], strict=True):
        left, right = ([frame.image for frame in tracked_frames(video)] for video in pair)
        warned.append([warns_of_second(left, right), warns_of_second(left, right[:1])])
    header = ["Pairs", "warned when both sign", "when one stands still"]
    report("two-signers", header, [(PAIRS, *np.sum(warned, axis=0))])


def warns_of_second(left, right):
    pairs = zip_longest(left, right)
    frames = [
        Frame(
            index / RATE, np.hstack([left[-1] if a is None else a, right[-1] if b is None else b])
        )
        for index, (a, b) in enumerate(pairs)
    ]
    return SECOND_SIGNER in track_frames(lambda: frames).warnings


def filmed_signs():
    signs = DATA.signs("aslearn/signs.csv") + DATA.signs("office/signs.csv")
    return [sign for sign in signs if sign.segment]


def is_first(searcher, gloss, track):
    if (sign := sign_in(track)) is None:
        return False
    (best,) = searcher.rank(sign, top=1).matches
    return gloss in (best.gloss, *best.also)


def from_clasp(segment, depth, rng, wait=1.0):
    """The sign, with the hands together at `depth` before and after, and an idle hand there too."""
    motion = read_segment(segment)
    side = SIDES.index(segment.dominant)
    moments = np.linspace(*segment.span, max(2, round(np.ptp(segment.span) * RATE)))
    sign = resampled(motion.joints, motion.times, moments)

    hand = motion.joints[0, side] * [1 - 2 * side, 1, 1]  # as it came up, made a right hand
    hand = hand - [*hand[:, :2].mean(axis=0), 0] + [-0.07, depth, 0]
    rest = np.stack([hand, hand * [-1, 1, 1]])
    if segment.hands == 1:
        sign[:, 1 - side] = rest[1 - side]

    moments = moments - moments[0] + wait + TRAVEL
    keys = np.array([0, wait, *moments, moments[-1] + TRAVEL, moments[-1] + TRAVEL + wait])
    times = np.arange(0, keys[-1], 1 / RATE)
    joints = resampled(np.array([rest, rest, *sign, rest, rest]), keys, times)
    sway = rng.normal(0, 0.003, (len(times), 1, 1, 3)).cumsum(axis=0)
    joints = joints + sway + rng.normal(0, 0.004, joints.shape)
    return Track.build(
        times,
        nose=(0, 0),
        face_size=WIDTH / FACES_PER_SHOULDER_WIDTH,
        shoulders=np.array([(-0.5, motion.neck), (0.5, motion.neck)]) * WIDTH,
        joints=joints * WIDTH,
    )


BENCHMARKS = rests, touching, doubts, two_signers
