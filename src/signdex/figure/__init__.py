"""An animated figure of any Track, as shapes that Pillow or a canvas can paint."""

from signdex.figure.drawing import draw_figure
from signdex.figure.shapes import Drawing

__all__ = ["Drawing", "draw_figure"]
