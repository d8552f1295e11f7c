"""The boundary model: what the hands are doing at each moment, judged without a dictionary.

The network is written over `Layers`, so the same code is trained with PyTorch and run on NumPy.
It treats the two hands alike, so handedness cannot matter.
"""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from signdex.data import DATA
from signdex.matching.learned.encoder import load_weights
from signdex.matching.learned.motion import Motion
from signdex.matching.learned.network import Array, Layers, as_right_hands
from signdex.matching.methods import OWN_BOUNDARIES, own_model
from signdex.support.arrays import Floats, length, resampled, smoothed, unit

SHIPPED = DATA / "boundaries.npz"
RATE = 25
"""Moments a second."""
DURATIONS = 0.1 * 1.5 ** np.arange(9)
"""Seconds. A moment of a sign also tells which of these the whole sign lasts."""
START, END, NO_SIGN, SPELLING = range(4)
SIGNS = slice(4, 4 + len(DURATIONS))
STATES = slice(NO_SIGN, SIGNS.stop)
"""The outputs: the log-odds that a sign starts, and ends, and then the logits of the states."""
REACH = 2.0
"""The seconds on each side that bear on a moment."""

_HAND_WIDTH, _WIDTH = 32, 48
_DILATIONS = (1, 2, 4, 8, 4, 1)
TAPS = 5

Convolve = Callable[[Array, Array, int], Array]
"""Filters each feature of (passages, moments, features) with its own (taps, features), dilated."""


@dataclass(frozen=True, eq=False)
class BoundaryModel:
    weights: Mapping[str, Floats]

    @classmethod
    def load(cls, path: Path) -> "BoundaryModel":
        return cls(load_weights(path)[0])

    @cached_property
    def key(self) -> str:
        """Names what this model found in a dictionary's cache."""
        return f"{zlib.crc32(self.weights['out'].tobytes()):08x}"

    def judge(self, motion: Motion, moments: Floats) -> Floats:
        """(moments, outputs) At times that are `RATE` to the second."""
        return self.run(moment_features(motion, moments))

    def run(self, features: Floats) -> Floats:
        return np.asarray(network(Layers(self.weights), features[None], _convolve)[0])


@cache
def shipped_model() -> BoundaryModel:
    return BoundaryModel.load(SHIPPED)


def boundary_model_of(folder: Path | None) -> BoundaryModel:
    """A dictionary's own boundary model, or else the shipped one."""
    return own_model(folder, OWN_BOUNDARIES, _load_checked) or shipped_model()


def _load_checked(path: Path) -> BoundaryModel:
    model = BoundaryModel.load(path)
    if any(model.weights[name].shape != one.shape for name, one in shipped_model().weights.items()):
        raise ValueError("these are the weights of another network")
    return model


def moment_features(motion: Motion, moments: Floats) -> Floats:
    """(moments, side, features) Where each hand is, how it is held, and how fast both change."""
    hands = as_right_hands(np, motion.joints)
    described = np.concatenate([hands[..., :2].mean(axis=2), _posture(hands)], axis=-1)
    now, earlier, later = _around(described, motion.times, moments)
    seen = resampled(motion.seen, motion.times, moments)[..., None]
    change, turn = (later - earlier) * RATE / 2, 25 * (later - 2 * now + earlier)[..., :2]
    place, velocity = now[..., :2], change[..., :2]
    speed = length(velocity)
    heading = velocity / (speed + 0.3)
    speeding = (turn * heading).sum(axis=-1, keepdims=True)
    swerving = abs(turn[..., :1] * heading[..., 1:] - turn[..., 1:] * heading[..., :1])
    apart = place - place[:, ::-1] * np.array([-1, 1])
    turning, flexing = length(change[..., 2:8]), length(change[..., 8:])
    paces = np.log(np.concatenate([speed + 0.15, turning + 1, flexing + 1], axis=-1))
    # A dip in speed marks a boundary only beside the signer's own pace.
    usual = smoothed(paces * seen, RATE * 0.4) / (smoothed(seen, RATE * 0.4) + 1e-3)
    parts = [
        place, np.tanh(3 * place), np.exp(-3 * length(apart)) * (seen[:, ::-1] > 0) * 2,
        np.tanh(velocity / 2), heading, paces, 2 * (paces - usual), np.tanh(turn),
        np.tanh(speeding), np.tanh(swerving), now[..., 2:], np.tanh(change[..., 2:] / 4),
        *_likenesses(now, change), seen,
    ]  # fmt: skip
    return np.asarray(np.concatenate(parts, axis=-1) * (seen > 0), np.float32)


