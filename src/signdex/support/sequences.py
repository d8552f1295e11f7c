"""Choosing the best sequence of spans.

A span runs between two times, or two nodes numbered in order of time. Its gain is how much
better it is to take it than to leave it out. Spans may touch but not overlap.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from signdex.support.arrays import Floats, Ints


def best_sequence(spans: Ints | Floats, gains: Floats) -> Ints:
    """The rows of (count, 2) `spans` whose gains sum highest, in order."""
    order, totals, earlier = _forward(spans, gains)
    chosen = []
    rank = len(order)
    while rank:
        if totals[rank] > totals[rank - 1]:
            chosen.append(order[rank - 1])
            rank = earlier[rank - 1]
        else:
            rank -= 1
    return np.array(chosen[::-1], np.intp)


def regrets(spans: Ints | Floats, gains: Floats) -> Floats:
    """For each span, how far the best sequence that holds it falls short of the best of all."""
    return _shortfalls(spans, gains, max)


def chances(spans: Ints | Floats, gains: Floats) -> Floats:
    """For each span, the probability of the sequences that hold it, if gains are log-odds."""
    return np.asarray(np.exp(-_shortfalls(spans, gains, _log_add)))


def _shortfalls(
    spans: Ints | Floats, gains: Floats, either: Callable[[float, float], float]
) -> Floats:
    through = gains.astype(np.float64)
    for directed in (spans, -spans[:, ::-1]):
        order, totals, earlier = _forward(directed, gains, either)
        through[order] += totals[earlier]
    return np.asarray(totals[-1] - through)


def _log_add(one: float, other: float) -> float:
    return max(one, other) + math.log1p(math.exp(-abs(one - other)))


def _forward(
    spans: Ints | Floats, gains: Floats, either: Callable[[float, float], float] = max
) -> tuple[Ints, Floats, Ints]:
    """The spans by their ends, the best total of the first n, and how many precede each."""
    order = np.argsort(spans[:, 1], kind="stable")
    earlier = np.searchsorted(spans[order, 1], spans[order, 0], side="right")
    totals = [0.0]
    for before, gain in zip(earlier.tolist(), gains[order].tolist(), strict=True):
        totals.append(either(totals[-1], totals[before] + gain))
    return order, np.array(totals), earlier


def spans_between(starts: Ints, ends: Ints, earliest: Floats, latest: Floats) -> Ints:
    """(count, 2) Each of `starts` with each of the sorted `ends` that lies in its own range."""
    low, high = np.searchsorted(ends, earliest), np.searchsorted(ends, latest, side="right")
    counts = np.maximum(high - low, 0)
    within = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return np.stack([np.repeat(starts, counts), ends[np.repeat(low, counts) + within]], axis=1)


def batches(count: int, size: int = 1000) -> Iterator[slice]:
    """Rows in runs that are small enough to be scored against a whole dictionary at once."""
    return (slice(first, min(first + size, count)) for first in range(0, count, size))
