"""The methods that the search paper compares its own with (section 7.1).

As in the paper, each mirrors left-dominant signers and compares only signs with as many hands.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.common import DATA
from signdex.evaluation.ranking import LabelledExamples, MakeMatcher
from signdex.matching.dtw.features import OF_DOMINANT_HAND, features_of, hand_paths, resample
from signdex.matching.dtw.kernel import SeriesBank
from signdex.matching.matcher import Scores
from signdex.matching.segment import Segment, extent_anchor, face_anchor
from signdex.support.arrays import Floats
from signdex.training.trials import Trial
from signdex.video import read_frames

FRAME_RATE = 30
POSITIONS_ONLY = [1.0, 1.0, 0.0, 0.0, 0.0, 0.0]
"""Stefan et al. use only the places of the two hands."""
ENERGY_SIDE = 40
ENERGY_WINDOW = (-2.5, -1.5, 5.0)
"""The left, top and side of a motion energy image, in face sizes from the face's centre."""
CHANGED = 10
"""Grey levels by which a pixel differs from the frame before, if it has moved."""

Measure = Callable[[Segment], Floats]
"""A query's distance to each of some examples."""


class Baseline:
    """A matcher made from a distance. `prepare` is given the examples of one handedness."""

    def __init__(
        self, examples: LabelledExamples, prepare: Callable[[list[Segment]], Measure]
    ) -> None:
        self._sign_count = examples.sign_count
        self._by_hands = {}
        for hands in (1, 2):
            rows = np.flatnonzero([one.hands == hands for one in examples.segments])
            measure = prepare([examples.segments[row] for row in rows])
            self._by_hands[hands] = examples.signs[rows], measure

    def score(self, segments: Sequence[Segment]) -> Scores:
        distances = np.full((len(segments), self._sign_count), np.finfo(np.float32).max)
        for row, segment in zip(distances, segments, strict=True):
            signs, measure = self._by_hands[segment.hands]
            np.minimum.at(row, signs, measure(segment))
        return Scores(-distances, 1 / (1 + distances), np.zeros(len(segments), bool))


def dtw_without_resampling(weights: Sequence[float]) -> MakeMatcher:
    """DTW on series that keep their own length, at the 30 frames a second of a video."""

    def series(segment: Segment) -> Floats:
        times, paths = hand_paths(segment)
        return features_of(resample(times, paths, 1 + round(FRAME_RATE * (times[-1] - times[0]))))

    def prepare(examples: list[Segment]) -> Measure:
        described = [series(example) for example in examples]
        order = np.argsort([len(one) for one in described])  # A block costs as its longest does.
        bank, unsort = SeriesBank.of([described[index] for index in order]), order.argsort()
        used = np.array(weights) * (OF_DOMINANT_HAND | (examples[0].hands == 2))
        return lambda query: bank.distances(series(query), used)[unsort]

    return partial(Baseline, prepare=prepare)


def motion_energy(trial: Trial) -> MakeMatcher:
    """Euclidean distance between the motion energy images of a trial's videos."""
    images = {}
    for recordings in (trial.dictionary, trial.queries):
        found = DATA.from_pixels("motion-energy", motion_energy_image, recordings)
        images |= {one.segment: image for one, image in zip(recordings, found, strict=True)}

    def prepare(examples: list[Segment]) -> Measure:
        stacked = np.stack([images[example] for example in examples])
        return lambda query: np.linalg.norm(stacked - images[query], axis=1)

    return partial(Baseline, prepare=prepare)


def motion_energy_image(video: Path, segment: Segment) -> Floats:
    """How often each pixel changed during the sign: face-centred, blurred and of unit length."""
    frames = list(read_frames(video, span=segment.span, max_side=160))
    grey = np.stack([cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY) for frame in frames])
    energy = (np.abs(np.diff(grey.astype(np.int16), axis=0)) > CHANGED).sum(0, dtype=np.float32)

    track, span = segment.track, segment.span
    origin, scale = face_anchor(track, span.start) or extent_anchor(track.during(span).centres)
    left, top, side = ENERGY_WINDOW
    step = side * scale / ENERGY_SIDE
    x, y = origin + scale * np.array([left, top]) + step / 2
    to_picture = np.array([[step, 0, x], [0, step, y]]) / frames[0].scale
    image = cv2.warpAffine(
        cv2.GaussianBlur(energy, (0, 0), to_picture[0, 0]),
        to_picture,
        (ENERGY_SIDE, ENERGY_SIDE),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
    )
    if segment.dominant == "left":
        image = image[:, ::-1]
    return image.ravel() / (np.linalg.norm(image) or 1)
