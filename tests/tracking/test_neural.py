import cv2
import numpy as np
import pytest

from signdex.errors import InputError, SigndexError
from signdex.track import LEFT, RIGHT
from signdex.tracking import TrackingOptions, find_people, track_frames, track_video, tracked_frames
from signdex.tracking import videos as running
from signdex.tracking.neural import people
from signdex.tracking.neural.networks import Crop
from signdex.tracking.tracker import SECOND_SIGNER
from signdex.video import Frame
from tests.tracking.scenes import Figure, Scene, waving
from tests.videos import images_of, write_video

BLUE = (40, 40, 200)


def assert_follows(track, scene, figure=0):
    np.testing.assert_allclose(track.joints, scene.truth(figure), atol=2)


def with_hindsight(scene, monkeypatch, **options):
    monkeypatch.setattr(running, "make_tracker", scene.tracker)
    return track_frames(lambda: scene.frames, TrackingOptions(**options))


def test_a_crop_maps_its_pixels_back_to_the_full_size_picture():
    image = np.zeros((100, 100, 3), np.uint8)
    image[29:31, 59:61] = 255
    crop = Crop(np.array([110.0, 70.0]), 80, angle=0.7)
    patch = crop.cut(Frame(0, image, scale=2), 64)[..., 0]
    centre = np.average(np.mgrid[:64, :64][::-1].reshape(2, -1), axis=1, weights=patch.ravel())
    assert crop.to_picture((centre + 0.5) / 64) == pytest.approx([120, 60], abs=0.1)


@pytest.mark.parametrize("every_frame", [False, True])
def test_crossing_hands_keep_their_sides_even_when_the_arms_are_misread(every_frame):
    def crossing(time):
        hands = (time - 1.2, 1.0), (1.2 - time, 1.4)
        return [Figure(200, hands, arms_confused=1.4 < time < 1.9)]

    scene = Scene(crossing, 2.4)
    assert_follows(scene.track(every_frame=every_frame), scene)


def test_a_hidden_hand_does_not_jump_to_the_other_and_is_found_again():
    def hiding(time):
        return [Figure(200, ((0, 1), None if 0.8 < time < 1.3 else (0.3 + abs(time - 1), 1)))]

    scene = Scene(hiding)
    assert_follows(scene.track(), scene)


def test_no_hand_model_runs_until_a_hand_comes_up_and_then_none_of_it_is_missed():
    idle = Scene(lambda time: [Figure(200)], 3)
    assert np.isfinite(idle.track().shoulders).all()
    assert idle.runs["hand"] == 0
    assert idle.runs["body"] <= len(idle.frames) / 6

    def rising(time):
        return [Figure(200, ((-1, max(0.5, 4.2 - 6 * (time - 1))) if time > 1 else None, None))]

    scene = Scene(rising)
    assert_follows(scene.track(), scene)


def test_a_slow_hand_is_measured_in_every_second_frame_and_a_quick_one_in_each():
    slow = Scene(lambda time: [Figure(200, ((-1 + 0.4 * time, 1), None))])
    quick = Scene(lambda time: [Figure(200, ((-1.5 + 3 * time, 1), None))], 1)
    for scene in (slow, quick):
        assert_follows(scene.track(), scene)
    assert slow.runs["hand"] <= 0.6 * len(slow.frames)
    assert quick.runs["hand"] >= len(quick.frames)


def test_the_face_is_interpolated_between_runs_of_the_body_model():
    scene = Scene(lambda time: [Figure(200 + 6 * time)], 3)
    track = scene.track()
    assert scene.runs["body"] < len(track) / 2
    np.testing.assert_allclose(track.nose[:30, 0], 200 + 6 * track.times[:30], atol=0.01)


def test_a_hand_is_found_with_the_shoulders_out_of_frame():
    scene = Scene(lambda time: [Figure(200, ((time - 3, -2), None), y=230, arms_confused=True)])
    assert_follows(scene.track(), scene)


