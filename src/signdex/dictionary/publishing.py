"""Seeing and changing what is public."""

import sqlite3
from collections.abc import Iterable

from signdex.dictionary.database import AMONG, id_list
from signdex.dictionary.decisions import decide, revoke, showing, stored_footage
from signdex.dictionary.records import LISTED, tidy
from signdex.dictionary.writer import Writer, public_columns, to_json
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
    public = public_columns(db)
    return {name: name in public for (name,) in held if name != LISTED}


def set_public(writer: Writer, public: bool, signs: Iterable[int], examples: Iterable[int]) -> None:
    """Unpublishing also hides the same footage under any other gloss, now and later."""
    db, ids = writer.db, (id_list(signs), id_list(examples))
    for table, chosen in zip(("signs", "examples"), ids, strict=True):
        db.execute(f"UPDATE {table} SET public = ? WHERE id {AMONG}", [public, chosen])
    # Publishing a sign leaves its private examples as they are.
    which = "AND examples.public" if public else ""
    stored = stored_footage(db, f"(sign {AMONG} {which} OR examples.id {AMONG})", *ids)
    own = {one.example for one in stored}
    for one in stored:
        if public:
            revoke(db, one.given, "private")
            continue
        decide(db, "private", one.given)
        twins = {other.example for other in showing(db, one.given)} - own
        db.execute(f"UPDATE examples SET public = 0 WHERE id {AMONG}", [id_list(twins)])


def set_public_columns(writer: Writer, public: bool, columns: Iterable[str]) -> None:
    if columns := list(columns):
        before = public_columns(writer.db)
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
