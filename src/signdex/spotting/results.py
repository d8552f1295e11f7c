"""What a spotter is, and what spotting gives its users."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from signdex.dictionary import About
from signdex.lookup import Match
from signdex.support.arrays import Floats, Ints
from signdex.track import Span, Track

Progress = Callable[[float], object]
"""Is told the share of the work that is done, from 0 to 1."""
CANDIDATES = 5


def unreported(share: float) -> None:
    """The `Progress` of work that nobody watches."""


@dataclass(frozen=True, eq=False)
class Found:
    """One sign in a Track. Its candidates are indices of the signs of some `Examples`."""

    span: Span
    signs: Ints
    """Best first."""
    scores: Floats
    """The probability of each of `signs`."""
    recognised: bool
    """False where the sign is probably none of the candidates."""

    @classmethod
    def ranked(cls, span: Span, scores: Floats, top: int, *, recognised: bool) -> "Found":
        """From a score for every sign."""
        best = np.argsort(-scores, kind="stable")[:top].copy()
        return cls(span, best, scores[best], recognised)


class Spotter(Protocol):
    """Made from `Examples`."""

    def spot(
        self, track: Track, top: int = CANDIDATES, progress: Progress = unreported
    ) -> list[Found]:
        """The signs of `track`, in order and without overlap, each with `top` candidates."""


@runtime_checkable
class Selective(Spotter, Protocol):
    """A spotter that cannot use every kind of example."""

    def unseen(self, track: Track) -> Ints:
        """The signs that it cannot find in `track`, since it can compare none of their examples."""


@dataclass(frozen=True)
class TimedSign:
    start: float
    end: float
    gloss: str | None
    """None for a sign that was seen but not recognised."""
    candidates: tuple[Match, ...]
    """Best first."""

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    def as_json(self) -> dict[str, Any]:
        candidates = [match.as_json() for match in self.candidates]
        return _times(self.span) | {"gloss": self.gloss, "candidates": candidates}


@dataclass(frozen=True)
class SpotResult:
    query: str | None
    """The file's name as it was given, or None for a Track."""
    signs: list[TimedSign]
    untracked: list[Span]
    """Where tracking failed, so that signs may be missing."""
    timed: bool
    """False if the times are frame numbers."""
    dictionary: About
    method: str
    warnings: tuple[str, ...] = ()

    def as_json(self) -> dict[str, Any]:
        return {
            "query": self.query,
            "signs": [sign.as_json() for sign in self.signs],
            "untracked": [_times(span) for span in self.untracked],
            "unit": "seconds" if self.timed else "frames",
            "method": self.method,
            "dictionary": self.dictionary.name,
            "language": self.dictionary.language or None,
            "warnings": list(self.warnings),
        }


def _times(span: Span) -> dict[str, Any]:
    return {"start": round(span.start, 3), "end": round(span.end, 3)}
