import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signdex.evaluation import measures
from signdex.evaluation.measures import MISS

RANKS = np.array([1, 1, 2, 6, 20, MISS, 1, 10])


def test_rank_is_that_of_the_first_correct_sign():
    similarity = np.array([0.1, 0.9, 0.5, 0.7])
    assert measures.rank(similarity, [1]) == 1
    assert measures.rank(similarity, [0, 2]) == 3
    assert measures.rank(similarity, []) == MISS


def test_ties_and_broken_scores_do_not_flatter():
    assert measures.rank(np.zeros(50), [0]) == 50
    assert measures.rank(np.zeros(50), [0, 1]) == 49
    assert measures.rank(np.full(50, np.nan), [0]) == 50


def test_a_word_leads_to_every_sign_that_bears_it():
    signs = measures.signs_by_word([["big", "large"], ["large", "large"], ["small"]])
    assert signs == {"big": [0], "large": [0, 1], "small": [2]}


def test_known_values():
    mrr = (3 + 1 / 2 + 1 / 6 + 1 / 20 + 1 / 10) / 8
    expected = {"top1": 3 / 8, "top5": 4 / 8, "top10": 6 / 8, "mrr": mrr}
    assert measures.summarise(RANKS) == pytest.approx(expected)
    assert measures.worst_rank(RANKS, 0.75) == 10
    assert measures.average_rank(RANKS, 0.75) == 21 / 6
    assert measures.worst_rank(RANKS, 0.9) == measures.average_rank(RANKS, 0.9) == MISS


@given(st.lists(st.integers(1, 40), min_size=1, max_size=100))
def test_k_inverts_s(ranks):
    ranks = np.array(ranks, float)
    for k in ranks:
        assert measures.worst_rank(ranks, measures.success_rate(ranks, k)) == k
