"""Comparing two signs part by part, which the matcher does for its best few dozen.

Signers add, drop and repeat parts, and compounds share parts with other signs. So each part of one
sign is paired with the most similar part of the other, wherever that lies.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from signdex.matching.learned.encoder import Encoder, commonness
from signdex.matching.learned.index import as_levels, from_levels
from signdex.matching.learned.motion import Motion, read_segment
from signdex.matching.matcher import Examples
from signdex.matching.segment import Segment
from signdex.support.arrays import Floats, Ints
from signdex.track import SIDES

VERSION = 1
"""Raise it with any change to `PARTS`, so that caches are rebuilt."""
PARTS = np.array([(0, 1 / 2), (1 / 2, 1), (1 / 4, 3 / 4), (0, 1 / 3), (2 / 3, 1)])
"""As shares of a sign's progress, in which holds count less than movement."""
COMMON_PART = 0.5
"""Holds back the parts that are fairly near to every sign, such as a hand that rises."""


@dataclass(frozen=True)
class Parts:
    """Unit embeddings of a sign, whole first and then in parts, and the commonness of each."""

    embeddings: Floats
    """(..., parts, embedding)"""
    commonness: Floats

    @classmethod
    def of(cls, encoder: Encoder, sign: Segment, motion: Motion, wholes: Floats) -> "Parts":
        """`wholes` are the spans that stand for the whole sign."""
        progress = motion.progress
        first, last = np.interp(sign.span, motion.times, progress)
        spans = np.interp(first + (last - first) * PARTS, progress, motion.times)
        spans, lead = np.concatenate([wholes, spans]), SIDES.index(sign.dominant)
        embeddings, _ = encoder.embed_spans(motion, spans, len(PARTS), lead)
        return cls(embeddings, commonness(encoder.weights, embeddings))

    def similarity(self, examples: "Parts") -> Floats:
        """(examples,) The mean similarity of each part to its best partner, taken both ways."""
        pairs = examples.embeddings @ self.embeddings.T
        pairs -= COMMON_PART * (examples.commonness[..., None] + self.commonness)
        return np.asarray((pairs.max(axis=1).mean(axis=1) + pairs.max(axis=2).mean(axis=1)) / 2)


def parts_of(examples: Examples, encoder: Encoder, among: Ints | None = None) -> Parts:
    """From a dictionary's cache, which is filled where it lacks any. Each must have a Track."""
    key = f"{encoder.key}-parts-{VERSION}"
    _, rows = examples.described(key, partial(_describe, encoder), among)
    return Parts(*from_levels(rows))


def _describe(encoder: Encoder, example: Segment) -> NDArray[np.int8]:
    if not example.track.during(example.span).has_joints:
        return np.zeros((1 + len(PARTS), encoder.sizes.embedding + 1), np.int8)
    parts = Parts.of(encoder, example, read_segment(example), np.array([example.span]))
    return as_levels(parts.embeddings, parts.commonness)
