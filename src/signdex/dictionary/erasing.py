"""Removing examples with all that came from them. What undoing needs is held in memory alone."""

import shutil
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from signdex.dictionary.clips import MARGIN, clip_path, save_clip
from signdex.dictionary.database import AMONG, id_list
from signdex.dictionary.packing import pack_track, unpack_track
from signdex.dictionary.writer import Writer
from signdex.errors import SigndexError

FITTED = ".fitted"
"""The folder, in a dictionary's, for caches that are fitted to all of its examples together."""
PUBLIC_FOLDER = "public-view"
"""Stands in for a dictionary's folder, for the models of its public view."""

Row = dict[str, Any]


@dataclass(frozen=True)
class Removal:
    """How much was removed and, if it was asked for, what `Dictionary.restore` needs."""

    signs: int
    examples: int
    rows: dict[str, list[Row]] = field(default_factory=dict, repr=False)
    clips: list[bytes] = field(default_factory=list, repr=False)


def erase(writer: Writer, example_ids: Iterable[int], *, undoable: bool = False) -> Removal:
    """The caller sweeps the clips once this is committed."""
    db, chosen = writer.db, list(example_ids)
    examples = _rows(db, "examples", "id", chosen)
    signs = {row["sign"] for row in examples}
    recordings = {row["recording"] for row in examples} - {None}
    rows, clips = {}, []
    if undoable:
        rows = {
            "examples": examples,
            "signs": _rows(db, "signs", "id", signs),
            "recordings": _rows(db, "recordings", "id", recordings),
            "hand_images": _rows(db, "hand_images", "example", chosen),
            "descriptions": _rows(db, "descriptions", "example", chosen),
        }
        paths = {clip_path(writer.folder, row["clip"]) for row in examples}
        clips = [path.read_bytes() for path in paths if path and path.exists()]
    for fitted in (writer.folder / FITTED, writer.folder / PUBLIC_FOLDER / FITTED):
        if examples and fitted.exists():
            shutil.rmtree(fitted)
    db.execute(f"DELETE FROM examples WHERE id {AMONG}", [id_list(chosen)])
    spans: dict[int, list[tuple[float, float]]] = {recording: [] for recording in recordings}
    for row in examples:
        spans.get(row["recording"], []).append((row["start"], row["end"]))
    for recording, removed in spans.items():
        _erase_frames(db, recording, removed)
    return Removal(writer.drop_empty_signs(), len(examples), rows, clips)


def _erase_frames(
    db: sqlite3.Connection, recording: int, removed: list[tuple[float, float]]
) -> None:
    """Erase a recording or, while other examples use it, the frames that only `removed` used."""
    kept = db.execute("SELECT start, end FROM examples WHERE recording = ?", [recording]).fetchall()
    if not kept:
        db.execute("DELETE FROM recordings WHERE id = ?", [recording])
        return
    (packed,) = db.execute("SELECT track FROM recordings WHERE id = ?", [recording]).fetchone()
    track = unpack_track(packed)
    gone = np.zeros(len(track), bool)
    for spans, margin, value in ((removed, 1e-3, True), (kept, MARGIN, False)):
        for start, end in spans:
            gone[slice(*np.searchsorted(track.times, [start - margin, end + margin]))] = value
    if gone.any():
        fields: dict[str, Any] = {name: v.copy() for name, v in track.per_frame().items()}
        del fields["times"]
        for values in fields.values():
            values[gone] = np.nan
        db.execute(
            "UPDATE recordings SET whole = 0, track = ? WHERE id = ?",
            (pack_track(replace(track, **fields)), recording),
        )


def restore(writer: Writer, removal: Removal) -> None:
    """Put examples back under their old ids, whatever else has changed since."""
    if not removal.examples:
        return
    if not removal.rows:
        raise SigndexError("this removal was not made undoable, so nothing of it is left.")
    db, rows = writer.db, removal.rows
    if _rows(db, "examples", "id", [row["id"] for row in rows["examples"]]):
        raise SigndexError("this removal has been undone already.")
    signs = {
        row["id"]: row["id"]
        if _rows(db, "signs", "id", [row["id"]])
        else writer.sign_named((row["gloss"], row["variant"])) or writer.insert("signs", row)
        for row in rows["signs"]
    }
    recordings: dict[int | None, int | None] = {None: None}
    for row in rows["recordings"]:
        intact = _rows(db, "recordings", "id", [row["id"]]) == [row]
        recordings[row["id"]] = (
            row["id"] if intact else writer.insert("recordings", row | {"id": None})
        )
    for content in removal.clips:
        save_clip(writer.folder, content)
    for row in rows["examples"]:
        moved = {"sign": signs[row["sign"]], "recording": recordings[row["recording"]]}
        writer.insert("examples", row | moved)
    for table in ("hand_images", "descriptions"):
        for row in rows[table]:
            writer.insert(table, row)


def _rows(db: sqlite3.Connection, table: str, column: str, ids: Iterable[int]) -> list[Row]:
    cursor = db.execute(f"SELECT * FROM {table} WHERE {column} {AMONG}", [id_list(ids)])
    names = [description[0] for description in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]
