import json
import shutil

import pytest
from click.testing import CliRunner

import signdex
from signdex.cli import main
from signdex.evaluation.measures import MISS
from signdex.formats.pose import write_pose
from tests import dictionaries
from tests.synthetic import sentence, sign_track

HEADER = "file,gloss,signer,also"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Four signs by three signers, and a dictionary of signer 0's."""
    folder = tmp_path_factory.mktemp("evaluate")
    for signer in range(3):
        for sign in range(4):
            write_pose(sign_track(sign, signer), folder / f"{sign}-{signer}.pose")
    examples = save_list(folder, [f"{sign}-0.pose,sign {sign},0,word {sign}" for sign in range(4)])
    signdex.add([examples], folder / "dictionary", jobs=1)
    return folder


def save_list(folder, rows):
    (folder / "list.csv").write_text("\n".join([HEADER, *rows]))
    return folder / "list.csv"


def evaluate(*arguments):
    return CliRunner().invoke(main, ["evaluate", *map(str, arguments)])


@pytest.mark.parametrize(("method", "jobs"), [("dtw", 1), ("learned", 2)])
def test_failures_and_absent_labels_are_misses(folder, method, jobs):
    rows = [
        "0-1.pose,sign 0",
        "1-1.pose,word 1",
        "2-1.pose,Sign 2",
        "gone.pose,sign 3",
        "3-1.pose,",
    ]
    queries = save_list(folder, [*rows, "3-1.pose,sign 0"])
    result = evaluate(
        queries, "-d", folder / "dictionary", "--method", method, "--jobs", jobs, "--json"
    )
    report = json.loads(result.stdout)
    *ranks, mislabelled = [query["rank"] for query in report["results"]]
    assert ranks == [1, 1, None, None, None]
    assert mislabelled > 1
    assert (report["queries"], report["failed"], report["absent"]) == (6, 2, 1)
    assert (report["top1"], report["top10"]) == (2 / 6, 3 / 6)
    assert report["K"] == {"0.25": 1, "0.5": mislabelled, "0.75": None, "0.9": None}
    assert result.exit_code == 1
    for cause in ("gone.pose: ", "row 6: it has no gloss", 'no sign for 1 label: "Sign 2"'):
        assert cause in result.stderr


def test_holding_out_each_signer(folder):
    rows = [f"{sign}-{n}.pose,{sign},{name}" for n, name in enumerate("abc") for sign in range(3)]
    # One signer's own sign has no example, however their name is spelled.
    queries = save_list(folder, [*rows, "3-0.pose,3,a", "3-0.pose,3,A"])
    result = evaluate(queries, "--hold-out-signers", "--method", "dtw", "--jobs", 1)
    assert result.exit_code == 0
    table = [line.split()[:5] for line in result.stdout.splitlines()[1:5]]
    assert table == [
        ["a", "5", "0", "2", "60.0%"],
        ["b", "3", "0", "0", "100.0%"],
        ["c", "3", "0", "0", "100.0%"],
        ["all", "11", "0", "2", "81.8%"],
    ]


def test_glosses_of_one_recording_stand_for_each_other(folder):
    queries = save_list(folder, ["0-0.pose,big,a", "0-0.pose,large,a", "0-1.pose,large,b"])
    evaluation = signdex.evaluate(queries, method="dtw", jobs=1, hold_out_signers=True)
    assert evaluation.ranks[2] == 1


@pytest.mark.parametrize(
    ("rows", "options", "status", "cause"),
    [
        (["0-0.pose,a,x", "1-0.pose,b,"], ["--hold-out-signers"], 1, 'row 3: it has no "signer"'),
        (["0-0.pose,a,x"], ["--hold-out-signers"], 1, "at least two"),
        (["0-0.pose,a,x"], ["--hold-out-signers", "-d", "x"], 2, "Leave out -d"),
        ([], [], 1, "no rows"),
    ],
)
def test_what_cannot_be_evaluated(folder, rows, options, status, cause):
    result = evaluate(save_list(folder, rows), *options)
    assert (result.exit_code, result.stdout) == (status, "")
    assert cause in result.stderr


