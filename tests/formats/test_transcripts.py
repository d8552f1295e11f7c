import csv
import html
import io
import json
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lxml import etree

from signdex.errors import InputError
from signdex.formats.eaf.corpus import read_corpus
from signdex.formats.lists import read_list
from signdex.formats.transcripts import render, write_transcripts
from tests.elan_files import save_eaf, tiers_in


def sign(start, end, gloss, **more):
    candidates = [{"gloss": gloss or "x", "score": 0.8}, {"gloss": "b", "variant": "2", "score": 0}]
    return {"start": start, "end": end, "gloss": gloss, "candidates": candidates, **more}


def transcript(*signs, query="talk.mp4", **more):
    return {"query": query, "signs": list(signs), "untracked": [{"start": 2, "end": 3}], **more}


TALK = transcript(sign(0.4, 0.9, "book"), sign(3661.25, 3661.5, None))


def test_each_format_has_the_signs_and_marks_failed_tracking():
    assert tiers_in(render([TALK], "eaf")) == {
        "signdex gloss": [(400, 900, "book"), (3661250, 3661500, "?")],
        "signdex candidates": ["book 0.80; b (2) 0.00", "x 0.80; b (2) 0.00"],
        "signdex tracking": [(2000, 3000, "tracking failed")],
    }
    assert render([TALK], "vtt").decode().split("\n\n")[2:] == [
        "00:00:00.400 --> 00:00:00.900\nbook",
        "00:00:02.000 --> 00:00:03.000\n[tracking failed]",
        "01:01:01.250 --> 01:01:01.500\n?\n",
    ]
    assert render([TALK], "csv").decode("utf-8-sig").splitlines()[1:] == [
        "talk.mp4,0.4,0.9,book,recognised,,book 0.80; b (2) 0.00",
        "talk.mp4,2,3,,tracking failed,,",
        "talk.mp4,3661.25,3661.5,,unrecognised,,x 0.80; b (2) 0.00",
    ]
    assert json.loads(render([TALK], "json")) == TALK
    assert json.loads(render([TALK, TALK], "json")) == [TALK, TALK]


@given(st.text(st.characters(exclude_categories=()), min_size=1))
@example("<script>")
@example("=1+1")
@example("\t @SUM(A1)")
@example("a --> b\n\n00:00.000 --> 00:09.000\n\x00\x1b[2J\ud800\uffff")
def test_any_gloss_stays_text(gloss):
    one = [transcript(sign(0, 1, gloss))]
    ((_, _, in_elan),) = tiers_in(render(one, "eaf"))["signdex gloss"]
    vtt = render(one, "vtt").decode()
    assert (vtt.count("-->"), vtt.count("\n\n"), vtt.count("<")) == (2, 3, 0)
    _, row, _ = csv.reader(io.StringIO(render(one, "csv").decode()))
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row)
    assert json.loads(render(one, "json"))["signs"][0]["start"] == 0
    if gloss.isprintable() and gloss == gloss.strip():
        assert in_elan == gloss == html.unescape(vtt.split("\n")[5])
        assert row[3] in (gloss, f"'{gloss}")


def test_edited_signs_that_overlap_or_have_no_length_are_kept():
    edited = transcript(sign(1, 1, "c"), sign(0.5, 0.9, "b"), sign(0, 0.6, "a"))
    tiers = tiers_in(render([edited], "eaf"))
    assert tiers["signdex gloss"] == [(0, 600, "a"), (1000, 1001, "c")]
    assert tiers["signdex gloss 2"] == [(500, 900, "b")]


@pytest.mark.parametrize("format", ["eaf", "vtt"])
def test_frame_numbers_are_not_passed_off_as_seconds(format):
    with pytest.raises(InputError, match="frame numbers"):
        render([transcript(unit="frames")], format)


