"""The latest frames of a query, kept in memory so that its hands can be corrected."""

from collections import deque
from collections.abc import Sequence
from typing import overload

import cv2
import numpy as np

from signdex.video import Frame


class FrameBuffer(Sequence[Frame]):
    """Frames held as JPEG. Past `max_bytes`, the oldest go. Nothing is written to disk."""

    def __init__(self, max_bytes: int = 64_000_000) -> None:
        self._room = max_bytes
        self._frames: deque[tuple[float, bytes, float]] = deque()

    def append(self, frame: Frame) -> None:
        image = cv2.cvtColor(frame.image, cv2.COLOR_RGB2BGR)
        jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()
        self._frames.append((frame.time, jpeg, frame.scale))
        self._room -= len(jpeg)
        while self._room < 0 and self._frames:
            self._room += len(self._frames.popleft()[1])

    def jpeg(self, index: int) -> bytes:
        return self._frames[index][1]

    def __len__(self) -> int:
        return len(self._frames)

    @overload
    def __getitem__(self, index: int) -> Frame: ...
    @overload
    def __getitem__(self, index: slice) -> list[Frame]: ...
    def __getitem__(self, index: int | slice) -> Frame | list[Frame]:
        if isinstance(index, slice):
            return [self[one] for one in range(len(self))[index]]
        time, jpeg, scale = self._frames[index]
        image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)
        return Frame(time, np.asarray(image, np.uint8), scale)
