"""What each example was made from, so that adding does nothing twice."""

from typing import NamedTuple

from signdex.dictionary.database import Database
from signdex.dictionary.decisions import Footage, decided, listed_names, stored_footage
from signdex.dictionary.packing import is_sound
from signdex.dictionary.queries import select_examples
from signdex.dictionary.records import Example, Name


class Held(NamedTuple):
    example: Example
    footage: Footage
    """All that its source gave as this sign."""
    sign_public: bool
    is_unpublished: bool
    """By the keeper, whom no source overrules."""
    is_filmed: bool
    """Its source was a video, whether or not a clip was kept."""
    listed_as: Name | None
    """What its source calls it, if its sign was renamed."""


def held_examples(database: Database) -> list[Held]:
    """Those that have a Track."""
    with database.reading() as db:
        filmed = dict(db.execute("SELECT id, tracker != '' FROM recordings"))
        public = dict(db.execute("SELECT id, public FROM signs"))
        stored = {one.example: one for one in stored_footage(db)}
        private, names = decided(db, "private"), listed_names(db)
        examples = select_examples(db, database.folder, "recording IS NOT NULL")
    return [
        Held(
            example, one.given, bool(public[example.sign]),
            one.is_hidden and any(one.given.is_same(f) for f, _ in private[one.footage.digest]),
            bool(filmed[example.recording]), names.get(example.id),
        )
        for example in examples
        for one in [stored[example.id]]
    ]  # fmt: skip


def held_track(database: Database, digest: str, tracker: str, person: str) -> bytes | None:
    """The packed Track of a recording, unless it is new, damaged or partly erased."""
    with database.reading() as db:
        rows = db.execute(
            """SELECT track FROM recordings
               WHERE digest = ? AND tracker = ? AND person = ? AND whole""",
            (digest, tracker, person),
        )
        return next((track for (track,) in rows if is_sound(track)), None)
