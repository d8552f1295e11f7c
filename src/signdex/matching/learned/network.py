"""The encoder's network, written once for NumPy and PyTorch: its inputs, trunk and head.

It is written in the few operations of `Layers`. Search runs those on NumPy. Training overrides them
with PyTorch's, and creates each weight when it is first asked for.

Each hand is described as if it were a right hand: the left one is seen in a mirror. A mirrored
signer therefore gives the same two descriptions, swapped.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from signdex.support.arrays import product

Array = Any
"""A NumPy array or a PyTorch tensor."""


_KERNEL = 5
_HEADS = 4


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
        rows = product(x.reshape(-1, x.shape[-1]), matrix)
        rows += bias
        return rows.reshape(*x.shape[:-1], -1)

    def norm(self, x: Array) -> Array:
        return x / np.sqrt(np.vecdot(x, x)[..., None] / x.shape[-1] + 1e-5)

    def silu(self, x: Array) -> Array:
        below = np.negative(x)
        with np.errstate(over="ignore"):  # Infinity gives the right result, 0.
            np.exp(below, out=below)
        below += 1
        return np.divide(x, below, out=below)

    def softmax(self, x: Array) -> Array:
        powers = np.exp(x - x.max(axis=-1, keepdims=True))
        return powers / powers.sum(axis=-1, keepdims=True)

    def dropout(self, x: Array) -> Array:
        return x

    def drop_branch(self, x: Array) -> Array:
        return x


def as_right_hands(xp: Any, joints: Array) -> Array:
    """(..., side, 21, 3) joints with the left hand mirrored."""
    return xp.stack([joints[..., 0, :, :], _mirrored(xp, joints[..., 1, :, :])], axis=-3)


def hand_features(xp: Any, hands: Array, seen: Array, neck: Array) -> Array:
    """(..., side, features) from `as_right_hands`, (..., side) and (..., 1) or a number."""
    partner = _mirrored(xp, xp.stack([hands[..., 1, :, :], hands[..., 0, :, :]], axis=-3))
    partner_seen = xp.stack([seen[..., 1], seen[..., 0]], axis=-1)[..., None]
    together = _between_hands(xp, hands, partner) * (partner_seen > 0)
    parts = [_shape(xp, hands), _place(xp, hands, neck), together, seen[..., None], partner_seen]
    return xp.concatenate(parts, axis=-1) * (seen[..., None] > 0)


def path_features(xp: Any, centres: Array, seen: Array) -> Array:
    """(spans, steps, side, features) How each (x, y) centre moves within its span."""
    present = (seen > 0)[..., None] * xp.ones_like(centres)
    count = present.sum(axis=1, keepdims=True) + 1e-3
    offset = (centres - (centres * present).sum(axis=1, keepdims=True) / count) * present
    extent = xp.sqrt((offset * offset / count).sum(axis=(1, 3), keepdims=True) + 1e-4)
    step = (centres[:, 1:] - centres[:, :-1]) * present[:, 1:] * present[:, :-1]
    step = xp.concatenate([step[:, :1], step], axis=1)
    heading = step / (_length(xp, step) + 0.01)
    parts = [3 * offset, offset / (extent + 0.02), xp.tanh(12 * step), 2 * heading]
    return xp.concatenate(parts, axis=-1)


def _shape(xp: Any, hands: Array) -> Array:
    """Handshape and orientation, free of size and place. All zero for a hand without joints."""
    fingers = (hands[..., 1:, :] - hands[..., :1, :]).reshape(*hands.shape[:-2], 5, 4, 3)
    index, middle, little = fingers[..., 1, 0, :], fingers[..., 2, 0, :], fingers[..., 4, 0, :]
    palm = _length(xp, index) + _length(xp, middle) + _length(xp, little)
    size = (palm + _length(xp, index - little)) / 3.7
    has_joints = size > 0.01
    fingers = fingers / (size[..., None, None] + 1e-3)

    steps = [fingers[..., :1, :], fingers[..., 1:, :] - fingers[..., :-1, :]]
    bones = _unit(xp, xp.concatenate(steps, axis=-2))
    bends = (bones[..., 1:, :] * bones[..., :-1, :]).sum(axis=-1)
    along = _unit(xp, index + middle + little)
    normal = _unit(xp, xp.linalg.cross(index / (size + 1e-3), little / (size + 1e-3)))
    axes = [axis[..., None, None, :] for axis in (along, normal, xp.linalg.cross(along, normal))]
    in_palm_frame = xp.stack([(bones * axis).sum(axis=-1) for axis in axes], axis=-1)
    tips = fingers[..., 3, :]
    spreads = _length(xp, tips[..., 1:, :] - tips[..., :-1, :])
    to_thumb = _length(xp, fingers - tips[..., :1, None, :])

    parts = [fingers, 1.5 * bones, 2 * bends - 1, 1.5 * in_palm_frame, 2 * normal, 2 * spreads,
             2 * to_thumb - 1.5, 8 * size - 1]  # fmt: skip
    return _joined(xp, hands, parts) * has_joints


def _place(xp: Any, hands: Array, neck: Array) -> Array:
    """Where the wrist and fingertips are on the body, finely near the face."""
    points = hands[..., ::4, :2]
    centre = hands[..., :2].mean(axis=-2)
    below_shoulders = points[..., 1] - (neck + xp.zeros_like(centre[..., 0]))[..., None]
    waves = [wave(rate * centre) for rate in (3, 6) for wave in (xp.sin, xp.cos)]
    parts = [1.5 * points, xp.tanh(4 * points), xp.tanh(2 * below_shoulders),
             3 * xp.exp(-4 * _length(xp, points)), *waves]  # fmt: skip
    return _joined(xp, hands, parts)


def _between_hands(xp: Any, hands: Array, partner: Array) -> Array:
    """What touches what, and where the other hand is."""
    own, other = _contact_points(xp, hands), _contact_points(xp, partner)
    closeness = 3 * xp.exp(-8 * _length(xp, own[..., :, None, :] - other[..., None, :, :]))
    return _joined(xp, hands, [closeness, xp.tanh(4 * (own - other[..., -1:, :]))])


def _contact_points(xp: Any, hands: Array) -> Array:
    """The wrist, the fingertips and the middle knuckle."""
    return xp.concatenate([hands[..., ::4, :2], hands[..., 9:10, :2]], axis=-2)


def _joined(xp: Any, hands: Array, parts: list[Array]) -> Array:
    return xp.concatenate([part.reshape(*hands.shape[:-2], -1) for part in parts], axis=-1)


def _mirrored(xp: Any, points: Array) -> Array:
    return xp.concatenate([-points[..., :1], points[..., 1:]], axis=-1)


def _length(xp: Any, vectors: Array) -> Array:
    return xp.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))


def _unit(xp: Any, vectors: Array) -> Array:
    return vectors / (_length(xp, vectors) + 0.002)


@dataclass(frozen=True)
class Architecture:
    steps: int = 16
    """How many moments of a span are looked at."""
    stride: int = 1
    """How many of those make one step of the head."""
    trunk_width: int = 256
    trunk_blocks: int = 1
    hand_width: int = 96
    width: int = 192
    blocks: str = "ccaca"
    """In order: c is a convolution over time, and a is self-attention."""
    embedding: int = 256


def trunk(layers: Layers, sizes: Architecture, hands: Array, seen: Array, neck: Array) -> Array:
    """(..., side, hand_width) Each hand in each frame, from `as_right_hands`."""
    x = layers.linear("trunk.in", hand_features(layers.xp, hands, seen, neck), sizes.trunk_width)
    for block in range(sizes.trunk_blocks):
        hidden = layers.silu(layers.linear(f"trunk.{block}.up", layers.norm(x), sizes.trunk_width))
        x = x + layers.linear(f"trunk.{block}.down", layers.dropout(hidden), sizes.trunk_width)
    return layers.linear("trunk.out", layers.silu(layers.norm(x)), sizes.hand_width)


def head(
    layers: Layers, sizes: Architecture, hands: Array, centres: Array, seen: Array
) -> tuple[Array, Array, Array]:
    """Embed spans from the trunk's output, the centres and `seen`, each (spans, steps, side, ...).

    Returns the unit embeddings, the log-odds that each span holds exactly one whole sign, and the
    last layer's output at each step.
    """
    xp = layers.xp
    x = xp.concatenate([layers.dropout(hands), path_features(xp, centres, seen)], axis=-1)
    tokens = sizes.steps // sizes.stride
    x = layers.linear("head.in", x.reshape(len(x), tokens, -1), sizes.width)
    x = x + layers.weight("head.order", (tokens, sizes.width), 0.1)
    for index, kind in enumerate(sizes.blocks):
        block = _convolution if kind == "c" else _attention
        x = x + layers.drop_branch(block(layers, f"head.{index}", layers.norm(x)))
    x = layers.norm(x)

    attention = layers.softmax(layers.linear("pool", x, 1).swapaxes(1, 2))
    values = layers.silu(layers.linear("values", x, 2 * sizes.width))
    pooled = layers.norm((attention @ values)[:, 0])
    embedding = layers.norm(layers.linear("embed", layers.dropout(pooled), sizes.embedding))
    wholeness = layers.linear(
        "whole", xp.concatenate([x.mean(axis=1), x[:, 0], x[:, -1]], axis=-1), 1, 0.1
    )
    return embedding / sizes.embedding**0.5, wholeness[:, 0], x


def _convolution(layers: Layers, name: str, x: Array) -> Array:
    steps, width = x.shape[1:]
    taps = layers.weight(f"{name}.taps", (_KERNEL, width), 0.4)
    edge = layers.xp.zeros_like(x[:, : _KERNEL // 2])
    padded = layers.xp.concatenate([edge, x, edge], axis=1)
    mixed = sum(padded[:, tap : tap + steps] * taps[tap] for tap in range(_KERNEL))
    hidden = layers.silu(layers.linear(f"{name}.up", mixed, 2 * width))
    return layers.linear(f"{name}.down", layers.dropout(hidden), width, gain=0.5)


def _attention(layers: Layers, name: str, x: Array) -> Array:
    spans, steps, width = x.shape
    split = layers.linear(f"{name}.in", x, 3 * width).reshape(spans, steps, 3, _HEADS, -1)
    queries, keys, values = (split[:, :, part].swapaxes(1, 2) for part in range(3))
    attention = layers.softmax(queries @ keys.swapaxes(2, 3) * (_HEADS / width) ** 0.5)
    mixed = (attention @ values).swapaxes(1, 2).reshape(spans, steps, width)
    return layers.linear(f"{name}.out", mixed, width, gain=0.5)
