"""Captioned figures side by side, as an animated GIF or a still PNG."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw

from signdex.errors import SigndexError
from signdex.figure.drawing import RATE, draw_figure
from signdex.figure.fonts import Font, load_font
from signdex.figure.painting import Painter
from signdex.figure.shapes import PALETTE, Colour
from signdex.files import atomic_write
from signdex.matching.segment import Segment

SIDE, CAPTION, GAP, COLUMNS = 320, 52, 4, 4
HOLD_MILLISECONDS = 500
"""At each end, so that the first and last handshapes can be read."""
MOST_FRAMES = 150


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
