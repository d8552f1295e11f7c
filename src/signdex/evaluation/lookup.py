"""Evaluating look-up on a labelled list."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from signdex.dictionary import DictionaryLike
from signdex.dictionary.records import signer_key
from signdex.errors import InputError, explain
from signdex.evaluation import measures
from signdex.evaluation.ranking import (
    Labelled,
    LabelledExamples,
    OtherExamples,
    OwnRecordings,
    Ranker,
    RememberedExamples,
    left_out_remarks,
    signer_folds,
)
from signdex.formats.lists import Entry
from signdex.lookup import Searcher, read_query
from signdex.matching.methods import make_matcher, uses_hand_images
from signdex.support.arrays import Floats
from signdex.support.jobs import Outcome, run_jobs
from signdex.support.reading import content_digest
from signdex.track import Span
from signdex.tracking import TrackingOptions

DEPTHS = (1, 2, 5, 10, 20, 50, 100)
SUCCESS_RATES = (0.25, 0.5, 0.75, 0.9)

Read = Outcome[Entry, Labelled]


@dataclass(frozen=True)
class QueryResult:
    query: Path
    row: int
    gloss: str
    signer: str
    rank: float = measures.MISS
    """R(Q), which is infinite if the query failed or its label is absent."""
    error: str | None = None
    absent: bool = False
    """No sign of the dictionary has this label."""
    warnings: tuple[str, ...] = ()
    left_out: int = 0
    """How many examples were left out of the dictionary for being this very recording."""


@dataclass(frozen=True)
class Evaluation:
    """One result for each row of the list, in its order. Misses count in every measure."""

    results: tuple[QueryResult, ...]
    method: str
    remarks: tuple[str, ...] = ()

    @property
    def ranks(self) -> Floats:
        return np.array([result.rank for result in self.results])

    @property
    def absent(self) -> tuple[str, ...]:
        """The label of each row that no sign of the dictionary has."""
        return tuple(result.gloss for result in self.results if result.absent)

    @property
    def summary(self) -> dict[str, float]:
        """The counts `queries`, `failed` and `absent`, and `top1`, `top5`, `top10` and `mrr`."""
        counts = {
            "queries": len(self.results),
            "failed": sum(result.error is not None for result in self.results),
            "absent": len(self.absent),
        }
        return {**counts, **measures.summarise(self.ranks)}

    def by_signer(self) -> dict[str, "Evaluation"]:
        """Each named signer's part."""
        parts: dict[str, list[QueryResult]] = {}
        for result in self.results:
            parts.setdefault(result.signer, []).append(result)
        return {name: Evaluation(tuple(part), self.method) for name, part in parts.items() if name}

    def to_json(self) -> dict[str, Any]:
        """As `signdex evaluate --json` prints it. An infinite rank is null."""
        ranks = self.ranks
        return {
            "method": self.method,
            **self.summary,
            "S": {str(k): measures.success_rate(ranks, k) for k in DEPTHS},
            "K": {str(s): _plain(measures.worst_rank(ranks, s)) for s in SUCCESS_RATES},
            "A": {str(s): _plain(measures.average_rank(ranks, s)) for s in SUCCESS_RATES},
            "warnings": list(self.remarks),
            "signers": {name: part.summary for name, part in self.by_signer().items()},
            "results": [
                {"query": str(one.query), "row": one.row, "gloss": one.gloss}
                | {"rank": _plain(one.rank)}
                | ({"error": one.error} if one.error else {})
                | ({"absent": True} if one.absent else {})
                | ({"left_out": one.left_out} if one.left_out else {})
                for one in self.results
            ],
        }


def _plain(rank: float) -> float | None:
    return None if math.isinf(rank) else int(rank) if rank.is_integer() else rank


class _Trial(NamedTuple):
    """A query, and what it is looked up in."""

    outcome: Read
    ranker: Ranker | None
    """None if there is no example."""
    left_out: int = 0
    absent: bool = False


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
    searcher = None if hold_out_signers else Searcher(dictionary, method)
    with closing(run_jobs(read, entries, jobs)) as outcomes:
        for trial in (
            _in_dictionary(outcomes, searcher)
            if searcher
            else _among_other_signers(outcomes, method)
        ):
            results[trial.outcome.index] = _result(trial)
            remarks |= trial.ranker.remarks if trial.ranker else {}
    ordered = tuple(results[index] for index in sorted(results))
    left_out = [result.left_out for result in ordered]
    own = left_out_remarks(left_out, "row", searcher.dictionary if searcher else None)
    return Evaluation(ordered, method, (*own, *remarks))


