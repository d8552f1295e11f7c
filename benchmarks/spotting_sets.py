"""The continuous recordings and the dictionaries that the spotting benchmarks share."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, islice

import numpy as np

from benchmarks.common import data, tracks_of, wlasl_clips
from signdex.dictionary import Dictionary
from signdex.evaluation.measures import Tally, tally
from signdex.evaluation.ranking import Labelled, LabelledExamples
from signdex.formats.lists import read_list
from signdex.formats.paths import read_hand_path
from signdex.matching.matcher import Examples
from signdex.matching.span import find_segment
from signdex.spotting.results import Spotter, TimedSign
from signdex.track import Span, Track
from signdex.training.boundaries import citations_by_signer, sentences


@dataclass(frozen=True)
class Passage:
    track: Track
    glosses: Sequence[str]
    spans: Sequence[Span] | None = None


@dataclass(frozen=True)
class Test:
    """Passages, and the dictionary that they are read with."""

    passages: Sequence[Passage]
    examples: Examples
    words: Sequence[Collection[str]]
    """Each sign's gloss and `also`."""
    ordered: bool = True

    @classmethod
    def of(cls, passages: Sequence[Passage], signs: Iterable[Labelled], **more: bool) -> "Test":
        examples = LabelledExamples.of(signs)
        return cls(passages, examples, examples.words, **more)

    def run(self, spotter: Spotter) -> Tally:
        return self.score([spotter.spot(passage.track) for passage in self.passages])

    def score(self, readings: Sequence[Sequence[TimedSign]]) -> Tally:
        tallies = (
            tally(one.glosses, found, one.spans, ordered=self.ordered)
            for one, found in zip(self.passages, readings, strict=True)
        )
        return sum(tallies, Tally())


def digit_strings() -> list[Passage]:
    entries = read_list(data("digits/strings.csv"))
    return [Passage(read_hand_path(entry.file), entry.glosses) for entry in entries]


@cache
def boston(part: str) -> list[Passage]:
    passages = []
    for file, rows in groupby(read_list(data(f"boston104/{part}.csv")), lambda row: row.file):
        glosses, spans = zip(*((row.gloss, Span(row.start, row.end)) for row in rows), strict=True)
        passages.append(Passage(read_hand_path(file), glosses, spans))
    return passages


def signs_in(passages: Iterable[Passage]) -> list[Labelled]:
    return [
        Labelled(gloss, find_segment(one.track, start=span.start, end=span.end))
        for one in passages
        for gloss, span in zip(one.glosses, one.spans, strict=True)
    ]


def aslearn(*, built_in: bool) -> Test:
    passages = [Passage(track, entry.glosses) for entry, track in _tracked("aslearn/sentences.csv")]
    if built_in:
        examples = Dictionary.open().examples()
        words = [{sign.gloss, *sign.also} for sign in examples.entries]
        return Test(passages, examples, words, ordered=False)
    signs = [Labelled(e.gloss, find_segment(track)) for e, track in _tracked("aslearn/signs.csv")]
    return Test.of(passages, signs, ordered=False)


def spliced(group: str, count: int, signs: int, *, known: int) -> Test:
    """Sentences at natural speed by one group of WLASL's signers, from so many of its signs.

    The dictionary is another group's clips: `known` of those signs, and others to make as many.
    Group B is the test, and has the signs never trained on. Any other has training rows only.
    """
    clips = [c for c in _benchmark_clips() if c.row["new_sign"] == str(int(group == "B"))]
    glosses = np.random.default_rng(0).permutation(sorted({c.row["gloss"] for c in clips}))
    signed, listed = set(glosses[:signs]), set(glosses[signs - known :][:signs])
    signers = citations_by_signer(
        clip for clip in clips if clip.row["group"] == group and clip.row["gloss"] in signed
    )
    made = islice(sentences(signers, np.random.default_rng(1), hurry=1), count)
    dictionary = [
        Labelled(clip.row["gloss"], find_segment(clip.track))
        for clip in clips
        if clip.row["group"] == "C" and clip.row["gloss"] in listed
    ]
    return Test.of([Passage(one.track, one.glosses, one.spans) for one in made], dictionary)


@cache
def _benchmark_clips() -> list:
    return [clip for clip in wlasl_clips() if clip.row["benchmark"] == "1"]


def _tracked(name: str) -> Iterable[tuple]:
    entries = read_list(data(name))
    return zip(entries, tracks_of([entry.file for entry in entries]), strict=True)
