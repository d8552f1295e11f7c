"""The margin around an example stops where a removed sign begins, or for visitors a private one."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from signdex.dictionary.clips import MARGIN, clip_path, cut_clip
from signdex.dictionary.database import AMONG, id_list, is_current
from signdex.dictionary.decisions import HIDDEN, Footage, Stored, decided, stored_footage
from signdex.dictionary.writer import Writer
from signdex.errors import InputError
from signdex.track import Span

CLEARANCE = 0.002
"""Seconds. A span includes its ends, so a margin stops just short of a neighbour's."""


def shown_spans(db: sqlite3.Connection, examples: Iterable[Stored]) -> dict[int, Span]:
    """How much of its recording each example may show."""
    by_digest = defaultdict(list)
    for one in examples:
        by_digest[one.footage.digest].append(one)
    hidden = defaultdict(list)
    for one in stored_footage(db, f"digest {AMONG} AND {HIDDEN}", json.dumps(list(by_digest))):
        hidden[one.footage.digest].append(one.footage)
    shown = {}
    for digest, own in by_digest.items():
        erased = [f for f, _ in decided(db, "removed", "withdrawn", digest=digest)[digest]]
        private = [f for f, _ in decided(db, "private", digest=digest)[digest]] + hidden[digest]
        for one in own:
            shown[one.example] = _clear_of(one.footage, erased + ([] if one.is_hidden else private))
    return shown


def _clear_of(footage: Footage, neighbours: Iterable[Footage]) -> Span:
    start, end = footage.span
    first, last = footage.span.widened(MARGIN)
    for other in neighbours:
        before, after = other.span.widened(CLEARANCE)
        if after > first and before < last and footage.may_share_signer(other):
            first = max(first, min(after, start)) if other.span.start < start else first
            last = min(last, max(before, end)) if other.span.end > end else last
    return Span(first, last)


def overlong_clips(db: sqlite3.Connection, where: str = "1") -> list[tuple[int, str, float, Span]]:
    """Each example whose clip shows too much: its id, clip and clip's start, and what may stay."""
    stored = stored_footage(db, f"clip IS NOT NULL AND {where}")
    shown = shown_spans(db, stored)
    cut = [one.example for one in stored if shown[one.example] != one.footage.span.widened(MARGIN)]
    ends = dict(db.execute("SELECT * FROM clip_ends")) if cut and is_current(db) else {}
    rows = db.execute(
        f"SELECT id, clip, clip_start, end FROM examples WHERE id {AMONG}", [id_list(cut)]
    )
    return [
        (example, clip, start, shown[example])
        for example, clip, start, end in rows
        if start < shown[example].start - CLEARANCE / 2
        or ends.get(example, end + MARGIN) > shown[example].end
    ]


def trim_clips(writer: Writer) -> None:
    """Cut the clips again, from themselves, in the recordings that the writer has touched."""
    for example, name, start, shown in overlong_clips(writer.db, "digest IN temp.touched"):
        path = clip_path(writer.folder, name) or Path()
        try:
            clip = cut_clip(path, Span(shown.start - start, shown.end - start), margin=0)
        except InputError:
            continue  # It is missing or cannot be played. `add` makes it anew, and then trims it.
        writer.set_clip(example, clip.content, start + clip.start)
        writer.insert("clip_ends", {"example": example, "end": shown.end})
