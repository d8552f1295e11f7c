"""Files, folders and lists, to the examples that they ask for."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from signdex.adding.report import AddReport
from signdex.dictionary import Filing, clips
from signdex.dictionary.database import FILE_NAME
from signdex.dictionary.records import tidy
from signdex.errors import InputError
from signdex.formats.lists import is_list, read_list
from signdex.jobs import run_jobs
from signdex.messages import count, explain
from signdex.recordings import RECORDING_SUFFIXES

SIGNS_SHOWN = 12
_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"}


@dataclass(frozen=True, eq=False)
class Wanted:
    """One example that a source asks for."""

    path: Path
    filing: Filing
    row: int = 0
    """In its list, if it has one."""
    digest: str | None = None
    """Of the file's content. None if that could not be read."""

    def explain(self, error: BaseException | str) -> str:
        return explain(error, self.path) + (f" (row {self.row})" if self.row else "")


@dataclass
class Source:
    name: str
    origin: str = ""
    """Stands for a list or a folder without giving its path away. Empty for a single file."""
    wanted: list[Wanted] = field(default_factory=list)
    doubtful: set[str] = field(default_factory=set)
    """Names of files and folders that it still has, though they could not be understood."""


def read_sources(paths: Iterable[Path], report: AddReport) -> list[Source]:
    """Whatever cannot be used is reported, and the rest is returned."""
    sources = []
    for path in paths:
        try:
            sources.append(_read_source(path, report))
        except (InputError, OSError) as error:
            report.tell("failed", explain(error, path))
    files = list(dict.fromkeys(wanted.path for source in sources for wanted in source.wanted))
    digests = {}
    for outcome in run_jobs(_digest, files, 1, label="Reading"):
        digests[outcome.input] = outcome.value
        if outcome.error:
            report.tell("failed", explain(outcome.error, outcome.input))
    for source in sources:
        source.wanted = [replace(wanted, digest=digests[wanted.path]) for wanted in source.wanted]
    return sources


def _digest(path: Path) -> str:
    try:
        if not path.is_file():
            raise InputError(f"{path}: there is no such file. Check its name.")
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check its name and permissions.") from error


def _read_source(path: Path, report: AddReport) -> Source:
    if not path.is_dir() and not is_list(path):
        return Source(
            path.name, wanted=[Wanted(path, Filing(path.stem, source=path.name).tidied())]
        )
    place = path.resolve()
    source = Source(tidy(place.name), hashlib.sha256(os.fsencode(place)).hexdigest()[:16])
    read = _read_folder if path.is_dir() else _read_list
    read(path, source, report)
    return source


def _read_list(path: Path, source: Source, report: AddReport) -> None:
    for entry in read_list(path):
        name = _name_within(entry.file, path.parent)
        try:
            filing = Filing(
                entry.gloss, entry.variant, entry.also, entry.signer, entry.notes,
                origin=source.origin, source=name, list_id=entry.id,
                given_start=entry.start, given_end=entry.end,
            )  # fmt: skip
            source.wanted.append(Wanted(entry.file, filing.tidied(), entry.row))
        except InputError as error:
            source.doubtful.add(name)
            report.tell("failed", str(error))


def _name_within(file: Path, folder: Path) -> str:
    """Never a path from outside the source, which would tell of the keeper's machine."""
    inside = file.is_relative_to(folder) and ".." not in file.relative_to(folder).parts
    return tidy(file.relative_to(folder).as_posix() if inside else file.name)


def _read_folder(folder: Path, source: Source, report: AddReport) -> None:
    """Takes GLOSS.mp4 and GLOSS/anything.mp4. What lies deeper has no gloss that is certain."""
    for child in _visible(folder):
        try:
            gloss, files = (
                (child.name, _visible(child)) if child.is_dir() else (child.stem, [child])
            )
            for file in files:
                name = _name_within(file, folder)
                if file.is_dir():
                    _refuse_deeper(file, name, source, report)
                elif file.suffix.lower() not in RECORDING_SUFFIXES:
                    continue
                elif is_list(file):
                    source.doubtful.add(name)
                    report.tell("warning", f"{file}: passed over. To use it as a list, name it.")
                else:
                    filing = Filing(gloss, origin=source.origin, source=name)
                    source.wanted.append(Wanted(file, filing.tidied()))
        except (InputError, OSError) as error:
            source.doubtful.add(tidy(child.name))
            report.tell("failed", explain(error, child))
    if not source.wanted:
        raise InputError(
            f"{folder}: no recording was found. Name them GLOSS.mp4 or GLOSS/anything.mp4, "
            "or give a list."
        )
    report.tell("note", _inferred(folder, Counter(one.filing.gloss for one in source.wanted)))


def _refuse_deeper(folder: Path, name: str, source: Source, report: AddReport) -> None:
    if any(file.suffix.lower() in RECORDING_SUFFIXES for file in folder.rglob("[!.]*")):
        source.doubtful.add(name)
        report.tell(
            "failed",
            f"{folder}: its recordings lie too deep for their gloss to be told. Move them to "
            "GLOSS/anything.mp4, or give a list.",
        )


def _visible(folder: Path) -> list[Path]:
    """What a person put in `folder`, and not their system or a dictionary."""
    ignored = _SYSTEM_FOLDERS | ({clips.FOLDER} if (folder / FILE_NAME).exists() else set())
    return sorted(p for p in folder.iterdir() if p.name[0] != "." and p.name not in ignored)


def _inferred(folder: Path, examples: Counter[str]) -> str:
    """The fullest signs come first, since a misread tree shows itself in those."""
    shown = [f"{gloss} ({number})" for gloss, number in examples.most_common(SIGNS_SHOWN)]
    if len(examples) > SIGNS_SHOWN:
        shown.append(f"and {len(examples) - SIGNS_SHOWN:,} more")
    sizes = f"{count(len(examples), 'sign')} and {count(examples.total(), 'example')}"
    return f"{folder}: the names give {sizes}: {', '.join(shown)}."
