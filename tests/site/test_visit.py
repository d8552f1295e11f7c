"""The page has two transports, and must not be able to tell them apart."""

import json
from pathlib import Path

from fastapi.testclient import TestClient

from signdex.app.dictionaries import Dictionaries
from signdex.site.visit import Visit
from signdex.web.server import create_app

BOOK = (Path(__file__).parents[2] / "examples" / "book.pose").read_bytes()


def test_a_visit_answers_as_the_server_does(tmp_path):
    server = TestClient(create_app(Dictionaries(home=tmp_path / "own")), "http://localhost")
    visit, theirs_by_ours = Visit(), {}

    def both(method, path, body=b"", **given):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        parts = path.split("/")
        ok, text = visit.answer(json.dumps([method, parts, given]), memoryview(body))
        parts[1:2] = [theirs_by_ours.get(part, part) for part in parts[1:2]]
        given |= {"query": theirs_by_ours[given["query"]]} if "query" in given else {}
        response = server.request(
            method, "/".join(["api", *parts]), params=given, content=body,
            headers={"content-type": "application/json"},
        )  # fmt: skip
        ours, theirs = json.loads(text), response.json()
        if "marks" in ours:
            theirs_by_ours[ours["id"]], theirs["id"] = theirs["id"], ours["id"]
        assert (ok, ours) == (response.is_success, theirs), path
        return ours

    signs = "dictionaries/built-in/signs"
    query = both("POST", "queries", BOOK, name="book.pose")["id"]
    assert both("PUT", f"queries/{query}/marks", {"hands": 2, "start": 0.2})["hands"] == 2
    assert "error" in both("PUT", f"queries/{query}/marks", {"start": 2, "end": 1})
    assert "error" in both("PUT", f"queries/{query}/corrections", [])
    best = both("GET", signs, query=query, hands="2", place="chest", limit="3")["signs"][0]
    assert best["gloss"] == "book"
    assert both("GET", signs, word=" Boo", offset="1")["signs"]
    assert not both("GET", signs, **{"note.region": "north"})["signs"]
    assert both("GET", f"{signs}/{best['id']}")["similar"]
    assert both("GET", f"{signs}/{best['id']}/examples/{best['examples'][0]['id']}/figure")
    assert both("GET", f"{signs}/999999")["code"] == "missing"
    assert both("GET", f"queries/{query}/figure", whole="true")["frames"]
    assert both("PUT", f"queries/{query}/signer", {"person": "left"})["person"] == "left"
    assert both("POST", "samples/water")["span"]
    assert both("POST", "queries", b"no points", name="a.pose")["error"].startswith("a.pose: ")
