import shutil

import pytest

from signdex import Dictionary, Filing, SigndexError
from tests.adding.signbank import HEADER, Gloss, export
from tests.dictionaries import labels, save_sign, segment


@pytest.fixture
def entries():
    return {
        1954: Gloss("HUIS-A", 0, english="HOUSE-A", senses="1. huis, woning | 2. St. Jan"),
        7: Gloss("WATER", 1, notes="ask Ann"),
        8: Gloss("GEHEIM", 2, web=False),
    }


@pytest.fixture
def run(tmp_path, entries, add):
    def run(name="export.csv", header=HEADER, **options):
        listed = export(tmp_path, entries, name, header)
        report = add(listed, videos=tmp_path / "glossvideo", **options)
        return sorted(f"{kind} {text.split(':')[0]}" for kind, text in report.events)

    return run


def shown(store):
    return labels(Dictionary.open(store).public())


def test_an_export_is_read_as_it_comes(tmp_path, entries, add, store):
    entries[9] = Gloss("LEEG", None)
    listed = export(tmp_path, entries)
    tree = tmp_path / "glossvideo/NGT"
    for other in ["_left", "_right", "_nme_1", "_nme_2_center", "_small", ".bak31"]:
        save_sign(tree / f"HU/HUIS-A-1954{other}.pose", 5)
    for stray in ["HU/HUIS-A-1954.pose.bak7", "WO/WONING-1954.pose", "OU/OUD-54.pose"]:
        save_sign(tree / stray, 5)
    report = add(listed, videos=tmp_path / "glossvideo")
    assert not report.failures
    assert [(kind, text) for kind, text in report.events if kind.startswith("no ")] == [
        ("no video", "LEEG: export.csv, id 9, row 5"),
        ("no row", str(tree / "OU/OUD-54.pose")),
        ("no row", str(tree / "WO/WONING-1954.pose")),
    ]
    dictionary = Dictionary.open(store)
    house = dictionary.named("HUIS-A")
    assert house.also == ("huis", "woning", "St. Jan", "HOUSE-A")
    assert house.notes["Signbank ID"] == "1954"
    assert "Handedness" not in house.notes
    assert dictionary.examples_of(house.id)[0].filing.source == "NGT/HU/HUIS-A-1954.pose"
    assert shown(store) == {"HUIS-A": 1, "WATER": 1}
    assert dictionary.public().named("WATER").notes == {}


@pytest.mark.parametrize("folder", ["glossvideo", "glossvideo/NGT"])
def test_its_tree_alone_never_becomes_signs(tmp_path, entries, add, store, folder):
    export(tmp_path, entries)
    (failure,) = add(tmp_path / folder).failures
    assert "--videos" in failure
    assert not store.exists()


def test_a_two_letter_gloss_is_still_a_gloss(tmp_path, add, store):
    save_sign(tmp_path / "signs/GO/GO-1.pose", 0)
    add(tmp_path / "signs")
    assert labels(store) == {"GO": 1}


def test_it_asks_for_the_videos(tmp_path, entries, add):
    listed = export(tmp_path, entries)
    assert "--videos DIR" in add(listed).failures[0]
    assert "no such folder" in add(listed, videos=tmp_path / "gone").failures[0]


def test_entries_of_one_gloss_stay_apart(entries, run, store):
    entries[2000] = Gloss("WATER", 3, web=False)
    run()
    assert labels(store).keys() == {"HUIS-A", "WATER", "WATER (2000)", "GEHEIM"}
    assert shown(store) == {"HUIS-A": 1, "WATER": 1}


@pytest.mark.parametrize("flag", ["", "None", "FALSE", "ONWAAR", "WAAR"])
def test_only_a_clear_yes_is_public(entries, run, store, flag):
    entries[7].web = flag
    warned = any(line.startswith("warning") for line in run())
    assert (shown(store), warned) == ({"HUIS-A": 1}, "WAAR" in flag)


def test_without_the_flags_column_nothing_is_public(run, store):
    run(header=HEADER.replace("In the Web dictionary", "Other"))
    assert (len(labels(store)), shown(store)) == (3, {})


def test_a_month_of_changes_under_a_new_name(entries, run, store):
    entries |= {10: Gloss("WEG", 3), 11: Gloss("NOTE", 4)}
    run()
    ids = {sign.gloss: sign.id for sign in Dictionary.open(store).signs()}
    entries[1954].dutch, entries[1954].take = "WONING", 1
    entries[7].web, entries[8].web, entries[11].notes = False, True, "new"
    entries[12] = Gloss("NIEUW", 5, web=False)
    del entries[10]
    expected = [
        "added NIEUW", "published GEHEIM", "refilmed WONING", "renamed HUIS-A -> WONING",
        "unpublished WATER", "updated NOTE", "withdrawn WEG",
    ]  # fmt: skip
    assert run("february.csv", sync=True, dry_run=True) == expected
    assert run("february.csv", sync=True) == expected
    assert shown(store) == {"GEHEIM": 1, "NOTE": 1, "WONING": 1}
    assert Dictionary.open(store).named("WONING").id == ids["HUIS-A"]
    assert run("march.csv", sync=True) == []


