"""Nothing that is held is lost to a missing database, a damaged source or signdex's own output."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

import signdex
from signdex import Dictionary, SigndexError
from signdex.dictionary.adding import cutting
from signdex.formats.pose import write_pose
from signdex.formats.transcripts import render
from signdex.recordings import load_track
from tests.dictionaries import WORDS, labels, save_sign, segment
from tests.videos import images_of, write_video


@pytest.fixture
def videos(tmp_path, monkeypatch, add):
    """A folder of three videos that has been added. Their tracking is simulated."""
    folder = tmp_path / "videos"
    folder.mkdir()
    for index in range(3):
        write_video(
            folder / f"{WORDS[index]}.mp4", np.full((25, 48, 64, 3), 60 * index, "u1"), rate=10
        )
    tracks = {word: segment(index).track for index, word in enumerate(WORDS[:3])}
    monkeypatch.setattr(cutting, "load_track", lambda path, *_: tracks[path.stem])
    add(folder)
    return folder


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("database", ["missing", "no bytes", "no rows"])
def test_clips_without_their_database_are_refused_and_kept(tmp_path, videos, add, store, database):
    (file := store / "dictionary.sqlite").unlink()
    if database == "no bytes":
        file.touch()
    elif database == "no rows":
        shutil.copy(Dictionary.create(tmp_path / "empty").folder / file.name, file)
    before = files_in(store)
    for source in (videos, tmp_path / "typo.mp4"):
        with pytest.raises(SigndexError, match="missing or empty"):
            add(source)
    assert files_in(store) == before


def test_an_older_database_costs_no_newer_clip(videos, add, store):
    dictionary = Dictionary.open(store)
    (newer := store / "clips" / f"{'0' * 32}.mp4").write_text("of an example that came later")
    add(videos, sync=True)
    dictionary.remove(examples=[1])
    assert newer.exists()
    assert len(list(newer.parent.iterdir())) == 3


def test_a_failed_add_leaves_nothing(tmp_path):
    assert signdex.add(tmp_path / "typo.mp4", tmp_path / "new" / "signs", jobs=1).failures
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("sync", [False, True])
def test_signdexs_own_guesses_do_not_take_a_folder_over(tmp_path, add, store, sync):
    files = [save_sign(tmp_path / f"signs/{WORDS[i]}.pose", i) for i in range(3)]
    list(signdex.spot_files(files[:1], output=files[0].with_suffix(".eaf"), jobs=1))
    assert not add(tmp_path / "signs", sync=sync).failures
    assert labels(Dictionary.open(store).public()) == dict.fromkeys(WORDS[:3], 1)
    assert "--tier" in add(files[0].with_suffix(".eaf")).failures[0]


def test_every_recording_beside_a_corpus_is_added_or_named(tmp_path, add, store):
    folder = tmp_path / "signs"
    for index in range(3):
        save_sign(folder / f"{WORDS[index]}.pose", index)
    add(folder)
    sign = {"start": 0.8, "end": 1.4, "gloss": "novel", "candidates": [], "confirmed": True}
    transcript = {"query": "book.pose", "signs": [sign], "untracked": []}
    (folder / "book.eaf").write_bytes(render([transcript], "eaf"))
    save_sign(folder / "rain.pose", 4)
    deep = save_sign(folder / "a/b/c.pose", 5)
    report = add(folder, sync=True)
    assert ("no row", str(deep)) in report.events
    assert labels(store).keys() == {"novel", "water", "help", "rain"}
    assert labels(Dictionary.open(store).public()).keys() == {"water", "help"}


def test_a_video_that_cannot_be_read_is_not_passed_over_in_silence(tmp_path, add):
    (save_sign(tmp_path / "signs/book.pose", 0).parent / "help.vob").write_text("video")
    assert any("help.vob" in text for _, text in add(tmp_path / "signs").events)


@pytest.mark.parametrize("sync", [False, True])
def test_the_beginning_of_a_recording_never_follows_the_whole(tmp_path, add, store, sync):
    file = save_sign(tmp_path / "signs/book.pose", 0)
    add(file.parent)
    before = Dictionary.open(store).examples_of()
    track = load_track(file)
    write_pose(track.take(slice(len(track) // 2)), file)
    assert "cut off" in add(file.parent, sync=sync).failures[0]
    assert Dictionary.open(store).examples_of() == before


@pytest.mark.parametrize("how", ["bytes", "frames"])
def test_a_real_video_that_was_cut_off_replaces_nothing(data, tmp_path, add, store, how):
    (folder := tmp_path / "signs").mkdir()
    images = images_of(data / "wlasl/videos/water.mp4")
    video = write_video(folder / "water.mp4", images, muxer={"movflags": "+faststart"})
    add(folder)
    before = Dictionary.open(store).examples_of()
    if how == "bytes":
        video.write_bytes(video.read_bytes()[: video.stat().st_size * 4 // 10])
    else:
        write_video(video, images[: len(images) * 4 // 10])
    assert "cut off" in add(folder, sync=True).failures[0]
    assert Dictionary.open(store).examples_of() == before


def test_check_names_damage_and_add_repairs_it(videos, add, store):
    dictionary = Dictionary.open(store)
    before = book, _, water = dictionary.examples_of()
    book.video.unlink()
    water.video.write_bytes(water.video.read_bytes()[:500])
    with closing(sqlite3.connect(store / "dictionary.sqlite")) as db, db:
        db.execute("UPDATE recordings SET track = substr(track, 1, 99) WHERE id = 2")
        db.execute("DELETE FROM descriptions")

    def damaged():
        return {one.example.id for one in signdex.check(store) if one.kind == "damaged"}

    assert damaged() == {1, 2, 3}
    with pytest.raises(SigndexError, match="example 2 is damaged"):
        signdex.search(segment(0).track, store)
    assert add(videos, dry_run=True).counts["repaired"] == 3
    assert add(videos, keep_video=False).counts["repaired"] == 3
    assert not damaged()
    after = dictionary.examples_of()
    assert [(e.id, e.filing, e.span, e.video) for e in after] == [
        (e.id, e.filing, e.span, e.video) for e in before
    ]
    assert signdex.search(segment(2).track, store).matches[0].gloss == "help"
