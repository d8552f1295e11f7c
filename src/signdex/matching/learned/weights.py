"""A network's weights on disk: one `.npz` of half-precision arrays, and any settings as JSON."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from signdex.arrays import Floats
from signdex.files import atomic_write

_SETTINGS = "settings"


def save_weights(weights: Mapping[str, Floats], path: Path, **settings: Any) -> None:
    stored: dict[str, Any] = {_SETTINGS: json.dumps(settings)} if settings else {}
    stored |= {name: weight.astype(np.float16) for name, weight in weights.items()}
    with atomic_write(path) as draft, draft.open("wb") as file:
        np.savez(file, **stored)


def load_weights(path: Path) -> tuple[dict[str, Floats], dict[str, Any]]:
    """The weights in single precision, and the settings."""
    with np.load(path) as file:
        stored = dict(file)
    settings = json.loads(str(stored.pop(_SETTINGS, "{}")))
    return {name: weight.astype(np.float32) for name, weight in stored.items()}, settings
