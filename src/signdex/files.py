"""Writing a file so that it is never seen half-written, and replaces none unasked."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from signdex.errors import InputError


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