@pytest.mark.parametrize("method", ["learned", "dtw"])
def test_a_querys_own_recording_is_left_out_whatever_it_is_called(folder, tmp_path, method):
    examples = [f"{sign}-0.pose,sign {sign}" for sign in range(4)] + ["0-1.pose,sign 0"]
    signdex.add([save_list(folder, examples)], tmp_path / "signs", jobs=1)
    shutil.copy(folder / "1-0.pose", folder / "copy.pose")
    queries = save_list(folder, ["0-0.pose,sign 0", "copy.pose,sign 1", "2-1.pose,sign 2"])
    result = evaluate(queries, "-d", tmp_path / "signs", "--method", method, "--jobs", 1, "--json")
    report = json.loads(result.stdout)
    rows = [(row["rank"], row.get("left_out")) for row in report["results"]]
    assert rows == [(1, 1), (None, 1), (1, None)]
    assert (result.exit_code, report["absent"]) == (0, 0)
    assert "the very recording of 2 rows" in result.stderr
    assert "the very recording of 2 rows" in report["warnings"][0]


@pytest.fixture
def corpus(tmp_path):
    """The timed rows of one recording of the signs 0, 1 and 0, and a dictionary of them."""
    track, spans = sentence([0, 1, 0])
    write_pose(track, tmp_path / "long.pose")
    rows = [("long.pose", gloss, *span) for gloss, span in zip("aba", spans, strict=True)]
    timed = dictionaries.save_list(tmp_path / "timed.csv", "file,gloss,start,end", *rows)
    signdex.add([timed], tmp_path / "signs", jobs=1)
    return timed, tmp_path / "signs", spans


def test_of_a_long_recording_only_the_overlapping_spans_are_left_out(corpus):
    timed, dictionary, _ = corpus
    results = signdex.evaluate(timed, dictionary, jobs=1).results
    assert [(one.rank, one.left_out) for one in results] == [(1, 1), (MISS, 1), (1, 1)]


@pytest.mark.parametrize("method", ["spans", "crf"])
def test_a_passage_is_spotted_without_the_examples_cut_from_it(corpus, method):
    timed, dictionary, spans = corpus
    (whole,) = signdex.evaluate(timed, dictionary, method=method, jobs=1).results
    assert "nothing is left" in whole.error
    part = ("long.pose", "a;b", 0, spans[2].start - 0.01)
    queries = dictionaries.save_list(timed.with_name("part.csv"), "file,glosses,start,end", part)
    evaluation = signdex.evaluate(queries, dictionary, method=method, jobs=1)
    (result,) = evaluation.results
    assert (result.left_out, result.error) == (2, None)
    assert result.spotted
    assert "b" not in result.spotted
    assert "the very recording of 1 passage" in evaluation.remarks[0]


def test_one_recording_under_two_signers_is_not_its_own_example(folder):
    queries = save_list(folder, ["0-0.pose,x,a", "0-0.pose,x,b", "1-0.pose,y,a", "1-1.pose,y,b"])
    evaluation = signdex.evaluate(queries, jobs=1, hold_out_signers=True)
    assert evaluation.ranks.tolist() == [MISS, MISS, 1, 1]


@pytest.mark.parametrize(
    "arguments",
    [
        "evaluate list.csv -d one -d two",
        "search a.pose --dictionary=one -dtwo",
        "spot a.pose -d one --dictionary two",
        "remove -d one --signer Ana --signer Ben",
        "search a.pose --start 1 --start 2",
    ],
)
def test_an_option_with_one_value_is_refused_when_repeated(arguments):
    result = CliRunner().invoke(main, arguments.split())
    assert result.exit_code == 2
    assert "was given 2 times" in result.stderr


def test_an_option_that_gathers_values_may_be_repeated(folder):
    arguments = ["unpublish", "-d", str(folder / "dictionary"), "--example=98", "--example=99"]
    result = CliRunner().invoke(main, arguments)
    assert "98" in result.stderr
    assert "times" not in result.stderr
