"""A dictionary's database as visitors get it, in which nothing private exists."""

import sqlite3
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path

from signdex.dictionary.database import Database
from signdex.errors import SigndexError


class PublicDatabase(Database):
    """Reads through the views of `public.sql`, so no query needs to think of privacy."""

    def __init__(self, whole: Database) -> None:
        super().__init__(whole.folder, read_only=whole.read_only)
        self.called = "this site"  # a path would tell visitors of the keeper's machine

    def _narrow(self, db: sqlite3.Connection) -> None:
        db.executescript(_views())

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        raise SigndexError("the public view of a dictionary cannot be changed.")


@cache
def _views() -> str:
    return Path(__file__).with_name("public.sql").read_text(encoding="utf-8")
