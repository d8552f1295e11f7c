"""Ranking labelled signs that are already in memory, never against their own recordings."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from signdex.dictionary import Dictionary, Sign, Snapshot
from signdex.dictionary.decisions import stored_footage
from signdex.errors import count
from signdex.evaluation.measures import MISS, rank, signs_by_word
from signdex.matching.matcher import Describe, Examples, Matcher, SomeExamples
from signdex.matching.methods import own_models_revision
from signdex.matching.readings import score_query
from signdex.matching.segment import Segment
from signdex.support.arrays import Ints
from signdex.track import Span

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
    entries: list[Sign]
    """A sign's id is its index here."""
    descriptions: dict[tuple[str, Segment], Description] = field(default_factory=dict)

    @classmethod
    def of(cls, examples: Iterable[Labelled], **shared: Any) -> "LabelledExamples":
        segments, signs = [], []
        indices: dict[tuple[str, str], int] = {}
        also: defaultdict[int, set[str]] = defaultdict(set)
        for example in examples:
            if example.segment:
                segments.append(example.segment)
                signs.append(indices.setdefault((example.gloss, example.variant), len(indices)))
                also[signs[-1]].update(example.also)
        counts = Counter(signs)
        entries = [
            Sign(
                sign,
                gloss,
                variant,
                tuple(sorted(also[sign] - {gloss})),
                {},
                (),
                counts[sign],
                True,
            )
            for (gloss, variant), sign in indices.items()
        ]
        return cls(segments, np.array(signs, int), entries, **shared)

    @property
    def sign_count(self) -> int:
        return len(self.entries)

    @cached_property
    def words(self) -> list[set[str]]:
        """Each sign's gloss and `also`."""
        return [{sign.gloss, *sign.also} for sign in self.entries]

    @property
    def all_tracked(self) -> bool:
        return True

    def described(
        self, key: str, describe: Describe, among: Ints | None = None
    ) -> tuple[Ints, Description]:
        indices = np.arange(len(self.segments)) if among is None else among
        segments = [self.segments[index] for index in indices]
        for segment in segments:
            if (key, segment) not in self.descriptions:
                self.descriptions[key, segment] = describe(segment)
        return indices, np.stack([self.descriptions[key, segment] for segment in segments])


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

    @property
    def all_tracked(self) -> bool:
        return self.examples.all_tracked

    def described(
        self, key: str, describe: Describe, among: Ints | None = None
    ) -> tuple[Ints, Description]:
        if among is not None:
            return self.examples.described(key, describe, among)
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
        _, scores = score_query(self._matcher, segment)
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


class OwnRecordings:
    """Which stretch of which file each example is. A file is known by the digest of its content."""

    def __init__(self, examples: Iterable[tuple[int, str, Span]]) -> None:
        self._by_digest: defaultdict[str, list[tuple[int, Span]]] = defaultdict(list)
        for example, digest, span in examples:
            self._by_digest[digest].append((example, span))

    @classmethod
    def of(cls, dictionary: Dictionary) -> "OwnRecordings":
        """By the examples' ids."""
        with dictionary.database.reading() as db:
            stored = stored_footage(db)
        return cls((one.example, one.footage.digest, one.footage.span) for one in stored)

    def within(self, digest: str, part: Span) -> tuple[int, ...]:
        """The examples that overlap `part` of that file, and do not merely touch it."""
        return tuple(
            example
            for example, span in self._by_digest.get(digest, ())
            if span.start < part.end and part.start < span.end
        )


@dataclass(frozen=True)
class OtherExamples(SomeExamples):
    """What is left of a dictionary when a query's own examples are left out."""

    all_entries: Sequence[Sign]

    @classmethod
    def without(
        cls, snapshot: Snapshot, ids: Sequence[int], read_through: Examples | None = None
    ) -> "OtherExamples":
        """`read_through` is a cache of `snapshot`."""
        others = np.flatnonzero(~np.isin(snapshot.example_ids, ids))
        return cls(read_through or snapshot, others, snapshot.entries)

    @property
    def entries(self) -> list[Sign]:
        return [self.all_entries[sign] for sign in self.kept_signs]


def left_out_remarks(
    left_out: Sequence[int], noun: str, dictionary: Dictionary | None = None
) -> list[str]:
    """From the number of examples that were left out for each `noun` of a list."""
    if not (affected := sum(map(bool, left_out))):
        return []
    remarks = [
        f"the dictionary holds the very recording of {count(affected, noun)}. Each was measured "
        "without its own recording, so a sign that has no other example counts as a miss."
    ]
    if dictionary and own_models_revision(dictionary.folder):
        remarks.append(
            "the dictionary's own models may have been trained on those recordings, which makes "
            "the figures too good. Evaluate recordings that it does not hold."
        )
    return remarks
