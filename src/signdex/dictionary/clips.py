"""The playable videos of a dictionary: one file each, named by its content.

Before a clip is made, or its example lets go of it, its name is noted in the folder `PENDING`.
Only a clip that is noted there is ever deleted, so a lost or older database costs no video. This
all happens under the database's write lock, so a sweep never takes a clip that is about to be used.
"""

import json
import os
import re
import sqlite3
import tempfile
from pathlib import Path

from signdex.dictionary.records import Clip
from signdex.support.reading import digest_of
from signdex.track import Span

FOLDER = "clips"
PENDING = ".pending"
MARGIN = 0.3
"""Seconds of video kept on each side of a sign."""
_OURS = re.compile(r"[0-9a-f]{32}\.mp4")


def cut_clip(video: Path, span: Span, scratch: Path | None = None, margin: float = MARGIN) -> Clip:
    """It is written under `scratch`, or else in the system's temporary folder."""
    from signdex.video import write_clip

    shown = Span(max(0.0, span.start - margin), span.end + margin)
    with tempfile.TemporaryDirectory(prefix="signdex-", dir=scratch) as folder:
        target = Path(folder, "clip.mp4")
        start = write_clip(video, shown, target)
        return Clip(target.read_bytes(), start)


def clip_path(dictionary: Path, name: str | None) -> Path | None:
    """None too for a name that signdex would not give, which could lead out of the folder."""
    return dictionary / FOLDER / name if name and _OURS.fullmatch(name) else None


def is_sound_clip(dictionary: Path, name: str) -> bool:
    path = clip_path(dictionary, name)
    return path is not None and path.is_file() and _name_of(path.read_bytes()) == name


def save_clip(dictionary: Path, content: bytes) -> str:
    name = _name_of(content)
    if not is_sound_clip(dictionary, name):
        release_clip(dictionary, name)
        draft = dictionary / PENDING / f"{name}.part"
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        (dictionary / FOLDER).mkdir(exist_ok=True)
        draft.replace(dictionary / FOLDER / name)
    return name


def release_clip(dictionary: Path, name: str | None) -> None:
    """Let the next sweep delete this clip, if no example uses it then."""
    if path := clip_path(dictionary, name):
        (dictionary / PENDING).mkdir(exist_ok=True)
        (dictionary / PENDING / path.name).touch()


def sweep_clips(dictionary: Path, db: sqlite3.Connection) -> None:
    """Delete the released clips that no example uses."""
    if not (pending := dictionary / PENDING).is_dir():
        return
    notes = list(pending.iterdir())
    query = "SELECT clip FROM examples WHERE clip IN (SELECT value FROM json_each(?))"
    used = {name for (name,) in db.execute(query, [json.dumps([note.name for note in notes])])}
    for note in notes:
        if note.name not in used and (clip := clip_path(dictionary, note.name)):
            clip.unlink(missing_ok=True)
        note.unlink()
    pending.rmdir()


def has_clips(dictionary: Path) -> bool:
    """Whether there are any beyond those that a killed writer left."""
    names = (path.name for path in (dictionary / FOLDER).glob("*"))
    return any(
        _OURS.fullmatch(name) and not (dictionary / PENDING / name).exists() for name in names
    )


def _name_of(content: bytes) -> str:
    return f"{digest_of(content)}.mp4"