@pytest.mark.parametrize(
    ("person", "figure"), [(None, 0), ("left", 0), ("right", 1), ((470.0, 130.0), 1)]
)
def test_of_two_signers_the_chosen_one_is_followed(person, figure):
    scene = Scene(lambda t: [Figure(200, waving(t), size=44), Figure(460, waving(t), shirt=BLUE)])
    track = scene.track(person=person)
    assert_follows(track, scene, figure)
    assert ["second person" in warning for warning in track.warnings] == [True] * (person is None)


def test_a_larger_bystander_is_passed_over_without_a_warning(monkeypatch):
    scene = Scene(lambda t: [Figure(120, waving(t)), Figure(330, size=50, shirt=BLUE)])
    track = with_hindsight(scene, monkeypatch)
    assert_follows(track, scene)
    assert track.warnings == ()


def holding(time):
    """A right hand that rises in a blur, holds one pose, and drops in a blur."""
    return None if 0.2 < time < 0.5 or 1.5 < time < 1.8 else (
        -0.3,
        0.2 if 0.5 <= time <= 1.5 else 3,
    ), None


def test_a_held_sign_counts_as_signing_beside_a_larger_bystander(monkeypatch):
    scene = Scene(lambda t: [Figure(120, holding(t)), Figure(330, size=50, shirt=BLUE)])
    assert np.nanmax(with_hindsight(scene, monkeypatch).nose[:, 0]) == 120


def test_a_held_sign_beside_someone_who_gestures_is_never_dropped_in_silence(monkeypatch):
    def figures(time):
        return [Figure(330, holding(time), size=44), Figure(120, waving(time), shirt=BLUE)]

    returned, cut_short = (with_hindsight(Scene(figures, end), monkeypatch) for end in (3, 1.5))
    assert np.nanmin(returned.nose[:, 0]) == 330
    assert returned.warnings == cut_short.warnings == (SECOND_SIGNER,)


def test_hands_without_a_face_draw_a_warning(monkeypatch):
    scene = Scene(lambda time: [Figure(200, waving(time))], 0.5)
    monkeypatch.setattr(scene, "faces", lambda frame, crop: [])
    track = scene.track()
    assert track.seen.any()
    assert ["No face" in warning for warning in track.warnings] == [True]


def test_a_misspelt_person_is_not_taken_for_the_left_one():
    with pytest.raises(SigndexError, match="'Right'"):
        TrackingOptions(person="Right")


def test_a_lost_signer_is_waited_for_while_another_signs_next_to_them():
    def leaving(time):
        signer = [] if 0.5 < time < 4 else [Figure(300, waving(time), size=44)]
        return [*signer, Figure(400, waving(time), shirt=BLUE)]

    track = Scene(leaving, 5).track()
    away = (track.times > 0.6) & (track.times < 4)
    assert np.isnan(track.nose[away]).all()
    assert not track.seen[away].any()
    assert np.nanmax(track.nose[:, 0]) == 300
    assert track.seen[-10:, RIGHT].all()


def test_someone_walking_in_front_does_not_carry_the_tracking_off():
    def passing(time):
        walker = Figure(150 + 100 * time, shirt=BLUE)
        return [walker] if abs(walker.x - 300) < 40 else [Figure(300, waving(time)), walker]

    track = Scene(passing, 4).track()
    assert np.nanmax(np.abs(track.nose[:, 0] - 300)) < 1
    assert track.seen[-20:, RIGHT].all()


def test_a_signer_too_small_for_the_whole_picture_is_found():
    scene = Scene(lambda time: [Figure(580, waving(time), y=170, size=16)])
    assert_follows(scene.track(), scene)


def test_a_live_tracker_can_forget():
    scene = Scene(lambda time: [Figure(200, waving(time))])
    tracker = scene.tracker()
    for frame in scene.frames:
        tracker.push(frame)
    tracker.forget(before=1)
    np.testing.assert_allclose(tracker.track().joints, scene.truth()[15:], atol=2)
    tracker.forget(before=9)
    assert len(tracker.track()) == 0


