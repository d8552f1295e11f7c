"""What the search paper asks its user to mark: a sign's start and end, and its hands.

Stored videos are cut by these spans, so every rule errs toward keeping too much. Lengths are in
shoulder widths and times in seconds.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from signdex.errors import InputError
from signdex.matching.hidden import with_hidden_hands
from signdex.matching.holds import CHIN, PAUSE, Hold
from signdex.matching.rest import (
    BRIEF_WAIT,
    BRIEFEST_SIGN,
    EDGE,
    LIFT,
    WAIST,
    Posture,
    find_handedness,
    find_posture,
    without_rest,
)
from signdex.matching.segment import Hands, Segment, has_face
from signdex.support.arrays import Bools, Floats, Ints
from signdex.track import SIDES, Side, Span, Track

VERSION = 2
"""Raise it with any change to the spans that are found, so that examples are described again."""
LONGEST_LOSS = 1.5
"""A hand that vanishes in mid-air for no longer than this was lost, not lowered."""
MID_AIR = 0.9
"""The depth below the face's centre above which a hand is surely not on its way out of view."""
TRAVEL_SPEED = 1.0
"""The least vertical speed of a rise or a return."""
FROM_HIGH_REST = 0.5
"""The way from a high rest is shorter, so it is slower, briefer and higher, by this factor."""
RISE_ENDS, RETURN_BEGINS = 0.5, 0.25
"""At these shares of the movement's top speed."""
LONGEST_TRAVEL = 0.7
SHORTEST_SPAN = 0.35
LONGEST_HOLD = 0.5
HOLD_RADIUS = 0.07
TAIL_WEIGHT = 0.2
"""What a bout counts for if it is under way as the recording opens: it may end an earlier word."""
LONGEST_TAIL = 1.5
RIVAL_WEIGHT = 0.5
"""Such a bout, or the one after it, may still be the sign with this share of the other's weight."""
SIGN_WEIGHT = 0.4
"""About that of half a second at the face, or a second at the chest."""
OVERHANG = 0.25
"""How far a given time may lie beyond the tracked frames, which are fewer than the video's."""

NO_HAND = "no hand was found; record the sign with the hands in view and in good light"
GLIMPSE = "a hand was only glimpsed; record the whole sign with the hands in view"
MOTIONLESS = "the hand never moves, and its shape and place are unknown; record the whole sign"
AT_REST = (
    "the hands never leave rest; record a sign with the signing hand in the picture, or give its "
    "start and end"
)


def find_segment(
    track: Track,
    *,
    start: float | None = None,
    end: float | None = None,
    hands: Hands | None = None,
    dominant: Side | None = None,
) -> Segment:
    """The one sign in `track`. Whatever is given is taken as it is, and the rest is found.

    Of several bouts of signing, the weightiest is the sign. Where the recording can be read in
    another way too, that reading is among the Segment's `rivals`.
    """
    if not track.seen.any():
        raise InputError(NO_HAND)
    if _is_one_point(track):
        raise InputError(MOTIONLESS)
    allowed = _allowed_frames(track, start, end)
    measured, track = track, track if hands == 1 else with_hidden_hands(track)
    if track is not measured:  # A box that the user drew on a hidden hand is inferred too.
        inferred = (np.isnan(measured.joints) & np.isfinite(track.joints))[:, :, 0, 0]
        measured = measured.without_hands(inferred)
    whole = find_posture(track)
    views = without_rest(track, whole) + ([] if track is measured else without_rest(measured)[:1])
    views = [view for view in views if view.seen[allowed].any(axis=1).sum() > 1]
    likeliest, *others = views or [track]

    def read(view: Track) -> list[Segment]:
        travel = 1.0 if view in (track, measured) else FROM_HIGH_REST
        posture = replace(whole if view is track else find_posture(view), travel=travel)
        return _readings(view, posture, allowed, start, end, hands, dominant)

    best, *rivals = read(likeliest)
    for view in others:
        with suppress(InputError):
            rivals += read(view)[:1]
    if hands == 2 and not best.track.during(best.span).seen.any(axis=0).all():
        best = replace(best, track=track)  # The user says that the still hand takes part.
    return replace(best, rivals=tuple(rivals))


