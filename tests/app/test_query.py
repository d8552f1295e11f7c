from dataclasses import replace

import numpy as np
import pytest

from signdex.app.query import EditableQuery
from signdex.app.upload import Upload
from signdex.errors import InputError
from signdex.track import LEFT, Span
from signdex.tracking.corrections import Correction
from signdex.video import read_frames
from tests.videos import write_video


@pytest.fixture(scope="module")
def twins(data, tmp_path_factory):
    """A left-handed signer, with their mirror image to the right."""
    frames = read_frames(data / "aslearn/signs/mom.mp4", span=Span(0.5, 2), rate=15, max_side=480)
    images = [np.hstack([frame.image, frame.image[:, ::-1]]) for frame in frames]
    upload = Upload("twins.mp4")
    video = write_video(tmp_path_factory.mktemp("twins") / "a.mp4", images, rate=15)
    upload.file.stream.write(video.read_bytes())
    return EditableQuery.from_upload(upload)


def test_a_click_chooses_among_several_people(twins):
    for (left, top, right, bottom), hand in zip(twins.people, ("left", "right"), strict=True):
        twins.follow(((left + right) / 2, top + (bottom - top) / 4))
        assert twins.segment().dominant == hand


def test_one_correction_repairs_a_run_from_the_kept_frames(twins):
    twins.follow("left")
    true = twins.state.track
    run = np.flatnonzero(true.seen[:, LEFT])[4:12]
    lost = {name: getattr(true, name).copy() for name in ("centres", "boxes", "joints")}
    for values in lost.values():
        values[run, LEFT] = np.nan
    query = EditableQuery(replace(true, **lost), twins.frames)
    query.correct([Correction(true.times[run[4]], LEFT, tuple(true.boxes[run[4], LEFT]))])
    assert query.state.track.centres[run, LEFT] == pytest.approx(true.centres[run, LEFT], abs=8)
    query.correct([])
    assert not query.state.track.seen[run, LEFT].any()


def test_a_sideways_video_is_refused_as_it_is_by_the_command(data, tmp_path):
    frames = read_frames(data / "wlasl/videos/chat.mp4", span=Span(0.2, 0.4))
    video = write_video(tmp_path / "a.mp4", [np.rot90(frame.image) for frame in frames])
    upload = Upload("turned.mp4")
    upload.file.stream.write(video.read_bytes())
    with pytest.raises(InputError, match=r"turned\.mp4: the signer is sideways"):
        EditableQuery.from_upload(upload)
