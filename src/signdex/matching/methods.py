"""The ways to match a query, by name. Naming them imports none of them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from signdex.errors import SigndexError

if TYPE_CHECKING:
    from signdex.matching.learned.encoder import Encoder
    from signdex.matching.matcher import Examples, Matcher

METHODS = ("learned", "dtw")
DEFAULT_METHOD = "learned"
OWN_ENCODER = "encoder.npz"
"""In a dictionary's folder, this takes the place of the shipped encoder."""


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
    from zipfile import BadZipFile

    from signdex.matching.learned.encoder import load_encoder, shipped_encoder

    if folder is None or not (own := folder / OWN_ENCODER).exists():
        return shipped_encoder()
    try:
        return load_encoder(own)
    except (BadZipFile, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError) as error:
        raise SigndexError(
            f"{own}: this encoder cannot be read. Train it again, or delete it to use the "
            "shipped one."
        ) from error


def encoder_revision(folder: Path) -> int | None:
    """Differs whenever a dictionary's own encoder is made, replaced or deleted."""
    own = folder / OWN_ENCODER
    return own.stat().st_mtime_ns if own.exists() else None
