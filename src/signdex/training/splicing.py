"""Simulated sentences with known times, spliced from isolated signs.

Smoothing, jitter and lost frames are applied to the whole sentence after it is joined, so that
nothing but the movement tells a sign from a transition. Lengths are in shoulder widths.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from signdex.matching.learned.motion import TYPICAL_NECK
from signdex.matching.learned.network import as_right_hands
from signdex.support.arrays import Bools, Floats, resampled, smoothed
from signdex.track import FACES_PER_SHOULDER_WIDTH, Span, Track
from signdex.training.hurrying import (
    ORIENTATION,
    PLACE,
    SHAPE,
    Citation,
    hurried,
    joints_of,
    spelled,
)

RATE = 50
"""Steps a second at which a sentence is built."""
SPELLED = "(fingerspelled)"
_PAUSES, _SPELLINGS = 0.08, 0.03
"""The chances that the hands rest after a sign, and that a sign is spelled instead."""

Pieces = list[tuple[int, Floats]]
"""What one hand does between its transitions: the first step of each piece, and its poses."""


@dataclass(frozen=True)
class Sentence:
    track: Track
    glosses: list[str]
    spans: list[Span]
    rests: list[Span]


def splice(signs: Sequence[Citation], hurry: float, rng: Generator) -> Sentence:
    """`signs` one after another, from rest to rest. See `hurried` for `hurry`."""
    rest = _resting_poses(signs, rng)
    hands: tuple[Pieces, Pieces] = ([], [])
    glosses, rests = [], []
    spans: list[Span] = []
    pace = (0.36 - 0.2 * hurry) * rng.lognormal(0, 0.25)
    now = 0

    def pause() -> None:
        nonlocal now
        start, steps = (
            now + _steps(rng.uniform(0.25, 0.55)) * bool(now),
            _steps(rng.uniform(0.1, 1.2)),
        )
        for pieces, pose in zip(hands, rest, strict=True):
            pieces.append((start, pose[None].repeat(steps, axis=0)))
        rests.append(Span(start / RATE, (start + steps) / RATE))
        now = start + steps

    pause()
    for index, sign in enumerate(signs):
        gloss, poses = sign.gloss, hurried(sign, hurry, RATE, rng)
        if rng.random() < _SPELLINGS:
            letters = [signs[one] for one in rng.integers(len(signs), size=rng.integers(3, 9))]
            gloss, poses = SPELLED, spelled(letters, hurry, RATE, rng)
        way = poses[0, 0, PLACE] - hands[0][-1][1][-1, PLACE]
        if spans and spans[-1].end > rests[-1].end:
            # A sign is drawn toward the one before it.
            pull = way * rng.uniform(0, 0.5) * min(0.3 / (np.linalg.norm(way) + 1e-3), 1)
            poses[..., PLACE] -= pull * np.array([[1, 1], [-1, 1]])[: poses.shape[1]]
        distance = np.linalg.norm(way)
        now += _steps(pace * (0.55 + 0.8 * distance) * rng.lognormal(0, 0.38))
        for pieces, own in zip(hands, poses.swapaxes(0, 1), strict=False):
            pieces.append((now, own))
        glosses.append(gloss)
        spans.append(Span(now / RATE, (now + len(poses) - 1) / RATE))
        now += len(poses)
        if index == len(signs) - 1 or rng.random() < _PAUSES:
            pause()

    timelines = hands[0], _idling(hands[1], rest[1], rng)
    plain = rng.random() < 0.2
    poses = np.stack([_joined(pieces, rng, plain=plain) for pieces in timelines], axis=1)
    return Sentence(_filmed(_run_together(poses, hurry, rng), rng), glosses, spans, rests)


def _steps(seconds: float) -> int:
    return max(2, round(seconds * RATE))


def _resting_poses(signs: Sequence[Citation], rng: Generator) -> Floats:
    """(2, pose) Hanging down, in the lap, or clasped in front of the body."""
    shapes = np.stack([sign.poses[-1, 0] for sign in signs])
    poses = (shapes[rng.integers(len(signs), size=2)] + shapes.mean(axis=0)) / 2
    depth = rng.triangular(1, 1.5, 2.5)
    poses[:, PLACE] = rng.normal([min(rng.uniform(-0.65, 0.2), -0.03), depth], 0.07, (2, 2))
    poses[:, ORIENTATION] = rng.normal([0.6, depth - 1.4, -0.3, 0.2, -0.6, 0.5], 0.3, (2, 6))
    return np.asarray(poses)


def _idling(pieces: Pieces, rest: Floats, rng: Generator) -> Pieces:
    """Between its signs the weak hand stays where it was, sinks a little, or goes to rest."""
    filled = pieces[:1]
    for start, poses in pieces[1:]:
        previous_start, previous = filled[-1]
        leave = previous_start + len(previous) + _steps(rng.uniform(0.25, 0.5))
        come = start - _steps(rng.uniform(0.2, 0.45))
        if come > leave:
            idle = previous[-1] + rng.choice([0, 0.4, 0.7, 1, 1]) * (rest - previous[-1])
            filled.append((leave, idle[None].repeat(come - leave, axis=0)))
        filled.append((start, poses))
    return filled


def _joined(pieces: Pieces, rng: Generator, *, plain: bool) -> Floats:
    """(steps, pose) One hand with a transition before each piece."""
    parts = [pieces[0][1]]
    for start, poses in pieces[1:]:
        share = np.linspace(0, 1, start - sum(map(len, parts)) + 2)[1:-1, None]
        before = parts[-1]
        straight = before[-1] + share * (poses[0] - before[-1])
        parts += [straight if plain else _transition(before, poses, share, rng), poses]
    return np.concatenate(parts, dtype=np.float32)


def _transition(before: Floats, after: Floats, share: Floats, rng: Generator) -> Floats:
    """A curved path with some momentum, on which the handshape and orientation keep own time."""
    change = after[0] - before[-1]
    poses = np.empty((len(share), len(change)))
    for part, spread in ((PLACE, 0.15), (ORIENTATION, 0.3), (SHAPE, 0.45)):
        timed = share ** rng.lognormal(0, spread)
        poses[:, part] = before[-1, part] + timed**2 * (3 - 2 * timed) * change[part]
    leaving, arriving = before[-1] - before[-2:][0], after[:2][-1] - after[0]
    momentum = min(len(share), 8) * rng.uniform(0, 1)
    poses += momentum * share * (1 - share) * ((1 - share) * leaving - share * arriving)
    bump = np.sin(np.pi * share) ** 2
    poses[:, PLACE] += bump * rng.normal(0, 0.02 + 0.12 * np.linalg.norm(change[PLACE]), 2)
    poses[:, ORIENTATION] += bump * rng.normal(0, 0.12, 6)
    return poses


def _run_together(poses: Floats, hurry: float, rng: Generator) -> Floats:
    """Arms have mass and never keep still, so quick signs undershoot and holds drift."""
    poses = smoothed(poses, RATE * rng.uniform(0.008, 0.025 + 0.02 * hurry))
    knots = len(poses) // 7 + 2
    sway = rng.standard_normal((knots, *poses.shape[1:]), np.float32) * rng.uniform(0, 0.07)
    sway[..., PLACE] *= 0.2
    sway[..., -20:] *= 0.02
    return poses + resampled(sway, np.linspace(0, 1, knots), np.linspace(0, 1, len(poses)))


def _filmed(poses: Floats, rng: Generator) -> Track:
    """What a tracker would make of it, at some frame rate, for a signer of either hand."""
    built = np.arange(len(poses)) / RATE
    times = np.arange(0, built[-1], 1 / rng.choice([12.5, 15, 15, 25, 25, 30, 30, 50]))
    poses = resampled(poses, built, times)
    speed = np.linalg.norm(np.gradient(poses[..., PLACE], times, axis=0), axis=-1)
    hands = joints_of(poses)
    jitter = rng.uniform(0.0005, 0.004) * (1 + speed / 2)[..., None, None]
    hands += jitter * rng.standard_normal(hands.shape, np.float32)
    hands[..., :2] += jitter * rng.standard_normal((len(times), 2, 1, 2))
    hands[_lost(times, speed, rng) | (poses[..., 1] > rng.uniform(1.5, 3))] = np.nan
    hands *= rng.lognormal(0, 0.1)
    return Track.build(
        times,
        nose=(0, 0),
        face_size=1 / FACES_PER_SHOULDER_WIDTH,
        shoulders=[(-0.5, TYPICAL_NECK), (0.5, TYPICAL_NECK)],
        joints=as_right_hands(np, hands[:, ::-1] if rng.random() < 0.2 else hands),
    )


def _lost(times: Floats, speed: Floats, rng: Generator) -> Bools:
    """(frames, side) Blurred hands are lost most, for about a tenth of a second at a time."""
    luck = rng.random((int(times[-1] * 10) + 1, 2))[(times * 10).astype(int)]
    return np.asarray(luck < rng.uniform(0, 0.3) ** 2 * (1 + speed / 2))
