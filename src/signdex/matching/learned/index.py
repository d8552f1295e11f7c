"""The embeddings of a dictionary's examples, arranged to score every sign at once."""

import numpy as np

from signdex.arrays import Floats, Ints

NEAREST_SHARE = 0.5
"""The weight of a sign's nearest example. The mean of its examples has the rest."""
COMMONNESS_COST = 0.4
"""Holds back the signs that are fairly near to every query."""
NO_EXAMPLE = -2.0
"""Lower than any cosine."""


class EmbeddingIndex:
    def __init__(
        self, embeddings: Floats | Ints, commonness: Floats, signs: Ints, sign_count: int
    ) -> None:
        """`embeddings` need not be of unit length. `signs` gives the sign of each."""
        order = np.argsort(signs, kind="stable")
        self._embeddings = embeddings[order].astype(np.float32, copy=False)
        self._embeddings /= np.sqrt(np.vecdot(self._embeddings, self._embeddings))[:, None] + 1e-9
        self._signs, self._starts, counts = np.unique(
            signs[order], return_index=True, return_counts=True
        )
        common = np.add.reduceat(commonness[order], self._starts) / counts
        self._costs = (COMMONNESS_COST * common).astype(np.float32)
        self._sign_count = sign_count
        sums = np.add.reduceat(self._embeddings, self._starts)
        self._sum_lengths = np.sqrt(np.vecdot(sums, sums)) + np.float32(1e-9)

    def similarity(self, queries: Floats) -> Floats:
        """(queries, signs) Cosine similarity to unit embeddings, or `NO_EXAMPLE`."""
        to_examples = queries @ self._embeddings.T
        nearest = np.maximum.reduceat(to_examples, self._starts, axis=1)
        to_mean = np.add.reduceat(to_examples, self._starts, axis=1) / self._sum_lengths
        similarity = np.full((len(queries), self._sign_count), NO_EXAMPLE, np.float32)
        similarity[:, self._signs] = (
            NEAREST_SHARE * nearest + (1 - NEAREST_SHARE) * to_mean - self._costs
        )
        return similarity
