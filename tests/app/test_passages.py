"""`format-1/` holds a passage that commit eb4fd22 spotted in a synthetic hand path, and edited."""

import json
import shutil
from pathlib import Path

import pytest

from signdex.app.passages import Passages
from signdex.errors import SigndexError
from signdex.spotting.results import TimedSign

KEY = "0123456789abcdef"


@pytest.fixture
def passages(tmp_path):
    return Passages(shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "passages"))


def stored(passages):
    return json.loads((passages.home / KEY / "passage.json").read_bytes())


def test_a_released_passage_opens_whole(passages):
    before, answer = stored(passages), json.loads(json.dumps(passages.answer(KEY, {})))
    for field in ("name", "dictionary", "whole", "timed", "signs", "untracked", "warnings"):
        assert answer[field] == before[field]
    assert passages.listing()["passages"] == [
        {"id": KEY, "name": "talk.csv", "made": before["made"], "signs": 3, "confirmed": 1}
    ]
    assert passages.track(KEY).whole == pytest.approx(before["whole"], abs=0.001)
    assert "00:00:00.840 --> 00:00:01.460\néén" in passages.read(KEY).export("vtt").decode()


def test_editing_a_released_passage_loses_nothing(passages):
    before = stored(passages)
    first = before["spotted"][0]
    undone = TimedSign(first["start"], first["end"], first["gloss"], ())
    passages.put_sign(KEY, first["id"], undone, {})
    assert stored(passages) == before | {"signs": before["spotted"], "digest": "", "revision": ""}


@pytest.mark.parametrize("content", [b"", b"\xff", b"[]", b"{}", b'{"whole": 1}'])
def test_a_damaged_passage_is_called_so(passages, content):
    (passages.home / KEY / "passage.json").write_bytes(content)
    with pytest.raises(SigndexError, match="damaged"):
        passages.read(KEY)
