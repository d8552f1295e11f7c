"""The first step of every reader: a file's bytes, within a limit."""

from pathlib import Path

from signdex.errors import InputError

MEGABYTE = 1_000_000


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: this is not a file. Name a file instead.")
        if path.stat().st_size > limit:
            raise too_large(path, limit)
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check its name and permissions.") from error
    if not content:
        raise InputError(f"{path}: the file is empty. Save or copy it again.")
    return content


def too_large(path: Path, limit: int) -> InputError:
    return InputError(
        f"{path}: it holds more than the limit of {limit // MEGABYTE:,} MB. Split it into parts."
    )
