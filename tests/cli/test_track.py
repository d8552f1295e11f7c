import numpy as np
import pytest
from click.testing import CliRunner

from signdex import recordings
from signdex.cli import main
from signdex.recordings import load_track
from signdex.track import Track
from signdex.tracking import TrackingOptions
from tests.synthetic import save_hand_path, sign_track

TRACK = sign_track(2)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def track(*arguments):
    return CliRunner().invoke(main, ["track", *arguments])


def test_a_video_and_its_pose_file_give_one_track(monkeypatch):
    asked = []
    monkeypatch.setattr(
        recordings, "track_video", lambda *call, **_: asked.append(call[1]) or TRACK
    )
    result = track("a.MOV", "-o", "b.pose", "--person", "left", "--every-frame")
    assert (result.exit_code, result.stdout) == (0, "b.pose\n")
    assert asked == [TrackingOptions(person="left", every_frame=True)]
    np.testing.assert_allclose(load_track("b.pose").joints, TRACK.joints, atol=1e-3)


def test_bad_files_are_reported_and_the_rest_are_done(tmp_path):
    save_hand_path(TRACK, tmp_path / "good.v2.csv")
    save_hand_path(Track.build(TRACK.times), tmp_path / "still.csv")
    (tmp_path / "page.mp4").write_text("<html>")
    result = track(
        "page.mp4", "still.csv", "good.v2.csv", "good.v2.csv", "-o", "out", "--jobs", "2"
    )
    assert result.exit_code == 1
    assert [path.name for path in (tmp_path / "out").glob("*.pose")] == ["good.v2.pose"]
    page, still = sorted(result.stderr.splitlines())
    assert page.startswith("Error: page.mp4: ")
    assert still.startswith("Error: still.csv: no hand")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a/x.mp4", "b/X.mov", "-o", "out"], "would both become"),
        (["a.mp4", "b.mp4", "-o", "out.pose"], "only one video"),
        (["a.mp4", "-o", "b.mp4"], "neither a .pose file nor a folder"),
        (["a.pose", "-o", "."], "would be lost"),
    ],
)
def test_nothing_may_be_overwritten_by_mistake(tmp_path, arguments, cause):
    result = track(*arguments)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert not list(tmp_path.iterdir())


def test_an_existing_file_is_replaced_only_by_force(tmp_path):
    save_hand_path(TRACK, tmp_path / "a.csv")
    (tmp_path / "out").mkdir()
    for output, file in (("b.pose", tmp_path / "b.pose"), ("out", tmp_path / "out/a.pose")):
        file.write_text("mine")
        result = track("a.csv", "-o", output)
        assert (result.exit_code, result.stdout, file.read_text()) == (1, "", "mine")
        assert "--force" in result.stderr
        assert track("a.csv", "-o", output, "--force").exit_code == 0
        assert len(load_track(file))


def test_a_folder_is_resumed_by_the_same_job_alone(tmp_path):
    for name in ("a.csv", "b.csv"):
        save_hand_path(TRACK, tmp_path / name)
    track("a.csv", "-o", "out")
    result = track("a.csv", "b.csv", "-o", "out", "--jobs", "1")
    assert (result.exit_code, result.stdout.split()) == (0, ["out/a.pose", "out/b.pose"])
    assert "Kept 1 file" in result.stderr
    assert "other options" in track("a.csv", "-o", "out", "--every-frame").stderr
    save_hand_path(sign_track(1), tmp_path / "a.csv")
    assert "another recording" in track("a.csv", "-o", "out").stderr


def test_a_real_video(data):
    video = data / "wlasl" / "videos" / "book.mp4"
    assert track(str(video), "-o", "poses").exit_code == 0
    direct, saved = load_track(video), load_track("poses/book.pose")
    for name in ("times", "nose", "face_size", "shoulders", "centres", "boxes", "joints"):
        np.testing.assert_allclose(getattr(saved, name), getattr(direct, name), atol=1e-2)
