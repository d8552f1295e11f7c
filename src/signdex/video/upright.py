"""From a decoded picture to the image that a player would show."""

from __future__ import annotations

from fractions import Fraction

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from signdex.arrays import Image


class Upright:
    """Applies pixel aspect, rotation and a size limit, as the video's first picture has them."""

    def __init__(
        self, first: av.VideoFrame, pixel_aspect: Fraction | None, max_side: int | None
    ) -> None:
        self._aspect = float(pixel_aspect or 1)
        width, height = max(1, round(first.width * self._aspect)), first.height
        self.pixels = width * height
        self.scale = max(1.0, max(width, height) / max_side) if max_side else 1.0
        self._width = max(1, round(width / self.scale))
        self._height = max(1, round(height / self.scale))
        self._scaler = VideoReformatter()

        # The display matrix, unlike the angle that PyAV derives from it, tells a flip from a turn.
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5] if matrix else (1, 0, 0, 0, 1)
        self._transposed = abs(b) > abs(a)
        self._steps = [-1 if sign < 0 else 1 for sign in ((b, c) if self._transposed else (d, a))]

    def convert(self, picture: av.VideoFrame) -> Image:
        width, height = self._fitted(picture)
        if picture.interlaced_frame:
            # The two fields were taken at different times: keep one, and stretch it.
            field = self._rgb(picture, width, picture.height)[::2]
            picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(field), "rgb24")
        image = self._rgb(picture, width, height)
        if (width, height) != (self._width, self._height):
            spare = (self._height - height, self._width - width, 0)
            image = np.pad(image, [(room // 2, room - room // 2) for room in spare])
        if self._transposed:
            image = image.transpose(1, 0, 2)
        return np.ascontiguousarray(image[:: self._steps[0], :: self._steps[1]])

    def _fitted(self, picture: av.VideoFrame) -> tuple[int, int]:
        """The size of the first picture, less a border if the video has since changed shape."""
        wider = picture.width * self._aspect / picture.height * self._height / self._width
        if abs(wider - 1) < 0.03:
            return self._width, self._height
        return (
            max(1, round(self._width * min(1, wider))),
            max(1, round(self._height / max(1, wider))),
        )

    def _rgb(self, picture: av.VideoFrame, width: int, height: int) -> Image:
        scaled = self._scaler.reformat(picture, width, height, "rgb24", threads=1)
        return np.asarray(scaled.to_ndarray(), np.uint8)
