"""What the local pool and a cluster have in common."""

from concurrent.futures import Executor
from pathlib import Path
from typing import NamedTuple, Protocol, Self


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
