"""What visitors get: the public flags, and margins that stop at a private or removed sign."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from signdex.dictionary.clips import MARGIN, clip_path, cut_clip
from signdex.dictionary.database import AMONG, id_list, is_current
from signdex.dictionary.decisions import (
    HIDDEN,
    Footage,
    Stored,
    decide,
    decided,
    revoke,
    showing,
    stored_footage,
)
from signdex.dictionary.records import LISTED, tidy
from signdex.dictionary.writer import Writer, public_columns, to_json
from signdex.errors import InputError, SigndexError
from signdex.track import Span

SIGNER = "signer"
"""Who signs is published as a note column is."""

CLEARANCE = 0.002
"""Seconds. A span includes its ends, so a margin stops just short of a neighbour's."""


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
            # Where two signs meet on one frame, that frame goes with the hidden one.
            if other.span.start < start:
                first = max(first, min(after, start + CLEARANCE))
            if other.span.end > end:
                last = min(last, max(before, end - CLEARANCE))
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
