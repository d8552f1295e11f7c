from itertools import combinations, pairwise

import numpy as np
import pytest

from signdex.spotting.order import PAUSE, SignOrder, best_sentences
from signdex.support.sequences import best_sequence, chances, regrets, spans_between


def lattice(seed):
    rng = np.random.default_rng(seed)
    starts = np.sort(rng.integers(0, 10, 8))
    return np.stack([starts, starts + rng.integers(1, 5, 8)], axis=1), rng.normal(0.1, 0.3, 8)


def readings(spans):
    for size in range(len(spans) + 1):
        for rows in combinations(range(len(spans)), size):
            if all(spans[a, 1] <= spans[b, 0] for a, b in pairwise(rows)):
                yield list(rows)


@pytest.mark.parametrize("seed", range(10))
def test_the_best_sequence_and_the_regrets_are_those_of_trying_everything(seed):
    spans, gains = lattice(seed)
    totals = [(gains[rows].sum(), rows) for rows in readings(spans)]
    best, rows = max(totals)
    assert best_sequence(spans, gains).tolist() == rows
    through = [max(total for total, rows in totals if row in rows) for row in range(len(spans))]
    assert regrets(spans, gains) == pytest.approx(best - np.array(through))


@pytest.mark.parametrize("seed", range(5))
def test_each_spans_chance_is_that_of_all_the_readings_that_hold_it(seed):
    spans, gains = lattice(seed)
    odds = [(np.exp(5 * gains[rows].sum()), rows) for rows in readings(spans)]
    through = [sum(one for one, rows in odds if row in rows) for row in range(len(spans))]
    assert chances(spans, 5 * gains) == pytest.approx(np.divide(through, sum(o for o, _ in odds)))


@pytest.mark.parametrize("seed", range(10))
def test_the_beam_finds_the_best_sentence(seed):
    nodes, gains = lattice(seed)
    signs = np.random.default_rng(seed).integers(0, 3, len(nodes))
    order = SignOrder([[0, 1, 2], [0, 1], [2, 0]], 3)

    def total(rows):
        words = [PAUSE, PAUSE, *signs[rows], PAUSE] if rows else []
        costs = [
            order.cost((a, b), c) for a, b, c in zip(words, words[1:], words[2:], strict=False)
        ]
        return gains[rows].sum() - 0.1 * sum(costs)

    chosen = best_sentences(nodes / 20, signs[:, None], gains[:, None], order, 0.1)[:, 0].tolist()
    assert total(chosen) == pytest.approx(max(map(total, readings(nodes))))


def test_the_chances_of_the_next_sign_sum_to_one():
    order = SignOrder([[0, 1, 2], [0, 1]], 4)
    chances = np.exp([-order.cost((PAUSE, 0), sign) for sign in (PAUSE, 0, 1, 2, 3)])
    assert chances.sum() == pytest.approx(1)
    assert chances.argmax() == 2


def test_spans_pair_each_start_with_the_ends_in_its_range():
    starts = np.array([0, 4, 9])
    spans = spans_between(starts, np.array([1, 3, 6, 8]), starts + 2, starts + 6)
    assert spans.tolist() == [[0, 3], [0, 6], [4, 6], [4, 8]]
