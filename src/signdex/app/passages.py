"""Passages of continuous signing that are kept, so that their signs can be put right.

Passages on the disk. Each is one folder, which holds all that is kept of it.
"""

import re
import secrets
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Literal, cast

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from signdex.app.upload import Upload
from signdex.dictionary.packing import pack_track, unpack_track
from signdex.dictionary.records import tidy
from signdex.errors import InputError, SigndexError
from signdex.formats.transcripts import Transcript
from signdex.lookup import Match
from signdex.spotting.transcriber import Transcriber
from signdex.support.writing import atomic_write
from signdex.track import Span, Track
from signdex.video import write_clip

ROUNDING = 0.002
"""Times are kept to a millisecond, so ends that are this close merely touch."""

SIGNS, TRACK, VIDEO = "passage.json", "track", "video.mp4"
_KEY = re.compile(r"[0-9a-f]{16}")

Stage = Literal["receiving", "tracking", "spotting", "keeping"]
LONGEST = 600
"""Seconds."""
TOO_LONG = (
    f"it is longer than the limit of {LONGEST // 60} minutes. Cut it into parts, or use "
    "`signdex spot`, which takes any length."
)


class Candidate(BaseModel):
    """Known by its name, since a dictionary that is built again numbers its signs anew."""

    gloss: str
    variant: str
    score: float


def candidates_of(matches: Iterable[Match]) -> list[Candidate]:
    return [Candidate.model_validate(match.as_json()) for match in matches]


class Edit(BaseModel):
    """What a person can say about a sign."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    start: float
    end: float
    gloss: str | None = Field(default=None, max_length=200)
    confirmed: bool = Field(default=False, description="Whether a person has checked the gloss.")

    @property
    def span(self) -> Span:
        return Span(round(self.start, 3), round(self.end, 3))


class Annotation(Edit):
    id: str
    candidates: list[Candidate]


class Passage(BaseModel):
    name: str
    """Of the file that it came from."""
    made: datetime
    dictionary: str
    """The name of the one that its candidates come from."""
    dictionary_key: str
    language: str
    whole: Span
    timed: bool
    untracked: list[Span]
    warnings: tuple[str, ...]
    signs: list[Annotation]
    """In order, and without overlap."""
    spotted: list[Annotation]
    """The signs as they were found, whose candidates come back when an edit is undone."""
    digest: str = ""
    """Of its recording's content."""
    revision: str = ""
    """Of its dictionary, when it was spotted."""

    def put(self, sign: str, edit: Edit, look_up: Callable[[Span], list[Candidate]]) -> None:
        """Change the sign with this id, or add it. A new span gets its candidates by `look_up`."""
        start, end = span = edit.span
        others = [other for other in self.signs if other.id != sign]
        if not self.whole.start - ROUNDING <= start < end <= self.whole.end + ROUNDING:
            raise InputError("a sign must lie inside the passage, and end after it starts.")
        if any(start < other.end - ROUNDING and other.start < end - ROUNDING for other in others):
            raise InputError("this would overlap another sign. Shorten or delete that one first.")
        same = next((one for one in (*self.spotted, *self.signs) if one.span == span), None)
        changed = Annotation(
            id=sign, start=start, end=end, gloss=tidy(edit.gloss or "") or None,
            confirmed=edit.confirmed, candidates=same.candidates if same else look_up(span),
        )  # fmt: skip
        self.signs = sorted([*others, changed], key=lambda one: one.start)

    def remove(self, sign: str) -> None:
        self.signs = [other for other in self.signs if other.id != sign]

    def transcript(self) -> Transcript:
        """For `formats.transcripts.render`."""
        transcript = {
            "query": self.name,
            "signs": [sign.model_dump(exclude={"id"}) for sign in self.signs],
            "untracked": [span._asdict() for span in self.untracked],
            "unit": "seconds" if self.timed else "frames",
            "dictionary": self.dictionary,
            "language": self.language or None,
            "warnings": list(self.warnings),
        }
        return cast(Transcript, transcript)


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


def add_passage(
    passages: Passages,
    upload: Upload,
    transcriber: Transcriber,
    dictionary_key: str,
    progress: Callable[[Stage, float], object] = lambda stage, share: None,
) -> str:
    """Track it, spot its signs and keep it. If `progress` raises, nothing is kept.

    A recording that is kept already gives that passage, unless the dictionary has changed since.
    """
    transcriber.prepare()  # an empty dictionary should not wait for tracking
    digest, revision = upload.digest(), transcriber.dictionary.revision()
    find_earlier = partial(passages.find, digest, transcriber.dictionary.about().name, revision)
    with passages.adding:
        if key := find_earlier():
            return key
    track = upload.track(LONGEST, TOO_LONG, partial(progress, "tracking"))
    if not track.seen.any() or len(track) < 2:
        raise InputError(
            f"{upload.name}: no signing was found. Use a recording that shows the signer's face "
            "and hands, upright and in good light."
        )
    result = transcriber.spot(track, progress=partial(progress, "spotting"))
    signs = [
        Annotation(
            id=str(number),
            start=round(max(sign.start, track.whole.start), 3),
            end=round(min(sign.end, track.whole.end), 3),
            gloss=sign.gloss,
            candidates=candidates_of(sign.candidates),
        )
        for number, sign in enumerate(result.signs)
    ]
    passage = Passage(
        name=upload.name, made=datetime.now(UTC), dictionary=result.dictionary.name,
        dictionary_key=dictionary_key, language=result.dictionary.language,
        whole=_rounded(track.whole), timed=track.timed, warnings=result.warnings,
        untracked=list(map(_rounded, result.untracked)), signs=signs, spotted=signs,
        digest=digest, revision=revision,
    )  # fmt: skip
    progress("keeping", 0)
    with passages.adding:
        if key := find_earlier():
            return key
        key = passages.add(passage, track, upload.video)
        try:
            progress("keeping", 1)
        except BaseException:
            passages.delete(key)
            raise
    return key


def _rounded(span: Span) -> Span:
    return Span(round(span.start, 3), round(span.end, 3))
