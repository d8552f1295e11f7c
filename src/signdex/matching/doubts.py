"""Reasons to doubt a match that no dictionary can show: the hands fidget, or are poorly seen.

Lengths are in shoulder widths and times in seconds.
"""

import numpy as np

from signdex.matching.learned import shipped_encoder
from signdex.matching.learned.motion import read_segment
from signdex.matching.rest import find_posture
from signdex.matching.segment import Segment, can_be_placed
from signdex.matching.span import MID_AIR
from signdex.support.arrays import Floats, length
from signdex.track import SIDES
from signdex.tracking.tracker import LOW_LIGHT

FIDGET = (
    "this looks like a resting or fidgeting hand, not a sign: it lingers in one place with one "
    "shape. If it is a sign, make it at a natural pace, or give its start and end."
)
CUT_OFF = "a hand is partly out of the picture. Move back or turn the camera, and record again."

LINGERS_WITHIN, SAME_SHAPE = 0.15, 0.06
HEAD = 0.7
"""A hand this near the centre of the face may be touching the head."""
LONGEST_AT_HEAD, LONGEST_ELSEWHERE, PER_SPEED = 1.05, 1.7, 0.45
"""How long a signing hand lingers at most, and how much longer for each unit of its top speed."""
LONGEST_DELIBERATE = 2.4
"""At the head, in a shape that no idle hand has."""
SELECTED = 0.4
"""The difference in how far two fingers reach from the wrist, in lengths of the palm."""
STRAIGHT, SPREAD = 1.8, 1.6
"""A straight finger's reach, and how much farther apart spread fingertips are than knuckles."""
MOTIONLESS = 0.02
SLOWEST, WHOLE = 2.0, 1.5
"""A learner's sign may linger so many times as long, if the encoder gives it these log-odds of
being one whole sign."""
AROUND = 2.0
"""How far around the span a hand is watched, since a long hold is cut from the span."""

OUTSIDE = 3
"""So many of a hand's joints beyond the picture's edge are guesses enough to change its shape."""
CUT_OFF_SHARE = 0.3


def poor_view(segment: Segment) -> list[str]:
    """What kept the sign from being seen well."""
    dark = LOW_LIGHT in segment.track.warnings
    return [LOW_LIGHT] * dark + [CUT_OFF] * _is_cut_off(segment)


def is_fidget(segment: Segment) -> bool:
    """Whether every hand in use lingers for longer than a sign with so slow a stroke would.

    A sign has a stroke, and soon ends. A hand that scratches, props the chin or drifts stays put,
    in one shape. So does a letter or a number, but that is held quite still, away from the head.
    """
    track = segment.track.during(segment.span.widened(AROUND))
    if not (can_be_placed(track) and track.has_joints):
        return False
    posture = find_posture(track)
    poses = posture.poses(track)
    inside = (track.times >= segment.span.start) & (track.times <= segment.span.end)
    merely_slow = False
    for side in (0, 1) if segment.hands == 2 else [SIDES.index(segment.dominant)]:
        up = posture.raised[:, side]
        if (signing := up & inside).sum() < 4:
            return False
        own = poses[signing, side]
        steps = np.linalg.norm(np.diff(own, axis=0), axis=-1).max(axis=1)
        # The first and the last step may belong to the way there and back.
        speed = np.percentile((steps / np.diff(track.times[signing]))[1:-1], 90)
        place = np.median(own[:, 0], axis=0)
        at_head = np.linalg.norm(place) < HEAD
        if not at_head and np.percentile(length(own[:, 0] - place), 75) < MOTIONLESS:
            return False
        longest = LONGEST_ELSEWHERE
        if at_head and segment.hands == 1:
            deliberate = _is_deliberate(track.joints[signing, side])
            longest = LONGEST_DELIBERATE if deliberate else LONGEST_AT_HEAD
        longest += PER_SPEED * speed
        lingering = _lingering(own, poses[up, side], np.gradient(track.times)[up])
        if not lingering > longest:
            return False
        merely_slow |= lingering < SLOWEST * longest
    return not (merely_slow and _looks_whole(segment))


def _looks_whole(segment: Segment) -> bool:
    _, wholeness = shipped_encoder().embed_spans(read_segment(segment), np.array([segment.span]))
    return bool(wholeness[0] > WHOLE)


def _is_deliberate(joints: Floats) -> bool:
    """Whether only some fingers are out, or all are stretched apart. An idle hand does neither."""
    hand = np.median(joints - joints[:, :1], axis=0)
    tips, knuckles = hand[8::4], hand[5::4]
    reach = np.linalg.norm(tips, axis=1) / (np.linalg.norm(knuckles, axis=1) + 1e-6)
    across = [np.linalg.norm(np.diff(row[:3], axis=0), axis=1).sum() for row in (tips, knuckles)]
    return bool(
        np.ptp(reach) > SELECTED or (reach[1] > STRAIGHT and across[0] > SPREAD * across[1])
    )


def _lingering(poses: Floats, others: Floats, seconds: Floats) -> float:
    """The most time that `others`, which each last so many `seconds`, spend in one of `poses`."""
    apart = poses[:: 1 + len(poses) // 50, None] - others
    near = np.linalg.norm(apart[:, :, 0], axis=-1) < LINGERS_WITHIN
    alike = np.linalg.norm(apart[:, :, 1:] - apart[:, :, :1], axis=-1).mean(axis=-1) < SAME_SHAPE
    return float(((near & alike) @ seconds).max())


def _is_cut_off(segment: Segment) -> bool:
    """Whether a signing hand is over the picture's edge, or gone that way, for much of the sign."""
    track = segment.track.during(segment.span)
    if track.picture is None or not track.has_joints:
        return False
    points = track.joints[..., :2]
    beyond = ((points < 0) | (points > track.picture)).any(axis=-1).sum(axis=-1) >= OUTSIDE
    # A hand that leaves through the bottom while it is low is only on its way to rest.
    aloft = find_posture(track).places[..., 1] < MID_AIR
    sinking = (points[..., 1] > track.picture[1]).any(axis=-1) & ~aloft
    for side in (0, 1) if segment.hands == 2 else [SIDES.index(segment.dominant)]:
        if (seen := track.seen[:, side]).any():
            over = (beyond & ~sinking)[seen, side]
            cut = np.interp(track.times, track.times[seen], over) >= 0.5
            if cut.mean() >= CUT_OFF_SHARE:
                return True
    return False
