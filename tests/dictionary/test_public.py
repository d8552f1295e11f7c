"""The public view is compared with a twin dictionary that never held anything private."""

import re
from dataclasses import replace

import numpy as np
import pytest

from signdex import Dictionary, Filing, Searcher, SigndexError, Transcriber
from signdex.dictionary import FITTED, Clip
from signdex.dictionary.records import LISTED
from signdex.matching.methods import METHODS, OWN_ENCODER
from signdex.matching.segment import Segment
from signdex.spotting.methods import SPOTTING_METHODS
from signdex.track import Span
from tests.dictionaries import WORDS, segment, small_dictionary
from tests.synthetic import sentence

SECRET = {"also": ("secret word",), "signer": "secret signer", "notes": {"topic": "secret topic"}}


@pytest.fixture
def twin(tmp_path):
    dictionary = Dictionary.create(tmp_path / "twin", name="Signs")
    for index in range(3):
        dictionary.add_example(Filing(WORDS[index], notes={"topic": "daily"}), segment(index))
    return dictionary


@pytest.fixture
def whole(tmp_path):
    dictionary = Dictionary.create(tmp_path / "secret folder", name="Signs")
    with dictionary.writing() as writer:
        for index in range(3):
            filing = Filing(
                WORDS[index], signer="secret name", notes={"topic": "daily", "secret": "x"},
                source="secret.mp4", origin="secret", list_id="secret",
                given_start=segment(index).span.start, given_end=segment(index).span.end,
            )  # fmt: skip
            writer.add_example(filing, segment(index))
        writer.set_sign("book", notes={"remark": "secret remark"})
        clip = Clip(b"pixels", 0)
        writer.add_example(Filing("book", public=False, **SECRET), segment(3), clip=clip)
        writer.add_example(Filing("secret twin", **SECRET), segment(1), clip=clip)
        writer.add_example(Filing("secret query", public=False), segment(4))
        writer.add_example(Filing("help", "secret", **SECRET), segment(5))
        writer.set_sign("secret twin", public=False)
        writer.set_sign("help", "secret", public=False)
    dictionary.set_public(True, columns=["Topic"])
    return dictionary


def test_every_reading_equals_the_twins(whole, twin):
    view = whole.public()
    assert "secret twin" in whole.named("water").also
    for read in [
        lambda d: d.about(), lambda d: d.signs(), lambda d: d.signs(range(20)),
        lambda d: d.find("secret"), lambda d: d.find("e"), lambda d: d.named("help"),
        lambda d: d.examples_of(), lambda d: [d.examples_of(sign) for sign in range(20)],
        lambda d: [d.example(example) for example in range(20)],
        lambda d: sorted(dict(d.segments(range(20)))), lambda d: d.examples().entries,
        lambda d: d.examples().example_ids.tolist(), lambda d: list(d.note_columns()),
    ]:  # fmt: skip
        assert read(view) == read(twin)
    with pytest.raises(SigndexError, match="no sign called") as refusal:
        view.named("secret")
    assert "nearest" not in str(refusal.value)


def test_every_table_is_narrowed_or_holds_nothing_of_a_sign(whole):
    Searcher(whole).prepare()
    with whole.public().database.reading() as db:
        tables = {name for (name,) in db.execute("SELECT tbl_name FROM main.sqlite_master")}
        views = {name for (name,) in db.execute("SELECT name FROM temp.sqlite_master")}
        assert tables - views == {"about", "kinds", "sqlite_sequence"}
        for table in tables:
            assert "secret" not in repr(db.execute(f"SELECT * FROM {table}").fetchall()), table
        for table in ("recordings", "descriptions"):
            assert db.execute(f"SELECT count(*) FROM {table}").fetchone() == (3,)


@pytest.mark.parametrize("method", METHODS)
def test_private_examples_affect_no_score(whole, twin, method):
    query = segment(3, 1)
    assert Searcher(whole, method).rank(query).matches[0].gloss == "book"  # and fills the cache
    seen, expected = (Searcher(d, method).rank(query) for d in (whole.public(), twin))
    assert seen.as_json() == expected.as_json()
    np.testing.assert_array_equal(seen.scores, expected.scores)


@pytest.mark.parametrize("method", SPOTTING_METHODS)
def test_private_examples_affect_no_spotting(whole, twin, method):
    track, _ = sentence([3, 1, 4], 1)
    everything = Transcriber(whole, method).spot(track).as_json()  # caches a model, if any
    seen, expected = (Transcriber(d, method).spot(track).as_json() for d in (whole.public(), twin))
    assert seen["signs"]
    assert seen == expected
    assert seen != everything or method == "boundaries"  # which reads no dictionary


def test_an_encoder_trained_on_the_whole_dictionary_is_not_used(whole):
    (whole.folder / OWN_ENCODER).write_text("would be refused, if it were read")
    assert Searcher(whole.public()).rank(segment(0)).matches[0].gloss == "book"


def test_a_removal_erases_the_views_caches_too(whole):
    fitted = whole.public().folder / FITTED
    fitted.mkdir(parents=True)
    whole.remove(examples=[1])
    assert not fitted.exists()


def test_a_shared_recording_shows_only_the_public_part(tmp_path):
    dictionary = Dictionary.create(tmp_path)
    track, spans = sentence([0, 1, 3])
    for span, public in zip(spans, (False, True, False), strict=True):
        dictionary.add_example(Filing("s", public=public), Segment(track, span, 1, "right"))
    ((example, shown),) = dictionary.public().segments([1, 2, 3])
    assert example == 2
    assert shown.track.whole == pytest.approx((spans[1].start - 0.3, spans[1].end + 0.3), abs=0.04)


