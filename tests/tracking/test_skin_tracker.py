from dataclasses import replace

import cv2
import numpy as np
import pytest

from signdex.errors import InputError
from signdex.track import LEFT, RIGHT, Track
from signdex.tracking import TrackingOptions, track_frames, track_video
from signdex.tracking.corrections import Correction, correct
from signdex.tracking.skin import tracker as tracker_module
from signdex.tracking.skin.hands import measure_hand, must_swap, with_sides_named
from tests.scenes import DARK, PALE, Person, film, frames_of, room
from tests.videos import write_video

SKIN = TrackingOptions("skin")
SIGNER = Person()


def route(person, *corners, count=24):
    """Pixels along straight lines through places that are in face sizes from the nose."""
    steps = np.linspace(0, len(corners) - 1, count)
    places = [np.interp(steps, range(len(corners)), axis) for axis in np.transpose(corners)]
    return np.array([person.at(*place) for place in zip(*places, strict=True)])


def tracked(backdrop, *hands, options=SKIN, **camera):
    frames = frames_of(film(backdrop, *hands, **camera))
    return track_frames(lambda: frames, options)


def near(track, side, path, person=SIGNER, within=0.25):
    """The share of frames, after the first, in which a hand is on its path."""
    return (np.hypot(*(track.centres[1:, side] - path[1:]).T) < within * person.size).mean()


@pytest.mark.parametrize(
    ("previous", "current", "swap"),
    [
        ([(0, 0), (10, 0)], [(1, 1), (9, 1)], False),
        ([(0, 0), (10, 0)], [(9, 1), (1, 1)], True),
        ([(0, 0), (10, 0)], [(1, 0), (4, 0)], False),
        ([(0, 0), (10, 0)], [(4, 0), (1, 0)], True),
    ],
)
def test_the_swap_rule_joins_each_hand_to_its_own_path(previous, current, swap):
    assert must_swap(np.array(previous), np.array(current)) == swap


def test_a_hand_is_measured_by_its_moments_at_full_size():
    region = np.zeros((40, 40), np.uint8)
    region[10:20, 10:30] = region[20:30, 10:20] = 1
    hand = measure_hand(region, 0.5)
    assert hand.centre == pytest.approx([110 / 3, 110 / 3])
    assert hand.box.tolist() == [20, 20, 60, 60]
    assert np.ptp(hand.outline, axis=0) == pytest.approx([38, 38], abs=1)


@pytest.mark.parametrize(
    ("skin", "light", "sleeves"),
    [(PALE, 1, True), (DARK, 1, True), (PALE, 0.25, True), (PALE, 1, False)],
)
def test_a_hand_is_followed_in_any_skin_and_light_without_its_forearm(skin, light, sleeves):
    person = Person(skin=skin, sleeves=sleeves)
    path = route(person, (-1.2, 1.4), (-1.2, 0.2), (-0.4, 1.2))
    track = tracked(room(person), (person, -1, path), light=light)
    assert near(track, RIGHT, path) > 0.9
    assert track.seen[:, LEFT].mean() < 0.1
    assert np.median(track.face_size) == pytest.approx(person.size, rel=0.15)
    assert np.hypot(*(track.nose - person.nose).T).max() < 0.15 * person.size


def test_a_hand_that_stops_is_kept():
    path = route(SIGNER, (-1.2, 1.5), *[(-0.9, 0.8)] * 4, count=45)
    assert near(tracked(room(SIGNER), (SIGNER, -1, path)), RIGHT, path) > 0.9


def test_a_hand_that_waits_in_view_is_known_from_the_start():
    path = route(SIGNER, (-1.2, 0.3), (-1.2, 0.3), (-0.8, 1.4))
    assert near(tracked(room(SIGNER), (SIGNER, -1, path)), RIGHT, path) == 1


def test_hindsight_renames_hands_from_where_they_met_but_not_in_mid_path():
    right = route(SIGNER, (-1, 2), (0, 1), (-1, 2), count=21)
    centres = np.stack([right, right * (-1, 1) + (640, 0)], axis=1)
    mixed = np.concatenate([centres[:11], centres[11:, ::-1]])
    crossing = np.full_like(centres, np.nan)
    crossing[:, RIGHT] = route(SIGNER, (-1, 2), (0.6, 1), (-1, 2), count=21)
    known = {"nose": SIGNER.nose, "face_size": SIGNER.size, "outlines": np.zeros((21, 2, 32, 2))}
    for given, expected in ((mixed, centres), (crossing[:, ::-1], crossing)):
        named = with_sides_named(Track.build(np.arange(21) / 15, centres=given, **known))
        assert named.centres == pytest.approx(expected, abs=1e-3, nan_ok=True)


