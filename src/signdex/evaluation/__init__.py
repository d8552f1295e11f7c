"""How often look-up and spotting find the right sign."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from signdex.dictionary import DictionaryLike
from signdex.errors import InputError, SigndexError
from signdex.evaluation.lookup import Evaluation, evaluate_lookup, with_signers
from signdex.formats.eaf.corpus import read_corpus
from signdex.formats.eaf.document import is_eaf
from signdex.formats.lists import Conventions, Entry, read_list
from signdex.matching.methods import DEFAULT_METHOD, METHODS
from signdex.spotting.methods import DEFAULT_SPOTTING_METHOD, SPOTTING_METHODS
from signdex.support.reading import PathName, files_under
from signdex.tracking import Person, TrackingOptions

if TYPE_CHECKING:
    from signdex.evaluation.spotting import SpottingEvaluation


def evaluate(
    queries: PathName | Iterable[PathName],
    dictionary: DictionaryLike = None,
    *,
    method: str | None = None,
    tracker: str = "neural",
    person: Person = None,
    jobs: int | None = None,
    hold_out_signers: bool = False,
    ordered: bool = True,
    cache: bool = True,
    tiers: Sequence[str] = (),
    leave_out: Sequence[str] = (),
    fold: Sequence[str] = (),
    given_spans: bool = False,
) -> Evaluation | SpottingEvaluation:
    """Measure look-up or spotting, by default with the built-in dictionary.

    `queries` is a list, or ELAN files and folders of them, read as `add` reads them. It is spotting
    if `method` is one of spotting or, without one, for ELAN files and rows with several glosses.
    `hold_out_signers` is for look-up, and `ordered`, `cache` and `given_spans` are for spotting.
    """
    if method not in (None, *METHODS, *SPOTTING_METHODS):
        choices = ", ".join((*METHODS, *SPOTTING_METHODS))
        raise SigndexError(f"there is no method {method!r}. Choose one of {choices}.")
    if hold_out_signers and dictionary is not None:
        raise SigndexError("holding out signers makes its own dictionaries. Name none.")
    paths = list(map(Path, [queries] if isinstance(queries, str | PathLike) else queries))
    conventions = Conventions(leave_out, fold)
    remarks: list[str] = []
    if is_corpus := all(is_eaf(path) or path.is_dir() for path in paths):
        entries = _annotations(paths, tiers, person, conventions, remarks)
    elif len(paths) > 1 or tiers:
        raise SigndexError("give either one list, or ELAN files. --tier is for those.")
    else:
        entries = list(map(conventions.apply, read_list(paths[0])))
    is_continuous = is_corpus or given_spans or any(len(entry.glosses) > 1 for entry in entries)
    if method is None:
        method = (
            DEFAULT_SPOTTING_METHOD if is_continuous and not hold_out_signers else DEFAULT_METHOD
        )
    if given_spans and method != "spans":
        raise SigndexError("--given-spans goes with --method spans.")
    if method in METHODS:
        if not (entries := [entry for entry in entries if entry.glosses or entry.problem]):
            raise InputError(f"{paths[0]}: no gloss is left to look up. Gloss some signs.")
        if hold_out_signers:
            entries = with_signers(paths[0], entries)
        options = TrackingOptions(tracker, person)
        ranked = evaluate_lookup(entries, dictionary, method, options, jobs, hold_out_signers)
        return replace(ranked, remarks=(*remarks, *ranked.remarks))
    if hold_out_signers:
        raise SigndexError("signers can be held out only in look-up. Use learned or dtw.")
    from signdex.evaluation.spotting import evaluate_passages
    from signdex.spotting.settings import SpotSettings

    settings = SpotSettings(method, tracker=tracker, person=person, cache=cache)
    spotted = evaluate_passages(
        entries, dictionary, settings, jobs, ordered=ordered, given_spans=given_spans,
        partly_annotated=is_corpus,
    )  # fmt: skip
    return replace(spotted, remarks=(*remarks, *spotted.remarks))


def _annotations(
    paths: Sequence[Path],
    tiers: Sequence[str],
    person: Person,
    conventions: Conventions,
    remarks: list[str],
) -> list[Entry]:
    """Numbered as rows. A file that cannot be read is one failed row, unless it is the only one."""
    inside = (filter(is_eaf, files_under(path)) if path.is_dir() else [path] for path in paths)
    files = list(dict.fromkeys(file for some in inside for file in some))
    entries = []
    for file in files:
        try:
            entries += read_corpus(file, tiers, person, remarks.append, conventions, unglossed=True)
        except InputError as error:
            if len(files) == 1:
                raise
            entries.append(Entry(file, (), problem=str(error)))
    if not entries:
        cause = "only signdex's own guesses. Check them" if files else "no ELAN file. Name a list"
        raise InputError(f"{paths[0]}: it holds {cause}, or name a checked file and its --tier.")
    # A copy that `spot --into` wrote holds the same annotations, which count once.
    distinct = {(*one.glosses, one.file, one.person, one.start, one.end): one for one in entries}
    return [replace(entry, row=row) for row, entry in enumerate(distinct.values(), 1)]
