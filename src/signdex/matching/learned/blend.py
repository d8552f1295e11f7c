"""The final embedding: the network's own, blended with what its inner layers saw.

The last layer keeps only what tells the training signs apart. The inner layers keep more, which
matters most for signs that were never trained on.
"""

from collections.abc import Mapping

import numpy as np

from signdex.arrays import Floats
from signdex.vectors import unit

STEP_PARTS, HAND_PARTS = 3, 4
"""Into how many parts in time the head's and the trunk's outputs are pooled."""
DETAIL_WEIGHT = 1.2
"""The length of the inner layers' share, beside 1 for the network's own embedding."""
NEIGHBOURS = 10
"""The training signs over which `commonness` is averaged."""


def details(steps: Floats, hands: Floats) -> Floats:
    """The head's (spans, steps, width) and the trunk's (spans, steps, side, width), by parts."""
    parts = [_by_parts(steps, STEP_PARTS), _by_parts(hands[:, :, 0] + hands[:, :, 1], HAND_PARTS)]
    return np.concatenate(parts, axis=1)


def joined(weights: Mapping[str, Floats], gist: Floats, detail: Floats) -> Floats:
    whitened = unit((detail - weights["blend.mean"]) @ weights["blend.whiten"])
    return np.concatenate([gist, DETAIL_WEIGHT * whitened], axis=1)


def blend(weights: Mapping[str, Floats], gist: Floats, detail: Floats) -> Floats:
    return unit(joined(weights, gist, detail) @ weights["blend.out"])


def commonness(weights: Mapping[str, Floats], embeddings: Floats) -> Floats:
    """How near each embedding is to signs in general, relative to the usual.

    The nearest training sign is passed over, since it may be the very same sign.
    """
    nearest = np.sort(embeddings @ weights["blend.signs"].T)[..., -NEIGHBOURS - 1 : -1]
    return np.asarray(nearest.mean(axis=-1) - weights["blend.usual"][0])


def _by_parts(values: Floats, parts: int) -> Floats:
    """Means over overlapping parts of each span, side by side."""
    apart = parts * np.linspace(0, 1, values.shape[1]) - np.arange(0.5, parts)[:, None]
    shares = np.exp(-2 * apart**2).astype(np.float32)
    return np.asarray(shares / shares.sum(axis=1, keepdims=True) @ values).reshape(len(values), -1)
