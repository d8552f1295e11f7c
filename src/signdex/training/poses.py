"""A hand as numbers that can be blended: its place, its orientation and its shape.

Blending joints directly would shrink the hand in every transition, which gives the splice away.
"""

import numpy as np

from signdex.arrays import Floats
from signdex.vectors import unit

PLACE, ORIENTATION, SHAPE = slice(0, 2), slice(2, 8), slice(8, 88)
_DIRECTIONS, _LENGTHS = slice(8, 68), slice(68, 88)


def poses_of(hands: Floats) -> Floats:
    """(..., 88) from (..., 21, 3) joints."""
    fingers = (hands[..., 1:, :] - hands[..., :1, :]).reshape(*hands.shape[:-2], 5, 4, 3)
    bones = np.diff(fingers, axis=-2, prepend=np.float32(0)).reshape(*hands.shape[:-2], 20, 3)
    along, across = unit(bones[..., 8, :]), unit(bones[..., 4, :] - bones[..., 16, :])
    directions = unit(bones) @ _axes(along, across).swapaxes(-1, -2)
    parts = [hands[..., :2].mean(axis=-2), along, across, directions.reshape(*along.shape[:-1], 60),
             np.linalg.norm(bones, axis=-1)]  # fmt: skip
    return np.concatenate(parts, axis=-1)


def joints_of(poses: Floats) -> Floats:
    """The inverse of `poses_of`."""
    leading = poses.shape[:-1]
    directions = unit(poses[..., _DIRECTIONS].reshape(*leading, 20, 3))
    axes = _axes(*np.split(poses[..., ORIENTATION], 2, axis=-1))
    bones = (directions @ axes * poses[..., _LENGTHS, None]).reshape(*leading, 5, 4, 3)
    fingers = bones.cumsum(axis=-2).reshape(*leading, 20, 3)
    hands = np.concatenate([np.zeros_like(fingers[..., :1, :]), fingers], axis=-2)
    hands[..., :2] += poses[..., None, PLACE] - hands[..., :2].mean(axis=-2, keepdims=True)
    return hands


def _axes(along: Floats, across: Floats) -> Floats:
    """(..., 3, 3) The palm's own axes, as rows."""
    along, normal = unit(along), unit(np.cross(along, across))
    return np.stack([along, np.cross(normal, along), normal], axis=-2)
