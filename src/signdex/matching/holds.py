"""Hands that wait in view, as when clasped at the chest: the rule for files and the camera alike.

A pose is (side, POINTS, 2): each hand's centre and fingertips, in shoulder widths from the face,
and NaN where unknown.
"""

from dataclasses import dataclass

import numpy as np

from signdex.support.arrays import Bools, Floats

POINTS = 6
SWAY = 0.09
"""A hand whose centre stays this near one place is held still."""
AWAY = 0.2
"""A hand this far from its rest has left it, and is back at half the distance."""
SAME_PLACE = 0.25
"""Hands come back to their rest only about this exactly."""
TOGETHER, LEVEL = 0.45, 0.2
"""The centres of clasped hands are no farther apart, across and in height."""
CHIN = 0.5
"""Its depth below the centre of the face."""
PAUSE = 0.4
"""Seconds. A longer rest separates two bouts of signing."""
GLANCE = 0.15
"""The seconds that show where a hold is."""


def hand_poses(places: Floats, joints: Floats, scale: float) -> Floats:
    """From (..., side, 2) places on the body, and (..., side, 21, 3) joints in the Track's unit."""
    tips = joints[..., 4::4, :2] - joints[..., :2].mean(axis=-2, keepdims=True)
    centres = places[..., None, :]
    return np.concatenate([centres, centres + tips / scale], axis=-2)


@dataclass(frozen=True)
class Hold:
    """A pose in which every hand in view stays."""

    pose: Floats
    seconds: float

    @classmethod
    def opening(cls, times: Floats, poses: Floats) -> "Hold":
        """The hold that these frames begin with. Run backward, it finds the one they end with."""
        elapsed = np.abs(times - times[0])
        first = _typical(poses[elapsed <= GLANCE])
        # The tracker often sees only one of two clasped hands, and calls it now left, now right.
        apart = _to_nearest_hand(poses[:, :, 0], first[:, 0])
        own = _distances(poses[:, :, 0], first[:, 0])
        moved = np.asarray((apart > np.where(np.isnan(own), SAME_PLACE, SWAY)).any(axis=1))
        moved[:-1] &= moved[1:]  # One frame is the tracker's slip.
        held = np.isfinite(apart).any(axis=1) & ~np.logical_or.accumulate(moved)
        return cls(_typical(poses[held]), float(elapsed[held].max(initial=0)))

    @property
    def depth(self) -> float:
        """Of the upper hand, or NaN without one."""
        return float(np.fmin(*self.pose[:, 0, 1]))

    @property
    def is_restful(self) -> bool:
        """Whether the hands lie together, or the only one in view is before the chest."""
        right, left = self.pose[:, 0]
        across, down = np.abs(right - left)
        if np.isnan(across):
            return bool(self.depth > CHIN and abs(np.fmin(right[0], left[0])) < TOGETHER)
        return bool(across < TOGETHER and down < LEVEL)

    def is_where(self, other: "Hold") -> bool:
        """Whether the hands of each are where the other has a hand."""
        ours, theirs = self.pose[:, 0], other.pose[:, 0]
        apart = np.append(_to_nearest_hand(ours, theirs), _to_nearest_hand(theirs, ours))
        return bool(np.fmax.reduce(apart) < SAME_PLACE)

    def distance(self, poses: Floats) -> Floats:
        """(..., side) How far each hand is from here, in place and shape. NaN if it is unseen."""
        points = _distances(poses, self.pose)
        own = np.where(np.isnan(points), points[..., :1], points).mean(axis=-1)
        # A hand that was hidden in the hold has no known shape, and lay beside the other.
        beside = _to_nearest_hand(poses[..., 0, :], self.pose[:, 0]) - AWAY / 2
        return np.where(np.isnan(own), beside, own)


def away_from(holds: list[Hold], times: Floats, poses: Floats, reach: float) -> Bools:
    """(frames, side) Each hand's outings of more than `reach` from these holds."""
    distances = np.fmin.reduce([hold.distance(poses) for hold in holds])
    away = np.zeros(distances.shape, bool)
    for side, distance in enumerate(distances.T):
        frames = np.flatnonzero(distance > reach / 2)
        returns = (np.diff(times[frames]) > PAUSE) & (np.diff(frames) > 1)
        for outing in np.split(frames, np.flatnonzero(returns) + 1):
            if (distance[outing] > reach).sum() > 1:
                away[outing[0] : outing[-1] + 1, side] = True
    return away


def _distances(points: Floats, others: Floats) -> Floats:
    return np.asarray(np.linalg.norm(points - others, axis=-1))


def _to_nearest_hand(places: Floats, held: Floats) -> Floats:
    return np.asarray(np.fmin.reduce(_distances(places[..., None, :], held), axis=-1))


def _typical(poses: Floats) -> Floats:
    """The median over the frames, without the warning that NumPy gives for a hand never seen."""
    if not len(poses):
        return np.full(poses.shape[1:], np.nan)
    middle = np.isfinite(poses).sum(axis=0, keepdims=True) // 2
    return np.asarray(np.take_along_axis(np.sort(poses, axis=0), middle, axis=0)[0])
