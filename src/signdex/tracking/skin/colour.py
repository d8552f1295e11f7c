"""Skin colour, adapted to one signer in one scene.

A colour is skin if it is likelier on the signer's own face than in the scene as a whole. Colours
are compared as ratios of their channels, which shade and dim light change little.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from signdex.arrays import Floats, Image, Ints
from signdex.skin import SKIN_RATIO, skin_log_ratio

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
