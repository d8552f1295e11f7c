"""Drawn scenes with known answers, and fake models that see what a crop would show of them."""

from collections import Counter
from dataclasses import dataclass

import cv2
import numpy as np

from signdex.tracking import TrackingOptions
from signdex.tracking import body as points
from signdex.tracking.neural.networks import Body, Crop, Detection, Sighting, around_hand, distance
from signdex.tracking.neural.tracker import NeuralTracker
from signdex.video import Frame

RATE, WIDTH, HEIGHT = 15, 640, 240
_FINGERS = [(across, 0.3 - 0.15 * along) for across in np.linspace(-0.2, 0.2, 5) for along in
            range(1, 5)]  # fmt: skip
OPEN_HAND = np.array([(0, 0.3), *_FINGERS])


@dataclass
class Figure:
    """A person. `hands` are right and left, in face sizes from the nose, or None if hidden."""

    x: float
    hands: tuple = (None, None)
    y: float = 60
    size: float = 40
    shirt: tuple = (200, 40, 40)
    arms_confused: bool = False

    @property
    def nose(self):
        return np.array([self.x, self.y], float)

    def place(self, side):
        return self.nose + self.size * np.array(self.hands[side] or (2 * side - 1, 9))

    def joints(self, side):
        return np.column_stack([self.place(side) + self.size * OPEN_HAND, np.zeros(21)])

    def body(self):
        body = np.tile([*self.nose, 0, 1], (33, 1))
        across = np.array([[-self.size / 2, 0], [self.size / 2, 0]])
        body[points.EARS, :2] += across / points.FACES_PER_EAR_WIDTH
        body[points.SHOULDERS, :2] += 1.25 * across + (0, 0.7 * self.size)
        for side in (0, 1):
            arm = [part[side ^ self.arms_confused] for part in
                   (points.WRISTS, points.INDEXES, points.PINKIES)]  # fmt: skip
            body[arm, :2] = self.joints(side)[[0, 5, 17], :2]
        return Body(body, Crop(self.nose, 6 * self.size))


class Scene:
    """`figures(time)` drawn as frames. It also stands in for `Networks`, and counts their runs."""

    def __init__(self, figures, seconds=2):
        self.figures, self.runs = figures, Counter()
        self.frames = [self._draw(index / RATE) for index in range(round(seconds * RATE))]

    def tracker(self, options=None):
        return NeuralTracker(options or TrackingOptions(), self)

    def track(self, **options):
        tracker = self.tracker(TrackingOptions(**options))
        for frame in self.frames:
            tracker.push(frame)
        return tracker.track()

    def truth(self, figure=0):
        """(frames, side, 21, 3) The joints of one figure, NaN where hidden."""
        figures = [self.figures(frame.time)[figure] for frame in self.frames]
        hidden = np.full((21, 3), np.nan)
        return np.array([[f.joints(s) if f.hands[s] else hidden for s in (0, 1)] for f in figures])

    def faces(self, frame, crop):
        return [
            Detection(figure.nose, figure.size, figure.body().crop)
            for figure in self.figures(frame.time)
            if np.abs(figure.nose - crop.centre).max() < crop.size / 2 < 10 * figure.size
        ]

    def palms(self, frame, crop):
        hands = self._hands(frame, crop, 0.5)
        return [Detection(hand.centre, hand.crop.size / 2.6, hand.crop) for hand in hands]

    def body(self, frame, crop):
        self.runs["body"] += 1
        near = sorted(self.figures(frame.time), key=lambda one: distance(one.nose, crop.centre))
        return near[0].body() if near and distance(near[0].nose, crop.centre) < crop.size else None

    def recrop(self, frame, rough):
        return Crop(rough.centre, rough.size / 2)

    def hand(self, frame, crop, lite=False):
        self.runs["hand"] += 1
        return next(iter(self._hands(frame, crop, 0.6)), None)

    def _hands(self, frame, crop, reach):
        hands = [
            Sighting(figure.joints(side), 0.95, (0.9, -0.9)[side])
            for figure in self.figures(frame.time)
            for side in (0, 1)
            if figure.hands[side]
            and distance(around_hand(figure.joints(side)).centre, crop.centre) < reach * crop.size
        ]
        return sorted(hands, key=lambda hand: distance(hand.centre, crop.centre))

    def _draw(self, time):
        image = np.full((HEIGHT, WIDTH, 3), 90, np.uint8)
        for figure in self.figures(time):
            corners = figure.nose + figure.size * np.array([[-0.8, -0.5], [0.8, 5]])
            cv2.rectangle(image, *corners.astype(int).tolist(), figure.shirt, -1)
            for side in (0, 1):
                if figure.hands[side]:
                    place = figure.place(side).astype(int).tolist()
                    cv2.circle(image, place, round(figure.size / 4), (250, 220, 200), -1)
        return Frame(time, image)


def waving(time):
    """A right hand that signs, and a left hand out of view."""
    return (-1 + 0.6 * np.sin(6 * time), 0.8), None
