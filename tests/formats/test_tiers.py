from xml.etree import ElementTree

import pytest
from lxml import etree

from signdex.errors import InputError
from signdex.formats.eaf.corpus import read_corpus
from signdex.formats.eaf.document import read_document
from signdex.formats.eaf.tiers import TimedText, list_tiers, read_annotations, write_annotations
from signdex.formats.transcripts import ElanStyle, render
from tests.elan_files import save_eaf, save_layered_eaf, tiers_in


@pytest.fixture
def document(tmp_path):
    return read_document(save_layered_eaf(tmp_path / "talk.eaf"))


def reread(document, content):
    (copy := document.path.with_name("copy.eaf")).write_bytes(content)
    return read_document(copy)


def texts(document, tier):
    return [one[:3] for one in read_annotations(document, tier)]


def edited(document):
    book, blank, _ = read_annotations(document, "Gloss", 1000)
    changes = [
        book._replace(start=1.1, end=1.3),
        blank._replace(text="AUCH"),
        TimedText(1.3, 1.5, "N"),
    ]
    return write_annotations(document, "Gloss", changes, 1000)


def test_every_kind_of_tier_is_read_with_times(document):
    assert [(one.name, one.parent, one.spans) for one in list_tiers(document)] == [
        ("Gloss", "", 3), ("Gloss English", "Gloss", 2), ("Phases", "Gloss", 2),
    ]  # fmt: skip
    assert read_annotations(document, "Gloss", 1000)[1] == TimedText(2.0, 2.5, "", "a2")
    assert texts(document, "Phases") == [(0.2, 0.6, "rise"), (0.6, 1.0, "stroke")]
    assert texts(document, "Gloss English") == [(0.2, 1.0, "a book"), (2.0, 2.4, "to help")]


def test_saving_without_edits_changes_nothing(document):
    copy = write_annotations(document, "Gloss", read_annotations(document, "Gloss", 40), 40)
    assert ElementTree.canonicalize(copy, strip_text=True) == ElementTree.canonicalize(
        from_file=document.path, strip_text=True
    )


def test_an_annotation_without_length_stays_so(tmp_path):
    tiers = {"Gloss": [(500, 500, "BLINK"), (500, 900, "BOOK")]}
    document = read_document(save_eaf(tmp_path / "talk.eaf", tiers))
    assert (
        tiers_in(write_annotations(document, "Gloss", read_annotations(document, "Gloss"))) == tiers
    )


def test_dependents_move_and_go_with_their_annotation_and_a_neighbour_stays(document):
    copy = reread(document, edited(document))
    assert texts(copy, "Gloss") == [(0.1, 0.3, "BOOK"), (0.3, 0.5, "N"), (1.0, 1.5, "AUCH")]
    assert texts(copy, "Phases") == [(0.1, 0.2, "rise"), (0.2, 0.3, "stroke")]
    assert texts(copy, "Gloss English") == [(0.1, 0.3, "a book")]
    slots = [slot.get("TIME_VALUE") for slot in copy.root.iter("TIME_SLOT")]
    assert slots == ["100", None, "300", "300", "500", "1000", "1500"]
    assert len(texts(document, "Gloss English")) == 2


def test_what_elan_cannot_hold_is_refused(document):
    book, *rest = read_annotations(document, "Gloss")
    with pytest.raises(InputError, match="overlap"):
        write_annotations(document, "Gloss", [book._replace(end=1.2), *rest])
    with pytest.raises(InputError, match="only its text"):
        write_annotations(document, "Gloss English", [])


def guesses(**more):
    sign = {"gloss": "dead", "variant": "2", "candidates": [], **more}
    both = sign | {"start": 2, "end": 3, "measures": {"hands": "both"}}
    return {"query": "talk.mp4", "untracked": [], "signs": [sign | {"start": 0, "end": 1}, both]}


def test_a_confirmed_variant_is_learned_unless_its_gloss_was_corrected(document):
    document.path.with_name("talk.mp4").touch()
    made = reread(document, render([guesses()], "eaf"))
    first, second = read_annotations(made, "signdex gloss")
    assert not first.confirmed
    checked = [first._replace(confirmed=True), second._replace(text="die", confirmed=True)]
    copy = reread(document, write_annotations(made, "signdex gloss", checked))
    assert [(one.gloss, one.variant) for one in read_corpus(copy.path)] == [
        ("dead", "2"),
        ("die", ""),
    ]
    assert (
        render([guesses()], "csv")
        .decode()
        .splitlines()[1]
        .startswith("talk.mp4,0,1,dead,recognised,,,2")
    )
    assert "dead (2)" in render([guesses(confirmed=True)], "vtt").decode()


def test_a_two_handed_sign_is_on_both_hands_tiers():
    tiers = tiers_in(render([guesses()], "eaf", style=ElanStyle(by_hand=True)))
    assert tiers["signdex gloss RH"] == [(0, 1000, "dead"), (2000, 3000, "dead")]
    assert tiers["signdex gloss LH"] == [(2000, 3000, "dead")]


def test_all_of_these_follow_the_schema(document, data):
    schema = etree.XMLSchema(file=str(data / "formats/EAFv3.0.xsd"))
    style = ElanStyle(by_hand=True, vocabulary=["book", "a & b"])
    named = guesses(confirmed=True, tier="Gloss", annotation="a2")
    for content in (
        edited(document),
        render([guesses()], "eaf", style=style),
        render([named], "eaf", into=document.path, style=style),
        render([guesses()], "eaf", into=data / "formats/example.eaf", style=style),
    ):
        schema.assertValid(etree.fromstring(content))
