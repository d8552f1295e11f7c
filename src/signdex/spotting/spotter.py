"""The one interface behind every way of spotting."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from signdex.arrays import Floats, Ints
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
