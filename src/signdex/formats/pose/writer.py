"""A Track to a `.pose` file, which has one frame rate and no times."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from signdex.errors import InputError
from signdex.formats.pose import container
from signdex.formats.pose.container import SIGHTING_LIMIT, Component
from signdex.formats.pose.reader import PLAUSIBLE_RATES, USUAL_RATE, to_track
from signdex.support.arrays import Floats
from signdex.support.writing import atomic_write
from signdex.track import FINGERS, Track
from signdex.tracking import body as body_points

VARIABLE_VIDEO_RATE = 60.0
ON_TIME = 1.1e-3
"""Many videos round their times to a millisecond."""
VISIBLE = 0.5

_HAND_LIMBS = [limb for finger in FINGERS for limb in pairwise(finger)]
_ARMS = zip(body_points.SHOULDERS, body_points.ELBOWS, body_points.WRISTS, strict=True)
_ACROSS = [body_points.EYES, body_points.MOUTH, body_points.SHOULDERS]
_LIMBS = {
    container.BODY: [limb for line in (*_ARMS, *_ACROSS) for limb in pairwise(line)],
    container.LEFT_HAND: _HAND_LIMBS,
    container.RIGHT_HAND: _HAND_LIMBS,
}


def write_pose(track: Track, path: Path) -> None:
    """Write Holistic's body and hands, from time zero, so that `read_pose` gives the Track back."""
    from pose_format import Pose, PoseHeader
    from pose_format.numpy import NumPyPoseBody
    from pose_format.pose_header import VERSION, PoseHeaderComponent, PoseHeaderDimensions

    rate = frame_rate(track.times)
    if not track.timed or track.times[0] < 0 or track.times[-1] * rate >= SIGHTING_LIMIT:
        raise InputError(
            f"{path}: a .pose file needs times in seconds from 0, and holds at most "
            f"{SIGHTING_LIMIT:,} frames. Use the recording as it is."
        )
    width, height = track.picture or (0, 0)
    points, parts = _to_points(track)
    points[..., 2] /= max(width, 1)  # As Holistic gives it.
    points = np.concatenate([points[:, part.columns] for part in parts], axis=1)
    points = _at_constant_rate(track.times, points, rate)[:, None]

    components = [
        PoseHeaderComponent(part.name, part.points, _LIMBS.get(part, []), [(255, 0, 0)], "XYZC")
        for part in parts
    ]
    header = PoseHeader(VERSION, PoseHeaderDimensions(width, height), components)
    body = NumPyPoseBody(rate, np.nan_to_num(points[..., :3]), points[..., 3])
    with atomic_write(path) as draft, draft.open("wb") as file:
        Pose(header, body).write(file)


def frame_rate(times: Floats) -> float:
    """The lowest rate that has a frame at each of these times: the video's, or a part of it."""
    gaps = np.diff(times)
    if not len(gaps):
        return USUAL_RATE
    shortest = gaps[gaps < gaps.min() + 2 * ON_TIME].mean()
    for parts in range(1, 9):
        frames = np.cumsum(np.rint(gaps * parts / shortest))
        rate = float(frames[-1] / (times[-1] - times[0]))
        fits = np.abs(times[1:] - times[0] - frames / rate).max() < ON_TIME
        if fits and PLAUSIBLE_RATES[0] <= rate <= PLAUSIBLE_RATES[1]:
            return rate
    return VARIABLE_VIDEO_RATE


def _to_points(track: Track) -> tuple[Floats, list[Component]]:
    """A Track's points, and the components that are needed to hold them."""
    count = len(track)
    last = container.BOXES if track.outlines is None else container.OUTLINES
    points = np.full((count, last.columns.stop, 4), np.nan, np.float32)
    points[..., 2:] = 0, 1
    if track.body is not None:
        points[:, container.BODY.columns] = track.body
        # Between measured frames, the face size strays a little from what the points imply.
        with np.errstate(divide="ignore", invalid="ignore"):
            stretch = np.nan_to_num(
                track.face_size / body_points.face_size(track.body), nan=1, posinf=1
            )
        head = points[:, : min(body_points.SHOULDERS), :2]
        head += (stretch[:, None, None] - 1) * (head - head[:, [body_points.NOSE]])
    points[:, body_points.NOSE, :2] = track.nose
    points[:, body_points.SHOULDERS, :2] = track.shoulders
    anchors = [body_points.NOSE, *body_points.SHOULDERS]
    points[:, anchors, 2] = np.nan_to_num(points[:, anchors, 2])
    points[:, anchors, 3] = np.fmax(points[:, anchors, 3], 1e-3)  # 0 would mean missing.
    points[:, container.HANDS, :3] = track.joints.reshape(count, -1, 3)
    parts = list(_LIMBS)

    implied = to_track(track.times, _mark_missing(points.copy()))
    if not all(
        np.allclose(getattr(implied, name), getattr(track, name), atol=1e-2, equal_nan=True)
        for name in ("face_size", "centres", "boxes")
    ):
        corner = track.face_size[:, None, None] * np.array([[-1], [1]]) / np.sqrt(8)
        hands = np.concatenate([track.centres, track.boxes], axis=2).reshape(count, -1, 2)
        points[:, container.BOXES.columns, :2] = np.hstack([track.nose[:, None] + corner, hands])
        parts.append(container.BOXES)
    if track.outlines is not None:
        points[:, container.OUTLINES.columns, :2] = track.outlines.reshape(count, -1, 2)
        parts.append(container.OUTLINES)
    return _mark_missing(points), parts


def _mark_missing(points: Floats) -> Floats:
    points[~np.isfinite(points).all(axis=-1)] = container.MISSING
    return points


def _at_constant_rate(times: Floats, points: Floats, rate: float) -> Floats:
    """Each tracked frame in the nearest place, and straight lines in the places between."""
    places = np.rint(times[0] * rate) + np.rint((times - times[0]) * rate)
    places, kept = np.unique(places.astype(int), return_index=True)
    frames = np.zeros((places[-1] + 1, *points.shape[1:]), np.float32)
    frames[places] = points[kept]
    for first, last in pairwise(places):
        if last > first + 1:
            between = np.linspace(frames[first], frames[last], last - first + 1)[1:-1]
            visible = np.minimum(frames[first, :, 3], frames[last, :, 3]) >= VISIBLE
            between[..., 3] = container.FILLED_IN * visible
            frames[first + 1 : last] = between
    return frames
