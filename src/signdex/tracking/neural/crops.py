"""The turned squares of a picture that the models are shown."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from signdex.arrays import Floats, Image
from signdex.video import Frame

# The wrist and the lower joints, which move least when the fingers do.
_STEADY_JOINTS = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]


def distance(a: Floats, b: Floats) -> float:
    return math.hypot(a[0] - b[0], a[1] - b[1])


@dataclass(frozen=True, eq=False)
class Crop:
    """A square in full-size pixels, turned clockwise by `angle` radians."""

    centre: Floats
    size: float
    angle: float = 0.0

    @classmethod
    def along(cls, centre: Floats, size: float, up: Floats, lift: float = 0.0) -> Crop:
        """The square whose top lies toward `up`, moved that way by `lift` pixels."""
        angle = math.atan2(up[0], -up[1])
        return cls(centre + lift * np.array([math.sin(angle), -math.cos(angle)]), size, angle)

    @classmethod
    def whole(cls, frame: Frame) -> Crop:
        return cls(np.array(frame.picture) / 2, max(frame.picture))

    @property
    def axes(self) -> Floats:
        """Its rightward and downward directions, as rows."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return np.array([[cos, sin], [-sin, cos]])

    def moved(self, offset: Floats) -> Crop:
        return replace(self, centre=self.centre + offset)

    def to_picture(self, fractions: Floats) -> Floats:
        """Points given as fractions of the square, in full-size pixels."""
        return np.asarray(self.centre + (fractions - 0.5) * self.size @ self.axes)

    def cut(self, frame: Frame, side: int, border: int = cv2.BORDER_REPLICATE) -> Image:
        corner = self.to_picture(np.full(2, 0.5 / side)) / frame.scale - 0.5
        matrix = np.column_stack([self.axes.T * (self.size / side / frame.scale), corner])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        patch = cv2.warpAffine(frame.image, matrix, (side, side), flags=flags, borderMode=border)
        return np.asarray(patch, np.uint8)

    def misfit(self, better: Crop) -> float:
        """How badly this frames what `better` frames well. Joints suffer from about 1."""
        turn = abs(math.remainder(self.angle - better.angle, math.tau))
        shift = distance(self.centre, better.centre) / better.size
        return max(turn / 0.8, shift / 0.17, abs(math.log(self.size / better.size)) / 0.35)


def around_body(hips: Floats, top: Floats) -> Crop:
    """The body model's view, from the centre and the top of a circle around the body."""
    return Crop.along(hips, max(1.0, 2.5 * distance(hips, top)), top - hips)


def around_hand(joints: Floats) -> Crop:
    """The hand model's view, framed as in its training."""
    points = joints[:, :2]
    up = (points[5] + 2 * points[9] + points[13]) / 4 - points[0]
    axes = Crop.along(points[0], 1, up).axes
    turned = points[_STEADY_JOINTS] @ axes.T
    low, high = turned.min(axis=0), turned.max(axis=0)
    width, height = high - low
    return Crop.along((low + high) / 2 @ axes, max(1.0, 2 * width, 2 * height), up, 0.1 * height)


def tiles(frame: Frame, side: float) -> list[Crop]:
    """Squares of one size that cover the picture and overlap by at least a third."""
    xs, ys = (
        np.linspace(side / 2, length - side / 2, min(8, 1 + math.ceil(1.5 * (length / side - 1))))
        for length in frame.picture
    )
    return [Crop(np.array([x, y]), side) for y in ys for x in xs]


class Watch:
    """Tells, for far less than a model costs, how much of a square has changed since a frame."""

    def __init__(self, frame: Frame, crop: Crop) -> None:
        self._crop = crop
        self._before = self._glance(frame)
        self._noticeable = max(6, 0.09 * float(self._before.max()))

    def changed(self, frame: Frame) -> float:
        difference = cv2.absdiff(self._glance(frame), self._before)
        return float(np.count_nonzero(difference > self._noticeable) / difference.size)

    def _glance(self, frame: Frame) -> Image:
        patch = self._crop.cut(frame, 64, cv2.BORDER_CONSTANT)
        # Averaging keeps a camera's noise from counting as change.
        small = cv2.resize(patch, (32, 32), interpolation=cv2.INTER_AREA)
        return np.asarray(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), np.uint8)
