"""What the CRF is told about a sign.

A sign is first described by a table of numbers, which a dictionary can cache. The table then
becomes a short chain of named attributes.
"""

import numpy as np

from signdex.matching.segment import Segment, face_anchor
from signdex.spotting.epenthesis.detector import (
    POINTS,
    T2,
    code_of,
    kept_runs,
    measure_heights,
    pairwise_histogram,
    smallest_rectangles,
)
from signdex.support.arrays import Floats, Ints, bridged, nearest_rows, resampled, travelled
from signdex.track import SIDES, Span, Track

FEATURE_SETS = ("full", "paper")
STEPS = 12
"""Links of a chain."""
SAMPLES = 2 * STEPS + 1
"""Rows of a description: the ends and the middle of each link."""
PLACE, ANGLE, HEIGHT, SHAPE, FACE, MIRRORED = slice(0, 2), 2, 3, slice(4, 6), 6, 7
"""A description's columns. SHAPE is the histogram's least and greatest value. FACE is 1 if the
places are relative to a face."""
JOINT_OUTLINE = [0, 1, 2, 3, 4, 3, 2, 5, 6, 8, 6, 5, 9, 10, 12, 10, 9, 13, 14, 16, 14, 13, 17, 18,
                 20, 18, 17]  # fmt: skip
"""From the wrist, up and down each finger."""
STAGES, BROAD_STAGES = 8, 4
"""Parts of a sign, in order. Every link of a chain has the same label, so the CRF sees no order but
that of the attributes which are paired with a stage."""
WINDOW = 2.5
"""Rows that a rectangle covers: about a tenth of the path, however fast the hand is."""
TIME_SHARE = 0.1
"""How much time counts beside distance in spacing the rows, so that a still hand has some too."""

Chain = list[dict[str, float]]
Binned = tuple[Ints, Floats]
"""For each link, some bins and its share in each."""


def describe(segment: Segment, *, trim: bool = False) -> Floats:
    """(SAMPLES, dominant and other hand, columns) NaN is unknown. `trim` drops slow ends."""
    track = segment.track.during(segment.span)
    table = np.full((SAMPLES, 2, MIRRORED + 1), np.nan, np.float32)
    lead = SIDES.index(segment.dominant)
    sides = [side for side in (lead, 1 - lead)[: segment.hands] if track.seen[:, side].any()]
    if not sides:
        return table
    active = track.seen & np.isin([0, 1], sides)
    profile = measure_heights(track, active)
    runs = kept_runs(profile) if trim else []
    span = Span(runs[0].start, runs[-1].end) if runs else track.whole
    paths = [bridged(track.times, track.centres[:, side]) for side in sides]
    times = _evenly_along(paths[0], track.times, span)
    anchor = face_anchor(track, span.start)
    ticks = nearest_rows(profile.times, times)
    for hand, (side, path) in enumerate(zip(sides, paths, strict=True)):
        places = resampled(path, track.times, times)
        table[:, hand, PLACE] = anchor.apply(places) if anchor else places - paths[0][0]
        table[:, hand, ANGLE] = profile.angles[ticks, side]
        table[:, hand, HEIGHT] = profile.heights[ticks, side]
        table[:, hand, SHAPE] = _shapes(track.take(active[:, side]), side, times)
    table[..., FACE], table[..., MIRRORED] = anchor is not None, segment.dominant == "left"
    return table


def chain(table: Floats, features: str, *, mirror: bool) -> Chain:
    """The attributes of a description. `mirror` reads a left-handed sign as right-handed."""
    if mirror and table[0, 0, MIRRORED]:
        table = table.copy()
        table[..., 0] *= -1
        table[..., ANGLE] = np.pi - table[..., ANGLE]
    links: Chain = [{} for _ in range(STEPS)]
    for hand in np.flatnonzero(np.isfinite(table[0, :, 0])):
        rows = table[:, hand]
        named = _papers(rows[1::2]) | (_added(rows) if features == "full" else _in_order(rows))
        for name, (bins, weights) in named.items():
            for link, some, shares in zip(links, bins.tolist(), weights.tolist(), strict=True):
                link |= {f"{hand}{name}{b}": w for b, w in zip(some, shares, strict=True) if w > 0}
    return links


def _papers(rows: Floats) -> dict[str, Binned]:
    """Section 2.4: the histogram's least and greatest value, H and the rectangle's angle."""
    angle, heights = _angle_bins(rows[:, ANGLE]), rows[:, HEIGHT]
    least, greatest = rows[:, SHAPE].T
    return {
        "height": _height_bins(heights),
        "angle": angle,
        "code-angle": (angle[0] + 8 * code_of(heights)[:, None], angle[1]),
        "least": _soft(least * 150),
        "greatest": _soft(greatest * 60),
    }


def _in_order(rows: Floats) -> dict[str, Binned]:
    """H, the rectangle's angle and the change in that angle, each by the stage of the sign.

    A state function of section 2.5 may read the whole sequence and its own position in it.
    """
    angles = _angles(rows[:, PLACE])
    # A rectangle looks the same after half a turn.
    turns = np.diff(np.unwrap(angles, period=np.pi)[::2])
    return {
        "staged-height": _staged(_height_bins(rows[1::2, HEIGHT])),
        "staged-angle": _staged(_angle_bins(angles[1::2])),
        "turning": _staged(_soft(np.clip(2 * turns, -2, 2))),
        "turned": _staged(_soft(turns.cumsum() / np.pi * 2), BROAD_STAGES),
        "to-turn": _staged(_soft(turns[::-1].cumsum()[::-1] / np.pi * 2), BROAD_STAGES),
    }


