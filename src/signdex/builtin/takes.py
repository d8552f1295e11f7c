"""A recording made ready for comparing and averaging: right-handed, and at an even rate."""

from dataclasses import dataclass

import numpy as np

from signdex.arrays import Floats
from signdex.matching.learned.motion import read_motion
from signdex.matching.segment import Segment
from signdex.matching.span import raised
from signdex.resampling import resampled, smoothed
from signdex.track import FINGERS, PALM, Side, Span
from signdex.vectors import unit

RATE = 20.0
MOST_FRAMES = 64
MARGIN = 0.25
"""Seconds kept on each side of a sign, since two recordings are seldom trimmed alike."""
FILLED_TRUST = 0.08
BLOCKS = np.array([0, 60, 69, 71, 75])
"""Where a hand's bones, handshape, place and movement begin in its features."""
_BONE_WEIGHTS = np.array([0.27, 0.27, 0.16], np.float32)


@dataclass(frozen=True, eq=False)
class Take:
    """The nose is the origin and the unit is the shoulders' width. The first hand is dominant."""

    times: Floats
    joints: Floats
    """(frames, hand, 21, 3)"""
    trust: Floats
    """(frames, hand) 1 where a hand was seen, little where it was filled in, 0 if it is absent."""
    features: Floats
    """(frames, hand, BLOCKS[-1]) Scaled so that distances within each block can be added."""
    first: int
    last: int
    """The frames of the sign itself, ends included."""
    two_handed: bool
    neck: float

    @property
    def sign(self) -> slice:
        return slice(self.first, self.last + 1)

    @property
    def extent(self) -> float:
        """How far the dominant hand's wrist and fingertips range during the sign."""
        points = self.joints[self.sign, 0, ::4, :2]
        return float(np.linalg.norm(np.ptp(points, axis=0), axis=-1).mean())

    @property
    def completeness(self) -> float:
        """How much of the time its signing hands were really seen."""
        return float(self.trust[self.sign, : 1 + self.two_handed].mean())


def make_take(segment: Segment, dominant: Side) -> Take:
    near = segment.track.during(segment.span.widened(MARGIN))
    near = segment.track.during(Span(*near.times[near.seen.any(axis=1)][[0, -1]]))
    motion = read_motion(near, segment.span)
    trust = np.where(near.seen, 1, FILLED_TRUST * near.seen.any(axis=0)).astype(np.float32)
    signing = raised(segment.track)[np.searchsorted(segment.track.times, near.times)]
    joints = motion.joints
    if dominant == "left":
        joints = joints[:, ::-1] * np.array([-1, 1, 1], np.float32)
        trust, signing = trust[:, ::-1], signing[:, ::-1]
    if segment.hands == 1:
        trust[:, 1] *= signing[:, 1]

    count = min(round((near.times[-1] - near.times[0]) * RATE) + 2, MOST_FRAMES)
    times = np.linspace(*near.whole, count)
    joints, trust = resampled(joints, near.times, times), resampled(trust, near.times, times)
    first, last = (int(np.abs(times - moment).argmin()) for moment in segment.span)
    features = _features(joints)
    return Take(times, joints, trust, features, first, last, segment.hands == 2, motion.neck)


def bones_of(joints: Floats) -> Floats:
    """(..., finger, 4, 3) The steps from the wrist to each fingertip."""
    return np.diff(joints[..., FINGERS, :], axis=-2)


def _features(joints: Floats) -> Floats:
    bones = bones_of(joints)
    size = np.linalg.norm(bones[..., 1:, 0, :], axis=-1).mean(axis=-1, keepdims=True) + 1e-6
    tips = joints[..., 4::4, :]
    reaches = np.concatenate([tips - joints[..., :1, :], np.diff(tips, axis=-2)], axis=-2)
    handshape = np.linalg.norm(reaches, axis=-1) / size
    place = joints[..., :2].mean(axis=-2)
    moving = np.concatenate([joints[..., PALM, :2].mean(axis=-2), joints[..., 8, :2]], axis=-1)
    velocity = np.gradient(smoothed(moving, 0.8), axis=0)
    heading = velocity / (np.linalg.norm(velocity, axis=-1, keepdims=True) + 0.03)
    directions = (unit(bones) * _BONE_WEIGHTS).reshape(*joints.shape[:2], -1)
    parts = [directions, 0.5 * handshape, 1.3 * place, 0.5 * heading]
    return np.concatenate(parts, axis=-1, dtype=np.float32)
