"""Whether each moment is a sign, a transition or rest, judged without a dictionary.

The network is written over `Layers`, so the same code is trained with PyTorch and run on NumPy.
It treats the two hands alike, so handedness cannot matter.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from signdex.arrays import Floats
from signdex.matching.learned.features import as_right_hands
from signdex.matching.learned.layers import Array, Layers
from signdex.matching.learned.motion import Motion
from signdex.matching.learned.weights import load_weights
from signdex.resampling import resampled
from signdex.vectors import length, unit

SHIPPED = Path(__file__).parents[1] / "data" / "boundaries.npz"
RATE = 25
"""Moments a second."""
SIGN, TRANSITION, REST, START, END = range(5)
"""The outputs: logits of the three states, then the log-odds that a sign starts, and ends."""
REACH = 2.5
"""The seconds on each side that bear on a moment."""

_HAND_WIDTH, _WIDTH = 40, 64
_DILATIONS = (1, 2, 4, 8, 12, 1)
_TAPS = 5


@cache
def _shipped_weights() -> Mapping[str, Floats]:
    return load_weights(SHIPPED)[0]


def judge_moments(motion: Motion, moments: Floats) -> Floats:
    """(moments, 5) The network's outputs at times that are `RATE` to the second."""
    return np.asarray(
        network(Layers(_shipped_weights()), moment_features(motion, moments)[None])[0]
    )


def moment_features(motion: Motion, moments: Floats) -> Floats:
    """(moments, side, features) Where each hand is, how it is held, and how fast both change."""
    hands = as_right_hands(np, motion.joints)
    described = np.concatenate([hands[..., :2].mean(axis=2), _posture(hands)], axis=-1)
    now, earlier, later = (
        resampled(described, motion.times, moments + shift / RATE) for shift in (0, -1, 1)
    )
    seen = resampled(motion.seen, motion.times, moments)[..., None]
    change, turn = (later - earlier) * RATE / 2, later - 2 * now + earlier
    place, velocity = now[..., :2], change[..., :2]
    speed = length(velocity)
    apart = place - place[:, ::-1] * np.array([-1, 1])
    parts = [
        place, np.tanh(3 * place), np.exp(-3 * length(apart)) * (seen[:, ::-1] > 0) * 2,
        np.tanh(velocity / 2), velocity / (speed + 0.3), np.log(speed + 0.15),
        np.tanh(25 * turn[..., :2]), now[..., 2:], np.tanh(change[..., 2:] / 4),
        np.log1p(length(change[..., 2:8])), np.log1p(length(change[..., 8:])), np.ones_like(seen),
    ]  # fmt: skip
    return np.asarray(np.concatenate(parts, axis=-1) * (seen > 0), np.float32)


def network(layers: Layers, features: Array) -> Array:
    """(passages, moments, 5) from (passages, moments, side, features)."""
    xp = layers.xp
    hands = _block(layers, "hand", layers.linear("hand.in", features, _HAND_WIDTH), 1)
    right, left = hands[:, :, 0], hands[:, :, 1]
    x = layers.linear("in", xp.concatenate([right + left, abs(right - left)], axis=-1), _WIDTH)
    for index, dilation in enumerate(_DILATIONS):
        x = _block(layers, str(index), x, dilation)
    return layers.linear("out", layers.norm(x), END + 1)


def _block(layers: Layers, name: str, x: Array, dilation: int) -> Array:
    """A residual convolution over the second axis, whose ends are held."""
    count, width = x.shape[1], x.shape[-1]
    taps = layers.weight(f"{name}.taps", (_TAPS, width), 0.4)
    normed, margin = layers.norm(x), _TAPS // 2 * dilation
    ends = [normed[:, :1]] * margin, [normed[:, -1:]] * margin
    padded = layers.xp.concatenate([*ends[0], normed, *ends[1]], axis=1)
    mixed = sum(padded[:, tap * dilation :][:, :count] * taps[tap] for tap in range(_TAPS))
    hidden = layers.silu(layers.linear(f"{name}.up", mixed, 2 * width))
    return x + layers.linear(f"{name}.down", hidden, width, gain=0.5)


def _posture(hands: Floats) -> Floats:
    """The palm's two axes, then how far the fingers reach and spread. Zeros without joints."""
    joints = hands - hands[..., :1, :]
    along, across = joints[..., 9, :], joints[..., 5, :] - joints[..., 17, :]
    tips = joints[..., 4::4, :]
    lengths = np.linalg.norm(np.concatenate([tips, np.diff(tips, axis=-2)], axis=-2), axis=-1)
    reach = np.minimum(lengths / (length(along) + 0.01), 2.5)
    return np.concatenate([unit(along), unit(across), reach], axis=-1)
