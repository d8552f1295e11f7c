"""What each example was made from, so that adding does nothing twice."""

from typing import NamedTuple

from signdex.dictionary.database import Database
from signdex.dictionary.queries import select_examples
from signdex.dictionary.records import Example


class Held(NamedTuple):
    example: Example
    digest: str
    person: str
    sign_public: bool
    is_filmed: bool
    """Its source was a video, whether or not a clip was kept."""


def held_examples(database: Database) -> list[Held]:
    """Those that have a Track."""
    with database.reading() as db:
        made = {
            row[0]: row[1:]
            for row in db.execute("SELECT id, digest, person, tracker FROM recordings")
        }
        public = dict(db.execute("SELECT id, public FROM signs"))
        examples = select_examples(db, database.folder, "recording IS NOT NULL")
    return [
        Held(example, digest, person, bool(public[example.sign]), is_filmed=bool(tracker))
        for example in examples
        for digest, person, tracker in [made[example.recording]]
    ]


def held_track(database: Database, digest: str, tracker: str, person: str) -> bytes | None:
    """The packed Track of a recording, unless it is new or some of its frames were erased."""
    with database.reading() as db:
        rows = db.execute(
            """SELECT track FROM recordings
               WHERE digest = ? AND tracker = ? AND person = ? AND whole""",
            (digest, tracker, person),
        )
        return next((track for (track,) in rows), None)
