"""A live camera: frames go in as they are filmed, and a query comes out after each sign."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from signdex.errors import InputError
from signdex.interactive.detector import Phase, SignDetector
from signdex.interactive.footage import Footage, Still
from signdex.interactive.held import HeldQuery
from signdex.interactive.hints import Hint, Hinter
from signdex.tracking import Observation, Tracker, make_tracker

LEAD_IN = 0.5
"""Seconds kept from before the hands rose, which show where they rest."""
LONGEST_RECORDING = 20.0
SHORTEST_STEP = 1 / 40
"""Frames closer together than this are dropped, which bounds how many are held."""


@dataclass(frozen=True)
class Glance:
    """What one frame showed."""

    seen: Observation
    phase: Phase | Literal["recording"]
    hint: Hint | None
    query: HeldQuery | None = None
    """The sign that ended in this frame."""
    lowered: float | None = None
    """When that sign's hands were last up."""


class Camera:
    """Tracks each frame at once, so that nothing is left to track when a sign ends."""

    def __init__(self, new_tracker: Callable[[], Tracker] = make_tracker) -> None:
        self._new_tracker = new_tracker
        self._picture: tuple[int, int] | None = None
        self._time = -math.inf
        self._recording_since: float | None = None
        self._detector: SignDetector
        self._hinter: Hinter
        self._restart()

    def push(self, time: float, jpeg: bytes, *, recording: bool = False) -> Glance | None:
        """Look at the next frame, unless it comes too soon after the last.

        While `recording` is set, the hands end nothing: the query ends with the first frame
        without it, or at LONGEST_RECORDING.
        """
        if not math.isfinite(time):
            raise InputError("a frame's time is not a number. Send it in seconds.")
        if time < self._time + SHORTEST_STEP:
            return None
        still, self._time = Still(time, jpeg), time
        frame = still.checked_frame()
        if self._picture not in (None, frame.picture):  # a phone was turned
            self._restart()
        self._picture = frame.picture
        self._footage.stills.append(still)
        seen = self._tracker.push(frame)
        hint = self._hinter.push(frame, seen)
        sign = self._detector.push(seen, frame.picture[1])
        self._forget(before=time - LONGEST_RECORDING - LEAD_IN)

        since = self._recording_since
        if recording and since is None:
            since = self._recording_since = time
        if since is not None:
            if recording and time - since < LONGEST_RECORDING:
                return Glance(seen, "recording", hint)
            self._recording_since, self._detector = None, SignDetector()
            return Glance(seen, "ready", hint, self._cut(since))
        if sign and (query := self._cut(sign.start - LEAD_IN)).reading.segment:
            return Glance(seen, "ready", hint, query, sign.end)
        return Glance(seen, self._detector.phase, hint)

    def _restart(self) -> None:
        self._tracker, self._footage = self._new_tracker(), Footage()
        self._detector, self._hinter = SignDetector(), Hinter()

    def _forget(self, before: float) -> None:
        self._tracker.forget(before)
        self._footage = self._footage.since(before)

    def _cut(self, start: float) -> HeldQuery:
        """Everything since `start` as a query whose times begin at 0. No frame is used twice."""
        self._forget(before=start)
        track, stills = self._tracker.track(), self._footage.stills
        self._forget(before=math.inf)
        zero = stills[0].time
        footage = Footage(still._replace(time=still.time - zero) for still in stills)
        return HeldQuery(replace(track, times=track.times - zero), footage)
