import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signdex.errors import InputError
from signdex.formats.lists import is_list
from signdex.formats.paths import is_hand_path, read_hand_path
from signdex.track import LEFT, RIGHT
from tests.synthetic import Signer, save_hand_path, sign_track


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "path.csv").write_text(text, encoding="utf-8")
        return read_hand_path(tmp_path / "path.csv")

    return read


def test_every_column(tmp_path):
    track = sign_track(2, Signer(rest_in_view=False))
    path = save_hand_path(track, tmp_path / "path.CSV")
    assert is_hand_path(path)
    assert not is_list(path)
    read = read_hand_path(path)
    assert read.timed
    assert not read.has_joints
    for name in ("times", "centres", "nose", "face_size"):
        np.testing.assert_allclose(getattr(read, name), getattr(track, name), atol=1e-3)


def test_frame_numbers_give_an_untimed_track(read):
    track = read("frame,right_x,right_y\n0,1,2\n3,4,5\n")
    assert not track.timed
    assert track.times.tolist() == [0, 3]
    assert not track.seen[:, LEFT].any()


@pytest.mark.parametrize(
    "text",
    [
        "time,right_x,right_y\n0,1234.5,-2\n0.5,,\n1.25,3,4\n",
        "Time (s);Right X;Right Y\n0;1.234,5;\u22122\n0,5;NaN;NA\n1,250;3;4\n",
        'right_y,right_x,time\n4,3,0:01.25\n,,0.5\n,,0.5\n-2e0,"1,234.5",0\n',
    ],
)
def test_hand_paths_as_people_save_them(read, text):
    track = read(text)
    assert track.times.tolist() == [0, 0.5, 1.25]
    np.testing.assert_equal(track.centres[:, RIGHT], [[1234.5, -2], [np.nan] * 2, [3, 4]])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("right_x,right_y\n1,2\n", 'no column "frame"'),
        ("time,right_x,right_y,left_x\n0,1,2,3\n", 'no column "left_y"'),
        ("time,right_x,right_y\n", "no rows"),
        ("time,right_x,right_y\n0,1,2\n0,1,3\n", "row 3: its time is that of row 2"),
        ("time,right_x,right_y\n0,1,2\n1,1", "row 3: it has only one of"),
        ("time,right_x,right_y\n0,1e99,2\n", "row 2: .*too large"),
        ("time;right_x;right_y\n0,5;1.234;2\n", "row 2: .*decimal or thousands"),
        ("file,gloss\na.mp4,a\n", "A hand path needs"),
    ],
)
def test_a_bad_hand_path_is_refused(read, text, cause):
    with pytest.raises(InputError, match=rf"path\.csv.*{cause}"):
        read(text)


@given(st.lists(st.lists(st.text('0123.,:-e" \0', max_size=4), min_size=3, max_size=3), max_size=3))
def test_any_text_gives_a_track_or_a_message(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("path") / "path.csv"
    path.write_text("\n".join(["time;right_x;right_y", *map(";".join, rows)]))
    try:
        track = read_hand_path(path)
    except InputError:
        return
    assert (np.diff(track.times) > 0).all()
    assert not np.isinf(track.centres).any()
