"""Passages on the disk. Each is one folder, which holds all that is kept of it."""

import re
import secrets
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import ValidationError

from signdex.dictionary.packing import pack_track, unpack_track
from signdex.errors import SigndexError
from signdex.files import atomic_write
from signdex.passages.passage import Passage
from signdex.track import Track
from signdex.video import write_clip

SIGNS, TRACK, VIDEO = "passage.json", "track", "video.mp4"
_KEY = re.compile(r"[0-9a-f]{16}")


class MissingError(SigndexError):
    def __init__(self) -> None:
        super().__init__("this passage is not kept here. It may have been deleted.")


class Passages:
    """Threads may share one."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self._lock = threading.Lock()
        self.adding = threading.Lock()
        """Held from the look for an earlier copy until the new one is sure to stay."""

    def listed(self) -> dict[str, Passage | None]:
        """By key. One that a crash left unreadable is None, so that it can still be deleted."""
        found: dict[str, Passage | None] = {}
        for folder in self.home.glob("*"):
            if _KEY.fullmatch(folder.name):
                found[folder.name] = None
                with suppress(SigndexError):
                    found[folder.name] = self.read(folder.name)
        return found

    def find(self, digest: str, dictionary: str, revision: str) -> str | None:
        """The key of the one that was spotted in this recording with this very dictionary."""
        wanted = (digest, dictionary, revision)
        for key, one in self.listed().items():
            if one and (one.digest, one.dictionary, one.revision) == wanted:
                return key
        return None

    def add(self, passage: Passage, track: Track, video: Path | None) -> str:
        """Keep it, with a small copy of its video that has no sound. Returns its key."""
        key = secrets.token_hex(8)
        folder = self.home / key
        folder.mkdir(mode=0o700, parents=True)
        try:
            with atomic_write(folder / TRACK) as draft:
                draft.write_bytes(pack_track(track))
            if video:
                # Without its digest, one that a crash leaves with no video is never found again.
                self._write(key, passage.model_copy(update={"digest": ""}))
                with atomic_write(folder / VIDEO) as draft:
                    write_clip(video, None, draft)
            self._write(key, passage)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return key

    def read(self, key: str) -> Passage:
        try:
            return Passage.model_validate_json((self._folder(key) / SIGNS).read_bytes())
        except (FileNotFoundError, ValidationError) as error:
            raise SigndexError("this passage is damaged. Delete it, and add it again.") from error

    def track(self, key: str) -> Track:
        return unpack_track((self._folder(key) / TRACK).read_bytes())

    def video(self, key: str) -> Path | None:
        """Its time zero is the passage's start."""
        path = self._folder(key) / VIDEO
        return path if path.is_file() else None

    @contextmanager
    def editing(self, key: str) -> Iterator[Passage]:
        """Changes are on the disk once the block has succeeded."""
        with self._lock:
            yield (passage := self.read(key))
            self._write(key, passage)

    def delete(self, key: str) -> None:
        with self._lock:
            shutil.rmtree(self._folder(key))

    def _write(self, key: str, passage: Passage) -> None:
        with atomic_write(self._folder(key) / SIGNS) as draft:
            draft.write_text(passage.model_dump_json(), "utf-8")

    def _folder(self, key: str) -> Path:
        if not (_KEY.fullmatch(key) and (self.home / key).is_dir()):
            raise MissingError
        return self.home / key
