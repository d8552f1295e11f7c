"""The bytes of a `.pose` file, of any version, to the points of each person in each frame."""

import struct
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from signdex.arrays import Floats, Ints
from signdex.errors import InputError
from signdex.formats.pose import layout
from signdex.formats.reading import MEGABYTE, read_bytes

SIZE_LIMIT = 2000 * MEGABYTE
SIGHTING_LIMIT = 1_000_000
"""Frames times people."""


class Sightings(NamedTuple):
    """One row for each person in each frame."""

    frames: Ints
    points: Floats
    frame_count: int
    rate: float
    picture: tuple[int, int]


def read_sightings(path: Path) -> Sightings:
    from pose_format import PoseHeader
    from pose_format.utils.reader import BufferReader

    reader = BufferReader(read_bytes(path, SIZE_LIMIT))
    try:
        header = PoseHeader.read(reader)
        read_body = _read_first_version if header.version == 0 else _read_later_version
        rate, frame_count, frames, places, confidence = read_body(header, reader)
        if reader.bytes_left():  # Version 0.1 would take a file that is cut off for a shorter one.
            raise ValueError("bytes left over")
    except (ArithmeticError, NotImplementedError, TypeError, ValueError, struct.error) as error:
        raise InputError(
            f"{path}: this is not a .pose file of version 0.0 to 0.2, or it is cut off or damaged. "
            "Make or copy it again."
        ) from error
    del reader  # And with it the file's bytes.
    if len(frames) > SIGHTING_LIMIT:
        raise InputError(f"{path}: it has over {SIGHTING_LIMIT:,} frames. Split it into parts.")

    known = layout.columns_by_name()
    names = [(c.name.upper(), point.upper()) for c in header.components for point in c.points]
    theirs = [column for column, name in enumerate(names) if name in known]
    ours = [known[names[column]] for column in theirs]
    if not theirs:
        raise InputError(f"{path}: it has no Holistic or OpenPose points. Use the video instead.")
    last = layout.OUTLINES if max(ours) >= layout.OUTLINES.start else layout.BOXES
    points = np.zeros((len(frames), last.columns.stop, 4), np.float32)
    for axis in range(min(places.shape[-1], 3)):
        points[:, ours, axis] = places[:, theirs, axis]
    points[:, ours, 3] = confidence[:, theirs]
    # Comparing sizes rules out NaN and infinity too.
    points[~((points[..., 3] > 0) & ((points < 1e9) & (points > -1e9)).all(axis=-1))] = (
        layout.MISSING
    )
    picture = header.dimensions.width, header.dimensions.height
    return Sightings(frames, points, frame_count, float(rate), picture)


def _read_later_version(header: Any, reader: Any) -> tuple[float, int, Ints, Floats, Floats]:
    from pose_format.numpy import NumPyPoseBody

    body = NumPyPoseBody.read(header, reader)
    frame_count, people, points, axes = body.data.shape
    if not people * points:  # Then nothing bounds the number of frames that it claims.
        raise ValueError("no points")
    frames = np.repeat(np.arange(frame_count), people)
    places = body.data.data.reshape(-1, points, axes)
    return body.fps, frame_count, frames, places, body.confidence.reshape(-1, points)


def _read_first_version(header: Any, reader: Any) -> tuple[float, int, Ints, Floats, Floats]:
    """pose-format would keep only the first person of each frame, who need not be the signer."""
    from pose_format.utils.reader import ConstStructs

    rate, frame_count = reader.unpack(ConstStructs.double_ushort)
    shape = (header.total_points(), header.num_dims() + 1)
    frames, people = [], []
    for frame in range(frame_count):
        for _ in range(reader.unpack(ConstStructs.ushort)):
            reader.advance(ConstStructs.short)  # The person's id, which OpenPose leaves at -1.
            people.append(reader.unpack_numpy(ConstStructs.float, shape))
            frames.append(frame)
    values = np.reshape(people, (-1, *shape))
    return rate, frame_count, np.array(frames, int), values[..., :-1], values[..., -1]
