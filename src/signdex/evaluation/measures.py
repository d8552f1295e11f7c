"""The measures of look-up, from the search paper's section 3.1, and those of continuous signing.

A rank counts from 1. A query that failed, or whose sign is absent, has the rank `MISS`.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import astuple, dataclass

import numpy as np

from signdex.lookup import Match
from signdex.spotting.results import TimedSign
from signdex.support.arrays import Floats, Ints
from signdex.track import Span

MISS = math.inf
TOP = (1, 5, 10)

LEAST_OVERLAP = 0.5
"""The intersection over union at which two spans are the same segment."""

Rows = Sequence[int]
"""A table of truths, with the columns of each row as the bits of an integer. Whole rows are then
combined at once, which scores hours of signing in a moment."""


def rank(similarity: Floats, correct: Ints | Sequence[int]) -> float:
    """R(Q), equation 1: the place of the first correct sign, given each sign's similarity.

    Every wrong sign that ties with it counts as ahead, so equal scores never look like success.
    """
    if not len(correct):
        return MISS
    best = similarity[correct].max()
    return 1.0 + int(np.count_nonzero(~(np.delete(similarity, correct) < best)))


def clearly_better(gains: Floats) -> bool:
    """Whether the mean of some paired gains is more than its standard error."""
    return len(gains) > 2 and bool(gains.mean() > gains.std(ddof=1) / len(gains) ** 0.5)


def signs_by_word(words_of_signs: Iterable[Collection[str]]) -> dict[str, list[int]]:
    """For each word, the signs that are correct for it, given each sign's gloss and `also`."""
    signs: dict[str, list[int]] = {}
    for index, words in enumerate(words_of_signs):
        for word in set(words):
            signs.setdefault(word, []).append(index)
    return signs


def success_rate(ranks: Floats, k: int) -> float:
    """S(k), equation 3: the share of queries ranked `k` or better."""
    return float(np.mean(ranks <= k))


def worst_rank(ranks: Floats, success: float) -> float:
    """K(s), equation 4: the least k with S(k) >= s, or `MISS` if there is none."""
    # Rounding keeps 0.07 * 100, which is a hair over 7, from asking for an eighth query.
    needed = max(1, math.ceil(round(success * len(ranks), 9)))
    return float(np.sort(ranks)[needed - 1])


def average_rank(ranks: Floats, success: float) -> float:
    """A(s), equation 5: the mean rank of the queries ranked K(s) or better."""
    return float(ranks[ranks <= worst_rank(ranks, success)].mean())


def mean_reciprocal_rank(ranks: Floats) -> float:
    return float(np.mean(1 / ranks))


def summarise(ranks: Floats) -> dict[str, float]:
    """`top1`, `top5`, `top10` and `mrr`, each from 0 to 1."""
    return {f"top{k}": success_rate(ranks, k) for k in TOP} | {"mrr": mean_reciprocal_rank(ranks)}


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
    spotted: Sequence[TimedSign],
    spans: Sequence[Span] | None = None,
    *,
    ordered: bool = True,
) -> Tally:
    """Score one passage. `spans` are its true times, if known. Each sign is matched once.

    A spotted sign without a gloss is no word, but is a segment, and has candidates.
    """
    glossed = [_words(one.candidates[:1]) | {one.gloss} for one in spotted if one.gloss]
    read = _holds(glosses, glossed)
    listed = _holds(glosses, [_words(one.candidates) for one in spotted])
    pairs = _most_pairs_in_order if ordered else _most_pairs
    right = pairs(read)
    edits = _edit_distance(read, len(glossed)) if ordered else max(len(read), len(glossed)) - right
    words = Tally(1, int(edits == 0), len(glosses), len(glossed), right, pairs(listed), edits)
    return words if spans is None else words + tally_segments(spans, [one.span for one in spotted])


def tally_segments(true: Sequence[Span], found: Sequence[Span]) -> Tally:
    """Score times alone, whatever the glosses."""
    first, last = np.reshape(sorted(found), (-1, 2)).T

    def overlapping(start: float, end: float) -> int:
        reach = (end - start) / LEAST_OVERLAP + 1e-6
        near = np.arange(*np.searchsorted(first, [end - reach, start + reach]))
        shared = np.minimum(end, last[near]) - np.maximum(start, first[near])
        union = np.maximum(end, last[near]) - np.minimum(start, first[near])
        return sum(1 << int(column) for column in near[shared >= LEAST_OVERLAP * union - 1e-9])

    same = _most_pairs([overlapping(*span) for span in true])
    return Tally(true_segments=len(true), found_segments=len(found), shared_segments=same)


def fixed_cuts(whole: Span, interval: float) -> list[Span]:
    """The baseline for segments: `whole` cut every `interval`, without looking at it."""
    starts = np.arange(whole.start, whole.end, interval).tolist()
    return [Span(start, min(start + interval, whole.end)) for start in starts]


def _words(matches: Iterable[Match]) -> set[str]:
    return {word for match in matches for word in (match.gloss, *match.also)}


def _holds(glosses: Sequence[str], words: Sequence[Collection[str]]) -> Rows:
    """For each gloss, the spotted signs that have it."""
    columns: defaultdict[str, int] = defaultdict(int)
    for column, those in enumerate(words):
        for word in those:
            columns[word] |= 1 << column
    return [columns[gloss] for gloss in glosses]


def _most_pairs_in_order(same: Rows) -> int:
    """The longest common subsequence. A bit of `level` is 0 where its usual table steps up."""
    level = -1
    for matches in same:
        level = (level + (level & matches)) | (level & ~matches)
    return (~level).bit_count()


def _edit_distance(same: Rows, columns: int) -> int:
    """The fewest substitutions, deletions and insertions, by Myers' bit-vector method.

    `up` and `down` are where the current row of the usual table steps by 1, and `grew` and `shrank`
    where it differs from the row before.
    """
    every = up = (1 << columns) - 1
    down = 0
    for matches in same:
        as_diagonal = (((matches & up) + up) ^ up) | matches | down
        grew = (down | ~(as_diagonal | up)) << 1 | 1
        shrank = (up & as_diagonal) << 1
        up, down = (shrank | ~(as_diagonal | grew)) & every, grew & as_diagonal & every
    return len(same) + up.bit_count() - down.bit_count()


def _most_pairs(same: Rows) -> int:
    """The size of a maximum matching of rows to columns, by shortest augmenting paths."""
    row_of: dict[int, int] = {}
    column_of: dict[int, int] = {}
    taken = hopeless = 0
    for start in range(len(same)):
        queue, reached = [start], hopeless
        reached_from: dict[int, int] = {}
        for row in queue:
            if free := same[row] & ~taken:
                break
            while new := same[row] & ~reached:
                reached |= 1 << (last := new.bit_length() - 1)
                reached_from[last] = row
                queue.append(row_of[last])
        else:
            hopeless = reached  # No later path can lead through these columns either.
            continue
        reached_from[last := free.bit_length() - 1] = row
        taken |= 1 << last
        column: int | None = last
        while column is not None:
            row = row_of[column] = reached_from[column]
            column_of[row], column = column, column_of.get(row)
    return len(row_of)
