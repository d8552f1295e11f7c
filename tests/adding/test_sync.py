import shutil

import pytest

from signdex import Dictionary, Filing, SigndexError
from tests.dictionaries import WORDS, bytes_on_disk, labels, save_list, save_sign, segment


@pytest.fixture
def rows(tmp_path, add):
    """The rows, by id, of a list that has been added."""
    rows = {i: [save_sign(tmp_path / f"in/{i}.pose", i).name, WORDS[i], i, "old"] for i in range(8)}
    add(save_list(tmp_path / "in/list.csv", "file,gloss,id,topic", *rows.values()))
    return rows


@pytest.fixture
def sync(tmp_path, rows, add):
    def run(name="in/list.csv", **options):
        listed = save_list(tmp_path / name, "file,gloss,id,topic", *rows.values())
        return add(listed, sync=True, **options)

    return run


def changes(report):
    return sorted(f"{kind} {text}" for kind, text in report.events if kind != "note")


def test_every_kind_of_change_with_a_dry_run_first(tmp_path, rows, sync, store):
    dictionary = Dictionary.open(store)
    ids = {sign.gloss: sign.id for sign in dictionary.signs()}
    dictionary.add_example(Filing("book"), segment(0, 2))
    dictionary.add_example(Filing("friend"), segment(3, 2))
    rows[0][1] = "novel"
    save_sign(tmp_path / "in/1.pose", 1, signer=1)
    rows[2][3] = "new"
    del rows[3], rows[4]
    rows[9] = [save_sign(tmp_path / "in/9.pose", 9).name, "moon", 9, ""]
    expected = [
        "added moon: 9.pose", "refilmed water: 1.pose", "renamed book -> novel",
        "updated help: topic", "withdrawn friend: 3.pose", "withdrawn rain: 4.pose",
    ]  # fmt: skip

    before = bytes_on_disk(store)
    assert changes(sync(dry_run=True)) == expected
    assert bytes_on_disk(store) == before

    report = sync()
    assert (changes(report), report.tracked, report.held) == (expected, 2, 3)
    once = ["bread", "friend", "green", "help", "moon", "school", "water"]
    assert labels(store) == {"novel": 2, **dict.fromkeys(once, 1)}
    assert (dictionary.named("novel").id, dictionary.named("water").id) == (
        ids["book"],
        ids["water"],
    )
    assert dictionary.named("help").notes == {"topic": "new"}
    assert changes(sync()) == []


def test_two_signs_can_swap_names(rows, sync, store):
    book = Dictionary.open(store).named("book").id
    rows[0][1], rows[1][1] = "water", "book"
    assert sync().tracked == 0
    assert Dictionary.open(store).named("water").id == book
    assert len(labels(store)) == 8


def test_one_row_of_a_sign_can_be_relabelled(rows, sync, store):
    rows[1][1] = "book"
    sync()
    assert labels(store)["book"] == 2
    rows[0][1] = "novel"
    sync()
    assert (labels(store)["book"], labels(store)["novel"]) == (1, 1)


def test_rows_that_fail_keep_their_examples(tmp_path, rows, sync, store):
    before = labels(store)
    for number in range(6):
        (tmp_path / f"in/{number}.pose").unlink()
    (tmp_path / "in/6.pose").write_text("a failed export")
    rows[7][1] = ""
    assert len(sync().failures) == 8
    assert labels(store) == before


def test_a_mass_removal_needs_force(rows, sync, store):
    for number in range(6):
        del rows[number]
    rows[6][1] = "renamed"
    with pytest.raises(SigndexError, match="withdraw 6 examples"):
        sync()
    assert sorted(labels(store)) == sorted(WORDS[:8])
    sync(force=True)
    assert sorted(labels(store)) == ["bread", "renamed"]


def test_a_list_is_known_after_it_moved_and_changed_its_name(tmp_path, rows, sync, store):
    shutil.move(tmp_path / "in", tmp_path / "february")
    del rows[0]
    assert changes(sync("february/export.csv")) == ["withdrawn book: 0.pose"]


def test_another_list_of_the_same_name_and_ids_is_left_alone(tmp_path, rows, sync, store):
    rows.clear()
    rows[0] = [save_sign(tmp_path / "other/0.pose", 9).name, "moon", 0, ""]
    assert changes(sync("other/list.csv")) == ["added moon: 0.pose"]
    assert len(labels(store)) == 9


def test_a_folder_is_synced_by_its_names(tmp_path, add, store):
    files = [save_sign(tmp_path / f"signs/{WORDS[i]}.pose", i) for i in range(3)]
    add(tmp_path / "signs")
    files[0].rename(files[0].with_stem("novel"))
    files[1].unlink()
    assert changes(add(tmp_path / "signs", sync=True)) == [
        "renamed book -> novel",
        "withdrawn water: water.pose",
    ]
    for file in (tmp_path / "signs").iterdir():
        file.unlink()
    assert add(tmp_path / "signs", sync=True).failures
    assert labels(store) == {"help": 1, "novel": 1}
