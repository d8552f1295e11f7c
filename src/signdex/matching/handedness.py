"""Whether a sign has one hand or two, and which is dominant. Lengths are in shoulder widths."""

import numpy as np

from signdex.arrays import Bools, Floats
from signdex.matching.rest import CHEST
from signdex.matching.segment import Hands
from signdex.track import LEFT, RIGHT, SIDES, Side

SECOND_HAND_SHARE = 0.2
"""The share of a sign's frames in which a second hand must be raised."""
TOGETHER_SHARE = 0.05
"""Less overlap than this is one hand that the tracker gave two names."""
STILL_EXTENT = 0.24
BASE_REACH = 0.7
"""A low hand that was not moved into place is a base only if the other hand comes this near."""
JITTER = 0.02
HEIGHT_WEIGHT = 1.15
RIGHT_HANDED_PRIOR = 0.25
"""Most signers are right-handed, and a symmetrical sign gives no evidence either way."""


def find_handedness(places: Floats, raised: Bools) -> tuple[Hands, Side]:
    """From the (frames, side, 2) places in and around a sign, and which are raised within it."""
    counts = raised.sum(axis=0)
    together = raised.all(axis=1)
    if counts.min() < SECOND_HAND_SHARE * counts.max() or (
        together.sum() <= TOGETHER_SHARE * counts.max()
    ):
        return 1, SIDES[int(counts.argmax())]

    paths = places[together]
    extents = np.hypot(*(np.fmax.reduce(places) - np.fmin.reduce(places)).T)
    depths = paths[..., 1].mean(axis=0)
    nearest = np.hypot(*(paths[:, RIGHT] - paths[:, LEFT]).T).min()
    lower = int(depths.argmax())
    if depths[lower] > CHEST and extents[lower] < STILL_EXTENT and nearest > BASE_REACH:
        return 1, SIDES[1 - lower]

    # The dominant hand moves more, and is usually the upper one.
    spreads = np.array([np.hypot(*places[raised[:, side], side].std(axis=0)) for side in (0, 1)])
    evidence = np.log(spreads + JITTER) - HEIGHT_WEIGHT * depths
    return 2, "left" if evidence[LEFT] > evidence[RIGHT] + RIGHT_HANDED_PRIOR else "right"
