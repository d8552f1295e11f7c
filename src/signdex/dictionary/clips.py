"""The playable videos of a dictionary: one file each, named by its content.

Files are written and swept only under the database's write lock, so a sweep never takes a file
whose example is about to be committed.
"""

import hashlib
import os
import re
import sqlite3
import tempfile
from pathlib import Path

from signdex.dictionary.records import Clip
from signdex.track import Span

FOLDER = "clips"
MARGIN = 0.3
"""Seconds of video kept on each side of a sign."""
_OURS = re.compile(r"[0-9a-f]{32}\.(mp4|part)")


def cut_clip(video: Path, span: Span, scratch: Path | None = None) -> Clip:
    """It is written under `scratch`, or else in the system's temporary folder."""
    from signdex.video import write_clip

    shown = Span(max(0.0, span.start - MARGIN), span.end + MARGIN)
    with tempfile.TemporaryDirectory(prefix="signdex-", dir=scratch) as folder:
        target = Path(folder, "clip.mp4")
        start = write_clip(video, shown, target)
        return Clip(target.read_bytes(), start)


def clip_path(dictionary: Path, name: str | None) -> Path | None:
    """None too for a name that signdex would not give, which could lead out of the folder."""
    return dictionary / FOLDER / name if name and _OURS.fullmatch(name) else None


def save_clip(dictionary: Path, content: bytes) -> str:
    path = dictionary / FOLDER / f"{hashlib.sha256(content).hexdigest()[:32]}.mp4"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        part = path.with_suffix(".part")
        with part.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        part.replace(path)
    return path.name


def sweep_clips(dictionary: Path, db: sqlite3.Connection) -> None:
    """Delete the files that no example uses: those of removed examples, or of a killed writer."""
    used = {name for (name,) in db.execute("SELECT clip FROM examples")}
    for path in (dictionary / FOLDER).glob("*"):
        if path.name not in used and _OURS.fullmatch(path.name):
            path.unlink()
