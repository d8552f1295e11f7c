import csv
import html
import io
import json
from pathlib import Path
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
    assert read_corpus(tmp_path / "out" / "a.eaf")[0].file.samefile(video)
    write_transcripts([spotted[0] | {"query": str(video)}], tmp_path / "a.csv")
    assert read_list(tmp_path / "a.csv")[0].file.samefile(video)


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
    for one in (TALK, pair, empty, transcript(query="a [1] 5%é\x01#.pose")):
        for into in (None, data / "formats" / "example.eaf"):
            for folder in (None, Path("out")):
                schema.assertValid(etree.fromstring(render([one], "eaf", folder, into)))
    write_transcripts([TALK], first := tmp_path / "a.eaf")
    schema.assertValid(etree.fromstring(render([TALK, pair], "eaf", into=first)))
