import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from signdex import Dictionary, Filing
from signdex.cli import main
from tests.dictionaries import labels, save_list, save_sign, segment, small_dictionary

PYTHON_MAIN = [sys.executable, "-c", "from signdex.cli import main; main()"]


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SIGNDEX_DEBUG", raising=False)
    save_sign(tmp_path / "query.pose", 1, signer=1)
    return small_dictionary(tmp_path / "d", name="Test", language="NGT")


def run(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_json_has_a_line_for_each_query_in_order():
    result = run("search gone.mp4 ./query.pose d -d d --top 2 --json")
    gone, found, folder = lines(result)
    assert result.exit_code == 1
    assert (gone["query"], found["query"], folder["query"]) == ("gone.mp4", "./query.pose", "d")
    assert "gone.mp4" in gone["error"]
    assert "error" in folder
    assert (found["matches"][0]["gloss"], found["matches"][0]["also"]) == ("water", [])
    assert (len(found["matches"]), found["dictionary"], found["language"]) == (2, "Test", "NGT")


def test_a_fault_of_the_dictionary_is_each_querys_error():
    result = run("search query.pose query.pose -d nowhere --json")
    assert result.exit_code == 1
    assert ["no dictionary here" in line["error"] for line in lines(result)] == [True, True]


def test_people_get_a_table_and_warnings_apart():
    result = run("search query.pose -d d --method dtw --hands 1")
    assert result.exit_code == 0
    assert "in Test, NGT:" in result.stdout
    assert result.stdout.splitlines()[2].split()[::2] == ["1", "water"]
    assert "motion alone" in result.stderr


def test_the_built_in_dictionary_is_the_default_and_matches_can_be_drawn(tmp_path):
    (found,) = lines(run("search query.pose --json --top 2 --picture best.png"))
    assert found["language"] == "ASL"
    assert (tmp_path / "best.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "line",
    ["search", "search q --top 0", "search q --start 2 --end 1", "search q --hands 3",
     "search q --picture a.bmp", "add q", "add -d d", "add q -d d --force", "remove -d d", "dance"],
)  # fmt: skip
def test_wrong_usage_is_status_2(line):
    assert run(line).exit_code == 2


def test_a_keepers_round():
    added = run("add query.pose gone.pose -d new --language BSL")
    assert (added.exit_code, added.stdout) == (
        1,
        "1 added, 1 failed. new has 1 sign and 1 example.\n",
    )
    assert "gone.pose" in added.stderr
    assert run("rename query water -d new --new-variant B").exit_code == 0
    assert run("list -d new").stdout.splitlines()[1].split() == ["water", "(B)", "1"]
    assert lines(run("list wat -d new --examples --json"))[0]["source"] == "query.pose"
    assert lines(run("info -d new --json")) == [
        {"name": "new", "language": "BSL", "credit": None, "signs": 1, "examples": 1}
    ]
    assert run("add query.pose -d other --dry-run").stdout.startswith("added        query: query")
    assert run("remove water -d new").stdout == "Removed 1 example and 1 sign.\n"


def test_removing_names_what_is_not_there_and_does_the_rest(store):
    result = run("remove boo water -d d")
    assert (result.exit_code, sorted(labels(store))) == (1, ["book", "friend", "help"])
    assert "The nearest: 'book'" in result.stderr
    assert run("remove --example 99 -d d").exit_code == 1
    assert run("remove --signer nobody -d d").exit_code == 1


def test_a_gloss_cannot_steer_the_terminal(store):
    gloss = "\x1b]0;x\x07\r\n\u202eevil"
    store.add_example(Filing(gloss), segment(1, 1))
    assert r"\x1b]0;x\x07\r\n\u202eevil" in run("search query.pose -d d").stdout
    (found,) = lines(run("search query.pose -d d --json"))
    assert gloss in [match["gloss"] for match in found["matches"]]


@pytest.mark.parametrize(
    ("raised", "status", "said"),
    [(KeyboardInterrupt(), 130, "Stopped."), (ZeroDivisionError("x"), 1, "fault in signdex"),
     (OSError(28, "No space left on device"), 1, "No space left")],
)  # fmt: skip
def test_nothing_ends_in_a_traceback(monkeypatch, raised, status, said):
    def fail(_):
        raise raised

    monkeypatch.setattr(Dictionary, "about", fail)
    result = run("info -d d")
    assert result.exit_code == status
    assert said in result.stderr
    assert result.stderr.count("\n") == 1


def test_a_legacy_code_page_shows_what_it_can(store):
    store.add_example(Filing("café 手"), segment(5))
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*PYTHON_MAIN, "list", "-d", "d"], capture_output=True, env=environment)
    assert done.returncode == 0
    assert b"caf\xe9 \\u624b" in done.stdout


