"""A font for glosses in any script."""

from contextlib import suppress

from PIL import ImageFont

FONTS = ("Arial Unicode.ttf", "DejaVuSans.ttf", "segoeui.ttf")
"""One from each kind of system. Pillow's own font has few letters beyond English ones."""

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


def load_font(size: int) -> Font:
    for name in FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)
