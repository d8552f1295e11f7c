"""Running the network on spans of a Track, with NumPy alone."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from signdex.arrays import Floats
from signdex.files import atomic_write
from signdex.matching.learned.blend import blend, details, unit
from signdex.matching.learned.calibration import Calibration
from signdex.matching.learned.features import as_right_hands
from signdex.matching.learned.layers import Layers
from signdex.matching.learned.motion import Motion, read_motion
from signdex.matching.learned.network import Architecture, head, trunk
from signdex.matching.segment import Segment
from signdex.track import SIDES, Span

SHIPPED = Path(__file__).parents[2] / "data" / "encoder.npz"
VERSION = 1
"""Raise it with any change to the code that changes an embedding, so that caches are rebuilt."""
CONTEXT = 0.5
"""Seconds on each side of a span that are read to bridge lost frames."""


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
        embeddings, _ = self.embed_spans(motion_of(segment), np.array([segment.span]))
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
        at = np.interp(moments, progress, np.arange(len(progress)))
        nearest = np.rint(at).astype(np.intp)

        hands = as_right_hands(np, motion.joints)
        needed, where = np.unique(nearest, return_inverse=True)
        described = trunk(layers, self.sizes, hands[needed], motion.seen[needed], motion.neck)
        centres = hands[..., :2].mean(axis=2)
        before, after = centres[at.astype(np.intp)], centres[np.ceil(at).astype(np.intp)]
        path = before + (at % 1).astype(np.float32)[..., None, None] * (after - before)

        described, seen = described[where.reshape(at.shape)], motion.seen[nearest]
        both_ways = (np.concatenate([x, x[:, :, ::-1]]) for x in (described, path, seen))
        gist, wholeness, steps = (
            (output[: len(spans)] + output[len(spans) :]) / 2
            for output in head(layers, self.sizes, *both_ways)
        )
        return unit(gist), details(steps, described * (seen > 0)[..., None]), wholeness


def motion_of(segment: Segment) -> Motion:
    start, end = segment.span
    motion = read_motion(segment.track.during(Span(start - CONTEXT, end + CONTEXT)), segment.span)
    if segment.hands_given and segment.hands == 1:
        motion.seen[:, 1 - SIDES.index(segment.dominant)] = 0
    return motion


def load_encoder(path: Path) -> Encoder:
    with np.load(path) as stored:
        settings = json.loads(str(stored["settings"]))
        weights = {name: stored[name].astype(np.float32) for name in stored if name != "settings"}
    calibration = Calibration(**settings["calibration"])
    return Encoder(Architecture(**settings["sizes"]), weights, calibration)


@cache
def shipped_encoder() -> Encoder:
    return load_encoder(SHIPPED)


def save_encoder(encoder: Encoder, path: Path) -> None:
    settings = {"sizes": asdict(encoder.sizes), "calibration": asdict(encoder.calibration)}
    halved: dict[str, Any] = {name: w.astype(np.float16) for name, w in encoder.weights.items()}
    with atomic_write(path) as draft, draft.open("wb") as file:
        np.savez(file, settings=json.dumps(settings), **halved)
