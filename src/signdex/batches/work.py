"""Spotting one recording of a batch, in whichever process."""

import hashlib
import secrets
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from os import fspath
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from signdex.batches.results import FileResult
from signdex.batches.settings import SpotSettings
from signdex.batches.signers import read_signers
from signdex.dictionary import Dictionary, DictionaryLike, Sign
from signdex.errors import InputError
from signdex.lookup import read_query
from signdex.matching.matcher import Describe, Examples
from signdex.matching.methods import encoder_revision
from signdex.matching.segment import Segment
from signdex.spotting.methods import make_spotter
from signdex.spotting.results import SpotResult, Spotter
from signdex.spotting.transcriber import Transcriber
from signdex.support.arrays import Ints
from signdex.support.progress import progress_bar
from signdex.support.writing import check_new
from signdex.track import Track
from signdex.tracking import TrackingOptions

_transcribers: dict[str, Transcriber] = {}
"""That of the latest Work in this process. A worker is sent its Work anew with each recording."""

CLIP_ID = 0
"""Of the sign that a clip stands for. A dictionary's ids start at 1."""


class Passage(NamedTuple):
    """A recording, with its own start and end in place of the settings' if it has either."""

    query: str
    start: float | None = None
    end: float | None = None


@dataclass(frozen=True)
class Work:
    """What to do with each Passage. It pickles, so workers can be given it."""

    dictionary: Dictionary
    settings: SpotSettings
    clip: tuple[Segment, str] | None = None
    wanted: frozenset[int] = frozenset()
    plot: Path | None = None
    force: bool = False
    """Whether the plot may replace a file."""
    key: str = field(default_factory=secrets.token_hex)

    @classmethod
    def prepare(cls, dictionary: DictionaryLike, settings: SpotSettings) -> "Work":
        """Raises any fault of the dictionary, the gloss or the clip, before the long work."""
        opened = Dictionary.open(dictionary)
        work = cls(opened, settings)
        if settings.sign is not None:
            work = replace(work, wanted=frozenset(s.id for s in opened.called(settings.sign)))
        if (like := settings.like) is not None:
            gloss = "query" if isinstance(like, Track) else Path(fspath(like)).stem
            segment = read_query(like, TrackingOptions(settings.tracker))
            work = replace(work, clip=(segment, gloss), wanted=frozenset([CLIP_ID]))
        work.transcriber().prepare()
        return work

    def fingerprint(self) -> tuple[object, ...]:
        """All that decides a result, other than the recording."""
        opened, clip = self.dictionary, None
        if self.clip:
            segment, gloss = self.clip
            points = b"".join(values.tobytes() for values in segment.track.per_frame().values())
            clip = hashlib.sha256(points).hexdigest(), gloss
        state = opened.about(), opened.revision(), encoder_revision(opened.folder)
        return *state, clip, replace(self.settings, like=None, cache=True)

    def transcriber(self) -> Transcriber:
        if (held := _transcribers.get(self.key)) is None:
            held = (
                ClipTranscriber(self.dictionary, *self.clip)
                if self.clip
                else Transcriber(self.dictionary, self.settings.method, self.settings.features)
            )
            _transcribers.clear()
            _transcribers[self.key] = held
        return held

    def __call__(self, passage: Passage) -> FileResult:
        path, settings = Path(passage.query), self.settings
        if path.is_dir():
            raise InputError(f"{path}: it holds no video, .pose file or hand path. Name another.")
        if (passage.start, passage.end) != (None, None):
            settings = replace(settings, start=passage.start, end=passage.end)
        return self.spot(passage.query, read_signers(path, settings), settings)

    def spot(self, query: str, signers: dict[str, Track], settings: SpotSettings) -> FileResult:
        people = {
            person: replace(self._spot(track, settings, Path(query)), query=query)
            for person, track in signers.items()
        }
        return FileResult(query, people)

    def _spot(self, track: Track, settings: SpotSettings, path: Path) -> SpotResult:
        with progress_bar("Spotting", 1) as bar:
            result = self.transcriber().spot(
                track, top=settings.top, start=settings.start, end=settings.end,
                progress=lambda share: bar.update(share - bar.n),
            )  # fmt: skip
        if self.wanted:
            result = occurrences(result, self.wanted, settings.min_score)
        if self.plot:
            from signdex.spotting.epenthesis.plot import write_height_plot

            check_new(self.plot, self.force)
            write_height_plot(track.during(settings.part), self.plot, result.signs, path.name)
        return result


class ClipTranscriber(Transcriber):
    """Spots with a clip as one more sign. The others show what is only as close as chance."""

    def __init__(self, dictionary: Dictionary, clip: Segment, gloss: str) -> None:
        super().__init__(dictionary)
        examples = dictionary.examples()
        self._signs = [*examples.entries, Sign(CLIP_ID, gloss, "", (), {}, (), 1, public=True)]
        self._spotter = make_spotter(self.method, _WithClip(examples, clip), dictionary.folder)

    def prepare(self) -> tuple[list[Sign], Spotter]:
        return self._signs, self._spotter


@dataclass(frozen=True)
class _WithClip:
    """Implements `Examples`. The clip is the last example, of the last sign."""

    examples: Examples
    clip: Segment

    @property
    def sign_count(self) -> int:
        return self.examples.sign_count + 1

    @property
    def signs(self) -> Ints:
        return np.append(self.examples.signs, self.examples.sign_count)

    def described(self, key: str, describe: Describe) -> tuple[Ints, NDArray[Any]]:
        indices, descriptions = self.examples.described(key, describe)
        rows = [*descriptions, describe(self.clip)]
        return np.append(indices, len(self.examples.signs)), np.stack(rows)


def occurrences(result: SpotResult, wanted: Collection[int], min_score: float) -> SpotResult:
    """The signs that may be one of `wanted`, each with those candidates only."""
    kept = []
    for sign in result.signs:
        matches = tuple(match for match in sign.candidates if match.sign.id in wanted)
        if matches and sum(match.score for match in matches) >= min_score:
            kept.append(replace(sign, gloss=matches[0].gloss, candidates=matches))
    return replace(result, signs=kept)
