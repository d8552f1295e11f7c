"""Tables as people save them: delimited text or a workbook, with the header found by its names."""

import csv
import datetime as dt
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import webencodings

from signdex.errors import InputError
from signdex.formats import numbers
from signdex.support.reading import TABLE_SIZE_LIMIT, TABLE_SUFFIXES, read_bytes, too_large

HEADER_WITHIN = 50
"""The header is among this many rows from the top."""

_LAST_LINE = "\ud800"  # No decoded text holds this.
_NOT_UTF8 = (
    "is not UTF-8 text, nor UTF-16 with a byte-order mark. The file is damaged, or has another "
    'encoding, such as Windows-1252. Save it as "CSV UTF-8" or as .xlsx.'
)
_UNIT = re.compile(r"\s*[(\[]\s*(.*?)\s*[)\]]$")
_OUR_UNITS = {"s", "sec", "secs", "second", "seconds", "px", "pixels"}


@dataclass(frozen=True)
class Row:
    number: int
    """As a spreadsheet counts, from 1."""
    cells: dict[str, str]
    """By the column's proper name if it is known, and otherwise by its name as typed."""
    overflows: bool

    def check(self) -> None:
        if self.overflows:
            raise InputError(
                "it has more cells than the header. Put quotes around any that holds a separator."
            )


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[Row]
    mark: str | None
    """The decimal mark, for numbers that could be read in two ways."""

    def number(self, row: Row, column: str) -> float:
        """NaN if the cell is empty or the column absent."""
        return self._parse(numbers.parse_number, row, column)

    def seconds(self, row: Row, column: str) -> float:
        return self._parse(numbers.parse_seconds, row, column)

    def _parse(self, parse: Callable[[str, str | None], float], row: Row, column: str) -> float:
        try:
            return parse(row.cells.get(column, ""), self.mark)
        except InputError as error:
            raise InputError(f"{column} {error}") from None


@dataclass(frozen=True)
class Layout:
    """What one kind of table holds."""

    text: tuple[str, ...]
    numeric: tuple[str, ...]
    required: tuple[tuple[str, ...], ...]
    """The header has at least one name from each of these."""
    aliases: Mapping[str, str]
    advice: str

    def name_columns(self, header: list[str]) -> list[str]:
        """Proper names for the known columns, whatever their case, spacing and unit."""
        keys = [_key(cell) for cell in header]
        proper = {_key(name): name for name in (*self.text, *self.numeric)}
        proper |= {_key(a): name for a, name in self.aliases.items() if _key(name) not in keys}
        return [proper.get(key, cell.strip()) for key, cell in zip(keys, header, strict=True)]

    def is_header(self, cells: list[str]) -> bool:
        columns = set(self.name_columns(cells))
        return all(columns.intersection(choices) for choices in self.required)


def has_header(path: Path, layout: Layout) -> bool:
    """Whether this is a readable table of that kind."""
    try:
        return path.suffix.lower() in TABLE_SUFFIXES and bool(_locate(path, layout))
    except InputError:
        return False


def read_table(path: Path, layout: Layout) -> Table:
    """The rows below the header, without empty rows, comments and repeats of the header."""
    header, body, usual_mark = _locate(path, layout)
    if "\0" in "".join(header):
        raise InputError(f"{path}: the header {_NOT_UTF8}")
    while not header[-1].strip():
        header = header[:-1]
    columns = _checked_columns(path, layout, header)
    typed_header = [cell.strip() for cell in header]
    rows = []
    for number, typed in body:
        cells = [cell.strip() for cell in typed]
        is_comment = cells and cells[0].startswith("# ") and not any(cells[1:])
        if any(cells) and not is_comment and cells[: len(header)] != typed_header:
            named = dict(zip(columns, cells, strict=False))
            rows.append(Row(number, named, overflows=any(cells[len(header) :])))
    numeric = [name for name in layout.numeric if name in columns]
    figures = (row.cells.get(name, "") for row in rows for name in numeric)
    return Table(columns, rows, numbers.decimal_mark(figures, usual_mark))


def _key(name: str) -> str:
    name = name.strip().casefold()
    if (unit := _UNIT.search(name[-40:])) and unit[1] in _OUR_UNITS:
        name = name.removesuffix(unit[0])
    return re.sub(r"[\W_]+", "", name)


