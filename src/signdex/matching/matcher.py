"""The one interface behind search, spotting and evaluation, and its scores as probabilities."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from signdex.data import read_constants
from signdex.matching.segment import Segment
from signdex.support.arrays import Bools, Floats, Ints

Describe = Callable[[Segment], NDArray[Any]]
"""Turns an example into an array whose shape and type are the same for every example."""

NEVER = -100.0
"""The log-odds of a sign that could not be compared."""
LEAST_BEST = 0.12
"""The probability that the best sign needs, by itself, to be a close match."""


class Examples(Protocol):
    """The examples of a dictionary, as matchers see them."""

    @property
    def sign_count(self) -> int: ...

    @property
    def signs(self) -> Ints:
        """For each example, the index of its sign."""

    @property
    def all_tracked(self) -> bool:
        """False if some are only stored descriptions, as the built-in dictionary's are."""

    def described(
        self, key: str, describe: Describe, among: Ints | None = None
    ) -> tuple[Ints, NDArray[Any]]:
        """The examples that can be described, by index, and their descriptions stacked.

        `key` names the description and its version, so that it can be cached. An example is
        left out only if it has neither a Track nor a stored description under `key`. With
        `among`, which is in order, only those examples are read.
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

    @property
    def all_tracked(self) -> bool:
        return self.whole.all_tracked

    def described(
        self, key: str, describe: Describe, among: Ints | None = None
    ) -> tuple[Ints, NDArray[Any]]:
        wanted = None if among is None else self.chosen[among]
        indices, descriptions = self.whole.described(key, describe, wanted)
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
    def of(cls, signs: Ints, sign_count: int) -> Coverage:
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


@dataclass(frozen=True)
class Calibration:
    """A softmax over the signs and one more outcome: that the sign is not in the dictionary."""

    sharpness: float
    bar: float
    """The similarity at which the only sign of a dictionary is as likely right as not."""
    crowding: float = 1.0
    """How fast the bar rises with the number of signs, since more will be close by chance."""
    depth_sharpness: float = 0.0
    depth_crowding: float = 0.0
    """How both grow with the examples of each sign, which bring right and wrong signs nearer."""
    deepest: float = 1.0
    """The most examples of each sign that it was fitted to. More count as that many."""
    rivals: float = 0.0
    """Signs that the dictionary lacks, which compete as if it had them."""

    def evidence(self, similarity: Floats, depth: float = 1) -> Floats:
        """The log-odds of each sign against none, from (queries, signs) similarities.

        `depth` is the mean number of examples of a sign.
        """
        deep = math.log(max(min(depth, self.deepest), 1))
        signs = similarity.shape[-1] + self.rivals
        crowd = self.crowding * math.log(signs) + self.depth_crowding * deep
        return (self.sharpness + self.depth_sharpness * deep) * (similarity - self.bar) - crowd


@cache
def fitted(name: str) -> Calibration:
    """Of any score but the encoder's own. `signdex.training.calibration` fits them."""
    return Calibration(**read_constants("calibration")[name])


def nearness(distances: Floats) -> Floats:
    """A similarity from distances of about 1, on which equal ratios are equal steps."""
    return np.asarray(-np.log(distances + 0.02))


def probabilities(evidence: Floats) -> Floats:
    """(queries, signs) What each row lacks of 1 is the probability of no match."""
    odds = np.exp(np.minimum(evidence, 30))
    return np.asarray(odds / (1 + odds.sum(axis=-1, keepdims=True)))


def has_close_match(chances: Floats) -> Bools:
    """Whether the sign is probably there, and not merely a little like many that are."""
    return np.asarray((chances.sum(axis=-1) > 0.5) & (chances.max(axis=-1) >= LEAST_BEST))
