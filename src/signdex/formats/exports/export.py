"""What the readers of exports share: finding the videos, and pairing rows with them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from signdex.errors import InputError
from signdex.formats.lists import Entry, make_entry
from signdex.formats.reading import files_under, folded
from signdex.formats.table import Row, Table
from signdex.video import VIDEO_SUFFIXES

_POINTS = (".pose", ".csv")


@dataclass(frozen=True)
class Export:
    kind: Literal["Signbank", "WLASL", "ASL Citizen"]
    entries: list[Entry]
    """The `file` of a row without a recording is the export itself."""
    columns: Sequence[str]
    folder: Path
    recordings: list[Path]
    """Those in `folder` that a row could have had."""


class Recordings:
    """The recordings at any depth of a folder, by a key in their names."""

    def __init__(self, folder: Path, key: Callable[[str], str | None] = folded) -> None:
        """`key` takes a file's stem, and gives None for one that is to be passed over."""
        if not folder.is_dir():
            raise InputError(f"{folder}: there is no such folder. Check --videos.")
        self.folder = folder
        self.files: list[Path] = []
        self._by_key: defaultdict[str, list[Path]] = defaultdict(list)
        for file in files_under(folder):
            suffix = file.suffix.lower()
            is_recording = suffix in VIDEO_SUFFIXES or suffix in _POINTS
            if is_recording and (name := key(file.stem)) is not None:
                self._by_key[name].append(file)
                self.files += [file] if suffix != ".csv" else []  # that may be any table

    def __getitem__(self, key: str) -> list[Path]:
        """Where one recording is there in several forms, an MP4, or else another video."""
        files = sorted(
            self._by_key.get(key, ()),
            key=lambda file: (file.suffix.lower() != ".mp4", file.suffix.lower() in _POINTS),
        )
        best: dict[Path, Path] = {}
        for file in files:
            best.setdefault(file.with_suffix(""), file)
        return list(best.values())


def videos_folder(path: Path, given: Path | None, *usual: Path) -> Path:
    folder = given or next(filter(Path.is_dir, usual), None)
    if folder is None:
        raise InputError(f"{path}: say which folder holds its videos, with --videos DIR.")
    return folder


def paired_entry(path: Path, table: Table, row: Row, files: list[Path], place: str = "") -> Entry:
    """`row` has the columns of a list. `place` names it, where its number would not."""
    try:
        if len(files) > 1:
            raise InputError(f"both {files[0]} and {files[1]} could be its video. Remove one.")
        cells = row.cells | {"file": "found apart"}
        return make_entry(table, replace(row, cells=cells), files[0] if files else path)
    except InputError as error:
        problem = f"{path}, {place or f'row {row.number}'}: {error}"
        file = files[0] if files else path
        return Entry(file, (), row.cells.get("id", ""), row=row.number, problem=problem)
