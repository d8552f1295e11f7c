"""Whatever `add` is given, to the examples that it asks for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from signdex.adding import listings
from signdex.adding.folders import read_folder
from signdex.adding.report import AddReport
from signdex.adding.wanted import Source, Wanted
from signdex.dictionary import Filing
from signdex.errors import InputError
from signdex.formats.eaf.document import is_eaf
from signdex.formats.exports import Export, read_export
from signdex.formats.lists import is_list
from signdex.formats.reading import content_digest, files_under
from signdex.jobs import run_jobs
from signdex.messages import count, explain
from signdex.tracking import Person


@dataclass(frozen=True)
class Choices:
    """What the user has said about reading the sources."""

    videos: Path | None
    tiers: Sequence[str]
    person: Person


def read_sources(paths: Iterable[Path], choices: Choices, report: AddReport) -> list[Source]:
    """Whatever cannot be used is reported, and the rest is returned."""
    sources, exports = [], []
    for path in paths:
        try:
            if not path.is_dir() and (export := read_export(path, choices.videos)):
                sources += listings.export_sources(path, export, report)
                exports.append((path, export))
            else:
                sources.append(_read_source(path, choices, report))
        except (InputError, OSError) as error:
            report.tell("failed", explain(error, path))
    _tell_unmatched(exports, report)
    files: dict[Path, Wanted] = {}
    for one in chain.from_iterable(source.wanted for source in sources):
        if one.path:
            files.setdefault(one.path, one)
    digests: dict[Path | None, str | None] = {None: None}
    for outcome in run_jobs(content_digest, list(files), 1, label="Reading"):
        digests[outcome.input] = outcome.value
        if outcome.error:
            report.tell("failed", files[outcome.input].explain(outcome.error))
    for source in sources:
        source.wanted = [
            replace(one, digest=digests[one.path], person=one.person or choices.person)
            for one in source.wanted
        ]
    return sources


def _read_source(path: Path, choices: Choices, report: AddReport) -> Source:
    if corpus := list(filter(is_eaf, files_under(path) if path.is_dir() else [path])):
        if source := listings.corpus_source(path, corpus, choices.tiers, choices.person, report):
            return source
        if not path.is_dir():
            raise InputError(
                f"{path}: it holds only signdex's own guesses. Check them in ELAN, and then name "
                "their tier with --tier."
            )
        guesses = count(len(corpus), "ELAN file")
        report.tell("note", f"{path}: left out {guesses} of signdex's own guesses. See --tier.")
    if path.is_dir():
        return read_folder(path, report)
    if is_list(path):
        return listings.list_source(path, choices.videos, report)
    filing = Filing(path.stem, source=path.name).tidied()
    return Source(path.name, wanted=[Wanted(path, filing, is_named=True)])


def _tell_unmatched(exports: Sequence[tuple[Path, Export]], report: AddReport) -> None:
    """Exports may share a folder, as the three splits of ASL Citizen do."""
    used = set()
    for path, export in exports:
        for entry in export.entries:
            used.add(entry.file)
            if entry.file == path and not entry.problem:
                numbers = {"id": entry.id, "row": entry.row}
                where = ", ".join(f"{kind} {number}" for kind, number in numbers.items() if number)
                report.tell("no video", f"{entry.gloss}: {path.name}, {where}")
    stems = {file.with_suffix("") for file in used}
    for file in dict.fromkeys(file for _, export in exports for file in export.recordings):
        if file.with_suffix("") not in stems:
            report.tell("no row", str(file))
