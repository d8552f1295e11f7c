"""Passages of continuous signing, which are kept so that their signs can be put right."""

from __future__ import annotations

import json
import re
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from signdex.app.answers import (
    ListedPassageAnswer,
    MatchAnswer,
    PassageAnswer,
    PassagesAnswer,
    RefusalError,
    SignAnswer,
    Stage,
    TimedSignAnswer,
)
from signdex.app.catalogue import Catalogue
from signdex.app.upload import PASSAGE_LIMIT, Upload
from signdex.dictionary import Sign
from signdex.dictionary.packing import pack_track, unpack_track
from signdex.dictionary.records import tidy
from signdex.errors import InputError, SigndexError
from signdex.figure import Drawing, draw_figure
from signdex.formats.transcripts import render
from signdex.lookup import Match
from signdex.matching.span import find_segment
from signdex.spotting.results import CANDIDATES, TimedSign
from signdex.support.writing import atomic_write
from signdex.track import Span, Track
from signdex.video import write_clip

ROUNDING = 0.002
"""Times are kept to a millisecond, so ends that are this close merely touch."""
SIGNS, TRACK, VIDEO = "passage.json", "track", "video.mp4"
"""The files in a passage's folder."""
_KEY = re.compile(r"[0-9a-f]{16}")

Catalogues = Mapping[str, Catalogue]
"""The dictionaries that are there now, by key."""


@dataclass
class Passage:
    """The fields are also the keys of `passage.json`."""

    name: str
    """Of the file that it came from."""
    made: str
    """In UTC, as in ISO 8601."""
    dictionary: str
    """The name of the one that its candidates come from."""
    dictionary_key: str
    language: str
    whole: Span
    timed: bool
    untracked: list[Span]
    warnings: tuple[str, ...]
    signs: dict[str, TimedSign]
    """By id, in order of time, and without overlap."""
    spotted: dict[str, TimedSign]
    """The signs as they were found, whose candidates come back when an edit is undone."""
    digest: str = ""
    """Of its recording's content."""
    revision: str = ""
    """Of its dictionary, when it was spotted."""

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Passage:
        parsed: dict[str, Any] = {
            "whole": Span(*stored["whole"]),
            "untracked": [Span(*span) for span in stored["untracked"]],
            "warnings": tuple(stored["warnings"]),
            "signs": _signs_from_json(stored["signs"]),
            "spotted": _signs_from_json(stored["spotted"]),
        }
        return cls(**stored | parsed)

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"signs": _signs_json(self.signs), "spotted": _signs_json(self.spotted)}

    def source(self, catalogues: Catalogues) -> str | None:
        """The key of its dictionary, found by name since a restart may give the key to another."""
        keys = sorted(catalogues, key=lambda key: key != self.dictionary_key)
        named = (key for key in keys if catalogues[key].dictionary.about().name == self.dictionary)
        return next(named, None)

    def check_room(self, sign: str, span: Span) -> None:
        """Refuse a span that the sign with this id cannot have."""
        start, end = span
        if not self.whole.start - ROUNDING <= start < end <= self.whole.end + ROUNDING:
            raise InputError("a sign must lie inside the passage, and end after it starts.")
        others = (other for id_, other in self.signs.items() if id_ != sign)
        if any(start < other.end - ROUNDING and other.start < end - ROUNDING for other in others):
            raise InputError("this would overlap another sign. Shorten or delete that one first.")

    def export(self, format: str) -> bytes:
        """The file that `signdex spot` would write, with the edits."""
        signs = [{k: v for k, v in sign.items() if k != "id"} for sign in _signs_json(self.signs)]
        transcript = {
            "query": self.name,
            "signs": signs,
            "untracked": [span._asdict() for span in self.untracked],
            "unit": "seconds" if self.timed else "frames",
            "dictionary": self.dictionary,
            "language": self.language or None,
            "warnings": list(self.warnings),
        }
        return render([transcript], format)


