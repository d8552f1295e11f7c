"""The one interface behind search, spotting and evaluation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from signdex.arrays import Bools, Floats, Ints
from signdex.matching.calibration import NEVER, Calibration
from signdex.matching.segment import Segment

Describe = Callable[[Segment], NDArray[Any]]
"""Turns an example into an array whose shape and type are the same for every example."""


class Examples(Protocol):
    """The examples of a dictionary, as matchers see them."""

    @property
    def sign_count(self) -> int: ...

    @property
    def signs(self) -> Ints:
        """For each example, the index of its sign."""

    def described(self, key: str, describe: Describe) -> tuple[Ints, NDArray[Any]]:
        """The examples that can be described, by index, and their descriptions stacked.

        `key` names the description and its version, so that it can be cached. An example is
        left out only if it has neither a Track nor a stored description under `key`.
        """


@dataclass(frozen=True)
class SomeExamples:
    """Implements `Examples`, with only the `chosen` ones and the signs that those are of."""

    whole: Examples
    chosen: Ints
    """Their indices, in order."""

    @cached_property
    def kept_signs(self) -> Ints:
        """For each sign here, its index in `whole`."""
        return np.unique(self.whole.signs[self.chosen])

    @property
    def sign_count(self) -> int:
        return len(self.kept_signs)

    @property
    def signs(self) -> Ints:
        return np.searchsorted(self.kept_signs, self.whole.signs[self.chosen])

    def described(self, key: str, describe: Describe) -> tuple[Ints, NDArray[Any]]:
        indices, descriptions = self.whole.described(key, describe)
        kept = np.isin(indices, self.chosen)
        return np.searchsorted(self.chosen, indices[kept]), descriptions[kept]


@dataclass(frozen=True)
class Coverage:
    """How much of a dictionary a method can compare."""

    unseen: Ints
    """The signs of which it can compare no example."""
    depth: float
    """The mean number of examples of the other signs."""

    @classmethod
    def of(cls, signs: Ints, sign_count: int) -> "Coverage":
        """From the sign of each example that it can compare."""
        unseen = np.setdiff1d(np.arange(sign_count), signs)
        return cls(unseen, len(signs) / max(sign_count - len(unseen), 1))

    def evidence(self, calibration: Calibration, similarity: Floats) -> Floats:
        """The log-odds of each sign against none."""
        evidence = calibration.evidence(similarity, self.depth)
        evidence[..., self.unseen] = NEVER
        return evidence


@dataclass(frozen=True)
class Scores:
    """How well each of some segments matches each sign."""

    similarity: Floats
    """(segments, signs) Ranks the signs, higher first. Finite for every sign."""
    confidence: Floats
    """(segments, signs) The probability of each, in the same order as `similarity`."""
    confident: Bools
    """(segments,) False where the sign is probably not in the dictionary."""
    remarks: tuple[str, ...] = ()
    """What the user should know, such as that only motion could be compared."""
    unseen: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    """The signs that could not be compared at all."""


class Matcher(Protocol):
    """Made from `Examples`. Search scores one segment, and spotting many of one Track."""

    def score(self, segments: Sequence[Segment]) -> Scores: ...
