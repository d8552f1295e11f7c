"""Ranking labelled signs that are already in memory."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from signdex.arrays import Ints
from signdex.evaluation.measures import MISS, rank, signs_by_word
from signdex.matching.matcher import Describe, Examples, Matcher
from signdex.matching.segment import Segment

MakeMatcher = Callable[[Examples], Matcher]
Description = NDArray[Any]
UNSEEN = (
    "this method cannot find some signs of the dictionary, whose examples lack what it compares"
)


@dataclass(frozen=True)
class Labelled:
    """A sign with its label. Without a segment it is a miss as a query, and no example."""

    gloss: str
    segment: Segment | None
    variant: str = ""
    also: tuple[str, ...] = ()
    signer: str = ""
    digest: str = ""
    """Of its file's content, where it has a file."""


@dataclass(frozen=True)
class LabelledExamples:
    """Implements `Examples`. Several of these can share `descriptions`, to make each only once."""

    segments: list[Segment]
    signs: Ints
    words: list[set[str]]
    """Each sign's gloss and `also`."""
    descriptions: dict[tuple[str, Segment], Description] = field(default_factory=dict)

    @classmethod
    def of(cls, examples: Iterable[Labelled], **shared: Any) -> "LabelledExamples":
        segments, signs = [], []
        places: dict[tuple[str, str], int] = {}
        words: dict[int, set[str]] = {}
        for example in examples:
            if example.segment:
                sign = places.setdefault((example.gloss, example.variant), len(places))
                segments.append(example.segment)
                signs.append(sign)
                words.setdefault(sign, {example.gloss}).update(example.also)
        return cls(segments, np.array(signs, int), list(words.values()), **shared)

    @property
    def sign_count(self) -> int:
        return len(self.words)

    def described(self, key: str, describe: Describe) -> tuple[Ints, Description]:
        for segment in self.segments:
            if (key, segment) not in self.descriptions:
                self.descriptions[key, segment] = describe(segment)
        stacked = np.stack([self.descriptions[key, segment] for segment in self.segments])
        return np.arange(len(stacked)), stacked


@dataclass(frozen=True)
class RememberedExamples:
    """Implements `Examples`, and reads each kind of description once for many matchers."""

    examples: Examples
    _read: dict[str, tuple[Ints, Description]] = field(default_factory=dict)

    @property
    def sign_count(self) -> int:
        return self.examples.sign_count

    @property
    def signs(self) -> Ints:
        return self.examples.signs

    def described(self, key: str, describe: Describe) -> tuple[Ints, Description]:
        if key not in self._read:
            self._read[key] = self.examples.described(key, describe)
        return self._read[key]


class Ranker:
    """Gives R(Q) against one dictionary, from its matcher and each sign's gloss and `also`."""

    def __init__(self, matcher: Matcher, words_of_signs: Iterable[Collection[str]]) -> None:
        self._matcher = matcher
        self._correct = signs_by_word(words_of_signs)
        self.remarks: dict[str, None] = {}
        """What the matcher has said so far, each thing once."""

    def knows(self, gloss: str) -> bool:
        return gloss in self._correct

    def rank(self, gloss: str, segment: Segment | None) -> float:
        if segment is None or not self.knows(gloss):
            return MISS
        scores = self._matcher.score([segment])
        self.remarks |= dict.fromkeys(scores.remarks)
        if len(scores.unseen):
            self.remarks[UNSEEN] = None
        return rank(scores.similarity[0], self._correct[gloss])


def signer_folds(
    recordings: Sequence[Labelled], make_matcher: MakeMatcher
) -> Iterator[tuple[list[int], Ranker | None]]:
    """Each signer's recordings, by index, and a Ranker of the others' if any is usable."""
    descriptions: dict[tuple[str, Segment], Description] = {}
    for signer in dict.fromkeys(recording.signer for recording in recordings):
        held_out = [index for index, one in enumerate(recordings) if one.signer == signer]
        others = (one for one in recordings if one.signer != signer)
        examples = LabelledExamples.of(others, descriptions=descriptions)
        yield held_out, Ranker(make_matcher(examples), examples.words) if examples.words else None
