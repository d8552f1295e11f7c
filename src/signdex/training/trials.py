"""Labelled queries or passages, together with the dictionary that they are tried against."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np

from signdex.evaluation.measures import Tally, summarise, tally
from signdex.evaluation.ranking import Labelled, LabelledExamples, MakeMatcher, Ranker
from signdex.matching.learned import Encoder, LearnedMatcher
from signdex.matching.segment import Segment
from signdex.matching.span import find_segment
from signdex.spotting.results import NamedExamples, Spotter, TimedSign
from signdex.support.arrays import Bools, Floats
from signdex.track import Span, Track

Item = TypeVar("Item")

MEASURES = ["top-1", "top-5", "top-10", "MRR"]


@dataclass(frozen=True)
class LabelledClip(Labelled):
    """A sign from one of the data sets."""

    row: Mapping[str, str] = field(default_factory=dict)
    """Its row of WLASL's `clips.csv`, where it has one."""
    file: Path | None = None


Groups = Mapping[str, Sequence[LabelledClip]]
"""Clips of the same signs, in groups that share no signer."""


@dataclass(frozen=True)
class Trial:
    """Queries against a dictionary. A recording without a sign is a miss, or is no example."""

    queries: Sequence[Labelled]
    dictionary: Sequence[Labelled]

    @classmethod
    def fold(cls, groups: Groups, test: str) -> "Trial":
        """One group's clips against those of the other groups."""
        return cls(groups[test], [clip for name in groups if name != test for clip in groups[name]])

    @cached_property
    def examples(self) -> LabelledExamples:
        return LabelledExamples.of(self.dictionary)

    @property
    def segments(self) -> list[Segment]:
        """Of the queries that have one."""
        return [query.segment for query in self.queries if query.segment]

    def ranks(self, make_matcher: MakeMatcher) -> Floats:
        ranker = Ranker(make_matcher(self.examples), self.examples.words)
        return np.array([ranker.rank(query.gloss, query.segment) for query in self.queries])

    def sampled(self, most: int) -> "Trial":
        """With up to so many random queries, all of which can be found."""
        known = {example.gloss for example in self.dictionary if example.segment}
        queries = [query for query in self.queries if query.segment and query.gloss in known]
        return replace(self, queries=shuffled(queries)[:most])

    def with_depth(self, depth: int, *, by_other_signers: bool = False) -> "Trial":
        """With up to so many random examples of each gloss, and no variants."""
        kept: dict[str, dict[object, Labelled]] = {}
        for index, example in enumerate(shuffled(self.dictionary)):
            if len(chosen := kept.setdefault(example.gloss, {})) < depth:
                key = example.signer if by_other_signers else index
                chosen.setdefault(key, replace(example, variant=""))
        return replace(self, dictionary=[one for some in kept.values() for one in some.values()])

    def similarities(self, encoder: Encoder) -> tuple[Floats, Bools]:
        """(queries, signs) What the encoder's calibration reads, and which signs are right."""
        matcher = LearnedMatcher(self.examples, encoder)
        evidence = matcher.score(self.segments).similarity
        offset = matcher.calibration.evidence(np.zeros_like(evidence))
        right = answers([query.gloss for query in self.queries if query.segment], self.examples)
        return (evidence - offset) / encoder.calibration.sharpness, right


def measures(ranks: Floats) -> list[str]:
    """The cells under `MEASURES`."""
    *rates, reciprocal = summarise(ranks).values()
    return [*(f"{rate:.1%}" for rate in rates), f"{reciprocal:.3f}"]


def answers(glosses: Iterable[str], examples: LabelledExamples) -> Bools:
    """(glosses, signs) Whether each sign is a right answer."""
    return np.array([[gloss in words for words in examples.words] for gloss in glosses])


def drawn(similarity: Floats, right: Bools, size: int, *, present: bool) -> tuple[Floats, Bools]:
    """For each query, `size` random signs: with its own among them, or without any right one."""
    order = np.random.default_rng(size).random(right.shape) + (-1 if present else 1) * right
    chosen = np.argsort(order, axis=1)[:, :size]
    return np.take_along_axis(similarity, chosen, 1), np.take_along_axis(right, chosen, 1)


def shuffled(items: Sequence[Item], seed: int = 0) -> list[Item]:
    return [items[index] for index in np.random.default_rng(seed).permutation(len(items))]


def as_path(sign: Segment, *, face: bool = True, timed: bool = True) -> Segment:
    """What a hand-path file would keep of a sign. With less than all, it holds only the span."""
    track = sign.track if face and timed else sign.track.during(sign.span)
    path = Track.build(
        track.times,
        centres=track.centres,
        nose=track.nose if face else None,
        face_size=track.face_size if face else None,
    )
    if face and timed:
        return replace(sign, track=path)
    if not timed:
        path = replace(path, times=np.arange(float(len(path))), timed=False)
    return replace(sign, track=path, span=path.whole, span_found=False)


@dataclass(frozen=True)
class LabelledPassage:
    track: Track
    glosses: Sequence[str]
    spans: Sequence[Span] = ()
    """Of each gloss, if they are known."""
    signer: str = ""

    def signed_at(self, span: Span) -> str:
        """The gloss that fills most of `span`, or none if no sign reaches into it."""
        shared = [min(span.end, true.end) - max(span.start, true.start) for true in self.spans]
        return self.glosses[int(np.argmax(shared))] if max(shared) > 0 else ""


def signs_in(passages: Iterable[LabelledPassage]) -> LabelledExamples:
    return LabelledExamples.of(
        Labelled(gloss, find_segment(passage.track, start=span.start, end=span.end))
        for passage in passages
        for gloss, span in zip(passage.glosses, passage.spans, strict=True)
    )


def passage_folds(
    passages: Sequence[LabelledPassage], count: int
) -> Iterator[tuple[Sequence[LabelledPassage], LabelledExamples]]:
    """Each of `count` parts of timed passages, and the signs of the other parts."""
    for fold in range(count):
        others = (one for index, one in enumerate(passages) if index % count != fold)
        yield passages[fold::count], signs_in(others)


@dataclass(frozen=True)
class SpottingTrial:
    """Passages, and the dictionary that they are read with."""

    passages: Sequence[LabelledPassage]
    examples: NamedExamples
    ordered: bool = True

    def run(self, spotter: Spotter) -> Tally:
        return self.score([spotter.spot(passage.track) for passage in self.passages])

    def score(self, readings: Sequence[Sequence[TimedSign]]) -> Tally:
        tallies = (
            tally(passage.glosses, found, passage.spans or None, ordered=self.ordered)
            for passage, found in zip(self.passages, readings, strict=True)
        )
        return sum(tallies, Tally())

    def count_error(self, readings: Sequence[Sequence[TimedSign]]) -> float:
        """The difference between spans and glosses in each passage, summed, over all glosses."""
        counts = np.array([len(passage.glosses) for passage in self.passages])
        return float(np.abs(counts - list(map(len, readings))).sum() / counts.sum())
