"""What is known of a span before the network's last layer, pooled over parts of its time.

The last layer keeps only what tells the training signs apart. The inner layers keep more, and the
inputs keep everything, which matters most for signs that were never trained on. Every detail is the
same for a signer's mirror image.
"""

from functools import cache

import numpy as np

from signdex.support.arrays import Floats

_LEAD_SHARPNESS = 4
_LOWEST = 2.6
"""Shoulder widths below the nose, from where a hand's height adds to its lead."""


def inner_details(steps: Floats, hands: Floats) -> list[Floats]:
    """Of the head's (spans, steps, width) and the trunk's (spans, steps, side, width)."""
    return [_by_parts(steps, 3), _by_parts(hands[:, :, 0] + hands[:, :, 1], 4)]


def input_details(features: Floats, paths: Floats, centres: Floats, seen: Floats) -> list[Floats]:
    """Of the leading hand and its path, and less finely of the other hand.

    Each input is (spans, steps, side, ...).
    """
    shares = _lead(centres, seen)[:, None, None]
    hand, path = ((shares @ both)[:, :, 0] for both in (features, paths))
    other = (shares[:, 0, :, ::-1] @ features.mean(axis=1))[:, 0]
    # These tell a circle from a line, and hands that move together from hands that alternate.
    both_paths = np.concatenate([path, paths[:, :, 0] + paths[:, :, 1] - path], axis=-1)
    products = np.tanh(path.swapaxes(1, 2) @ both_paths / path.shape[1]).reshape(len(path), -1)
    pooled = np.concatenate([_by_parts(hand, 2), other], axis=1)
    return [pooled, hand.std(axis=1), _by_parts(path, 6), products]


def _lead(centres: Floats, seen: Floats) -> Floats:
    """(spans, side) Shares that sum to 1. The hand that is higher and moves more has the most."""
    present = seen > 0
    steps = np.linalg.norm(np.diff(centres, axis=1), axis=-1) * present[:, 1:] * present[:, :-1]
    height = np.maximum(_LOWEST - centres[..., 1], 0.2) * present
    activity = steps.sum(axis=1) / 2 + height.mean(axis=1)
    ahead = np.tanh(_LEAD_SHARPNESS / 2 * (activity - activity[:, ::-1]))
    return np.asarray((1 + ahead) / 2, np.float32)


def _by_parts(values: Floats, parts: int) -> Floats:
    """Means over overlapping parts of each span, side by side."""
    return np.asarray(_shares(values.shape[1], parts) @ values).reshape(len(values), -1)


@cache
def _shares(steps: int, parts: int) -> Floats:
    apart = parts * np.linspace(0, 1, steps) - np.arange(0.5, parts)[:, None]
    shares = np.exp(-2 * apart**2).astype(np.float32)
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))
