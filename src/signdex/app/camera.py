"""A live camera: frames go in as they are filmed, and a query comes out after each sign."""

import math
import struct
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import IO, Any, Literal

from signdex.app.answers import pixels
from signdex.app.query import EditableQuery
from signdex.app.stills import MOST_FRAME_BYTES, Still, Stills
from signdex.app.watching import Hint, Hinter, Phase, SignDetector
from signdex.errors import InputError
from signdex.tracking import Observation, Tracker, make_tracker

LEAD_IN = 0.7
"""Seconds kept from before the hands rose, which show where they rest."""
LONGEST_RECORDING = 20.0
SHORTEST_STEP = 1 / 40
"""Frames closer together than this are dropped, which bounds how many are kept."""
FRAME_HEADER = struct.Struct("<d?")
"""Before each live JPEG: its time in seconds, and whether the record button is on."""
TAKE_HEADER = struct.Struct("<dI")
"""Before each JPEG of a take: its time in seconds, and its size in bytes."""


@dataclass(frozen=True)
class Glance:
    """What one frame showed."""

    seen: Observation
    phase: Phase | Literal["recording"]
    hint: Hint | None
    query: EditableQuery | None = None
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
        self._frames.stills.append(still)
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
            return Glance(seen, "ready", hint, self._query_since(since))
        if sign and (query := self._query_since(sign.start - LEAD_IN)).state.segment:
            return Glance(seen, "ready", hint, query, sign.end)
        return Glance(seen, self._detector.phase, hint)

    def _restart(self) -> None:
        self._tracker, self._frames = self._new_tracker(), Stills()
        self._detector, self._hinter = SignDetector(), Hinter()

    def _forget(self, before: float) -> None:
        self._tracker.forget(before)
        self._frames = self._frames.since(before)

    def _query_since(self, start: float) -> EditableQuery:
        """Everything since `start` as a query whose times begin at 0. No frame is used twice."""
        self._forget(before=start)
        track, stills = self._tracker.track(), self._frames.stills
        self._forget(before=math.inf)
        zero = stills[0].time
        frames = Stills(still._replace(time=still.time - zero) for still in stills)
        return EditableQuery(replace(track, times=track.times - zero), frames)


def answer_frame(
    camera: Camera, message: bytes, keep: Callable[[EditableQuery], str]
) -> dict[str, Any]:
    """The answer to one message of the page's camera. `keep` stores a query, and gives its id."""
    if len(message) <= FRAME_HEADER.size:
        raise InputError("a message is not a frame. Send a time, a flag and a JPEG, as bytes.")
    time, recording = FRAME_HEADER.unpack_from(message)
    glance = camera.push(time, message[FRAME_HEADER.size :], recording=recording)
    if glance is None:
        return {"time": time}
    hands = [
        hand and {"box": pixels(hand.box), "joints": pixels(hand.joints)}
        for hand in glance.seen.hands
    ]
    answer = {"time": time, "phase": glance.phase, "hint": glance.hint, "hands": hands}
    if query := glance.query:
        answer |= {"query": query.answer(keep(query)), "lowered": glance.lowered}
    return answer


def read_take(stream: IO[bytes], abandoned: Callable[[], bool] = lambda: False) -> EditableQuery:
    """A query from the frames of an earlier one, which a browser kept and has sent again."""
    fault = InputError("this is not a camera's take. Send each frame's time, size and JPEG.")
    tracker, frames, picture = make_tracker(), Stills(), None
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
        frames.stills.append(still)
    if not frames:
        raise fault
    return EditableQuery(tracker.track(), frames)
