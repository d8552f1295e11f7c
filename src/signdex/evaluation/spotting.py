"""Evaluating spotting on a list of continuous signing."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from signdex.batches.spot_job import RecordingPart, SpotJob
from signdex.dictionary import Dictionary, DictionaryLike, Snapshot
from signdex.errors import InputError, explain
from signdex.evaluation.measures import MISS, Tally, tally, tally_segments
from signdex.evaluation.ranking import OtherExamples, OwnRecordings, left_out_remarks
from signdex.formats.lists import Entry
from signdex.spotting.results import CANDIDATES, SpotResult, TimedSign
from signdex.spotting.settings import SpotSettings
from signdex.support.jobs import run_jobs
from signdex.support.reading import content_digest
from signdex.track import Span
from signdex.tracking import Person

MARGIN = 2.0
"""Seconds that are spotted before an ELAN file's first sign and after its last.

The rest of its recording may only be waiting to be annotated.
"""


@dataclass(frozen=True)
class PassageResult:
    query: Path
    row: int
    """Its first row."""
    glosses: tuple[str, ...]
    spotted: tuple[str | None, ...]
    tally: Tally
    error: str | None = None
    warnings: tuple[str, ...] = ()
    left_out: int = 0
    """How many examples were left out of the dictionary for being cut from this passage."""
    ranks: tuple[float, ...] | None = None
    """With given spans, the place of each gloss among its own span's candidates."""


@dataclass(frozen=True)
class SpottingEvaluation:
    """One result for each passage. One that failed counts as wholly missed."""

    results: tuple[PassageResult, ...]
    method: str
    absent: tuple[str, ...]
    """Each gloss of the list that no sign of the dictionary has."""
    remarks: tuple[str, ...] = ()

    @property
    def summary(self) -> dict[str, float]:
        """The counts `passages`, `signs`, `failed` and `absent`, and `Tally.measures`."""
        total = sum((result.tally for result in self.results), Tally())
        failed = sum(result.error is not None for result in self.results)
        counts = {"passages": total.passages, "signs": total.signs, "failed": failed}
        measures = total.measures()
        if ranks := [rank for result in self.results for rank in result.ranks or ()]:
            first, listed = (sum(rank <= k for rank in ranks) / len(ranks) for k in (1, CANDIDATES))
            measures = {"top1": first, **measures, "in_candidates": listed}
            del measures["segment_f1"]
        elif total.true_segments and (self.method == "boundaries" or not total.signs):
            measures = {"segment_f1": measures["segment_f1"]}
        return {**counts, "absent": len(self.absent), **measures}

    def to_json(self) -> dict[str, Any]:
        results = [
            {"query": str(one.query), "row": one.row, "glosses": one.glosses}
            | ({"error": one.error} if one.error else {"spotted": one.spotted})
            | ({"left_out": one.left_out} if one.left_out else {})
            for one in self.results
        ]
        warnings = list(self.remarks)
        return {"method": self.method, **self.summary, "warnings": warnings, "results": results}


def _others(ids: Sequence[int], examples: Snapshot) -> OtherExamples:
    if not (rest := OtherExamples.without(examples, ids)).sign_count:
        raise InputError(
            "every example of the dictionary was cut from this recording, so nothing is left "
            "to spot it with. Evaluate other recordings."
        )
    return rest


def _spot(job: SpotJob, task: tuple[RecordingPart, tuple[int, ...]]) -> SpotResult:
    passage, own = task
    return (SpotJob(job.dictionary, job.settings, partial(_others, own)) if own else job)(passage)


