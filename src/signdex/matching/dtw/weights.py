"""The few numbers of the paper's method that are fitted to training data."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

SHIPPED = Path(__file__).with_name("weights.json")
"""Written by `python -m benchmarks.fit_dtw`."""


@dataclass(frozen=True)
class Weights:
    motion: list[float]
    """f1 to f6 of equation 9."""
    hand: float
    """The weight of the hand images in equation 12."""
    close_motion: dict[str, list[float]]
    """For each view, the largest motion distance of a close match, with one hand and with two."""
    least_lead: float
    """By how much a close match beats the next few signs, as a share of `close_motion`."""
    close_image: float
    """What each hand image adds to the image distance of a close match."""

    @classmethod
    def shipped(cls) -> Weights:
        return cls(**json.loads(SHIPPED.read_text("utf-8")))
