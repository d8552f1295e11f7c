import json

import pytest
from click.testing import CliRunner

import signdex
from signdex.cli import main
from signdex.formats.pose import write_pose
from tests.synthetic import sign_track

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