def _readings(
    track: Track,
    posture: Posture,
    allowed: Bools,
    start: float | None,
    end: float | None,
    hands: Hands | None,
    dominant: Side | None,
) -> list[Segment]:
    """The likeliest first."""
    span_found = start is None and end is None
    up = posture.raised & allowed[:, None]
    if not up.any():
        if span_found:
            raise InputError(AT_REST)
        up = track.seen & allowed[:, None]

    def span_of(bout: Ints) -> Span:
        found, whole = _trimmed(track, posture, bout), track.times[bout[[0, -1]]]
        first = start if start is not None else found.start
        first = whole[0] if start is None and end is not None and first >= end else first
        last = end if end is not None else found.end if found.end > first else whole[1]
        return Span(float(first), float(last))

    def reading(span: Span) -> Segment:
        span = _recorded_part(track, span)
        signing = up & track.within(span)[:, None]
        around = track.within(span.widened(LONGEST_TRAVEL))
        count, side = find_handedness(posture.places[around], signing[around])
        # If only one hand signs, the user knows better than the tracker which one it is.
        misnamed = dominant and not signing[:, SIDES.index(dominant)].any()
        return Segment(
            _with_hands_swapped(track) if misnamed else track, span, hands or count,
            dominant or side, hands_given=hands is not None, span_found=span_found,
            open_ended=(start is None) != (end is None),
        )  # fmt: skip

    if start is not None and end is not None:
        return [reading(Span(float(start), float(end)))]
    bouts = _plausible_bouts(track, replace(posture, raised=up))
    if len(bouts[0]) == 1:
        raise InputError(GLIMPSE)
    return [reading(span_of(bout)) for bout in bouts[: None if span_found else 1]]


def find_bouts(track: Track) -> list[Span]:
    """Each stretch of signing between two rests, in order, without its rise and its return."""
    if not track.seen.any():
        return []
    track = without_rest(track)[0]
    posture = find_posture(track)
    spans = [_trimmed(track, posture, bout) for bout in _bouts(track, posture)]
    return [span for span in spans if span.end - span.start >= BRIEFEST_SIGN]


def sign_bouts(track: Track, sign: Span) -> list[Span]:
    """`sign` and the other bouts that weigh enough to be signs too, in order.

    A bout that is under way as the recording opens is the end of something else.
    """
    posture = find_posture(track)
    bouts = _bouts(track, posture)
    weights = [_weight(track.times[bout], posture.places[bout]) for bout in bouts]
    least = min(SIGN_WEIGHT, RIVAL_WEIGHT * max(weights, default=0))
    spans = [
        _trimmed(track, posture, bout)
        for bout, weight in zip(bouts, weights, strict=True)
        if weight >= least and not (bout is bouts[0] and _opens_on_signing(track, posture, bout))
    ]
    apart = [span for span in spans if span.end < sign.start or span.start > sign.end]
    return sorted([sign, *(span for span in apart if span.end - span.start >= SHORTEST_SPAN)])


def raised(track: Track) -> Bools:
    """(frames, side) Whether each hand is seen, and away from rest."""
    return find_posture(without_rest(track)[0]).raised if track.seen.any() else track.seen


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
            f"{track.times[0].round(2):g} and {track.times[-1].round(2):g} {unit}"
        )
    allowed = track.within(given)
    if not track.seen[allowed].any():
        first, last = track.times[track.seen.any(axis=1)][[0, -1]].round(2)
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


def _bouts(track: Track, posture: Posture) -> list[Ints]:
    """The frames with a raised hand, grouped into bouts."""
    frames = np.flatnonzero(posture.raised.any(axis=1))
    if not len(frames) or not posture.rests:
        return [frames] if len(frames) else []
    aloft = _upper_depths(posture.places[frames]) < MID_AIR
    longest = np.where(aloft[:-1] & aloft[1:], LONGEST_LOSS, PAUSE)
    apart = (np.diff(track.times[frames]) > longest) & (np.diff(frames) > 1)
    return np.split(frames, np.flatnonzero(apart) + 1)


def _plausible_bouts(track: Track, posture: Posture) -> list[Ints]:
    """The frames of the sign, then those of a rival if the recording opens on signing."""

    def weight(bout: Ints) -> float:
        return _weight(track.times[bout], posture.places[bout])

    first, *others = _bouts(track, posture)
    if not (posture.rests and _opens_on_signing(track, posture, first)):
        return [max([first, *others], key=weight)]
    later = max(others, key=weight, default=first[:1])
    if (dip := _dip_after_hold(track, posture, first)) and weight(first[dip:]) > weight(later):
        return [first[dip:], first]
    if np.ptp(track.times[later]) < SHORTEST_SPAN:
        return [max([first, later], key=weight)]
    if weight(later) <= TAIL_WEIGHT * weight(first):
        return [first]
    return [later, first] if weight(first) >= RIVAL_WEIGHT * weight(later) else [later]


