"""The paper's geometry: the minimum-area rectangle and the pairwise geometric histogram."""

from typing import NamedTuple

import numpy as np

from signdex.arrays import Floats, Ints

ANGLE_BINS, DISTANCE_BINS = 4, 4


class Rectangles(NamedTuple):
    heights: Floats
    """The longer side."""
    widths: Floats
    angles: Floats
    """Of the longer side, clockwise from the vertical, in radians from 0 up to pi."""


def smallest_rectangles(windows: Floats) -> Rectangles:
    """The minimum-area rectangle around each of (windows, points, 2).

    One of its sides lies along an edge of the convex hull, and so along some pair of the points.
    """
    points = windows[..., 0].astype(np.float64) + 1j * windows[..., 1]
    points -= points[:, :1]
    first, second = np.triu_indices(points.shape[1], 1)
    directions = np.angle(points[:, second] - points[:, first])
    turned = points[:, None, :] * np.exp(-1j * directions)[..., None]
    along, across = np.ptp(turned.real, axis=-1), np.ptp(turned.imag, axis=-1)
    # A triangle has several smallest rectangles. Rounding must not choose among them.
    best = (along * across - 1e-6 * np.maximum(along, across) ** 2).argmin(axis=1)
    along, across, direction = (
        one[np.arange(len(best)), best] for one in (along, across, directions)
    )
    angles = (direction + np.where(along >= across, np.pi / 2, 0) + 1e-9) % np.pi
    return Rectangles(np.maximum(along, across), np.minimum(along, across), angles)


def pairwise_histogram(polygon: Floats) -> Floats:
    """(angles, distances) The histogram of a closed polygon's pairs of edges, with a sum of 1.

    With each edge as the base, every other edge counts in the row of the angle between the two,
    in each column from its least to its greatest distance from the base's line. Distances are
    shares of the greatest in the polygon, so that place, size and rotation do not matter.
    """
    corners = polygon[:, 0].astype(np.float64) + 1j * polygon[:, 1]
    edges = np.roll(corners, -1) - corners
    corners, edges = corners[edges != 0], edges[edges != 0]
    if len(edges) < 2:
        return np.zeros((ANGLE_BINS, DISTANCE_BINS))
    to_base = (np.abs(edges) / edges)[:, None]
    starts = ((corners - corners[:, None]) * to_base).imag
    ends = np.roll(starts, -1, axis=1)
    farthest = np.maximum(np.abs(starts), np.abs(ends))
    nearest = np.where(starts * ends < 0, 0, np.minimum(np.abs(starts), np.abs(ends)))
    others = ~np.eye(len(edges), dtype=bool)
    rows = _binned(np.abs(np.angle(edges * to_base))[others] / np.pi, ANGLE_BINS)
    low, high = (
        _binned(distances[others] / (farthest.max() or 1), DISTANCE_BINS)[:, None]
        for distances in (nearest, farthest)
    )
    columns = np.arange(DISTANCE_BINS)
    counts = np.eye(ANGLE_BINS)[rows].T @ ((columns >= low) & (columns <= high))
    return np.asarray(counts / counts.sum())


def _binned(shares: Floats, count: int) -> Ints:
    return np.minimum((shares * count + 1e-6).astype(np.intp), count - 1)
