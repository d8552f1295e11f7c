"""A dictionary's own encoders, which are used only while all that they learned from is there."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from signdex.dictionary.decisions import HIDDEN
from signdex.methods import OWN_ENCODER

PUBLIC_FOLDER = "public-view"
"""Stands in for a dictionary's folder, for the models of its public view."""
SET_ASIDE = "encoder-withdrawn.npz"


@contextmanager
def following_withdrawals(db: sqlite3.Connection, folder: Path) -> Iterator[None]:
    """Set an encoder aside if the block takes away one of its examples, and back if all return."""
    views = {folder: "1", folder / PUBLIC_FOLDER: f"NOT {HIDDEN}"}
    before = {
        home: _examples(db, where)
        for home, where in views.items()
        if (home / OWN_ENCODER).exists() or (home / SET_ASIDE).exists()
    }
    yield
    for home, held in before.items():
        used, aside, now = home / OWN_ENCODER, home / SET_ASIDE, _examples(db, views[home])
        if used.exists():
            if (gone := held - now) and gone & (_learned_from(used) or held):
                used.replace(aside)
        elif now - held and (learned := _learned_from(aside)) and learned <= now:
            aside.replace(used)


@contextmanager
def noting_encoders(folder: Path, note: Callable[[str], object]) -> Iterator[None]:
    """Tell of each encoder that the block sets aside."""
    used = list(filter(Path.exists, (folder / OWN_ENCODER, folder / PUBLIC_FOLDER / OWN_ENCODER)))
    yield
    for file in used:
        if not file.exists():
            note(
                f"{file} had learned from what was withdrawn, so it is no longer used. It is kept "
                f"as {SET_ASIDE}, which you can delete. `signdex train` fits a new one."
            )


def _examples(db: sqlite3.Connection, where: str) -> set[int]:
    query = f"SELECT examples.id FROM examples JOIN signs ON signs.id = sign WHERE {where}"
    return {example for (example,) in db.execute(query)}


def _learned_from(encoder: Path) -> set[int]:
    """Empty if the file does not say."""
    with suppress(Exception), encoder.open("rb") as file:  # Zip and NumPy have no one error.
        return set(json.loads(str(np.load(file)["settings"]))["examples"])
    return set()