def _opens_on_signing(track: Track, posture: Posture, bout: Ints) -> bool:
    """Whether a hand is up from the first frame, and is not just rising."""
    opening = bout[track.times[bout] <= track.times[0] + 2 * EDGE]
    if not len(opening) or track.times[bout[0]] > track.times[0] + EDGE:
        return False
    depths = _upper_depths(posture.places[opening])
    return bool(depths[0] < WAIST - LIFT and depths[0] - depths.min() < LIFT)


def _dip_after_hold(track: Track, posture: Posture, bout: Ints) -> int:
    """The frame at which hands that sink from an opening hold turn to rise again, or else 0."""
    times = track.times[bout]
    hold = Hold.opening(times, posture.poses(track, bout))
    if hold.seconds < 2 * BRIEF_WAIT:
        return 0
    depths = _upper_hand(times, posture.places[bout])
    risen = np.maximum.accumulate(depths) - depths > LIFT
    dip = int(depths[: risen.argmax() + 1].argmax())
    stayed = posture.places[bout[dip], :, 1] < hold.pose[:, 0, 1] + LIFT
    sunk = depths[dip] > MID_AIR and not stayed.any()
    in_time = times[dip] - times[0] < LONGEST_TAIL and times[-1] - times[dip] > 2 * SHORTEST_SPAN
    return dip if sunk and in_time else 0


def _weight(times: Floats, places: Floats) -> float:
    """Signs last longer and go higher than fidgets do."""
    lift = np.clip(WAIST - _upper_depths(places), 0.15, 0.8).mean()
    return float(lift * (times[-1] - times[0]))


def _trimmed(track: Track, posture: Posture, bout: Ints) -> Span:
    """A bout without its rise, its return, and any long wait with the hands already up."""
    times = track.times[bout]
    first, last = 0, len(bout) - 1
    if posture.rests and len(bout) > 2:
        depths = _upper_hand(times, posture.places[bout])
        first = _arrival(times, depths, RISE_ENDS, posture.travel)
        last -= _arrival(-times[::-1], depths[::-1], RETURN_BEGINS, posture.travel)
        while times[last] - times[first] < SHORTEST_SPAN and (first or last < len(bout) - 1):
            first, last = max(first - 1, 0), min(last + 1, len(bout) - 1)
        if times[last] - times[first] > 2 * LONGEST_HOLD:
            kept = bout[first : last + 1]
            poses = posture.poses(track, kept).reshape(len(kept), -1, 2)
            early = first + _hold(track.times[kept], poses)
            late = last - _hold(-track.times[kept[::-1]], poses[::-1])
            # Otherwise both waits are one held pose, and that pose is the sign.
            if times[late] - times[early] >= SHORTEST_SPAN:
                first, last = early, late
    return Span(float(times[first]), float(times[last]))


def _upper_depths(places: Floats) -> Floats:
    """The depth of the upper hand in each frame."""
    return np.asarray(np.fmin(places[:, 0, 1], places[:, 1, 1]))


def _upper_hand(times: Floats, places: Floats) -> Floats:
    """Like `_upper_depths`, but without a jump wherever the upper hand is lost for a moment."""
    depths = places[..., 1].copy()
    for hand in depths.T:
        known = np.isfinite(hand)
        if known.any():
            hand[:] = np.interp(times, times[known], hand[known], left=np.nan, right=np.nan)
    return np.asarray(np.fmin(*depths.T))


def _arrival(times: Floats, depths: Floats, share: float, travel: float) -> int:
    """The frame at which an opening rise slows down. Run backward, it finds the return."""
    speeds = -np.diff(depths) / np.diff(times)
    elapsed = times[:-1] - times[0]
    top = int(speeds[elapsed <= 0.1].argmax())
    if speeds[top] < travel * TRAVEL_SPEED or depths[0] < travel * CHIN:
        return 0
    slowed = (speeds < share * np.maximum.accumulate(speeds)) | (elapsed >= travel * LONGEST_TRAVEL)
    return top + int(np.append(slowed[top:], True).argmax())


def _hold(times: Floats, poses: Floats) -> int:
    """The first frame to keep, if the opening pose is held for long before anything moves."""
    settled = int(np.searchsorted(times, times[0] + LONGEST_HOLD / 2))
    later = poses[settled:]
    first_seen = np.take_along_axis(later, np.isfinite(later).argmax(axis=0)[None], axis=0)
    moved = (np.abs(later - first_seen) > HOLD_RADIUS).any(axis=(1, 2))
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
