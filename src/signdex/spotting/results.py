"""What a spotter is, and what spotting gives its users."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from signdex.dictionary import About, Sign
from signdex.formats.spans import GivenSpan
from signdex.lookup import Match
from signdex.matching.matcher import Examples
from signdex.spotting.tokens import TokenMeasures
from signdex.support.arrays import Floats, Ints
from signdex.track import Span, Track

CANDIDATES = 5

Progress = Callable[[float], object]
"""Is told the share of the work that is done, from 0 to 1."""


def unreported(share: float) -> None:
    """The `Progress` of work that nobody watches."""


@dataclass(frozen=True)
class TimedSign:
    """One sign in continuous signing."""

    start: float
    end: float
    gloss: str | None
    """None for a sign that was seen but not recognised."""
    candidates: tuple[Match, ...]
    """Best first."""
    confirmed: bool | None = None
    """Whether a person has checked the gloss. None unless the sign is in a saved passage."""
    variant: str | None = None
    """Of the gloss, where a person chose it. None stands for that of its best candidate."""
    given: GivenSpan | None = None
    """The user's own span, if this sign was named and not found."""
    measures: TokenMeasures | None = None
    spelled: bool = False
    """Whether it looks like a fingerspelled word, which signdex gives no gloss."""

    @classmethod
    def ranked(
        cls,
        span: Span,
        scores: Floats,
        signs: Sequence[Sign],
        top: int,
        *,
        recognised: bool,
        spelled: bool = False,
    ) -> "TimedSign":
        """From the probability of each of `signs`."""
        best = np.argsort(-scores, kind="stable")[:top]
        candidates = tuple(Match(signs[index], float(scores[index])) for index in best)
        return cls(*span, candidates[0].gloss if recognised else None, candidates, spelled=spelled)

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def gloss_variant(self) -> str:
        if self.variant is not None:
            return self.variant
        return next((one.sign.variant for one in self.candidates if one.gloss == self.gloss), "")

    def as_json(self) -> dict[str, Any]:
        line = (self.given.as_json() if self.given else _times(self.span)) | {"gloss": self.gloss}
        if self.gloss and self.gloss_variant:
            line["variant"] = self.gloss_variant
        if self.spelled:
            line["spelled"] = True
        if self.confirmed is not None:
            line["confirmed"] = self.confirmed
        line["candidates"] = [match.as_json() for match in self.candidates]
        return line | ({"measures": self.measures._asdict()} if self.measures else {})


@dataclass(frozen=True)
class SpotResult:
    """The signs of one recording. Only a batch sets the fields from `error` on."""

    query: str | None
    """The file's name as it was given, or None for a Track."""
    signs: list[TimedSign]
    """In order of time, or in that of the spans that were given."""
    untracked: list[Span]
    """Where tracking failed, so that signs may be missing."""
    timed: bool
    """False if the times are frame numbers."""
    dictionary: About
    method: str
    warnings: tuple[str, ...] = ()
    people: Mapping[str, "SpotResult"] = field(default_factory=dict)
    """Where several signers were followed, the part of each, by their place in the picture."""
    error: str | None = None
    """Why the recording could not be spotted."""
    output: Path | None = None
    """The recording's own file, where the output is a folder."""
    kept: bool = False
    """The same job had made that file already, and it was left as it was."""
    skipped: bool = False
    """The recording was therefore not spotted again, and its signs are only in that file."""
    remarks: tuple[str, ...] = ()
    """About that file, such as that it has been edited."""

    @classmethod
    def joined(cls, people: Mapping[str, "SpotResult"]) -> "SpotResult":
        """One result from that of each signer in a recording."""
        first, *others = parts = people.values()
        if not others:
            return first
        return replace(
            first,
            signs=sorted((sign for one in parts for sign in one.signs), key=lambda s: s.start),
            untracked=sorted(span for one in parts for span in one.untracked),
            warnings=tuple(dict.fromkeys(line for one in parts for line in one.warnings)),
            people=people,
        )

    def as_json(self) -> dict[str, Any]:
        """The line of `signdex spot --json`, which the writers in `formats.transcripts` take."""
        if self.error:
            return {"query": self.query, "error": self.error}
        if self.skipped:
            return {"query": self.query, "warnings": list(self.warnings)}
        line = {
            "query": self.query,
            "signs": [sign.as_json() for sign in self.signs],
            "untracked": [_times(span) for span in self.untracked],
            "unit": "seconds" if self.timed else "frames",
            "method": self.method,
            "dictionary": self.dictionary.name,
            "language": self.dictionary.language or None,
            "warnings": list(self.warnings),
        }
        if parts := {person: result.as_json() for person, result in self.people.items()}:
            line["people"] = list(parts)
            for key in ("signs", "untracked"):
                rows = (row | {"person": who} for who, part in parts.items() for row in part[key])
                line[key] = sorted(rows, key=lambda row: row["start"])
        return line


class NamedExamples(Examples, Protocol):
    """The examples that a spotter is made from."""

    @property
    def entries(self) -> list[Sign]:
        """The sign behind each column of a matcher's scores."""


class Spotter(Protocol):
    def spot(
        self,
        track: Track,
        top: int = CANDIDATES,
        progress: Progress = unreported,
        fineness: float = 0,
    ) -> list[TimedSign]:
        """The signs of `track`, in order and without overlap, each with `top` candidates.

        A `fineness` above 0 asks for more and shorter spans, and one below for fewer.
        """

    def unseen(self, track: Track) -> Ints:
        """The indices of the signs of which it can compare no example with `track`."""


def _times(span: Span) -> dict[str, Any]:
    return {"start": round(span.start, 3), "end": round(span.end, 3)}
