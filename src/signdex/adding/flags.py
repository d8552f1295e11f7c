"""What a list or an export says about publishing each row."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from signdex.dictionary.records import LISTED
from signdex.formats.lists import Entry

_COLUMNS = {"public": True, "published": True, "inthewebdictionary": True, "private": False}
"""What a yes in each of these columns means."""
_ANSWERS = {
    **dict.fromkeys(("true", "yes", "y", "1", "x"), True),
    **dict.fromkeys(("false", "no", "n", "0", "none", ""), False),
}


def with_flags(
    entries: list[Entry], columns: Sequence[str], warn: Callable[[str], object]
) -> list[Entry]:
    """With the note `LISTED` in place of the flag's column. In doubt, a row is private."""
    letters = {column: "".join(filter(str.isalpha, column.casefold())) for column in columns}
    meanings = {column: _COLUMNS[key] for column, key in letters.items() if key in _COLUMNS}
    if not meanings:
        return entries
    unclear: dict[tuple[str, str], int] = {}
    flagged = []
    for entry in entries:
        notes, public = dict(entry.notes), True
        for column, meaning in meanings.items():
            cell = notes.pop(column, "")
            answer = _ANSWERS.get(cell.casefold())
            public &= answer is meaning
            if answer is None:
                unclear.setdefault((column, cell), entry.row)
        flagged.append(replace(entry, notes=notes | {LISTED: "yes" if public else "no"}))
    if unclear:
        shown = ", ".join(f'"{cell}" (row {row})' for (_, cell), row in list(unclear.items())[:3])
        column, _ = next(iter(unclear))
        warn(f'"{column}" holds {shown}, so such rows are private. Write True or False.')
    return flagged
