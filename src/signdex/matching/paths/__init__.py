"""Scoring very many spans by the hands' paths alone, for spotting without joints."""

import numpy as np

from signdex.support.arrays import Floats, Ints

FAR = 1e3
"""The squared distance to a sign that has no example."""


class Bank:
    def __init__(self, vectors: Floats, signs: Ints, sign_count: int) -> None:
        """`signs` gives the sign of each vector, and is sorted."""
        lengths = np.vecdot(vectors, vectors)[:, None]
        self._rows = np.hstack([-2 * vectors, lengths, np.ones_like(lengths)], dtype=np.float32)
        self._signs, self._starts = np.unique(signs, return_index=True)
        self._sign_count = sign_count

    def to_examples(self, queries: Floats) -> Floats:
        """(queries, examples) Squared distances, which rounding may leave a little under 0."""
        lengths = np.vecdot(queries, queries)[:, None]
        return np.hstack([queries, np.ones_like(lengths), lengths], dtype=np.float32) @ self._rows.T

    def to_signs(self, queries: Floats) -> Floats:
        """(queries, signs) The squared distance to each sign's nearest example."""
        nearest = np.full((len(queries), self._sign_count), FAR, np.float32)
        nearest[:, self._signs] = np.minimum.reduceat(
            self.to_examples(queries), self._starts, axis=1
        )
        return np.maximum(nearest, 0)
