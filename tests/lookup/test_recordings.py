from dataclasses import replace

import numpy as np
import pytest

from signdex import InputError, recordings
from signdex.recordings import Limit, load_track
from signdex.track import Span
from tests.synthetic import path_only, save_hand_path, sign_segment
from tests.videos import write_video

TRACK = sign_segment(0).track


@pytest.mark.parametrize(
    ("part", "tracked"),
    [(Span(5, 7), (4, 7)), (Span(0.5, 2), (0, 2)), (recordings.WHOLE, (0, np.inf))],
)
def test_a_part_of_a_video_is_tracked_with_a_run_up(monkeypatch, part, tracked):
    spans = []
    monkeypatch.setattr(recordings, "track_video", lambda *given, **_: spans.append(given[2]))
    load_track("a.mp4", part=part)
    assert spans == [tracked]


def test_a_long_file_of_points_is_refused_only_under_a_limit(tmp_path):
    slow = replace(TRACK, times=np.linspace(0, 90, len(TRACK)))
    save_hand_path(path_only(slow), path := tmp_path / "a.csv")
    assert len(load_track(path)) == len(load_track(path, limit=Limit(2, ""))) == len(TRACK)
    with pytest.raises(InputError, match=r"limit of 1 minute\. Cut it\."):
        load_track(path, limit=Limit(1, "Cut it."))


def test_a_long_video_is_refused_before_it_is_tracked(tmp_path):
    frames, video = [], write_video(tmp_path / "a.mp4")
    with pytest.raises(InputError, match="longer than the limit"):
        load_track(video, limit=Limit(0, "Cut it."), watch=frames.append)
    assert not frames