def _around(values: Floats, times: Floats, moments: Floats) -> tuple[Floats, Floats, Floats]:
    """At each moment, the one before and the one after, without what only a fast camera shows."""
    shifts = np.arange(-2, 3)[:, None] / RATE
    near = resampled(values, times, (moments + shifts).ravel()).reshape(5, -1, *values.shape[1:])
    earlier, now, later = (near[:-2] + 2 * near[1:-1] + near[2:]) / 4
    return now, earlier, later


def _likenesses(now: Floats, change: Floats) -> list[Floats]:
    """Whether the hand did the same a little earlier, and will a little later: a repeat."""
    rows = np.arange(len(now))
    state = np.concatenate([4 * now[..., :2], 0.5 * now[..., 2:]], axis=-1)
    moving = np.concatenate([change[..., :2], 0.15 * change[..., 2:]], axis=-1)
    moving /= length(moving) + 0.2
    parts = []
    for way in (-1, 1):
        others = np.clip(rows + way * np.arange(4, 16)[:, None], 0, len(now) - 1)
        alike = np.exp(-length(state[others] - state))
        again = alike * np.vecdot(moving[others], moving)[..., None]
        parts += [4 * again.max(axis=0), 4 * again.min(axis=0), 3 * alike[1], 3 * alike[5]]
    return parts


def network(layers: Layers, features: Array, convolve: Convolve) -> Array:
    """(passages, moments, outputs) from (passages, moments, side, features)."""

    def block(name: str, x: Array, dilation: int) -> Array:
        width = x.shape[-1]
        taps = layers.weight(f"{name}.taps", (TAPS, width), 0.4)
        mixed = layers.dropout(convolve(layers.norm(x), taps, dilation))
        hidden = layers.silu(layers.linear(f"{name}.up", mixed, 2 * width))
        return x + layers.linear(f"{name}.down", hidden, width, gain=0.5)

    sides = layers.xp.concatenate([features[:, :, 0], features[:, :, 1]])
    hands = block("hand", layers.linear("hand.in", sides, _HAND_WIDTH), 1)
    right, left = hands[: len(features)], hands[len(features) :]
    both = layers.xp.concatenate([right + left, abs(right - left)], axis=-1)
    x = layers.linear("in", both, _WIDTH)
    for index, dilation in enumerate(_DILATIONS):
        x = block(str(index), x, dilation)
    return layers.linear("out", layers.norm(x), STATES.stop)


def _convolve(x: Array, taps: Array, dilation: int) -> Array:
    margin = TAPS // 2 * dilation
    padded = np.pad(x, [(0, 0), (margin, margin), (0, 0)])
    return sum(padded[:, tap * dilation :][:, : x.shape[1]] * taps[tap] for tap in range(TAPS))


def _posture(hands: Floats) -> Floats:
    """The palm's two axes, then how far the fingers reach and spread. Zeros without joints."""
    joints = hands - hands[..., :1, :]
    along, across = joints[..., 9, :], joints[..., 5, :] - joints[..., 17, :]
    tips = joints[..., 4::4, :]
    lengths = np.linalg.norm(np.concatenate([tips, np.diff(tips, axis=-2)], axis=-2), axis=-1)
    palm = length(along)
    reach = np.minimum(lengths / (palm + 0.01), 2.5)
    return np.concatenate([unit(along), unit(across), reach], axis=-1) * (palm > 1e-3)
