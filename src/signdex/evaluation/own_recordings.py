"""Keeping a query's own recording out of the dictionary that it is measured against."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from signdex.dictionary import Dictionary, Snapshot
from signdex.dictionary.decisions import stored_footage
from signdex.matching.matcher import Examples, SomeExamples
from signdex.messages import count
from signdex.methods import encoder_revision
from signdex.track import Span


class Recordings:
    """Which stretch of which file each example is. A file is known by the digest of its content."""

    def __init__(self, examples: Iterable[tuple[int, str, Span]]) -> None:
        self._by_digest: defaultdict[str, list[tuple[int, Span]]] = defaultdict(list)
        for example, digest, span in examples:
            self._by_digest[digest].append((example, span))

    @classmethod
    def of(cls, dictionary: Dictionary) -> "Recordings":
        """By the examples' ids."""
        with dictionary.database.reading() as db:
            held = stored_footage(db)
        return cls((one.example, one.footage.digest, one.footage.span) for one in held)

    def within(self, digest: str, part: Span) -> tuple[int, ...]:
        """The examples that overlap `part` of that file, and do not merely touch it."""
        return tuple(
            example
            for example, span in self._by_digest.get(digest, ())
            if span.start < part.end and part.start < span.end
        )


def without(
    snapshot: Snapshot, ids: Sequence[int], read_through: Examples | None = None
) -> SomeExamples:
    """All the other examples. `read_through` is a cache of `snapshot`."""
    others = np.flatnonzero(~np.isin(snapshot.example_ids, ids))
    return SomeExamples(read_through or snapshot, others)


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
    if dictionary and encoder_revision(dictionary.folder):
        remarks.append(
            "the dictionary's own encoder may have been trained on those recordings, which makes "
            "the figures too good. Evaluate recordings that it does not hold."
        )
    return remarks
