"""Telling left from right in hand landmarks that come in detection order."""

import numpy as np

from signdex.arrays import Floats
from signdex.track import LEFT, RIGHT
from signdex.tracking.swaps import best_swaps

_THUMB_AND_FINGERTIPS = [2, 3, 4, 8, 12, 16, 20]
_SAME_HAND = 0.06
"""Two detections whose joints are this close on average, in shoulder widths, are one hand."""
_JUMP_COST = 12.0
"""For each shoulder width that a wrist would jump in one frame."""


def rightness(joints: Floats) -> Floats:
    """Positive for a right hand and negative for a left: fingers only bend toward the palm."""
    from_wrist = joints - joints[..., :1, :]
    normal = np.cross(from_wrist[..., 5, :], from_wrist[..., 17, :])
    size = np.linalg.norm(from_wrist[..., [5, 9, 17], :], axis=-1).mean(axis=-1)
    bend = from_wrist[..., _THUMB_AND_FINGERTIPS, :].mean(axis=-2)
    return np.asarray((normal * bend).sum(axis=-1) / np.maximum(size, 1e-6) ** 3)


def assign_sides(hands: Floats, midline: float, shoulder_width: float) -> Floats:
    """Reorder (frames, 2, 21, 3) detections into right and left.

    Each frame is either kept or swapped. The cheapest sequence of choices weighs how the
    fingers bend, which side of the body the wrist is on, and how far each hand would jump.
    """
    hands = hands.copy()
    apart = np.linalg.norm(hands[:, 0, :, :2] - hands[:, 1, :, :2], axis=-1).mean(axis=-1)
    hands[apart < _SAME_HAND * shoulder_width, 1] = np.nan
    frames = np.flatnonzero(np.isfinite(hands[:, :, 0, 0]).any(axis=1))
    if not len(frames):
        return hands

    found = hands[frames]
    wrists = (found[:, :, 0, :2] - [midline, 0]) / shoulder_width
    evidence = np.tanh(rightness(found) / 0.08) + 0.7 * np.tanh(-wrists[..., 0] / 0.25)
    evidence = np.nan_to_num(evidence)
    gains = evidence[:, LEFT] - evidence[:, RIGHT]

    trust = _JUMP_COST / np.diff(frames)
    same_slots = _jump(wrists[:-1], wrists[1:])
    other_slots = _jump(wrists[:-1], wrists[1:, ::-1])
    swapped = frames[best_swaps(gains, trust * (other_slots - same_slots))]
    hands[swapped] = hands[swapped, ::-1]

    # A second hand that flickers on top of the first is the first, found twice.
    seen = np.isfinite(hands[:, :, 0, 0])
    rarer = int(seen.sum(axis=0).argmin())
    if seen[:, rarer].sum() < 0.2 * len(frames):
        hands[apart < 3 * _SAME_HAND * shoulder_width, rarer] = np.nan
    return hands


def _jump(before: Floats, after: Floats) -> Floats:
    # A hand that appears or vanishes costs as much as a fairly long jump.
    distance = np.minimum(np.linalg.norm(after - before, axis=-1), 1.0)
    appears = np.isfinite(before[..., 0]) != np.isfinite(after[..., 0])
    return np.asarray(np.where(appears, 0.25, np.nan_to_num(distance)).sum(axis=-1))
