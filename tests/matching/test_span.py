from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signdex.errors import InputError
from signdex.matching.span import find_bouts, find_segment, raised
from signdex.track import FACES_PER_SHOULDER_WIDTH, LEFT, RIGHT, Span, Track
from tests.synthetic import Signer, path_only, sentence, sign_hands

GONE = (np.nan, np.nan)
LAP, CLASPED = (-0.6, 3.0), (-0.15, 2.1)


def wave(start, place, seconds=1.0):
    """Waypoints of a sign that moves from side to side."""
    x, y = place
    moments = np.linspace(start, start + seconds, 5)
    return [(time, (x + 0.5 * (step % 2), y)) for step, time in enumerate(moments)]


def from_rest(rest, place=(-0.7, 0.6), wait=0.5):
    """Waypoints of a wave from `wait + 0.3` to `wait + 1.3`, with rest before and after."""
    after = [(wait + 1.6, rest), (2 * wait + 1.6, rest)]
    return [(0, rest), (wait, rest), *wave(wait + 0.3, place), *after]


def moving(right, left=((0, GONE),), **known):
    """Hands that go straight between (time, place) waypoints, with shoulders 1.45 apart."""
    times = np.arange(round(right[-1][0] * 30) + 1) / 30
    centres = np.empty((len(times), 2, 2))
    for side, waypoints in enumerate((right, left)):
        moments, places = zip(*waypoints, strict=True)
        for axis, values in enumerate(np.transpose(places)):
            centres[:, side, axis] = 100 * np.interp(times, moments, values)
    face = {"nose": (0, 0), "face_size": 145 / FACES_PER_SHOULDER_WIDTH}
    return Track.build(times, centres=centres, **(face | known))


def assert_span(found, start, end):
    """A little extra is fine, and cutting into the sign is not."""
    assert start - 0.15 <= found.start <= start + 0.07
    assert end - 0.07 <= found.end <= end + 0.15


@pytest.mark.parametrize(
    "signer",
    [Signer(), Signer(rest_in_view=False, fps=15), Signer(left_handed=True, wait=3, speed=0.7)],
)
@pytest.mark.parametrize("index", [0, 3, 4, 5, 7, 8])
def test_finds_span_hands_and_dominant_hand(index, signer):
    track, (true,) = sentence([index], signer)
    found = find_segment(track)
    assert found.span == pytest.approx(true, abs=0.2)
    assert (found.hands, found.hands_given) == (sign_hands(index), False)
    if index != 8:  # It is symmetrical.
        assert found.dominant == ("left" if signer.left_handed else "right")


@pytest.mark.parametrize(("rest", "other"), [(LAP, (0.6, 3.0)), (CLASPED, (0.15, 2.1))])
def test_a_resting_hand_in_view_does_not_count(rest, other):
    track = moving(from_rest(rest), [(0, other)])
    found = find_segment(track)
    assert (found.hands, found.dominant) == (1, "right")
    assert_span(found.span, 0.8, 1.8)
    assert not raised(track)[:, LEFT].any()
    assert raised(track)[[0, 40, -1], RIGHT].tolist() == [False, True, False]


def test_a_clip_that_is_all_sign_is_kept_whole_and_its_low_base_hand_counts():
    track = moving(wave(0, (-0.3, 1.7)), [(0, (0.1, 2.2))])
    found = find_segment(track)
    assert (found.span, found.hands, found.dominant) == (track.whole, 2, "right")


def test_a_low_still_hand_far_from_the_sign_is_no_base():
    assert find_segment(moving(wave(0, (-0.5, 0)), [(0, (0.3, 2.2))])).hands == 1


def test_one_hand_under_two_names_is_one_hand():
    centres = moving(from_rest(LAP)).centres.copy()
    centres[44:] = centres[44:, ::-1]
    assert find_segment(replace(moving(from_rest(LAP)), centres=centres)).hands == 1


def test_a_clip_may_begin_mid_sign():
    assert_span(find_segment(moving([*wave(0, (-0.7, 0.6)), (1.3, LAP), (2, LAP)])).span, 0, 1)


