"""Following one hand from a box that the user drew, which is how a correction spreads."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from signdex.arrays import Floats, Image
from signdex.tracking.skin.faces import Face
from signdex.tracking.skin.hands import RADIUS, measure_hand
from signdex.tracking.skin.masks import Segmenter
from signdex.tracking.skin.pictures import ellipse
from signdex.tracking.tracker import Box, Hand
from signdex.video import Frame

FACES_PER_HAND = 1.4
"""A face's size over the longer side of a hand's box."""
LEAP = 1.2
"""Face sizes that a hand may be from where it was heading."""
LEAST_SHARE = 0.25
"""Of the hand's first area, below which it is lost."""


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
