"""The CSV that Global Signbank exports from a search, and its tree of videos."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote

from signdex.errors import InputError
from signdex.formats.exports.export import Export, Recordings, paired_entry, videos_folder
from signdex.formats.lists import Entry
from signdex.formats.reading import folded
from signdex.formats.table import Layout, Row, read_table

ID, DATASET = "Signbank ID", "Dataset"
LAYOUT = Layout(
    text=(ID, DATASET),
    numeric=(),
    required=((ID,),),
    aliases={},
    advice=f'It needs the column "{ID}".',
)
_BY_LANGUAGE = re.compile(
    r"(?i)(annotation|lemma|senses|keywords)(?:[ _]id[ _]gloss)?[ _]*[(:]\s*(.+?)\s*\)?"
)
_MAIN_VIDEO = re.compile(r"(.+)-([0-9]+)")
_OTHER_VIDEO = re.compile(r"(?i).+-[0-9]+(_(left|right|center|small|nme).*|\..*bak.*)")
_BETWEEN_WORDS = re.compile(r"(?:^|\|)\s*(?:\d+\.(?=\s|$))?|,\s")
"""In a cell such as "1. huis, woning | 2. thuis"."""
_NO_CHOICE = ("-", "------")


def read_signbank(path: Path, videos: Path | None) -> Export:
    """An entry's gloss is in the language of the videos' names, and its other words are `also`."""
    table = read_table(path, LAYOUT)
    columns: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for column in table.columns:
        if named := _BY_LANGUAGE.fullmatch(" ".join(normalize("NFKC", column).split())):
            columns[named[1].lower()][named[2].casefold()] = column
    glosses, lemmas = columns["annotation"], columns["lemma"]
    if not glosses:
        raise InputError(
            f'{path}: there is no column "Annotation ID Gloss (LANGUAGE)". '
            "Export the signs from Signbank again."
        )
    recordings = Recordings(videos_folder(path, videos), _video_id)

    def named_videos(row: Row, *languages: str) -> list[Path]:
        kinds = (kind.get(language, "") for kind in (lemmas, glosses) for language in languages)
        words = {folded(row.cells.get(column, "")) for column in kinds}
        return [file for file in recordings[_row_id(row)] if _video_gloss(file) in words]

    order = sorted(glosses, key=lambda one: -sum(bool(named_videos(r, one)) for r in table.rows))
    senses = [*columns["senses"].values(), *columns["keywords"].values()]
    entries = []
    for row in table.rows:
        # A renamed entry can leave a video behind under its old name.
        files = named_videos(row, *order) or recordings[_row_id(row)]
        listed = _as_listed(row, [glosses[language] for language in order], senses)
        entries.append(paired_entry(path, table, listed, files))
    entries = _told_apart(path, entries)
    return Export("Signbank", entries, table.columns, recordings.folder, recordings.files)


def dataset_of(entry: Entry) -> str:
    return normalize("NFKC", entry.notes.get(DATASET, "")).casefold()


def is_signbank_video(file: Path) -> bool:
    """Such as HU/HUIS-A-1954.mp4, whose folder is only the first two letters of its gloss."""
    folder, gloss = folded(unquote(file.parent.name)), _video_gloss(file)
    return len(folder) == 2 and len(gloss) > 2 and gloss.startswith(folder)


def _video_id(stem: str) -> str | None:
    if _OTHER_VIDEO.fullmatch(stem):
        return None
    named = _MAIN_VIDEO.fullmatch(stem)
    return named[2].lstrip("0") if named else f"no id in {stem}"


def _video_gloss(file: Path) -> str:
    named = _MAIN_VIDEO.fullmatch(file.stem)
    return folded(unquote(named[1])) if named else ""


def _row_id(row: Row) -> str:
    """Without the decimals or thousands separator that a spreadsheet may have added."""
    whole = re.sub(r"[.,]0{1,2}$", "", row.cells.get(ID, "").strip())
    return re.sub(r"(?<=\d)[.,\s'](?=\d{3}\b)", "", whole).lstrip("0")


def _as_listed(row: Row, gloss_columns: list[str], sense_columns: list[str]) -> Row:
    cells = {name: cell for name, cell in row.cells.items() if cell not in _NO_CHOICE}
    gloss, *words = [cell for name in gloss_columns if (cell := cells.pop(name, ""))] or [""]
    keywords = [
        word for name in sense_columns for word in _BETWEEN_WORDS.split(cells.get(name, ""))
    ]
    spellings: dict[str, str] = {}
    for word in (gloss, *keywords, *words):
        spellings.setdefault(folded(word.strip()), word.strip())
    _, *also = spellings.values()
    own = {"gloss": gloss, "also": ";".join(also), "id": _row_id(row), ID: _row_id(row)}
    return replace(row, cells=cells | own)


def _told_apart(path: Path, entries: list[Entry]) -> list[Entry]:
    """Each id is a sign of its own, so all but the oldest entry of a gloss get a variant."""
    by_id: dict[str, Entry] = {}
    taken: set[tuple[str, ...]] = set()
    checked = []
    for entry in sorted(entries, key=lambda entry: (len(entry.id), entry.id)):
        first = by_id.setdefault(entry.id, entry)
        if entry.problem:
            checked.append(entry)
        elif not (entry.id.isascii() and entry.id.isdecimal()):
            problem = f"{path}, row {entry.row}: its {ID} is not a whole number. Correct it."
            checked.append(replace(entry, problem=problem))
        elif first is entry:
            checked.append(replace(entry, variant=entry.id) if entry.glosses in taken else entry)
            taken.add(entry.glosses)
        elif replace(entry, row=first.row) != first:
            raise InputError(
                f"{path}: rows {first.row} and {entry.row} differ, but have the same {ID}. "
                "Remove one."
            )
    return sorted(checked, key=lambda entry: entry.row)
