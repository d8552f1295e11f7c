"""Lines through points."""

import numpy as np

from signdex.arrays import Floats
from signdex.resampling import resampled


def travelled(points: Floats) -> Floats:
    """The distance along (points, 2) from the first to each."""
    return np.asarray(np.append(0, np.hypot(*np.diff(points, axis=0).T).cumsum()))


def along_path(points: Floats, count: int) -> Floats:
    """`count` evenly spaced points, from the first of (points, 2) to the last."""
    distances = travelled(points)
    return resampled(points, distances, np.linspace(0, distances[-1], count))
