"""Measures for continuous signing: what was spotted, against what was signed."""

from collections.abc import Collection, Sequence
from dataclasses import astuple, dataclass

import numpy as np

from signdex.arrays import Bools
from signdex.track import Span

LEAST_OVERLAP = 0.5
"""The intersection over union at which two spans are the same segment."""


@dataclass(frozen=True)
class Spotted:
    """One sign as a spotter gave it."""

    span: Span
    words: Collection[str]
    """The gloss and `also` of the sign it was read as. Empty if it was not recognised."""
    candidates: Collection[str] = ()
    """The same of all its candidates together."""


@dataclass(frozen=True)
class Tally:
    """Counts over any number of passages. Add them with `+`, or `sum(tallies, Tally())`."""

    passages: int = 0
    exact: int = 0
    """Passages whose glosses were all read, in order, with no other gloss."""
    signs: int = 0
    glossed: int = 0
    """Spotted signs that were given a gloss."""
    right: int = 0
    shortlisted: int = 0
    """Signs that are among the candidates of a spotted sign of their own."""
    edits: int = 0
    true_segments: int = 0
    found_segments: int = 0
    shared_segments: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def measures(self) -> dict[str, float]:
        """Shares from 0, each where it is defined. The spotting rate is the recall of signs."""
        segments = self.true_segments + self.found_segments
        shares = {
            "spotting_rate": (self.right, self.signs),
            "precision": (self.right, max(self.glossed, 1)),
            "in_candidates": (self.shortlisted, self.signs),
            "word_error_rate": (self.edits, self.signs),
            "exact": (self.exact, self.passages),
            "segment_f1": (2 * self.shared_segments, segments),
        }
        return {name: part / whole for name, (part, whole) in shares.items() if whole}


def tally(
    glosses: Sequence[str],
    spotted: Sequence[Spotted],
    spans: Sequence[Span] | None = None,
    *,
    ordered: bool = True,
) -> Tally:
    """Score one passage. `spans` are its true times, if known. Each sign is matched once.

    A spotted sign without a gloss is no word, but is a segment, and has candidates.
    """
    read = _holds(glosses, [one.words for one in spotted if one.words])
    listed = _holds(glosses, [one.candidates for one in spotted])
    pairs = _most_pairs_in_order if ordered else _most_pairs
    right = pairs(read)
    edits = _edit_distance(read) if ordered else max(read.shape) - right
    words = Tally(1, int(edits == 0), len(glosses), read.shape[1], right, pairs(listed), edits)
    return words if spans is None else words + tally_segments(spans, [one.span for one in spotted])


def tally_segments(true: Sequence[Span], found: Sequence[Span]) -> Tally:
    """Score times alone, whatever the glosses."""
    starts, ends = np.reshape(true, (-1, 1, 2)).T.swapaxes(1, 2)
    first, last = np.reshape(found, (-1, 2)).T
    shared = np.minimum(ends, last) - np.maximum(starts, first)
    union = np.maximum(ends, last) - np.minimum(starts, first)
    same = _most_pairs(shared >= LEAST_OVERLAP * union - 1e-9)
    return Tally(true_segments=len(true), found_segments=len(found), shared_segments=same)


def fixed_cuts(whole: Span, interval: float) -> list[Span]:
    """The baseline for segments: `whole` cut every `interval`, without looking at it."""
    starts = np.arange(whole.start, whole.end, interval).tolist()
    return [Span(start, min(start + interval, whole.end)) for start in starts]


def _holds(glosses: Sequence[str], words: Sequence[Collection[str]]) -> Bools:
    """(glosses, spotted signs)"""
    table = [[gloss in those for those in words] for gloss in glosses]
    return np.array(table, bool).reshape(len(glosses), len(words))


def _most_pairs_in_order(same: Bools) -> int:
    """The longest common subsequence."""
    row = np.zeros(same.shape[1] + 1, int)
    for matches in same:
        row[1:] = np.maximum.accumulate(np.maximum(row[1:], row[:-1] + matches))
    return int(row[-1])


def _edit_distance(same: Bools) -> int:
    """The fewest substitutions, deletions and insertions."""
    insertions = row = np.arange(same.shape[1] + 1)
    for matches in same:
        row = np.append(row[0] + 1, np.minimum(row[1:] + 1, row[:-1] + ~matches))
        row = np.minimum.accumulate(row - insertions) + insertions
    return int(row[-1])


def _most_pairs(same: Bools) -> int:
    """The size of a maximum matching of rows to columns, by shortest augmenting paths."""
    options = [np.flatnonzero(row).tolist() for row in same]
    row_of: dict[int, int] = {}
    column_of: dict[int, int] = {}
    for start in range(len(options)):
        queue, free = [start], None
        reached_from: dict[int, int] = {}
        for row in queue:
            reached = [column for column in options[row] if column not in reached_from]
            reached_from |= dict.fromkeys(reached, row)
            free = next((column for column in reached if column not in row_of), None)
            if free is not None:
                break
            queue += [row_of[column] for column in reached]
        while free is not None:
            row = row_of[free] = reached_from[free]
            column_of[row], free = free, column_of.get(row)
    return len(row_of)
