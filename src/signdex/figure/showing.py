"""Pictures of a dictionary's signs."""

import re
from collections.abc import Sequence
from itertools import count
from os import PathLike
from pathlib import Path

from signdex.dictionary import Dictionary, DictionaryLike, Sign
from signdex.dictionary.records import tidy
from signdex.errors import SigndexError
from signdex.figure.sheet import Panel, write_sheet
from signdex.files import check_new
from signdex.matching.segment import Segment

MOST_PANELS = 12
_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)
"""Names that Windows keeps for itself, whatever the suffix."""


def show(
    gloss: str,
    dictionary: DictionaryLike = None,
    output: str | PathLike[str] | None = None,
    *,
    force: bool = False,
) -> Path:
    """Write the signs filed under `gloss` side by side, and return the file's path.

    `output` is a .gif or a .png. Without it, a new GIF in the current folder is named by the gloss.
    An existing file is replaced only with `force`.
    """
    dictionary = Dictionary.open(dictionary)
    signs = dictionary.called(gloss)
    panels = [panel for sign in signs if (panel := _panel(dictionary, sign, sign.label)).segment]
    if not panels:
        links = [link for sign in signs for link in sign.links]
        remedy = f"Watch it at {links[0]}" if links else "Add a recording of it."
        raise SigndexError(f"the dictionary holds no animation of {tidy(gloss)!r}. {remedy}")
    path = _unused_name(gloss) if output is None else Path(output)
    check_new(path, force)
    write_sheet(panels[:MOST_PANELS], path)
    return path


def write_picture(
    dictionary: DictionaryLike, signs: Sequence[Sign], path: Path, *, force: bool = False
) -> None:
    """Write the first of some ranked signs, such as a search's matches, as a .gif or a .png."""
    dictionary = Dictionary.open(dictionary)
    check_new(path, force)
    ranked = enumerate(signs[:MOST_PANELS], start=1)
    write_sheet([_panel(dictionary, sign, f"{rank}. {sign.label}") for rank, sign in ranked], path)


def motion_of(dictionary: Dictionary, sign: int) -> Segment | None:
    """The example to draw a sign from: its first with finger joints, or else with a Track."""
    fallback = None
    for _, segment in dictionary.segments(example.id for example in dictionary.examples_of(sign)):
        if segment.track.during(segment.span).has_joints:
            return segment
        fallback = fallback or segment
    return fallback


def _panel(dictionary: Dictionary, sign: Sign, title: str) -> Panel:
    also = f"also: {', '.join(sign.also)}" if sign.also else ""
    return Panel(title, also, motion_of(dictionary, sign.id))


def _unused_name(gloss: str) -> Path:
    stem = re.sub(r"\W+", "-", tidy(gloss))[:50].strip("-") or "sign"
    if _DEVICES.fullmatch(stem):
        stem += "-sign"
    names = (Path(f"{stem}-{number}.gif" if number > 1 else f"{stem}.gif") for number in count(1))
    return next(name for name in names if not (name.exists() or name.is_symlink()))
