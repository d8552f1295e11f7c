"""The linguist's loop, on simulated signing: name spans, evaluate, and add under conventions."""

import csv
import json
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner

import signdex
from signdex.cli import main
from signdex.formats.pose import write_pose
from tests.dictionaries import labels, save_list, small_dictionary
from tests.elan_files import save_eaf, save_layered_eaf, tiers_in
from tests.synthetic import sentence

TRACK, SPANS = sentence([2, 0, 1], signer=1)
WORDS = ["help", "book", "water"]


@pytest.fixture(scope="module")
def dictionary(tmp_path_factory):
    return small_dictionary(tmp_path_factory.mktemp("spans") / "d", signers=(0, 2)).folder


@pytest.fixture
def run(dictionary, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_pose(TRACK, tmp_path / "talk.pose")

    def run(line, status=0):
        result = CliRunner().invoke(main, [*line.split(), "-d", str(dictionary), "--jobs", "1"])
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in line and not status else result.output

    return run


def annotated(name, texts=WORDS, origin=0, tier="Gloss", video="talk.mp4"):
    rows = [
        (round(1000 * start) - origin, round(1000 * end) - origin, text)
        for (start, end), text in zip(SPANS, texts, strict=True)
    ]
    return save_eaf(Path(name), {tier: rows}, (video,), (origin,))


def firsts(signs):
    return [sign["candidates"][0]["gloss"] for sign in signs]


def test_each_row_gets_one_sign_with_its_times_however_awkward(run):
    overlapping, brief = (SPANS[0].start, SPANS[1].end), (1.00001, 1.00002)
    rows = [*SPANS[::-1], overlapping, brief, brief, (90.0, 91.0)]
    save_list(Path("spans.csv"), "start,end", *rows)
    line = run("spot talk.pose --spans spans.csv --json")
    assert [(sign["start"], sign["end"]) for sign in line["signs"]] == list(map(tuple, rows))
    assert firsts(line["signs"][:3]) == WORDS[::-1]
    assert [len(sign["candidates"]) for sign in line["signs"]] == [4] * 6 + [0]
    assert line["signs"][-1]["gloss"] is None
    assert "no candidates for 1 span" in line["warnings"][0]


def test_a_span_without_a_hand_has_no_candidates(dictionary):
    hidden = (np.abs(TRACK.times - np.mean(SPANS[1])) < 0.6)[:, None, None]
    track = replace(TRACK, centres=np.where(hidden, np.nan, TRACK.centres))
    signs = signdex.spot(track, dictionary, spans=SPANS).signs
    assert [bool(sign.candidates) for sign in signs] == [True, False, True]


def test_glosses_go_below_the_users_tier_and_are_learned_only_when_asked(run):
    annotated("mine.eaf", ["", "", ""], origin=100, tier="Signs")
    run("spot talk.pose --spans mine.eaf --into mine.eaf -o both.eaf --vocabulary")
    root = ElementTree.parse("both.eaf")
    parents = {tier.get("TIER_ID"): tier.get("PARENT_REF") for tier in root.iter("TIER")}
    assert parents == {"Signs": None, "signdex gloss": "Signs", "signdex candidates": "Signs"}
    assert tiers_in(Path("both.eaf").read_bytes())["signdex gloss"] == WORDS
    assert {one.text for one in root.iter("CVE_VALUE")} == {*WORDS, "friend", "?"}
    assert not signdex.add("both.eaf", "new", jobs=1).counts["added"]
    signdex.add("both.eaf", "new", tiers=["signdex gloss"], jobs=1)
    assert labels("new") == dict.fromkeys(WORDS, 1)


def test_a_sync_learns_a_correction_and_not_the_guesses_beside_it(run):
    annotated("mine.eaf", ["help", "", ""])
    signdex.add("mine.eaf", "new", jobs=1)
    annotated("draft.eaf", ["help", "BOOK", ""])
    run("spot talk.pose --spans draft.eaf --into draft.eaf -o mine.eaf --force")
    signdex.add("mine.eaf", "new", sync=True, jobs=1)
    assert labels("new") == {"help": 1, "BOOK": 1}


def test_spans_of_another_file_get_tiers_of_their_own(run):
    annotated("mine.eaf")
    save_layered_eaf(Path("other.eaf"))
    run("spot talk.pose --spans mine.eaf --into other.eaf -o both.eaf")
    assert ElementTree.parse("both.eaf").find("TIER[@TIER_ID='signdex gloss'][@PARENT_REF]") is None


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("--spans two.eaf", 1, 'Choose with --tier, from: "A", "B"'),
        ("--spans two.eaf --tier C", 1, 'no annotations on a tier "C"'),
        ("--spans bad.csv", 1, "row 3: its start and end"),
        ("--spans other.csv", 1, "no row names talk.pose"),
        ("--spans bad.csv -o bad.csv --force", 2, "bad.csv"),
        ("--spans two.eaf --start 1", 2, "Drop --start"),
        ("--into old.eaf -o new.eaf --vocabulary", 1, "too old"),
        ("--tier A", 2, "goes with --spans"),
        ("--hand-tiers", 2, "are for ELAN"),
    ],
)
def test_doubt_is_refused_with_its_cause(run, options, status, cause):
    save_eaf(Path("two.eaf"), {"A": [(0, 900, "x")], "B": [(0, 900, "y")]})
    Path("old.eaf").write_text(Path("two.eaf").read_text().replace('"3.0"', '"2.7"'))
    save_list(Path("bad.csv"), "start,end", (0, 1), (2, 1))
    save_list(Path("other.csv"), "file,start,end", ("chat.mp4", 0, 1))
    assert cause in run(f"spot talk.pose {options}", status)


