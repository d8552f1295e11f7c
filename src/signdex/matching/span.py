"""What the search paper asks its user to mark: a sign's start and end, and its hands.

Stored videos are cut by these spans, so every rule errs toward keeping too much. Lengths are in
shoulder widths and times in seconds.
"""

from dataclasses import replace

import numpy as np

from signdex.errors import InputError
from signdex.matching.rest import BRIEFEST_SIGN, WAIST, Posture, find_handedness, find_posture
from signdex.matching.segment import Hands, Segment, has_face
from signdex.support.arrays import Bools, Floats, Ints
from signdex.track import SIDES, Side, Span, Track

PAUSE = 0.4
"""A longer rest separates two bouts of signing."""
LONGEST_LOSS = 1.5
"""A hand that vanishes in mid-air for no longer than this was lost, not lowered."""
MID_AIR = 0.9
"""The depth below the face's centre above which a hand is surely not on its way out of view."""
CHIN = 0.5
"""No rise starts above this depth."""
TRAVEL_SPEED = 1.0
"""The least vertical speed of a rise or a return."""
RISE_ENDS, RETURN_BEGINS = 0.5, 0.25
"""At these shares of the movement's top speed."""
LONGEST_TRAVEL = 0.7
SHORTEST_SPAN = 0.35
LONGEST_HOLD = 0.5
HOLD_RADIUS = 0.07
OVERHANG = 0.25
"""How far a given time may lie beyond the tracked frames, which are fewer than the video's."""

NO_HAND = "no hand was found; record the sign with the hands in view and in good light"
GLIMPSE = "a hand was only glimpsed; record the whole sign with the hands in view"
MOTIONLESS = "the hand never moves, and its shape and place are unknown; record the whole sign"
AT_REST = "the hands never leave rest; record a sign, or give its start and end"


def find_segment(
    track: Track,
    *,
    start: float | None = None,
    end: float | None = None,
    hands: Hands | None = None,
    dominant: Side | None = None,
) -> Segment:
    """The one sign in `track`. Whatever is given is taken as it is, and the rest is found.

    Of several bouts of signing, the weightiest is the sign.
    """
    if not track.seen.any():
        raise InputError(NO_HAND)
    if _is_one_point(track):
        raise InputError(MOTIONLESS)
    allowed = _allowed_frames(track, start, end)
    span_found = start is None and end is None
    posture = find_posture(track)
    up = posture.raised & allowed[:, None]
    if not up.any():
        if span_found:
            raise InputError(AT_REST)
        up = track.seen & allowed[:, None]

    if start is None or end is None:
        bouts = _bouts(track, replace(posture, raised=up))
        main = max(bouts, key=lambda bout: _weight(track.times[bout], posture.places[bout]))
        if len(main) == 1:
            raise InputError(GLIMPSE)
        found = _trimmed(track, posture, main)
        if start is None:
            start = found.start if end is None or found.start < end else track.times[main[0]]
        if end is None:
            end = found.end if found.end > start else track.times[main[-1]]
    span = _recorded_part(track, Span(float(start), float(end)))

    inside = _within(track, span)
    up &= inside[:, None]
    around = _within(track, span.widened(LONGEST_TRAVEL))
    count, side = find_handedness(posture.places[around], up[around])
    if dominant and not up[:, SIDES.index(dominant)].any():
        # Only one hand signs, and the user knows better than the tracker which one it is.
        track = _with_hands_swapped(track)
    return Segment(
        track,
        span,
        hands or count,
        dominant or side,
        hands_given=hands is not None,
        span_found=span_found,
    )


def find_bouts(track: Track) -> list[Span]:
    """Each stretch of signing between two rests, in order, without its rise and its return."""
    if not track.seen.any():
        return []
    posture = find_posture(track)
    spans = [_trimmed(track, posture, bout) for bout in _bouts(track, posture)]
    return [span for span in spans if span.end - span.start >= BRIEFEST_SIGN]


def raised(track: Track) -> Bools:
    """(frames, side) Whether each hand is seen, and away from rest."""
    return find_posture(track).raised if track.seen.any() else track.seen


def _allowed_frames(track: Track, start: float | None, end: float | None) -> Bools:
    if start is None and end is None:
        return np.ones(len(track), bool)
    given = Span.between(start, end)
    unit = "s" if track.timed else "frames"
    if not given.start < given.end:
        raise InputError("the start is not before the end; give an earlier start or a later end")
    if given.start > track.times[-1] or given.end < track.times[0]:
        raise InputError(
            "the start and end lie outside the recording; choose them between "
            f"{track.times[0]:g} and {track.times[-1]:g} {unit}"
        )
    allowed = _within(track, given)
    if not track.seen[allowed].any():
        first, last = track.times[track.seen.any(axis=1)][[0, -1]]
        raise InputError(
            "no hand is seen in the chosen span; choose another start and end "
            f"(hands appear from {first:g} to {last:g} {unit})"
        )
    return allowed


