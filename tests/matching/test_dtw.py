from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pytest

from signdex.matching.dtw import DtwMatcher
from signdex.matching.dtw.features import Weights, motion_series
from signdex.matching.dtw.kernel import SeriesBank
from signdex.matching.segment import Segment
from signdex.matching.span import find_segment
from signdex.track import Track
from tests.synthetic import ExampleList, Signer, path_only, sign_hands, sign_segment

SIGNS = 9


@cache
def signs_by(signer):
    return [sign_segment(index, signer) for index in range(SIGNS)]


def matcher_of(segments, signs=None):
    return DtwMatcher(ExampleList(segments, np.array(signs or range(len(segments)))))


def path(right, left=np.nan, times=None, hands=1, dominant="right", **known):
    centres = np.stack(np.broadcast_arrays(np.array(right, float), left), axis=1)
    times = np.arange(len(centres)) / 10 if times is None else times
    track = Track.build(times, centres=centres, **({"nose": (0, 0), "face_size": 1} | known))
    return Segment(track, track.whole, hands, dominant)


def with_images(segment, seed):
    images = np.random.default_rng(seed).normal(size=(4, 50, 50))
    images[2 * segment.hands :] = 0
    return replace(segment, hand_images=images)


def reduced(segment, **kept):
    track = path_only(segment.track.during(segment.span), **kept)
    return replace(segment, track=track, span=track.whole)


def test_the_six_features_of_a_known_motion():
    sign = path([(10, 20), (48, 20)], (10, 26), hands=2, nose=(10, 20), face_size=2)
    x = np.arange(20.0)
    expected = [[(at, 0), (0, 3), (at, -3), (1, 0), (0, 0), (1, 0)] for at in x]
    np.testing.assert_allclose(motion_series(sign), expected, atol=1e-5)


def test_direction_runs_from_the_frame_before_to_the_frame_after():
    corner = [(min(t, 10), max(t - 10, 0)) for t in range(20)]
    assert motion_series(path(corner))[10, 3] == pytest.approx([0.5**0.5] * 2)


def test_the_other_hand_of_a_one_handed_sign_is_zero():
    assert not motion_series(path([(1, 1), (2, 3)], (5, 5)))[:, [1, 2, 4, 5]].any()


def test_a_left_dominant_signer_is_mirrored_about_the_face():
    for index in (0, 5):
        left = sign_segment(index, Signer(left_handed=True, nose=(100, 50), face_size=60))
        np.testing.assert_allclose(
            motion_series(left)[:, :3], motion_series(sign_segment(index, Signer()))[:, :3], 0, 1e-4
        )


def test_resampling_follows_real_times_and_bridges_lost_frames():
    sign = path([(0, 0), (1, 0), (np.nan, np.nan), (19, 0)], times=np.array([0, 0.1, 0.5, 1.9]))
    np.testing.assert_allclose(motion_series(sign)[:, 0, 0], np.arange(20), atol=1e-5)


def test_an_untimed_path_is_resampled_by_arc_length():
    sign = path([(0, 0), (1, 0), (1, 0), (2, 0), (19, 0)], timed=False)
    np.testing.assert_allclose(motion_series(sign)[:, 0, 0], np.arange(20), atol=1e-5)


@pytest.mark.parametrize("signer", [1, Signer(left_handed=True, speed=0.6, fps=15)])
def test_finds_each_sign_of_another_signer(signer):
    scores = matcher_of(signs_by(0)).score(signs_by(signer))
    assert scores.similarity.argmax(axis=1).tolist() == list(range(SIGNS))
    assert scores.confident.all()
    assert "motion alone" in scores.remarks[0]
    assert ((scores.confidence >= 0) & (scores.confidence <= 1)).all()
    order = scores.similarity.argsort(axis=1)
    assert (np.diff(np.take_along_axis(scores.confidence, order, axis=1)) >= 0).all()


