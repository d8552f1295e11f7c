"""Where tracking failed in a recording, so that signs may be missing there."""

import numpy as np

from signdex.matching.rest import find_posture
from signdex.matching.segment import has_face
from signdex.matching.span import MID_AIR
from signdex.support.arrays import Bools
from signdex.track import Span, Track

BRIEFEST_FAILURE = 0.5
"""Seconds. A shorter loss is bridged."""


def find_untracked(track: Track) -> list[Span]:
    """The stretches without a hand in which the signer was lost too, or had a hand in mid-air.

    Hands that sink out of the picture are at rest, and that is no failure.
    """
    if not track.timed:
        return []
    hand = np.asarray(track.seen.any(axis=1))
    lost = ~hand
    if has_face(track):
        signer = np.isfinite(track.nose[:, 0]) | np.isfinite(track.shoulders[..., 0]).any(axis=1)
        lost &= ~signer | _between_raised_hands(track, hand)
    # Frames that the recording itself lacks count as well.
    known = np.concatenate([track.times[:1], track.times[~lost], track.times[-1:]])
    usual_step = float(np.median(np.diff(track.times))) if len(track) > 1 else 0.0
    gaps = np.flatnonzero(np.diff(known) >= BRIEFEST_FAILURE + usual_step)
    return [Span(float(known[gap]), float(known[gap + 1])) for gap in gaps]


def _between_raised_hands(track: Track, hand: Bools) -> Bools:
    if not hand.any():
        return hand
    aloft = (find_posture(track).places[hand, :, 1] < MID_AIR).any(axis=1)
    return np.asarray(np.interp(track.times, track.times[hand], aloft, left=0, right=0) == 1)
