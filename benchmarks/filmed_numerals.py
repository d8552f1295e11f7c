"""Simulated videos of two numerals drawn in the air, as in the epenthesis paper's table 2.

The paths are real (`digits/isolated.csv`), at their writers' own pace; those without times are
taken to have 60 frames a second. Two are joined by a straight transition at 5 to 20% of the writing
speed that lasts at least 1 s. They are drawn on one spot or side by side, 1.4 to 2 face sizes high.
A drawn hand follows the path in front of a still of a real person, at 640x360 and 15 frames a
second, with camera noise and H.264 compression. The skin tracker reads the video.

Pairs with a stop are not filmed, since they would leave the picture: the second numeral starts
where the first ended, 0.3 s later.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from benchmarks.common import DATA
from signdex.evaluation.ranking import LabelledExamples
from signdex.support.arrays import Floats, resampled, travelled
from signdex.track import Track
from signdex.tracking import TrackingOptions, track_video
from signdex.tracking.skin.faces import choose_face, find_faces
from signdex.training.datasets import TEST_WRITERS
from signdex.video import Frame, frames_at
from tests.scenes import Person, film
from tests.videos import write_video

PAIRS = ["83", "25", "96", "04", "12", "56", "97", "31", "60", "48"]
PICTURE, RATE, UNTIMED_RATE = (640, 360), 15, 60
STILLS = ("aslearn/signs/car.mp4", "office/signs/again.mkv", "office/signs/milk.mkv",
          "wlasl/videos/a.mp4", "wlasl/videos/about.mp4")  # fmt: skip
WAIT, STOP = 0.5, 0.3


@dataclass(frozen=True, eq=False)
class Pair:
    name: str
    glosses: tuple[str, ...]
    path: Floats
    """(frames, 2) In face sizes from the nose."""
    seed: int

    def bare_track(self):
        """The true path, without a face."""
        centres = np.stack([self.path, np.full_like(self.path, np.nan)], axis=1)
        return Track.build(np.arange(len(self.path)) / RATE, centres=centres)


def pairs(*, stop=False):
    """Each of the paper's ten pairs, once by each test writer."""
    return [_pair(numerals, writer, stop) for numerals in PAIRS for writer in TEST_WRITERS]


def other_writers():
    return LabelledExamples.of(one for one in DATA.numerals if one.signer not in TEST_WRITERS)


def filmed_tracks(chosen):
    """The skin tracker's Track of each pair's video."""
    return DATA.cached("filmed-numerals", _filmed_track, chosen, [pair.name for pair in chosen])


def _pair(numerals, writer, stop):
    random = np.random.default_rng([0, *f"{numerals}{writer}".encode()])
    height, apart = random.uniform(1.4, 2.0), random.integers(2)
    strokes = []
    for order, gloss in enumerate(numerals):
        takes = [one for one in DATA.numerals if (one.gloss, one.signer) == (gloss, writer)]
        track = takes[random.integers(len(takes))].segment.track
        points = track.centres[:, 0]
        points = (points - (points.min(0) + points.max(0)) / 2) * height / np.ptp(points, 0).max()
        place = (-0.9 + apart * (order - 0.5) * 0.8 * height, 0.8)
        times = (track.times - track.times[0]) / (1 if track.timed else UNTIMED_RATE)
        strokes.append((times, points + place))
    (times, first), (later, second) = strokes
    speed = (travelled(first)[-1] + travelled(second)[-1]) / (times[-1] + later[-1])
    transition = np.hypot(*(second[0] - first[-1])) / (random.uniform(0.05, 0.2) * speed)
    gap = max(1.0, transition)
    if stop:
        second, gap = second - second[0] + first[-1], STOP
    times, later = times + WAIT, later + WAIT + times[-1] + gap
    ticks = np.arange(0, later[-1] + WAIT, 1 / RATE)
    path = resampled(np.vstack([first, second]), np.append(times, later), ticks)
    name = f"{numerals}-{writer}{'-stop' * stop}"
    return Pair(name, tuple(numerals), path, int(random.integers(10**6)))


def _filmed_track(pair):
    backdrop, person = _still(STILLS[pair.seed % len(STILLS)])
    centres = [person.at(*place) for place in pair.path]
    images = list(film(backdrop, (person, -1, centres), seed=pair.seed))
    with TemporaryDirectory() as folder:
        video = write_video(Path(folder, "pair.mp4"), images, rate=RATE, options={"crf": "23"})
        return track_video(video, TrackingOptions("skin"))


@cache
def _still(name):
    """The first frame of a real video, placed so that the numerals fit, and whom it shows."""
    (frame,) = frames_at(DATA.path(name), [0])
    face = choose_face(find_faces(Frame(0, frame.image)), None, frame.picture[0])
    nose, size = np.array([350, 110]), 110
    zoom = size / face.size
    placing = np.column_stack([zoom * np.eye(2), nose - zoom * face.centre])
    image = cv2.warpAffine(frame.image, placing, PICTURE, borderMode=cv2.BORDER_REPLICATE)
    cheeks = image[nose[1] - 15 : nose[1] + 10, nose[0] - 25 : nose[0] + 25]
    return image, Person(tuple(nose), size, tuple(np.median(cheeks, axis=(0, 1))))
