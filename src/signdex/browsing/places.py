"""Where on the body a sign is made, from the height of its dominant hand."""

from typing import Literal, get_args

import numpy as np

from signdex.arrays import Bools
from signdex.matching.anchor import face_anchor
from signdex.matching.segment import Segment
from signdex.track import SIDES

Place = Literal["forehead", "face", "chest", "waist"]
PLACES: tuple[Place, ...] = get_args(Place)
BORDERS = (0.05, 0.7, 1.7)
"""Between those, as the depth of the hand's centre below the nose, in face sizes."""
LEAST_SHARE = 0.25
"""A sign is made in each place where it spends this much of its time, so it can have several."""


def find_places(segment: Segment) -> Bools:
    """(places,) All false if there is no face to measure from."""
    anchor = face_anchor(segment.track, segment.span.start)
    sign, side = segment.track.during(segment.span), SIDES.index(segment.dominant)
    centres = sign.centres[sign.seen[:, side], side]
    if anchor is None or not len(centres):
        return np.zeros(len(PLACES), bool)
    zones = np.searchsorted(BORDERS, anchor.apply(centres)[:, 1])
    return np.bincount(zones, minlength=len(PLACES)) >= LEAST_SHARE * len(zones)
