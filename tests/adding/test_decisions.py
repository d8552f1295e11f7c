"""What the keeper unpublished, removed or renamed stays so, whatever the source does."""

import math
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from signdex import Dictionary
from signdex.dictionary.adding import cutting
from signdex.dictionary.erasing import SET_ASIDE
from signdex.dictionary.merging import merge
from signdex.matching.learned.encoder import SHIPPED, save_encoder, shipped_encoder
from signdex.track import Span
from signdex.tracking import TrackingOptions
from signdex.tracking.cache import TrackCache
from tests.dictionaries import WORDS, labels, save_list, save_sign, segment, small_dictionary
from tests.synthetic import save_hand_path, sentence
from tests.videos import images_of, write_video

both_ways = pytest.mark.parametrize("sync", [False, True])


@pytest.fixture
def rows(tmp_path):
    signers = ["Ana María", " ana  MARI\u0301A", "Bo"]
    files = [save_sign(tmp_path / f"{i}.pose", i).name for i in range(3)]
    return [[*row, "yes"] for row in zip(files, WORDS, signers, strict=False)]


@pytest.fixture
def run(tmp_path, rows, add):
    def run(**options):
        return add(save_list(tmp_path / "l.csv", "file,gloss,signer,public", *rows), **options)

    return run


@pytest.fixture
def dictionary(run, store):
    run()
    return Dictionary.open(store)


def shown(dictionary):
    return set(labels(dictionary.public()))


@both_ways
@pytest.mark.parametrize("change", ["rename", "gloss", "file", "refilm", "flag", "absence"])
def test_an_unpublished_sign_stays_private(tmp_path, rows, run, dictionary, change, sync):
    dictionary.set_public(False, signs=[1])
    if change == "rename":
        dictionary.rename(1, "novel")
    elif change == "flag":
        rows[0][3] = "no"
        run(sync=sync)
        rows[0][3] = "yes"
    elif change == "absence":
        row = rows.pop(0)
        run(sync=True)
        rows.append(row)
    else:
        rows[0][1] = "novel"
    if change == "file":
        rows[0][0] = (tmp_path / "0.pose").rename(tmp_path / "other.pose").name
    if change == "refilm" and not sync:
        save_sign(tmp_path / "0.pose", 0, signer=1)
    run(sync=sync)
    assert shown(dictionary) == {"water", "help"}


def test_footage_under_two_glosses_is_private_under_both(rows, run, dictionary):
    rows += [["0.pose", "novel", "", "yes"], ["1.pose", "drink", "", "no"]]
    run()
    assert shown(dictionary) == {"book", "novel", "help"}
    dictionary.set_public(False, signs=[1])
    run(sync=True)
    assert shown(dictionary) == {"help"}


@both_ways
def test_a_removed_recording_is_skipped_until_it_is_restored(rows, run, dictionary, sync):
    dictionary.remove(signs=[1])
    rows[0][1] = "novel"
    assert ("skipped", "novel: 0.pose") in run(sync=sync).events
    assert labels(dictionary).keys() == {"water", "help"}
    assert run(sync=sync, restore=True).counts["added"] == 1
    assert not run(sync=sync).counts["skipped"]
    assert shown(dictionary) == {"novel", "water", "help"}


def test_removing_one_of_two_glosses_leaves_the_other_to_its_source(rows, run, dictionary):
    rows.append(["0.pose", "wrong", "", "yes"])
    run()
    dictionary.remove(signs=[dictionary.named("wrong").id])
    rows[0][1] = "novel"
    run(sync=True)
    assert shown(dictionary) == {"novel", "water", "help"}


def test_undoing_one_removal_leaves_another_of_the_same_footage(rows, run, dictionary):
    rows.append(["0.pose", "novel", "", "yes"])
    run()
    dictionary.remove(signs=[1])
    dictionary.restore(dictionary.remove(signs=[dictionary.named("novel").id], undoable=True))
    run()
    assert labels(dictionary).keys() == {"novel", "water", "help"}


