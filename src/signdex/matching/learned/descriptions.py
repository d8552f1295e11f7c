"""An example as a dictionary stores it for the learned matcher: one row of signed bytes.

The row is the embedding, then its commonness, then the number of hands. An example without joints
is all zeros. The built-in dictionary holds these rows as data. No other module knows the layout.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from signdex.arrays import Floats, Ints
from signdex.matching.learned.blend import commonness
from signdex.matching.learned.encoder import Encoder
from signdex.matching.matcher import Examples
from signdex.matching.segment import Segment
from signdex.vectors import unit

_LEVELS = 127
_EMBEDDING, _COMMONNESS, _HANDS = slice(-2), -2, -1


@dataclass(frozen=True)
class Embeddings:
    """Of those examples that have joints."""

    examples: Ints
    """The index of each."""
    levels: Ints
    """(examples, embedding) Of no set length."""
    commonness: Floats
    hands: Ints
    jointless: Ints
    """The indices of the examples that have a Track, but no joints."""

    @property
    def units(self) -> Floats:
        return unit(self.levels.astype(np.float32))


def describe(encoder: Encoder, example: Segment) -> NDArray[np.int8]:
    if not example.track.during(example.span).has_joints:
        return np.zeros(encoder.sizes.embedding + 2, np.int8)
    embedding = encoder.embed(example)
    levels = np.rint(_LEVELS * embedding / np.abs(embedding).max())
    common = np.rint(_LEVELS * commonness(encoder.weights, embedding))
    return np.append(levels, [common, example.hands]).astype(np.int8)


def embeddings_of(examples: Examples, encoder: Encoder) -> Embeddings:
    """From a dictionary's cache, which is filled where it lacks any."""
    described, rows = examples.described(encoder.key, partial(describe, encoder))
    jointed = rows[:, _HANDS] > 0
    return Embeddings(
        examples=described[jointed],
        levels=rows[jointed, _EMBEDDING],
        commonness=rows[jointed, _COMMONNESS] / _LEVELS,
        hands=rows[jointed, _HANDS],
        jointless=described[~jointed],
    )


def units_in(rows: Ints) -> Floats:
    """The unit embeddings in rows that `describe` gave."""
    return unit(rows[:, _EMBEDDING].astype(np.float32))
