import csv
import hashlib
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from pose_format import Pose
from pose_format.numpy import NumPyPoseBody

import signdex
from signdex import recordings
from signdex.batches import Batch, spot_files
from signdex.cli import main
from signdex.formats.pose import write_pose
from signdex.matching.methods import make_matcher
from signdex.matching.span import find_bouts, find_segment
from signdex.spotting import transcriber
from signdex.spotting.results import TimedSign
from signdex.support.writing import RECEIPTS
from signdex.track import Span, Track
from tests.dictionaries import WORDS, save_list, save_sign, small_dictionary
from tests.elan_files import save_eaf, tiers_in
from tests.synthetic import Signer, path_only, save_hand_path, sign_segment
from tests.videos import write_video

TALKS = {"one": [0, 1], "more/two": [2, 3, 0]}


def passage(signs, signer=0):
    """Signs with rests between, and the Span of each."""
    segments = [sign_segment(sign, signer) for sign in signs]
    rows = [segment.track.per_frame() for segment in segments]
    joined = {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}
    step = joined.pop("times")[1]
    starts = step * np.cumsum([0, *(len(segment.track) for segment in segments)])
    track = Track.build(step * np.arange(len(joined["nose"])), **joined)
    return track, [Span(*(np.add(s.span, at))) for s, at in zip(segments, starts, strict=False)]


class BoutSpotter:
    """Looks up what lies between rests, so that no test here hangs on a spotter's accuracy."""

    def __init__(self, _method, examples, *_):
        self.matcher = make_matcher("learned", examples)
        self.signs = examples.entries

    def unseen(self, _track):
        return []

    def spot(self, track, top, *_):
        spans = find_bouts(track)
        segments = [find_segment(track, start=span.start, end=span.end) for span in spans]
        scores = zip(spans, self.matcher.score(segments).confidence, strict=True)
        return [
            TimedSign.ranked(span, row, self.signs, top, recognised=True) for span, row in scores
        ]


@pytest.fixture(autouse=True)
def bout_spotter(request, monkeypatch):
    if "real_spotter" not in request.node.name:
        monkeypatch.setattr(transcriber, "make_spotter", BoutSpotter)


@pytest.fixture(scope="module")
def dictionary(tmp_path_factory):
    return small_dictionary(tmp_path_factory.mktemp("spot") / "dictionary", signers=(0, 2)).folder


@pytest.fixture(autouse=True)
def talks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIGNDEX_TRACKS", str(tmp_path / "tracks"))
    for name, signs in TALKS.items():
        write_pose(passage(signs)[0], tmp_path / "talks" / f"{name}.pose")
    return tmp_path / "talks"


