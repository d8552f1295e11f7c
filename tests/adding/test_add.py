import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import signdex
from signdex import Dictionary, SigndexError
from signdex.dictionary.adding import cutting, storing
from signdex.formats.pose import write_pose
from tests.dictionaries import WORDS, bytes_on_disk, labels, save_list, save_sign, segment
from tests.synthetic import save_hand_path, sentence
from tests.videos import images_of, write_video


def test_a_folder_gives_its_signs_and_its_junk_is_ignored(tmp_path, add, store):
    folder = tmp_path / "signs"
    for index, name in enumerate(["book.POSE", "St. Louis/a.pose", "St. Louis/b.pose"]):
        save_sign(folder / name, index)
    save_hand_path(segment(3).track, folder / "007.csv")
    for junk in [".DS_Store", "._book.mp4", "Thumbs.db", "notes.txt", "__MACOSX/x.mp4"]:
        (folder / junk).parent.mkdir(exist_ok=True)
        (folder / junk).write_text("junk")
    report = add(folder)
    assert labels(store) == {"007": 1, "book": 1, "St. Louis": 2}
    assert not report.failures
    assert "3 signs and 4 examples: St. Louis x2" in report.events[0].text


def test_a_tree_too_deep_is_refused_and_not_guessed_at(tmp_path, add, store):
    save_sign(tmp_path / "videos/topics/home/1.pose", 0)
    assert "too deep" in add(tmp_path / "videos").failures[0]
    assert not store.exists()


def test_bad_inputs_are_each_named_and_the_rest_added(tmp_path, add, store):
    save_sign(tmp_path / "good.pose", 0)
    (tmp_path / "a.mp4").touch()
    (tmp_path / "b.mp4").touch()
    rows = [("a.mp4", "a"), ("b.mp4", "b"), ("gone.mp4", "c"), ("good.pose", ""),
            ("good.pose", "late", 90, 91), ("good.pose", "book")]  # fmt: skip
    report = add(
        [save_list(tmp_path / "l.csv", "file,gloss,start,end", *rows), tmp_path / "no.csv"]
    )
    assert labels(store) == {"book": 1}
    for named in ["a.mp4", "b.mp4", "gone.mp4", "row 5", "row 6", "no.csv"]:
        assert sum(named in line for line in report.failures) == 1, named


def test_what_is_held_is_skipped_whatever_its_name(tmp_path, add, store):
    save_sign(tmp_path / "book.pose", 0)
    add(tmp_path / "book.pose")
    (tmp_path / "book.pose").rename(tmp_path / "1.pose")
    rows = [("1.pose", "book"), ("1.pose", "novel"), ("1.pose", "novel")]
    report = add(save_list(tmp_path / "l.csv", "file,gloss", *rows))
    assert (report.counts["added"], report.held, report.tracked) == (1, 2, 0)
    assert [sign.also for sign in Dictionary.open(store).signs()] == [("novel",), ("book",)]


def test_a_lists_columns_and_times_are_kept_and_its_place_is_not(tmp_path, add, store):
    file = save_sign(tmp_path / "private-folder/1.pose", 0)
    (tmp_path / "lists").mkdir()
    row = (file, "book", "12", "A", "novel;read", "Ann", 0.1, 1.9, "school")
    add(
        save_list(
            tmp_path / "lists/l.csv", "file,gloss,id,variant,also,signer,start,end,topic", row
        )
    )
    shutil.rmtree(file.parent)
    moved = Dictionary.open(store.rename(tmp_path / "moved"))
    (sign,), (example,) = moved.signs(), moved.examples_of()
    assert (sign.label, sign.also, sign.notes) == (
        "book (A)",
        ("novel", "read"),
        {"topic": "school"},
    )
    assert (example.span, example.filing.signer, example.filing.list_id) == (
        (0.1, 1.9),
        "Ann",
        "12",
    )
    assert tmp_path.name.encode() not in bytes_on_disk(moved.folder)
    assert b"private-folder" not in bytes_on_disk(moved.folder)
    assert signdex.search(segment(0).track, moved).matches[0].gloss == "book"


def test_the_default_methods_cache_is_filled(tmp_path, add, store):
    add([save_sign(tmp_path / f"{WORDS[i]}.pose", i) for i in range(2)])
    before = bytes_on_disk(store)
    signdex.search(segment(0).track, store)
    assert bytes_on_disk(store) == before


