"""A path on the body: where both hands are beside the face, how they move, and for how long."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from signdex.matching.matcher import Coverage, Examples
from signdex.matching.paths import Bank
from signdex.matching.segment import Segment, body_scale, can_be_placed, face_centres, face_scale
from signdex.support.arrays import Floats, resampled
from signdex.track import Track

STEPS = 8
LOWEST = 2.0
"""Shoulder widths below the face. A hand that is lower, or out of view, is taken to be here."""
SAME_CAMERA = 1.6
"""Guessed body sizes within this ratio are one size, since the guess varies as much."""

_MARGIN, _MOMENT = 0.04, 0.05
"""Seconds read beyond each end of a span, and to each side for a velocity."""
_PLACE, _VELOCITY, _WEAK_HAND = 1.45, 0.6, 0.7
"""The weights of those features."""
_BRISK = 1.0
"""Shoulder widths a second. Above this, direction counts for more than speed."""
_TOWARD_MEAN, _SHRINKAGE = 0.4, 4.0
"""How far examples are drawn to their sign's mean, and the metric to a plain Euclidean one."""
_USUAL_SPREAD, _USUAL_WEIGHT = 2.5, 20
"""The total variance among one sign's examples, and how many examples that belief is worth."""


@dataclass(frozen=True)
class Places:
    """Both hands of a whole Track, as a right-handed signer's, in shoulder widths from the face."""

    times: Floats
    hands: Floats
    """(frames, 2, 2) The dominant one first."""
    guessed_scale: float
    """The unit, if nothing but the hands' reach told it, or else 0."""

    @cached_property
    def effort(self) -> Floats:
        """(frames,) A clock that runs up to twice as fast while the hands move."""
        elapsed = np.diff(self.times)
        speeds = np.linalg.norm(np.diff(self.hands, axis=0), axis=-1).max(axis=1) / elapsed
        return np.append(0, np.cumsum(0.6 * (1 + np.tanh(speeds / 1.4)) * elapsed))

    def motion(self, spans: Floats) -> Floats:
        """(spans, STEPS, place and velocity, hand, 2)"""
        at = np.linspace(spans[:, 0] - _MARGIN, spans[:, 1] + _MARGIN, STEPS, axis=1)
        first, last = np.searchsorted(self.times, [at.min() - _MOMENT, at.max() + _MOMENT])
        near = slice(max(first - 1, 0), last + 1)
        now, earlier, later = (
            resampled(self.hands[near], self.times[near], at + shift)
            for shift in (0, -_MOMENT, _MOMENT)
        )
        return np.stack([now, (later - earlier) / (2 * _MOMENT)], axis=2)


@lru_cache(maxsize=1)
def places_of(track: Track) -> Places:
    """Remembers the last Track, since one recording often holds many examples."""
    scale = body_scale(track)
    hands = (track.centres - face_centres(track, face_scale(track))[:, None]) / scale
    for side, outward in enumerate((-0.4, 0.4)):
        seen = track.seen[:, side]
        known = track.times[seen] if seen.any() else np.array([np.inf])
        after = np.minimum(np.searchsorted(known, track.times), len(known) - 1)
        away = np.abs(known[[np.maximum(after - 1, 0), after]] - track.times).min(axis=0) > 0.3
        hands[away, side] = outward, LOWEST
        given = seen | away
        hands[:, side] = resampled(hands[given, side], track.times[given], track.times)
    hands[..., 1] = np.minimum(hands[..., 1], LOWEST)
    right, left = np.quantile(hands[..., 1], [0.1, 0.3], axis=0).mean(axis=0)
    if left < right - 0.2:
        hands = hands[:, ::-1] * [-1, 1]
    sized = np.isfinite(track.face_size).any() or np.isfinite(track.shoulders).any()
    return Places(track.times, hands.astype(np.float32), 0.0 if sized else scale)


