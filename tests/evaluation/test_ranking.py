from dataclasses import replace

import numpy as np

from signdex.evaluation.measures import MISS
from signdex.evaluation.ranking import Labelled, LabelledExamples, Ranker, signer_folds
from signdex.matching.matcher import Scores
from signdex.track import Span
from tests.synthetic import sign_segment

SEGMENT = sign_segment(0)


def at(place):
    return replace(SEGMENT, span=Span(place, place))


def matcher_by_place(described):
    """A matcher for which a segment is a point on a line."""

    def describe(segment):
        described.append(segment)
        return np.array(segment.span.start)

    class Matcher:
        def __init__(self, examples):
            self.examples, self.places = examples, examples.described("place", describe)[1]

        def score(self, segments):
            similarity = np.full(self.examples.sign_count, -np.inf)
            closeness = -np.abs(self.places - segments[0].span.start)
            np.maximum.at(similarity, self.examples.signs, closeness)
            return Scores(similarity[None], similarity[None], np.ones(1, bool), ("a remark",))

    return Matcher


def test_variants_stay_apart_and_also_counts():
    examples = LabelledExamples.of([
        Labelled("big", at(0), "1"), Labelled("big", at(1), "2", also=("large",)),
        Labelled("small", at(2)), Labelled("small", at(3)), Labelled("lost", None),
    ])  # fmt: skip
    ranker = Ranker(matcher_by_place([])(examples), examples.words)
    assert examples.signs.tolist() == [0, 1, 2, 2]
    assert [ranker.rank(gloss, at(0)) for gloss in ("big", "large", "small")] == [1, 2, 3]
    assert ranker.rank("lost", at(0)) == ranker.rank("big", None) == MISS
    assert list(ranker.remarks) == ["a remark"]


def test_a_signer_never_meets_their_own_examples():
    places = {"ana": (0, 10), "ben": (1, 11), "odd": (20, -20)}
    recordings = [
        Labelled(gloss, at(place), signer=signer)
        for signer in places
        for gloss, place in zip("ab", places[signer], strict=True)
    ]
    described = []
    ranks = [
        ranker.rank(recordings[index].gloss, recordings[index].segment)
        for held_out, ranker in signer_folds(recordings, matcher_by_place(described))
        for index in held_out
    ]
    assert ranks == [1, 1, 1, 1, 2, 2]
    assert len(described) == len(recordings)