def test_a_hand_is_followed_across_the_face():
    path = route(SIGNER, (-1.3, 0.4), (0, 0.1), (1.1, 0.4), count=30)
    track = tracked(room(SIGNER), (SIGNER, -1, path))
    assert near(track, RIGHT, path, within=0.35) > 0.85
    assert np.hypot(*(track.nose - SIGNER.nose).T).max() < 0.2 * SIGNER.size


def test_two_hands_that_merge_keep_their_sides():
    right, left = (route(SIGNER, (side, 1), (0.2 * side, 1.4), (side, 1)) for side in (-1, 1))
    track = tracked(room(SIGNER), (SIGNER, -1, right), (SIGNER, 1, left))
    assert min(near(track, RIGHT, right), near(track, LEFT, left)) > 0.85


def test_skin_coloured_clutter_is_no_hand():
    backdrop = room(SIGNER)
    cv2.circle(backdrop, (470, 170), 30, PALE, -1)
    cv2.rectangle(backdrop, (0, 0), (90, 360), PALE, -1)
    path = route(SIGNER, (-1.2, 1.4), (-1, 0.3))
    track = tracked(backdrop, (SIGNER, -1, path))
    assert near(track, RIGHT, path) > 0.9
    assert not track.seen[:, LEFT].any()


def test_of_two_signers_the_main_or_the_chosen_one_is_followed():
    main, other = Person((230, 100), 100), Person((520, 100), 80)
    paths = [route(person, (-1, 1.6), (-0.9, 0.5), (-0.3, 1.4)) for person in (main, other)]
    scene = room(main, other), (main, -1, paths[0]), (other, -1, paths[1])
    track = tracked(*scene)
    assert near(track, RIGHT, paths[0], main) > 0.9
    assert not track.seen[:, LEFT].any()
    assert "second person" in track.warnings[0]
    for person in ("right", (520.0, 200.0)):
        chosen = tracked(*scene, options=replace(SKIN, person=person))
        assert near(chosen, RIGHT, paths[1], other) > 0.9
    assert near(tracked(scene[0], scene[2]), RIGHT, paths[1], other) > 0.9


def test_a_hand_without_a_face_is_followed():
    path = route(SIGNER, (-1.5, 1.2), (-0.5, 0.3))
    track = tracked(room(), (SIGNER, -1, path))
    assert near(track, RIGHT, path) > 0.9
    assert np.isnan(track.nose).all()


def test_the_whole_picture_is_rarely_searched_for_faces(monkeypatch):
    searches, find = [], tracker_module.find_faces
    monkeypatch.setattr(tracker_module, "find_faces", lambda f: searches.append(1) or find(f))
    tracked(room(SIGNER), (SIGNER, -1, route(SIGNER, (-1.2, 1.4), (-1, 0.3), count=45)))
    assert len(searches) == 1


def test_a_correction_spreads_both_ways():
    path = route(SIGNER, (-1.3, 1.5), (-1.2, 0.2), (-0.5, 1.2))
    frames = frames_of(film(room(SIGNER), (SIGNER, -1, path)))
    track = track_frames(lambda: frames, SKIN)
    lost = replace(track, centres=track.centres * np.nan, boxes=track.boxes * np.nan)
    box = (*(path[10] - 38), *(path[10] + 38))
    assert (
        near(correct(lost, frames, [Correction(frames[10].time, RIGHT, box)], SKIN), RIGHT, path)
        > 0.9
    )


def test_a_video_is_tracked_without_models_and_an_empty_one_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("SIGNDEX_MODELS", str(tmp_path / "models"))
    path = route(SIGNER, (-1.2, 1.4), (-1, 0.3), count=12)
    video = write_video(tmp_path / "a.mp4", list(film(room(SIGNER), (SIGNER, -1, path))), rate=15)
    assert near(track_video(video, SKIN), RIGHT, path) > 0.9
    assert not (tmp_path / "models").exists()
    with pytest.raises(InputError, match="no person"):
        track_video(write_video(tmp_path / "b.mp4"), SKIN)
