"""One function over many inputs, on every core."""

import os
import sys
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Generic, TypeVar

from signdex.errors import InputError, SigndexError
from signdex.messages import explain

Input = TypeVar("Input")
Value = TypeVar("Value")

CRASHED = (
    "the process that was reading it crashed or ran out of memory. "
    "Try again with --jobs 1, or check that the file plays."
)


@dataclass(frozen=True)
class Outcome(Generic[Input, Value]):
    """What became of one input: a value, or an error."""

    index: int
    input: Input
    value: Value | None = None
    error: InputError | None = None


def core_count() -> int:
    """The cores that this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_jobs(
    function: Callable[[Input], Value],
    inputs: Sequence[Input],
    jobs: int | None = None,
    *,
    label: str = "Tracking",
    ordered: bool = False,
) -> Generator[Outcome[Input, Value], None, None]:
    """Yield the Outcome of each input as it is finished, or in their order if `ordered`.

    `function` and the inputs must pickle. `jobs` defaults to one for each core, and one job runs
    in this process. A SigndexError other than an InputError concerns every input, and is raised.
    A progress bar is shown where standard error is a terminal. No worker outlives the iteration.
    """
    jobs = min(jobs or core_count(), len(inputs))
    if jobs > 1:
        outcomes = _in_workers(function, inputs, jobs)
    else:
        outcomes = (
            _attempt(index, item, partial(function, item)) for index, item in enumerate(inputs)
        )
    with closing(outcomes):
        shown = _with_progress(outcomes, len(inputs), label) if len(inputs) > 1 else outcomes
        with closing(shown):
            yield from _in_order(shown) if ordered else shown


def _attempt(index: int, item: Input, result: Callable[[], Value]) -> Outcome[Input, Value]:
    try:
        return Outcome(index, item, result())
    except InputError as error:
        return Outcome(index, item, error=error)
    except SigndexError:
        raise
    except Exception as error:
        if os.environ.get("SIGNDEX_DEBUG"):
            raise
        return Outcome(index, item, error=InputError(explain(error)))


def _in_workers(
    function: Callable[[Input], Value], inputs: Sequence[Input], jobs: int
) -> Generator[Outcome[Input, Value], None, None]:
    from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait

    from signdex.workers import Worker

    waiting = enumerate(inputs)
    workers: dict[int, Executor] = {}
    running: dict[Future[Value], tuple[int, int]] = {}

    def start_next(slot: int) -> None:
        for index, item in islice(waiting, 1):
            try:
                future = workers[slot].submit(function, item)
            except BrokenExecutor:
                workers[slot].shutdown()
                workers[slot] = Worker()
                future = workers[slot].submit(function, item)
            running[future] = slot, index

    try:
        for slot in range(jobs):
            workers[slot] = Worker()
            start_next(slot)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                slot, index = running.pop(future)
                start_next(slot)
                if isinstance(future.exception(), BrokenExecutor):
                    yield Outcome(index, inputs[index], error=InputError(CRASHED))
                else:
                    yield _attempt(index, inputs[index], future.result)
    finally:
        for worker in workers.values():
            worker.shutdown()


def _with_progress(
    outcomes: Generator[Outcome[Input, Value], None, None], total: int, label: str
) -> Generator[Outcome[Input, Value], None, None]:
    from tqdm import tqdm

    with tqdm(total=total, desc=label, unit="file", leave=False, disable=None) as bar:
        for outcome in outcomes:
            bar.clear()  # The caller may print.
            yield outcome
            bar.update()
            bar.refresh()


def _in_order(
    outcomes: Generator[Outcome[Input, Value], None, None],
) -> Generator[Outcome[Input, Value], None, None]:
    early = {}
    due = 0
    for outcome in outcomes:
        early[outcome.index] = outcome
        while due in early:
            yield early.pop(due)
            due += 1