def test_a_video_with_no_person_is_refused(tmp_path, monkeypatch):
    scene = Scene(lambda time: [])
    monkeypatch.setattr(running, "make_tracker", scene.tracker)
    monkeypatch.setattr(people, "Networks", lambda: scene)
    with pytest.raises(InputError, match=r"a\.mp4: no person"):
        track_video(write_video(tmp_path / "a.mp4"))


def test_real_arms_cross_and_the_hands_keep_their_sides(data, capfd):
    track = track_video(data / "wlasl/videos/love.mp4")
    both = track.take(track.seen.all(axis=1))
    assert (both.centres[:, RIGHT, 0] > both.centres[:, LEFT, 0]).sum() > 10
    assert np.isfinite(track.shoulders).all()
    assert capfd.readouterr().err == ""


def test_real_hand_without_shoulders(data):
    track = track_video(data / "home/hand-only.mp4", span=(0, 2))
    assert track.seen.mean(axis=0).tolist() == [1, 0]
    assert np.isfinite(track.nose).all()


def test_real_signer_dim_mirrored_or_small_in_a_screen_recording(data):
    frames = list(tracked_frames(data / "aslearn/signs/mom.mp4"))

    def tracked(change):
        return track_frames(lambda: (Frame(frame.time, change(frame.image)) for frame in frames))

    def on_screen(image):
        screen = np.full((1080, 1920, 3), 235, np.uint8)
        screen[800:1040, 1640:1880] = cv2.resize(image, (240, 240), interpolation=cv2.INTER_AREA)
        return screen

    clean = tracked(np.array)
    raised = clean.centres[:, LEFT, 1] < clean.shoulders[:, LEFT, 1]
    assert raised.sum() > 10
    for centres in [
        tracked(lambda image: image // 5).centres[:, LEFT],
        tracked(lambda image: cv2.flip(image, 1)).centres[:, RIGHT] * (-1, 1) + (480, 0),
        (tracked(on_screen).centres[:, LEFT] - (1640, 800)) * 2,
    ]:
        np.testing.assert_allclose(centres[raised], clean.centres[raised, LEFT], atol=12)
    ((left, top, right, bottom),) = find_people(Frame(0, on_screen(frames[0].image)))
    assert 1640 < left < right < 1880
    assert 780 < top < bottom < 1060


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_real_signer_turned_without_metadata_is_refused(data, tmp_path, quarters):
    images = images_of(data / "wlasl/videos/chat.mp4", span=(0.2, 0.4))
    video = write_video(tmp_path / "a.mp4", [np.rot90(image, quarters) for image in images])
    with pytest.raises(InputError, match="sideways or upside down"):
        track_video(video)


@pytest.mark.parametrize("start", [0.2, 0.5, 0.9, 1.3])
def test_a_second_signer_is_noticed_however_short_their_sign(start):
    def figures(time):
        brief = ((-0.4, 0.3) if start < time < start + 0.5 else None), None
        return [Figure(200, waving(time), size=44), Figure(460, brief, shirt=BLUE)]

    assert Scene(figures, 2.4).track().warnings == (SECOND_SIGNER,)


def test_an_idle_arm_that_is_drawn_to_the_signers_hand_does_not_sign():
    def figures(time):
        x, y = 1.5 + 0.6 * np.sin(6 * time), 0.8
        signer = Figure(200, (None, (x, y)), size=44)
        return [signer, Figure(400, (((x * 44 - 200) / 40, y), None), shirt=BLUE)]

    assert Scene(figures).track().warnings == ()


def test_a_hand_that_passes_for_a_small_face_is_nobody(monkeypatch):
    signer = Figure(200, ((-1, 1.5), None), size=70)
    phantom = Figure(*signer.place(RIGHT)[:1], y=signer.place(RIGHT)[1], size=20)
    scene = Scene(lambda time: [signer, phantom, Figure(500, size=20)], 0.1)
    monkeypatch.setattr(people, "Networks", lambda: scene)
    assert [round((box[0] + box[2]) / 2) for box in find_people(scene.frames[0])] == [200, 500]
