"""A real `signdex serve` on loopback, and visitors for it."""

import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx

from benchmarks.processes import SIGNDEX, environment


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


def crowd(videos: Sequence[Path], visitors: int) -> tuple[list[int], list[float]]:
    """The status of each video's search, and the milliseconds of each page of signs meanwhile."""
    waits = []
    with server() as (address, _), ThreadPoolExecutor(visitors) as pool, httpx.Client() as browser:
        searches = [pool.submit(send, address, "search", video) for video in videos]
        while not all(search.done() for search in searches):
            started = time.perf_counter()
            browser.get(f"{address}signs", params={"offset": len(waits) * 10}).raise_for_status()
            waits.append(1e3 * (time.perf_counter() - started))
            time.sleep(0.1)
    return [search.result() for search in searches], waits
