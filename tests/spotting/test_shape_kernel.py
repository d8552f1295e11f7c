"""The banded warp of drawings against a naive one."""

from functools import cache

import numpy as np
import pytest

from signdex.matching.paths.shapes import _BAND, _WARP_COST, STEPS, warped_costs


def naive(query, example):
    @cache
    def cheapest(i, j):
        if min(i, j) < 0 or abs(i - j) > _BAND:
            return 0 if i == j else np.inf
        cost = ((query[i] - example[j]) ** 2).sum()
        aside = min(cheapest(i - 1, j), cheapest(i, j - 1)) + cost / 2 + _WARP_COST
        return min(cheapest(i - 1, j - 1) + cost, aside)

    return cheapest(STEPS - 1, STEPS - 1) / STEPS


def test_each_query_meets_its_own_shortlist():
    series = np.random.default_rng(0).standard_normal((7, STEPS, 4), np.float32)
    queries, examples, chosen = series[:2], series[2:], np.array([[4, 0, 1], [2, 4, 3]])
    expected = [
        [naive(query, examples[index]) for index in row]
        for query, row in zip(queries, chosen, strict=True)
    ]
    assert warped_costs(queries, examples, chosen) == pytest.approx(np.array(expected), rel=1e-4)
