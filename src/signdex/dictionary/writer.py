"""Changes to a dictionary, inside one transaction."""

import hashlib
import json
import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from signdex.dictionary.clips import save_clip
from signdex.dictionary.descriptions import write_descriptions
from signdex.dictionary.links import check_link
from signdex.dictionary.packing import pack_track
from signdex.dictionary.records import Clip, Filing, Recording, sign_name, tidy
from signdex.errors import SigndexError
from signdex.matching.hand_images import pack_hand_images
from signdex.matching.segment import Segment


def to_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


class Writer:
    """Given by `with dictionary.writing() as writer`. Nothing is kept unless the block ends well.

    A sign exists for as long as it has an example.
    """

    def __init__(self, db: sqlite3.Connection, folder: Path) -> None:
        self.db = db
        self.folder = folder

    def set_about(self, **values: str | None) -> None:
        """Set the `name`, `language`, `credit` or `link`. None leaves one as it is."""
        check_link(tidy(values.get("link") or ""))
        given = [(key, tidy(value)) for key, value in values.items() if value is not None]
        self.db.executemany("INSERT OR REPLACE INTO about VALUES (?, ?)", given)

    def name_origins(self, names: Mapping[str, str]) -> None:
        """Keep the name of each list or folder, by `Filing.origin`."""
        self.db.executemany("INSERT OR REPLACE INTO origins VALUES (?, ?)", names.items())

    def add_example(
        self,
        filing: Filing,
        segment: Segment | None = None,
        *,
        clip: Clip | None = None,
        descriptions: Mapping[str, NDArray[Any]] | None = None,
        recording: int | None = None,
    ) -> int:
        """File an example, making its sign if that is new, and return its id.

        `descriptions`, by key, are kept as data, and can stand in for a `segment`. `recording`
        is an id from `add_recording`; without one the segment's Track is stored.
        """
        if segment is None and not descriptions:
            raise ValueError("an example needs a segment or a description")
        columns = self._filed(filing) | {"hands_given": False}
        if segment is not None:
            if recording is None:
                packed = pack_track(segment.track)
                digest = hashlib.sha256(packed).hexdigest()[:32]
                recording = self.add_recording(Recording(digest, packed))
            columns |= {
                "recording": recording, "start": float(segment.span.start),
                "end": float(segment.span.end), "hands": int(segment.hands),
                "hands_given": segment.hands_given, "dominant": segment.dominant,
            }  # fmt: skip
        if clip is not None:
            columns |= {"clip": save_clip(self.folder, clip.content), "clip_start": clip.start}
        example = self.insert("examples", columns)
        if segment is not None and segment.hand_images is not None:
            images = pack_hand_images(segment.hand_images)
            self.insert("hand_images", {"example": example, "images": images})
        for key, value in (descriptions or {}).items():
            write_descriptions(self.db, key, {example: np.asarray(value)}, kept=True)
        return example

    def add_recording(self, recording: Recording) -> int:
        """Its id, whether it is new or held already."""
        held = self.db.execute(
            "SELECT id FROM recordings WHERE digest = ? AND tracker = ? AND person = ? AND whole",
            (recording.digest, recording.tracker, recording.person),
        ).fetchone()
        return int(held[0]) if held else self.insert("recordings", vars(recording))

    def refile(self, example: int, filing: Filing) -> None:
        """Replace what is written about an example, which may move it to another sign."""
        self._update("examples", example, self._filed(filing))

    def set_sign(
        self,
        gloss: str,
        variant: str = "",
        *,
        also: Sequence[str] | None = None,
        notes: Mapping[str, str] | None = None,
        links: Sequence[str] | None = None,
        public: bool | None = None,
    ) -> int:
        """Set what belongs to a sign and to no one example, and return the sign's id."""
        name = sign_name(gloss, variant)
        sign = self.sign_named(name)
        if sign is None:
            sign = self.insert("signs", {"gloss": name[0], "variant": name[1]})
        given = {"also": also, "notes": notes, "links": links}
        columns: dict[str, object] = {k: to_json(v) for k, v in given.items() if v is not None}
        if public is not None:
            columns["public"] = public
        if columns:
            self._update("signs", sign, columns)
        return sign

    def rename(self, names: Mapping[int, tuple[str, str]], *, merge: bool = False) -> None:
        """Give signs, by id, a new gloss and variant, all at once so that names can be swapped."""
        for sign in names:
            self._update("signs", sign, {"gloss": "", "variant": str(sign)})
        for sign, wanted in names.items():
            gloss, variant = name = sign_name(*wanted)
            other = self.sign_named(name)
            if other is None:
                self._update("signs", sign, {"gloss": gloss, "variant": variant})
            elif merge:
                self._merge(sign, other)
            else:
                raise SigndexError(
                    f"there is a sign called {Filing(*name).label!r} already. Give this one "
                    "another variant, or merge the two."
                )

    def _merge(self, sign: int, into: int) -> None:
        query = "SELECT also, notes, links, public FROM signs WHERE id = ?"
        old, new = (self.db.execute(query, (one,)).fetchone() for one in (sign, into))
        also, notes, links = ([json.loads(row[i]) for row in (old, new)] for i in range(3))
        merged = {
            "also": to_json(list(dict.fromkeys(also[1] + also[0]))),
            "notes": to_json(notes[0] | notes[1]),
            "links": to_json(list(dict.fromkeys(links[1] + links[0]))),
        }
        if old[3] or not new[3]:  # A private sign's own words must not show under a public one.
            self._update("signs", into, merged)
        self.db.execute(
            "UPDATE examples SET sign = ?, public = public AND ? WHERE sign = ?",
            (into, old[3], sign),
        )
        self.db.execute("DELETE FROM signs WHERE id = ?", (sign,))

    def drop_empty_signs(self) -> int:
        """Returns how many there were."""
        return self.db.execute(
            "DELETE FROM signs WHERE id NOT IN (SELECT sign FROM examples)"
        ).rowcount

    def is_private(self, example: int) -> bool:
        rows = self.db.execute("SELECT 1 FROM examples WHERE id = ? AND NOT public", [example])
        return rows.fetchone() is not None

    def sign_named(self, name: tuple[str, str]) -> int | None:
        row = self.db.execute("SELECT id FROM signs WHERE gloss = ? AND variant = ?", name)
        return next((int(sign) for (sign,) in row), None)

    def insert(self, table: str, columns: Mapping[str, object]) -> int:
        marks = ", ".join("?" * len(columns))
        statement = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})"
        return self.db.execute(statement, tuple(columns.values())).lastrowid or 0

    def _update(self, table: str, row: int, columns: Mapping[str, object]) -> None:
        changes = ", ".join(f"{column} = ?" for column in columns)
        statement = f"UPDATE {table} SET {changes} WHERE id = ?"
        if not self.db.execute(statement, (*columns.values(), row)).rowcount:
            raise SigndexError(f"number {row} is not among the dictionary's {table} any more.")

    def _filed(self, filing: Filing) -> dict[str, object]:
        filing = filing.tidied()
        columns = vars(filing) | {"also": to_json(filing.also), "notes": to_json(filing.notes)}
        return {"sign": self.set_sign(columns.pop("gloss"), columns.pop("variant")), **columns}
