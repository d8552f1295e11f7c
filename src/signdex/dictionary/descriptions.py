"""Matchers' descriptions of examples: a cache where there is a Track, and otherwise data."""

import io
import sqlite3
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from signdex.arrays import Bools, Ints
from signdex.errors import SigndexError

KINDS_CACHED = 8
"""Caches of older kinds, such as a former encoder's, are dropped."""


def read_descriptions(
    db: sqlite3.Connection, key: str, example_ids: Ints
) -> tuple[Bools, NDArray[Any] | None]:
    """Which of the examples have a sound description, and a row for each of the examples."""
    found = np.zeros(len(example_ids), bool)
    kind = db.execute("SELECT id, layout FROM kinds WHERE key = ?", (key,)).fetchone()
    if kind is None:
        return found, None
    try:
        empty = np.load(io.BytesIO(kind[1]))
    except (ValueError, EOFError):
        return found, None
    stacked = np.zeros((len(example_ids), *empty.shape[1:]), empty.dtype)
    raw = stacked.reshape(-1).view(np.uint8).data
    size = stacked[:1].nbytes
    rows = {example: row for row, example in enumerate(example_ids.tolist())}
    for example, checksum, value in db.execute(
        "SELECT example, checksum, value FROM descriptions WHERE kind = ?", kind[:1]
    ):
        row = rows.get(example)
        if row is not None and len(value) == size and zlib.crc32(value) == checksum:
            raw[row * size : (row + 1) * size] = value
            found[row] = True
    return found, stacked


def write_descriptions(
    db: sqlite3.Connection, key: str, values: Mapping[int, NDArray[Any]], *, kept: bool
) -> None:
    """`values` is by example id. Examples that were removed meanwhile are passed over."""
    kind = _kind(db, key, next(iter(values.values())))
    contents = ((example, value.tobytes()) for example, value in values.items())
    db.executemany(
        "INSERT OR REPLACE INTO descriptions SELECT ?, id, ?, ?, ? FROM examples WHERE id = ?",
        ((kind, kept, zlib.crc32(content), content, example) for example, content in contents),
    )


def _kind(db: sqlite3.Connection, key: str, sample: NDArray[Any]) -> int:
    stream = io.BytesIO()
    np.save(stream, np.empty((0, *sample.shape), sample.dtype), allow_pickle=False)
    layout = stream.getvalue()
    held = db.execute("SELECT id, layout FROM kinds WHERE key = ?", (key,)).fetchone()
    if held is None:
        (new,) = db.execute("INSERT INTO kinds VALUES (NULL, ?, ?) RETURNING id", (key, layout))
        db.execute(
            "DELETE FROM descriptions WHERE kind <= ? AND NOT kept", (new[0] - KINDS_CACHED,)
        )
        return int(new[0])
    if held[1] != layout:
        if db.execute("SELECT 1 FROM descriptions WHERE kind = ? AND kept", held[:1]).fetchone():
            raise SigndexError(f"the descriptions called {key!r} have another shape or type.")
        db.execute("DELETE FROM descriptions WHERE kind = ?", held[:1])
        db.execute("UPDATE kinds SET layout = ? WHERE id = ?", (layout, held[0]))
    return int(held[0])
