"""The ways to spot signs, by name. Naming them imports none of them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from signdex.errors import SigndexError
from signdex.matching.methods import encoder_of

if TYPE_CHECKING:
    from signdex.spotting.results import NamedExamples, Spotter
    from signdex.spotting.spotters import SpanSpotter

SPOTTING_METHODS = ("spans", "boundaries", "crf")
DEFAULT_SPOTTING_METHOD = "spans"


def check_spotting_method(method: str) -> None:
    if method not in SPOTTING_METHODS:
        choices = f"{', '.join(SPOTTING_METHODS[:-1])} or {SPOTTING_METHODS[-1]}"
        raise SigndexError(f"there is no spotting method {method!r}. Choose {choices}.")


def make_span_spotter(examples: NamedExamples, folder: Path | None = None) -> SpanSpotter:
    """The default spotter, which also names given spans."""
    from signdex.matching.learned import LearnedMatcher
    from signdex.spotting.boundary_model import boundary_model_of
    from signdex.spotting.spotters import SpanSpotter

    matcher = LearnedMatcher(examples, encoder_of(folder))
    return SpanSpotter(examples, matcher, boundary_model_of(folder))


def make_spotter(
    method: str, examples: NamedExamples, folder: Path | None = None, features: str = "full"
) -> Spotter:
    """`folder` is that of the dictionary that the examples are from, if they are from one.

    `features` names those of the CRF.
    """
    check_spotting_method(method)
    if method == "crf":
        from signdex.spotting.epenthesis import CrfSpotter

        return CrfSpotter(examples, folder, features)
    if method == "boundaries":
        from signdex.spotting.boundary_model import boundary_model_of
        from signdex.spotting.spotters import BoundarySpotter

        return BoundarySpotter(examples, boundary_model_of(folder))
    return make_span_spotter(examples, folder)
