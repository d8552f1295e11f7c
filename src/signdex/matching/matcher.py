"""The one interface behind search, spotting and evaluation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from numpy.typing import NDArray

from signdex.arrays import Bools, Floats, Ints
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
class Scores:
    """How well each of some segments matches each sign."""

    similarity: Floats
    """(segments, signs) Ranks the signs, higher first. Finite for every sign."""
    confidence: Floats
    """(segments, signs) From 0 to 1, in the same order as `similarity`. Users see this one."""
    confident: Bools
    """(segments,) False where the sign is probably not in the dictionary."""
    remarks: tuple[str, ...] = ()
    """What the user should know, such as that only motion could be compared."""


class Matcher(Protocol):
    """Made from `Examples`. Search scores one segment, and spotting many of one Track."""

    def score(self, segments: Sequence[Segment]) -> Scores: ...
