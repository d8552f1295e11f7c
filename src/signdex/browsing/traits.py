"""How each sign of a dictionary is made, and which signs look alike."""

import numpy as np
from numpy.typing import NDArray

from signdex.arrays import Ints
from signdex.browsing.places import PLACES, find_places
from signdex.matching.learned import LearnedMatcher, embeddings_of
from signdex.matching.segment import Segment
from signdex.searching import Prepared
from signdex.vectors import unit

KEY = "traits-1"
NEIGHBOURS = 3
"""How many of the nearest signs vote on the traits of one that has no Track."""


class Traits:
    """Rows are in the order of `sign_ids`.

    Some signs of the built-in dictionary have no Track. Each takes the traits that most of its
    nearest signs with one have, since a filter would otherwise always hide it.
    """

    def __init__(self, prepared: Prepared) -> None:
        examples, matcher = prepared.examples, prepared.matcher
        self.sign_ids: Ints = examples.sign_ids
        self._embeddings = np.zeros((examples.sign_count, 0), np.float32)
        if isinstance(matcher, LearnedMatcher):
            embedded = embeddings_of(examples, matcher.encoder)
            sums = np.zeros((examples.sign_count, matcher.encoder.sizes.embedding), np.float32)
            np.add.at(sums, examples.signs[embedded.examples], embedded.levels.astype(np.float32))
            self._embeddings = unit(sums)

        described, rows = examples.described(KEY, _describe)
        flags = np.zeros((examples.sign_count, rows.shape[1]), bool)
        np.logical_or.at(flags, examples.signs[described], rows > 0)
        self.measured = np.asarray(flags.any(axis=1))
        likeness = self._embeddings[~self.measured] @ self._embeddings[self.measured].T
        nearest = np.argsort(-likeness, axis=1)[:, :NEIGHBOURS]
        votes = flags[self.measured][nearest].sum(axis=1)
        for part in (slice(2), slice(2, None)):
            most = votes[:, part].max(axis=1, keepdims=True).clip(1, NEIGHBOURS // 2 + 1)
            flags[~self.measured, part] = votes[:, part] >= most
        self.hands, self.places = flags[:, :2], flags[:, 2:]

    def row(self, sign: int) -> int:
        return int(np.searchsorted(self.sign_ids, sign))

    def alike(self, sign: int) -> Ints | None:
        """All signs that have finger joints, most alike first, or None if this one has none."""
        own = self._embeddings[self.row(sign)]
        if not own.any():
            return None
        order = np.argsort(-self._embeddings @ own)
        return self.sign_ids[order[np.any(self._embeddings[order], axis=1)]]


def _describe(example: Segment) -> NDArray[np.int8]:
    """Whether it has one hand, whether it has two, and then each of PLACES."""
    flags = np.zeros(2 + len(PLACES), np.int8)
    flags[example.hands - 1], flags[2:] = 1, find_places(example)
    return flags