def test_the_other_handedness_ranks_last_with_finite_scores():
    hands = np.array([sign_hands(index) for index in range(SIGNS)])
    scores = matcher_of(signs_by(0)).score(signs_by(1)).similarity
    assert np.isfinite(scores).all()
    for own, row in zip(hands, scores, strict=True):
        assert row[hands == own].min() > row[hands != own].max()


def test_a_sign_is_scored_by_its_best_example():
    first, second, *_ = signs_by(0)
    both = matcher_of([first, second], [0, 0]).score([first, second])
    assert both.similarity.tolist() == [[0], [0]]


def test_hand_images_are_added_by_equation_12():
    query, example = with_images(signs_by(1)[2], 0), with_images(signs_by(0)[2], 1)
    weights = Weights.shipped()
    motion = SeriesBank.of([motion_series(example)]).distances(motion_series(query), weights.motion)
    apart = sum(map(np.linalg.norm, query.hand_images - example.hand_images))
    scores = matcher_of([example]).score([query])
    assert -scores.similarity[0] == pytest.approx(motion + weights.hand * apart, rel=0.01)
    assert scores.remarks == ()


def test_blank_or_absent_images_leave_motion_alone():
    query, example = signs_by(1)[0], signs_by(0)[0]
    blank = replace(example, hand_images=np.zeros((4, 50, 50)))
    scores = matcher_of([blank]).score([with_images(query, 0)])
    assert scores.similarity == matcher_of([example]).score([query]).similarity
    assert "dictionary has no images" in scores.remarks[0]


@pytest.mark.parametrize("lacking", ["images", "face"])
def test_examples_that_lack_evidence_are_neither_favoured_nor_buried(lacking):
    rng = np.random.default_rng(0)
    walks = [path(0.2 * rng.normal(size=(8, 2)).cumsum(axis=0) + 1) for _ in range(240)]
    rich = [with_images(walk, seed) for seed, walk in enumerate(walks)]
    poor = walks if lacking == "images" else [reduced(one, face=False) for one in rich]
    scores = matcher_of(rich[:100] + poor[100:200]).score(rich[200:])
    best = (-scores.similarity).argsort(axis=1)[:, :10]
    assert 0.4 < np.mean(best >= 100) < 0.6


@pytest.mark.parametrize("kept", [{"face": False}, {"timed": False}])
def test_bare_paths_and_full_tracks_find_each_other(kept):
    for examples, queries in (
        (signs_by(0), [reduced(one, **kept) for one in signs_by(1)]),
        ([reduced(one, **kept) for one in signs_by(0)], signs_by(1)),
    ):
        found = matcher_of(examples).score(queries).similarity.argmax(axis=1)
        assert found.tolist() == list(range(SIGNS))


def test_is_not_confident_about_nothing():
    one_handed = matcher_of(signs_by(0)[:2])
    flailing = path(np.random.default_rng(0).normal(0, 3, (20, 2)))
    sign = signs_by(0)[0]
    glimpse = find_segment(sign.track, start=0.99, end=1.01)
    assert not one_handed.score([flailing, signs_by(0)[2]]).confident.any()
    assert not matcher_of([glimpse]).score([glimpse]).confident.any()


def test_is_not_confident_where_no_sign_stands_out():
    query, example = signs_by(1)[0], signs_by(0)[0]
    assert matcher_of([example]).score([query]).confident.all()
    assert not matcher_of([example] * 6).score([query]).confident.any()


def test_a_sign_without_a_track_ranks_last():
    @dataclass(frozen=True)
    class FirstLeftOut(ExampleList):
        def described(self, key, describe):
            indices, descriptions = super().described(key, describe)
            return indices[1:], descriptions[1:]

    scores = DtwMatcher(FirstLeftOut(signs_by(0), np.arange(SIGNS))).score(signs_by(0)[:2])
    assert np.isfinite(scores.similarity).all()
    assert scores.similarity.argmin(axis=1).tolist() == [0, 0]
    assert scores.similarity[1].argmax() == 1
