"""Looking for one sign in a recording, given by its gloss or by a clip."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from signdex.dictionary import Sign, Snapshot
from signdex.lookup import Query, read_query
from signdex.matching.matcher import Describe
from signdex.matching.segment import Segment
from signdex.recordings import People, name_of
from signdex.spotting.results import NamedExamples, TimedSign
from signdex.support.arrays import Ints
from signdex.tracking import TrackingOptions

CLIP_ID = 0
"""Of the sign that a clip stands for. A dictionary's ids start at 1."""
_NO_WORD = "(clip)"
"""Its gloss during spotting, which reads glosses as words. A file's name must not count."""


@dataclass(frozen=True)
class SoughtClip:
    """A View that adds a clip as one more sign. The others show what is only as close as chance."""

    segment: Segment
    gloss: str

    @classmethod
    def read(
        cls,
        clip: Query,
        tracker: str,
        start: float | None = None,
        end: float | None = None,
        person: People = None,
    ) -> "SoughtClip":
        """`person` applies only to a span, since a whole clip is not of the conversation."""
        gloss = Path(name_of(clip) or "query").stem
        whole = (start, end) == (None, None)
        options = TrackingOptions(tracker, None if whole or person == "all" else person)
        segment = read_query(clip, options, start=start, end=end)
        return cls(segment, gloss if whole else f"{gloss}@{segment.span.start:.2f}")

    def __call__(self, examples: Snapshot) -> NamedExamples:
        return _WithClip(examples, self.segment)

    def named(self, occurrence: TimedSign) -> TimedSign:
        (match,) = occurrence.candidates
        match = replace(match, sign=replace(match.sign, gloss=self.gloss))
        return replace(occurrence, gloss=self.gloss, candidates=(match,))


class _WithClip:
    """Implements `NamedExamples`. The clip is the last example, of the last sign."""

    def __init__(self, examples: Snapshot, clip: Segment) -> None:
        self._examples, self._segment = examples, clip
        # Signs with many examples are taken to be likelier, and none is likelier than one sought.
        most = max((sign.examples for sign in examples.entries), default=1)
        self.entries = [*examples.entries, Sign(CLIP_ID, _NO_WORD, "", (), {}, (), most, True)]
        self.sign_count, self.all_tracked = examples.sign_count + 1, examples.all_tracked
        self.signs = np.append(examples.signs, examples.sign_count)

    def described(
        self, key: str, describe: Describe, among: Ints | None = None
    ) -> tuple[Ints, NDArray[Any]]:
        clip = len(self._examples.signs)
        if among is not None and clip not in among:
            return self._examples.described(key, describe, among)
        own = np.array([clip]), describe(self._segment)[None]
        if among is not None and len(among) == 1:
            return own
        others = None if among is None else among[:-1]
        indices, rows = self._examples.described(key, describe, others)
        return np.append(indices, own[0]), np.concatenate([rows, own[1]])


def occurrences(
    signs: list[TimedSign], wanted: Collection[int], min_score: float
) -> list[TimedSign]:
    """The signs that may be one of `wanted`, each with those candidates only."""
    kept = []
    for sign in signs:
        matches = tuple(match for match in sign.candidates if match.sign.id in wanted)
        if matches and not sign.spelled and sum(match.score for match in matches) >= min_score:
            kept.append(replace(sign, gloss=matches[0].gloss, candidates=matches))
    return kept