def test_a_sync_that_changes_nothing_keeps_the_revision(run, dictionary):
    before = dictionary.revision()
    run(sync=True)
    assert dictionary.revision() == before


def test_an_undone_removal_is_forgotten(run, dictionary):
    dictionary.restore(dictionary.remove(signs=[1], undoable=True))
    assert (run(sync=True).events, len(shown(dictionary))) == ([], 3)


@both_ways
@pytest.mark.parametrize("name", ["novel", "water"])
def test_a_rename_stands_until_the_source_changes_that_gloss(rows, run, dictionary, name, sync):
    dictionary.rename(1, name, merge=True)
    before = labels(dictionary)
    assert (run(sync=sync).events, labels(dictionary)) == ([], before)
    for gloss in ("tome", "book"):
        rows[0][1] = gloss
        run(sync=True)
        assert labels(dictionary).keys() == {gloss, "water", "help"}


def test_a_sync_keeps_the_word_that_a_merged_private_sign_left(run, dictionary):
    dictionary.set_public(False, signs=[1])
    with dictionary.writing() as writer:
        merge(writer, 1, 2, keep_gloss=True)
    assert run(sync=True).events == []
    assert dictionary.named("water").also == ("book",)
    assert dictionary.public().named("water").also == ()


@pytest.mark.parametrize("how", ["remove", "unpublish"])
def test_a_signer_is_withdrawn_however_spelled(tmp_path, rows, run, dictionary, how):
    if how == "remove":
        assert dictionary.remove(signer="ANA\xa0MARÍA").examples == 2
    else:
        dictionary.set_public(False, signer="ANA\xa0MARÍA")
    rows.append([save_sign(tmp_path / "4.pose", 4).name, "rain", "Ana María", "yes"])
    run(sync=True)
    assert shown(dictionary) == {"help"}
    dictionary.set_public(True, signer="ana maría")
    assert "rain" in shown(dictionary)


def test_a_row_that_now_names_a_withdrawn_signer_goes_private(rows, run, dictionary):
    dictionary.remove(signer="Ana María")
    rows[2][2] = "ana maría"
    assert ("unpublished", "help: 2.pose") in run(sync=True).events
    assert not shown(dictionary)


def test_a_renamed_sign_outlasts_a_mistyped_row_and_takes_its_new_rows(
    tmp_path, rows, run, dictionary
):
    dictionary.rename(1, "BOOK")
    rows.append([save_sign(tmp_path / "4.pose", 0, 1).name, "book", "", "yes"])
    run(sync=True)
    assert labels(dictionary) == {"BOOK": 2, "water": 1, "help": 1}
    rows[0][0] = "typo.pose"
    assert run(sync=True).failures
    assert labels(dictionary)["BOOK"] == 2


def test_a_removed_recording_does_not_return_in_another_format(tmp_path, rows, run, dictionary):
    dictionary.remove(examples=[1, 2])
    rows.append([save_hand_path(segment(0).track, tmp_path / "0.csv").name, "book", "", "yes"])
    save_sign(tmp_path / "1.pose", 1, signer=1)
    run()
    assert (labels(dictionary).keys(), shown(dictionary)) == ({"water", "help"}, {"help"})


def as_format_1(store, change):
    with closing(sqlite3.connect(store / "dictionary.sqlite")) as db, db:
        db.execute(change)
        for table in ("decisions", "withheld_signers", "listed_names", "clip_ends"):
            db.execute(f"DROP TABLE {table}")
        db.execute("PRAGMA user_version = 1")
    return Dictionary.open(store)


def test_private_footage_that_format_1_showed_under_another_gloss_is_hidden(rows, run, store):
    rows.append(["0.pose", "novel", "", "yes"])
    run()
    dictionary = as_format_1(store, "UPDATE signs SET public = 0 WHERE gloss = 'book'")
    assert (len(labels(dictionary)), shown(dictionary)) == (4, {"water", "help"})


