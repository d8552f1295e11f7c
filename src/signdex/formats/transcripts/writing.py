"""Choosing a transcript's format, and putting it on the disk."""

from collections.abc import Sequence
from pathlib import Path

from signdex.errors import SigndexError
from signdex.files import atomic_write, check_new
from signdex.formats.transcripts import elan, text
from signdex.formats.transcripts.shape import Transcript

FORMATS = ("eaf", "vtt", "csv", "json")


def format_of(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def check_format(format: str, recordings: int, into: Path | None = None) -> None:
    if format not in FORMATS:
        raise SigndexError(f"there is no format {format!r}. Use .eaf, .vtt, .csv or .json.")
    if into and format != "eaf":
        raise SigndexError(f"a copy of {into} is an ELAN file. Give the output a name in .eaf.")
    if recordings != 1 and format in ("eaf", "vtt") and not into:
        raise SigndexError(f"a .{format} file holds one recording. Write to a folder instead.")


def render(
    transcripts: Sequence[Transcript],
    format: str,
    folder: Path | None = None,
    into: Path | None = None,
) -> bytes:
    """The content of a file that is to lie in `folder`. With `into`, a copy of that ELAN file.

    Without `folder`, as for a download, each `query` is taken for a file that will lie beside it,
    and the disk is not looked at.
    """
    check_format(format, len(transcripts), into)
    if into:
        return elan.to_copy(transcripts, into, folder or into.parent)
    if format == "eaf":
        return elan.to_eaf(transcripts[0], folder)
    if format == "vtt":
        return text.to_vtt(transcripts[0])
    return text.to_csv(transcripts, folder) if format == "csv" else text.to_json(transcripts)


def write_transcripts(
    transcripts: Sequence[Transcript], path: Path, *, into: Path | None = None, force: bool = False
) -> None:
    """In the format that `path` ends in. An existing file is replaced only with `force`."""
    content = render(transcripts, format_of(path), path.parent, into)
    with atomic_write(path) as draft:
        check_new(path, force)
        draft.write_bytes(content)
