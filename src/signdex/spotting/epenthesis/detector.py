"""Movement epenthesis, the transition between two signs, by the height H of the hand's path.

The paper's T1 = 18 and T2 = 60 are pixels at 640x360 and 15 frames a second. Here every path is
read at that rate, and scaled so that its typical H while moving is T2.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from signdex.matching.segment import face_scale, has_face
from signdex.matching.span import find_bouts, raised
from signdex.support.arrays import Bools, Floats, Ints, bridged, resampled
from signdex.track import Span, Track

RATE, POINTS = 15, 5
"""The paper's frames a second, and its p."""
T1, T2 = 18.0, 60.0
TYPICAL_FACES = (0.2, 1.0)
"""The range of a typical H in face sizes. Below it, a still hand's jitter would pass for signs."""
TYPICAL_SHARE = 0.3
"""A typical H over the height of the path. This sets the rate of a path that has no times."""
LONGEST_DIP = 8
"""Ticks of small H that do not split a sign, if the hand only slows, as it does at a corner."""
STILL = 1.0
"""Below this H the hands have stopped for a whole window, which splits however brief the dip."""
BRIEFEST = 4
"""A run needs this many ticks that are not small, and an H of `LEAST_PEAK`."""
LEAST_PEAK = 1.5 * T1
LONGEST_LOSS = 5
"""Ticks for which an unseen hand is taken to have moved in a straight line."""
MOST_TICKS_PER_FRAME = 60
"""Bounds the work for a path whose times are far apart."""

ANGLE_BINS, DISTANCE_BINS = 4, 4


class Code(IntEnum):
    SMALL = 0
    MEDIUM = 1
    LARGE = 2


@dataclass(frozen=True, eq=False)
class Profile:
    """A Track's hands at 15 ticks a second. A tick's window is itself and the four before."""

    times: Floats
    """(ticks,) In the unit of the Track's times."""
    heights: Floats
    """(ticks, side) H in the paper's pixels; 0 where the hand is unseen or at rest."""
    angles: Floats
    """(ticks, side)"""
    seen: Bools
    """(ticks,) Whether H was measured for either hand."""

    @property
    def height(self) -> Floats:
        """(ticks,) A transition is where both hands are slow."""
        return np.asarray(self.heights.max(axis=1))


def code_of(heights: Floats) -> Ints:
    """The `Code` of each H."""
    return np.digitize(heights, [T1, T2])


def measure_heights(track: Track, active: Bools) -> Profile:
    """The profile of the hands that are marked in `active` (frames, side)."""
    times = _ticks(track)
    heights, angles = np.zeros((2, len(times), 2))
    seen = np.zeros(heights.shape, bool)
    for side in np.flatnonzero(active.any(axis=0)):
        known = track.times[active[:, side]]
        path = resampled(track.centres[active[:, side], side], known, times)
        windows = sliding_window_view(np.pad(path, ((POINTS - 1, 0), (0, 0)), "edge"), POINTS, 0)
        heights[:, side], _, angles[:, side] = smallest_rectangles(windows.swapaxes(1, 2))
        seen[:, side] = (known[0] <= times) & (times <= known[-1])
        if len(times) > 1:
            gaps = np.diff(known, prepend=known[0], append=known[-1])[np.searchsorted(known, times)]
            step = max(times[1] - times[0], np.median(np.diff(track.times)))
            lost = gaps > LONGEST_LOSS * step
            heights[lost, side], seen[lost, side] = 0, False
    typical = _typical(heights.max(axis=1))
    if has_face(track):
        typical = float(np.clip(typical, *np.multiply(TYPICAL_FACES, face_scale(track))))
    return Profile(times, heights * T2 / (typical or 1), angles, np.asarray(seen.any(axis=1)))


def detect(track: Track) -> tuple[Profile, list[Span]]:
    """The profile of a Track, and the runs that are left once its slow frames are dropped."""
    active = _signing(track)
    profile, times = measure_heights(track, active), track.times[active.any(axis=1)]
    runs = [
        times[np.searchsorted(times, start - 1e-6) : np.searchsorted(times, end + 1e-6)]
        for start, end in kept_runs(profile)
    ]
    return profile, [Span(float(run[0]), float(run[-1])) for run in runs if len(run) > 1]


def kept_runs(profile: Profile) -> list[Span]:
    height = profile.height
    fast = np.flatnonzero(code_of(height) != Code.SMALL)
    stops = np.flatnonzero(profile.seen & (height < STILL))
    runs = np.split(fast, np.flatnonzero(np.diff(fast) > LONGEST_DIP + 1) + 1)
    return [
        _moving_span(part, profile.times)
        for run in runs
        if _could_be_sign(height[run])
        for part in _between_stops(run, height, stops)
    ]


def _could_be_sign(heights: Floats) -> bool:
    return len(heights) >= BRIEFEST and heights.max() >= LEAST_PEAK


def _between_stops(run: Ints, height: Floats, stops: Ints) -> Iterator[Ints]:
    """A part too slight to be a sign stays with its neighbour."""
    for stop in stops[(run[0] < stops) & (stops < run[-1])]:
        before, after = run[run < stop], run[run > stop]
        if _could_be_sign(height[before]) and _could_be_sign(height[after]):
            yield before
            run = after
    yield run


