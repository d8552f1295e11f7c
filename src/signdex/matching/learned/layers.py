"""The few operations that the network is written in, so that it is defined only once.

Search runs them on NumPy. Training overrides them with PyTorch's, and creates each weight
when it is first asked for.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

Array = Any
"""A NumPy array or a PyTorch tensor."""


class Layers:
    xp: Any = np

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights

    def weight(self, name: str, shape: tuple[int, ...], spread: float) -> Array:
        """`shape` and `spread` say how to draw its starting values."""
        return self.weights[name]

    def linear(self, name: str, x: Array, width: int, gain: float = 1.0) -> Array:
        matrix = self.weight(name, (x.shape[-1], width), gain / x.shape[-1] ** 0.5)
        return self.affine(x, matrix, self.weight(f"{name}.bias", (width,), 0))

    def affine(self, x: Array, matrix: Array, bias: Array) -> Array:
        # One large product is much faster than NumPy's loop over the leading axes.
        return (x.reshape(-1, x.shape[-1]) @ matrix + bias).reshape(*x.shape[:-1], -1)

    def norm(self, x: Array) -> Array:
        return x / np.sqrt(np.vecdot(x, x)[..., None] / x.shape[-1] + 1e-5)

    def silu(self, x: Array) -> Array:
        half = x / 2
        return half + half * np.tanh(half)

    def softmax(self, x: Array) -> Array:
        powers = np.exp(x - x.max(axis=-1, keepdims=True))
        return powers / powers.sum(axis=-1, keepdims=True)

    def dropout(self, x: Array) -> Array:
        return x

    def drop_branch(self, x: Array) -> Array:
        return x