@pytest.fixture
def run(dictionary):
    def run(line, command="spot", status=0):
        jobs = [] if "--jobs" in line else ["--jobs", "1"]
        result = CliRunner().invoke(main, [command, *line.split(), "-d", str(dictionary), *jobs])
        assert result.exit_code == status, result.output
        if "--json" in line:
            result.lines = [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return run


def glosses(line, person=None):
    return [sign["gloss"] for sign in line["signs"] if sign.get("person") == person]


def test_a_line_for_each_recording_in_order(run, talks, tmp_path):
    for junk in ("._one.pose", "Thumbs.db"):
        (talks / junk).write_text("junk")
    save_list(talks / "list.csv", "file,gloss", ["one.pose", "book"])
    (tmp_path / "empty").mkdir()
    two, one, gone, empty, again = run(
        "talks gone.mp4 empty ./talks/one.pose --json", status=1
    ).lines
    assert (glosses(one), glosses(two)) == (["book", "water"], ["help", "friend", "book"])
    assert again == one | {"query": "./talks/one.pose"}
    assert "gone.mp4" in gone["error"]
    assert "holds no video" in empty["error"]


def test_workers_give_what_one_process_does_with_the_real_spotter(run):
    lines = run("talks --like talks/one.pose --min-score 0 --json").lines
    assert any(line["signs"] for line in lines)
    assert run("talks --like talks/one.pose --min-score 0 --json --jobs 2").lines == lines


def test_start_and_end_keep_the_recordings_times(run):
    _, (_, second) = passage(TALKS["one"])
    (line,) = run(f"talks/one.pose --start {second.start - 0.1} --end 60 --json").lines
    assert glosses(line) == ["water"]
    assert line["signs"][0]["end"] == pytest.approx(second.end, abs=0.3)


def test_a_folder_is_resumed(run, talks, tmp_path):
    (talks / "bad.pose").write_text("junk")
    run("talks -o out", status=1)
    one, two = tmp_path / "out/one.eaf", tmp_path / "out/more/two.eaf"
    assert [text for *_, text in tiers_in(one.read_bytes())["signdex gloss"]] == ["book", "water"]
    one.write_text("corrected")
    two.unlink()
    (talks / "bad.pose").unlink()
    told = run("talks -o out --no-cache").stderr
    assert "Kept 1 file" in told
    assert "one.eaf has changed" in told
    assert [len(line["signs"]) for line in run("talks -o out --json").lines] == [3, 2]
    assert (one.read_text(), two.exists()) == ("corrected", True)
    assert "is now one.edited.eaf" in run("talks -o out --force").stderr
    assert "signdex gloss" in tiers_in(one.read_bytes())
    assert [file.read_text() for file in tmp_path.glob("out/**/*.edited*")] == ["corrected"]


@pytest.mark.parametrize("other", ["--sign help", "--top 2", "--end 1", "--like talks/one.pose"])
def test_a_result_of_other_options_is_not_passed_off(run, tmp_path, other):
    run(f"talks/one.pose -o out {other}")
    before = (tmp_path / "out/one.eaf").read_bytes()
    assert "Kept 1 file" in run(f"talks/one.pose -o out {other}").stderr
    two, one = run("talks -o out --json", status=1).lines
    assert (len(two["signs"]), "other options" in one["error"]) == (3, True)
    assert (tmp_path / "out/one.eaf").read_bytes() == before


def test_a_result_of_another_recording_or_dictionary_is_not_passed_off(talks, tmp_path):
    own = small_dictionary(tmp_path / "own", signers=(0,))

    def errors(**options):
        return [one.error for one in spot_files("talks", own, output="out", jobs=1, **options)]

    assert errors() == errors() == [None, None]
    write_pose(passage([3])[0], talks / "one.pose")
    assert [bool(error) for error in errors()] == [False, True]
    own.rename(own.named("book").id, "volume")
    assert all("--force" in error for error in errors())
    assert errors(force=True) == errors() == [None, None]
    (tmp_path / "out" / RECEIPTS).write_bytes(b'\xff\n7\n["one.eaf", "cut')
    assert all("not known to be from this job" in error for error in errors())


def test_a_plot_is_drawn_for_a_kept_result(run, tmp_path):
    run("talks/one.pose -o out")
    run("talks/one.pose -o out --plot h.png")
    assert (tmp_path / "h.png").exists()
    assert "--force" in run("talks/one.pose --plot h.png", status=1).stderr


@pytest.mark.parametrize(
    ("command", "line"),
    [("spot", "{}"), ("spot", "{} -o out"), ("search", "{}"), ("add", "{}")],
)
@pytest.mark.parametrize(("name", "gigabytes"), [("a.mp4", 201), ("a.pose", 3), ("a.csv", 1)])
def test_input_past_the_limit_is_not_hashed(run, monkeypatch, command, line, name, gigabytes):
    with Path(name).open("wb") as file:
        file.truncate(gigabytes * 10**9)
    monkeypatch.setattr(hashlib, "file_digest", None)
    assert "the limit of" in run(line.format(name), command, status=1).output


def test_one_file_for_many_recordings(run, tmp_path, dictionary):
    lines = run("talks -o all.json --json").lines
    assert json.loads((tmp_path / "all.json").read_text()) == lines
    results = spot_files("talks", dictionary, output="all.csv", jobs=1)
    with (tmp_path / "all.csv").open(encoding="utf-8-sig") as file:
        written = [(row["file"], row["gloss"]) for row in csv.DictReader(file)]
    assert written == [(one.query, sign.gloss) for one in results for sign in one.signs]
    assert len(written) == 5


def test_into_an_existing_file(run, tmp_path):
    save_eaf(tmp_path / "a.eaf", {"mine": [(0, 9, "x")]}, ["one.mp4"], [200])
    (line,) = run("talks/one.pose --into a.eaf -o b.eaf --json").lines
    tiers = tiers_in((tmp_path / "b.eaf").read_bytes())
    assert tiers["mine"] == [(0, 9, "x")]
    assert tiers["signdex gloss"][1][0] == round(1000 * line["signs"][1]["start"]) - 200


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("talks/one.pose -o mine.eaf", 1, "--force"),
        ("talks/one.pose -o mine.eaf/a.vtt", 1, "not a folder"),
        ("talks/one.pose -o a.eaf --into mine.eaf", 1, "not an ELAN file"),
        ("talks --sign boo", 1, "nearest: 'book'"),
        ("talks -o a.eaf", 2, "one recording"),
        ("talks -o a.txt", 2, "no format"),
        ("talks --into mine.eaf", 2, "-o COPY"),
        ("talks/one.pose One.mp4 -o out", 2, "both"),
        ("path.csv -o . --format csv --force", 2, "is an input"),
        ("talks --like path.csv -o path.csv --force", 2, "is an input"),
        ("talks --start 3 --end 2", 2, "after the start"),
        ("talks --sign book --like a.mp4", 2, "not both"),
        ("talks --plot a.png", 2, "one recording"),
    ],
)
def test_refusals_come_before_the_work(run, tmp_path, monkeypatch, line, status, cause):
    (tmp_path / "mine.eaf").write_text("mine")
    read = []
    monkeypatch.setattr(recordings, "load_track", lambda *arguments, **_: read.append(arguments))
    assert cause in run(line, status=status).stderr
    assert (read, (tmp_path / "mine.eaf").read_text()) == ([], "mine")


