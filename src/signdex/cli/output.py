"""All that commands print. Results go to standard output, and everything else to standard error."""

import io
import json
import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import click

from signdex.errors import SigndexError, explain

_REORDERING = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def tolerate_any_character() -> None:
    """Escape what a legacy code page cannot show, where Python would raise."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def printable(text: str) -> str:
    """`text` with the characters that would steer a terminal spelled out, as in "\\x1b"."""
    if text.isprintable():
        return text
    return "".join(
        ascii(character)[1:-1]
        if unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")
        or unicodedata.bidirectional(character) in _REORDERING
        else character
        for character in text
    )


def say(line: str = "") -> None:
    """One line of a result."""
    click.echo(printable(line))


def say_json(value: Mapping[str, Any]) -> None:
    """One result as one line of ASCII, which survives any code page."""
    click.echo(json.dumps(value, allow_nan=False))


def say_table(rows: Iterable[Sequence[object]], *, right: Sequence[int] = ()) -> None:
    """Rows in aligned columns. The columns numbered in `right` are flush right."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = [
            gap + cell if column in right else cell + gap
            for column, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        ]
        click.echo("  ".join(padded).rstrip())


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )


def note(line: str) -> None:
    click.echo(printable(line), err=True)


def warn(line: str, source: object = None) -> None:
    note(f"Warning: {explain(line, source)}")


def error(line: str) -> None:
    note(f"Error: {line}")


class Failures:
    """Reports the inputs that failed while the rest are still done.

    As a context manager, it ends the command with status 1 if there were any. JSON has a line for
    each of `queries`, so a fault that stops the command is given for all that were still to come.
    """

    def __init__(self, queries: Sequence[object] = (), *, as_json: bool = False) -> None:
        self._queries = queries
        self._as_json = as_json
        self._successes = 0
        self.count = 0

    def add(self, source: object, cause: BaseException | str) -> None:
        self.count += 1
        line = explain(cause, source)
        if self._as_json:
            say_json({"query": str(source), "error": line})
        else:
            error(line)

    def succeeded(self) -> None:
        self._successes += 1

    def __enter__(self) -> "Failures":
        return self

    def __exit__(self, _kind: object, raised: BaseException | None, _traceback: object) -> None:
        if isinstance(raised, SigndexError) and self._as_json:
            for query in self._queries[self._successes + self.count :]:
                say_json({"query": str(query), "error": str(raised)})
        if raised is None and self.count:
            raise click.exceptions.Exit(1)
