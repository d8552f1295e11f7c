"""Looking for one sign, named by its gloss or shown in a clip."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from signdex.dictionary import Dictionary, Sign
from signdex.dictionary.records import tidy
from signdex.matching.matcher import ExampleList
from signdex.matching.segment import Segment
from signdex.spotting.methods import make_spotter
from signdex.spotting.results import SpotResult
from signdex.spotting.spotter import Spotter
from signdex.spotting.transcribing import Transcriber

CLIP_ID = 0
"""Of the sign that a clip stands for. A dictionary's ids start at 1."""


class ClipTranscriber(Transcriber):
    """Spots with a clip as its only sign. The dictionary gives only its encoder."""

    def __init__(self, dictionary: Dictionary, clip: Segment, gloss: str) -> None:
        super().__init__(dictionary)
        examples = ExampleList([clip], np.zeros(1, int))
        self._sign = Sign(CLIP_ID, gloss, "", (), {}, (), examples=1, public=True)
        self._spotter = make_spotter(self.method, examples, self.dictionary.folder)

    def prepare(self) -> tuple[list[Sign], Spotter]:
        return [self._sign], self._spotter


def signs_called(dictionary: Dictionary, word: str) -> frozenset[int]:
    """The ids of every variant filed under `word`, or of the one that it labels, as "big (2)"."""
    ids = [sign.id for sign in dictionary.signs() if tidy(word) in (sign.gloss, *sign.also)]
    return frozenset(ids or [dictionary.named(word).id])


def occurrences(result: SpotResult, wanted: Collection[int], min_score: float) -> SpotResult:
    """The signs that may be one of `wanted`, each with those candidates only."""
    kept = []
    for sign in result.signs:
        matches = tuple(match for match in sign.candidates if match.sign.id in wanted)
        if matches and sum(match.score for match in matches) >= min_score:
            kept.append(replace(sign, gloss=matches[0].gloss, candidates=matches))
    return replace(result, signs=kept)
