"""Dictionaries of a chosen size, with and without the query's sign."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from signdex.evaluation.ranking import Labelled, LabelledExamples
from signdex.matching.learned import Encoder, LearnedMatcher
from signdex.support.arrays import Bools, Floats

ABSENT_SHARE = 0.35
"""Calibrations assume that so many queries are of a sign that the dictionary lacks."""


def similarities(
    encoder: Encoder, queries: Sequence[Labelled], dictionary: Sequence[Labelled]
) -> tuple[Floats, Bools]:
    """(queries, signs) The similarity to each gloss, and whether that gloss is a right answer."""
    examples = LabelledExamples.of(replace(example, variant="") for example in dictionary)
    evidence = LearnedMatcher(examples, encoder).score([q.segment for q in queries]).similarity
    right = np.array([[q.gloss in words for words in examples.words] for q in queries])
    fitted = encoder.calibration
    return (evidence - fitted.evidence(np.zeros_like(evidence))) / fitted.sharpness, right


def drawn(similarity: Floats, right: Bools, size: int, *, present: bool) -> tuple[Floats, Bools]:
    """For each query, `size` random signs: with its own among them, or without any right one."""
    order = np.random.default_rng(size).random(right.shape) + (-1 if present else 1) * right
    chosen = np.argsort(order, axis=1)[:, :size]
    return np.take_along_axis(similarity, chosen, 1), np.take_along_axis(right, chosen, 1)


def first_per_gloss(examples: Sequence[Labelled], count: int) -> list[Labelled]:
    """Up to `count` random examples of each gloss, by different signers."""
    kept: dict[str, dict[str, Labelled]] = {}
    for index in np.random.default_rng(0).permutation(len(examples)):
        example = examples[index]
        if len(signers := kept.setdefault(example.gloss, {})) < count:
            signers.setdefault(example.signer, example)
    return [example for signers in kept.values() for example in signers.values()]
