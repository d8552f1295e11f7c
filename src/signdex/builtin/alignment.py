"""Dynamic time warping of one take onto the sign in another."""

import numpy as np
from numba import njit

from signdex.arrays import Floats, Ints
from signdex.builtin.takes import BLOCKS, Take

SECOND_HAND = 0.6
"""Its weight beside the dominant hand."""
UNSEEN_COST, UNSEEN_WEIGHT = 1.7, 0.03
"""What a pair of frames costs, and counts for, when no hand was seen in both."""
STEP_COSTS = np.array([0.3, 0.0, 0.15, 0.5])
"""Of advancing by 0 to 3 frames while the reference advances by one."""
SKIP_COST = 0.45
"""For each frame of the take's sign that is left out at either end."""
OTHER_HANDEDNESS = 0.25
"""Added between a one-handed take and a two-handed one."""


def align(reference: Take, take: Take) -> tuple[float, Ints]:
    """The mean cost, and the frame of `take` that goes with each frame of the reference's sign."""
    sign = reference.sign
    costs = _costs(reference.features[sign], reference.trust[sign], take.features, take.trust)
    cost, frames = _warp(costs, take.first, take.last)
    return float(cost), frames


def distance(one: Take, other: Take) -> float:
    """How unlike two takes are: 1 to 2 for one sign, and about 3 for unrelated ones."""
    there, back = align(one, other)[0], align(other, one)[0]
    # The lesser counts more, since one take often holds a repeat or a stray movement.
    cost = 0.7 * min(there, back) + 0.3 * max(there, back)
    return cost + OTHER_HANDEDNESS * (one.two_handed != other.two_handed)


@njit(cache=True, fastmath=True)  # type: ignore[untyped-decorator]
def _costs(ours: Floats, our_trust: Floats, theirs: Floats, their_trust: Floats) -> Floats:
    costs = np.empty((len(ours), len(theirs)))
    for row in range(len(ours)):
        for column in range(len(theirs)):
            total, weights = UNSEEN_COST * UNSEEN_WEIGHT, UNSEEN_WEIGHT
            for hand in range(2):
                weight = our_trust[row, hand] * their_trust[column, hand]
                if weight > 0:
                    weight *= SECOND_HAND if hand else 1.0
                    weights += weight
                    for block in range(len(BLOCKS) - 1):
                        squares = np.float32(0)
                        for at in range(BLOCKS[block], BLOCKS[block + 1]):
                            squares += (ours[row, hand, at] - theirs[column, hand, at]) ** 2
                        total += weight * np.sqrt(squares)
            costs[row, column] = total / weights
    return costs


@njit(cache=True)  # type: ignore[untyped-decorator]
def _warp(costs: Floats, first: int, last: int) -> tuple[float, Ints]:
    rows, columns = costs.shape
    # The ends of a span are the likeliest to be a rise or a return, and so count least.
    weights = 0.3 + np.sin(np.pi * (np.arange(rows) + 0.5) / rows)
    weights /= weights.mean()
    skip = SKIP_COST * rows / (last - first + 1)
    totals = np.empty((rows, columns))
    steps = np.zeros((rows, columns), np.int64)
    totals[0] = weights[0] * costs[0] + skip * np.maximum(np.arange(columns) - first, 0)
    for row in range(1, rows):
        for column in range(columns):
            best = np.inf
            for step in range(min(len(STEP_COSTS), column + 1)):
                total = totals[row - 1, column - step] + STEP_COSTS[step]
                if total < best:
                    best, steps[row, column] = total, step
            totals[row, column] = best + weights[row] * costs[row, column]
    ends = totals[-1] + skip * np.maximum(last - np.arange(columns), 0)
    frames = np.empty(rows, np.int64)
    frames[-1] = ends.argmin()
    for row in range(rows - 1, 0, -1):
        frames[row - 1] = frames[row] - steps[row, frames[row]]
    return ends.min() / rows, frames
