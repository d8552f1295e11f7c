"""Scoring a query that can be read in several ways, such as with or without an opening stretch."""

from dataclasses import replace

import numpy as np

from signdex.matching.matcher import LEAST_BEST, Matcher, Scores
from signdex.matching.segment import Segment

RIVAL_PRIOR = 0.15
"""How likely a rival reading is beside the first, before the dictionary is asked."""
ELSEWHERE = 0.25
"""The fixed weight of a rival from another stretch. It may be the end of the previous word, which
the dictionary has too, so a good match is no evidence that it was meant."""


def score_query(matcher: Matcher, query: Segment) -> tuple[Segment, Scores]:
    """The reading that fits the dictionary best, and one row of scores for all the readings.

    Each reading of the same stretch counts by its prior, and by its odds of being a known sign.
    """
    readings = [query, *query.rivals]
    scores = matcher.score(readings)
    if not query.rivals:
        return query, scores
    start, end = query.span
    elsewhere = np.array([one.span.end < start or one.span.start > end for one in readings])
    priors = np.array([1, *[RIVAL_PRIOR] * len(query.rivals)]) * ~elsewhere
    shares = priors / np.maximum(1 - scores.confidence.sum(axis=1), 1e-3)
    best = int((shares * scores.confidence.max(axis=1)).argmax())
    shares = shares / shares.sum() + ELSEWHERE * elsewhere
    shares /= shares.sum()
    confidence = (shares @ scores.confidence)[None]
    # The best reading's similarities keep their unit, and go to the signs in the joint order.
    order = np.lexsort((scores.similarity[best], confidence[0]))
    similarity = np.sort(scores.similarity[best])[order.argsort()][None]
    supported = (shares * ~elsewhere) @ scores.confidence[:, order[-1]] >= confidence.max() / 2
    confident = scores.confident[[best]] & supported & (confidence.max() >= LEAST_BEST)
    joint = replace(scores, similarity=similarity, confidence=confidence, confident=confident)
    return readings[best], joint