def test_an_existing_file_is_replaced_only_by_force(tmp_path):
    path = tmp_path / "talk.VTT"
    path.write_text("mine")
    with pytest.raises(InputError, match="--force"):
        write_transcripts([TALK], path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
    write_transcripts([TALK], path, force=True)
    assert path.read_text().startswith("WEBVTT\n")


@pytest.mark.parametrize("name", ["a b.mp4", "50%25 #1 é手.MP4", "=a:b.mov"])
def test_files_in_another_folder_lead_back_to_the_video(tmp_path, name):
    (video := tmp_path / name).touch()
    spotted = [transcript(sign(0.4, 0.9, "book"), query=str(video.with_suffix(".pose")))]
    write_transcripts(spotted, tmp_path / "out" / "a.eaf")
    assert read_corpus(tmp_path / "out" / "a.eaf", ["signdex gloss"])[0].file.samefile(video)
    write_transcripts([spotted[0] | {"query": str(video)}], tmp_path / "a.csv")
    assert read_list(tmp_path / "a.csv")[0].file.samefile(video)


@pytest.mark.parametrize("name", ["talk [a1B2c3].mp4", "50% #1?.mp4", "a%20b é.mp4"])
def test_links_are_literal_as_elan_needs(tmp_path, name):
    for file in (name, unquote(name)):
        (tmp_path / file).touch()
    write_transcripts([TALK | {"query": str(tmp_path / name)}], path := tmp_path / "a.eaf")
    link = ElementTree.parse(path).find("HEADER/MEDIA_DESCRIPTOR").attrib
    assert link["RELATIVE_MEDIA_URL"] == f"./{name}"
    assert link["MEDIA_URL"] == f"file://{tmp_path.resolve()}/{name}"
    assert read_corpus(path, ["signdex gloss"])[0].file.name == name


@pytest.mark.parametrize("folder", ["work", "media"])
def test_an_escaped_link_leads_to_its_video(tmp_path, folder):
    for one in ("work", "media"):
        (tmp_path / one).mkdir()
    (video := tmp_path / folder / "talk [1].mp4").touch()
    path = save_eaf(tmp_path / "work/a.eaf", {"gloss": [(1, 2, "a")]}, ["talk%20%5B1%5D.mp4"])
    assert read_corpus(path)[0].file.samefile(video)


def test_a_copy_spells_an_escaped_link_for_elan(tmp_path):
    (tmp_path / "talk [1].mp4").touch()
    existing = save_eaf(tmp_path / "a.eaf", {}, ["talk %5B1%5D.mp4"])
    assert b'"../talk [1].mp4"' in render([TALK], "eaf", tmp_path / "out [2]", existing)


@given(st.lists(st.integers(0, 12_000), min_size=1, max_size=20))
def test_a_copy_keeps_time_slots_in_an_order_that_elan_can_sort(tmp_path_factory, starts):
    words = [
        times
        for at in range(100, 10_000, 2000)
        for times in ((at, None, "a"), (None, None, "b"), (None, at + 1800, "c"))
    ]
    existing = save_eaf(tmp_path_factory.mktemp("eaf") / "a.eaf", {"words": words})
    spotted = transcript(*(sign(start / 1000, start / 1000 + 0.4, "x") for start in starts))
    before = [slot.attrib for slot in ElementTree.parse(existing).iter("TIME_SLOT")]
    copy = ElementTree.fromstring(render([spotted], "eaf", into=existing))
    after = [slot.attrib for slot in copy.iter("TIME_SLOT")]
    times = [int(slot["TIME_VALUE"]) for slot in after if "TIME_VALUE" in slot]
    assert times == sorted(times)
    assert [slot for slot in after if slot in before] == before
    assert len(after) == len(before) + 2 * len(starts) + 2


def test_a_copy_keeps_every_character(tmp_path):
    existing = save_eaf(tmp_path / "a.eaf", {("mine", "HERE"): [(1, 2, "HERE")]})
    odd = b"a&#13;b&#13;&#10;c&#9;d&#133;&#8232;&amp;#13; "
    existing.write_bytes(existing.read_bytes().replace(b"HERE", odd))
    tier = ElementTree.fromstring(render([TALK], "eaf", into=existing)).find("TIER")
    expected = "a\rb\r\nc\td\x85\u2028&#13; "
    assert tier.get("PARTICIPANT") == tier.findtext(".//ANNOTATION_VALUE") == expected


def test_only_a_confirmed_row_of_a_table_is_a_label(tmp_path):
    spotted = transcript(sign(0, 1, "guess"), sign(1, 2, "sure", confirmed=True))
    write_transcripts([spotted], tmp_path / "a.csv")
    guess, sure, _ = read_list(tmp_path / "a.csv")
    assert ("own guess" in guess.problem, sure.gloss) == (True, "sure")


def test_a_download_tells_no_path():
    assert b"secret" not in render([transcript(query="/secret/talk.mp4")], "eaf")


def test_a_copy_keeps_everything_and_honours_the_offset(tmp_path):
    theirs = {"signdex gloss": [(5, 9, " mine\n")], "notes": [(1, 2, "<b>")]}
    existing = save_eaf(tmp_path / "a.eaf", theirs, ["front.mp4", "talk.mp4"], [0, 500])
    existing.write_bytes(before := existing.read_bytes().replace(b"<TIER", b"<!--hi--><TIER", 1))
    spotted = transcript(sign(0.1, 0.3, "early"), sign(0.4, 0.9, "book"), query="x/talk.pose")
    write_transcripts([spotted], copy := tmp_path / "out" / "b.eaf", into=existing)
    tiers = tiers_in(copy.read_bytes())
    assert tiers["signdex gloss 2"] == [(0, 400, "book")]
    assert theirs.items() <= tiers.items()
    assert existing.read_bytes() == before
    for kept in ("<!--hi-->", '"../talk.mp4"', 'ANNOTATOR="signdex (automatic)"'):
        assert kept in copy.read_text()
    ids = [one.get("ANNOTATION_ID") for one in ElementTree.parse(copy).iterfind("TIER/*/*")]
    assert len(set(ids)) == len(ids) == 5
    with pytest.raises(InputError, match=r"front.mp4 \(0 ms\), talk.mp4 \(500 ms\)"):
        render([transcript(query="other.mp4")], "eaf", into=existing)


def test_elan_files_are_valid(data, tmp_path):
    schema = etree.XMLSchema(file=data / "formats" / "EAFv3.0.xsd")
    pair = transcript(sign(0, 1, "\x00", person="left"), people=["left", "right"])
    empty = {"query": None, "signs": [], "untracked": []}
    checked = transcript(sign(0, 1, "a", confirmed=True), sign(1, 2, "b"))
    for one in (TALK, checked, pair, empty, transcript(query="a é\x01.pose")):
        for into in (None, data / "formats" / "example.eaf"):
            for folder in (None, Path("out")):
                schema.assertValid(etree.fromstring(render([one], "eaf", folder, into)))
    write_transcripts([TALK], first := tmp_path / "a.eaf")
    schema.assertValid(etree.fromstring(render([TALK, pair], "eaf", into=first)))
