"""Whatever is sent to the API gets a clear answer, and text stays as it was typed."""

import json
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from signdex.dictionary.records import tidy
from signdex.web.guard import STATUSES
from tests.dictionaries import save_sign
from tests.web.sites import KEEPER, public_app, published, visiting

NAMED = "dictionaries/named"
AWKWARD = ["<script>", "=1+1", "../x", "a --> b", "%", "_", "'", "null", "007", "\0", "\ud800", " "]
words = st.sampled_from(AWKWARD) | st.text(max_size=8)
numbers = st.floats(-1, 3) | st.floats() | st.integers(-(2**70), 2**70)
anything = st.recursive(
    st.none() | st.booleans() | numbers | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=2),
    max_leaves=4,
)
sides = st.sampled_from(["left", "right"])


def some_of(**fields):
    return st.fixed_dictionaries({}, optional=fields)


def escaped(value):
    return quote(str(value), safe="", errors="surrogatepass")


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with visiting(public_app(published(tmp_path_factory.mktemp("site") / "signs"))) as client:
        yield client


@pytest.fixture(scope="module")
def pose(tmp_path_factory):
    return save_sign(tmp_path_factory.mktemp("files") / "a.pose", 0).read_bytes()


@pytest.fixture
def query(api, pose):
    return api.post("queries?name=a.pose", content=pose).json()["id"]


def ask(api, method, path, body=None, headers=None):
    """An answer that is no success must be a refusal with a cause."""
    content = body if isinstance(body, bytes) else json.dumps(body)
    headers = {"content-type": "application/json"} | (headers or {})
    answer = api.request(method, path, content=content, headers=headers)
    if not answer.is_success:
        refusal = answer.json()
        assert STATUSES[refusal["code"]] == answer.status_code < 500
        assert refusal["error"].strip()
    return answer


@settings(max_examples=50)
@given(filters=some_of(word=words, hands=st.integers(0, 3), place=st.just("chest") | words,
                       offset=st.integers(-1, 3) | numbers, limit=st.integers(0, 3), query=words,
                       **{"note.topic": words, "note.remark": words}))  # fmt: skip
def test_any_filter_gives_public_signs_or_a_refusal(api, filters):
    search = "&".join(f"{name}={escaped(value)}" for name, value in filters.items())
    signs = ask(api, "GET", f"{NAMED}/signs?{search}").json().get("signs", [])
    assert {sign["id"] for sign in signs} <= {1, 2, 3}


@settings(max_examples=60)
@given(st.lists(st.integers(0, 9) | numbers | words, min_size=2, max_size=2), st.booleans())
def test_any_id_gives_something_public_or_a_refusal(api, ids, video):
    path = "{}/signs/{}/examples/{}/{}".format(
        NAMED, *map(escaped, ids), ("figure", "video")[video]
    )
    assert "secret" not in ask(api, "GET", path).text


def test_any_change_to_a_query_is_taken_or_leaves_it_as_it_was(api, query):
    marks = some_of(start=numbers, end=numbers, hands=st.integers(0, 3), dominant=sides)
    boxes = st.none() | st.lists(numbers, min_size=4, max_size=4)
    corrections = st.lists(some_of(time=numbers, side=st.integers(0, 2), box=boxes), max_size=2)
    signer = some_of(person=sides | st.lists(numbers, min_size=2, max_size=2))
    changes = {"marks": marks, "corrections": corrections, "signer": signer}

    @settings(max_examples=60)
    @given(st.one_of(st.tuples(st.just(part), body | anything) for part, body in changes.items()))
    def check(change):
        before = api.get(f"queries/{query}").json()
        answer = ask(api, "PUT", f"queries/{query}/{change[0]}", change[1])
        assert api.get(f"queries/{query}").json() == (
            answer.json() if answer.is_success else before
        )
        ask(api, "GET", f"{NAMED}/signs?query={query}")

    check()


@settings(max_examples=50)
@given(
    words,
    st.sampled_from([".pose", ".csv", ".mp4", ""]),
    st.integers(0, 4000),
    st.binary(max_size=8),
    st.sampled_from(["queries", f"{NAMED}/search", f"{NAMED}/spot"]),
)
def test_any_damaged_file_is_read_or_refused(api, pose, stem, suffix, at, damage, path):
    content = pose[:at] + damage + pose[at + len(damage) :] if damage else pose[:at]
    answer = ask(api, "POST", f"{path}?name={escaped(stem + suffix)}", content)
    assert "/dev/fd" not in answer.text
    assert "signdex-" not in answer.text


@given(gloss=words, variant=words)
def test_a_name_comes_back_as_it_was_typed(api, gloss, variant):
    answer = ask(api, "PATCH", f"{NAMED}/signs/2", {"gloss": gloss, "variant": variant}, KEEPER)
    assert answer.is_success == (bool(tidy(gloss)) and "\ud800" not in gloss + variant)
    if answer.is_success:
        sign = api.get(f"{NAMED}/signs/2").json()["sign"]
        assert (sign["gloss"], sign["variant"]) == (tidy(gloss), tidy(variant))
        found = api.get(f"{NAMED}/signs?word={escaped(gloss)}").json()["signs"]
        assert sign in found


@given(anything | some_of(token=words) | st.binary(max_size=8))
def test_nothing_but_the_token_signs_in(api, body):
    assert ask(api, "POST", "keeper", body).is_client_error
