"""What spotting gives its users."""

from dataclasses import dataclass
from typing import Any

from signdex.dictionary import About
from signdex.searching import Match
from signdex.track import Span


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