def test_a_folder_gives_hand_paths_in_any_kind_of_table(tmp_path):
    (folder := tmp_path / "paths").mkdir()
    for name in ("a.txt", "b.csv", "b.tsv"):
        (folder / name).write_text("time\tright_x\tright_y\n0\t1\t2\n", "utf-16")
    (folder / "notes.txt").write_text("Recorded in May.")
    assert [Path(query).name for query in Batch(folder).queries] == ["a.txt", "b.csv"]


def test_an_untimed_path_fails_alone(run, talks, tmp_path, monkeypatch):
    monkeypatch.setattr(BoutSpotter, "spot", lambda *_: [])
    save_hand_path(path_only(passage([0])[0], timed=False), talks / "drawn.csv")
    assert "frame numbers" in run("talks -o out --format vtt", status=1).stderr
    assert sorted(file.name for file in (tmp_path / "out").rglob("*.vtt")) == ["one.vtt", "two.vtt"]


def test_a_video_is_tracked_once_and_agrees_with_its_pose_file(run, tmp_path, monkeypatch):
    track, tracked = passage([0, 1])[0], []
    late = replace(track, times=(1800 + np.arange(len(track))) * 1001 / 30_000)
    monkeypatch.setattr(recordings, "track_video", lambda *_, **__: tracked.append(1) or late)
    shutil.copy(write_video(tmp_path / "a.mp4"), "b.mp4")
    write_pose(late, tmp_path / "a.pose")
    run("a.mp4 --no-cache")
    assert not (tmp_path / "tracks").exists()
    first, second = run("a.mp4 b.mp4 --json").lines
    assert (len(tracked), first["signs"]) == (2, second["signs"])
    (pose,) = run("a.pose --json").lines
    times = [[(s["start"], s["end"]) for s in line["signs"]] for line in (first, pose)]
    assert times[0][0][0] > 60
    np.testing.assert_allclose(*times, atol=1 / 30)


def test_each_signer_of_a_conversation_has_their_own_tiers(run, tmp_path):
    poses = []
    for sign, x in ((1, 1600), (0, 300), (3, 900)):
        write_pose(passage([sign], Signer(nose=(x, 110)))[0], tmp_path / "a.pose")
        poses.append(Pose.read((tmp_path / "a.pose").read_bytes()))
    frames = min(len(pose.body.data) for pose in poses)
    points = np.concatenate([pose.body.data.data[:frames] for pose in poses], axis=1)
    confidence = np.concatenate([pose.body.confidence[:frames] for pose in poses], axis=1)
    with (tmp_path / "a.pose").open("wb") as file:
        Pose(poses[0].header, NumPyPoseBody(poses[0].body.fps, points, confidence)).write(file)
    three, alone = run("a.pose talks/one.pose --person all -o out --json").lines
    assert [glosses(three, who) for who in three["people"]] == [["book"], ["friend"], ["water"]]
    assert glosses(alone) == ["book", "water"]
    tiers = tiers_in((tmp_path / "out/a.eaf").read_bytes())
    assert tiers["signdex gloss middle"][0][2] == "friend"
    assert tiers["signdex candidates right"][0].startswith("water")