def _checked_columns(path: Path, layout: Layout, header: list[str]) -> list[str]:
    columns: dict[str, None] = {}
    for place, name in enumerate(layout.name_columns(header), 1):
        if name in columns and name in (*layout.text, *layout.numeric):
            raise InputError(f'{path}: two columns are "{name}". Remove or rename one.')
        columns[name if name and name not in columns else f"{name or 'column'} {place}"] = None
    for name in columns:
        # Taking "start (ms)" for a note would quietly drop the times.
        (bare,) = layout.name_columns([re.sub(r"(?i)[(\[].*|[ _]ms$", "", name)])
        if bare in layout.numeric and bare not in columns:
            raise InputError(
                f'{path}: the unit of "{name}" is not supported. '
                f'Name the column "{bare}", and give times in seconds.'
            )
    return list(columns)


def _locate(path: Path, layout: Layout) -> tuple[list[str], Iterator[tuple[int, list[str]]], str]:
    """The header, the numbered rows below it, and the usual decimal mark in such a file."""
    content = read_bytes(path, TABLE_SIZE_LIMIT)
    readings: Mapping[str, Iterable[list[str]]]
    if is_workbook := path.suffix.lower() in (".xlsx", ".xlsm"):
        readings = read_sheets(path, content, TABLE_SIZE_LIMIT)
    else:
        text = _decoded(path, content)
        readings = {delimiter: _split(path, text, delimiter) for delimiter in ",;\t|"}

    found = {}
    for name, reading in readings.items():
        rows = enumerate(reading, 1)
        top = (cells for _, cells in islice(rows, HEADER_WITHIN))
        with suppress(InputError):  # Quotes need not pair up under the wrong separator.
            if header := next(filter(layout.is_header, top), None):
                found[name] = header, rows, "," if name == ";" else "."
        if found and not is_workbook:
            break
    if not found:
        raise InputError(f"{path}: no header was found. {layout.advice}")
    if len(found) > 1:
        raise InputError(f"{path}: the sheets {', '.join(found)} all fit. Hide all but one.")
    return next(iter(found.values()))


def _decoded(path: Path, content: bytes) -> str:
    try:
        return webencodings.decode(content, "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        line = len(error.object[: error.end].decode(error.encoding, "replace").splitlines())
        raise InputError(f"{path}: line {line} {_NOT_UTF8}") from error


def _split(path: Path, text: str, delimiter: str) -> Iterator[list[str]]:
    # An unclosed quote would quietly swallow every later row, and this last line with them.
    lines = io.StringIO(f"{text}\n{_LAST_LINE}", newline=None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    with suppress(csv.Error):
        for cells in reader:
            if cells == [_LAST_LINE]:
                return
            if cells and cells[-1].endswith(_LAST_LINE):
                break
            yield cells
            line = reader.line_num + 1
    raise InputError(f"{path}: line {line} cannot be read. Look there for an unclosed quote.")


def read_sheets(path: Path, content: bytes, limit: int) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet, by name. `limit` is on the unpacked size."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > limit:
                raise too_large(path, limit)
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions.
            values, formulas = (
                openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=only)
                for only in (True, False)
            )
            visible = [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"]
            return {one.title: _rows(one, formulas[one.title], path, limit) for one in visible}
    except InputError:
        raise
    except Exception as error:  # What zip and XML parsers raise on a damaged file has no one base.
        raise InputError(
            f"{path}: this is not a workbook, or it is damaged or locked. "
            "Save it again as .xlsx without a password, or as CSV UTF-8."
        ) from error


def _rows(values: Any, formulas: Any, path: Path, limit: int) -> list[list[str]]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # Some programs declare a wrong size.
    rows = []
    cells = 0
    for row, typed in zip(values.iter_rows(), formulas.iter_rows(values_only=True), strict=True):
        cells += len(row) + 1
        if cells > limit // 10:  # Gaps take no room in the file, but they do in memory.
            raise too_large(path, limit)
        rows.append(list(map(_shown, row, typed)))
    return rows


def _shown(cell: Any, typed: object) -> str:
    if cell.value is None:
        # A script saves a formula without its value. One that gave "" has the type of text.
        return typed if isinstance(typed, str) and cell.data_type == "n" else ""
    value, style = cell.value, cell.number_format.lower()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, dt.time):
        value = dt.datetime.combine(dt.date.min, value) - dt.datetime.min
    if isinstance(value, dt.timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        # A spreadsheet takes a typed 1:30 for hours and minutes. Give back what was typed.
        clock = f"{int(minutes // 60)}:{int(minutes % 60):02}"
        return f"{clock}:{seconds:09.6f}" if seconds or "s" in style else clock
    if isinstance(value, int | float) and float(value).is_integer():
        return str(int(value)).zfill(len(style) if re.fullmatch("0+", style) else 0)
    return str(value)