def with_signers(path: Path, entries: list[Entry]) -> list[Entry]:
    """With one spelling for each signer, so that "ana" is not looked up among "Ana"."""
    spellings: dict[str, str] = {}
    for entry in entries:
        if not entry.signer and not entry.problem:
            raise InputError(f'{path}, row {entry.row}: it has no "signer". Give each row one.')
        spellings.setdefault(signer_key(entry.signer), entry.signer)
    if len(spellings.keys() - {""}) < 2:
        raise InputError(f"{path}: holding out signers needs at least two. Add another's rows.")
    return [replace(entry, signer=spellings[signer_key(entry.signer)]) for entry in entries]


def _read(entry: Entry, options: TrackingOptions, images: bool) -> Labelled:
    gloss = entry.gloss  # Refuses a bad row before its file is opened.
    options = replace(options, person=entry.person or options.person)
    segment = read_query(entry.file, options, start=entry.start, end=entry.end, images=images)
    digest = content_digest(entry.file)
    return Labelled(gloss, segment, entry.variant, entry.also, entry.signer, digest)


def _in_dictionary(outcomes: Iterable[Read], searcher: Searcher) -> Iterator[_Trial]:
    _, examples, matcher = searcher.prepare()  # A fault here should not wait for tracking.
    words = [(sign.gloss, *sign.also) for sign in examples.entries]
    whole, files = Ranker(matcher, words), OwnRecordings.of(searcher.dictionary)
    remembered = RememberedExamples(examples)

    def among_others(own: Sequence[int]) -> Ranker | None:
        if not (rest := OtherExamples.without(examples, own, remembered)).sign_count:
            return None
        matcher = make_matcher(searcher.method, rest, searcher.dictionary.folder)
        return Ranker(matcher, [words[sign] for sign in rest.kept_signs])

    for outcome in outcomes:
        if (query := outcome.value) is None:
            yield _Trial(outcome, None)
            continue
        own = files.within(query.digest, _part(outcome.input))
        ranker = among_others(own) if own else whole
        yield _Trial(outcome, ranker, len(own), absent=not whole.knows(query.gloss))


def _among_other_signers(outcomes: Iterable[Read], method: str) -> Iterator[_Trial]:
    usable: list[tuple[Read, Labelled]] = []
    glosses: dict[object, list[str]] = {}
    for outcome in sorted(outcomes, key=lambda outcome: outcome.index):
        if outcome.value is None:
            yield _Trial(outcome, None)
        else:
            usable.append((outcome, outcome.value))
            glosses.setdefault(_stretch(outcome.input), []).append(outcome.value.gloss)
    # As in a dictionary, the glosses of one recording are each other's `also`.
    recordings = [replace(one, also=(*one.also, *glosses[_stretch(o.input)])) for o, one in usable]
    parts = [_part(outcome.input) for outcome, _ in usable]
    files = OwnRecordings((at, one.digest, parts[at]) for at, one in enumerate(recordings))
    for held_out, ranker in signer_folds(recordings, partial(make_matcher, method)):
        theirs = set(held_out)
        for index in held_out:
            outcome, query = usable[index]
            absent = ranker is None or not ranker.knows(query.gloss)
            # One recording may be listed under two signers.
            if own := set(files.within(query.digest, parts[index])) - theirs:
                others = (one for at, one in enumerate(recordings) if at not in own | theirs)
                rest = LabelledExamples.of(others)
                among = Ranker(make_matcher(method, rest), rest.words) if rest.words else None
                yield _Trial(outcome, among, len(own), absent)
            else:
                yield _Trial(outcome, ranker, absent=absent)


def _part(entry: Entry) -> Span:
    return Span.between(entry.start, entry.end)


def _stretch(entry: Entry) -> tuple[Path, Span]:
    return entry.file, _part(entry)


def _result(trial: _Trial) -> QueryResult:
    outcome, ranker = trial.outcome, trial.ranker
    entry, query = outcome.input, outcome.value
    result = QueryResult(entry.file, entry.row, ";".join(entry.glosses), entry.signer)
    if query is None or query.segment is None:
        return replace(result, error=entry.problem or explain(str(outcome.error), entry.file))
    warnings = query.segment.track.warnings
    result = replace(result, warnings=warnings, left_out=trial.left_out, absent=trial.absent)
    if ranker is None:
        return result
    try:
        return replace(result, rank=ranker.rank(query.gloss, query.segment))
    except InputError as error:
        return replace(result, error=explain(error, entry.file))
