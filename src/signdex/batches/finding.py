"""Looking for one sign, named by its gloss or shown in a clip."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from signdex.arrays import Ints
from signdex.dictionary import Dictionary, Sign
from signdex.matching.matcher import Describe, Examples
from signdex.matching.segment import Segment
from signdex.spotting.methods import make_spotter
from signdex.spotting.results import SpotResult
from signdex.spotting.spotter import Spotter
from signdex.spotting.transcribing import Transcriber

CLIP_ID = 0
"""Of the sign that a clip stands for. A dictionary's ids start at 1."""


class ClipTranscriber(Transcriber):
    """Spots with a clip as one more sign. The others show what is only as close as chance."""

    def __init__(self, dictionary: Dictionary, clip: Segment, gloss: str) -> None:
        super().__init__(dictionary)
        examples = dictionary.examples()
        self._signs = [*examples.entries, Sign(CLIP_ID, gloss, "", (), {}, (), 1, public=True)]
        self._spotter = make_spotter(self.method, _WithClip(examples, clip), dictionary.folder)

    def prepare(self) -> tuple[list[Sign], Spotter]:
        return self._signs, self._spotter


@dataclass(frozen=True)
class _WithClip:
    """Implements `Examples`. The clip is the last example, of the last sign."""

    examples: Examples
    clip: Segment

    @property
    def sign_count(self) -> int:
        return self.examples.sign_count + 1

    @property
    def signs(self) -> Ints:
        return np.append(self.examples.signs, self.examples.sign_count)

    def described(self, key: str, describe: Describe) -> tuple[Ints, NDArray[Any]]:
        indices, descriptions = self.examples.described(key, describe)
        rows = [*descriptions, describe(self.clip)]
        return np.append(indices, len(self.examples.signs)), np.stack(rows)


def occurrences(result: SpotResult, wanted: Collection[int], min_score: float) -> SpotResult:
    """The signs that may be one of `wanted`, each with those candidates only."""
    kept = []
    for sign in result.signs:
        matches = tuple(match for match in sign.candidates if match.sign.id in wanted)
        if matches and sum(match.score for match in matches) >= min_score:
            kept.append(replace(sign, gloss=matches[0].gloss, candidates=matches))
    return replace(result, signs=kept)