def test_where_a_clip_cuts_off_the_return_is_no_resting_place():
    stroke = [(0, (-0.6, 2.15)), (0.3, (-0.6, 0.6)), (0.6, (-0.6, 0.6)), (0.9, (-0.6, 1.85))]
    assert_span(
        find_segment(moving([*stroke, (1.2, (-0.6, 1.85)), (1.3, (-0.6, 2.15))])).span, 0.3, 1.2
    )


def test_a_sign_may_be_made_below_the_waist():
    waypoints = [(0, (-1, 3.0)), *wave(2, (-1, 3.0)), (5, (-1, 3.0))]
    found = find_segment(moving(waypoints, [(0, (1, 3.0))]))
    assert_span(found.span, 2, 3)
    assert found.hands == 1


def test_a_fidget_is_not_the_sign_but_is_a_bout():
    fidget = [(0, LAP), (1, LAP), (1.2, (-0.2, 0.4)), (1.4, (-0.2, 0.4)), (1.6, LAP)]
    track = moving([*fidget, *from_rest(LAP, wait=4)[1:]])
    assert_span(find_segment(track).span, 4.3, 5.3)
    first, second = find_bouts(track)
    assert first.end < 1.6
    assert second == find_segment(track).span


def test_lost_frames_do_not_split_a_sign():
    waypoints = [(0, LAP), (0.5, LAP), *wave(0.8, (-0.7, 0.6), seconds=2), (3.1, LAP), (3.5, LAP)]
    track = moving(waypoints)
    lost = ((track.times > 1.4) & (track.times < 2.1))[:, None, None]
    track = replace(track, centres=np.where(lost, np.nan, track.centres))
    assert_span(find_segment(track).span, 0.8, 2.8)


def test_a_long_wait_with_the_hand_up_is_shortened():
    found = find_segment(moving([(0, (-0.7, 0.6)), *wave(4, (-0.7, 0.6)), (9, (-0.7, 0.6))]))
    assert 3.4 < found.span.start < 4
    assert 5 < found.span.end < 5.6


def test_a_held_handshape_is_a_sign():
    track = moving([(0, (-0.7, 0.6)), (1, (-0.7, 0.6))])
    assert find_segment(track).span == track.whole


@pytest.mark.parametrize(
    "known",
    [
        {"face_size": np.nan},
        {"nose": np.nan, "face_size": np.nan},
        {"nose": np.nan, "face_size": np.nan, "shoulders": [(-72, 85), (72, 85)]},
    ],
)
def test_rest_is_found_without_a_whole_face(known):
    found = find_segment(moving(from_rest(LAP), [(0, (0.6, 3.0))], **known))
    assert_span(found.span, 0.8, 1.8)
    assert found.hands == 1


def test_drawings_and_untimed_paths_are_kept_whole():
    seven = moving([(0, (0, 0)), (0.5, (1, 0)), (1.5, (0, 2))])
    peak = moving([(0, (0, 2)), (0.5, (0.5, 0)), (1, (1, 2))])
    loop = moving([(0, (0, 2)), (0.5, (0, 2)), (1, (1, 1.5)), (1.5, (0, 0)), (2, (-1, 1.5)),
                   (2.5, (0, 2)), (3, (0, 2))])  # fmt: skip
    untimed = path_only(moving(from_rest(LAP)), timed=False)
    for track in (*(path_only(drawn, face=False) for drawn in (seven, peak, loop)), untimed):
        assert find_segment(track).span == track.whole


def test_what_is_given_is_obeyed():
    track = moving(from_rest(LAP), [(0, (0.6, 3.0))])
    found = find_segment(track, start=0.11, end=2.52, hands=2)
    assert (found.span, found.hands, found.hands_given) == (Span(0.11, 2.52), 2, True)
    assert_span(find_segment(track, start=0.1).span, 0.1, 1.8)
    assert_span(find_segment(track, end=2.5).span, 0.8, 2.5)
    assert find_segment(track, start=0, end=0.3).span == Span(0, 0.3)


