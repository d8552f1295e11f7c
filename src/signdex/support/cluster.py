"""Running jobs on the workers of a Dask scheduler, which share no disk with this process.

Each job is given to one worker with a free thread, and its file is sent there in pieces, so that
neither this process nor the scheduler holds a whole video. Dask cannot make such pieces again
when their worker is lost, so the job is then sent anew from here.
"""

import asyncio
import io
import logging
import operator
import os
import pickle
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from signdex.errors import InputError, SigndexError
from signdex.support.workers import Pool, Portable

ANSWER_WITHIN = 10.0
"""Seconds that the scheduler has to answer."""
WORKER_WITHIN = 120.0
"""Seconds to wait while the cluster has no worker at all."""
ATTEMPTS = 3
PIECE = 16_000_000
"""Bytes."""
SENT_AT_ONCE = 4
_LOOK_EVERY = 0.5
_LOGS = ("distributed", "distributed.client")


class Cluster(Pool):
    """An Executor of functions that take one Portable input. Making one connects."""

    def __init__(self, address: str, most: int | None = None) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise SigndexError(
                "a cluster needs Dask. Install it with: pip install 'signdex[cluster]'"
            ) from None
        if not address.strip():
            raise SigndexError("the cluster's address is empty. Give one such as tcp://HOST:8786.")
        self._address, self._most = address, most
        self._threads: dict[str, int] = {}
        self._looked = -_LOOK_EVERY
        self._busy: Counter[str] = Counter()
        self._checked: set[str] = set()
        self._futures: set[Future[Any]] = set()
        self._sending, self._looking = asyncio.Semaphore(SENT_AT_ONCE), asyncio.Lock()
        # Dask logs a traceback for each fault that is dealt with here.
        self._log_levels = {log: log.level for log in map(logging.getLogger, _LOGS)}
        for log in self._log_levels:
            log.setLevel(logging.CRITICAL + 1)
        try:
            self._client = Client(
                address, timeout=ANSWER_WITHIN, set_as_default=False, direct_to_workers=False
            )
        except (OSError, ValueError, TypeError) as error:
            self._restore_logs()
            raise SigndexError(
                f"no Dask scheduler answers at {address!r}. Check that it is running, and give "
                "its address as it prints it, such as tcp://HOST:8786."
            ) from error
        self._loop = self._client.loop.asyncio_loop

    @property
    def size(self) -> int:
        threads = sum(
            asyncio.run_coroutine_threadsafe(self._workers(), self._loop).result().values()
        )
        return max(1, min(threads, self._most or threads))

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        (item,) = args
        future = asyncio.run_coroutine_threadsafe(self._do(partial(fn, **kwargs), item), self._loop)
        self._futures.add(future)
        future.add_done_callback(self._futures.discard)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Give up the jobs under way. The cluster goes on running."""
        for future in self._futures.copy():
            future.cancel()
        with suppress(OSError):
            self._client.close()
        self._restore_logs()

    def _restore_logs(self) -> None:
        for log, level in self._log_levels.items():
            log.setLevel(level)

    async def _do(self, function: Callable[[Any], Any], item: Portable) -> Any:
        if not (os.path.isfile(item.path) and os.access(item.path, os.R_OK)):  # noqa: PTH113
            return await asyncio.to_thread(function, item)  # It says best what is wrong.
        for _ in range(ATTEMPTS):
            worker = await self._take_worker()
            try:
                answer = await self._answer(worker, function, item)
            finally:
                self._busy[worker] -= 1
            if answer is not None:
                value, error = await asyncio.to_thread(pickle.loads, answer)
                if error:
                    raise error
                return value
            await asyncio.sleep(_LOOK_EVERY)
        raise BrokenExecutor

    async def _answer(
        self, worker: str, function: Callable[[Any], Any], item: Portable
    ) -> bytes | None:
        """What `_work` returns there, or None if the worker is lost first."""
        asking = asyncio.ensure_future(self._ask(worker, function, item))
        try:
            while not (await asyncio.wait([asking], timeout=_LOOK_EVERY))[0]:
                if worker not in await self._workers():
                    return None
            return None if asking.cancelled() else asking.result()
        finally:
            asking.cancel()

    async def _ask(
        self, worker: str, function: Callable[[Any], Any], item: Portable
    ) -> bytes | None:
        from distributed import KilledWorker
        from distributed.client import FutureCancelledError
        from distributed.comm.core import CommClosedError

        send = partial(self._client.scatter, workers=[worker], hash=False)
        sent = []
        try:
            await self._check_version(worker)
            async with self._sending:
                # As data, the job passes through a scheduler that need not have signdex.
                sent += await send([partial(_work, function, item)])
                with item.path.open("rb") as file:
                    while piece := await asyncio.to_thread(file.read, PIECE):
                        sent += await send([piece])
            answer: bytes = await self._client.submit(
                operator.call, *sent, workers=[worker], pure=False
            )
            return answer
        except (CommClosedError, FutureCancelledError, KilledWorker):
            return None
        except OSError:
            await asyncio.sleep(_LOOK_EVERY)
            if worker in await self._workers():
                raise
            return None

    async def _check_version(self, worker: str) -> None:
        if worker in self._checked:
            return
        answers = await self._client.run(version, "signdex", workers=[worker], on_error="return")
        theirs, ours = answers[worker], version("signdex")
        if isinstance(theirs, OSError):
            raise theirs
        if theirs != ours:
            has = f"signdex {theirs}" if isinstance(theirs, str) else "no signdex"
            raise SigndexError(
                f"the worker {worker} has {has}. Install signdex {ours} on every worker."
            )
        self._checked.add(worker)

    async def _take_worker(self) -> str:
        """The least busy one."""
        deadline = time.monotonic() + WORKER_WITHIN
        while not (threads := await self._workers()):
            if time.monotonic() > deadline:
                raise SigndexError(
                    f"the scheduler at {self._address} has had no worker for {WORKER_WITHIN:g} s. "
                    f"Start some with `dask worker {self._address}`, and run this again."
                )
            await asyncio.sleep(_LOOK_EVERY)
        worker = min(threads, key=lambda name: self._busy[name] / threads[name])
        self._busy[worker] += 1
        return worker

    async def _workers(self) -> dict[str, int]:
        """How many threads each has."""
        async with self._looking:
            if time.monotonic() - self._looked >= _LOOK_EVERY:
                try:
                    self._threads = await self._client.nthreads()
                except (OSError, AttributeError, RuntimeError) as error:
                    raise SigndexError(
                        f"the scheduler at {self._address} stopped answering. What was finished "
                        "is kept. Start it again, and run this again."
                    ) from error
                self._looked = time.monotonic()
        return self._threads


def _work(function: Callable[[Any], Any], item: Portable, *pieces: bytes) -> bytes:
    """On a worker: the pickled value and error of one job, done on a copy of its file."""
    from distributed import get_worker

    # Dask clears this folder even after a worker that was killed.
    with tempfile.TemporaryDirectory(dir=get_worker().local_directory) as folder:
        copy = Path(folder, f"recording{item.path.suffix}")
        try:
            with copy.open("wb") as file:
                file.writelines(pieces)
            answer: tuple[Any, Exception | None] = function(item.at(copy)), None
        except InputError as error:
            answer = None, error
        except (SigndexError, OSError) as error:
            answer = None, SigndexError(f"on the worker {get_worker().address}: {error}")

    class Renaming(pickle.Pickler):
        """Errors, wherever they are in the answer, name the user's file and not the copy."""

        def reducer_override(self, value: object) -> Any:
            if isinstance(value, SigndexError):
                return type(value), (str(value).replace(str(copy), str(item.path)),)
            return NotImplemented

    Renaming(stream := io.BytesIO()).dump(answer)
    return stream.getvalue()
