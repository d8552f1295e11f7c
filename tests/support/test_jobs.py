import multiprocessing
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from signdex.errors import SigndexError
from signdex.support.jobs import run_jobs
from tests.job_functions import act

# Like most users' scripts, it does not check that it is the main module.
SCRIPT = """
from signdex.support.jobs import run_jobs
from tests.job_functions import announce_and_hang
try:
    list(run_jobs(announce_and_hang, range(4), 2))
except KeyboardInterrupt:
    print("stopped")
"""


def test_one_input_or_one_job_stays_in_this_process():
    outcomes = [*run_jobs(act, ["ok"], 4), *run_jobs(act, ["ok", "ok"], 1)]
    assert [outcome.value[0] for outcome in outcomes] == [os.getpid()] * 3
    assert list(run_jobs(act, [])) == []


@pytest.mark.parametrize("jobs", [1, 2])
def test_errors_are_returned_in_order(jobs, monkeypatch):
    monkeypatch.delenv("SIGNDEX_DEBUG", raising=False)
    slow, bad, bug, ok = run_jobs(act, ["slow", "bad", "bug", "ok"], jobs, ordered=True)
    assert (slow.input, slow.error, ok.error, str(bad.error)) == ("slow", None, None, "bad")
    assert "unexpected KeyError" in str(bug.error)


def test_a_crash_fails_only_its_own_input():
    outcomes = list(run_jobs(act, ["slow", "crash", "ok", "crash", "ok", "ok"], 2, ordered=True))
    assert [outcome.index for outcome in outcomes if outcome.error] == [1, 3]
    assert "crashed" in str(outcomes[1].error)
    assert {outcome.value[1] for outcome in outcomes if outcome.value} == {"1"}
    assert not multiprocessing.active_children()


def test_an_error_that_concerns_every_input_stops_the_run():
    with pytest.raises(SigndexError, match="fatal"):
        list(run_jobs(act, ["fatal", "slow", "slow"], 2))
    assert not multiprocessing.active_children()


@pytest.mark.parametrize("ctrl_c", [True, False])
def test_no_worker_is_left_behind(tmp_path, ctrl_c):
    (tmp_path / "script.py").write_text(SCRIPT)
    with subprocess.Popen(
        [sys.executable, tmp_path / "script.py"],
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert [process.stdout.readline() for _ in range(2)] == [b"started\n"] * 2
        os.killpg(process.pid, signal.SIGINT) if ctrl_c else process.kill()
        # The workers hold these pipes too, so they close only once every worker is gone.
        printed, complained = process.communicate(timeout=20)
    assert printed == (b"stopped\n" if ctrl_c else b"")
    assert b"Traceback" not in complained
