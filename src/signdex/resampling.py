"""Reading and smoothing arrays that have a row for each frame."""

import numpy as np

from signdex.arrays import Floats


def resampled(values: Floats, times: Floats, wanted: Floats) -> Floats:
    """The rows at the `wanted` times, by straight lines between rows, with the ends held."""
    at = np.interp(wanted, times, np.arange(len(times)))
    before, after = values[at.astype(np.intp)], values[np.ceil(at).astype(np.intp)]
    share = (at % 1).astype(values.dtype).reshape(-1, *[1] * (values.ndim - 1))
    return np.asarray(before + share * (after - before))


def smoothed(values: Floats, spread: float) -> Floats:
    """A Gaussian blur over the rows, whose standard deviation is `spread` rows."""
    rows = np.arange(len(values), dtype=values.dtype)
    kernel = np.exp(-0.5 * ((rows[:, None] - rows) / spread) ** 2)
    kernel /= kernel.sum(axis=1, keepdims=True)
    return np.asarray(kernel @ values.reshape(len(values), -1)).reshape(values.shape)
