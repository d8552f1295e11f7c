from itertools import product

import numpy as np
import pytest

from signdex.tracking.tracker import best_swaps


@pytest.mark.parametrize("frames", range(1, 9))
def test_no_other_choice_gains_more(frames):
    choices = np.array(list(product([False, True], repeat=frames)))
    for seed in range(10):
        random = np.random.default_rng(seed)
        gains, costs = random.normal(size=frames), random.normal(0.5, 1, frames - 1)
        worth = choices @ gains - np.diff(choices) @ costs
        np.testing.assert_array_equal(best_swaps(gains, costs), choices[worth.argmax()])
