"""What the hands do in each token of a sign, as numbers that a linguist can put in a table.

Lengths are in shoulder widths, in the plane of the picture, so a movement toward the camera does
not count. Places are measured from the centre of the face: x to the signer's right, and y up.
"""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from signdex.errors import InputError
from signdex.matching.segment import body_scale, face_centres, face_scale, has_face
from signdex.support.arrays import Floats, resampled, travelled
from signdex.track import SIDES, Span, Track

RATE = 30
"""Paths are measured at this many moments a second, whatever the recording's rate."""
RESTING = -1.6
"""A hand that stays below this height takes no part."""
TAKES_PART = 0.5
"""The other hand takes part if it travels this share of the leader's path, or is this near it."""
LEAST_STROKE, LEAST_SHARE = 0.03, 0.15
"""A turn back is tremor if it is under this length, or this share of the movement's extent."""
PLACES = {"head": -0.3, "neck": -0.6, "chest": -1.2, "waist": -np.inf}
"""The lowest height of each."""


class TokenMeasures(NamedTuple):
    """None where the recording does not tell. From `place` on, they are of the leading hand."""

    duration_s: float | None = None
    hands: str | None = None
    """The signer's "right", "left" or "both"."""
    place: str | None = None
    place_x_sw: float | None = None
    place_y_sw: float | None = None
    path_length_sw: float | None = None
    peak_speed_sw_per_s: float | None = None
    repeats: int | None = None
    """How often the main stroke is made again: 0 for a single movement."""
    tracked: float = 0.0
    """The share of the token's frames in which that hand was seen."""


def hand_places(track: Track) -> Floats:
    """(frames, side, 2) NaN where a hand is not seen, and throughout if there is no face."""
    if not has_face(track):
        return np.full_like(track.centres, np.nan)
    origin = face_centres(track, face_scale(track))
    return np.asarray((origin[:, None] - track.centres) / body_scale(track))


def measure_tokens(track: Track, spans: Sequence[Span]) -> list[TokenMeasures]:
    if not track.timed:
        return [TokenMeasures() for _ in spans]
    placed = Track.build(track.times, centres=hand_places(track))
    # The face moves too, and a hand that is held still has no path.
    moving = Track.build(track.times, centres=track.centres / body_scale(track))
    return [_measure(placed.during(span), moving.during(span), span) for span in spans]


def _measure(placed: Track, moving: Track, span: Span) -> TokenMeasures:
    duration = round(span.end - span.start, 3)
    sides = np.flatnonzero(placed.seen.any(axis=0)).tolist()
    if not sides:
        return TokenMeasures(duration)
    places = {side: np.nanmedian(placed.centres[:, side], axis=0) for side in sides}
    raised = [side for side in sides if np.nanmax(placed.centres[:, side, 1]) > RESTING] or sides
    paths = {side: _path(moving, side) for side in raised}
    lengths = {side: float(travelled(path)[-1]) for side, path in paths.items()}
    lead, *others = sorted(raised, key=lambda side: (-lengths[side], -places[side][1]))
    both = any(
        lengths[other] > TAKES_PART * lengths[lead]
        or np.hypot(*(places[other] - places[lead])) < TAKES_PART
        for other in others
    )
    x, y = places[lead].tolist()
    speeds = RATE * np.diff(travelled(paths[lead]))
    return TokenMeasures(
        duration, "both" if both else SIDES[lead],
        next(name for name, lowest in PLACES.items() if y >= lowest), round(x, 3), round(y, 3),
        round(lengths[lead], 3), round(float(speeds.max()), 3) if len(speeds) else None,
        _repeats(paths[lead]), round(float(placed.seen[:, lead].mean()), 2),
    )  # fmt: skip


def _path(track: Track, side: int) -> Floats:
    """(moments, 2) At `RATE`, with each inner point averaged with its neighbours against jitter."""
    seen = track.seen[:, side]
    times = track.times[seen]
    moments = np.linspace(times[0], times[-1], round((times[-1] - times[0]) * RATE) + 1)
    path = resampled(track.centres[seen, side], times, moments)
    path[1:-1] = (path[:-2] + 2 * path[1:-1] + path[2:]) / 4
    return path


def _repeats(path: Floats) -> int:
    """From the strokes along the path's main axis. There and back is one movement."""
    centred = path - path.mean(axis=0)
    along = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    least = max(LEAST_STROKE, LEAST_SHARE * float(np.ptp(along)))
    strokes, heading, low, high = 0, 0, along[0], along[0]
    for point in along:
        low, high = min(low, point), max(high, point)
        if heading <= 0 and point - low > least:
            strokes, heading, high = strokes + 1, 1, point
        elif heading >= 0 and high - point > least:
            strokes, heading, low = strokes + 1, -1, point
    return max(strokes - 1, 0) // 2


def to_timeseries(signers: Mapping[str, Track]) -> bytes:
    """Each hand's x, y and speed in every frame, for ELAN's Timeseries Viewer."""
    if not all(track.timed and has_face(track) for track in signers.values()):
        raise InputError("a time series needs times and a face. Add those columns to the path.")
    times = np.unique(np.concatenate([track.times for track in signers.values()]))
    columns = {"time_s": times}
    for person, track in signers.items():
        places = hand_places(track)
        steps = np.linalg.norm(np.diff(track.centres, axis=0, prepend=np.nan), axis=-1)
        speeds = steps / body_scale(track) / np.diff(track.times, prepend=np.nan)[:, None]
        for side, hand in enumerate(SIDES):
            series = {"x_sw": places[:, side, 0], "y_sw": places[:, side, 1],
                      "speed_sw_per_s": speeds[:, side]}  # fmt: skip
            for name, values in series.items():
                column = np.full(len(times), np.nan)
                column[np.searchsorted(times, track.times)] = values
                columns["_".join([*person.split(), hand, name])] = column
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    for row in zip(*columns.values(), strict=True):
        writer.writerow("NaN" if np.isnan(value) else f"{value:.3f}" for value in row)
    return text.getvalue().encode()
