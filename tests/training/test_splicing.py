from itertools import islice, pairwise

import numpy as np
import pytest

from signdex.spotting.boundary_model import NO_SIGN, STATES
from signdex.training.boundaries import fit, from_splices, with_hands
from signdex.training.hurrying import Citation, joints_of, poses_of
from signdex.training.splicing import Sentence, sentences
from tests.synthetic import path_only, sentence, sign_segment


@pytest.fixture(scope="module")
def signers():
    return [[Citation.of(str(index), sign_segment(index)) for index in range(6)]]


def spliced(signers, count, hurry=None):
    return list(islice(sentences(signers, np.random.default_rng(0), hurry), count))


def test_poses_keep_the_joints_and_blend_without_shrinking_the_hand():
    one, other = (sign_segment(index).track.joints[25, 0] for index in (0, 1))
    assert joints_of(poses_of(one)) == pytest.approx(one, abs=1e-2)
    between = joints_of((poses_of(one) + poses_of(other)) / 2)
    assert poses_of(between)[-20:] == pytest.approx(poses_of(one)[-20:], rel=0.1)


def test_spliced_signs_lie_apart_and_are_quick_when_hurried(signers):
    def durations(hurry):
        made = spliced(signers, 5, hurry)
        assert all(a.end < b.start for one in made for a, b in pairwise(one.spans))
        assert all(one.spans[-1].end < one.track.times[-1] for one in made)
        return np.median([span.end - span.start for one in made for span in one.spans])

    assert 0.15 < durations(1) < 0.5 < durations(0)


def test_a_model_fitted_with_pytorch_tells_the_states_apart_on_numpy(signers):
    pytest.importorskip("torch")
    rng = np.random.default_rng(0)
    *material, unseen = spliced(signers, 12, 1)
    model, test = fit([(from_splices(material, rng), 4)], 60), from_splices([unseen], rng)
    odds = np.exp(model.run(test.features.astype(np.float32))[:, STATES])
    right = (odds[:, 0] > odds.sum(axis=1) / 2) == (test.wanted[:, NO_SIGN] > 0.5)
    assert right.mean() > 0.65


def test_real_paths_keep_their_places_when_they_are_given_hands(signers):
    track, spans = sentence([0, 1, 2])
    real = Sentence(path_only(track), ["0", "1", "2"], spans)
    dressed = with_hands(real, signers[0], np.random.default_rng(1)).track
    heights = [np.fmin.reduce(one.centres[..., 1], axis=1) for one in (track, dressed)]
    seen = np.isfinite(heights[1])
    wanted = np.interp(dressed.times, track.times, heights[0])
    assert dressed.has_joints
    assert np.corrcoef(wanted[seen], heights[1][seen])[0, 1] > 0.95
