"""Finding the examples whose stored track, hand images or clip are damaged."""

from collections.abc import Iterable
from typing import Literal

from signdex.dictionary.clips import is_sound_clip
from signdex.dictionary.database import AMONG, Database, id_list
from signdex.dictionary.packing import is_sound

Damage = Literal["track", "hand images", "clip"]
_BATCH = 256


def find_damage(database: Database, examples: Iterable[int]) -> dict[int, Damage]:
    """By example. Each of those parts carries a checksum."""
    wanted = list(examples)
    found: dict[int, Damage] = {}
    sound: dict[int | None, bool] = {None: True}
    for first in range(0, len(wanted), _BATCH):
        with database.reading() as db:
            rows = db.execute(
                f"""SELECT id, recording, images, clip FROM examples
                    LEFT JOIN hand_images ON example = id WHERE id {AMONG}""",
                [id_list(wanted[first : first + _BATCH])],
            ).fetchall()
            unseen = id_list({recording for _, recording, *_ in rows} - sound.keys())
            tracks = db.execute(f"SELECT id, track FROM recordings WHERE id {AMONG}", [unseen])
            sound |= {recording: is_sound(track) for recording, track in tracks}
        for example, recording, images, clip in rows:
            if not sound[recording]:
                found[example] = "track"
            elif images is not None and not is_sound(images):
                found[example] = "hand images"
            elif clip and not is_sound_clip(database.folder, clip):
                found[example] = "clip"
    return found