@pytest.fixture
def corpus(tmp_path, monkeypatch, add, store):
    """Three public signs a quarter of a second apart, in a video whose shade tells the time."""
    track, spans = sentence(range(3))
    images = np.zeros((int(track.times[-1] * 25) + 1, 48, 64, 3), np.uint8)
    images[:] = 2 * np.arange(len(images))[:, None, None, None]
    write_video(tmp_path / "talk.mp4", images, rate=25)
    monkeypatch.setattr(cutting, "load_track", lambda *_: track)
    rows = [("talk.mp4", WORDS[i], *span, "yes") for i, span in enumerate(spans)]
    add(save_list(tmp_path / "talk.csv", "file,gloss,start,end,public", *rows))
    return Dictionary.open(store), spans


def assert_nothing_shows_of_the_middle_sign(view, spans):
    first, last = view.examples_of()
    assert spans[0].end < images_of(first.video)[-1].mean() / 50 < spans[1].start + 0.02
    assert spans[1].end - 0.02 < images_of(last.video)[0].mean() / 50 < spans[2].start
    assert spans[1].end < last.video_start
    assert images_of(first.video)[0].mean() / 50 == pytest.approx(spans[0].start - 0.3, abs=0.08)
    for _, stored in view.segments([first.id, last.id]):
        assert not stored.track.during(spans[1]).seen.any()
    assert len(list((first.video.parent).iterdir())) <= 3


def test_margins_stop_at_a_private_neighbour(corpus):
    dictionary, spans = corpus
    dictionary.set_public(False, examples=[2])
    assert_nothing_shows_of_the_middle_sign(dictionary.public(), spans)


def test_margins_of_format_1_are_cut_before_visitors_come(corpus, store):
    dictionary = as_format_1(store, "UPDATE examples SET public = 0 WHERE id = 2")
    assert_nothing_shows_of_the_middle_sign(dictionary.public(), corpus[1])


def test_a_removed_sign_stays_out_of_its_neighbours_and_the_cache(tmp_path, corpus, add):
    dictionary, spans = corpus
    cache, entry = TrackCache(tmp_path / "talk.mp4"), (TrackingOptions(), Span(0, math.inf))
    cache.keep(*entry, sentence(range(3))[0])
    assert cache.find(*entry)
    dictionary.remove(examples=[2])
    assert_nothing_shows_of_the_middle_sign(dictionary, spans)
    assert cache.find(*entry) is None
    for example in dictionary.examples_of():
        example.video.unlink()
    assert add(tmp_path / "talk.csv").counts["repaired"] == 2
    assert_nothing_shows_of_the_middle_sign(dictionary, spans)


def test_an_encoder_is_used_only_while_its_examples_are_there(tmp_path):
    dictionary = small_dictionary(tmp_path)
    own, public = tmp_path / "encoder.npz", dictionary.public().folder / "encoder.npz"
    for file in (own, public):
        save_encoder(shipped_encoder(), file, examples=[1, 2])
    dictionary.remove(examples=[3])
    assert (own.exists(), public.exists()) == (True, True)
    dictionary.set_public(False, examples=[1])
    assert (own.exists(), public.exists()) == (True, False)
    dictionary.set_public(True, examples=[1])
    removal = dictionary.remove(examples=[2], undoable=True)
    assert (own.exists(), public.exists()) == (False, False)
    dictionary.restore(removal)
    assert (own.exists(), public.exists()) == (True, True)


def test_an_encoder_that_does_not_name_its_examples_goes_with_any(tmp_path):
    dictionary = small_dictionary(tmp_path)
    shutil.copy(SHIPPED, tmp_path / "encoder.npz")
    dictionary.rename(1, "novel")
    assert (tmp_path / "encoder.npz").exists()
    dictionary.remove(examples=[3])
    assert [file.name for file in tmp_path.glob("*.npz")] == [SET_ASIDE["encoder.npz"]]
