"""Cutting hands out of contours, and keeping two hands apart. Lengths are in face sizes."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from signdex.arrays import Floats, Image, Ints
from signdex.polylines import along_path
from signdex.track import OUTLINE_POINTS
from signdex.tracking.skin.contours import Candidates, hand_odds
from signdex.tracking.skin.pictures import ellipse
from signdex.tracking.tracker import Hand

RADIUS = 0.42
"""What lies farther than this from a hand's centre is forearm."""
APART = 0.5
"""The least distance between the centres of two hands that have not merged."""
FIRST_ODDS, SECOND_ODDS, TOUCHING_ODDS = -2.0, -1.0, 0.0
"""The least log odds of one hand, of another, and of another in the same contour."""
PLAIN_ODDS = -7.0
"""Where the rules leave little doubt, the network only chooses which end is the hand."""
MERGED_ODDS, SUDDENLY_MERGED_ODDS = 0.0, 1.5
"""The least log odds that one peak is both hands, if both were just seen and if not."""
MERGED_OFFSET = 0.15
"""How far each of two merged hands is from their common centre."""


def cut_hands(candidates: Candidates, unit: float, recent: list[Floats]) -> list[Image]:
    """The masks of at most two hands. Hands that have merged share out their contour."""
    (odds, merged), points = hand_odds(candidates.cues).T, candidates.points
    least = np.where(candidates.plain, PLAIN_ODDS, FIRST_ODDS)
    peaks: list[tuple[int, Floats]] = []
    while len(peaks) < 2 and (odds > least).any():
        best = int(np.where(odds > least, odds, -np.inf).argmax())
        contour, near = candidates.contours[best], np.hypot(*(points - points[best]).T)
        weights = np.exp((odds - odds[best]).clip(max=0)) * (near < RADIUS * unit)
        weights *= np.isfinite(least) & (candidates.contours == contour)
        centre = weights @ points / weights.sum()
        peaks.append((contour, centre))
        if len(peaks) == 1:
            needed = MERGED_ODDS if len(recent) == 2 else SUDDENLY_MERGED_ODDS
            both = weights @ merged / weights.sum() > needed
        least = np.where(candidates.contours == contour, TOUCHING_ODDS, SECOND_ODDS)
        least[np.hypot(*(points - centre).T) < APART * unit] = np.inf
    if len(peaks) == 1 and both:
        # They are taken to lie as they did when they met, or else side by side.
        between = recent[1] - recent[0] if len(recent) == 2 else np.array([1.0, 0.0])
        offset = between * MERGED_OFFSET * unit / (np.hypot(*between) or 1)
        peaks = [(contour, centre - offset), (contour, centre + offset)]
    return _regions(candidates.labels, peaks, RADIUS * unit)


def _regions(labels: Ints, peaks: list[tuple[int, Floats]], radius: float) -> list[Image]:
    """The part of each contour around its peak. Shared pixels go to the nearer peak."""
    regions = [
        ellipse(labels.shape, centre, radius, radius) & (labels == contour)
        for contour, centre in peaks
    ]
    if len(regions) == 2:
        rows, columns = np.nonzero(regions[0] & regions[1])
        first, second = (np.hypot(columns - x, rows - y) for _, (x, y) in peaks)
        regions[0][rows, columns], regions[1][rows, columns] = first <= second, first > second
    return [region for region in regions if region.any()]


def measure_hand(region: Image, factor: float) -> Hand:
    """The centroid by moments, the box and the outline, at the scale of the full-size picture."""
    left, top, width, height = cv2.boundingRect(region)
    inside = region[top : top + height, left : left + width]
    moments = cv2.moments(inside, binaryImage=True)
    centroid = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    contours, _ = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    edge = max(contours, key=cv2.contourArea)[:, 0].astype(np.float32)
    outline = along_path(np.vstack([edge, edge[:1]]), OUTLINE_POINTS + 1)[:-1]
    origin = np.array([left, top]) + 0.5
    box = np.array([left, top, left + width, top + height])
    return Hand((centroid + origin) / factor, box / factor, outline=(outline + origin) / factor)


def must_swap(previous: Sequence[Floats], current: Sequence[Floats]) -> bool:
    """The paper's rule (section 2.2) for joining two centroids to the two before them.

    Where both centroids are nearest to the same one, the rule would swap them whichever order
    they came in. The smaller total distance decides then.
    """
    d1, d2, d3, d4 = (
        float(np.hypot(*(previous[before] - current[now])))
        for before, now in ((0, 0), (1, 1), (0, 1), (1, 0))
    )
    if (d1 < d3) == (d2 < d4):
        return not (d1 < d3 and d2 < d4)
    return d3 + d4 < d1 + d2
