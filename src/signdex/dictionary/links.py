"""Each sign's link to the keeper's own entry, from a column or a pattern."""

import json
import re
import sqlite3
from urllib.parse import quote

from signdex.dictionary.database import AMONG, id_list
from signdex.errors import SigndexError

_FIELD = re.compile(r"\{([^{}]+)\}")
_WEB = ("https://", "http://")


def check_link(link: str) -> None:
    """`link` is empty, a column's name, or a web address with `{column}` in it."""
    if ("{" in link or "://" in link) and not (link.startswith(_WEB) and _FIELD.search(link)):
        raise SigndexError(
            f"the link {link!r} is neither a column's name nor a pattern such as "
            "https://example.org/signs/{id}."
        )


def entry_links(db: sqlite3.Connection, signs: list[int] | None) -> dict[int, str]:
    """By sign, from its oldest example that has the columns needed."""
    row = db.execute("SELECT value FROM about WHERE key = 'link' AND value != ''").fetchone()
    if row is None:
        return {}
    chosen, values = ("IS NOT NULL", []) if signs is None else (AMONG, [id_list(signs)])
    links: dict[int, str] = {}
    # `main` has the columns that a public view hides. Naming one in the link publishes it there.
    for sign, gloss, variant, list_id, noted in db.execute(
        f"""SELECT shown.sign, gloss, variant, whole.list_id, whole.notes FROM examples shown
            JOIN main.examples whole USING (id) JOIN main.signs ON signs.id = shown.sign
            WHERE shown.sign {chosen} ORDER BY shown.id""",
        values,
    ):
        if sign not in links:
            cells = json.loads(noted) | {"gloss": gloss, "variant": variant}
            if link := _filled(row[0], cells | ({"id": list_id} if list_id else {})):
                links[sign] = link
    return links


def _filled(link: str, cells: dict[str, str]) -> str | None:
    if not link.startswith(_WEB):
        address = cells.get(link, "")
        return address if address.startswith(_WEB) else None
    if not cells.keys() >= set(_FIELD.findall(link)):
        return None
    return _FIELD.sub(lambda field: quote(cells[field[1]], safe=""), link)
