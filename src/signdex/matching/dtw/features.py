"""A sign as a time series of six features (sections 4 to 4.2, equation 6), and their weights."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from signdex.data import read_constants
from signdex.errors import InputError
from signdex.matching.segment import Segment, extent_anchor, face_anchor, has_face
from signdex.support.arrays import Floats, bridged, resampled
from signdex.track import LEFT, SIDES, Track

FRAMES = 20
OF_DOMINANT_HAND = np.array([True, False, False, True, False, False])
"""Of the six features, in the paper's order: Ld, Lnd, Ldelta, Od, Ond and Odelta."""
STILL = 1e-4
"""A step shorter than this is rounding error, and has no direction."""


class View(NamedTuple):
    """What a comparison may rely on. Both signs of a pair must be seen in the same view."""

    face: bool = True
    """Otherwise a sign is centred and scaled by its own extent."""
    time: bool = True
    """Otherwise a sign is resampled by arc length."""

    @classmethod
    def of(cls, track: Track) -> View:
        return cls(has_face(track), track.timed)

    @property
    def name(self) -> str:
        return f"{'face' if self.face else 'extent'}-{'time' if self.time else 'arc'}"


PAPER_VIEW = View()
VIEWS = [View(face, time) for face in (True, False) for time in (True, False)]


def motion_series(segment: Segment, view: View = PAPER_VIEW) -> Floats:
    """(20, 6, 2) The features of a sign, in `view` as far as its Track allows."""
    times, paths = hand_paths(segment, by_face=view.face)
    return features_of(resample(times if view.time and segment.track.timed else _arc(paths), paths))


def hand_paths(segment: Segment, *, by_face: bool = True) -> tuple[Floats, Floats]:
    """The span's times, and (frames, hands, 2) normalised places, as if right-handed.

    The dominant hand comes first. A hand that is never seen in the span is left out.
    """
    sign = segment.track.during(segment.span)
    dominant = SIDES.index(segment.dominant)
    sides = [side for side in (dominant, 1 - dominant) if sign.seen[:, side].any()][: segment.hands]
    if not sides:
        raise InputError("no hand is seen in the chosen span; choose another start and end")
    paths = np.stack([bridged(sign.times, sign.centres[:, side]) for side in sides], axis=1)
    face = face_anchor(segment.track, segment.span.start) if by_face else None
    paths = (face or extent_anchor(paths)).apply(paths)
    if dominant == LEFT:
        paths[..., 0] *= -1
    return sign.times, paths


def resample(progress: Floats, paths: Floats, frames: int = FRAMES) -> Floats:
    """`paths` at even steps of `progress`, by linear interpolation."""
    steps = np.linspace(progress[0], progress[-1], frames)
    return resampled(paths.astype(np.float64), progress, steps)


def features_of(paths: Floats) -> Floats:
    """(frames, 6, 2) The three locations and their directions; zeros stand for a missing hand."""
    places = np.zeros((len(paths), 3, 2))
    places[:, : paths.shape[1]] = paths
    if paths.shape[1] == 2:
        places[:, 2] = paths[:, 0] - paths[:, 1]
    # The first and last frames lack a neighbour, and stand in for it themselves.
    padded = np.concatenate([places[:1], places, places[-1:]])
    steps = padded[2:] - padded[:-2]
    lengths = np.hypot(steps[..., :1], steps[..., 1:])
    directions = steps / np.where(lengths > STILL, lengths, np.inf)
    return np.concatenate([places, directions], axis=1, dtype=np.float32)


def _arc(paths: Floats) -> Floats:
    steps = np.linalg.norm(np.diff(paths, axis=0), axis=2).sum(axis=1)
    return np.concatenate([[0.0], steps.cumsum()])


@dataclass(frozen=True)
class Weights:
    motion: list[float]
    """f1 to f6 of equation 9."""
    hand: float
    """The weight of the hand images in equation 12."""
    close_motion: dict[str, list[float]]
    """For each view, the largest motion distance of a close match, with one hand and with two."""
    least_lead: float
    """By how much a close match beats the next few signs, as a share of `close_motion`."""
    close_image: float
    """What each hand image adds to the image distance of a close match."""

    @classmethod
    def shipped(cls) -> Weights:
        return cls(**read_constants("dtw"))
