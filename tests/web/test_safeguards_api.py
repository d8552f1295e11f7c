"""Undos are kept, a change to something else is refused, and a repeat adds nothing."""

from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from signdex.app.camera import TAKE_HEADER
from signdex.app.dictionaries import Dictionaries
from signdex.app.stills import Still
from signdex.dictionary import Filing
from signdex.support.reading import content_digest
from signdex.video import read_frames
from signdex.web.server import create_app
from signdex.web.settings import Settings
from tests.browsers import serving
from tests.dictionaries import labels, save_sign, segment, small_dictionary
from tests.synthetic import save_hand_path, sentence
from tests.web.sites import KEEPER, public_app, published, visiting

NAMED = "dictionaries/named"


@pytest.fixture
def mine(tmp_path):
    return small_dictionary(tmp_path / "mine", signs=3)


@pytest.fixture
def app(mine, tmp_path):
    return create_app(
        Dictionaries(mine.folder, home=tmp_path / "dictionaries"), Settings(queries=4)
    )


@pytest.fixture
def api(app):
    with serving(app) as url, httpx.Client(base_url=f"{url}api/", timeout=60) as client:
        yield client


def undos(api, **options):
    return [undo["id"] for undo in api.get("dictionaries", **options).json()["undos"]]


def save(api, query, gloss="new"):
    answer = api.post(f"{NAMED}/examples", json={"query": query.json()["id"], "gloss": gloss})
    assert answer.status_code == 201


def digests(dictionary):
    with dictionary.database.reading() as db:
        return [digest for (digest,) in db.execute("SELECT digest FROM recordings ORDER BY id")]


def test_no_undo_expires_or_is_pushed_out(api, app, mine, monkeypatch):
    with mine.writing() as writer:
        for number in range(22):
            writer.add_example(Filing(f"sign {number}"), segment(3))
    before = labels(mine)
    keys = [api.delete(f"{NAMED}/signs/{sign.id}").json()["undo"] for sign in mine.signs()]
    with monkeypatch.context() as later:
        later.setattr("signdex.web.service.time", type("Clock", (), {"monotonic": lambda: 1e12}))
        app.state.service.expire()
    api.cookies.clear()
    assert undos(api) == keys
    assert api.delete(f"{NAMED}/undo/{keys[0]}").status_code == 204
    assert [api.post(f"{NAMED}/undo/{key}").status_code for key in keys] == [404] + [204] * 24
    assert (undos(api), before.keys() - labels(mine).keys()) == ([], {"book"})


def test_renames_are_undone_in_order_and_a_refused_undo_is_kept(api, mine):
    for gloss in ("novel", "novel", "volume"):
        api.patch(f"{NAMED}/signs/1?undoable=true", json={"gloss": gloss})
    first, second = undos(api)
    answers = [api.post(f"{NAMED}/undo/{key}") for key in (first, second, first)]
    assert [answer.status_code for answer in answers] == [400, 204, 204]
    assert "book" in labels(mine)


def test_only_the_keeper_sees_or_dismisses_an_undo(tmp_path):
    with visiting(public_app(published(tmp_path / "signs"))) as api:
        key = api.delete(f"{NAMED}/signs/4", headers=KEEPER).json()["undo"]
        assert api.delete(f"{NAMED}/undo/{key}").status_code == 401
        assert (undos(api), undos(api, headers=KEEPER)) == ([], [key])


@pytest.mark.parametrize("seen", [{"gloss": "water"}, {"variant": "2"}, {"folder": "/another"}])
def test_a_change_meant_for_something_else_is_refused(api, mine, seen):
    revision = mine.revision()
    for method, path in [("PATCH", "1"), ("DELETE", "1"), ("DELETE", "1/examples/1")]:
        answer = api.request(method, f"{NAMED}/signs/{path}", params=seen, json={"gloss": "x"})
        assert answer.json()["code"] == "changed"
    assert mine.revision() == revision


def test_a_file_is_saved_once_under_the_digest_of_its_content(api, mine, tmp_path):
    file = save_sign(tmp_path / "a.pose", 5)
    for name in ("a.pose", "copy.pose"):
        query = api.post("queries", params={"name": name}, content=file.read_bytes())
        save(api, query)
        save(api, query)
    assert labels(mine)["new"] == 1
    assert content_digest(file) in digests(mine)


def test_a_correction_is_saved_although_the_file_was_saved_before(api, mine, data):
    video = data / "aslearn/signs/mom.mp4"
    query = api.post("queries?name=a.mp4", content=video.read_bytes())
    save(api, query, "as tracked")
    time = sum(query.json()["span"]) / 2
    box = {"time": time, "side": int(query.json()["dominant"] == "right"), "box": [0, 0, 60, 60]}
    save(api, api.put(f"queries/{query.json()['id']}/corrections", json=[box]), "corrected")
    seen = {example: one.track.seen.sum() for example, one in mine.segments([4, 5])}
    assert seen[4] < seen[5]
    assert digests(mine)[3:] == [content_digest(video)] * 2


def test_a_take_is_saved_once_and_a_damaged_one_is_refused(api, mine, data):
    stills = map(Still.of, read_frames(data / "aslearn/signs/mom.mp4", rate=10, max_side=480))
    frames = [TAKE_HEADER.pack(still.time, len(still.jpeg)) + still.jpeg for still in stills]
    take = b"".join(frames)
    for _ in range(2):
        save(api, api.post("takes", content=take))
    assert labels(mine)["new"] == 1
    for damaged in (b"", take[:5], take[:500], frames[1] + frames[0], frames[0] * 2):
        assert api.post("takes", content=damaged).json()["code"] == "refused"


def test_a_query_can_take_an_id_only_from_its_own_visitor(api):
    own = api.post("samples/book").json()
    with httpx.Client(base_url=api.base_url) as other:
        theirs = other.post("samples/water").json()
        other.put(f"queries/{theirs['id']}/id", json={"id": own["id"]})
        assert other.get(f"queries/{own['id']}").json() == theirs | {"id": own["id"]}
    assert api.get(f"queries/{own['id']}").json() == own


def test_a_passage_is_kept_once_until_its_dictionary_changes(api, mine, tmp_path):
    content = save_hand_path(sentence([0, 1, 2])[0], tmp_path / "a.csv").read_bytes()

    def add(name):
        return api.post(f"{NAMED}/passages?name={name}.csv", content=content).json()["id"]

    with ThreadPoolExecutor() as threads:
        [key] = {*threads.map(add, "ab"), add("c")}
    mine.add_example(Filing("more"), segment(4))
    assert add("a") != key
    assert len(api.get("passages").json()["passages"]) == 2


def test_a_dictionary_is_made_once(api, tmp_path):
    def create(name):
        return api.post("dictionaries", json={"name": name})

    with ThreadPoolExecutor() as threads:
        assert len({answer.json()["key"] for answer in threads.map(create, ["New"] * 4)}) == 1
    assert len(list((tmp_path / "dictionaries").iterdir())) == 1
    assert "already" in create("mine").json()["error"]