@pytest.mark.parametrize("sync", [False, True])
@pytest.mark.parametrize("change", [{}, {"sign": None}, {"take": 1}, {"dutch": "NAT"}])
def test_a_no_holds_whatever_else_has_changed(entries, run, store, sync, change):
    run()
    vars(entries[7]).update(change, web=False)
    run(sync=sync)
    assert shown(store) == {"HUIS-A": 1}


def test_a_no_hides_the_signs_examples_from_elsewhere(entries, run, store):
    Dictionary.create(store).add_example(Filing("GEHEIM"), segment(2, 1))
    run()
    Dictionary.open(store).add_example(Filing("GEHEIM"), segment(2, 2))
    assert "GEHEIM" not in shown(store)
    entries[8].web = True
    run(sync=True)
    assert shown(store)["GEHEIM"] == 3


def test_the_keepers_no_outlasts_syncs_and_their_yes_does_not_beat_signbanks_no(
    entries, run, store
):
    run()
    dictionary = Dictionary.open(store)
    secret, house = dictionary.named("GEHEIM").id, dictionary.named("HUIS-A").id
    examples = {example.sign: example.id for example in dictionary.examples_of()}
    dictionary.set_public(False, signs=[dictionary.named("WATER").id], examples=[examples[house]])
    dictionary.set_public(True, signs=[secret], examples=[examples[secret]])
    entries[7].dutch, entries[7].take, entries[1954].take = "NAT", 1, 1
    assert "unpublished GEHEIM" in run(sync=True)
    assert shown(store) == {}
    dictionary.set_public(True, signs=[dictionary.named("NAT").id])
    assert shown(store) == {"NAT": 1}


def test_a_yes_with_a_new_video_does_not_publish_the_old_one(tmp_path, entries, run, add, store):
    run()
    entries[8].web, entries[8].take = True, 1
    listed = export(tmp_path, entries)
    (tmp_path / "glossvideo/NGT/GE/GEHEIM-8.pose").write_text("a failed upload")
    assert add(listed, videos=tmp_path / "glossvideo", sync=True).failures
    assert "GEHEIM" not in shown(store)
    run(sync=True)
    assert shown(store)["GEHEIM"] == 1


def test_missing_videos_and_bad_rows_withdraw_nothing(tmp_path, entries, run, add, store):
    run()
    entries[7].sign, entries[8].dutch = None, "#NAME?"
    assert [line.split()[0] for line in run(sync=True)] == ["failed", "no"]
    shutil.rmtree(tmp_path / "glossvideo/NGT")
    assert add(tmp_path / "export.csv", videos=tmp_path / "glossvideo", sync=True).failures
    assert len(labels(store)) == 3


def test_an_export_cut_short_is_refused_and_another_dataset_is_left_alone(entries, run, store):
    entries[10] = Gloss("WEG", 3)
    run()
    del entries[7], entries[8], entries[10]
    with pytest.raises(SigndexError, match="withdraw 3 examples"):
        run("short.csv", sync=True)
    entries.clear()
    entries[20] = Gloss("ANDER", 4, dataset="VGT")
    assert run("other.csv", sync=True) == ["added ANDER"]
    assert len(labels(store)) == 5


def test_an_example_unpublished_during_a_sync_is_refilmed_as_private(entries, run, store):
    run()
    dictionary = Dictionary.open(store)
    (example,) = dictionary.examples_of(dictionary.named("WATER").id)
    entries[7].take, entries[7].notes = 1, "told of before any tracking"
    run(sync=True, listener=lambda event: dictionary.set_public(False, examples=[example.id]))
    assert dictionary.example(example.id) is None
    assert shown(store) == {"HUIS-A": 1}


def test_an_export_that_went_through_a_spreadsheet_changes_nothing(tmp_path, run, add):
    run()
    listed = tmp_path / "export.csv"
    text = listed.read_text().replace("\n1954,", '\n"1,954",').replace("\n7,", "\n7.0,")
    listed.write_text(text.replace("True", "TRUE").replace("huis, ", "huis,\xa0"), "utf-8-sig")
    assert add(listed, videos=tmp_path / "glossvideo", sync=True).events == []