def evaluate_passages(
    entries: Sequence[Entry],
    dictionary: DictionaryLike,
    settings: SpotSettings,
    jobs: int | None = None,
    *,
    ordered: bool = True,
    given_spans: bool = False,
    partly_annotated: bool = False,
) -> SpottingEvaluation:
    """A timed row without a gloss counts for its times alone."""
    job = SpotJob.prepare(dictionary, settings)
    passages = _passages(entries, given_spans, partly_annotated)
    if given_spans and any(not part.spans and not rows[0].problem for part, rows in passages):
        raise InputError("--given-spans needs a start, an end and one gloss in each row.")
    usable = [(passage, rows) for passage, rows in passages if not rows[0].problem]
    if given_spans and usable and not any(entry.glosses for entry in entries):
        raise InputError("no span has a gloss, so there is no naming to check. Gloss some first.")
    results = [
        replace(_scored(rows, [], ordered, given_spans), error=rows[0].problem)
        for _, rows in passages
        if rows[0].problem
    ]
    own = _own_examples([passage for passage, _ in usable], job.dictionary)
    to_spot = [(passage, ids) for (passage, _), ids in zip(usable, own, strict=True)]
    with closing(run_jobs(partial(_spot, job), to_spot, jobs, label="Spotting")) as outcomes:
        for outcome in outcomes:
            found, rows = outcome.value, usable[outcome.index][1]
            result = _scored(rows, found.signs if found else [], ordered, given_spans)
            result = replace(result, left_out=len(own[outcome.index]))
            results.append(
                replace(result, warnings=found.warnings)
                if found
                else replace(result, error=explain(str(outcome.error), result.query))
            )
    signs = job.dictionary.examples().entries
    known = {word for sign in signs for word in (sign.gloss, *sign.also)}
    to_name = () if settings.method == "boundaries" else entries
    absent = tuple(gloss for entry in to_name for gloss in entry.glosses if gloss not in known)
    remarks = left_out_remarks([len(ids) for ids in own], "passage", job.dictionary)
    in_order = tuple(sorted(results, key=lambda result: result.row))
    return SpottingEvaluation(in_order, settings.method, absent, tuple(remarks))


def _own_examples(
    passages: Sequence[RecordingPart], dictionary: Dictionary
) -> list[tuple[int, ...]]:
    """For each passage, the ids of the examples that were cut from it."""

    @cache
    def digest(query: str) -> str:
        try:
            return content_digest(Path(query))
        except InputError:
            return ""  # Spotting it reports the cause.

    files = OwnRecordings.of(dictionary)
    return [files.within(digest(one.query), Span.between(one.start, one.end)) for one in passages]


def _span(entry: Entry) -> Span | None:
    """Of a row that times one sign."""
    if entry.problem or len(entry.glosses) > 1 or entry.start is None or entry.end is None:
        return None
    return Span(entry.start, entry.end)


def _passages(
    entries: Sequence[Entry], given_spans: bool, partly_annotated: bool
) -> list[tuple[RecordingPart, list[Entry]]]:
    """The timed signs of one signer in one file are a passage, and so is each other row."""
    timed: dict[tuple[Path, Person], list[tuple[Span, Entry]]] = {}
    passages = []
    for entry in entries:
        if span := _span(entry):
            timed.setdefault((entry.file, entry.person), []).append((span, entry))
        else:
            passages.append((RecordingPart(str(entry.file), entry.start, entry.end), [entry]))
    for (file, person), signs in timed.items():
        spans, rows = zip(*sorted(signs, key=lambda sign: sign[0].start), strict=True)
        part = RecordingPart(str(file), person=person, spans=spans if given_spans else None)
        if partly_annotated and not given_spans:
            start, end = Span(spans[0].start, max(span.end for span in spans)).widened(MARGIN)
            part = part._replace(start=max(start, 0), end=end)
        passages.append((part, list(rows)))
    return passages


def _scored(
    rows: Sequence[Entry], signs: Sequence[TimedSign], ordered: bool, given_spans: bool
) -> PassageResult:
    glosses = tuple(gloss for row in rows for gloss in row.glosses)
    spans = [span for span in map(_span, rows) if span]
    ranks = None
    if given_spans:
        named = [(row, sign) for row, sign in zip(rows, signs, strict=False) if row.glosses]
        words = [sign for _, sign in named]
        ranks = tuple(_rank(row.gloss, sign) for row, sign in named) or (MISS,) * len(glosses)
    else:
        unglossed = [span for row in rows if not row.glosses and (span := _span(row))]
        words = [sign for sign in signs if not _lies_in(sign, unglossed)]
    counted = tally(glosses, words, ordered=ordered)
    if spans:
        counted += tally_segments(spans, [sign.span for sign in signs])
    if not glosses:  # A row that cannot be read has not been read exactly.
        counted = replace(counted, exact=0)
    first, spotted = min(row.row for row in rows), tuple(sign.gloss for sign in signs)
    return PassageResult(rows[0].file, first, glosses, spotted, counted, ranks=ranks)


def _lies_in(sign: TimedSign, spans: Sequence[Span]) -> bool:
    return any(span.start <= (sign.start + sign.end) / 2 <= span.end for span in spans)


def _rank(gloss: str, sign: TimedSign) -> float:
    places = (at for at, one in enumerate(sign.candidates, 1) if gloss in (one.gloss, *one.also))
    return next(places, MISS)
