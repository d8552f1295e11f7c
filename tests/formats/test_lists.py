import csv
import datetime as dt

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signdex.errors import InputError
from signdex.formats.lists import is_list, read_list
from signdex.formats.paths import read_hand_path

CLEAN = "file,gloss,start,end\nv/a.mp4,null,1.5,62.25\nv/b.mp4,007,,\n"
EXPECTED = [("v/a.mp4", "null", 1.5, 62.25), ("v/b.mp4", "007", None, None)]


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "signs.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_list(path)

    return read


def essentials(entries, folder):
    return [(e.file.relative_to(folder).as_posix(), e.gloss, e.start, e.end) for e in entries]


def save_workbook(path, *sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "sep=;\nfile;gloss;start;end\nv/a.mp4;null;1,500;62,250\nv/b.mp4;007;;\n",
        CLEAN.replace("file,gloss,start,end", " File Name ,GLOSS,Start (s),end_time,,"),
        "My signs, 2024\n\n" + CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.replace("1.5", "\uff11\uff0e\uff15").replace("null", "null\u200b"),
        CLEAN.replace("/", "\\"),
        CLEAN.replace("1.5,62.25", '0:01.5,"00:01:02,250"'),
        CLEAN.replace("v/b", "# a remark\nfile,gloss,start,end\nv/b").replace("007,,", "007"),
    ],
)
def test_lists_as_people_save_them(read, tmp_path, text):
    assert essentials(read(text), tmp_path) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_excels_unicode_text(read, tmp_path, encoding):
    text = "\ufeff" + CLEAN.replace(",", "\t").replace("\n", "\r\n") + "c.mp4\t手é\r\n"
    entries = read(text.encode(encoding))
    assert essentials(entries, tmp_path) == [*EXPECTED, ("c.mp4", "手é", None, None)]
    path = tmp_path / "path.txt"
    path.write_bytes("\ufefftime\tright_x\tright_y\r\n0\t1\t2\r\n1\t3\t4\r\n".encode(encoding))
    assert not is_list(path)
    assert read_hand_path(path).times.tolist() == [0, 1]


def test_every_column(read):
    (entry,) = read("file,gloss,id,variant,also,signer,Shot on\na.mp4,NA,01,2,x; y\xa0z,me,a phone")
    assert (entry.gloss, entry.id, entry.variant, entry.signer) == ("NA", "01", "2", "me")
    assert (entry.also, entry.notes, entry.row) == (("x", "y z"), {"Shot on": "a phone"}, 2)


def test_a_sentence_is_not_one_sign(read):
    (entry,) = read("file,glosses\na.mp4,true;4; 4\n")
    assert entry.glosses == ("true", "4", "4")
    with pytest.raises(InputError, match="row 2 has 3 glosses"):
        _ = entry.gloss


def test_a_name_with_an_accent_stored_apart(read, tmp_path):
    (tmp_path / "cafe\u0301.mp4").touch()
    (entry,) = read("file,gloss\ncaf\xe9.mp4,cafe\u0301\n")
    assert entry.file.exists()
    assert entry.gloss == "caf\xe9"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a.mp4,,1,2", "no gloss"),
        (",a,1,2", "names no file"),
        ("a.mp4,a,1,5,2,5", "more cells"),
        ('a.mp4,a,"1,250",2000', "decimal or thousands"),
        ("a.mp4,a,soon,2", 'start "soon" is not a number'),
        ("a.mp4,a,1,0:75", "not a time"),
        ("a.mp4,a,2,1", "end later"),
        ("a.mp4,#NAME?,1,2", "spreadsheet"),
    ],
)
def test_a_bad_row_is_named_and_spoils_no_other(read, tmp_path, row, cause):
    *good, bad = read(f"{CLEAN}\n{row}\n")
    assert essentials(good, tmp_path) == EXPECTED
    with pytest.raises(InputError, match=rf"signs\.csv, row 5: .*{cause}"):
        _ = bad.gloss


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("file,gloss\n", "no rows"),
        ("video,word\na.mp4,a\n", 'needs the columns "file" and "gloss"'),
        ("file,gloss,Gloss\na.mp4,a,b\n", "two columns"),
        ("file,gloss,start (ms)\na.mp4,a,1500\n", "in seconds"),
        ('file,gloss,remark\na.mp4,a,"wide\nb.mp4,b,\n', "unclosed quote"),
        ("file,gloss\na.mp4,caf\xe9\n".encode("cp1252"), "line 2 is not UTF-8.*CSV UTF-8"),
        (CLEAN.encode("utf-16-le"), "CSV UTF-8"),
        (CLEAN.encode("utf-16-be"), "CSV UTF-8"),
        (CLEAN.encode("utf-16")[:-3], "line 3 is not.*damaged"),
        (CLEAN.encode("utf-32"), "CSV UTF-8"),
    ],
)
def test_a_bad_list_is_refused(read, content, cause):
    with pytest.raises(InputError, match=rf"signs\.csv.*{cause}"):
        read(content)


