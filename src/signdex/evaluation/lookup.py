"""Evaluating look-up on a labelled list."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from signdex.dictionary import DictionaryLike
from signdex.errors import InputError
from signdex.evaluation.ranking import Labelled, Ranker, signer_folds
from signdex.evaluation.report import Evaluation, QueryResult
from signdex.formats.lists import Entry
from signdex.jobs import Outcome, run_jobs
from signdex.messages import explain
from signdex.methods import make_matcher, uses_hand_images
from signdex.querying import read_query
from signdex.searching import Searcher
from signdex.tracking import TrackingOptions

Read = Outcome[Entry, Labelled]


def evaluate_lookup(
    entries: Sequence[Entry],
    dictionary: DictionaryLike,
    method: str,
    options: TrackingOptions,
    jobs: int | None,
    hold_out_signers: bool,
) -> Evaluation:
    """Look up each row in `dictionary` or, holding out signers, among the other signers' rows."""
    read = partial(_read, options=options, images=uses_hand_images(method))
    results: dict[int, QueryResult] = {}
    remarks: dict[str, None] = {}
    with closing(run_jobs(read, entries, jobs)) as outcomes:
        pairs = (
            _among_other_signers(outcomes, method)
            if hold_out_signers
            else _in_dictionary(outcomes, Searcher(dictionary, method))
        )
        for outcome, ranker in pairs:
            results[outcome.index] = _result(outcome, ranker)
            remarks |= ranker.remarks if ranker else {}
    return Evaluation(tuple(results[index] for index in sorted(results)), method, tuple(remarks))


def with_signers(path: Path, entries: list[Entry]) -> list[Entry]:
    """With one spelling for each signer, so that "ana" is not looked up among "Ana"."""
    spellings: dict[str, str] = {}
    for entry in entries:
        if not entry.signer and not entry.problem:
            raise InputError(f'{path}, row {entry.row}: it has no "signer". Give each row one.')
        spellings.setdefault(entry.signer.casefold(), entry.signer)
    if len(spellings.keys() - {""}) < 2:
        raise InputError(f"{path}: holding out signers needs at least two. Add another's rows.")
    return [replace(entry, signer=spellings[entry.signer.casefold()]) for entry in entries]


def _read(entry: Entry, options: TrackingOptions, images: bool) -> Labelled:
    gloss = entry.gloss  # Refuses a bad row before its file is opened.
    segment = read_query(entry.file, options, start=entry.start, end=entry.end, images=images)
    return Labelled(gloss, segment, entry.variant, entry.also, entry.signer)


def _in_dictionary(
    outcomes: Iterable[Read], searcher: Searcher
) -> Generator[tuple[Read, Ranker | None], None, None]:
    prepared = searcher.prepare()  # A fault of the dictionary should not wait for tracking.
    words = [(sign.gloss, *sign.also) for sign in prepared.examples.entries]
    ranker = Ranker(prepared.matcher, words)
    yield from ((outcome, ranker) for outcome in outcomes)


def _among_other_signers(
    outcomes: Iterable[Read], method: str
) -> Generator[tuple[Read, Ranker | None], None, None]:
    usable: list[tuple[Read, Labelled]] = []
    filed: dict[object, list[str]] = {}
    for outcome in sorted(outcomes, key=lambda outcome: outcome.index):
        if outcome.value is None:
            yield outcome, None
        else:
            usable.append((outcome, outcome.value))
            filed.setdefault(_stretch(outcome.input), []).append(outcome.value.gloss)
    # As in a dictionary, the glosses of one recording are each other's `also`.
    recordings = [replace(one, also=(*one.also, *filed[_stretch(o.input)])) for o, one in usable]
    for held_out, ranker in signer_folds(recordings, partial(make_matcher, method)):
        yield from ((usable[index][0], ranker) for index in held_out)


def _stretch(entry: Entry) -> tuple[Path, float | None, float | None]:
    return entry.file, entry.start, entry.end


def _result(outcome: Read, ranker: Ranker | None) -> QueryResult:
    entry, query = outcome.input, outcome.value
    result = QueryResult(entry.file, entry.row, ";".join(entry.glosses), entry.signer)
    if query is None or query.segment is None:
        return replace(result, error=entry.problem or explain(str(outcome.error), entry.file))
    result = replace(result, warnings=query.segment.track.warnings)
    if ranker is None or not ranker.knows(query.gloss):
        return replace(result, absent=True)
    try:
        return replace(result, rank=ranker.rank(query.gloss, query.segment))
    except InputError as error:
        return replace(result, error=explain(error, entry.file))