class PlaceMatcher:
    """Nearest examples, in a metric that discounts the ways in which one sign's examples vary."""

    def __init__(self, examples: Examples) -> None:
        described, rows = examples.described("place-1", _describe)
        usable = np.flatnonzero(rows[:, 0] > 0)
        order = usable[np.argsort(examples.signs[described][usable], kind="stable")]
        self.sign_count = examples.sign_count
        self.coverage = Coverage.of(examples.signs[described][order], examples.sign_count)
        self.share = len(order) / len(described)
        """Of the examples, how many have times and a face. Without any, nothing else is set."""
        if not len(order):
            return
        signs, durations, scales = examples.signs[described][order], rows[order, 0], rows[order, 1]
        self.longest = float(np.quantile(durations, 0.98))
        self._usual_scale = float(np.median(scales[scales > 0])) if scales.any() else 0.0
        motions = rows[order, 2:].reshape(-1, STEPS, 2, 2, 2)
        vectors = _features(motions * self._resizing(scales)[:, None, None, None, None], durations)

        _, starts, own, counts = np.unique(
            signs, return_index=True, return_inverse=True, return_counts=True
        )
        means = np.add.reduceat(vectors, starts) / counts[:, None]
        strays = vectors - means[own]
        self._metric = _whitening(strays, len(strays) - len(means))
        typical = (vectors - _TOWARD_MEAN * strays) @ self._metric
        self._bank = Bank(typical, signs, examples.sign_count)

        paths = motions[:, :, 0, 0]
        middles = np.add.reduceat(paths.mean(axis=1), starts) / counts[:, None]
        size = np.median(np.ptp(paths, axis=1).max(axis=1))
        self.drawn = len(means) > 2 and bool(np.hypot(*middles.std(axis=0)) < 0.25 * size)
        """Whether all signs are made on one spot, as numerals are, so that place tells nothing."""

    @property
    def tells_signs_apart(self) -> bool:
        return self.share > 0.5 and not self.drawn

    def distances(self, places: Places, spans: Floats) -> Floats:
        """(spans, signs) The log of the squared distance; about 0 between examples of one sign."""
        motions = places.motion(spans) * self._resizing(np.array([places.guessed_scale]))
        vectors = _features(motions, spans[:, 1] - spans[:, 0])
        return np.asarray(np.log(self._bank.to_signs(vectors @ self._metric) + 0.02))

    def _resizing(self, scales: Floats) -> Floats:
        ratios = scales / (self._usual_scale or np.inf)
        return np.where((ratios > 1 / SAME_CAMERA) & (ratios < SAME_CAMERA), ratios, 1)


def _describe(example: Segment) -> Floats:
    """The duration, `guessed_scale` and motion, or zeros if the example cannot be placed."""
    if not can_be_placed(example.track):
        return np.zeros(2 + 8 * STEPS, np.float32)
    places, (start, end) = places_of(example.track), example.span
    motion = places.motion(np.array([example.span])).ravel()
    return np.concatenate([[max(end - start, _MOMENT), places.guessed_scale], motion], dtype="f4")


def _features(motions: Floats, durations: Floats) -> Floats:
    place, velocity = motions[:, :, 0], motions[:, :, 1]
    heading = velocity / (np.hypot(velocity[..., :1], velocity[..., 1:]) + _BRISK)
    both = np.concatenate([_PLACE * place, _VELOCITY * heading], axis=-1)
    both[:, :, 1] *= _WEAK_HAND
    length = np.log(np.maximum(durations, _MOMENT))[:, None]
    return np.hstack([both.reshape(len(both), -1), length], dtype=np.float32)


def _whitening(strays: Floats, freedom: int) -> Floats:
    """A matrix after which examples stray from their sign's mean by a total variance of 1."""
    usual = np.eye(strays.shape[1]) * _USUAL_SPREAD / strays.shape[1]
    covariance = (strays.T @ strays + _USUAL_WEIGHT * usual) / (freedom + _USUAL_WEIGHT)
    variances, axes = np.linalg.eigh(covariance)
    weights = 1 / (variances + _SHRINKAGE * variances.mean())
    return np.asarray(axes * np.sqrt(weights / (variances @ weights)), np.float32)
