"""Which recordings the queries stand for, and where their results go."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import fspath
from pathlib import Path
from typing import NamedTuple

from signdex.errors import SigndexError
from signdex.formats.eaf.document import origin_of, read_document
from signdex.formats.paths import is_hand_path
from signdex.formats.transcripts import FORMATS, check_format, format_of
from signdex.recordings import RECORDING_SUFFIXES
from signdex.support.reading import TABLE_SUFFIXES, PathName, files_under
from signdex.support.writing import check_distinct, check_new, check_not_inputs


class NamedRecording(NamedTuple):
    query: str
    name: Path
    """Its place within the folder that was given, or else its file's name."""


def find_recordings(queries: Iterable[PathName]) -> list[NamedRecording]:
    """A folder gives those in it, at any depth. One with none stays, to fail in its turn."""
    found = []
    for query in queries:
        path = Path(query)
        files = filter(_is_recording, files_under(path)) if path.is_dir() else ()
        inside = [NamedRecording(str(file), file.relative_to(path)) for file in files]
        found += inside or [NamedRecording(fspath(query), Path(path.name or "folder"))]
    return found


def _is_recording(file: Path) -> bool:
    suffix = file.suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        return suffix in RECORDING_SUFFIXES
    is_saved_as_csv_too = suffix != ".csv" and file.with_suffix(".csv").exists()
    return not is_saved_as_csv_too and is_hand_path(file)


@dataclass(frozen=True)
class Output:
    """What to write. The names are those of the options of `signdex spot`."""

    path: PathName | None = None
    """One file for everything, or a folder for a file each."""
    format: str | None = None
    """Of the files in a folder, by default "eaf"."""
    into: Path | None = None
    plot: Path | None = None
    force: bool = False
    timeseries: Path | None = None
    hand_tiers: bool = False
    vocabulary: bool = False

    @property
    def extras(self) -> list[Path]:
        """The files that show one recording's track."""
        return [file for file in (self.plot, self.timeseries) if file]

    @property
    def folder(self) -> Path | None:
        if self.path is None:
            return None
        path = Path(self.path)
        is_folder = path.is_dir() or not path.suffix or fspath(self.path).endswith(("/", os.sep))
        return path if is_folder else None

    @property
    def file(self) -> Path | None:
        return None if self.path is None or self.folder else Path(self.path)

    def targets(self, recordings: Sequence[NamedRecording]) -> dict[str, Path]:
        """Each query's own file, if they go into a folder. Raises SigndexError for wrong usage."""
        if self.into and not self.file:
            raise SigndexError("--into writes a copy. Name it with -o COPY.eaf.")
        if self.format and self.path is None:
            raise SigndexError("--format goes with -o FOLDER.")
        if self.extras and len(recordings) != 1:
            kind = "plot" if self.plot else "time series"
            raise SigndexError(f"a {kind} shows one recording. Give only one.")
        format = format_of(self.file) if self.file else self.path and (self.format or FORMATS[0])
        if (self.hand_tiers or self.vocabulary) and format != "eaf":
            raise SigndexError("--hand-tiers and --vocabulary are for ELAN. Add -o FILE.eaf.")
        if self.file:
            check_format(format_of(self.file), len(recordings), self.into)
            if self.format not in (None, format_of(self.file)):
                raise SigndexError(f"{self.file} is not a .{self.format} file. Drop --format.")
        targets = self._in_folder(self.folder, recordings) if self.folder else {}
        written = list(filter(None, (self.file, *self.extras, *targets.values())))
        if (
            self.timeseries
            and [one.resolve() for one in written].count(self.timeseries.resolve()) > 1
        ):
            raise SigndexError("the time series needs a file of its own. Give it another name.")
        check_not_inputs(written, (one.query for one in recordings))
        return targets

    def check_ready(self, recordings: Sequence[NamedRecording]) -> None:
        """Find out now what would otherwise stop the results from being written, hours later."""
        files = [file for file in (self.file, *self.extras) if file]
        for file in files:
            check_new(file, self.force)
        for place in filter(None, (self.folder, *(file.parent for file in files))):
            existing = next(filter(os.path.exists, (place, *place.absolute().parents)))
            if not existing.is_dir() or not os.access(existing, os.W_OK):
                raise SigndexError(f"{existing} is not a folder that you can write in.")
        if self.into:
            document = read_document(self.into)
            if self.vocabulary and document.root.get("VERSION", "3.0") < "2.8":
                raise SigndexError(
                    f"{self.into} is in a format too old for this vocabulary. Save it again in a "
                    "current ELAN."
                )
            for one in recordings:
                origin_of(document, Path(one.query))

    def _in_folder(self, folder: Path, recordings: Sequence[NamedRecording]) -> dict[str, Path]:
        format = self.format or FORMATS[0]
        check_format(format, 1)
        targets: dict[str, Path] = {}
        for query, name in recordings:
            targets.setdefault(query, folder / name.with_suffix(f".{format}"))
        check_distinct(targets.items())
        return targets