def _is_one_point(track: Track) -> bool:
    if track.has_joints or track.outlines is not None or has_face(track):
        return False
    return not (np.fmax.reduce(track.centres) > np.fmin.reduce(track.centres)).any()


def _recorded_part(track: Track, span: Span) -> Span:
    """A span that ran on past the recording would be matched as one long hold."""
    first, last = track.whole
    return Span(
        first if span.start < first - OVERHANG else span.start,
        last if span.end > last + OVERHANG else span.end,
    )


def _within(track: Track, span: Span) -> Bools:
    return np.isin(track.times, track.during(span).times, assume_unique=True)


def _bouts(track: Track, posture: Posture) -> list[Ints]:
    """The frames with a raised hand, grouped into bouts."""
    frames = np.flatnonzero(posture.raised.any(axis=1))
    if not len(frames) or not posture.rests:
        return [frames] if len(frames) else []
    aloft = _heights(posture.places[frames]) < MID_AIR
    longest = np.where(aloft[:-1] & aloft[1:], LONGEST_LOSS, PAUSE)
    apart = (np.diff(track.times[frames]) > longest) & (np.diff(frames) > 1)
    return np.split(frames, np.flatnonzero(apart) + 1)


def _weight(times: Floats, places: Floats) -> float:
    """Signs last longer and go higher than fidgets do."""
    lift = np.clip(WAIST - _heights(places), 0.15, 0.8).mean()
    return float(lift * (times[-1] - times[0]))


def _trimmed(track: Track, posture: Posture, bout: Ints) -> Span:
    """A bout without its rise, its return, and any long wait with the hands already up."""
    times = track.times[bout]
    first, last = 0, len(bout) - 1
    if posture.rests and len(bout) > 2:
        depths = _upper_hand(times, posture.places[bout])
        first = _arrival(times, depths, RISE_ENDS)
        last -= _arrival(-times[::-1], depths[::-1], RETURN_BEGINS)
        while times[last] - times[first] < SHORTEST_SPAN and (first or last < len(bout) - 1):
            first, last = max(first - 1, 0), min(last + 1, len(bout) - 1)
        if times[last] - times[first] > 2 * LONGEST_HOLD:
            kept = bout[first : last + 1]
            poses = _poses(track, posture, kept)
            early = first + _hold(track.times[kept], poses)
            late = last - _hold(-track.times[kept[::-1]], poses[::-1])
            # Otherwise both waits are one held pose, and that pose is the sign.
            if times[late] - times[early] >= SHORTEST_SPAN:
                first, last = early, late
    return Span(float(times[first]), float(times[last]))


def _heights(places: Floats) -> Floats:
    """The depth of the upper hand in each frame."""
    return np.asarray(np.fmin(places[:, 0, 1], places[:, 1, 1]))


def _upper_hand(times: Floats, places: Floats) -> Floats:
    """Like `_heights`, but without a jump wherever the upper hand is lost for a moment."""
    depths = places[..., 1].copy()
    for hand in depths.T:
        known = np.isfinite(hand)
        if known.any():
            hand[:] = np.interp(times, times[known], hand[known], left=np.nan, right=np.nan)
    return np.asarray(np.fmin(*depths.T))


def _arrival(times: Floats, depths: Floats, share: float) -> int:
    """The frame at which an opening rise slows down. Run backward, it finds the return."""
    speeds = -np.diff(depths) / np.diff(times)
    elapsed = times[:-1] - times[0]
    top = int(speeds[elapsed <= 0.1].argmax())
    if speeds[top] < TRAVEL_SPEED or depths[0] < CHIN:
        return 0
    slowed = (speeds < share * np.maximum.accumulate(speeds)) | (elapsed >= LONGEST_TRAVEL)
    return top + int(np.append(slowed[top:], True).argmax())


def _poses(track: Track, posture: Posture, frames: Ints) -> Floats:
    """(frames, points, 2) The hands' centres and fingertips, NaN where unknown."""
    tips = track.joints[frames, :, 4::4, :2] - track.centres[frames, :, None]
    places = posture.places[frames, :, None]
    points = np.concatenate([places, places + tips / posture.scale], axis=2)
    return points.reshape(len(frames), -1, 2)


def _hold(times: Floats, poses: Floats) -> int:
    """The first frame to keep, if the opening pose is held for long before anything moves."""
    settled = int(np.searchsorted(times, times[0] + LONGEST_HOLD / 2))
    moved = (np.abs(poses[settled:] - poses[settled]) > HOLD_RADIUS).any(axis=(1, 2))
    return int(np.searchsorted(times, times[settled + moved.argmax()] - LONGEST_HOLD))


def _with_hands_swapped(track: Track) -> Track:
    outlines = None if track.outlines is None else track.outlines[:, ::-1]
    return replace(
        track,
        centres=track.centres[:, ::-1],
        boxes=track.boxes[:, ::-1],
        joints=track.joints[:, ::-1],
        outlines=outlines,
    )
