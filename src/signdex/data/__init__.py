"""Every weight and fitted constant that signdex ships, and the built-in dictionary.

Each file of weights records what it was fitted to, so that no benchmark tests it on that.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

DATA = Path(__file__).parent

FittedTo = Mapping[str, str]
"""The part that was used of each data set, as in `{"wlasl": "train"}`. Empty if it is unknown."""


def read_constants(name: str) -> dict[str, Any]:
    return {key: value for key, value in _read(name).items() if key != "fitted_to"}


def constants_fitted_to(name: str) -> FittedTo:
    return dict(_read(name).get("fitted_to", {}))


def write_constants(name: str, values: Mapping[str, Any], fitted_to: FittedTo) -> None:
    """One line for each value, so that a new fit is easy to compare with the last."""
    entries = {"fitted_to": fitted_to, **values}.items()
    lines = ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in entries)
    (DATA / f"{name}.json").write_text(f"{{\n{lines}\n}}\n", "utf-8")


def _read(name: str) -> dict[str, Any]:
    return dict(json.loads((DATA / f"{name}.json").read_text("utf-8")))
