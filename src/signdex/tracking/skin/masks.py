"""From a frame to the pixels that may be hands: skin colour, movement and faces.

A colour is skin if it is likelier on the signer's own face than in the scene as a whole. Colours
are compared as ratios of their channels, which shade and dim light change little.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from signdex.support.arrays import Bools, Floats, Image, Ints
from signdex.tracking.skin.faces import Face
from signdex.tracking.skin.mixtures import SKIN_RATIO, skin_log_ratio
from signdex.tracking.skin.pictures import cleaned, difference, ellipse, grown, shrunk
from signdex.video import Frame

LEVELS = 32
BRIGHTNESS = 170
"""Dim pictures are brightened until the skin's strongest channel has this level, or the
scene's highlights would be lost."""
MOST_GAIN = 6.0
LEEWAY = np.array([0.06, 0.08, 0.55])
"""How much hands differ from the face, in the logs of red/green, blue/green and brightness."""
PALER = np.array([0, 0, 0.25])
"""Palms are paler than faces, and nearer to the light of a screen."""
GENERAL_WEIGHT = 0.6
"""The say of the general skin model, which knows nothing of this signer or this light."""
RAREST = 2e-5
"""Added to each colour's share of the scene, so that being absent does not make a colour skin."""
FARTHEST = 5.0
"""Standard deviations from the sample, beyond which no colour is skin."""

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
class SkinColour:
    odds: Floats
    """(LEVELS³,) The log odds that each colour of a brightened picture is skin."""
    gain: float = 1.0

    @classmethod
    def general(cls) -> SkinColour:
        """For when there is no face to learn from."""
        return cls(_general_odds())

    @classmethod
    def learn(cls, image: Image, sample: Image) -> SkinColour:
        """From the pixels of `image` under the mask `sample`, most of which must be skin."""
        level = float(np.median(image[sample > 0].max(axis=1)))
        highlights = float(np.percentile(image.max(axis=2), 90))
        gain = float(np.clip(min(BRIGHTNESS / (level + 1), 255 / (highlights + 1)), 1, MOST_GAIN))
        bins = _bins(np.asarray(cv2.convertScaleAbs(image, alpha=gain)))
        tones, volumes = _tones()
        own = tones[bins[sample > 0]]
        middle = np.median(own, axis=0)
        offsets = own - middle
        oddness = ((offsets / LEEWAY) ** 2).sum(axis=1)
        offsets = offsets[oddness <= np.percentile(oddness, 75)]  # Not eyes, lips or beard.
        spread = offsets.T @ offsets / len(offsets) + np.diag(LEEWAY**2)
        whitened = (tones - middle - PALER) @ np.linalg.cholesky(np.linalg.inv(spread))
        distances = np.einsum("ij,ij->i", whitened, whitened)
        skin = (1 + distances / 5) ** -4 * volumes  # Student's t: light falls unevenly.
        scene = np.bincount(bins[sample == 0], minlength=LEVELS**3) / bins.size
        odds = np.log(skin / skin.sum() / (_blurred(scene) + RAREST))
        odds += GENERAL_WEIGHT * _general_odds().clip(-4, 4)
        return cls(np.where(distances < FARTHEST**2, odds, -10).astype(np.float32), gain)

    def brightened(self, image: Image) -> Image:
        return np.asarray(cv2.convertScaleAbs(image, alpha=self.gain))

    def odds_of(self, brightened: Image) -> Floats:
        return self.odds.take(_bins(brightened))


def _bins(image: Image) -> Ints:
    red, green, blue = (channel.astype(np.uint16) >> 3 for channel in cv2.split(image))
    return np.asarray(red << 10 | green << 5 | blue)


@cache
def _colours() -> Image:
    """The colour at the centre of each bin."""
    return np.asarray(np.indices((LEVELS,) * 3).reshape(3, -1).T * 8 + 4, np.uint8)


@cache
def _general_odds() -> Floats:
    return np.asarray(skin_log_ratio(_colours()) - np.log(SKIN_RATIO), np.float32)


@cache
def _tones() -> tuple[Floats, Floats]:
    """Each bin's two ratios and brightness as logs, and its volume in those terms."""
    levels = _colours() + 12.0  # The offset keeps noise in the dark from looking like a colour.
    red, green, blue = np.log(levels).T
    tones = np.column_stack([red - green, blue - green, (red + green + blue) / 3])
    return tones, 1 / levels.prod(axis=1)


def _blurred(shares: Floats) -> Floats:
    cube = shares.reshape((LEVELS,) * 3)
    kernel = 0.7 * np.eye(LEVELS) + 0.15 * (np.eye(LEVELS, k=1) + np.eye(LEVELS, k=-1))
    for _ in range(3):
        cube = np.tensordot(cube, kernel, (0, 0))
    return cube.ravel()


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
