"""Vectors that lie along an array's last axis."""

import numpy as np

from signdex.arrays import Floats


def length(vectors: Floats) -> Floats:
    """(..., 1) The axis is kept, so that the result broadcasts against `vectors`."""
    return np.asarray(np.linalg.norm(vectors, axis=-1, keepdims=True))


def unit(vectors: Floats) -> Floats:
    """The same directions with a length of 1. A zero vector stays zero."""
    return np.asarray(vectors / (length(vectors) + 1e-9))
