"""The real recordings that scores are calibrated on, and the other ones that test them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.common import data, wlasl_clips
from benchmarks.leaving_out import first_per_gloss
from benchmarks.numerals import TEST_WRITERS, isolated
from benchmarks.spotting_sets import Passage
from signdex.evaluation.ranking import Labelled
from signdex.formats.lists import read_list
from signdex.lookup import read_query
from signdex.track import Span
from signdex.training.wlasl import labelled
from tests.synthetic import path_only

QUERY_WRITERS = ("ilspE", "ilspF", "ilspG", "madlab4", "madlab5", "madlab6")


@dataclass(frozen=True)
class Pool:
    """Queries, and examples of their signs by other people."""

    queries: Sequence[Labelled]
    examples: Sequence[Labelled]

    @classmethod
    def of(cls, queries: Iterable[Labelled], examples: Sequence[Labelled], most: int) -> "Pool":
        known = {example.gloss for example in examples}
        queries = [query for query in queries if query.gloss in known]
        return cls(shuffled(queries)[:most], examples)

    def with_depth(self, depth: int) -> "Pool":
        """With up to so many examples of each sign."""
        apart = [replace(one, signer=str(at), variant="") for at, one in enumerate(self.examples)]
        return replace(self, examples=first_per_gloss(apart, depth))


def shuffled(some: Sequence, seed: int = 0) -> list:
    return [some[index] for index in np.random.default_rng(seed).permutation(len(some))]


def wlasl(*, test: bool, words: int = 500, queries: int = 400) -> Pool:
    """Group B among the others, or else group A among the others within the training rows."""
    clips = [clip for clip in wlasl_clips() if test or clip.row["train"] == "1"]
    chosen = set(
        shuffled(sorted({c.row["gloss"] for c in clips if c.row["benchmark"] == "1"}))[:words]
    )
    clips, group = [c for c in clips if c.row["gloss"] in chosen], "B" if test else "A"
    return Pool.of(
        labelled(clip for clip in clips if clip.row["group"] == group),
        labelled(clip for clip in clips if clip.row["group"] != group),
        queries,
    )


def digits(*, test: bool, queries: int = 300) -> Pool:
    """The test writers are in no part of the pool that is fitted to."""
    writers = TEST_WRITERS if test else QUERY_WRITERS
    examples = [one for one in isolated() if one.signer not in (*TEST_WRITERS, *writers)]
    return Pool.of((one for one in isolated() if one.signer in writers), examples, queries)


def as_path(one: Labelled, *, face: bool = True, timed: bool = True) -> Labelled:
    """What a hand-path file would keep of a sign."""
    sign = one.segment
    if face and timed:
        return replace(one, segment=replace(sign, track=path_only(sign.track)))
    track = path_only(sign.track.during(sign.span), face=face, timed=timed)
    return replace(one, segment=replace(sign, track=track, span=track.whole, span_found=False))


def signed_at(passage: Passage, span: Span) -> str:
    """The gloss that fills most of `span`, or none if no sign reaches into it."""
    shared = [min(span.end, true.end) - max(span.start, true.start) for true in passage.spans]
    return passage.glosses[int(np.argmax(shared))] if max(shared) > 0 else ""


def isl(name: str) -> list[Labelled]:
    """Only ever for testing."""
    return [Labelled(row.gloss, read_query(row.file)) for row in read_list(data(f"isl/{name}.csv"))]
