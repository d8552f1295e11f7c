"""From a frame to the pixels that may be hands: skin colour, movement and face removal."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from signdex.arrays import Bools, Floats, Image
from signdex.tracking.skin.colour import SkinColour
from signdex.tracking.skin.faces import Face
from signdex.tracking.skin.pictures import cleaned, difference, ellipse, grown, shrunk
from signdex.video import Frame

FACE_PIXELS = 40
"""Frames are shrunk until a face has this size, which is all that a hand's outline needs."""
LARGEST_AREA = 400 * 300
MOVED, CHANGED = 14, 22
"""Levels by which a pixel must differ from the last frame, and from the background."""
SKIN_ODDS, CHANGED_SKIN_ODDS = 0.0, -1.5
"""The least log odds of skin. Less will do for what is no part of the background."""
STIRRED_SHARE = 0.12
"""When this much of a patch of skin moves or was a hand, all of it counts."""
LARGEST_LIMB = 1.5
"""In square face sizes."""
SETTLING = 0.15
"""The share by which the background takes up a skin-coloured change each frame."""


@dataclass(frozen=True, eq=False)
class Masks:
    """One frame, shrunk and brightened."""

    image: Image
    odds: Floats
    """The log odds that each pixel is skin."""
    motion: Image
    """Levels of change since the last frame."""
    head: Image
    """The faces and necks."""
    skin: Image
    limbs: Image
    """The skin that is no part of the background, nor of a face."""


class Segmenter:
    """Remembers the last frame, and the background: the scene and the signer without the hands."""

    def __init__(self, frame: Frame, unit: float, sample: Face | None) -> None:
        """`unit` is a face's size in full-size pixels. Skin colour is learnt around `sample`."""
        width, height = frame.picture
        self.factor = min(FACE_PIXELS / unit, (LARGEST_AREA / (width * height)) ** 0.5)
        """Pixels of a mask per pixel of the full-size picture."""
        self.unit = unit * self.factor
        image = self._small(frame)
        self._colour = SkinColour.general()
        if sample:
            centre, size = sample.centre * self.factor, sample.size * self.factor
            inside = ellipse(image.shape, centre, 0.22 * size, 0.27 * size)
            if inside.any():
                self._colour = SkinColour.learn(image, inside)
        self._last = self._colour.brightened(image)
        self._background = self._last.copy()
        self._face: Face | None = None
        self._first_skin: Image | None = None
        self._hands = np.zeros(image.shape[:2], np.uint8)

    def masks(self, frame: Frame, face: Face | None, others: list[Face]) -> Masks:
        """Faces are in the masks' pixels. Call `settle` before the next frame."""
        image = self._colour.brightened(self._small(frame))
        odds = np.asarray(cv2.blur(self._colour.odds_of(image).clip(-4, 4), (3, 3)), np.float32)
        skin = cleaned((odds > SKIN_ODDS).view(np.uint8))
        motion, self._last = difference(image, self._last), image
        head = _heads(image, [face] if face else [])
        self._carry_head(face, head)
        if self._first_skin is None:
            self._first_skin = skin & ~head
        strangers = _heads(image, others)
        changed = (difference(image, self._background) > CHANGED) & (odds > CHANGED_SKIN_ODDS)
        head |= strangers
        limbs = cleaned(changed.view(np.uint8) & ~strangers) | self._stirred(
            skin & ~head, changed | (motion > MOVED)
        )
        return Masks(image, odds, motion, head, skin, limbs)

    def settle(self, masks: Masks, hands: Image) -> None:
        """Let the background take up everything but the mask `hands`."""
        self._hands = hands
        free = 1 - grown(hands, 7)
        mixed = cv2.addWeighted(self._background, 1 - SETTLING, masks.image, SETTLING, 0)
        cv2.copyTo(mixed, free, self._background)
        cv2.copyTo(masks.image, free & ~grown(masks.limbs, 5), self._background)

    def was_skin_at_first(self, box: Floats) -> bool:
        """Whether much of a box of the full-size picture was skin in the first frame."""
        left, top, right, bottom = np.rint(box * self.factor).astype(int)
        first = self._first_skin
        return first is not None and bool(first[top:bottom, left:right].mean() > 0.25)

    def forget(self, area: Image) -> None:
        """The background under this mask was really a hand."""
        self._background[area > 0] = 0

    def _small(self, frame: Frame) -> Image:
        return shrunk(frame.image, self.factor * frame.scale)

    def _carry_head(self, face: Face | None, head: Image) -> None:
        """Move the background's head along with the real one, so that only a hand changes it."""
        if face and self._face:
            x, y = np.rint(face.centre) - np.rint(self._face.centre)
            if x or y:
                shift = np.array([[1, 0, x], [0, 1, y]])
                moved = cv2.warpAffine(
                    self._background, shift, head.shape[::-1], flags=cv2.INTER_NEAREST
                )
                cv2.copyTo(moved, head, self._background)
        self._face = face

    def _stirred(self, skin: Image, moved: Bools) -> Image:
        """Whole patches of moving skin, since a hand that was there at first is background too."""
        count, labels, stats, _ = cv2.connectedComponentsWithStats(skin)
        areas = stats[:, cv2.CC_STAT_AREA]
        moving = np.bincount(labels[moved | (self._hands > 0)], minlength=count)
        stirred = (moving > STIRRED_SHARE * areas) & (areas < LARGEST_LIMB * self.unit**2)
        stirred[0] = False
        return np.asarray(stirred.view(np.uint8).take(np.asarray(labels, np.int32)))


def _heads(image: Image, faces: list[Face]) -> Image:
    mask = np.zeros(image.shape[:2], np.uint8)
    for face in faces:
        middle = face.centre + np.array([0, 0.1 * face.size])
        mask |= ellipse(mask.shape, middle, 0.45 * face.size, 0.85 * face.size)
    return mask
