"""The ways to spot signs, by name. Naming them imports none of them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from signdex.errors import SigndexError
from signdex.matching.methods import encoder_of

if TYPE_CHECKING:
    from signdex.spotting.naming import SpanNamer
    from signdex.spotting.results import NamedExamples, Spotter

SPOTTING_METHODS = ("spans", "boundaries", "crf")
DEFAULT_SPOTTING_METHOD = "spans"


def check_spotting_method(method: str) -> None:
    if method not in SPOTTING_METHODS:
        choices = f"{', '.join(SPOTTING_METHODS[:-1])} or {SPOTTING_METHODS[-1]}"
        raise SigndexError(f"there is no spotting method {method!r}. Choose {choices}.")


def make_namer(examples: NamedExamples, folder: Path | None = None) -> SpanNamer:
    from signdex.matching.learned import LearnedMatcher
    from signdex.spotting.naming import SpanNamer

    return SpanNamer(examples, LearnedMatcher(examples, encoder_of(folder)))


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
    from signdex.matching.learned import LearnedMatcher
    from signdex.spotting.moments import boundary_model_of
    from signdex.spotting.spans import BoundarySpotter, SpanSpotter

    model = boundary_model_of(folder)
    if method == "boundaries":
        return BoundarySpotter(examples, model)
    return SpanSpotter(examples, LearnedMatcher(examples, encoder_of(folder)), model)
