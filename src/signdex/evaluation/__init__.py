"""How often look-up and spotting find the right sign."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from signdex.dictionary import DictionaryLike
from signdex.errors import SigndexError
from signdex.evaluation.lookup import Evaluation, evaluate_lookup, with_signers
from signdex.formats.lists import read_list
from signdex.matching.methods import DEFAULT_METHOD, METHODS
from signdex.spotting.methods import DEFAULT_SPOTTING_METHOD, SPOTTING_METHODS
from signdex.tracking import Person, TrackingOptions

if TYPE_CHECKING:
    from signdex.evaluation.spotting import SpottingEvaluation


def evaluate(
    queries: str | PathLike[str],
    dictionary: DictionaryLike = None,
    *,
    method: str | None = None,
    tracker: str = "neural",
    person: Person = None,
    jobs: int | None = None,
    hold_out_signers: bool = False,
    ordered: bool = True,
    cache: bool = True,
) -> Evaluation | SpottingEvaluation:
    """Measure look-up or spotting on the list `queries`, by default with the built-in dictionary.

    It is spotting if `method` is one of spotting or, without one, if a row has several glosses.
    `hold_out_signers` is for look-up, and `ordered` and `cache` are for spotting.
    """
    if method not in (None, *METHODS, *SPOTTING_METHODS):
        choices = ", ".join((*METHODS, *SPOTTING_METHODS))
        raise SigndexError(f"there is no method {method!r}. Choose one of {choices}.")
    if hold_out_signers and dictionary is not None:
        raise SigndexError("holding out signers makes its own dictionaries. Name none.")
    entries = read_list(Path(queries))
    is_continuous = any(len(entry.glosses) > 1 for entry in entries) and not hold_out_signers
    method = method or (DEFAULT_SPOTTING_METHOD if is_continuous else DEFAULT_METHOD)
    if method in METHODS:
        if hold_out_signers:
            entries = with_signers(Path(queries), entries)
        options = TrackingOptions(tracker, person)
        return evaluate_lookup(entries, dictionary, method, options, jobs, hold_out_signers)
    if hold_out_signers:
        raise SigndexError("signers can be held out only in look-up. Use learned or dtw.")
    from signdex.evaluation.spotting import evaluate_passages
    from signdex.spotting.transcriber import SpotSettings

    settings = SpotSettings(method, tracker=tracker, person=person, cache=cache)
    return evaluate_passages(entries, dictionary, settings, jobs, ordered=ordered)
