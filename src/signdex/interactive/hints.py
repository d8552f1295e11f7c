"""What to tell someone at the camera, so that their sign can be tracked."""

from typing import Literal

import numpy as np

from signdex.tracking import Observation
from signdex.video import Frame

Hint = Literal["too_dark", "no_person", "too_close", "no_hands"]

DARK = 60
"""Of 255. The brightest twentieth of the picture counts, since a dark backdrop does no harm."""
LEAST_ROOM = 1.15
"""Face sizes from the nose to the bottom of the picture. With less, the chest is cut off."""
HANDS_OVERDUE = 5.0
STEADY_FOR = 0.7
"""Seconds for which something must hold before it is said, so that hints do not flicker."""


class Hinter:
    def __init__(self) -> None:
        self._fault: Hint | None = None
        self._since = 0.0
        self._started: float | None = None
        self._saw_hands = False
        self._hint: Hint | None = None

    def push(self, frame: Frame, seen: Observation) -> Hint | None:
        if self._started is None:
            self._started = self._since = frame.time
        self._saw_hands |= any(seen.hands)
        fault = framing_fault(frame, seen)
        if not (fault or self._saw_hands) and frame.time - self._started > HANDS_OVERDUE:
            fault = "no_hands"
        if fault != self._fault:
            self._fault, self._since = fault, frame.time
        if frame.time - self._since >= STEADY_FOR:
            self._hint = fault
        return self._hint


def framing_fault(frame: Frame, seen: Observation) -> Hint | None:
    if np.percentile(frame.image[::16, ::16].max(axis=2), 95) < DARK:
        return "too_dark"
    if seen.nose is None or seen.face_size is None:
        return "no_person"
    if frame.picture[1] - seen.nose[1] < LEAST_ROOM * seen.face_size:
        return "too_close"
    return None
