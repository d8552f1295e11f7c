"""Cutting crops with OpenCV, and running the models with LiteRT."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from signdex.support.arrays import Floats, Image
from signdex.tracking.models import runnable_models

_loading = threading.Lock()
_contents = cache(runnable_models)


def warp(image: Image, matrix: Floats, side: int, *, black: bool) -> Image:
    """A square whose pixel (x, y) is that of `image` at `matrix` @ (x, y, 1), interpolated.

    Beyond the image it is `black`, or else repeats the edge.
    """
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    border = cv2.BORDER_CONSTANT if black else cv2.BORDER_REPLICATE
    patch = cv2.warpAffine(image, matrix, (side, side), flags=flags, borderMode=border)
    return np.asarray(patch, np.uint8)


class Model:
    """It serves one thread, and looks at squares of `side` pixels."""

    def __init__(self, name: str) -> None:
        with _loading:
            content = _contents()[name]
            with _quiet():
                self._interpreter = Interpreter(model_content=content, num_threads=1)
                self._interpreter.allocate_tensors()
        (source,) = self._interpreter.get_input_details()
        self._input = self._interpreter.tensor(source["index"])
        self.side = int(source["shape"][1])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def run(self, patch: Image, scale: float, low: float) -> list[Floats]:
        """The outputs for `patch * scale + low`."""
        np.multiply(patch, np.float32(scale), out=self._input()[0])
        if low:
            self._input()[0] += low
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index) for index in self._outputs]


@contextmanager
def _quiet() -> Iterator[None]:
    """LiteRT announces its delegate on standard error, and has no setting to stop it."""
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