def test_changed_spans_are_another_job(run):
    save_list(Path("s.csv"), "file,start,end", ("talk.mp4", *SPANS[0]), ("chat.mp4", *SPANS[1]))
    assert "1 sign" in run("spot talk.pose --spans s.csv -o out/")
    assert "Kept 1 file" in run("spot talk.pose --spans s.csv -o out/")
    save_list(Path("s.csv"), "start,end", *SPANS)
    run("spot talk.pose --spans s.csv -o out/", status=1)


def test_measures_and_paths_as_tables(run):
    annotated("mine.eaf", ["A", "=B", ""])
    run("spot talk.pose --spans mine.eaf --measures -o tokens.csv --timeseries paths.csv")
    tokens = list(csv.DictReader(Path("tokens.csv").read_text("utf-8-sig").splitlines()))
    assert [row["label"] for row in tokens] == ["A", "'=B", ""]
    assert float(tokens[0]["duration_s"]) == pytest.approx(SPANS[0].end - SPANS[0].start, abs=2e-3)
    paths = np.genfromtxt("paths.csv", delimiter=",", names=True)
    np.testing.assert_allclose(paths["time_s"], TRACK.times, atol=1e-3)
    assert "peak_speed_sw_per_s" in run("spot talk.pose --spans mine.eaf --measures")


def test_like_takes_a_span_of_a_recording(run):
    annotated("mine.eaf")
    start, end = SPANS[1]
    like = f"--like talk.pose --like-start {start:.3f} --like-end {end:.3f} --min-score 0.3"
    (found,) = run(f"spot talk.pose --spans mine.eaf {like} --json")["signs"]
    assert (found["label"], found["gloss"]) == ("book", f"talk@{start:.2f}")


def test_an_elan_file_is_the_same_truth_as_a_list(run):
    annotated("mine.eaf", origin=100)
    rows = [
        ("talk.pose", word, *np.round(span, 3)) for word, span in zip(WORDS, SPANS, strict=True)
    ]
    save_list(Path("mine.csv"), "file,gloss,start,end", *rows)
    by_elan, by_list = (
        run("evaluate mine.eaf --json"),
        run("evaluate mine.csv --method spans --json"),
    )
    assert by_elan | {"results": 0} == by_list | {"results": 0}
    assert (by_elan["signs"], "segment_f1" in by_elan) == (3, True)
    assert run("evaluate . --method learned --json")["top1"] == 1


def test_evaluating_given_spans_under_conventions(run):
    annotated("mine.eaf", ["help*", "$PROD", "friend"])
    report = run("evaluate mine.eaf --given-spans --fold * --leave-out $PROD* --json")
    assert (report["signs"], report["top1"], report["in_candidates"]) == (2, 0.5, 1)
    assert "segment_f1" not in report


def test_empty_annotations_are_the_truth_for_boundaries_alone(run):
    annotated("mine.eaf", ["", "", ""])
    report = run("evaluate mine.eaf --json")
    assert ("segment_f1" in report, "precision" in report) == (True, False)
    assert "no span has a gloss" in run("evaluate mine.eaf --given-spans", status=1)


def test_a_method_that_names_nothing_is_judged_on_its_times_alone(run):
    annotated("mine.eaf", ["help", "UNKNOWN", "water"])
    report = run("evaluate mine.eaf --method boundaries --json")
    assert ("segment_f1" in report, "precision" in report, report["absent"]) == (True, False, 0)


@pytest.mark.usefixtures("run")
def test_adding_under_conventions_from_a_video_of_another_name():
    annotated("mine.eaf", ["AUCH1A*", "$PROD", "AUCH1A^*"], video="renamed.mp4")
    options = {"leave_out": "$prod*", "fold": ["*", "^"], "tiers": ["Gloss=talk.mp4"], "jobs": 1}
    signdex.add("mine.eaf", "new", **options)
    assert labels("new") == {"AUCH1A": 2}


@pytest.mark.usefixtures("run")
def test_a_pattern_passes_over_a_dependent_translation():
    signdex.add(save_layered_eaf(Path("mine.eaf")), "new", tiers=["Gloss*"], jobs=1)
    assert set(labels("new")) == {"BOOK", "HELP"}
