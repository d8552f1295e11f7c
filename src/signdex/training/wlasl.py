"""WLASL's hand landmarks (`clips.csv` and `hands.npz`) as Tracks."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from signdex.arrays import Floats
from signdex.errors import InputError
from signdex.matching.segment import Segment
from signdex.matching.span import find_segment
from signdex.track import FACES_PER_SHOULDER_WIDTH, JOINTS, Track
from signdex.training.sides import assign_sides

_PICTURE_HEIGHT = 360


@dataclass(frozen=True)
class Clip:
    row: dict[str, str]
    """Its row of `clips.csv`."""
    track: Track

    @property
    def also(self) -> tuple[str, ...]:
        return tuple(filter(None, self.row["also"].split(";")))


def load_wlasl(folder: Path) -> list[Clip]:
    """Every clip, untrimmed, with its hands told apart into right and left."""
    with (folder / "clips.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    with np.load(folder / "hands.npz") as stored:
        present = stored["present"]
        joints = stored["joints"].transpose(2, 0, 1) / np.float32(2048)
    joints[:, 1:] += joints[:, :1]
    hands = np.full((*present.shape, JOINTS, 3), np.nan, np.float32)
    hands[present] = joints
    per_clip = np.split(hands, np.cumsum([int(row["frames"]) for row in rows])[:-1])
    return [Clip(row, _track(row, found)) for row, found in zip(rows, per_clip, strict=True)]


def with_signs(clips: Iterable[Clip]) -> Iterator[tuple[Clip, Segment]]:
    """Each clip in which a sign is found, and that sign."""
    for clip in clips:
        try:
            segment = find_segment(clip.track)
        except InputError:
            continue
        yield clip, segment


def _track(row: dict[str, str], hands: Floats) -> Track:
    width = float(row["aspect"]) * _PICTURE_HEIGHT
    pixels = np.array([width, _PICTURE_HEIGHT, width], np.float32)

    def point(name: str) -> Floats:
        fractions = [float(row[f"{name}_{axis}"]) for axis in "xy"]
        return np.asarray(np.array(fractions) * pixels[:2])

    shoulders = np.stack([point("right_shoulder"), point("left_shoulder")])
    shoulder_width = float(np.linalg.norm(shoulders[0] - shoulders[1]))
    return Track.build(
        np.arange(len(hands)) / float(row["fps"]),
        nose=point("nose"),
        face_size=shoulder_width / FACES_PER_SHOULDER_WIDTH,
        shoulders=shoulders,
        joints=assign_sides(hands * pixels, float(shoulders[:, 0].mean()), shoulder_width),
        picture=(round(width), _PICTURE_HEIGHT),
    )
