"""Running the network on spans of a Track with NumPy alone, and keeping its weights on disk.

The last layer keeps only what tells the training signs apart. The inner layers keep more, which
matters most for signs that were never trained on.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from signdex.data import DATA, FittedTo, read_constants
from signdex.matching.learned.motion import Motion, read_segment
from signdex.matching.learned.network import Architecture, Layers, as_right_hands, head, trunk
from signdex.matching.matcher import Calibration
from signdex.matching.segment import Segment
from signdex.support.arrays import Floats, nearest_rows, resampled, unit
from signdex.support.writing import atomic_write
from signdex.track import RIGHT

SHIPPED = DATA / "encoder.npz"
VERSION = 1
"""Raise it with any change to the code that changes an embedding, so that caches are rebuilt."""

STEP_PARTS, HAND_PARTS = 3, 4
"""Into how many parts in time the head's and the trunk's outputs are pooled."""
DETAIL_WEIGHT = 1.2
"""The length of the inner layers' share, beside 1 for the network's own embedding."""
NEIGHBOURS = 10
"""The training signs over which `commonness` is averaged."""

_SETTINGS = "settings"
_AS_RIGHT_HANDS = np.array([[1, 1], [-1, 1]], np.float32)


class Request(NamedTuple):
    """Some (count, 2) spans of a Motion to embed."""

    motion: Motion
    spans: Floats
    once: int = 0
    lead: int = RIGHT
    """To save time, the last `once` spans are run only with this hand as the dominant one."""


def _usual_calibration() -> Calibration:
    """Training leaves no signers over to calibrate on: see `signdex.training.validation`."""
    return Calibration(**read_constants("encoder_calibration"))


@dataclass(frozen=True, eq=False)
class Encoder:
    sizes: Architecture
    weights: Mapping[str, Floats]
    calibration: Calibration = field(default_factory=_usual_calibration)
    fitted_to: FittedTo = field(default_factory=dict)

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

    def embed_all(self, requests: Sequence[Request]) -> Floats:
        """The embeddings of every request's spans, end to end. A few at once are faster."""
        gist, detail, _ = self._run_all(requests)
        return blend(self.weights, gist, detail)

    def run(self, motion: Motion, spans: Floats) -> tuple[Floats, Floats, Floats]:
        """The network's own embedding, its `details`, and the log-odds of being one sign.

        Each is the mean over the signer and their mirror image, so handedness cannot matter.
        """
        return self._run_all([Request(motion, spans)])

    def _run_all(self, requests: Sequence[Request]) -> tuple[Floats, Floats, Floats]:
        frames: list[tuple[Any, ...]] = []
        samples: list[tuple[Any, ...]] = []
        offset = 0
        for motion, spans, once, lead in requests:
            progress = motion.progress
            first, last = np.interp(spans, motion.times, progress).T
            moments = np.linspace(first, last, self.sizes.steps, axis=1)
            nearest = nearest_rows(progress, moments)
            # Spans share most of their frames, and the trunk runs once on each.
            needed = np.flatnonzero(np.bincount(nearest.ravel()))
            necks = np.full((len(needed), 1), motion.neck, np.float32)
            frames.append((motion.joints[needed], motion.seen[needed], necks))
            path = resampled(motion.centres * _AS_RIGHT_HANDS, progress, moments)
            sides = np.array([lead, 1 - lead])
            rows = 2 * (offset + np.searchsorted(needed, nearest))[..., None] + sides
            samples.append((rows, path[:, :, sides], np.arange(len(spans)) < len(spans) - once))
            offset += len(needed)
        joints, seen, necks = map(np.concatenate, zip(*frames, strict=True))
        rows, path, twice = map(np.concatenate, zip(*samples, strict=True))
        rows = np.concatenate([rows, rows[twice, :, ::-1]])
        path = np.concatenate([path, path[twice, :, ::-1]])

        layers, count = Layers(self.weights), len(twice)
        hands = trunk(layers, self.sizes, as_right_hands(np, joints), seen, necks)
        hands, seen = hands.reshape(2 * offset, -1)[rows], seen.ravel()[rows]
        outputs = head(layers, self.sizes, hands, path, seen)
        for output in outputs:
            output[:count][twice] = (output[:count][twice] + output[count:]) / 2
        gist, wholeness, steps = (output[:count] for output in outputs)
        return unit(gist), details(steps, hands[:count] * (seen[:count] > 0)[..., None]), wholeness


def load_encoder(path: Path) -> Encoder:
    weights, settings = load_weights(path)
    sizes, calibration = Architecture(**settings["sizes"]), Calibration(**settings["calibration"])
    return Encoder(sizes, weights, calibration, settings.get("fitted_to", {}))


@cache
def shipped_encoder() -> Encoder:
    return load_encoder(SHIPPED)


def save_encoder(encoder: Encoder, path: Path, **facts: object) -> None:
    sizes, calibration = asdict(encoder.sizes), asdict(encoder.calibration)
    save_weights(
        encoder.weights, path, encoder.fitted_to, sizes=sizes, calibration=calibration, **facts
    )


def details(steps: Floats, hands: Floats) -> Floats:
    """The head's (spans, steps, width) and the trunk's (spans, steps, side, width), by parts."""
    parts = [_by_parts(steps, STEP_PARTS), _by_parts(hands[:, :, 0] + hands[:, :, 1], HAND_PARTS)]
    return np.concatenate(parts, axis=1)


def joined(weights: Mapping[str, Floats], gist: Floats, detail: Floats) -> Floats:
    whitened = unit((detail - weights["blend.mean"]) @ weights["blend.whiten"])
    return np.concatenate([gist, DETAIL_WEIGHT * whitened], axis=1)


def blend(weights: Mapping[str, Floats], gist: Floats, detail: Floats) -> Floats:
    return unit(joined(weights, gist, detail) @ weights["blend.out"])


def commonness(weights: Mapping[str, Floats], embeddings: Floats) -> Floats:
    """How near each embedding is to signs in general, relative to the usual.

    The nearest training sign is passed over, since it may be the very same sign.
    """
    nearest = np.sort(_highest(embeddings @ weights["blend.signs"].T, NEIGHBOURS + 1))[..., :-1]
    return np.asarray(nearest.mean(axis=-1) - weights["blend.usual"][0])


def _highest(values: Floats, most: int) -> Floats:
    return np.partition(values, -min(most, values.shape[-1]))[..., -most:]


def _by_parts(values: Floats, parts: int) -> Floats:
    """Means over overlapping parts of each span, side by side."""
    apart = parts * np.linspace(0, 1, values.shape[1]) - np.arange(0.5, parts)[:, None]
    shares = np.exp(-2 * apart**2).astype(np.float32)
    return np.asarray(shares / shares.sum(axis=1, keepdims=True) @ values).reshape(len(values), -1)


def save_weights(
    weights: Mapping[str, Floats], path: Path, fitted_to: FittedTo, **settings: Any
) -> None:
    stored: dict[str, Any] = {_SETTINGS: json.dumps(settings | {"fitted_to": fitted_to})}
    stored |= {name: weight.astype(np.float16) for name, weight in weights.items()}
    with atomic_write(path) as draft, draft.open("wb") as file:
        np.savez(file, **stored)


def load_weights(path: Path) -> tuple[dict[str, Floats], dict[str, Any]]:
    """The weights in single precision, and the settings."""
    with np.load(path) as file:
        stored = dict(file)
    settings = json.loads(str(stored.pop(_SETTINGS)))
    return {name: weight.astype(np.float32) for name, weight in stored.items()}, settings
