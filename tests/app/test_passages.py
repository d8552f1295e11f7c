"""`format-1/` holds a passage that commit eb4fd22 spotted in a synthetic hand path, and edited."""

import json
import shutil
from pathlib import Path

import pytest

from signdex.app.answers import RefusalError
from signdex.app.glossing import Change, Glossed
from signdex.app.passages import Passages
from signdex.errors import SigndexError

KEY = "0123456789abcdef"


@pytest.fixture
def passages(tmp_path):
    return Passages(shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "passages"))


def stored(passages):
    return json.loads((passages.home / KEY / "passage.json").read_bytes())


def completed(signs):
    return [sign | {"variant": "", "rejected": []} for sign in signs]


def test_a_released_passage_opens_whole(passages):
    before, answer = stored(passages), json.loads(json.dumps(passages.answer(KEY, {})))
    for field in ("name", "dictionary", "whole", "timed", "untracked", "warnings"):
        assert answer[field] == before[field]
    assert answer["signs"] == completed(before["signs"])
    [listed] = passages.listing(0)["passages"]
    assert (listed["made"], listed["signs"], listed["confirmed"]) == (before["made"], 3, 1)
    assert passages.track(KEY).whole == pytest.approx(before["whole"], abs=0.001)
    assert "00:00:00.840 --> 00:00:01.460\néén" in passages.read(KEY).export("vtt").decode()


def test_editing_a_released_passage_loses_nothing(passages):
    before = stored(passages)
    first = before["spotted"][0]
    passages.put_sign(KEY, first["id"], Glossed(first["start"], first["end"], first["gloss"]), {})
    spotted = completed(before["spotted"])
    assert stored(passages).items() >= (before | {"signs": spotted, "spotted": spotted}).items()


def test_a_released_passage_is_exported_on_the_clock_of_its_video(passages):
    late = stored(passages) | {"name": "IMG_0042.MOV"}
    late["whole"][0] = 0.5
    (passages.home / KEY / "passage.json").write_text(json.dumps(late))
    assert "video is missing" in passages.answer(KEY, {})["warnings"][-1]
    (passages.home / KEY / "video.mp4").touch()
    assert "00:00:00.340 --> 00:00:00.960\néén" in passages.export(KEY, "vtt").decode()
    assert '"./IMG_0042.mp4"' in passages.export(KEY, "eaf").decode()


def test_two_tabs_keep_each_others_changes_or_hear_of_the_conflict(passages):
    key, sign = next(item for item in passages.read(KEY).signs.items() if not item[1]["confirmed"])
    seen = Glossed.of(sign)

    def edit(after, *more):
        signs = passages.edit(KEY, [*more, Change(key, seen, after)], {}).signs
        return Glossed.of(signs[key])

    glossed = seen._replace(gloss="dead", variant="2", confirmed=True)
    end = round(seen.end - 0.1, 3)
    assert edit(glossed) == edit(glossed) == glossed
    assert edit(seen._replace(end=end)) == glossed._replace(end=end)
    before, harmless = stored(passages), Change("new", None, Glossed(0.1, 0.2))
    for stale in (glossed._replace(gloss="other"), seen._replace(end=end - 0.1), None):
        with pytest.raises(RefusalError, match=r"another tab.*dead \(2\)"):
            edit(stale, harmless)
    assert stored(passages) == before


@pytest.mark.parametrize("content", [b"", b"\xff", b"[]", b"{}", b'{"whole": 1}'])
def test_a_damaged_passage_is_called_so(passages, content):
    (passages.home / KEY / "passage.json").write_bytes(content)
    with pytest.raises(SigndexError, match="damaged"):
        passages.read(KEY)