@pytest.mark.parametrize("asked", ["--sign friend", "--like Friend.pose"])
def test_one_sign_across_recordings(run, tmp_path, asked):
    save_sign(tmp_path / "Friend.pose", 3)
    two, one = run(f"talks {asked} --json").lines
    assert (glosses(two), glosses(one)) == ([asked.split()[1].removesuffix(".pose")], [])
    span = passage(TALKS["more/two"])[1][1]
    assert span.start < (two["signs"][0]["start"] + two["signs"][0]["end"]) / 2 < span.end
    assert "1 occurrence in 2 recordings" in run(f"talks {asked}").stderr


def test_the_papers_real_spotter_with_its_plot(run, tmp_path):
    (line,) = run("talks/one.pose --method crf --features paper --plot h.png --json").lines
    assert line["method"] == "crf"
    assert (tmp_path / "h.png").read_bytes().startswith(b"\x89PNG")


def test_spotted_signs_can_be_added_back(run, tmp_path):
    run("talks/one.pose -o one.eaf")
    report = signdex.add("one.eaf", "corpus", tiers=["signdex gloss"], jobs=1)
    filed = [one.filing for one in signdex.Dictionary.open("corpus").examples_of()]
    assert [(one.gloss, one.public) for one in filed] == [("book", False), ("water", False)]
    assert any("written by signdex" in event.text for event in report.events)


def test_evaluating_sentences(run, talks):
    rows = [["one.pose", "book;water"], ["more/two.pose", "book;help;friend"], ["gone.pose", "x"]]
    save_list(talks / "list.csv", "file,glosses", *rows)
    (report,) = run("talks/list.csv --json", "evaluate", status=1).lines
    expected = {"method": "spans", "passages": 3, "signs": 6, "failed": 1, "absent": 1,
                "spotting_rate": 4 / 6, "precision": 4 / 5, "word_error_rate": 3 / 6}  # fmt: skip
    assert {key: report[key] for key in expected} == expected
    assert "segment_f1" not in report
    table = run("talks/list.csv --unordered", "evaluate", status=1).stdout
    assert ["spotting", "rate", "83.3%"] in [row.split() for row in table.splitlines()]


def test_timed_rows_are_spotted_only_when_asked(talks, dictionary):
    signs = TALKS["more/two"]
    timed = zip(signs, passage(signs)[1], strict=True)
    rows = [["more/two.pose", WORDS[sign], *span] for sign, span in timed]
    queries = save_list(talks / "list.csv", "file,gloss,start,end", *rows[::-1])
    assert signdex.evaluate(queries, dictionary, jobs=1).summary["queries"] == 3
    summary = signdex.evaluate(queries, dictionary, method="spans").summary
    assert (summary["passages"], summary["exact"], summary["segment_f1"]) == (1, 1, 1)


@pytest.mark.parametrize(
    "options",
    [{"sign": "water"}, {"like": "talks/one.pose", "min_score": 0.01}, {"person": "all", "top": 2}],
)
def test_the_function_takes_the_commands_options(run, dictionary, options):
    flags = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in options.items())
    (line,) = run(f"talks/one.pose --json {flags}").lines
    assert line["signs"]
    assert signdex.spot("talks/one.pose", dictionary, **options).as_json() == line


def test_the_function_keeps_a_videos_track_only_if_asked(dictionary, tmp_path, monkeypatch):
    monkeypatch.setenv("SIGNDEX_TRACKS", str(tmp_path / "tracks"))
    monkeypatch.setattr(recordings, "track_video", lambda *_, **__: passage([0])[0])
    video = write_video(tmp_path / "a.mp4")
    signdex.spot(video, dictionary)
    assert not (tmp_path / "tracks").exists()
    signdex.spot(video, dictionary, cache=True)
    assert len(list((tmp_path / "tracks").iterdir())) == 1