def test_the_frame_at_which_a_private_sign_begins_is_not_shown(tmp_path):
    dictionary = Dictionary.create(tmp_path)
    track, _ = sentence([0, 1])
    for span, public in ((Span(0.7, 1.5), True), (Span(1.5, 2.4), False)):
        dictionary.add_example(Filing("s", public=public), Segment(track, span, 1, "right"))
    ((_, shown),) = dictionary.public().segments([1, 2])
    assert 1.4 < shown.track.whole.end < 1.499


def test_a_view_in_use_follows_each_change(whole):
    view = whole.public()
    searcher = Searcher(view)

    def found():
        return {match.sign.label: match.sign for match in searcher.rank(segment(0)).matches}

    assert found().keys() == {"book", "water", "help"}
    whole.set_public(False, signs=[view.named("book").id], columns=["topic"])
    whole.set_public(True, examples=[6], columns=["signer"])
    assert found().keys() == {"water", "help", "secret query"}
    assert found()["water"].notes == {}
    assert view.example(2).filing.signer == "secret name"
    whole.set_public(True, signs=[whole.named("secret twin").id])
    assert view.example(5).video.read_bytes() == b"pixels"
    assert view.public().signs() == view.signs()


def test_a_view_cannot_be_changed_and_names_no_path(whole):
    view = whole.public()
    for change in [
        lambda: view.remove(signs=[1]), lambda: view.rename(1, "x"), view.sweep,
        lambda: view.set_public(True, signs=[4]), lambda: view.add_example(Filing("x"), segment(0)),
    ]:  # fmt: skip
        with pytest.raises(SigndexError, match="cannot be changed"):
            change()
    whole.set_public(False, signs=range(20))
    with pytest.raises(SigndexError, match=r"^no sign of this dictionary is public yet\.$"):
        Searcher(view).prepare()
    (whole.folder / "dictionary.sqlite").write_text("damaged" * 100)
    with pytest.raises(SigndexError, match="damaged") as refusal:
        view.signs()
    assert "secret" not in str(refusal.value)


def test_merging_a_private_sign_into_a_public_one_shows_nothing_of_it(whole):
    with whole.writing() as writer:
        writer.set_sign("secret twin", also=["secret alias"], links=["https://example.org/secret"])
    before = whole.public().signs()
    whole.rename(whole.named("secret twin").id, "book", merge=True)
    assert whole.public().signs() == before


def test_an_unknown_column_changes_nothing(whole):
    with pytest.raises(SigndexError, match="no note column 'tpoic'"):
        whole.set_public(True, signs=range(20), columns=["tpoic"])
    assert whole.public().about().signs == 3


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("https://example.org/{id}/{gloss}?t={my topic}", "https://example.org/7/a%2Fb?t=x%26y"),
        ("page", "https://example.org/own"),
        ("script", None),
        ("https://example.org/{Signbank ID}", "https://example.org/7"),
        ("", None),
    ],
)
def test_a_link_comes_from_a_pattern_or_a_column_of_a_public_example(tmp_path, link, expected):
    notes = {"my topic": "x&y", "page": "https://example.org/own", "script": "javascript:go()"}
    filing = Filing("a/b", list_id="7", notes=notes)
    dictionary = Dictionary.create(tmp_path)
    hidden = replace(filing, list_id="8", notes={"page": "https://example.org/no"}, public=False)
    dictionary.add_example(hidden, segment(1))
    dictionary.add_example(filing, segment(0))
    dictionary.set_public(True, columns=notes)
    (sign,) = Dictionary.create(tmp_path, link=link).public().signs()
    assert sign.links == ((expected,) if expected else ())


@pytest.mark.parametrize("link", ["https://example.org/{informant}", "informant"])
def test_a_link_shows_a_column_only_while_that_is_public(tmp_path, link):
    with pytest.raises(SigndexError, match="publish --note informant"):
        Dictionary.create(tmp_path / "new", link=link)
    assert not (tmp_path / "new").exists()
    dictionary = Dictionary.create(tmp_path)
    dictionary.add_example(Filing("a", notes={"informant": "https://example.org/ana"}), segment(0))
    with pytest.raises(SigndexError, match="publish --note informant"):
        Dictionary.create(tmp_path, link=link)
    dictionary.set_public(True, columns=["informant"])
    assert Dictionary.create(tmp_path, link=link).public().named("a").links
    dictionary.set_public(False, columns=["informant"])
    assert not dictionary.public().named("a").links


@pytest.mark.parametrize("link", ["javascript:{id}", "https://example.org/", "example.org/{id}"])
def test_a_link_that_could_not_work_is_refused(tmp_path, link):
    with pytest.raises(SigndexError, match=re.escape(link)):
        small_dictionary(tmp_path, link=link)


def test_the_built_in_dictionary_is_all_public():
    built_in = Dictionary.open()
    assert built_in.public().about() == built_in.about()


def test_a_rows_flag_is_kept_but_is_no_note_column(tmp_path):
    dictionary = Dictionary.create(tmp_path)
    dictionary.add_example(Filing("book", notes={"topic": "school", LISTED: "yes"}), segment(0))
    assert dictionary.note_columns() == {"topic": False}
    assert dictionary.named("book").notes == {"topic": "school"}
    assert dictionary.examples_of()[0].filing.notes[LISTED] == "yes"
