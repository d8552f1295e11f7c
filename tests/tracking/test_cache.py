import math
import os
from dataclasses import replace

import numpy as np
import pytest

from signdex.track import Span
from signdex.tracking import TrackingOptions
from signdex.tracking.cache import TrackCache
from tests.synthetic import sign_track

WHOLE = Span(0.0, math.inf)
TRACK = replace(sign_track(2), picture=(640, 480), warnings=("cut off",))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SIGNDEX_TRACKS", str(tmp_path / "tracks"))
    return tmp_path / "tracks"


@pytest.fixture
def is_tracked(folder, tmp_path):
    """Ask for a video's Track, and say whether it had to be made."""

    def ask(content=b"a", name="a.mp4", part=WHOLE, limit=10**9, **options):
        (video := tmp_path / name).write_bytes(content)
        made = []
        track = TrackCache(video, limit).track(
            TrackingOptions(**options), part, lambda: made.append(1) or TRACK
        )
        for field in ("times", "nose", "centres", "joints", "boxes", "picture", "warnings"):
            np.testing.assert_array_equal(getattr(track, field), getattr(TRACK, field))
        return bool(made)

    return ask


def test_a_video_is_known_by_its_content_and_the_settings(is_tracked):
    assert is_tracked()
    assert not is_tracked(name="renamed.mp4")
    assert is_tracked(b"refilmed")
    assert is_tracked(person="left")
    assert is_tracked(tracker="skin")


def test_a_part_serves_only_what_lies_inside_it(is_tracked):
    assert is_tracked(part=Span(1, 5))
    assert not is_tracked(part=Span(2, 5))
    assert is_tracked()
    assert not is_tracked(part=Span(7, 9))


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-99], lambda b: b[:3000] + bytes(9) + b[3009:]]
)
def test_a_damaged_entry_is_made_again(is_tracked, folder, damage):
    is_tracked()
    (file,) = folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert is_tracked()
    assert not is_tracked()


def test_a_cache_that_cannot_be_written_stops_nothing(is_tracked, folder):
    folder.write_text("a file is in the way")
    assert is_tracked()
    assert is_tracked()


def test_what_was_used_longest_ago_goes_first(is_tracked, folder):
    is_tracked(b"a")
    is_tracked(b"b")
    limit = 1.2 * sum(file.stat().st_size for file in folder.iterdir())
    (draft := folder / ".draft-1.track").touch()
    (theirs := folder / "notes.txt").touch()
    for file in folder.iterdir():
        os.utime(file, (0, 0))
    assert not is_tracked(b"a")
    is_tracked(b"c", limit=limit)
    assert [is_tracked(content) for content in (b"a", b"c", b"b")] == [False, False, True]
    assert (draft.exists(), theirs.exists()) == (False, True)
