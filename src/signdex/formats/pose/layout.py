"""The points that signdex keeps of a `.pose` file, and their names in Holistic and OpenPose.

An array of points is (sightings, points, 4): x, y, z and confidence.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

from signdex.body import BODY_POINTS
from signdex.track import JOINTS, OUTLINE_POINTS

_FINGERS = ("INDEX_FINGER", "MIDDLE_FINGER", "RING_FINGER", "PINKY")
HAND_POINTS = (
    "WRIST",
    *(f"THUMB_{joint}" for joint in ("CMC", "MCP", "IP", "TIP")),
    *(f"{finger}_{joint}" for finger in _FINGERS for joint in ("MCP", "PIP", "DIP", "TIP")),
)
_OPENPOSE_HAND = (
    "BASE", "T_STT", "T_BCMC", "T_MCP", "T_IP",
    *(f"{finger}_{joint}" for finger in "IMRP" for joint in ("CMC", "MCP", "PIP", "DIP")),
)  # fmt: skip
_OPENPOSE_BODY = [name.replace("RIGHT_", "R").replace("LEFT_", "L") for name in BODY_POINTS]


class Part(NamedTuple):
    """A component, and where its points are in an array of points."""

    name: str
    points: tuple[str, ...]
    start: int

    @property
    def columns(self) -> slice:
        return slice(self.start, self.start + len(self.points))


def _both(*names: str) -> tuple[str, ...]:
    return tuple(f"{side}_{name}" for side in ("RIGHT", "LEFT") for name in names)


BODY = Part("POSE_LANDMARKS", BODY_POINTS, 0)
RIGHT_HAND = Part("RIGHT_HAND_LANDMARKS", HAND_POINTS, BODY.columns.stop)
LEFT_HAND = Part("LEFT_HAND_LANDMARKS", HAND_POINTS, RIGHT_HAND.columns.stop)
HANDS = slice(RIGHT_HAND.start, RIGHT_HAND.start + 2 * JOINTS)
FACE = Part("FACE_LANDMARKS", ("234", "454"), HANDS.stop)
"""The face's edge beside each ear."""
BOXES = Part(
    "SIGNDEX_BOXES",
    ("FACE_TOP_LEFT", "FACE_BOTTOM_RIGHT", *_both("CENTRE", "TOP_LEFT", "BOTTOM_RIGHT")),
    FACE.columns.stop,
)
"""For Tracks whose face size and hands do not follow from Holistic's points."""
OUTLINES = Part("SIGNDEX_OUTLINES", _both(*map(str, range(OUTLINE_POINTS))), BOXES.columns.stop)
"""Last, so that an array of points can end before it. That nearly halves the memory."""

MISSING = (math.nan, math.nan, math.nan, 0.0)
FILLED_IN = 0.75
"""The confidence of every point in a frame that lies between two that signdex tracked."""


def columns_by_name() -> dict[tuple[str, str], int]:
    """Where each known point goes, by its component's name and its own, in upper case."""
    names: list[tuple[Part, str, Iterable[str]]] = [
        *((p, p.name, p.points) for p in (BODY, RIGHT_HAND, LEFT_HAND, FACE, BOXES, OUTLINES)),
        (BODY, "POSE_KEYPOINTS_2D", _OPENPOSE_BODY),
        (RIGHT_HAND, "HAND_RIGHT_KEYPOINTS_2D", _OPENPOSE_HAND),
        (LEFT_HAND, "HAND_LEFT_KEYPOINTS_2D", _OPENPOSE_HAND),
        (FACE, "FACE_KEYPOINTS_2D", ("FB_0", "FB_16")),
    ]
    numbers = [str(joint) for joint in range(JOINTS)]
    names += [(part, name, numbers) for part, name, _ in names if part in (RIGHT_HAND, LEFT_HAND)]
    return {
        (component, point): part.start + offset
        for part, component, points in names
        for offset, point in enumerate(points)
    }
