import numpy as np
import pytest

from signdex.matching.segment import extent_anchor, face_anchor, face_scale
from signdex.track import Track
from tests.synthetic import Signer, sign_track

TIMES = np.arange(4.0)
CENTRES = np.array([[[10 * t, 0], [np.nan, np.nan]] for t in TIMES])


def test_the_face_at_the_start_of_the_span_is_the_origin_and_the_unit():
    nose = [(0, 0), (5, 5), (9, 9), (9, 9)]
    track = Track.build(TIMES, centres=CENTRES, nose=nose, face_size=[1, 2, 3, 4])
    assert face_anchor(track, 1).apply(np.array([7, 9])).tolist() == [1, 2]


def test_a_face_lost_at_the_start_is_taken_from_other_frames():
    nose = [(np.nan, np.nan), (5, 5), (9, 9), (9, 9)]
    track = Track.build(TIMES, centres=CENTRES, nose=nose, face_size=[np.nan, 2, 2, 2])
    origin, scale = face_anchor(track, 0)
    assert (origin.tolist(), scale) == ([5, 5], 2)


def test_without_a_face_a_path_has_only_its_own_extent():
    assert face_anchor(Track.build(TIMES, centres=CENTRES), 1) is None
    origin, scale = extent_anchor(CENTRES[1:])
    assert (origin.tolist(), scale) == ([20, 0], 20)
    assert extent_anchor(CENTRES[1]).scale == 1


@pytest.mark.parametrize("evidence", ["shoulders", "joints", "centres"])
def test_a_face_of_unknown_size_is_estimated_once_for_the_recording(evidence):
    full = sign_track(0, Signer(face_size=70))
    track = Track.build(full.times, nose=full.nose, **{evidence: getattr(full, evidence)})
    assert face_scale(track) == pytest.approx(70, rel=0.25)
    assert face_anchor(track, 0).scale == face_anchor(track, 1).scale
