"""WLASL's hand landmarks (`clips.csv` and `hands.npz`) as Tracks and labelled signs."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from signdex.errors import InputError
from signdex.evaluation.ranking import Labelled
from signdex.formats.lists import read_list
from signdex.formats.pose import read_pose
from signdex.matching.segment import Segment
from signdex.matching.span import find_segment
from signdex.support.arrays import Floats
from signdex.track import FACES_PER_SHOULDER_WIDTH, JOINTS, LEFT, RIGHT, Track
from signdex.tracking.tracker import best_swaps

_PICTURE_HEIGHT = 360

_THUMB_AND_FINGERTIPS = [2, 3, 4, 8, 12, 16, 20]
_SAME_HAND = 0.06
"""Two detections whose joints are this close on average, in shoulder widths, are one hand."""
_JUMP_COST = 12.0
"""For each shoulder width that a wrist would jump in one frame."""


@dataclass(frozen=True)
class WlaslClip:
    row: dict[str, str]
    """Its row of `clips.csv`."""
    track: Track

    @property
    def also(self) -> tuple[str, ...]:
        return tuple(filter(None, self.row["also"].split(";")))


def read_rows(folder: Path) -> list[dict[str, str]]:
    with (folder / "clips.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def load_wlasl(folder: Path) -> list[WlaslClip]:
    """Every clip, untrimmed, with its hands told apart into right and left."""
    rows = read_rows(folder)
    with np.load(folder / "hands.npz") as stored:
        present = stored["present"]
        joints = stored["joints"].transpose(2, 0, 1) / np.float32(2048)
    joints[:, 1:] += joints[:, :1]
    hands = np.full((*present.shape, JOINTS, 3), np.nan, np.float32)
    hands[present] = joints
    per_clip = np.split(hands, np.cumsum([int(row["frames"]) for row in rows])[:-1])
    return [WlaslClip(row, _track(row, found)) for row, found in zip(rows, per_clip, strict=True)]


def with_signs(clips: Iterable[WlaslClip]) -> Iterator[tuple[WlaslClip, Segment]]:
    """Each clip in which a sign is found, and that sign."""
    for clip in clips:
        try:
            segment = find_segment(clip.track)
        except InputError:
            continue
        yield clip, segment


def labelled(clips: Iterable[WlaslClip]) -> list[Labelled]:
    """The clips in which a sign is found."""
    return [
        Labelled(clip.row["gloss"], segment, clip.row["variant"], clip.also, clip.row["signer"])
        for clip, segment in with_signs(clips)
    ]


def wlasl_examples(folder: Path, poses: Path | None, *, train_rows_only: bool) -> list[Labelled]:
    """The landmark clips and, given `poses`, our own tracker's view of WLASL's videos too."""
    clips = load_wlasl(folder)
    if poses:
        clips = [*clips, *_tracked_videos(folder, poses, clips)]
    return labelled(clip for clip in clips if clip.row["train"] == "1" or not train_rows_only)


def _tracked_videos(folder: Path, poses: Path, clips: Iterable[WlaslClip]) -> Iterator[WlaslClip]:
    rows = {clip.row["clip"]: clip.row for clip in clips}
    for entry in read_list(folder / "videos.csv"):
        if (path := poses / f"{entry.file.stem}.pose").exists():
            # Without a row its signer could be one of the benchmark's, so it is no training row.
            unlisted = {
                "gloss": entry.gloss,
                "variant": "0",
                "also": "",
                "signer": "",
                "train": "0",
            }
            yield WlaslClip(rows.get(entry.notes.get("clip", ""), unlisted), read_pose(path))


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


def _rightness(joints: Floats) -> Floats:
    """Positive for a right hand and negative for a left: fingers only bend toward the palm."""
    from_wrist = joints - joints[..., :1, :]
    normal = np.cross(from_wrist[..., 5, :], from_wrist[..., 17, :])
    size = np.linalg.norm(from_wrist[..., [5, 9, 17], :], axis=-1).mean(axis=-1)
    bend = from_wrist[..., _THUMB_AND_FINGERTIPS, :].mean(axis=-2)
    return np.asarray((normal * bend).sum(axis=-1) / np.maximum(size, 1e-6) ** 3)


def assign_sides(hands: Floats, midline: float, shoulder_width: float) -> Floats:
    """Reorder (frames, 2, 21, 3) detections into right and left.

    Each frame is either kept or swapped. The cheapest sequence of choices weighs how the
    fingers bend, which side of the body the wrist is on, and how far each hand would jump.
    """
    hands = hands.copy()
    apart = np.linalg.norm(hands[:, 0, :, :2] - hands[:, 1, :, :2], axis=-1).mean(axis=-1)
    hands[apart < _SAME_HAND * shoulder_width, 1] = np.nan
    frames = np.flatnonzero(np.isfinite(hands[:, :, 0, 0]).any(axis=1))
    if not len(frames):
        return hands

    found = hands[frames]
    wrists = (found[:, :, 0, :2] - [midline, 0]) / shoulder_width
    evidence = np.tanh(_rightness(found) / 0.08) + 0.7 * np.tanh(-wrists[..., 0] / 0.25)
    evidence = np.nan_to_num(evidence)
    gains = evidence[:, LEFT] - evidence[:, RIGHT]

    trust = _JUMP_COST / np.diff(frames)
    same_slots = _jump(wrists[:-1], wrists[1:])
    other_slots = _jump(wrists[:-1], wrists[1:, ::-1])
    swapped = frames[best_swaps(gains, trust * (other_slots - same_slots))]
    hands[swapped] = hands[swapped, ::-1]

    # A second hand that flickers on top of the first is the first, found twice.
    seen = np.isfinite(hands[:, :, 0, 0])
    rarer = int(seen.sum(axis=0).argmin())
    if seen[:, rarer].sum() < 0.2 * len(frames):
        hands[apart < 3 * _SAME_HAND * shoulder_width, rarer] = np.nan
    return hands


def _jump(before: Floats, after: Floats) -> Floats:
    # A hand that appears or vanishes costs as much as a fairly long jump.
    distance = np.minimum(np.linalg.norm(after - before, axis=-1), 1.0)
    appears = np.isfinite(before[..., 0]) != np.isfinite(after[..., 0])
    return np.asarray(np.where(appears, 0.25, np.nan_to_num(distance)).sum(axis=-1))
