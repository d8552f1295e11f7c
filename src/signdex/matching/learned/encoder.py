"""Running the network on spans of a Track, with NumPy alone."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from signdex.arrays import Floats
from signdex.matching.calibration import Calibration
from signdex.matching.learned.blend import blend, details
from signdex.matching.learned.features import as_right_hands
from signdex.matching.learned.layers import Layers
from signdex.matching.learned.motion import Motion, read_segment
from signdex.matching.learned.network import Architecture, head, trunk
from signdex.matching.learned.weights import load_weights, save_weights
from signdex.matching.segment import Segment
from signdex.resampling import nearest_rows, resampled
from signdex.vectors import unit

SHIPPED = Path(__file__).parents[2] / "data" / "encoder.npz"
VERSION = 1
"""Raise it with any change to the code that changes an embedding, so that caches are rebuilt."""


@dataclass(frozen=True, eq=False)
class Encoder:
    sizes: Architecture
    weights: Mapping[str, Floats]
    calibration: Calibration = field(default_factory=Calibration)

    @cached_property
    def key(self) -> str:
        """Names this encoder's embeddings in a dictionary's cache."""
        digest = hashlib.sha256(
            self.weights["embed"].tobytes() + self.weights["blend.out"].tobytes()
        )
        return f"learned-{VERSION}-{digest.hexdigest()[:12]}"

    def embed(self, segment: Segment) -> Floats:
        """The unit embedding of one sign."""
        embeddings, _ = self.embed_spans(read_segment(segment), np.array([segment.span]))
        return np.asarray(embeddings[0])

    def embed_spans(self, motion: Motion, spans: Floats) -> tuple[Floats, Floats]:
        """Embeddings of (count, 2) start and end times, and the log-odds that each is one sign."""
        gist, detail, wholeness = self.run(motion, spans)
        return blend(self.weights, gist, detail), wholeness

    def run(self, motion: Motion, spans: Floats) -> tuple[Floats, Floats, Floats]:
        """The network's own embedding, its `details`, and the log-odds of being one sign.

        Each is the mean over the signer and their mirror image, so handedness cannot matter.
        """
        layers = Layers(self.weights)
        progress = motion.progress
        first, last = np.interp(spans, motion.times, progress).T
        moments = np.linspace(first, last, self.sizes.steps, axis=1)
        nearest = nearest_rows(progress, moments)
        hands, seen = as_right_hands(np, motion.joints), motion.seen[nearest]

        # Spans share most of their frames, and the trunk runs once on each.
        needed, where = np.unique(nearest, return_inverse=True)
        described = trunk(layers, self.sizes, hands[needed], motion.seen[needed], motion.neck)
        described = described[where.reshape(moments.shape)]

        path = resampled(hands[..., :2].mean(axis=2), progress, moments)
        both_ways = (np.concatenate([x, x[:, :, ::-1]]) for x in (described, path, seen))
        gist, wholeness, steps = (
            (output[: len(spans)] + output[len(spans) :]) / 2
            for output in head(layers, self.sizes, *both_ways)
        )
        return unit(gist), details(steps, described * (seen > 0)[..., None]), wholeness


def load_encoder(path: Path) -> Encoder:
    weights, settings = load_weights(path)
    calibration = Calibration(**settings["calibration"])
    return Encoder(Architecture(**settings["sizes"]), weights, calibration)


@cache
def shipped_encoder() -> Encoder:
    return load_encoder(SHIPPED)


def save_encoder(encoder: Encoder, path: Path, **facts: object) -> None:
    sizes, calibration = asdict(encoder.sizes), asdict(encoder.calibration)
    save_weights(encoder.weights, path, sizes=sizes, calibration=calibration, **facts)
