from dataclasses import replace

import numpy as np
import pytest

from signdex import Dictionary, Searcher
from signdex.matching.learned import LearnedMatcher, shipped_encoder
from signdex.matching.learned import matcher as learned
from signdex.matching.learned.parts import COMMON_PART, Parts, parts_of
from signdex.matching.segment import Segment
from signdex.support.arrays import unit
from signdex.track import Span
from tests.dictionaries import segment, small_dictionary
from tests.synthetic import ExampleList, sentence


def compound(indices, signer=0):
    track, spans = sentence(indices, signer)
    return Segment(track, Span(spans[0].start, spans[-1].end), 1, "right")


def test_the_similarity_equals_a_loop_over_parts():
    rng = np.random.default_rng(0)
    query = Parts(unit(rng.normal(size=(4, 8))), rng.normal(0, 0.1, 4))
    examples = Parts(unit(rng.normal(size=(5, 3, 8))), rng.normal(0, 0.1, (5, 3)))
    for index, fast in enumerate(query.similarity(examples)):
        theirs = list(zip(examples.embeddings[index], examples.commonness[index], strict=True))
        pairs = np.array([
            [ours @ part - COMMON_PART * (own + other) for part, other in theirs]
            for ours, own in zip(query.embeddings, query.commonness, strict=True)
        ])  # fmt: skip
        assert fast == pytest.approx(
            (np.mean([*map(max, pairs)]) + np.mean([*map(max, pairs.T)])) / 2
        )


def test_a_compound_in_another_order_is_nearer_by_parts_than_as_a_whole():
    examples = ExampleList([compound([0, 1]), compound([3, 4]), segment(6)], np.arange(3))
    by_parts, as_wholes = (
        LearnedMatcher(replace(examples, all_tracked=tracked)).score([compound([1, 0], 1)])
        for tracked in (True, False)
    )
    assert by_parts.similarity[0].argmax() == 0
    assert by_parts.confidence[0, 0] > as_wholes.confidence[0, 0]
    assert by_parts.confidence.sum() == pytest.approx(as_wholes.confidence.sum(), abs=1e-4)


def test_a_few_examples_are_read_as_all_of_them_are(tmp_path):
    examples, chosen = small_dictionary(tmp_path, signs=5).examples(), np.array([1, 3])
    few = parts_of(examples, shipped_encoder(), chosen)  # before anything is cached
    every = parts_of(examples, shipped_encoder())
    for parts in (few, parts_of(examples, shipped_encoder(), chosen)):
        np.testing.assert_array_equal(parts.embeddings, every.embeddings[chosen])


def test_a_short_list_finds_the_sign_among_many_examples(tmp_path, monkeypatch):
    monkeypatch.setattr(learned, "SHORTLIST", 2)
    monkeypatch.setattr(learned, "NEAREST_EXAMPLES", 1)
    searcher = Searcher(small_dictionary(tmp_path, signs=4, signers=(0, 2)))
    assert [searcher.rank(segment(sign, 1)).sign_ids[0] for sign in range(4)] == [1, 2, 3, 4]


def test_the_built_in_dictionarys_figures_have_no_say_in_ranking():
    assert not Dictionary.open().examples().all_tracked
