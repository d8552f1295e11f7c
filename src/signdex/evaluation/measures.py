"""The measures of "A System for Large Vocabulary Sign Search", section 3.1.

A rank counts from 1. A query that failed, or whose sign is absent, has the rank `MISS`.
"""

import math
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from signdex.arrays import Floats, Ints

MISS = math.inf
TOP = (1, 5, 10)


def rank(similarity: Floats, correct: Ints | Sequence[int]) -> float:
    """R(Q), equation 1: the place of the first correct sign, given each sign's similarity.

    Every wrong sign that ties with it counts as ahead, so equal scores never look like success.
    """
    if not len(correct):
        return MISS
    best = similarity[correct].max()
    return 1.0 + int(np.count_nonzero(~(np.delete(similarity, correct) < best)))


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
