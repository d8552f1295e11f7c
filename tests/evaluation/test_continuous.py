from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from signdex.evaluation.measures import Tally, fixed_cuts, tally, tally_segments
from signdex.lookup import Match
from signdex.spotting.results import TimedSign
from signdex.track import Span
from tests.synthetic import named_sign


def match(word):
    """Each letter is a word for the one sign."""
    return Match(replace(named_sign(0, word[:1]), also=tuple(word[1:])), 0.5)


def read(*words):
    words = ["".join(word) for word in words]
    return [TimedSign(at, at + 1, one[:1] or None, (match(one),)) for at, one in enumerate(words)]


def test_a_substitution_and_an_insertion():
    measures = tally("abc", read("a", "x", "c", "y")).measures()
    assert measures == pytest.approx(
        {"spotting_rate": 2 / 3, "precision": 1 / 2, "in_candidates": 2 / 3,
         "word_error_rate": 2 / 3, "exact": 0}
    )  # fmt: skip


def test_order_counts_only_when_asked():
    assert tally("abc", read("c", "b", "a")).right == 1
    assert tally("abc", read("c", "b", "a"), ordered=False).exact == 1


def test_a_sign_without_a_gloss_is_a_segment_with_candidates_but_no_word():
    counts = tally("a", [TimedSign(0, 1, None, (match("b"), match("a")))], [Span(0, 1)])
    assert (counts.glossed, counts.right, counts.shortlisted) == (0, 0, 1)
    assert counts.measures()["segment_f1"] == 1


def test_nothing_spotted_scores_zero():
    measures = (Tally() + tally("ab", [], [Span(0, 1), Span(1, 2)])).measures()
    assert measures["word_error_rate"] == 1
    assert measures["precision"] == measures["segment_f1"] == 0


def test_a_segment_needs_half_the_union_and_is_matched_once():
    assert tally_segments([Span(0, 2)], [Span(0, 1), Span(1, 2)]).shared_segments == 1
    assert tally_segments([Span(0, 2)], [Span(0, 0.9), Span(5, 6)]).shared_segments == 0
    assert fixed_cuts(Span(1, 3.5), 1) == [(1, 2), (2, 3), (3, 3.5)]


def naive_edits(glosses, words):
    if not glosses or not words:
        return len(glosses) + len(words)
    return min(
        naive_edits(glosses[1:], words[1:]) + (glosses[0] not in words[0]),
        naive_edits(glosses[1:], words) + 1,
        naive_edits(glosses, words[1:]) + 1,
    )


def test_counts_agree_with_trying_everything():
    rng = np.random.default_rng(0)
    for _ in range(60):
        glosses = list(rng.choice(list("abcd"), 4))
        words = ["".join(rng.choice(list("abcde"), 2)) for _ in range(5)]
        assert tally(glosses, read(*words)).edits == naive_edits(glosses, words)
        most = max(sum(map(str.__contains__, order, glosses)) for order in permutations(words))
        assert tally(glosses, read(*words), ordered=False).right == most
