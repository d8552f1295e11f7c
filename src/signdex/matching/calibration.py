"""From similarities to the probability that each sign, or none of them, is the query."""

import math
from dataclasses import dataclass

import numpy as np

from signdex.arrays import Bools, Floats

LEAST_BEST = 0.12
"""The probability that the best sign needs, by itself, to be a close match."""


@dataclass(frozen=True)
class Calibration:
    """A softmax over the signs and one more outcome: that the sign is not in the dictionary.

    The defaults are fitted on held-out signers by `benchmarks.validation`.
    """

    sharpness: float = 15.9
    bar: float = 0.18
    """The similarity at which the only sign of a dictionary is as likely right as not."""
    crowding: float = 1.0
    """How fast the bar rises with the number of signs, since more will be close by chance."""

    def evidence(self, similarity: Floats) -> Floats:
        """The log-odds of each sign against none, from (queries, signs) similarities."""
        crowd = self.crowding * math.log(similarity.shape[-1])
        return self.sharpness * (similarity - self.bar) - crowd


def probabilities(evidence: Floats) -> Floats:
    """(queries, signs) What each row lacks of 1 is the probability of no match."""
    odds = np.exp(np.minimum(evidence, 30))
    return np.asarray(odds / (1 + odds.sum(axis=-1, keepdims=True)))


def has_close_match(chances: Floats) -> Bools:
    """Whether the sign is probably there, and not merely a little like many that are."""
    return np.asarray((chances.sum(axis=-1) > 0.5) & (chances.max(axis=-1) >= LEAST_BEST))
