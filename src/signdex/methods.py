"""The ways to match a query, by name. Naming them imports none of them."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from signdex.errors import SigndexError

if TYPE_CHECKING:
    from signdex.matching.matcher import Examples, Matcher

METHODS = {"dtw": "signdex.matching.dtw:DtwMatcher"}
DEFAULT_METHOD = "dtw"


def make_matcher(method: str, examples: Examples) -> Matcher:
    if method not in METHODS:
        raise SigndexError(f"there is no method {method!r}. Choose from {', '.join(METHODS)}.")
    matcher: Matcher = resolve_name(METHODS[method])(examples)
    return matcher