def test_a_workbook_gives_what_its_cells_show(tmp_path):
    path = tmp_path / "signs.xlsx"
    rows = [["Signs"], [], ["File", "Gloss", "Start", "End"]]
    rows += [["v/a.mp4", "null", dt.time(0, 0, 1, 500000), 62.25], ["v/b.mp4", 7]]
    book = save_workbook(path, [*rows, ["c.mp4", 8.0, dt.time(1, 30)]])
    book.worksheets[1]["B5"].number_format = "000"
    book.worksheets[1]["C6"].number_format = "h:mm"
    book.save(path)
    assert is_list(path)
    assert essentials(read_list(path), tmp_path) == [*EXPECTED, ("c.mp4", "8", 90, None)]


def test_bad_workbooks(tmp_path):
    path = tmp_path / "signs.xlsx"
    rows = [["file", "gloss"], ["a.mp4", dt.datetime(2024, 1, 2)]]
    save_workbook(path, rows)
    assert "spreadsheet has turned" in read_list(path)[0].problem
    save_workbook(path, rows, rows)
    with pytest.raises(InputError, match="Hide all but one"):
        read_list(path)
    path.write_text(CLEAN)
    with pytest.raises(InputError, match="not a workbook"):
        read_list(path)


@given(st.text("aZ0 ,;\t|\"'=<>\\#\xe9\u624b", min_size=1).map(str.strip), st.sampled_from(",;\t"))
def test_any_gloss_stays_as_typed(tmp_path_factory, gloss, delimiter):
    path = tmp_path_factory.mktemp("list") / "signs.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows([["gloss", "file"], [gloss, "a.mp4"]])
    assert read_list(path)[0].glosses == ((gloss,) if gloss else ())


@pytest.mark.parametrize(
    ("typed", "found"),
    [("VIDEOS\\Book.mp4", "videos/book.MP4"), ("videos/book", "videos/book.MP4"),
     ("videos/big", None), ("videos/Help.mp4", None), ("videos/book.mov", None), ("x" * 300, None)],
)  # fmt: skip
def test_a_name_typed_on_windows_finds_the_only_file_that_it_can_mean(read, tmp_path, typed, found):
    (tmp_path / "videos").mkdir()
    for name in ("book.MP4", "big.mp4", "big.pose", "help.mp4"):
        (tmp_path / "videos" / name).touch()
    entry, _ = read(f"file,gloss\n{typed},a\nvideos/help.mp4,b\n")
    assert entry.file == tmp_path / (found or typed)


def test_a_formula_without_a_saved_value_is_not_taken_for_an_empty_cell(tmp_path):
    book = openpyxl.Workbook()
    for row in [("file", "gloss", "start"), ("a.mp4", "=1+1"), ("b.mp4", "b", "=1/2")]:
        book.active.append(row)
    book.save(tmp_path / "signs.xlsx")
    text, timed = read_list(tmp_path / "signs.xlsx")
    assert text.gloss == "=1+1"
    assert 'row 3: start "=1/2" is not a number' in timed.problem
