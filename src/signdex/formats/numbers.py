"""Numbers and times as people type them: 1.5, 1,5, 1,234.5, 0:01.5."""

import math
import re
from collections.abc import Iterable

from signdex.errors import InputError

_MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "none", "null"}
_PLAIN = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,'\u2019\s])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_CLOCK = re.compile(r"(?:(\d{1,3}):(?=[0-5]?\d:))?(\d{1,4}):([0-5]?\d(?:[.,]\d+)?)")
_AS_ASCII = str.maketrans("\u2212\uff0d\uff0e\uff0c\u066b", "--.,.")
"""The minus sign, and full-width and Arabic marks. Python reads any script's digits."""
_LARGEST = 1e12


def decimal_mark(cells: Iterable[str], usual: str) -> str | None:
    """The one mark that these numbers show to be decimal: `usual` if none, and None if both."""
    marks = {
        "," if "," in cell else "."
        for cell in cells
        if ("," in cell) != ("." in cell)
        and _PLAIN.fullmatch(cell)
        and not _EITHER_WAY.fullmatch(cell)
    }
    return None if len(marks) > 1 else marks.pop() if marks else usual


def parse_number(cell: str, mark: str | None) -> float:
    """A number, or NaN if it is marked as missing. `mark` settles how 1,234 is read."""
    text = cell if cell.isascii() else cell.translate(_AS_ASCII)
    if (either := _EITHER_WAY.fullmatch(text)) and either[1] != mark:
        whole, fraction = text.split(either[1])
        raise InputError(
            f'"{cell}" could be a decimal or thousands. Write {text}0 or {whole}{fraction}.'
        )
    if not _PLAIN.fullmatch(text):
        if text.casefold() in _MISSING:
            return math.nan
        if not (grouped := _GROUPED.fullmatch(text)):
            raise InputError(f'"{cell[:40]}" is not a number. Write it like 1.5.')
        text = text.replace(grouped[1], "")
    number = float(text.replace(",", "."))
    if abs(number) > _LARGEST:
        raise InputError(f'"{cell[:40]}" is too large. Correct it.')
    return number


def parse_seconds(cell: str, mark: str | None) -> float:
    """Seconds, from a number, minutes:seconds or hours:minutes:seconds."""
    if ":" not in cell:
        return parse_number(re.sub(r"(?<=\d) ?s(ec)?$", "", cell), mark)
    if not (clock := _CLOCK.fullmatch(cell)):
        raise InputError(f'"{cell[:40]}" is not a time. Write it like 61.5 or 1:01.5.')
    hours, minutes, seconds = clock.groups("0")
    return round(3600 * int(hours) + 60 * int(minutes) + float(seconds.replace(",", ".")), 9)
