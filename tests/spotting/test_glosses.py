"""Which spans get a gloss, whether they were found or given."""

from dataclasses import replace

import pytest

import signdex
from signdex.dictionary import Dictionary, Filing
from signdex.matching.segment import Segment
from signdex.spotting.habits import words_of
from signdex.spotting.occurrences import SoughtClip
from signdex.spotting.spotters import BoundarySpotter
from tests.dictionaries import save_sign, segment, small_dictionary
from tests.synthetic import named_sign, path_only, sentence


def test_given_spans_are_named_by_the_rules_of_found_ones(tmp_path):
    dictionary = small_dictionary(tmp_path)
    with dictionary.writing() as writer:
        for variant in "234":
            writer.add_example(Filing("book", variant=variant), segment(0, 0))
        bare = replace(segment(5, 0), track=path_only(segment(5, 0).track))
        writer.add_example(Filing("bare"), bare)
    track, _ = sentence([3, 0, 5, 1], 5)
    found = signdex.spot(track, dictionary)
    given = signdex.spot(track, dictionary, spans=[sign.span for sign in found.signs])
    for result in (found, given):
        assert [sign.gloss for sign in result.signs] == ["friend", "book", "bare", "water"]
        assert result.signs[1].candidates[0].score < 0.3  # Only its variants make it sure.
        assert not result.warnings


def test_a_match_counts_for_less_where_nothing_else_matches(tmp_path):
    transcriber = signdex.Transcriber(small_dictionary(tmp_path, signs=1))
    track, spans = sentence([0, 3, 4, 5, 6, 7, 8], 5)
    alone, amid = (transcriber.name_spans(track, some)[0] for some in (spans[:1], spans))
    assert amid.candidates[0].score < alone.candidates[0].score - 1e-3


def test_glosses_are_one_word_in_any_letter_case():
    assert words_of(named_sign(0, "I")) == words_of(named_sign(1, "ME"))


def test_a_scratch_of_the_head_gets_no_gloss(data):
    assert [sign.gloss for sign in signdex.spot(data / "cases/head-scratch.pose").signs] == [None]


def test_the_name_of_a_sought_clip_changes_only_the_gloss(tmp_path):
    track, _ = sentence([3, 0, 1], 5)
    letter, point = (
        signdex.spot(track, like=save_sign(tmp_path / f"{name}.pose", 0), min_score=0.01).signs
        for name in ("a", "me")
    )
    assert {(sign.gloss, sign.candidates[0].gloss) for sign in letter} == {("a", "a")}
    assert [s.candidates[0].score for s in letter] == [s.candidates[0].score for s in point]


def test_a_sought_clip_keeps_the_habits_of_the_corpus(tmp_path):
    dictionary = Dictionary.create(tmp_path)
    with dictionary.writing() as writer:
        for signer in range(3):
            track, spans = sentence(range(6), signer)
            for sign, span in enumerate(spans):
                writer.add_example(Filing(str(sign)), Segment(track, span.widened(0.2), 2, "right"))
    examples = dictionary.examples()
    margins = BoundarySpotter(examples).boundaries.margins
    with_clip = BoundarySpotter(SoughtClip(segment(0, 0), "clip")(examples))
    assert with_clip.boundaries.margins == pytest.approx(margins)
    assert min(margins) > 0
