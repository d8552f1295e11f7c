"""The first step of every reader: finding a file, and its bytes within a limit."""

import hashlib
import os
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import BinaryIO, Literal

from signdex.errors import InputError

PathName = str | PathLike[str]

MEGABYTE = 1_000_000
MAX_GIGABYTES = 200
"""Of a video."""
POSE_SIZE_LIMIT = 2000 * MEGABYTE
TABLE_SIZE_LIMIT = 100 * MEGABYTE
TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".txt", ".xlsx", ".xlsm"})
_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"}


def read_bytes(path: Path, limit: int) -> bytes:
    with open_within(path, limit) as file:
        return file.read()


@contextmanager
def open_within(path: Path, limit: int) -> Iterator[BinaryIO]:
    """Refuses a file that is empty or over `limit`."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: this is not a file. Name a file instead.")
        if (size := path.stat().st_size) > limit:
            raise too_large(path, limit)
        if not size:
            raise InputError(f"{path}: the file is empty. Save or copy it again.")
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise _unreadable(path, error) from error


def too_large(path: Path, limit: int) -> InputError:
    megabytes = limit // MEGABYTE
    size = f"{megabytes:,} MB" if megabytes < 10_000 else f"{megabytes // 1000} GB"
    return InputError(f"{path}: it holds more than the limit of {size}. Split it into parts.")


def digest_of(content: bytes) -> str:
    """The `content_digest` of a file that holds these bytes."""
    return hashlib.sha256(content).hexdigest()[:32]


def content_digest(path: Path) -> str:
    """Refuses a file that is too large to be read, which could take minutes to hash."""
    try:
        if not path.is_file():
            raise InputError(f"{path}: there is no such file. Check its name.")
        if path.stat().st_size > (limit := _size_limit(path)):
            raise too_large(path, limit)
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except OSError as error:
        raise _unreadable(path, error) from error


def _size_limit(path: Path) -> int:
    suffix = path.suffix.lower()
    if suffix == ".pose":
        return POSE_SIZE_LIMIT
    if suffix in TABLE_SUFFIXES:
        return TABLE_SIZE_LIMIT
    return MAX_GIGABYTES * 1000 * MEGABYTE


def _unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"{path}: {error.strerror}. Check its name and permissions.")


def visible_in(folder: Path) -> list[Path]:
    """What a person put in `folder`, and not their system."""
    return sorted(p for p in folder.iterdir() if p.name[0] != "." and p.name not in _SYSTEM_FOLDERS)


def files_under(folder: Path) -> list[Path]:
    """The visible files at any depth. Links to folders, which can loop, are not followed."""
    files = []
    for child in visible_in(folder):
        if not child.is_dir():
            files.append(child)
        elif not child.is_symlink():
            files += files_under(child)
    return files


def find_spelling(file: Path) -> Path:
    """macOS stores an accent apart from its letter, and keyboards type the two as one."""
    if str(file).isascii():
        return file
    spellings = [file, *(_respelled(file, form) for form in ("NFC", "NFD"))]
    return next(filter(os.path.exists, spellings), file)


def folded(name: str) -> str:
    """Equal for names that Windows or macOS would take for one file."""
    return unicodedata.normalize("NFC", name).casefold()


def _respelled(file: Path, form: Literal["NFC", "NFD"]) -> Path:
    found = next(filter(os.path.isdir, file.parents), Path(file.anchor))
    return found / unicodedata.normalize(form, str(file.relative_to(found)))
