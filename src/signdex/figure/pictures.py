"""Pictures of a dictionary's signs: captioned figures side by side, as a GIF or a PNG."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from os import PathLike
from pathlib import Path

from PIL import Image, ImageDraw

from signdex.dictionary import Dictionary, DictionaryLike, Sign
from signdex.dictionary.records import tidy
from signdex.errors import SigndexError
from signdex.figure.drawing import RATE, draw_figure
from signdex.figure.motions import motion_of
from signdex.figure.painting import Font, Painter, load_font
from signdex.figure.shapes import PALETTE, Colour
from signdex.matching.segment import Segment
from signdex.support.writing import atomic_write, check_new

MOST_PANELS = 12
_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)
"""Names that Windows keeps for itself, whatever the suffix."""

SIDE, CAPTION, GAP, COLUMNS = 320, 52, 4, 4
HOLD_MILLISECONDS = 500
"""At each end, so that the first and last handshapes can be read."""
MOST_FRAMES = 150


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


def _panel(dictionary: Dictionary, sign: Sign, title: str) -> Panel:
    also = f"also: {', '.join(sign.also)}" if sign.also else ""
    return Panel(title, also, motion_of(dictionary, sign.id))


def _unused_name(gloss: str) -> Path:
    stem = re.sub(r"\W+", "-", tidy(gloss))[:50].strip("-") or "sign"
    if _DEVICES.fullmatch(stem):
        stem += "-sign"
    names = (Path(f"{stem}-{number}.gif" if number > 1 else f"{stem}.gif") for number in count(1))
    return next(name for name in names if not (name.exists() or name.is_symlink()))


@dataclass(frozen=True)
class Panel:
    title: str
    subtitle: str
    segment: Segment | None


def check_picture_name(path: Path) -> None:
    if path.suffix.lower() not in (".gif", ".png"):
        raise SigndexError(
            f"{path}: a picture's name must end in .gif, for an animation, or .png, for a still."
        )


def write_sheet(panels: Sequence[Panel], path: Path) -> None:
    check_picture_name(path)
    still = path.suffix.lower() == ".png"
    sheet = _captioned(panels)
    films = {
        _corner(place): _film(panel.segment, still=still)
        for place, panel in enumerate(panels)
        if panel.segment
    }
    frames = []
    for frame in range(max(map(len, films.values()), default=1)):
        for corner, film in films.items():
            sheet.paste(film[min(frame, len(film) - 1)], corner)
        frames.append(sheet.copy())
    with atomic_write(path) as draft:
        if still:
            sheet.save(draft, "PNG")
        else:
            _save_gif(frames, draft)


def _film(segment: Segment, *, still: bool) -> list[Image.Image]:
    drawing = draw_figure(segment.track, segment.span, trails=still)
    painter, count = Painter(drawing, SIDE), len(drawing["frames"])
    shown = [2 * count // 3] if still else range(0, count, count // MOST_FRAMES + 1)
    return [painter.frame(index) for index in shown]


def _save_gif(frames: list[Image.Image], path: Path) -> None:
    # One palette for all frames keeps colours from flickering, and the file small.
    palette = frames[len(frames) // 2].quantize(255)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [round(1000 / RATE)] * len(frames)
    durations[0] = durations[-1] = HOLD_MILLISECONDS
    timing = durations if rest else HOLD_MILLISECONDS
    first.save(path, "GIF", save_all=True, append_images=rest, duration=timing, loop=0)


def _captioned(panels: Sequence[Panel]) -> Image.Image:
    width = min(len(panels), COLUMNS) * (SIDE + GAP) - GAP
    sheet = Image.new("RGB", (width, _corner(len(panels) - 1)[1] + SIDE + CAPTION), "white")
    canvas = ImageDraw.Draw(sheet)
    large, small = load_font(19), load_font(14)
    for place, panel in enumerate(panels):
        left, top = _corner(place)
        canvas.rectangle((left, top, left + SIDE - 1, top + SIDE - 1), PALETTE[Colour.BACKGROUND])
        lines = [
            (panel.title, SIDE + 16, large, Colour.INK),
            (panel.subtitle, SIDE + 38, small, Colour.HAIR),
            ("" if panel.segment else "no animation", SIDE // 2, large, Colour.HAIR),
        ]
        for text, depth, font, colour in lines:
            centre = (left + SIDE // 2, top + depth)
            canvas.text(centre, _fitted(text, font), PALETTE[colour], font, anchor="mm")
    return sheet


def _corner(place: int) -> tuple[int, int]:
    row, column = divmod(place, COLUMNS)
    return column * (SIDE + GAP), row * (SIDE + CAPTION)


def _fitted(text: str, font: Font) -> str:
    text = " ".join(text.split())[:100]
    while font.getlength(text) > SIDE - 12:
        text = text[:-2] + "…"
    return text
