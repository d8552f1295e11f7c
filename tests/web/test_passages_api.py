import json
from contextlib import contextmanager

import httpx
import pytest

from signdex.app.catalogue import Catalogue
from signdex.app.dictionaries import Dictionaries
from signdex.app.passages import Passages
from signdex.app.upload import Upload
from signdex.dictionary import Dictionary, Filing
from signdex.errors import InputError
from signdex.web.server import create_app
from tests.browsers import serving
from tests.synthetic import save_hand_path, sentence, sign_segment


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    dictionary = Dictionary.create(tmp_path_factory.mktemp("named") / "three")
    for index in range(3):
        dictionary.add_example(Filing(f"sign {index}"), sign_segment(index))
    return dictionary.folder


@pytest.fixture
def recording(tmp_path):
    return save_hand_path(sentence([0, 1, 2])[0], tmp_path / "talk.csv").read_bytes()


@pytest.fixture
def server(tmp_path):
    @contextmanager
    def start(named):
        app = create_app(Dictionaries(named, home=tmp_path / "dictionaries"))
        with serving(app) as url, httpx.Client(base_url=f"{url}api/", timeout=60) as client:
            yield client

    return start


def add(api, content):
    return api.post("dictionaries/named/passages", params={"name": "talk.csv"}, content=content)


def edit_of(sign, **changes):
    return {name: sign[name] for name in ("start", "end", "gloss")} | changes


def test_edits_outlast_a_restart_and_the_dictionary(server, named, recording, tmp_path):
    with server(named) as api:
        passage = add(api, recording).json()
        first, path = passage["signs"][0], f"passages/{passage['id']}"
        sign = f"{path}/signs/{first['id']}"
        assert len(api.get(f"{sign}/candidates").json()) == 3
        moved = api.put(sign, json=edit_of(first, end=first["end"] - 0.1)).json()[0]
        assert moved["candidates"] != first["candidates"]
        api.delete(sign)
        back = api.put(sign, json=edit_of(first, gloss=" mine ", confirmed=True)).json()[0]
        assert back == first | {"gloss": "mine", "confirmed": True}
    with server(None) as api:
        kept = api.get(path).json()
        assert (kept["signs"][0], kept["dictionary_key"]) == (back, None)
        assert api.get(f"{sign}/candidates").json() == []
        assert json.loads(api.get(f"{path}/export/json").text)["signs"][0]["gloss"] == "mine"
        assert "mine" in api.get(f"{path}/export/vtt").text
        assert api.delete(path).status_code == 204
        assert api.get(path).status_code == 404
    assert not list((tmp_path / "passages").iterdir())


def test_what_is_refused_changes_nothing(server, named, recording):
    with server(named) as api:
        assert "10 minutes" in add(api, b"time,right_x,right_y\n0,1,1\n1,2,2\n601,3,1\n").text
        assert add(api, b"nonsense").json()["error"].startswith("talk.csv")
        passage = add(api, recording).json()
        first, path = passage["signs"][0], f"passages/{passage['id']}"
        for change, cause in [({}, "overlap"), ({"end": 999}, "inside"), ({"end": -1}, "inside")]:
            assert cause in api.put(f"{path}/signs/new", json=edit_of(first, **change)).text
        assert api.get(path).json() == passage
        assert [one["id"] for one in api.get("passages").json()["passages"]] == [passage["id"]]


def test_a_damaged_passage_can_be_deleted_and_no_other_folder(server, tmp_path):
    damaged, other = tmp_path / "passages" / ("a" * 16), tmp_path / "passages/notes"
    damaged.mkdir(parents=True)
    other.mkdir()
    with server(None) as api:
        assert [one["name"] for one in api.get("passages").json()["passages"]] == [None]
        assert api.delete("passages/notes").status_code == 404
        api.delete(f"passages/{damaged.name}")
    assert list(other.parent.iterdir()) == [other]


@pytest.mark.parametrize("when", [("spotting", 1), ("keeping", 1)])
def test_a_cancelled_passage_leaves_nothing(named, recording, tmp_path, when):
    def progress(*now):
        if now == when:
            raise InputError("cancelled")

    upload = Upload("talk.csv")
    upload.file.stream.write(recording)
    with pytest.raises(InputError, match="cancelled"):
        Passages(tmp_path / "kept").add(
            upload, Catalogue(Dictionary.open(named)), "named", progress
        )
    assert not list(tmp_path.glob("kept/*"))
