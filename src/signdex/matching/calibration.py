"""From similarities to the probability that each sign, or none of them, is the query."""

import json
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from signdex.arrays import Bools, Floats

FITTED = Path(__file__).parents[1] / "data" / "calibration.json"
"""Of every score but the encoder's own. Written by `python -m benchmarks.fit_calibration`."""
NEVER = -100.0
"""The log-odds of a sign that could not be compared."""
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
    depth_sharpness: float = 0.0
    depth_crowding: float = 0.0
    """How both grow with the examples of each sign, which bring right and wrong signs nearer."""
    deepest: float = 1.0
    """The most examples of each sign that it was fitted to. More count as that many."""

    def evidence(self, similarity: Floats, depth: float = 1) -> Floats:
        """The log-odds of each sign against none, from (queries, signs) similarities.

        `depth` is the mean number of examples of a sign.
        """
        deep = math.log(max(min(depth, self.deepest), 1))
        crowd = self.crowding * math.log(similarity.shape[-1]) + self.depth_crowding * deep
        return (self.sharpness + self.depth_sharpness * deep) * (similarity - self.bar) - crowd


@cache
def fitted(name: str) -> Calibration:
    return Calibration(**json.loads(FITTED.read_text("utf-8"))[name])


def nearness(distances: Floats) -> Floats:
    """A similarity from distances of about 1, on which equal ratios are equal steps."""
    return np.asarray(-np.log(distances + 0.02))


def probabilities(evidence: Floats) -> Floats:
    """(queries, signs) What each row lacks of 1 is the probability of no match."""
    odds = np.exp(np.minimum(evidence, 30))
    return np.asarray(odds / (1 + odds.sum(axis=-1, keepdims=True)))


def has_close_match(chances: Floats) -> Bools:
    """Whether the sign is probably there, and not merely a little like many that are."""
    return np.asarray((chances.sum(axis=-1) > 0.5) & (chances.max(axis=-1) >= LEAST_BEST))
