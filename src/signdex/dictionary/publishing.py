"""Seeing and changing what is public."""

import json
import sqlite3
from collections.abc import Iterable

from signdex.dictionary.database import AMONG, id_list
from signdex.dictionary.records import LISTED, tidy
from signdex.dictionary.writer import Writer, to_json
from signdex.errors import SigndexError

SIGNER = "signer"
"""Who signs is published as a note column is."""


def note_columns(db: sqlite3.Connection) -> dict[str, bool]:
    """Each column that holds anything, and whether it is public."""
    held = db.execute(
        """SELECT DISTINCT key FROM examples, json_each(notes)
           UNION SELECT key FROM signs, json_each(notes)
           UNION SELECT ? FROM examples WHERE signer != ''""",
        [SIGNER],
    )
    public = _public_columns(db)
    return {name: name in public for (name,) in held if name != LISTED}


def _public_columns(db: sqlite3.Connection) -> set[str]:
    row = db.execute("SELECT value FROM about WHERE key = 'public_columns'").fetchone()
    return set(json.loads(row[0])) if row else set()


def set_public(
    writer: Writer,
    public: bool,
    signs: Iterable[int],
    examples: Iterable[int],
    columns: Iterable[str],
) -> None:
    for table, ids in (("signs", signs), ("examples", examples)):
        writer.db.execute(f"UPDATE {table} SET public = ? WHERE id {AMONG}", [public, id_list(ids)])
    if columns := list(columns):
        before = _public_columns(writer.db)
        known = sorted(before | note_columns(writer.db).keys())
        named = {_column(typed, known) for typed in columns}
        writer.set_about(
            public_columns=to_json(sorted(before | named if public else before - named))
        )


def _column(typed: str, known: list[str]) -> str:
    alike = [name for name in known if tidy(name).casefold() == tidy(typed).casefold()]
    if typed in known or len(alike) == 1:
        return typed if typed in known else alike[0]
    raise SigndexError(f"there is no note column {typed!r}. `signdex publish` lists them.")
