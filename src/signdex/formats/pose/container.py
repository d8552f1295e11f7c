"""The bytes of a `.pose` file, of any version, to the points of each person in each frame."""

import os
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from signdex.arrays import Floats, Ints
from signdex.errors import InputError
from signdex.formats.pose import layout
from signdex.formats.reading import MEGABYTE, POSE_SIZE_LIMIT, open_within

SIGHTING_LIMIT = 1_000_000
"""Frames times people."""
HEADER_WITHIN = MEGABYTE
BLOCK_VALUES = 1_000_000
_COUNTS = {0.1: "<HHH", 0.2: "<fIH"}
"""How each version stores its rate, and its numbers of frames and people."""


class Sightings(NamedTuple):
    """One row for each person in each frame."""

    frames: Ints
    points: Floats
    frame_count: int
    rate: float
    picture: tuple[int, int]


class _Body(NamedTuple):
    rate: float
    frame_count: int
    frames: Ints
    blocks: Iterable[tuple[Floats, Floats]]
    """The places and confidences of some sightings at a time."""


def read_sightings(path: Path) -> Sightings:
    from pose_format import PoseHeader
    from pose_format.utils.reader import BufferReader

    with open_within(path, POSE_SIZE_LIMIT) as file:
        try:
            reader = BufferReader(file.read(HEADER_WITHIN))
            header = PoseHeader.read(reader)
            file.seek(reader.read_offset)
            read_body = _read_first_version if header.version == 0 else _read_later_version
            body = read_body(header, file)
            if len(body.frames) > SIGHTING_LIMIT:
                raise InputError(
                    f"{path}: it has over {SIGHTING_LIMIT:,} frames. Split it into parts."
                )
            points = _known_points(path, header, body)
        except (ArithmeticError, NotImplementedError, TypeError, ValueError, struct.error) as error:
            raise InputError(
                f"{path}: this is not a .pose file of version 0.0 to 0.2, or it is cut off or "
                "damaged. Make or copy it again."
            ) from error
    picture = header.dimensions.width, header.dimensions.height
    return Sightings(body.frames, points, body.frame_count, float(body.rate), picture)


def _known_points(path: Path, header: Any, body: _Body) -> Floats:
    known = layout.columns_by_name()
    names = [(c.name.upper(), point.upper()) for c in header.components for point in c.points]
    theirs = [column for column, name in enumerate(names) if name in known]
    ours = [known[names[column]] for column in theirs]
    if not theirs:
        raise InputError(f"{path}: it has no Holistic or OpenPose points. Use the video instead.")
    last = layout.OUTLINES if max(ours) >= layout.OUTLINES.start else layout.BOXES
    rest = points = np.zeros((len(body.frames), last.columns.stop, 4), np.float32)
    for places, confidence in body.blocks:
        block, rest = np.split(rest, [len(places)])
        for axis in range(min(places.shape[-1], 3)):
            block[:, ours, axis] = places[:, theirs, axis]
        block[:, ours, 3] = confidence[:, theirs]
        # Comparing sizes rules out NaN and infinity too.
        usable = (block[..., 3] > 0) & ((block < 1e9) & (block > -1e9)).all(axis=-1)
        block[~usable] = layout.MISSING
    return points


def _read_later_version(header: Any, file: BinaryIO) -> _Body:
    """pose-format would load every point, and an hour with the face mesh is a gigabyte."""
    counts = struct.Struct(_COUNTS.get(round(header.version, 3), ""))
    rate, declared, people = counts.unpack(file.read(counts.size))
    points, axes, start = header.total_points(), header.num_dims(), file.tell()
    frame_count, left_over = divmod(
        file.seek(0, os.SEEK_END) - start, 4 * people * points * (axes + 1)
    )
    # Version 0.1 counts frames in 16 bits, which long files overflow.
    if left_over or (header.version > 0.15 and frame_count != declared):
        raise ValueError("the size does not fit the frames")
    total = frame_count * people
    step = max(1, BLOCK_VALUES // (points * axes))

    def read(skipped: int, first: int, width: int) -> Floats:
        file.seek(start + 4 * (skipped + first * width))
        return np.frombuffer(file.read(4 * min(step, total - first) * width), "<f4")

    blocks = (
        (
            read(0, first, points * axes).reshape(-1, points, axes),
            read(total * points * axes, first, points).reshape(-1, points),
        )
        for first in range(0, total, step)
    )
    return _Body(rate, frame_count, np.arange(min(total, SIGHTING_LIMIT + 1)) // people, blocks)


def _read_first_version(header: Any, file: BinaryIO) -> _Body:
    """pose-format would keep only the first person of each frame, who need not be the signer."""
    from pose_format.utils.reader import BufferReader, ConstStructs

    reader = BufferReader(file.read())
    rate, frame_count = reader.unpack(ConstStructs.double_ushort)
    shape = (header.total_points(), header.num_dims() + 1)
    frames, people = [], []
    for frame in range(frame_count):
        for _ in range(reader.unpack(ConstStructs.ushort)):
            reader.advance(ConstStructs.short)  # The person's id, which OpenPose leaves at -1.
            people.append(reader.unpack_numpy(ConstStructs.float, shape))
            frames.append(frame)
    if reader.bytes_left():
        raise ValueError("bytes left over")
    values = np.reshape(people, (-1, *shape))
    return _Body(rate, frame_count, np.array(frames, int), [(values[..., :-1], values[..., -1])])
