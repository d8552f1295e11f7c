"""Contour processing: which patches of skin are the signer's hands, and which part of each.

Lengths are in face sizes. Rules reject what cannot be a hand. The points of what is left are
then scored by a small fitted network, to tell a hand from the forearm or the neck beside it.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from signdex.data import read_constants
from signdex.support.arrays import Bools, Floats, Image, Ints
from signdex.tracking.skin.faces import Face
from signdex.tracking.skin.masks import MOVED, Masks
from signdex.tracking.skin.pictures import cleaned, grey

SMALLEST, LARGEST = 0.03, 4.0
"""The area of a fist seen end on, and that of two bare arms."""
MOVING_SHARE = 0.08
"""A contour moves if more than this much of it changed since the last frame."""
SIDEWAYS_REACH, REACH = 3.2, 4.5
"""From the face's centre."""
FULL_SIZED, CHEST, PLAIN_REACH, PALM_WIDTH = 0.12, 1.0, 2.2, 0.2
"""For `Candidates.plain`: the least area, the most depth and reach, and the least thickness."""
NEAR = 0.45
"""A contour this near to where a hand just was need not move."""
ELBOW = np.array([1.0, 2.1])
"""Where an elbow usually is: outward and down from the face."""
STRIDE = 3
"""Pixels between the points that are scored."""


@dataclass(frozen=True, eq=False)
class Candidates:
    """Points spread over the contours that passed, in the masks' pixels."""

    points: Floats
    contours: Ints
    """The label of each point's contour."""
    labels: Ints
    """(height, width) The label of each pixel's contour."""
    cues: Floats
    """(points, cues)"""
    plain: Bools
    """Whether each point is on a thick, full-sized contour above the chest and off the head."""
    others_move: bool
    """Whether a contour was rejected only for being someone else's raised hand."""


def find_candidates(
    masks: Masks, unit: float, face: Face | None, others: list[Face], recent: list[Floats]
) -> Candidates:
    """The contours that have a hand's size, belong to the signer, and move or were a hand."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats(masks.limbs)
    rows, columns = (axis * STRIDE for axis in np.nonzero(masks.limbs[::STRIDE, ::STRIDE]))
    points, owners = (
        np.column_stack([columns, rows]).astype(np.float32),
        labels[rows, columns].astype(np.intp),
    )
    distances = np.full((2, len(points)), np.inf)
    for hand, place in enumerate(recent):
        distances[hand] = np.hypot(*(points - place).T) / unit
    distances.sort(axis=0)
    from_recent = distances[0]

    pixels = stats[:, cv2.CC_STAT_AREA]
    moving = np.bincount(labels[masks.motion > MOVED], minlength=count) / pixels.clip(1)
    held = np.bincount(owners[from_recent < NEAR], minlength=count) > 0
    sized = (pixels > SMALLEST * unit**2) & (pixels < LARGEST * unit**2)
    kept = (sized & (held | (moving > MOVING_SHARE)))[owners]
    on_head = np.bincount(owners[masks.head[rows, columns] > 0], minlength=count) * STRIDE**2
    plain = ((pixels > FULL_SIZED * unit**2) & (on_head < 0.05 * pixels))[owners]
    plain &= cleaned(masks.limbs, round(PALM_WIDTH * unit) | 1)[rows, columns] > 0
    others_move = False
    if face:
        offsets = (points - face.centre) / unit
        for other in others:
            theirs = np.abs(points[:, 0] - other.centre[0]) / other.size < np.abs(offsets[:, 0])
            theirs &= from_recent > NEAR
            depths = (points[:, 1] - other.centre[1]) / other.size
            others_move |= bool((kept & theirs & (depths > 0.8) & (depths < 2)).sum() > 8)
            kept &= ~theirs
        plain &= (offsets[:, 1] < CHEST) & (np.abs(offsets[:, 0]) < PLAIN_REACH)
        kept &= (np.abs(offsets[:, 0]) < SIDEWAYS_REACH) & (np.hypot(*offsets.T) < REACH)

    points, owners = points[kept], owners[kept]
    # Without a face, every point is taken to be beside the chest.
    cues = [
        *place_cues(offsets[kept] if face else np.ones_like(points)),
        *_look(masks, unit, (rows[kept], columns[kept])),
        *_shape(points / unit, stats[owners] / unit, pixels[owners] / unit**2),
        moving[owners],
        *np.exp(-((distances[:, kept] / 0.6) ** 2)),
    ]
    return Candidates(
        points, owners, np.asarray(labels), np.column_stack(cues), plain[kept], others_move
    )


def hand_odds(cues: Floats) -> Floats:
    """(points, 2) The log odds of being at a hand's centre, and of both hands being there."""
    hidden, hidden_bias, out, out_bias = load_weights()
    return np.asarray(np.maximum(cues @ hidden + hidden_bias, 0) @ out + out_bias)


def _look(masks: Masks, unit: float, at: tuple[Ints, Ints]) -> list[Floats]:
    """What surrounds each point: how much skin, on which side, and how it moves and is shaded."""
    limbs = masks.limbs.astype(np.float32)

    def mean(image: Floats | Image, width: float) -> Floats:
        side = round(width * unit) | 1
        return np.asarray(
            cv2.boxFilter(image, cv2.CV_32F, (side, side), borderType=cv2.BORDER_CONSTANT)
        )

    edges = cv2.convertScaleAbs(cv2.Laplacian(grey(masks.image), cv2.CV_16S))
    near = mean(limbs, 0.45)
    filled, step = near[at], round(0.45 * unit)
    beside = np.pad(near, step)
    above, below, left, right = (
        beside[at[0] + step + down, at[1] + step + across]
        for down, across in ((-step, 0), (step, 0), (0, -step), (0, step))
    )
    motion = limbs * masks.motion.clip(max=60) / 60
    moved, texture = (mean(one, 0.45)[at] / filled for one in (motion, limbs * edges.clip(max=40)))
    wide = mean(limbs, 1.3)[at]
    return [
        filled, 3 * wide, above, below, np.minimum(left, right), np.maximum(left, right),
        moved, moved - mean(motion, 1.3)[at] / wide, texture / 20,
        mean(limbs * masks.odds, 0.45)[at] / filled / 4,
        mean(masks.skin, 0.9)[at], mean(masks.head, 0.45)[at],
    ]  # fmt: skip


def _shape(points: Floats, stats: Floats, areas: Floats) -> list[Floats]:
    """The size of each point's contour, and where in its box the point lies."""
    left, top, width, height = stats[:, :4].T
    from_side = np.minimum(points[:, 0] - left, left + width - points[:, 0])
    return [np.sqrt(areas), width, height, points[:, 1] - top, from_side]


def place_cues(offsets: Floats) -> list[Floats]:
    """Where (points, 2) offsets from the face are on the body, whichever its side."""
    out, down = np.abs(offsets[:, 0]), offsets[:, 1]
    return [out / 2, down / 2, np.hypot(out - ELBOW[0], down - ELBOW[1]).clip(max=2) / 2]


@cache
def load_weights() -> list[Floats]:
    return [np.array(layer, np.float32) for layer in read_constants("forearm")["layers"]]
