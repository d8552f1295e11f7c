"""What `native` does, in a browser. `signdex_host` is the page's `js/device/host.js`."""

import numpy as np
import signdex_host as host

from signdex.support.arrays import Floats, Image


def warp(image: Image, matrix: Floats, side: int, *, black: bool) -> Image:
    patch = np.empty((side, side, 3), np.uint8)
    host.warp(image, patch, black, *matrix.ravel().tolist())
    return patch


class Model:
    def __init__(self, name: str) -> None:
        self._model = host.model(name)
        self.side = int(self._model.side)
        self._shapes = self._model.shapes.to_py()

    def run(self, patch: Image, scale: float, low: float) -> list[Floats]:
        outputs: list[Floats] = [np.empty(shape, np.float32) for shape in self._shapes]
        self._model.run(patch, scale, low, *outputs)
        return outputs
