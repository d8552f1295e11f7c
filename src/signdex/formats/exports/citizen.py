"""ASL Citizen's CSV files, which lie in `splits/`, beside `videos/`."""

from dataclasses import replace
from pathlib import Path, PureWindowsPath

from signdex.formats.exports.export import Export, Recordings, paired_entry, videos_folder
from signdex.formats.reading import folded
from signdex.formats.table import Layout, read_table

SIGNER, FILE, GLOSS = "Participant ID", "Video file", "Gloss"
LAYOUT = Layout(
    text=(SIGNER, FILE, GLOSS, "ASL-LEX Code"),
    numeric=(),
    required=((FILE,), (GLOSS,)),
    aliases={},
    advice=f'It needs the columns "{FILE}" and "{GLOSS}".',
)


def read_citizen(path: Path, videos: Path | None) -> Export:
    table = read_table(path, LAYOUT)
    usual = (path.parent / "videos", path.resolve().parent.parent / "videos")
    recordings = Recordings(videos_folder(path, videos, *usual))
    entries = []
    for row in table.rows:
        cells = dict(row.cells)
        files = recordings[folded(PureWindowsPath(cells.pop(FILE, "").strip()).stem)]
        cells |= {"gloss": cells.pop(GLOSS, ""), "signer": cells.pop(SIGNER, "")}
        entries.append(paired_entry(path, table, replace(row, cells=cells), files))
    return Export("ASL Citizen", entries, table.columns, recordings.folder, recordings.files)
