"""Painting a Drawing's shapes with Pillow, and a font for glosses in any script."""

from contextlib import suppress

from PIL import Image, ImageDraw, ImageFont

from signdex.figure.shapes import Drawing, Shape

OVERSAMPLING = 3
"""Pillow does not smooth edges, so pictures are painted larger and then reduced."""

FONTS = ("Arial Unicode.ttf", "DejaVuSans.ttf", "segoeui.ttf")
"""One from each kind of system. Pillow's own font has few letters beyond English ones."""

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


class Painter:
    """Paints the frames of one Drawing, `side` pixels square."""

    def __init__(self, drawing: Drawing, side: int) -> None:
        self._drawing = drawing
        self._backdrop = Image.new("RGB", (side * OVERSAMPLING,) * 2, drawing["palette"][0])
        self._paint(self._backdrop, drawing["backdrop"])

    def frame(self, index: int) -> Image.Image:
        picture = self._backdrop.copy()
        self._paint(picture, self._drawing["frames"][index])
        return picture.reduce(OVERSAMPLING)

    def _paint(self, picture: Image.Image, shapes: list[Shape]) -> None:
        canvas = ImageDraw.Draw(picture)
        scale = picture.width / self._drawing["size"]
        for index, width, filled, *numbers in shapes:
            colour = self._drawing["palette"][index]
            pairs = zip(numbers[::2], numbers[1::2], strict=True)
            points = [(x * scale, y * scale) for x, y in pairs]
            if filled:
                canvas.polygon(points, colour)
                points.append(points[0])
            canvas.line(points, colour, round(width * scale))
            for point in points:
                canvas.circle(point, max(width * scale / 2 - 0.5, 0), colour)


def load_font(size: int) -> Font:
    for name in FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)
