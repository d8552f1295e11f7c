"""What other collections export: Signbank's CSV, WLASL's JSON and ASL Citizen's CSV."""

from pathlib import Path

from signdex.formats import lists
from signdex.formats.exports import citizen, signbank, wlasl
from signdex.formats.exports.export import Export
from signdex.formats.table import has_header

__all__ = ["Export", "read_export"]


def read_export(path: Path, videos: Path | None) -> Export | None:
    """None for any other file, and for a table that is a list as it stands."""
    if path.suffix.lower() == ".json":
        return wlasl.read_wlasl(path, videos)
    if has_header(path, lists.LAYOUT):
        return None
    if has_header(path, signbank.LAYOUT):
        return signbank.read_signbank(path, videos)
    if has_header(path, citizen.LAYOUT):
        return citizen.read_citizen(path, videos)
    return None