@pytest.fixture
def filmed(tmp_path, monkeypatch):
    """A list of five signs in one video, whose tracking is simulated and counted."""
    track, spans = sentence(range(5))
    images = np.zeros((int(track.times[-1] * 10) + 1, 48, 64, 3), np.uint8)
    images[:] = 3 * np.arange(len(images))[:, None, None, None]
    write_video(tmp_path / "long.mp4", images, rate=10, sound=True)
    calls = []
    monkeypatch.setattr(cutting, "load_track", lambda *given: calls.append(given) or track)
    monkeypatch.setattr(storing, "CLIPS_PER_JOB", 2)
    rows = [("long.mp4", word, *span) for word, span in zip(WORDS, spans, strict=False)]
    return save_list(tmp_path / "l.csv", "file,gloss,start,end", *rows), calls


def test_a_long_video_is_tracked_once_and_each_sign_gets_its_clip(filmed, add, store):
    listed, calls = filmed
    (store / ".adding").mkdir(parents=True)
    (store / ".adding" / "clip.mp4").write_text("left by a killed run")
    add(listed)
    dictionary = Dictionary.open(store)
    assert b"left by" not in bytes_on_disk(store)
    assert len(calls) == 1
    assert len(labels(store)) == 5
    for example in dictionary.examples_of():
        frames = images_of(example.video)
        assert example.video_start == pytest.approx(example.span.start - 0.3, abs=0.11)
        assert frames[0].mean() / 30 == pytest.approx(example.video_start, abs=0.11)
        assert frames[-1].mean() / 30 == pytest.approx(example.span.end + 0.3, abs=0.2)
    assert all(s.hand_images is not None for _, s in dictionary.segments(range(1, 6)))


def test_a_removed_sign_is_tracked_again_since_its_frames_are_gone(filmed, add, store):
    listed, calls = filmed
    add(listed, keep_video=False)
    assert not (store / "clips").exists()
    dictionary = Dictionary.open(store)
    dictionary.remove(signs=[dictionary.named("help").id])
    assert not add(listed, keep_video=False, restore=True).failures
    assert len(calls) == 2


def test_a_dry_run_makes_nothing(tmp_path, add, store):
    report = add(save_sign(tmp_path / "book.pose", 0), dry_run=True)
    assert report.counts["added"] == 1
    assert not store.exists()


def test_two_writers_add_each_example_once(tmp_path, add, store):
    files = [save_sign(tmp_path / f"{WORDS[i]}.pose", i) for i in range(6)]
    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(add, [files[:5], files[2:]]))
    assert labels(store) == dict.fromkeys(WORDS[:6], 1)
    assert sum(report.tracked for report in reports) == 6


def test_a_killed_run_keeps_what_it_finished_and_the_next_resumes(tmp_path, add, store):
    folder, track, total = tmp_path / "signs", segment(0).track, 60
    folder.mkdir()
    for number in range(total):
        write_pose(
            track.take(slice(number % 10, len(track) - number // 10)), folder / f"{number}.pose"
        )

    def held():
        try:
            return Dictionary.open(store).about().examples
        except SigndexError:
            return 0

    command = [sys.executable, "-c", "from signdex.cli import main; main()", "add", folder]
    with subprocess.Popen([*command, "-d", store, "--jobs", "2"], stderr=subprocess.DEVNULL) as run:
        while (seen := held()) < 1 and run.poll() is None:
            time.sleep(0.002)
        run.kill()
    finished = held()
    assert finished >= seen >= 1
    report = add(folder)
    assert (report.held, report.tracked, held()) == (finished, total - finished, total)


def test_real_videos_are_added_and_found(data, tmp_path, add, store):
    videos = [data / "wlasl" / "videos" / f"{word}.mp4" for word in ("book", "water")]
    assert not add(videos).failures
    result = signdex.search(videos[1], store, method="dtw")
    assert (result.matches[0].gloss, result.warnings) == ("water", ())


def test_adding_a_folder_again_does_not_undo_a_rename(tmp_path, add, store):
    folder = save_sign(tmp_path / "signs/bok.pose", 0).parent
    add(folder)
    opened = Dictionary.open(store)
    opened.rename(opened.named("bok").id, "book")
    shutil.copy(folder / "bok.pose", folder / "novel.pose")
    assert add(folder).held == 1
    assert labels(store) == {"book": 1, "novel": 1}


def test_a_missing_file_and_an_end_past_the_recording_name_their_rows(tmp_path, add):
    save_sign(tmp_path / "a.pose", 0)
    rows = [("a.pose", "book", 0, 1500), ("gone.pose", "help", "", "")]
    events = []
    add(save_list(tmp_path / "list.csv", "file,gloss,start,end", *rows), listener=events.append)
    told = {event.kind: event.text for event in events}
    assert told["warning"].endswith("Times are seconds. (row 2)")
    assert told["failed"].endswith("(row 3)")
