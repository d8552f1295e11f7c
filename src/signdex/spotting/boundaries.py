"""Where signs begin and end, judged without a dictionary, and the spans worth looking up.

The network is written over `Layers`, so the same code is trained with PyTorch and run on NumPy.
It treats the two hands alike, so handedness cannot matter.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from signdex.data import DATA
from signdex.matching.learned.encoder import load_weights
from signdex.matching.learned.motion import Motion, read_motion
from signdex.matching.learned.network import Array, Layers, as_right_hands
from signdex.spotting.decoding import regrets, spans_between
from signdex.support.arrays import Floats, Ints, length, resampled, unit
from signdex.track import Span, Track

SHIPPED = DATA / "boundaries.npz"
RATE = 25
"""Moments a second."""
SIGN, TRANSITION, REST, START, END = range(5)
"""The outputs: logits of the three states, then the log-odds that a sign starts, and ends."""
REACH = 2.5
"""The seconds on each side that bear on a moment."""

_HAND_WIDTH, _WIDTH = 40, 64
_DILATIONS = (1, 2, 4, 8, 12, 1)
_TAPS = 5

SHORTEST, LONGEST = 0.08, 8.0
"""Seconds. The longest signs are words that a beginner spells."""
WINDOW = 10.0
"""Seconds that are read at a time, and for which the body is taken to stay in one place."""
PER_SECOND = 12
"""The most spans that are proposed, which bounds the time that spotting takes."""
_GREATEST_REGRET = 14.0
_FAINTEST_EDGE = -5.5
"""The least log-odds of a peak that may be a start or an end, and the most that either costs."""
_SUREST = 3.0
"""The log-odds beyond which a moment is not believed, since the model learned from splices."""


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


@dataclass(frozen=True)
class Proposals:
    nodes: Ints
    """(count, 2) The first and last moment of each, in order of the first."""
    spans: Floats
    """(count, 2) The same in seconds."""
    inside: Floats
    """The log-odds of a sign, summed over the span's seconds."""
    edges: Floats
    """The log-odds of a start at its start, plus those of an end at its end."""

    @property
    def gains(self) -> Floats:
        """What each is worth before any dictionary is asked."""
        return self.edges + 4 * self.inside + 3


def propose(track: Track) -> Proposals:
    """Spans from a likely start to a likely end that fit into a good reading of `track`."""
    moments = _moments_near_hands(track)
    times = track.times[0] + moments / RATE
    outputs = np.zeros((len(moments), END + 1), np.float32)
    for rows in windows(times):
        context = Span(times[rows][0] - REACH, times[rows][-1] + REACH)
        near = slice(*np.searchsorted(times, context))
        motion = read_motion(track.during(context), context)
        judged = judge_moments(motion, times[near])
        outputs[rows] = judged[rows.start - near.start : rows.stop - near.start]

    sign = outputs[:, SIGN] - np.logaddexp.reduce(outputs[:, SIGN + 1 : START], axis=1)
    shown = np.interp(times, track.times, track.seen.any(axis=1)) > 0
    sign = np.clip(sign, -_SUREST, np.where(shown, _SUREST, 0))
    starts = _edges(outputs[:, START], sign)
    ends = len(sign) - 1 - _edges(outputs[::-1, END], sign[::-1])[::-1]
    nodes = spans_between(starts, ends, starts + SHORTEST * RATE, starts + LONGEST * RATE)
    first, last = nodes.T
    nodes = nodes[moments[last] - moments[first] == last - first]

    first, last = nodes.T
    summed = (sign.cumsum(dtype=np.float64) - sign / 2) / RATE
    inside = summed[last] - summed[first]
    edges = np.maximum(outputs[first, START], _FAINTEST_EDGE)
    edges += np.maximum(outputs[last, END], _FAINTEST_EDGE)
    gains = Proposals(nodes, times[nodes], inside, edges).gains
    kept = _least_regretted(times[first], regrets(nodes, gains))
    return Proposals(nodes[kept], times[nodes[kept]], inside[kept], edges[kept])


def windows(times: Floats) -> Iterator[slice]:
    """Sorted `times` in runs that each lie within `WINDOW`."""
    first = 0
    while first < len(times):
        stop = int(np.searchsorted(times, times[first] + WINDOW))
        yield slice(first, stop)
        first = stop


def _moments_near_hands(track: Track) -> Ints:
    """Counted from the first frame. Time without hands costs nothing, however long it is."""
    seen = np.unique(np.rint((track.times[track.seen.any(axis=1)] - track.times[0]) * RATE))
    near = np.unique(seen.astype(np.int64)[:, None] + np.arange(-RATE // 2, RATE // 2 + 1))
    return np.asarray(near[(near >= 0) & (near <= (track.times[-1] - track.times[0]) * RATE)])


def _edges(edge: Floats, sign: Floats) -> Ints:
    """The moments where `edge` peaks, and those where a sign sets in with no peak nearby."""
    padded = np.pad(edge, 1, constant_values=-np.inf)
    peaks = (edge > padded[:-2]) & (edge >= padded[2:]) & (edge > _FAINTEST_EDGE)
    onsets = np.diff((sign > 0).astype(int), prepend=0) > 0
    return np.flatnonzero(peaks | (onsets & ~np.roll(peaks, 1) & ~np.roll(peaks, -1)))


def _least_regretted(starts: Floats, regret: Floats) -> Ints:
    kept = [np.empty(0, np.intp)]
    for rows in windows(starts):
        best = np.argsort(regret[rows], kind="stable")[: int(PER_SECOND * WINDOW)] + rows.start
        kept.append(np.sort(best[regret[best] < _GREATEST_REGRET]))
    return np.concatenate(kept)
