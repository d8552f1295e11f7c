"""Cutting hands out of contours, following one, and telling which is which.

The swap rule joins each hand to its own path, but cannot say whose path it is after the hands have
met or were lost. So each stretch is named by the side of the body on which it mostly lies.

Lengths are in face sizes.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import cv2
import numpy as np

from signdex.support.arrays import Floats, Image, Ints, along_path
from signdex.track import OUTLINE_POINTS, Track
from signdex.tracking.skin.contours import Candidates, hand_odds
from signdex.tracking.skin.faces import Face
from signdex.tracking.skin.masks import Segmenter
from signdex.tracking.skin.pictures import ellipse
from signdex.tracking.tracker import Box, Hand, best_swaps
from signdex.video import Frame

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

FACES_PER_HAND = 1.4
"""A face's size over the longer side of a hand's box."""
LEAP = 1.2
"""Face sizes that a hand may be from where it was heading."""
LEAST_SHARE = 0.25
"""Of the hand's first area, below which it is lost."""

CLEAR_SIDE = 0.6
"""A hand farther than this from the midline says no more about its side."""
RIGHT_HANDED_PRIOR = 0.1
LOW = 1.8
"""Hands below this depth are near rest, on their own side, and count double."""
BREAK_COST = 8.0
"""For renaming a hand in mid-path, against the evidence of its frames."""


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


def follow_hand(frames: Iterable[Frame], box: Box) -> Iterator[Hand | None]:
    """The hand's colour is learnt from the box, so this works where the face misled the tracker."""
    frames = iter(frames)
    if (first := next(frames, None)) is None:
        return
    marked = Hand.from_box(box)
    unit = max(FACES_PER_HAND * float(max(marked.box[2:] - marked.box[:2])), 8.0)
    segmenter = Segmenter(first, unit, Face(marked.centre, 0.7 * unit))
    centre, velocity, area = marked.centre * segmenter.factor, np.zeros(2), 0
    radius = RADIUS * segmenter.unit
    for frame in chain([first], frames):
        masks = segmenter.masks(frame, None, [])
        if frame is first:
            region = masks.skin & ellipse(masks.skin.shape, centre, radius, radius)
            segmenter.forget(region)
            area = int(region.sum())
            pull = measure_hand(region, 1).centre - centre if area else np.zeros(2)
        else:
            region = _nearest_patch(masks.limbs, centre + velocity, pull, radius)
        segmenter.settle(masks, region)
        if region.sum() <= LEAST_SHARE * area:
            velocity = np.zeros(2)
            yield None
            continue
        hand = measure_hand(region, segmenter.factor)
        place = hand.centre * segmenter.factor - pull
        centre, velocity = place, (place - centre) / 2
        yield hand


def _nearest_patch(limbs: Image, expected: Floats, pull: Floats, radius: float) -> Image:
    """Mean shift. `pull` is how far the forearm drew the centroid from the box's centre."""
    points = np.argwhere(limbs)[:, ::-1] + 0.5
    centre = expected
    for reach in (LEAP / RADIUS * radius, radius, radius, radius):
        distances = np.hypot(*(points - centre).T)
        if not (inside := distances < reach).any():
            return np.zeros_like(limbs)
        weights = np.exp(-((distances[inside] / radius) ** 2) / 2)
        centre = weights @ points[inside] / weights.sum() - pull
    return limbs & ellipse(limbs.shape, centre, radius, radius)


def with_sides_named(track: Track) -> Track:
    places = (track.centres - track.nose[:, None]) / track.face_size[:, None, None]
    if np.isnan(places).all():
        return track
    leftness = np.clip(places[..., 0] - RIGHT_HANDED_PRIOR, -CLEAR_SIDE, CLEAR_SIDE)
    leftness = np.nan_to_num(leftness * np.where(places[..., 1] > LOW, 2, 1))
    swapped = best_swaps(leftness[:, 0] - leftness[:, 1], _break_costs(places))
    hands = {}
    for name in ("centres", "boxes", "outlines"):
        values = hands[name] = np.array(getattr(track, name))
        values[swapped] = values[swapped, ::-1]
    return replace(
        track, centres=hands["centres"], boxes=hands["boxes"], outlines=hands["outlines"]
    )


def _break_costs(places: Floats) -> Floats:
    """(frames - 1,) How much worse the paths join if the names change between two frames."""
    kept, changed = (
        np.fmin.reduce(np.linalg.norm(later - places[:-1], axis=-1), axis=1, initial=1.5)
        for later in (places[1:], places[1:, ::-1])
    )
    return np.asarray(np.maximum(BREAK_COST * (changed - kept), 1))
