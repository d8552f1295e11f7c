"""Drawn people with moving hands, for trackers that work from skin colour. Lengths are pixels."""

from dataclasses import dataclass

import cv2
import numpy as np

from signdex.video import Frame

PALE, DARK = (222, 172, 145), (112, 72, 52)
SHIRT, WALL = (40, 50, 80), (120, 140, 135)
FINGERS = [(-0.33, -0.03), (-0.17, -0.3), (-0.04, -0.35), (0.08, -0.32), (0.19, -0.22)]


@dataclass(frozen=True)
class Person:
    nose: tuple[float, float] = (320, 100)
    size: float = 110
    skin: tuple[float, float, float] = PALE
    sleeves: bool = True

    def at(self, x, y):
        """A place given in face sizes from the nose."""
        return np.add(self.nose, np.multiply((x, y), self.size))

    def shade(self, share):
        return tuple(min(255.0, share * float(level)) for level in self.skin)

    def draw(self, image):
        """The body and a face that a Haar classifier takes for one."""

        def oval(x, y, width, height, colour):
            axes = _fixed(np.multiply((width, height), self.size))
            cv2.ellipse(image, _fixed(self.at(x, y)), axes, 0, 0, 360, colour, -1, cv2.LINE_AA, 4)

        oval(0, 2.4, 0.95, 1.75, SHIRT)
        oval(0, 0.5, 0.15, 0.25, self.shade(0.75))
        oval(0, -0.17, 0.33, 0.38, (35, 28, 25))
        oval(0, -0.02, 0.3, 0.41, self.skin)
        for side in (-1, 1):
            oval(0.125 * side, -0.1, 0.085, 0.055, self.shade(0.68))
            oval(0.125 * side, -0.1, 0.04, 0.022, self.shade(0.2))
            oval(0.13 * side, -0.165, 0.08, 0.014, self.shade(0.35))
        oval(0, -0.03, 0.028, 0.1, self.shade(1.1))
        oval(0, 0.085, 0.06, 0.02, self.shade(0.6))
        oval(0, 0.19, 0.1, 0.025, self.shade(0.5))
        image[:] = cv2.GaussianBlur(image, (0, 0), self.size / 110)
        return image

    def draw_hand(self, image, centre, side=-1):
        """An open hand on its arm. `side` is -1 for the right hand, on the picture's left."""

        def limb(start, end, width, colour):
            thickness = max(round(width * self.size), 1)
            cv2.line(image, _fixed(start), _fixed(end), colour, thickness, cv2.LINE_AA, 4)

        def point(x, y):
            return np.add(centre, np.multiply((-side * x, y), self.size))

        wrist = point(0, 0.3)
        elbow = (wrist + self.at(side, 3.2)) / 2
        limb(self.at(0.7 * side, 1.1), elbow, 0.34, SHIRT)
        limb(elbow, wrist, 0.24, SHIRT if self.sleeves else self.shade(0.93))
        for x, y in FINGERS:
            limb(point(x / 2, 0.05), point(x, y), 0.11, self.shade(0.7))
            limb(point(x / 2, 0.05), point(x, y), 0.075, self.shade(1.05))
        limb(point(-0.02, 0.05), point(0, 0.16), 0.31, self.shade(1.05))
        limb(point(-0.1, 0.08), point(0.09, 0.02), 0.015, self.shade(0.75))


def room(*people, picture=(640, 360)):
    image = np.full((picture[1], picture[0], 3), WALL, np.uint8)
    for person in people:
        person.draw(image)
    return image


def film(backdrop, *hands, light=1.0, seed=0):
    """Images of `backdrop` with each (person, side, centres) drawn on it, and a camera's noise."""
    random = np.random.default_rng(seed)
    noise = random.normal(0, 2, (len(backdrop) + 64, *backdrop.shape[1:])).astype(np.int16)
    for index in range(len(hands[0][2])):
        image = backdrop.copy()
        for person, side, centres in hands:
            person.draw_hand(image, centres[index], side)
        grain = noise[random.integers(64) :][: len(image)]
        yield cv2.addWeighted(image, light, grain, 1, 0, dtype=cv2.CV_8U)


def frames_of(images, rate=15):
    return [Frame(index / rate, image) for index, image in enumerate(images)]


def _fixed(point):
    """With the four fractional bits that OpenCV draws with."""
    return tuple(round(16 * float(value)) for value in point)
