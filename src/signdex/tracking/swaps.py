"""Choosing, with hindsight, the frames in which two hands have each other's names."""

import math

import numpy as np

from signdex.arrays import Bools, Floats


def best_swaps(gains: Floats, costs: Floats) -> Bools:
    """The frames to swap for the most gain, by Viterbi's algorithm over two states.

    `gains` (frames,) is what swapping each frame is worth. `costs` (frames - 1,) is paid wherever
    one frame is swapped and the next is not, or the reverse. Either may be negative.
    """
    leads = gains.astype(np.float64)  # Of the best history that ends swapped, over the other.
    for frame, cost in enumerate(costs.tolist()):
        leads[frame + 1] += math.copysign(1, cost) * min(max(leads[frame], -abs(cost)), abs(cost))

    swapped = leads > 0
    for frame in reversed(range(len(costs))):
        if abs(leads[frame]) <= abs(costs[frame]):
            swapped[frame] = swapped[frame + 1] != (costs[frame] < 0)
    return swapped