def _moving_span(run: Ints, times: Floats) -> Span:
    """H looks back, so it lags behind the movement by half a window, unless the Track ends."""
    lag = POINTS // 2
    first = max(run[0] - lag, 0)
    last = run[-1] if run[-1] == len(times) - 1 else run[-1] - lag
    return Span(float(times[first]), float(times[last]))


def _signing(track: Track) -> Bools:
    """(frames, side) The raised hands, without the rise from rest and the return to it."""
    up = raised(track)
    if not track.timed or not (bouts := find_bouts(track)):
        return up
    inside = np.zeros(len(track), bool)
    for start, end in bouts:
        inside[np.searchsorted(track.times, start) : np.searchsorted(track.times, end, "right")] = 1
    # A last downward stroke is no return unless the hand then rests, and likewise at the start.
    resting = np.asarray(~up.any(axis=1))
    inside |= ~np.logical_or.accumulate(resting) & (track.times < bouts[0].start)
    inside |= ~np.logical_or.accumulate(resting[::-1])[::-1] & (track.times > bouts[-1].end)
    return up & inside[:, None]


def _ticks(track: Track) -> Floats:
    start, end = track.whole
    step = 1 / RATE
    if not track.timed and len(track) > 1 and track.seen.any():
        path = bridged(track.times, track.centres[:, track.seen.sum(axis=0).argmax()])
        width, height = np.ptp(path, axis=0)
        # Signs in a row widen a path, but a flat path has no height to go by.
        window = TYPICAL_SHARE * max(height, width / 5)
        speed = _typical(np.hypot(*np.diff(path, axis=0).T) / np.diff(track.times))
        step = float(window / speed / (POINTS - 1)) if speed else end - start
    step = max(step, (end - start) / (MOST_TICKS_PER_FRAME * len(track)))
    return start + step * np.arange(int((end - start) / step + 1e-6) + 1)


def _typical(lengths: Floats) -> float:
    """The median by distance covered, which waiting and slow transitions hardly change."""
    if not lengths.any():
        return 0.0
    return float(np.quantile(lengths, 0.5, weights=lengths, method="inverted_cdf"))


class Rectangles(NamedTuple):
    heights: Floats
    """The longer side."""
    widths: Floats
    angles: Floats
    """Of the longer side, clockwise from the vertical, in radians from 0 up to pi."""


def smallest_rectangles(windows: Floats) -> Rectangles:
    """The minimum-area rectangle around each of (windows, points, 2).

    One of its sides lies along an edge of the convex hull, and so along some pair of the points.
    """
    points = windows[..., 0].astype(np.float64) + 1j * windows[..., 1]
    points -= points[:, :1]
    first, second = np.triu_indices(points.shape[1], 1)
    directions = np.angle(points[:, second] - points[:, first])
    turned = points[:, None, :] * np.exp(-1j * directions)[..., None]
    along, across = np.ptp(turned.real, axis=-1), np.ptp(turned.imag, axis=-1)
    # A triangle has several smallest rectangles. Rounding must not choose among them.
    best = (along * across - 1e-6 * np.maximum(along, across) ** 2).argmin(axis=1)
    along, across, direction = (
        one[np.arange(len(best)), best] for one in (along, across, directions)
    )
    angles = (direction + np.where(along >= across, np.pi / 2, 0) + 1e-9) % np.pi
    return Rectangles(np.maximum(along, across), np.minimum(along, across), angles)


def pairwise_histogram(polygon: Floats) -> Floats:
    """(angles, distances) The histogram of a closed polygon's pairs of edges, with a sum of 1.

    With each edge as the base, every other edge counts in the row of the angle between the two,
    in each column from its least to its greatest distance from the base's line. Distances are
    shares of the greatest in the polygon, so that place, size and rotation do not matter.
    """
    corners = polygon[:, 0].astype(np.float64) + 1j * polygon[:, 1]
    edges = np.roll(corners, -1) - corners
    corners, edges = corners[edges != 0], edges[edges != 0]
    if len(edges) < 2:
        return np.zeros((ANGLE_BINS, DISTANCE_BINS))
    to_base = (np.abs(edges) / edges)[:, None]
    starts = ((corners - corners[:, None]) * to_base).imag
    ends = np.roll(starts, -1, axis=1)
    farthest = np.maximum(np.abs(starts), np.abs(ends))
    nearest = np.where(starts * ends < 0, 0, np.minimum(np.abs(starts), np.abs(ends)))
    others = ~np.eye(len(edges), dtype=bool)
    rows = _binned(np.abs(np.angle(edges * to_base))[others] / np.pi, ANGLE_BINS)
    low, high = (
        _binned(distances[others] / (farthest.max() or 1), DISTANCE_BINS)[:, None]
        for distances in (nearest, farthest)
    )
    columns = np.arange(DISTANCE_BINS)
    counts = np.eye(ANGLE_BINS)[rows].T @ ((columns >= low) & (columns <= high))
    return np.asarray(counts / counts.sum())


def _binned(shares: Floats, count: int) -> Ints:
    return np.minimum((shares * count + 1e-6).astype(np.intp), count - 1)
