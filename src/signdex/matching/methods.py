"""The ways to match a query, by name. Naming them imports none of them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from signdex.errors import SigndexError

if TYPE_CHECKING:
    from collections.abc import Callable

    from signdex.matching.learned.encoder import Encoder
    from signdex.matching.matcher import Examples, Matcher

METHODS = ("learned", "dtw")
DEFAULT_METHOD = "learned"
OWN_ENCODER, OWN_BOUNDARIES = "encoder.npz", "boundaries.npz"
OWN_MODELS = {OWN_ENCODER: "encoder", OWN_BOUNDARIES: "boundary model"}
"""In a dictionary's folder, these take the place of the shipped ones."""

Model = TypeVar("Model")


def check_method(method: str) -> None:
    if method not in METHODS:
        raise SigndexError(f"there is no method {method!r}. Choose {' or '.join(METHODS)}.")


def uses_hand_images(method: str) -> bool:
    return method == "dtw"


def make_matcher(method: str, examples: Examples, folder: Path | None = None) -> Matcher:
    """`folder` is that of the dictionary that the examples are from, if they are from one."""
    check_method(method)
    if method == "dtw":
        from signdex.matching.dtw import DtwMatcher

        return DtwMatcher(examples)
    from signdex.matching.learned import LearnedMatcher

    return LearnedMatcher(examples, encoder_of(folder))


def encoder_of(folder: Path | None) -> Encoder:
    """A dictionary's own encoder, or else the shipped one."""
    from signdex.matching.learned.encoder import load_encoder, shipped_encoder

    return own_model(folder, OWN_ENCODER, load_encoder) or shipped_encoder()


def own_model(folder: Path | None, name: str, load: Callable[[Path], Model]) -> Model | None:
    """One of a dictionary's `OWN_MODELS`, if it has it."""
    from zipfile import BadZipFile

    if folder is None or not (own := folder / name).exists():
        return None
    try:
        return load(own)
    except (BadZipFile, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError) as error:
        raise SigndexError(
            f"{own}: this {OWN_MODELS[name]} cannot be read. Train it again, or delete it to use "
            "the shipped one."
        ) from error


def own_models_revision(folder: Path) -> int | None:
    """Differs whenever one of a dictionary's `OWN_MODELS` is made, replaced or deleted."""
    files = (folder / name for name in OWN_MODELS)
    return sum(own.stat().st_mtime_ns for own in files if own.exists()) or None
