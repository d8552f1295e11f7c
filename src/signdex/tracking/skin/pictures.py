"""Small operations on images and masks. A mask holds 0 and 1."""

from functools import cache

import cv2
import numpy as np

from signdex.support.arrays import Floats, Image


def shrunk(image: Image, factor: float) -> Image:
    """`image` at `factor` of its size. Halving first is several times faster than one step."""
    size = (max(round(image.shape[1] * factor), 1), max(round(image.shape[0] * factor), 1))
    if factor < 0.5:
        doubled = cv2.resize(image, (2 * size[0], 2 * size[1]), interpolation=cv2.INTER_LINEAR)
        return np.asarray(cv2.resize(doubled, size, interpolation=cv2.INTER_AREA))
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_LINEAR))


def grey(image: Image) -> Image:
    return np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))


def difference(image: Image, other: Image) -> Image:
    """The largest change among each pixel's three channels."""
    red, green, blue = cv2.split(cv2.absdiff(image, other))
    return np.asarray(cv2.max(cv2.max(red, green), blue))


def patch(image: Image, centre: Floats, width: int, height: int) -> Image:
    """The part around `centre`, with the edge repeated where it leaves the image."""
    return np.asarray(
        cv2.getRectSubPix(image, (width, height), (float(centre[0]), float(centre[1])))
    )


def ellipse(shape: tuple[int, ...], centre: Floats, half_width: float, half_height: float) -> Image:
    mask = np.zeros(shape[:2], np.uint8)
    middle = (round(float(centre[0])), round(float(centre[1])))
    cv2.ellipse(mask, middle, (round(half_width), round(half_height)), 0, 0, 360, (1,), cv2.FILLED)
    return mask


def cleaned(mask: Image, width: int = 3) -> Image:
    """Closing fills small holes, and opening then removes specks and slivers."""
    closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _disc(3))
    return np.asarray(cv2.morphologyEx(closed, cv2.MORPH_OPEN, _disc(width)))


def grown(mask: Image, width: int) -> Image:
    return np.asarray(cv2.dilate(mask, _disc(width)))


@cache
def _disc(width: int) -> Image:
    return np.asarray(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width)))
