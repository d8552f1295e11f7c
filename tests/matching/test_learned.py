import shutil
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import signdex
from signdex.matching.learned import LearnedMatcher, load_encoder, shipped_encoder
from signdex.matching.learned.encoder import SHIPPED, save_encoder
from signdex.matching.learned.index import EmbeddingIndex
from signdex.matching.learned.motion import FILLED, read_motion
from signdex.matching.matcher import has_close_match
from signdex.matching.span import find_segment
from signdex.support.arrays import unit
from signdex.track import LEFT, RIGHT, Span, Track
from tests.synthetic import (
    ExampleList,
    Signer,
    example_list,
    path_only,
    sign_hands,
    sign_segment,
    sign_track,
)

SIGNS = 10


@cache
def matcher():
    return LearnedMatcher(example_list(SIGNS))


def with_joints(track, change):
    joints = track.joints.copy()
    change(joints)
    body = {name: getattr(track, name) for name in ("nose", "face_size", "shoulders")}
    return Track.build(track.times, joints=joints, **body)


def lose_frames(joints):
    joints[np.arange(len(joints)) % 9 < 3] = np.nan


def lose_depth(joints):
    joints[..., 2] = 0


CHANGES = {
    "another signer": lambda sign: sign_track(sign, 3),
    "left-handed": lambda sign: sign_track(sign, Signer(left_handed=True)),
    "twice as fast": lambda sign: sign_track(sign, Signer(speed=2)),
    "slow camera": lambda sign: sign_track(sign, Signer(fps=10)),
    "long wait": lambda sign: sign_track(sign, Signer(wait=4)),
    "rest out of view": lambda sign: sign_track(sign, Signer(rest_in_view=False)),
    "lost frames": lambda sign: with_joints(sign_track(sign), lose_frames),
    "no depth": lambda sign: with_joints(sign_track(sign), lose_depth),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_sign_made_differently_still_matches(change):
    scores = matcher().score([find_segment(CHANGES[change](sign)) for sign in range(SIGNS)])
    assert scores.similarity.argmax(axis=1).tolist() == list(range(SIGNS))


def test_a_two_handed_sign_made_with_one_hand_is_among_the_first():
    def drop_left(joints):
        joints[:, LEFT] = np.nan

    for sign in (sign for sign in range(SIGNS) if sign_hands(sign) == 2):
        query = find_segment(with_joints(sign_track(sign), drop_left))
        assert sign in np.argsort(-matcher().score([query]).similarity[0])[:3]


def test_a_mirror_image_has_the_same_embedding():
    right, left = (sign_segment(1, Signer(left_handed=side)) for side in (False, True))
    encoder = shipped_encoder()
    assert encoder.embed(left) @ encoder.embed(right) > 0.999


def test_a_given_number_of_hands_is_obeyed():
    sign = next(sign for sign in range(SIGNS) if sign_hands(sign) == 2)
    found = sign_segment(sign)
    scores = matcher().score([found, replace(found, hands=1, hands_given=True)])
    assert scores.similarity[1, sign] < scores.similarity[0, sign] - 2


def test_only_a_span_that_was_found_is_widened():
    found = find_segment(sign_track(0))
    given = find_segment(found.track, start=found.span.start, end=found.span.end)
    loose = replace(given, span=given.span.widened(0.3))
    as_wholes = LearnedMatcher(replace(example_list(SIGNS), all_tracked=False))
    both, tight, wide = as_wholes.score([found, given, loose]).similarity
    np.testing.assert_allclose(both, np.log((np.exp(tight) + np.exp(wide)) / 2), atol=0.3)
    assert np.abs(both - tight).max() > 0.3


def test_examples_without_joints_are_matched_by_path():
    segments = [sign_segment(sign) for sign in range(6)]
    segments[:3] = [replace(one, track=path_only(one.track)) for one in segments[:3]]
    mixed = LearnedMatcher(ExampleList(segments, np.arange(6)))
    scores = mixed.score([sign_segment(sign, 1) for sign in range(6)])
    assert scores.similarity.argmax(axis=1).tolist() == list(range(6))


def test_a_query_without_joints_says_so():
    query = sign_segment(2)
    scores = matcher().score([replace(query, track=path_only(query.track))])
    assert "path alone" in scores.remarks[0]
    assert 2 in np.argsort(-scores.similarity[0])[:3]


def test_a_glimpse_of_a_hand_is_no_close_match():
    query = sign_segment(0)
    middle = sum(query.span) / 2
    assert not matcher().score([replace(query, span=Span(middle, middle + 0.04))]).confident[0]


def test_being_a_little_like_many_signs_is_no_close_match():
    chances = np.array([[0.04] * 20, [0.3, 0.3] + [0] * 18, [0.3] + [0] * 19])
    assert has_close_match(chances).tolist() == [False, True, False]


def test_short_gaps_are_bridged_and_long_ones_are_not():
    times = np.arange(40) / 10
    centres = np.full((40, 2, 2), np.nan)
    centres[[2, 6, 30], RIGHT] = [(0, 0), (40, 0), (40, 0)]
    track = Track.build(times, centres=centres, nose=(0, 0), shoulders=[(-50, 60), (50, 60)])
    motion = read_motion(track, track.whole)
    assert motion.seen[:8, RIGHT].tolist() == [0, 0, 1, FILLED, FILLED, FILLED, 1, 0]
    assert motion.joints[4, RIGHT, 0, 0] == pytest.approx(0.2)
    assert not motion.seen[:, LEFT].any()


@given(st.lists(st.integers(0, 4), min_size=1, max_size=12), st.integers(0, 99))
def test_the_index_equals_a_loop_over_signs(signs, seed):
    rng, signs = np.random.default_rng(seed), np.array(signs)
    examples, query = unit(rng.normal(size=(len(signs), 8))), unit(rng.normal(size=8))
    common = rng.normal(0, 0.1, len(signs))
    fast = EmbeddingIndex(3 * examples, common, signs, 5).similarity(
        query[None].astype(np.float32)
    )[0]
    for sign in set(signs):
        own = examples[signs == sign]
        naive = (max(own @ query) + unit(own.mean(axis=0)) @ query) / 2 - 0.4 * common[
            signs == sign
        ].mean()
        assert fast[sign] == pytest.approx(naive, abs=1e-4)
    assert all(fast[sign] < -1 for sign in set(range(5)) - set(signs))


def test_the_shipped_encoder_is_small_and_survives_saving(tmp_path):
    assert SHIPPED.stat().st_size <= 10e6
    save_encoder(shipped_encoder(), tmp_path / "copy.npz")
    copy = load_encoder(tmp_path / "copy.npz")
    assert (copy.key, copy.calibration) == (shipped_encoder().key, shipped_encoder().calibration)


def test_an_encoder_of_the_first_release_gives_the_same_embeddings(tmp_path):
    """It was fitted to simulated signs by commit eb4fd22, which also gave these numbers."""
    tests = Path(__file__).parents[1]
    folder = shutil.copytree(tests / "dictionary/format-1", tmp_path / "copy")
    encoder = load_encoder(shutil.copy(tests / "matching/format-1/encoder.npz", folder))
    track = signdex.Dictionary.open(folder).segment(1).track
    (embedding,), _ = encoder.embed_spans(read_motion(track, track.whole), np.array([[0.7, 1.8]]))
    then = [0.011, 0.103, 0.02, -0.003, 0.229, -0.534, -0.807, -0.03]
    np.testing.assert_allclose(embedding, then, atol=2e-3)
    assert signdex.Searcher(folder).prepare().matcher.encoder.key == "learned-1-84edc05cf71a"
    assert signdex.search(track, folder).matches[0].gloss == "book"


def test_searching_imports_neither_pytorch_nor_numba():
    code = (
        "import sys, signdex; signdex.search('examples/book.pose');"
        "assert not {'torch', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=SHIPPED.parents[3])
