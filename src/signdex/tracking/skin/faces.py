"""Faces, found with a Haar classifier now and then, and followed by their looks."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from statistics import median
from threading import Lock

import cv2
import numpy as np

from signdex.errors import SigndexError
from signdex.support.arrays import Floats, Image
from signdex.tracking.skin.pictures import grey, patch, shrunk
from signdex.tracking.tracker import Person
from signdex.video import Frame

SEARCH_AREA = 320 * 240
"""Pixels of the picture in which faces are looked for."""
SIZE_PER_SIDE = 1.44
NOSE_BELOW_CENTRE = 0.035
"""These two bring the classifier's box to the neural tracker's face size and nose."""
LOOK_SIZE = 40
"""Pixels across a face's size in the small views by which it is followed."""
REMEASURE_EVERY = 0.5
LEAST_LIKENESS = 0.6
_CLASSIFYING = Lock()
"""Trackers on several threads share one classifier, which keeps state while it runs."""


@dataclass(frozen=True, eq=False)
class Face:
    centre: Floats
    size: float
    votes: int = 0
    """How many of the classifier's windows agreed."""

    def scaled(self, factor: float) -> Face:
        return Face(self.centre * factor, self.size * factor, self.votes)

    def distance(self, point: Floats) -> float:
        """In face sizes."""
        return float(np.hypot(*(point - self.centre))) / self.size


def find_faces(frame: Frame) -> list[Face]:
    """Everyone who faces the camera, in pixels of the full-size picture."""
    height, width = frame.image.shape[:2]
    factor = min(1.0, (SEARCH_AREA / (height * width)) ** 0.5)
    image = grey(shrunk(frame.image, factor))
    faces = _detect(image, max(20, min(image.shape) // 12), min(image.shape), step=1.15)
    return [face.scaled(frame.scale / factor) for face in faces]


def choose_face(faces: list[Face], person: Person, width: int) -> Face | None:
    """The face that was asked for, or else the one that is large, clear and central."""
    if isinstance(person, tuple):
        point = np.array(person)
        near = [face for face in faces if abs(face.centre[0] - point[0]) < 2 * face.size]
        return min(near, key=lambda face: face.distance(point), default=None)
    if not faces:
        return None
    if person is None:
        return max(faces, key=lambda face: prominence(face, width))
    best = max(prominence(face, width) for face in faces)
    people = [face for face in faces if prominence(face, width) > best / 4]
    return (min if person == "left" else max)(people, key=lambda face: float(face.centre[0]))


def prominence(face: Face, width: int) -> float:
    return face.size * min(face.votes, 10) * (1 - abs(float(face.centre[0]) / width - 0.5))


class FollowedFace:
    """One face over time. While it is hidden, it stays where it was."""

    def __init__(self, frame: Frame, face: Face) -> None:
        self.face = face
        self.confirmed = frame.time
        """When the classifier last saw it."""
        self._sizes = deque([face.size], maxlen=9)
        self._tried = -np.inf
        self._look = _middle(self._view(frame))
        self.update(frame)

    def update(self, frame: Frame) -> None:
        view = self._view(frame)
        if frame.time - self._tried >= REMEASURE_EVERY and self._remeasure(frame, view):
            return
        likeness = cv2.matchTemplate(_middle(view, 1.3), self._look, cv2.TM_CCOEFF_NORMED)
        _, best, _, corner = cv2.minMaxLoc(likeness)
        if best > LEAST_LIKENESS:
            shift = np.array(corner) - (len(likeness) - 1) / 2
            centre = self.face.centre + shift * self.face.size / LOOK_SIZE
            self.face = Face(centre, self.face.size, self.face.votes)

    def _remeasure(self, frame: Frame, view: Image) -> bool:
        """Run the classifier on the face's surroundings alone, which is cheap."""
        self._tried = frame.time
        side = LOOK_SIZE / SIZE_PER_SIDE
        found = _detect(view, round(0.75 * side), round(1.4 * side), step=1.08)
        if not found:
            return False
        seen = max(found, key=lambda face: face.votes).scaled(self.face.size / LOOK_SIZE)
        self._sizes.append(seen.size)
        centre = self.face.centre + seen.centre - self.face.size
        self.face = Face(centre, median(self._sizes), seen.votes)
        self.confirmed, self._look = frame.time, _middle(self._view(frame))
        return True

    def _view(self, frame: Frame) -> Image:
        """A grey square, two face sizes wide."""
        side = max(round(2 * self.face.size / frame.scale), 1)
        around = patch(frame.image, self.face.centre / frame.scale, side, side)
        return grey(shrunk(around, 2 * LOOK_SIZE / side))


def _middle(view: Image, width: float = 0.7) -> Image:
    margin = round(LOOK_SIZE * (1 - width / 2))
    return view[margin:-margin, margin:-margin]


def _detect(image: Image, smallest: int, largest: int, step: float) -> list[Face]:
    # The classifier skips windows of low contrast, so a dim picture is stretched first.
    image = np.asarray(cv2.convertScaleAbs(image, alpha=230 / max(np.percentile(image, 98), 25)))
    with _CLASSIFYING:
        boxes, votes = _classifier().detectMultiScale2(
            image, step, 2, minSize=(smallest, smallest), maxSize=(largest, largest)
        )
    return [
        Face(
            np.array([x + side / 2, y + side * (0.5 + NOSE_BELOW_CENTRE * SIZE_PER_SIDE)]),
            float(side * SIZE_PER_SIDE),
            int(count),
        )
        for (x, y, side, _), count in zip(boxes, votes, strict=True)
    ]


@cache
def _classifier() -> cv2.CascadeClassifier:
    cascade = files("cv2") / "data" / "haarcascade_frontalface_alt2.xml"
    if not cascade.is_file():
        raise SigndexError(
            "this OpenCV has no Haar face classifier. Uninstall every other OpenCV package, and "
            "install opencv-contrib-python-headless again."
        )
    return cv2.CascadeClassifier(str(cascade))
