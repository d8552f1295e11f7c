"""A live camera: frames go in as they are filmed, and a query comes out after each sign.

It sees only the past, so it merely finds a stretch that holds a sign. `find_segment` then finds
the sign in it, as in any recording. Lengths are in shoulder widths, times in seconds.
"""

import math
import struct
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import IO, Literal

import numpy as np

from signdex.app.footage import MOST_FRAME_BYTES, Still, Stills
from signdex.app.query import HeldQuery
from signdex.errors import InputError
from signdex.matching.rest import CHEST, LIFT, WAIST
from signdex.track import FACES_PER_SHOULDER_WIDTH, Span
from signdex.tracking import Hand, Observation, Tracker, make_tracker
from signdex.video import Frame

Phase = Literal["ready", "signing", "overlong"]

DOWN_FOR = 0.25
"""How long the hands must stay down for a sign to be over."""
LOST_FOR = 0.9
"""The same for a hand that vanished in mid-air, which the tracker has more likely lost."""
SETTLED_AFTER, SETTLED_WITHIN = 0.45, 0.09
"""A low hand that stays this long within this distance is resting, as on a desk."""
BRIEFEST, LONGEST = 0.25, 8.0
NEAR_EDGE = 0.25
LOOK_AHEAD = 0.15
"""A falling hand blurs, and is lost about this long before it leaves the picture."""

Hint = Literal["too_dark", "no_person", "too_close", "no_hands"]

DARK = 60
"""Of 255. The brightest twentieth of the picture counts, since a dark backdrop does no harm."""
LEAST_ROOM = 1.15
"""Face sizes from the nose to the bottom of the picture. With less, the chest is cut off."""
HANDS_OVERDUE = 5.0
STEADY_FOR = 0.7
"""Seconds for which something must hold before it is said, so that hints do not flicker."""

LEAD_IN = 0.5
"""Seconds kept from before the hands rose, which show where they rest."""
LONGEST_RECORDING = 20.0
SHORTEST_STEP = 1 / 40
"""Frames closer together than this are dropped, which bounds how many are held."""
TAKE_HEADER = struct.Struct("<dI")
"""Before each JPEG of a take: its time in seconds, and its size in bytes."""


class _ArmState:
    """Whether one hand is up."""

    def __init__(self) -> None:
        self._rest = math.inf
        self._still_at, self._still_since = complex(math.inf), 0.0
        self._seen, self._bottom = -math.inf, 0.0
        self._in_mid_air = False
        self.up = False
        self.down_since = -math.inf

    def see(self, hand: Hand | None, seen: Observation, height: int) -> None:
        if hand is None:
            self.up = False
            if seen.time - self._seen > LOST_FOR:
                self._rest, self._in_mid_air = math.inf, False
            return
        size = _shoulder_width(seen) or height / 3
        if seen.nose is None:
            self.up = True
        else:
            place = complex(*((hand.centre - seen.nose) / size))
            self._note_rest(place, seen.time)
            self.up = place.imag < min(WAIST, self._rest - LIFT)
        bottom = float(hand.box[3])
        fall = max(0.0, bottom - self._bottom) / (seen.time - self._seen) * LOOK_AHEAD
        floor = height if seen.nose is None else min(height, seen.nose[1] + WAIST * size)
        self._in_mid_air = self.up and bottom + fall < floor - NEAR_EDGE * size
        self._seen, self._bottom = seen.time, bottom
        if self.up:
            self.down_since = seen.time

    def is_down(self, time: float) -> bool:
        return time - self.down_since >= (LOST_FOR if self._in_mid_air else DOWN_FOR)

    def _note_rest(self, place: complex, time: float) -> None:
        if abs(place - self._still_at) > SETTLED_WITHIN:
            self._still_at, self._still_since = place, time
        elif place.imag > CHEST and time - self._still_since >= SETTLED_AFTER:
            if self.up:
                self.down_since = self._still_since
            self._rest = place.imag


def _shoulder_width(seen: Observation) -> float:
    if seen.shoulders is None:
        return (seen.face_size or 0) * FACES_PER_SHOULDER_WIDTH
    return math.dist(*seen.shoulders)


class SignDetector:
    def __init__(self) -> None:
        self._arms = (_ArmState(), _ArmState())
        self._began = 0.0
        self.phase: Phase = "ready"

    def push(self, seen: Observation, height: int) -> Span | None:
        """From when the hands rose until they came down, if a sign ended in this frame.

        `height` is the picture's. Hands that stay up for too long are not making one sign.
        """
        for arm, hand in zip(self._arms, seen.hands, strict=True):
            arm.see(hand, seen, height)
        if self.phase == "ready":
            if any(arm.up for arm in self._arms):
                self.phase, self._began = "signing", seen.time
        elif all(arm.is_down(seen.time) for arm in self._arms):
            ended = max(arm.down_since for arm in self._arms)
            was_sign = self.phase == "signing" and ended - self._began >= BRIEFEST
            self.phase = "ready"
            return Span(self._began, ended) if was_sign else None
        elif seen.time - self._began > LONGEST:
            self.phase = "overlong"
        return None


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
        self._tracker, self._footage = self._new_tracker(), Stills()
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
        footage = Stills(still._replace(time=still.time - zero) for still in stills)
        return HeldQuery(replace(track, times=track.times - zero), footage)


def read_take(stream: IO[bytes], abandoned: Callable[[], bool] = lambda: False) -> HeldQuery:
    """A query from the frames of an earlier one, which a browser kept and has sent again."""
    fault = InputError("this is not a camera's take. Send each frame's time, size and JPEG.")
    tracker, footage, picture = make_tracker(), Stills(), None
    earliest = 0.0
    while header := stream.read(TAKE_HEADER.size):
        if len(header) < TAKE_HEADER.size or abandoned():
            raise fault
        time, size = TAKE_HEADER.unpack(header)
        if not earliest <= time <= LONGEST_RECORDING + 2 * LEAD_IN or size > MOST_FRAME_BYTES:
            raise fault
        still, earliest = Still(time, stream.read(size)), time + 0.99 * SHORTEST_STEP
        frame = still.checked_frame()
        if frame.picture != (picture := picture or frame.picture):
            raise fault
        tracker.push(frame)
        footage.stills.append(still)
    if not footage:
        raise fault
    return HeldQuery(tracker.track(), footage)
