"""The skin colour model of Jones and Rehg.

`skin_mixtures.csv` is their table of two mixtures of 16 diagonal Gaussians in RGB, from
"Statistical Color Models with Application to Skin Detection" (IJCV 46(1), 2002).
"""

from functools import cache

import numpy as np

from signdex.data import DATA
from signdex.support.arrays import Bools, Floats, Image

SKIN_RATIO = 0.4
"""A colour is skin if P(colour | skin) / P(colour | not skin) is at least this."""
BIN_WIDTH = 4


def skin_mask(image: Image) -> Bools:
    """(height, width) Which pixels of an RGB image have the colour of skin."""
    return np.asarray(skin_log_ratio(image) >= np.log(SKIN_RATIO))


def skin_log_ratio(image: Image) -> Floats:
    """log P(colour | skin) - log P(colour | not skin), for (..., 3) RGB colours."""
    bins = image // BIN_WIDTH
    return _log_ratios()[bins[..., 0], bins[..., 1], bins[..., 2]]


@cache
def _log_ratios() -> Floats:
    """The ratio at the centre of every bin of the RGB cube."""
    lines = (DATA / "skin_mixtures.csv").read_text("utf-8").splitlines()
    table = np.loadtxt(lines, str, delimiter=",", skiprows=1)
    skin, other = (table[table[:, 0] == name, 1:].astype(float) for name in ("skin", "nonskin"))
    return np.asarray(np.log(_density(skin)) - np.log(_density(other)), np.float32)


def _density(mixture: Floats) -> Floats:
    weights, means, variances = mixture[:, 0], mixture[:, 1:4, None], mixture[:, 4:, None]
    levels = np.arange(0, 256, BIN_WIDTH) + (BIN_WIDTH - 1) / 2
    channels = np.exp(-((levels - means) ** 2) / (2 * variances)) / np.sqrt(2 * np.pi * variances)
    red, green, blue = channels.transpose(1, 0, 2)
    shares = weights / weights.sum()
    return np.asarray(np.einsum("k,kr,kg,kb->rgb", shares, red, green, blue, optimize=True))
