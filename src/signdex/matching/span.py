"""What the search paper asks its user to mark: a sign's start and end, and its hands."""

import numpy as np

from signdex.arrays import Bools
from signdex.errors import InputError
from signdex.matching.anchor import face_centres, face_scale, has_face
from signdex.matching.segment import Hands, Segment
from signdex.track import SIDES, Side, Span, Track


def raised(track: Track) -> Bools:
    """(frames, side) Whether each hand is away from rest."""
    if not has_face(track) or not track.timed:
        return track.seen
    scale = face_scale(track)
    depth = (track.centres[..., 1] - face_centres(track, scale)[:, 1:]) / scale
    return np.asarray(depth < max(2.3, np.nanmin(depth, initial=9) + 0.6))


def find_segment(
    track: Track,
    *,
    start: float | None = None,
    end: float | None = None,
    hands: Hands | None = None,
    dominant: Side | None = None,
) -> Segment:
    """The one sign in `track`. Whatever is given is taken as it is, and the rest is found."""
    up = raised(track) & (track.times >= (start or 0) - 1e-3)[:, None]
    up &= (track.times <= (np.inf if end is None else end) + 1e-3)[:, None]
    if not up.any():
        raise InputError("no hand was found; record the sign with the hands in view")
    times = track.times[up.any(axis=1)]
    span = Span(
        float(times[0] if start is None else start), float(times[-1] if end is None else end)
    )
    counts = up.sum(axis=0)
    found: Hands = 2 if counts.min() > 0.5 * counts.max() else 1
    side = SIDES[int(counts[1] > 1.3 * counts[0])]
    return Segment(track, span, hands or found, dominant or side, hands_given=hands is not None)