def _height_bins(heights: Floats) -> Binned:
    return _soft(np.minimum(3 * heights / T2, 6))


def _angle_bins(angles: Floats) -> Binned:
    return _soft(angles / np.pi * 8, 8)


def _angles(places: Floats) -> Floats:
    """Of the smallest rectangle around the path near each row."""
    rows = np.arange(float(SAMPLES))
    near = rows[:, None] + np.linspace(-WINDOW / 2, WINDOW / 2, POINTS)
    windows = resampled(places, rows, near.ravel()).reshape(SAMPLES, POINTS, 2)
    return smallest_rectangles(windows).angles


def _added(rows: Floats) -> dict[str, Binned]:
    """What the paper lacks: which way the hand travels, how it turns, and where it is, by when."""
    places = rows[:, 0] + 1j * rows[:, 1]
    moves, middles = np.diff(places[::2]), places[1::2]
    low, high = rows[:, PLACE].min(axis=0), rows[:, PLACE].max(axis=0)
    extent = float((high - low).max()) or 1.0
    within = (middles - complex(*(low + high) / 2)) / extent
    turns = np.angle(np.diff(places)[1::2] * np.diff(places)[::2].conj())
    named = {
        "heading": _soft(np.angle(moves) / np.pi * 4, 8),
        "across": _soft(4 * within.real),
        "down": _soft(4 * within.imag),
        "turn": _soft(np.clip(2 * turns, -2, 2)),
    }
    if rows[0, FACE]:
        named["x"], named["y"] = _soft(2 * middles.real), _soft(2 * middles.imag)
        named["size"] = _soft(np.full(STEPS, np.log2(extent + 0.1)))
    cell = _both(_soft(3 * within.real + 1.5), _soft(3 * within.imag + 1.5))
    return {name: _staged(one) for name, one in named.items()} | {
        # These two hold whichever end a shape is drawn from.
        "cell-heading": _both(cell, named["heading"]),
        "cell-slope": _both(cell, _soft(np.angle(moves) / np.pi * 4, 4)),
    }


def _staged(values: Binned, stages: int = STAGES) -> Binned:
    return _both(values, _soft(np.linspace(0, stages - 1, STEPS)))


def _both(first: Binned, second: Binned) -> Binned:
    """Every pair of their bins. Those of `second` must be from 0 to 15."""
    bins, weights = (
        16 * first[0][:, :, None] + second[0][:, None],
        first[1][:, :, None] * second[1][:, None],
    )
    return bins.reshape(STEPS, -1), weights.reshape(STEPS, -1)


def _soft(values: Floats, period: int | None = None) -> Binned:
    """The two whole numbers around each value, and its share in each. NaN has no share."""
    known = np.isfinite(values)
    below, share = np.divmod(np.where(known, values, 0), 1)
    bins = below.astype(np.int64)[:, None] + np.arange(2)
    return bins % period if period else bins, np.column_stack([1 - share, share]) * known[:, None]


def _evenly_along(path: Floats, times: Floats, span: Span) -> Floats:
    fine = np.linspace(*span, 8 * SAMPLES)
    distances = travelled(resampled(path, times, fine))
    progress = distances / (distances[-1] or 1) + np.linspace(0, TIME_SHARE, len(fine))
    return np.interp(np.linspace(0, progress[-1], SAMPLES), progress, fine)


def _shapes(track: Track, side: int, times: Floats) -> Floats:
    """(times, 2) From the skin mask's contour, or the outline of the joints, or else NaN."""
    frames = nearest_rows(track.times, times)
    shapes = np.full((len(times), 2), np.nan)
    for row, frame in enumerate(frames):
        outline = track.joints[frame, side, JOINT_OUTLINE, :2]
        if np.isnan(outline).any() and track.outlines is not None:
            outline = track.outlines[frame, side]
        if np.isfinite(outline).all():
            histogram = pairwise_histogram(outline)
            shapes[row] = histogram.min(), histogram.max()
    return shapes


def varied(table: Floats, random: np.random.Generator) -> Floats:
    """A description as another signer might have made it: slanted, shifted and cut differently."""
    start, end = random.uniform(0, 1.5, 2)
    rows = np.linspace(start, SAMPLES - 1 - end, SAMPLES)
    copy = table[np.rint(rows).astype(np.intp)]
    places = resampled(table[..., PLACE], np.arange(float(SAMPLES)), rows)
    middle = places[:, 0].mean(axis=0)
    slant = np.eye(2) + random.normal(0, 0.13, (2, 2))
    copy[..., PLACE] = (places - middle) @ slant + middle + random.normal(0, 0.15, 2)
    copy[..., HEIGHT] *= random.lognormal(0, 0.15)
    if random.random() < 0.25:  # A query may be a bare path.
        copy[..., SHAPE] = np.nan
        copy[..., FACE] *= random.random() < 0.5
    if random.random() < 0.2:  # A still second hand is easily taken for a resting one.
        copy[:, 1] = np.nan
    return copy
