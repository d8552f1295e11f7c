"""Which hand is which, decided with hindsight. Lengths are in face sizes.

The swap rule joins each hand to its own path, but cannot say whose path it is after the hands have
met or were lost. So each stretch is named by the side of the body on which it mostly lies.
"""

from dataclasses import replace

import numpy as np

from signdex.arrays import Floats
from signdex.track import Track
from signdex.tracking.swaps import best_swaps

CLEAR_SIDE = 0.6
"""A hand farther than this from the midline says no more about its side."""
RIGHT_HANDED_PRIOR = 0.1
LOW = 1.8
"""Hands below this depth are near rest, on their own side, and count double."""
BREAK_COST = 8.0
"""For renaming a hand in mid-path, against the evidence of its frames."""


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