class Passages:
    """Those in the folder `home`. Each is one folder there, which holds all that is kept of it."""

    def __init__(self, home: Path) -> None:
        self.home = home

    def add(
        self,
        upload: Upload,
        catalogue: Catalogue,
        dictionary_key: str,
        progress: Callable[[Stage, float], object] = lambda stage, share: None,
        lock: AbstractContextManager[object] | None = None,
    ) -> str:
        """Spot its signs, keep it and return its key. If `progress` raises, nothing is kept.

        A recording that is kept already gives that passage, unless the dictionary has changed.
        A caller with threads gives a `lock`, so that two copies sent at once make one passage.
        """
        dictionary, transcriber = catalogue.dictionary, catalogue.transcriber()
        transcriber.prepare()  # an empty dictionary should not wait for tracking
        digest, revision = upload.digest(), dictionary.revision()
        find_earlier = partial(self._find, digest, dictionary.about().name, revision)
        with lock or nullcontext():
            if key := find_earlier():
                return key
        track = upload.as_passage(partial(progress, "tracking"))
        if not track.seen.any() or len(track) < 2:
            raise InputError(
                f"{upload.name}: no signing was found. Use a recording that shows the signer's "
                "face and hands, upright and in good light."
            )
        result = transcriber.spot(track, progress=partial(progress, "spotting"))
        whole, signs = _rounded(track.whole), {}
        for number, sign in enumerate(result.signs):
            start, end = _rounded(Span(max(sign.start, whole.start), min(sign.end, whole.end)))
            signs[str(number)] = replace(sign, start=start, end=end)
        passage = Passage(
            name=upload.name, made=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}",
            dictionary=result.dictionary.name, dictionary_key=dictionary_key,
            language=result.dictionary.language, whole=whole, timed=track.timed,
            untracked=list(map(_rounded, result.untracked)), warnings=result.warnings,
            signs=signs, spotted=signs, digest=digest, revision=revision,
        )  # fmt: skip
        progress("keeping", 0)
        with lock or nullcontext():
            if key := find_earlier():
                return key
            with self._new_folder() as key:
                self._write_all(key, passage, track, upload.video)
                progress("keeping", 1)
        return key

    def read(self, key: str) -> Passage:
        try:
            return Passage.from_json(json.loads((self._folder(key) / SIGNS).read_bytes()))
        except (FileNotFoundError, KeyError, TypeError, ValueError) as error:
            raise SigndexError("this passage is damaged. Delete it, and add it again.") from error

    def track(self, key: str) -> Track:
        return unpack_track((self._folder(key) / TRACK).read_bytes())

    def video(self, key: str) -> Path | None:
        """Its time zero is the passage's start."""
        path = self._folder(key) / VIDEO
        return path if path.is_file() else None

    def figure(self, key: str, span: Span) -> Drawing:
        return draw_figure(self.track(key), span)

    def listing(self) -> PassagesAnswer:
        listed = []
        for key, passage in self._all().items():
            signs = list(passage.signs.values()) if passage else []
            listed.append(
                ListedPassageAnswer(
                    id=key,
                    name=passage.name if passage else None,
                    made=passage.made if passage else None,
                    signs=len(signs),
                    confirmed=sum(bool(sign.confirmed) for sign in signs),
                )
            )
        listed.sort(key=lambda one: one["made"] or "", reverse=True)
        folder = str(self.home.absolute())
        return PassagesAnswer(passages=listed, folder=folder, longest=PASSAGE_LIMIT.seconds)

    def answer(self, key: str, catalogues: Catalogues) -> PassageAnswer:
        passage = self.read(key)
        return PassageAnswer(
            id=key, name=passage.name, dictionary=passage.dictionary,
            dictionary_key=passage.source(catalogues), whole=passage.whole, timed=passage.timed,
            video=bool(self.video(key)), signs=_signs_json(passage.signs),
            untracked=passage.untracked, warnings=passage.warnings,
        )  # fmt: skip

    def candidates(self, key: str, sign: str, catalogues: Catalogues) -> list[SignAnswer]:
        """The entries of a sign's candidates, as far as its dictionary still has them."""
        passage = self.read(key)
        if sign not in passage.signs or (source := passage.source(catalogues)) is None:
            return []
        catalogue = catalogues[source]
        entries = {(entry.gloss, entry.variant): entry for entry in catalogue.dictionary.signs()}
        return [
            catalogue.sign_answer(entry, match.score)
            for match in passage.signs[sign].candidates
            if (entry := entries.get((match.gloss, match.sign.variant)))
        ]

    def put_sign(
        self, key: str, sign: str, edit: TimedSign, catalogues: Catalogues
    ) -> list[TimedSignAnswer]:
        """Change the sign with this id, or add it. Its candidates are found from its span."""
        passage, span = self.read(key), _rounded(edit.span)
        passage.check_room(sign, span)
        known = (*passage.spotted.values(), *passage.signs.values())
        candidates = next((one.candidates for one in known if one.span == span), None)
        if candidates is None and (source := passage.source(catalogues)):
            with suppress(SigndexError):  # a sign may be marked where no hand was tracked
                segment = find_segment(self.track(key), start=span.start, end=span.end)
                result = catalogues[source].searcher().rank(segment, top=CANDIDATES)
                candidates = tuple(result.matches)
        gloss = tidy(edit.gloss or "") or None
        passage.signs[sign] = TimedSign(*span, gloss, candidates or (), edit.confirmed)
        passage.signs = dict(sorted(passage.signs.items(), key=lambda item: item[1].start))
        self._write(key, passage)
        return _signs_json(passage.signs)

    def remove_sign(self, key: str, sign: str) -> list[TimedSignAnswer]:
        passage = self.read(key)
        passage.signs.pop(sign, None)
        self._write(key, passage)
        return _signs_json(passage.signs)

    def delete(self, key: str) -> None:
        shutil.rmtree(self._folder(key))

    def _all(self) -> dict[str, Passage | None]:
        """By key. One that a crash left unreadable is None, so that it can still be deleted."""
        found: dict[str, Passage | None] = {}
        for folder in self.home.glob("*"):
            if _KEY.fullmatch(folder.name):
                found[folder.name] = None
                with suppress(SigndexError):
                    found[folder.name] = self.read(folder.name)
        return found

    def _find(self, digest: str, dictionary: str, revision: str) -> str | None:
        """The key of the one that was spotted in this recording with this very dictionary."""
        for key, one in self._all().items():
            if one and (one.digest, one.dictionary, one.revision) == (digest, dictionary, revision):
                return key
        return None

    @contextmanager
    def _new_folder(self) -> Iterator[str]:
        """Yields its key, and removes it again unless the block succeeds."""
        key = secrets.token_hex(8)
        (self.home / key).mkdir(mode=0o700, parents=True)
        try:
            yield key
        except BaseException:
            shutil.rmtree(self.home / key, ignore_errors=True)
            raise

    def _write_all(self, key: str, passage: Passage, track: Track, video: Path | None) -> None:
        with atomic_write(self._folder(key) / TRACK) as draft:
            draft.write_bytes(pack_track(track))
        if video:
            # Without its digest, one that a crash leaves with no video is never found again.
            self._write(key, replace(passage, digest=""))
            with atomic_write(self._folder(key) / VIDEO) as draft:
                write_clip(video, None, draft)
        self._write(key, passage)

    def _write(self, key: str, passage: Passage) -> None:
        with atomic_write(self._folder(key) / SIGNS) as draft:
            draft.write_text(json.dumps(passage.as_json()), "utf-8")

    def _folder(self, key: str) -> Path:
        if not (_KEY.fullmatch(key) and (self.home / key).is_dir()):
            raise RefusalError(
                "missing", "this passage is not kept here. It may have been deleted."
            )
        return self.home / key


def _signs_json(signs: Mapping[str, TimedSign]) -> list[TimedSignAnswer]:
    """A candidate goes by its name, since a dictionary that is built again numbers signs anew."""
    return [
        TimedSignAnswer(
            id=id_, start=sign.start, end=sign.end, gloss=sign.gloss,
            confirmed=bool(sign.confirmed),
            candidates=[
                MatchAnswer(gloss=one.gloss, variant=one.sign.variant, score=round(one.score, 4))
                for one in sign.candidates
            ],
        )
        for id_, sign in signs.items()
    ]  # fmt: skip


def _signs_from_json(signs: list[TimedSignAnswer]) -> dict[str, TimedSign]:
    def match(stored: MatchAnswer) -> Match:
        name_only = Sign(0, stored["gloss"], stored["variant"], (), {}, (), 0, public=False)
        return Match(name_only, stored["score"])

    return {
        sign["id"]: TimedSign(
            sign["start"], sign["end"], sign["gloss"], tuple(map(match, sign["candidates"])),
            sign["confirmed"],
        )
        for sign in signs
    }  # fmt: skip


def _rounded(span: Span) -> Span:
    return Span(round(span.start, 3), round(span.end, 3))
