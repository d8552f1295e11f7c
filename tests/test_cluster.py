"""A real scheduler and real workers, on loopback. The tests that kill workers come last."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner

import signdex
from signdex.cli import main
from signdex.errors import SigndexError
from signdex.support import cluster as cluster_module
from signdex.support.jobs import run_jobs
from signdex.support.workers import File
from tests.dictionaries import save_sign
from tests.job_functions import read_at_home, read_copy
from tests.scenes import Person, film, room
from tests.videos import write_video

LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


@contextmanager
def dask(program, *arguments, folder, **variables):
    command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *LOOPBACK, *arguments]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])} | variables
    with subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL) as child:
        try:
            yield child
        finally:
            child.kill()


@contextmanager
def scheduler(folder):
    from distributed import Client

    card = folder / "scheduler.json"
    with (
        dask("scheduler", "--port=0", f"--scheduler-file={card}", folder=folder) as process,
        Client(scheduler_file=card, timeout=60, set_as_default=False) as client,
    ):
        yield process, client


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    home, away = tmp_path_factory.mktemp("coordinator"), tmp_path_factory.mktemp("workers")
    with ExitStack() as stack:
        _, client = stack.enter_context(scheduler(away))

        for _ in range(2):
            worker = dask(
                "worker", client.scheduler.address, "--no-nanny", "--nthreads=1",
                "--preload=tests.cluster_worker", f"--local-directory={away}", folder=away,
                COORDINATOR_FOLDER=str(home), SIGNDEX_TRACKS=str(away / "tracks"),
            )  # fmt: skip
            stack.enter_context(worker)
        client.wait_for_workers(2, timeout=60)
        yield SimpleNamespace(address=client.scheduler.address, client=client, home=home, away=away)


@pytest.fixture(scope="module")
def videos(cluster):
    """Two drawn signs, a file of points, and a file that is no video."""
    folder, person = cluster.home / "videos", Person()
    save_sign(folder / "points.pose", 0)
    for name, across in (("out", -1.6), ("over", 0.6)):
        route = np.linspace(person.at(-0.9, 1.8), person.at(across, 0.8), 18)
        images = list(film(room(person), (person, 0, route)))
        write_video(folder / f"{name}.mp4", images, rate=15)
    (folder / "broken.mp4").write_text("no video")
    return folder


def run(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments), "--tracker=skin"])


def texts(folder, *contents):
    files = [File(folder / f"{number}.txt") for number in range(len(contents))]
    for file, content in zip(files, contents, strict=True):
        file.path.write_text(content)
    return files


def test_a_file_travels_in_pieces_to_workers_that_cannot_read_it_here(cluster, monkeypatch):
    monkeypatch.setattr(cluster_module, "PIECE", 4)
    files = texts(cluster.home, "one piece after another", "", "two")
    outcomes = list(run_jobs(read_copy, files, cluster=cluster.address, ordered=True))
    assert [one.value[0] for one in outcomes] == ["one piece after another", "", "two"]
    assert len({one.value[1] for one in outcomes} - {os.getpid()}) == 2
    assert not list(cluster.away.rglob("recording*"))
    with pytest.raises(SigndexError, match="the coordinator's disk"):
        list(run_jobs(partial(read_at_home, files[0].path), files, cluster=cluster.address))


def test_jobs_limits_what_is_in_flight(cluster):
    for most, size in ((None, 2), (1, 1), (9, 2)):
        with cluster_module.Cluster(cluster.address, most) as pool:
            assert pool.size == size


def test_track_gives_the_local_files_and_errors(cluster, videos):
    inputs = [*sorted(videos.iterdir()), videos / "missing.mp4"]
    here, there = cluster.home / "poses", cluster.home / "poses from there"
    local = run("track", *inputs, "-o", here, "--jobs=1")
    remote = run("track", *inputs, "-o", there, "--cluster", cluster.address)
    assert (local.exit_code, remote.exit_code) == (1, 1)
    assert sorted(remote.stderr.splitlines()) == sorted(local.stderr.splitlines())
    written = [{f.name: f.read_bytes() for f in folder.glob("*.pose")} for folder in (here, there)]
    assert len(written[0]) == 3
    assert written[0] == written[1]


def test_add_gives_the_local_dictionary(cluster, videos):
    def contents(folder):
        dictionary = signdex.Dictionary.open(folder)
        tracks = dict(dictionary.segments([one.id for one in dictionary.examples_of()]))
        return {
            one.filing.label: (
                one.span, one.video and one.video.read_bytes(),
                tracks[one.id].track.centres.tobytes(),
            )
            for one in dictionary.examples_of()
        }  # fmt: skip

    local = run("add", videos, "-d", cluster.home / "here", "--jobs=1")
    remote = run("add", videos, "-d", cluster.home / "there", "--cluster", cluster.address)
    assert "3 added, 1 failed" in remote.stdout
    assert sorted(remote.stderr.splitlines()) == sorted(local.stderr.splitlines())
    assert contents(cluster.home / "there") == contents(cluster.home / "here")


def test_spot_gives_the_local_signs_and_fills_the_cache_here(cluster, videos, monkeypatch):
    monkeypatch.setenv("SIGNDEX_TRACKS", str(cluster.home / "tracks"))
    signdex.add(videos, cluster.home / "signs", tracker="skin", jobs=1, keep_video=False)
    asked = ["spot", videos, "-d", cluster.home / "signs", "--json"]
    local = run(*asked, "--jobs=1", "--no-cache").stdout
    assert sum(len(json.loads(line).get("signs", ())) for line in local.splitlines())
    assert run(*asked, "--jobs=1", "--cluster", cluster.address).stdout == local
    assert len(list((cluster.home / "tracks").iterdir())) == 2
    assert not (cluster.away / "tracks").exists()

    monkeypatch.setattr(cluster_module.Cluster, "submit", None)  # Nothing travels twice.
    (again,) = signdex.spot_files(
        videos / "out.mp4", cluster.home / "signs", tracker="skin", cluster=cluster.address
    )
    assert again.as_json() in map(json.loads, local.splitlines())


def test_a_real_video_is_tracked_there_as_it_is_here(cluster, data):
    video = shutil.copy(data / "aslearn/signs/mom.mp4", cluster.home)
    here, there = cluster.home / "here.pose", cluster.home / "there.pose"
    CliRunner().invoke(main, ["track", video, "-o", str(here)])
    CliRunner().invoke(main, ["track", video, "-o", str(there), "--cluster", cluster.address])
    assert there.read_bytes() == here.read_bytes()


def test_a_worker_with_another_version_is_refused(cluster, monkeypatch):
    record = cluster.away / "signdex-0.0.1.dist-info"  # The workers' folder is first on their path.
    record.mkdir()
    (record / "METADATA").write_text("Name: signdex\nVersion: 0.0.1\n")
    try:
        with pytest.raises(SigndexError, match=r"has signdex 0\.0\.1\. Install signdex"):
            list(run_jobs(read_copy, texts(cluster.home, "a"), cluster=cluster.address))
    finally:
        shutil.rmtree(record)


def test_killing_a_worker_in_the_middle_of_a_job_loses_nothing(cluster):
    contents = ["a", f"kill {cluster.away / 'killed'}", "b", "c", "d"]
    files = texts(cluster.home, *contents)
    outcomes = run_jobs(read_copy, files, cluster=cluster.address, ordered=True)
    assert [outcome.value[0] for outcome in outcomes] == contents
    assert len(cluster.client.nthreads()) == 1


def test_a_file_that_keeps_killing_workers_fails(cluster, monkeypatch):
    monkeypatch.setattr(cluster_module, "ATTEMPTS", 1)
    files = texts(cluster.home, f"kill {cluster.away / 'killed again'}")
    (outcome,) = run_jobs(read_copy, files, cluster=cluster.address)
    assert "crashed" in str(outcome.error)


def test_a_scheduler_without_workers_and_one_that_dies(tmp_path, monkeypatch):
    files = texts(tmp_path, "a")
    with scheduler(tmp_path) as (process, client):
        address = client.scheduler.address
        client.close()
        monkeypatch.setattr(cluster_module, "WORKER_WITHIN", 0)
        with pytest.raises(SigndexError, match="no worker"):
            list(run_jobs(read_copy, files, cluster=address))
        monkeypatch.undo()
        monkeypatch.setattr(cluster_module, "ANSWER_WITHIN", 2)
        with cluster_module.Cluster(address) as pool:
            future = pool.submit(read_copy, files[0])
            process.kill()
            with pytest.raises(SigndexError, match="stopped answering"):
                future.result(60)


def test_an_unreachable_scheduler_and_a_missing_extra_get_one_line(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "ANSWER_WITHIN", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        asked = ["track", save_sign(tmp_path / "a.pose", 0), "-o", tmp_path / "out", "--cluster"]
        results = {"no Dask scheduler answers": run(*asked, address), "empty": run(*asked, "")}
        monkeypatch.setitem(sys.modules, "distributed", None)
        results["pip install 'signdex[cluster]'"] = run(*asked, address)
    for words, result in results.items():
        (line,) = result.stderr.splitlines()
        assert (result.exit_code, words in line) == (1, True)
