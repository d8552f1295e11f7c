"""Each sign's link to the keeper's own entry, from a column or a pattern."""

import json
import re
import shlex
import sqlite3
from collections.abc import Collection
from urllib.parse import quote

from signdex.dictionary.database import AMONG, id_list
from signdex.errors import SigndexError

_FIELD = re.compile(r"\{([^{}]+)\}")
_WEB = ("https://", "http://")
_ID_COLUMNS = ("id", "Signbank ID")
"""An entry's id is no note. It shows only if the keeper builds the link from it."""


def check_link_form(link: str) -> None:
    """`link` is empty, a column's name, or a web address with `{column}` in it."""
    if ("{" in link or "://" in link) and not (link.startswith(_WEB) and _FIELD.search(link)):
        raise SigndexError(
            f"the link {link!r} is neither a column's name nor a pattern such as "
            "https://example.org/signs/{id}."
        )


def check_link(link: str, public_columns: Collection[str] = ()) -> None:
    check_link_form(link)
    for column in _FIELD.findall(link) or filter(None, [link]):
        if column not in (*_ID_COLUMNS, "gloss", "variant", *public_columns):
            raise SigndexError(
                f"the link would show the column {column!r} to visitors, and that is not public. "
                f"Add the signs, run `signdex publish --note {shlex.quote(column)}`, and then give "
                "the link."
            )


def entry_links(db: sqlite3.Connection, signs: list[int] | None) -> dict[int, str]:
    """By sign, from its oldest example that has the columns needed."""
    row = db.execute("SELECT value FROM about WHERE key = 'link' AND value != ''").fetchone()
    if row is None:
        return {}
    chosen, values = ("IS NOT NULL", []) if signs is None else (AMONG, [id_list(signs)])
    links: dict[int, str] = {}
    for sign, gloss, variant, list_id, signer, noted in db.execute(
        f"""SELECT shown.sign, gloss, variant, whole.list_id, shown.signer, shown.notes
            FROM examples shown JOIN main.examples whole USING (id)
            JOIN main.signs ON signs.id = shown.sign
            WHERE shown.sign {chosen} ORDER BY shown.id""",
        values,
    ):
        if sign not in links:
            given = dict.fromkeys(_ID_COLUMNS, list_id) | {"signer": signer}
            cells = json.loads(noted) | {name: cell for name, cell in given.items() if cell}
            if link := _filled(row[0], cells | {"gloss": gloss, "variant": variant}):
                links[sign] = link
    return links


def _filled(link: str, cells: dict[str, str]) -> str | None:
    if not link.startswith(_WEB):
        address = cells.get(link, "")
        return address if address.startswith(_WEB) else None
    if not cells.keys() >= set(_FIELD.findall(link)):
        return None
    return _FIELD.sub(lambda field: quote(cells[field[1]], safe=""), link)