def test_the_only_signing_hand_becomes_the_one_that_the_user_names():
    track = moving(from_rest(LAP))
    found = find_segment(track, dominant="left")
    assert found.dominant == "left"
    np.testing.assert_array_equal(found.track.centres[:, LEFT], track.centres[:, RIGHT])


@pytest.mark.parametrize(
    ("waypoints", "options", "message"),
    [
        ([(0, GONE), (1, GONE)], {}, "no hand was found"),
        ([(0, (0, 0)), (1, GONE)], {}, "only glimpsed"),
        ([(0, LAP), (2, LAP)], {}, "never leave rest"),
        (from_rest(LAP), {"start": 5}, "outside the recording; choose them between 0 and 2.6 s"),
        (from_rest(LAP), {"start": 1, "end": 0.5}, "not before the end"),
        (from_rest(LAP), {"start": np.nan}, "not before the end"),
        (from_rest(GONE), {"start": 0, "end": 0.4}, "no hand is seen in the chosen span"),
    ],
)
def test_explains_why_there_is_no_sign(waypoints, options, message):
    with pytest.raises(InputError, match=message):
        find_segment(moving(waypoints), **options)


@pytest.mark.filterwarnings("error")
@given(st.integers(0, 10**6))
def test_any_track_gives_a_span_with_its_dominant_hand_or_a_message(seed):
    rng = np.random.default_rng(seed)
    for count in (1, 2, 3, 8, 60):
        centres = rng.normal(0, rng.random(), (count, 2, 2)).cumsum(axis=0) + rng.uniform(0, 3)
        centres[rng.random((count, 2)) < rng.random()] = np.nan
        face = [{}, {"nose": (0, 0)}, {"nose": (0, 0), "face_size": 1}][rng.integers(3)]
        times = rng.exponential(rng.choice([0.03, 0.5]), count).cumsum()
        track = Track.build(times, centres=centres, timed=rng.random() < 0.8, **face)
        assert all(span.start < span.end for span in find_bouts(track))
        try:
            found = find_segment(track)
        except InputError:
            assert not find_bouts(track)
        else:
            assert track.during(found.span).seen[:, int(found.dominant == "left")].any()


@pytest.mark.parametrize("seconds", [0.8, 0.9, 1.0, 1.2, 3])
def test_a_sign_that_is_one_held_pose_keeps_its_hold(seconds):
    place, beside, end = (-0.3, 0.4), (-0.7, 0.4), 0.95 + seconds
    hold = [(0.8, beside), (0.95, place), (end, place), (end + 0.15, beside)]
    track = moving([(0, LAP), (0.5, LAP), *hold, (end + 0.45, LAP), (end + 1, LAP)])
    assert_span(find_segment(track).span, 0.8, end + 0.15)
    assert len(find_bouts(track)) == 1


def test_given_times_stop_where_the_recording_does():
    track = moving(wave(0, (-0.3, 0.7)))
    assert find_segment(track, start=0.2, end=1500).span == (0.2, 1)
    assert find_segment(track, start=0.2, end=1.05).span == (0.2, 1.05)
    assert find_segment(replace(track, times=track.times + 60), start=0).span == (60, 61)


def test_a_bare_path_that_never_moves_is_refused():
    still = [(0, (1, 1)), (1, (1, 1))]
    with pytest.raises(InputError, match="never moves"):
        find_segment(moving(still, nose=np.nan, face_size=np.nan))
    assert find_segment(moving(still)).hands == 1


def test_a_hand_that_has_just_come_into_view_is_not_resting_there():
    low, high = (0, 2.05), (0, 1.2)
    sign = [(0.13, (0, 2.4)), (0.2, low), (0.5, low), (0.8, high), (1.3, high), (1.6, LAP)]
    track = moving([(0, GONE), (0.1, GONE), *sign, (1.65, GONE), (2, GONE)])
    assert find_segment(track).span.start < 0.5
