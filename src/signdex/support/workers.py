"""Pools of workers: what a cluster shares with the local pool, and the local pool itself."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, ParamSpec, Protocol, Self, TypeVar

Params = ParamSpec("Params")
Result = TypeVar("Result")

_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)
_between_jobs = threading.Lock()


class Pool(Executor):
    """An Executor whose future fails with BrokenExecutor only if its own job kills workers."""

    @property
    def size(self) -> int:
        """How many jobs it can work on now. Submit no more than that at once."""
        raise NotImplementedError


class Portable(Protocol):
    """An input that a cluster can take: its job reads this one file, and no other."""

    @property
    def path(self) -> Path: ...

    def at(self, path: Path) -> Self:
        """The same input on a machine where the file is at `path`, in a folder for scratch."""


class File(NamedTuple):
    """A Portable input that is only a file."""

    path: Path

    def at(self, path: Path) -> "File":
        return File(path)


class LocalPool(Pool):
    """Workers on this machine, started as they are needed. One that crashes is replaced."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._latest: dict[Worker, Future[Any]] = {}

    @property
    def size(self) -> int:
        return self._size

    def submit(
        self, fn: Callable[Params, Result], /, *args: Params.args, **kwargs: Params.kwargs
    ) -> Future[Result]:
        idle = (worker for worker, future in self._latest.items() if future.done())
        worker = next(idle, None) or Worker()
        try:
            future = worker.submit(fn, *args, **kwargs)
        except BaseException as error:
            worker.shutdown()
            self._latest.pop(worker, None)
            if isinstance(error, BrokenExecutor):
                return self.submit(fn, *args, **kwargs)
            raise
        self._latest[worker] = future
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for worker in self._latest:
            worker.shutdown(wait, cancel_futures=cancel_futures)


class Worker(Executor):
    """An Executor of one spawned process, so that a crash breaks no job but its own."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        # The child watches this pipe, which closes on shutdown and also if this process is killed.
        self._watched, self._lifeline = context.Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(1, context, _prepare, (self._watched,))
        self._started = False

    def submit(
        self, fn: Callable[Params, Result], /, *args: Params.args, **kwargs: Params.kwargs
    ) -> Future[Result]:
        if self._started:
            return self._pool.submit(_work, fn, args, kwargs)
        self._started = True
        with _interrupts_blocked(), _script_hidden(unless_used_by=(fn, args, kwargs)):
            return self._pool.submit(_work, fn, args, kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """End the process, even in the middle of a job."""
        self._lifeline.close()
        self._watched.close()
        self._pool.shutdown(wait, cancel_futures=cancel_futures)


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """A child inherits the blocked signal, so Ctrl-C cannot draw a traceback while it starts."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _script_hidden(unless_used_by: object) -> Iterator[None]:
    """Keep a child from running the user's script again, which need not guard against that."""
    script = sys.modules["__main__"]
    if b"__main__" not in pickle.dumps(unless_used_by):
        sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = script


def _prepare(lifeline: Any) -> None:
    from threadpoolctl import threadpool_limits

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))  # For libraries yet to be loaded.
    threadpool_limits(1)
    _between_jobs.acquire()
    threading.Thread(target=_exit_on_close, args=(lifeline,), daemon=True).start()


def _exit_on_close(lifeline: Any) -> None:
    try:
        lifeline.poll(None)
    finally:
        # Leaving while a result is half sent would keep the parent waiting for the rest.
        _between_jobs.acquire(timeout=1)
        os._exit(1)


def _work(function: Callable[..., Result], args: Any, kwargs: Any) -> Result:
    _between_jobs.release()
    try:
        return function(*args, **kwargs)
    finally:
        _between_jobs.acquire()
