"""What a whole `signdex` process costs, workers included, and a real server on loopback."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

import httpx

from benchmarks.common import DATA

SIGNDEX = [sys.executable, "-P", "-c", "from signdex.cli import main; main()"]
# Started by a small process, since a child's peak memory begins at its parent's.
_MEASURE = """import json, resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:])
wall, used = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([wall, used.ru_utime + used.ru_stime, used.ru_maxrss * 1.024e-3, status]))"""


def environment() -> dict[str, str]:
    """With bytecode cached, as after `pip install`, even where the settings here forbid it."""
    bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(DATA.cache / "bytecode")}
    return os.environ | bytecode


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    """The peak of the largest process."""
    status: int
    printed: str


def cost(*arguments: object, program: list[str] = SIGNDEX, check: bool = True) -> Cost:
    command = [sys.executable, "-c", _MEASURE, *program, *map(str, arguments)]
    ran = subprocess.run(command, text=True, capture_output=True, check=True, env=environment())
    printed, _, last = ran.stdout.rstrip().rpartition("\n")
    measured = Cost(*json.loads(last), printed)
    if check and measured.status:
        sys.exit(f"{arguments} failed:\n{ran.stderr}")
    return measured


def warm_cost(*arguments: object, repeats: int = 5, program: list[str] = SIGNDEX) -> Cost:
    """The medians of some runs, after one that fills the caches."""
    _, *runs = [cost(*arguments, program=program) for _ in range(repeats + 1)]
    return Cost(*map(median, list(zip(*runs, strict=True))[:3]), 0, runs[-1].printed)


@contextmanager
def server() -> Iterator[tuple[str, int]]:
    """The address of the built-in dictionary's routes, and the id of the server's process."""
    command = [*SIGNDEX, "serve", "--no-browser", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment()) as process:
        try:
            page = re.search(r"http://\S+", process.stdout.readline())[0]
            address = f"{page}api/dictionaries/built-in/"
            httpx.get(f"{address}signs", timeout=60).raise_for_status()
            yield address, process.pid
        finally:
            process.terminate()


def send(address: str, route: str, file: Path) -> int:
    """The status of the answer to one upload."""
    parameters = {"name": file.name}
    answer = httpx.post(address + route, params=parameters, content=file.read_bytes(), timeout=600)
    return answer.status_code