def test_a_closed_pipe_is_no_error_to_report():
    command = [*PYTHON_MAIN, "list", "-d", "d"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_help_loads_no_heavy_library():
    code = (
        "import sys; from signdex.cli import main; main(['--help'], standalone_mode=False);"
        "print(sorted({'numpy', 'av', 'cv2', 'fastapi'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "search" in done.stdout
    assert done.stdout.endswith("[]\n")


def test_publishing_and_unpublishing(store):
    store.add_example(Filing("book", notes={"topic": "school"}, public=False), segment(0, 1))
    assert run("unpublish water help -d d").stdout == (
        "Public: 2 of 4 signs, 2 of 5 examples, 0 of 2 note columns.\n"
    )
    assert [one["gloss"] for one in lines(run("list -d d --private --json"))] == ["help", "water"]
    assert run("list -d d --examples").stdout.splitlines()[2].split()[:3] == ["5", "book", "no"]
    assert "hides its examples" in run("publish --example 2 -d d").stderr
    run("publish water --example 5 --note topic -d d")
    book, _, water = lines(run("list -d d --public --json"))
    assert (book["notes"], book["examples"], water["gloss"]) == ({"topic": "school"}, 2, "water")
    assert ["topic", "yes"] in map(str.split, run("publish -d d").stdout.splitlines())
    before = store.revision()
    for line in ["unpublish book nothing", "unpublish book --signer nobody", "publish --note x"]:
        assert run(f"{line} -d d").exit_code == 1
    assert (run("unpublish -d d").exit_code, store.revision()) == (2, before)


def test_publishing_a_source_leaves_what_it_marks_as_private(tmp_path, store):
    rows = [(save_sign(tmp_path / f"{w}.pose", i).name, w, w) for i, w in enumerate(["yes", "no"])]
    save_list(tmp_path / "l.csv", "file,gloss,public", *rows)
    run("add l.csv -d new")
    assert "0 of 2 signs" in run("unpublish --source l.csv -d new").stdout
    assert "1 of 2 signs" in run("publish --source l.csv -d new").stdout


def test_check_names_the_examples(store):
    store.add_example(Filing("novel"), segment(0))
    assert run("check -d d").stdout.endswith("Worth a look: 1 of 5 examples.\n")
    (finding,) = lines(run("check -d d --json"))
    assert (finding["example"], finding["gloss"], finding["kind"]) == (5, "novel", "two glosses")


def test_a_pattern_that_no_shell_expanded_is_expanded(tmp_path):
    for index, name in enumerate(["b.pose", "a.pose", ".hidden.pose"]):
        save_sign(tmp_path / "take[1]" / name, index)
    found = lines(run("search take[1]/*.pose *.none -d d --json"))
    assert [line["query"] for line in found] == ["take[1]/a.pose", "take[1]/b.pose", "*.none"]
    assert run("add take[1]/*.pose -d new --jobs 1").exit_code == 0
    assert labels("new") == {"a": 1, "b": 1}
    assert run("track take[1]/?.pose -o out --jobs 1").stdout.count(".pose") == 2


def test_times_are_typed_as_in_a_list():
    (found,) = lines(run("search query.pose -d d --start 0,750 --end 0:01.25 --json"))
    assert (found["start"], found["end"]) == (0.75, 1.25)
    assert run("search query.pose -d d --start soon").exit_code == 2


@pytest.mark.parametrize(
    ("name", "cause"),
    [("d", "a folder"), ("list.csv", "a list"), ("a.XLS", "as .xlsx"), ("a.jpg", "a picture")],
)
def test_a_query_of_another_kind_is_told_what_it_is(tmp_path, name, cause):
    for file in ("list.csv", "a.XLS", "a.jpg"):
        save_list(tmp_path / file, "file,gloss", ("query.pose", "water"))
    assert cause in run(f"search {name} -d d").stderr


def test_a_removed_signer_can_be_let_back(tmp_path):
    save_list(tmp_path / "list.csv", "file,gloss,signer", ("query.pose", "water", "Ana"))
    run("add list.csv -d new")
    run("remove --signer ana -d new")
    assert "1 skipped" in run("add list.csv -d new").stdout
    assert run("publish --signer ANA -d new").exit_code == 0
    assert "1 added" in run("add list.csv -d new --restore").stdout
    assert "water" in run("list --public -d new").stdout
