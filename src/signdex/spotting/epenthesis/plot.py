"""H over time with the dropped frames marked: the paper's figure 12, for any Track."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from signdex.errors import SigndexError
from signdex.figure.painting import load_font
from signdex.spotting.epenthesis.detector import T1, T2, detect
from signdex.spotting.results import TimedSign
from signdex.support.writing import atomic_write
from signdex.track import Track

HEIGHT, MARGIN, TOP, BOTTOM = 840, 150, 130, 730
"""Pixels at twice the final size, since lines are smoothed by shrinking."""
WIDTHS, PIXELS_PER_TICK = (1800, 24000), 8
INK, CURVE, DROPPED, LIMIT = "#222222", "#0b5cad", "#dddddd", "#a63d00"


def check_plot_name(path: Path) -> None:
    if path.suffix.lower() != ".png":
        raise SigndexError(f"{path}: a plot is a PNG picture. Give a name that ends in .png.")


def write_height_plot(
    track: Track, path: Path, signs: Iterable[TimedSign] = (), title: str = ""
) -> None:
    """The curve is the epenthesis detector's. `signs`, from any spotter, are named above it."""
    check_plot_name(path)
    profile, kept = detect(track)
    width = int(np.clip(PIXELS_PER_TICK * len(profile.times), *WIDTHS))
    start, end = track.times[0], max(track.times[-1], track.times[0] + 1e-3)
    tallest = 1.05 * max(float(profile.height.max()), 1.2 * T2)

    def x(time: float) -> float:
        return float(np.interp(time, [start, end], [MARGIN, width - MARGIN]))

    def y(height: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * height / tallest

    picture = Image.new("RGB", (width, HEIGHT), "white")
    draw, font = ImageDraw.Draw(picture), load_font(26)

    def text(at: tuple[float, float], words: str, anchor: str, colour: str = INK) -> None:
        draw.text(at, " ".join(words.split()), colour, font, anchor)

    draw.rectangle((x(start), TOP, x(end), BOTTOM), DROPPED)
    for span in kept:
        draw.rectangle((x(span.start), TOP, x(span.end), BOTTOM), "white")
    for name, limit in (("T1", T1), ("T2", T2)):
        draw.line((x(start), y(limit), x(end), y(limit)), LIMIT, 2)
        text((x(end) + 12, y(limit)), f"{name} = {limit:g}", "lm", LIMIT)
    curve = zip(profile.times.tolist(), profile.height.tolist(), strict=True)
    draw.line([(x(time), y(height)) for time, height in curve], CURVE, 5, "curve")
    draw.rectangle((x(start), TOP, x(end), BOTTOM), outline=INK, width=2)
    for time in _marks(start, end, width // 200):
        draw.line((x(time), BOTTOM, x(time), BOTTOM + 10), INK, 2)
        text((x(time), BOTTOM + 16), f"{time:g}", "mt")
    for height in _marks(0, tallest, 6):
        text((MARGIN - 12, y(height)), f"{height:g}", "rm")
    for sign in signs:
        draw.line((x(sign.start) + 2, TOP - 12, x(sign.end) - 2, TOP - 12), INK, 4)
        text((x((sign.start + sign.end) / 2), TOP - 24), sign.gloss or "?", "ms")
    text((MARGIN, 40), title, "lm")
    text((width - MARGIN, 40), "H of the hand's path. Grey frames are dropped.", "rm")
    text((30, (TOP + BOTTOM) / 2), "H", "lm")
    text((width / 2, HEIGHT - 35), "seconds" if track.timed else "frames", "mm")
    with atomic_write(path) as draft:
        picture.reduce(2).save(draft, "PNG")


def _marks(low: float, high: float, most: int) -> list[float]:
    """At most about `most` round numbers in a range."""
    least = (high - low) / most
    steps = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10])
    step = float(steps[steps >= least][0])
    return [step * mark for mark in range(int(np.ceil(low / step)), int(high // step) + 1)]
