"""Writing files safely: never half-written, and never over an input or the user's own work.

An output folder remembers what was written into it, so that the same job can go on there.
"""

import json
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from os.path import lexists, realpath
from pathlib import Path
from typing import NamedTuple

from signdex.errors import InputError, SigndexError
from signdex.support.jobs import run_jobs
from signdex.support.reading import content_digest, digest_of, folded

RECEIPTS = ".signdex-receipts"
"""In an output folder, a line of JSON for each file that was written. The last one counts."""


def check_new(path: Path, force: bool = False) -> None:
    """The rule for every output: a file that is in the way is replaced only by force."""
    if not force and os.path.lexists(path):
        raise InputError(f"{path} exists already. Give another name, or replace it with --force.")


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Give a draft to write, which takes the place of `path` once the block has succeeded.

    The draft is a hidden file beside `path` with the same suffix. Missing folders are made.
    """
    if path.exists() and not path.is_file():
        yield path  # A device or a pipe, such as /dev/stdout, must not be replaced.
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".draft-{secrets.token_hex(6)}{path.suffix}")
    try:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def check_distinct(sources_and_targets: Iterable[tuple[str | Path, Path]]) -> None:
    taken: dict[str, str | Path] = {}
    for source, target in sources_and_targets:
        first = taken.setdefault(folded(str(target)), source)
        if first != source and realpath(first) != realpath(source):
            raise SigndexError(
                f"{first} and {source} would both become {target}. "
                "Rename one, or write them to different folders."
            )


def check_not_inputs(targets: Iterable[Path], inputs: Iterable[str | Path]) -> None:
    given = set(map(realpath, inputs))
    for target in targets:
        if realpath(target) in given:
            raise SigndexError(f"{target} is an input, and would be lost. Write somewhere else.")


class Receipt(NamedTuple):
    job: str
    """A digest of the recording's content, and of all else that decided the result."""
    content: str
    """A digest of the file as it was written."""


class OutputFolder:
    """Where one job writes a file for each recording."""

    def __init__(
        self, folder: Path, sources: Mapping[Path, Path], options: object, *, force: bool
    ) -> None:
        """`sources` has the recording of each file. The `repr` of `options` stands for the job."""
        self._folder, self._force = folder, force
        self._receipts = _read_receipts(folder / RECEIPTS)
        # A recording that cannot be read has no job here. It fails when its turn comes.
        digests = run_jobs(content_digest, list(sources.values()), 1, label="Reading")
        self._jobs = {
            target: digest_of(f"{digest.value} {options!a}".encode())
            for digest, target in zip(digests, sources, strict=True)
            if digest.value
        }

    def keeps(self, target: Path) -> bool:
        """Whether this job has made the file already. Refuses any other file that is in the way."""
        if self._force or not lexists(target) or target not in self._jobs:
            return False
        receipt = self._receipts.get(self._name(target))
        if receipt and receipt.job == self._jobs[target] and target.is_file():
            return True
        cause = (
            "was made from another recording or dictionary, or with other options"
            if receipt
            else "exists already, and is not known to be from this job"
        )
        raise InputError(f"{target} {cause}. Write to another folder, or replace it with --force.")

    def remarks_on_kept(self, target: Path) -> tuple[str, ...]:
        changed = f"{target} has changed since this job made it, and is left as it is."
        return (changed,) if self._has_changed(target) else ()

    @contextmanager
    def writing(self, target: Path) -> Iterator[tuple[str, ...]]:
        """Write `target` in this block. It gives what the user should be told.

        Forcing a folder names no file in it, so a result that someone has edited is set aside.
        """
        if self._has_changed(target):
            aside = target.rename(self._name_for_edited(target))
            try:
                yield (f"{target} had been edited. That version is now {aside.name}.",)
            finally:
                if not lexists(target):
                    aside.rename(target)
        else:
            yield ()
        receipt = Receipt(self._jobs.get(target, ""), _digest(target))
        self._receipts[self._name(target)] = receipt
        with (self._folder / RECEIPTS).open("a", encoding="ascii") as file:
            # Starting a line, rather than ending it, also closes one that a crash cut short.
            file.write(f"\n{json.dumps([self._name(target), *receipt])}")

    def _has_changed(self, target: Path) -> bool:
        receipt = self._receipts.get(self._name(target))
        return receipt is not None and target.is_file() and receipt.content != _digest(target)

    def _name(self, target: Path) -> str:
        return target.relative_to(self._folder).as_posix()

    def _name_for_edited(self, file: Path) -> Path:
        marks = (f"edited-{number}" if number > 1 else "edited" for number in count(1))
        names = (file.with_stem(f"{file.stem}.{mark}") for mark in marks)
        return next(name for name in names if not lexists(name) and name not in self._jobs)


def _read_receipts(path: Path) -> dict[str, Receipt]:
    """A receipt that is lost or damaged only means that its file is refused."""
    receipts = {}
    with suppress(OSError):
        for line in path.read_bytes().splitlines():
            with suppress(ValueError, TypeError):
                name, job, content = json.loads(line)
                receipts[name] = Receipt(job, content)
    return receipts


def _digest(file: Path) -> str:
    with suppress(InputError):
        return content_digest(file)
    return ""
