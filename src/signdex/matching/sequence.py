"""Whether a query holds several signs, and where each of them is.

This only has to notice a sentence and offer its parts. `signdex.spotting` transcribes.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from signdex.matching.doubts import is_fidget
from signdex.matching.learned import LearnedMatcher, shipped_encoder
from signdex.matching.learned.motion import CONTEXT
from signdex.matching.matcher import Matcher
from signdex.matching.segment import Hands, Segment
from signdex.matching.span import find_segment, sign_bouts
from signdex.support.arrays import Floats
from signdex.support.sequences import best_sequence
from signdex.track import Span, Track

SAME_SIGN = 0.5
"""The similarity above which two stretches of one recording show one sign. One signer's
different signs reach it in under one pair in a hundred."""
MOST_SIGNS = 50
SHORTEST_SENTENCE = 1.8
"""Seconds. A shorter bout is one sign, though it may be a compound."""
CONVINCING = (SHORTEST_SENTENCE, 4.5), (0.2, 0.5)
"""By a bout's seconds, the score at which it is one sign of the dictionary, however it divides."""
WHOLE, LONGEST_WHOLE = 2.0, 3.0
"""Half that score will do if the encoder gives the bout these log-odds of being one sign. It cannot
judge that for a bout of more seconds than the second."""
LONG_BOUT = 2.3
"""Seconds. A longer one may match as a whole merely because one of its signs does."""
STEP, SHORTEST, LONGEST, WINDOW = 0.2, 2, 10, 40
"""Seconds between possible cuts, then in such steps: a sign's length, and how many are read."""
MATCH_WEIGHT = 0.5


def find_signs(matcher: Matcher, query: Segment, score: float) -> list[Segment]:
    """The first `MOST_SIGNS` signs of a query that holds several different ones, or else none.

    `score` is that of the best match for the query's own span.
    """
    track = query.track
    if not ((query.span_found or query.open_ended) and track.timed):
        return []
    bouts = [query.span] if query.open_ended else sign_bouts(track, query.span)
    if len(bouts) == 1 and np.ptp(query.span) < SHORTEST_SENTENCE:
        return []

    def spans() -> Iterator[Span]:
        for bout in bouts:
            if bout != query.span and is_fidget(_cut(track, bout)):
                continue
            if np.ptp(bout) < SHORTEST_SENTENCE or not (
                isinstance(matcher, LearnedMatcher) and matcher.embeds(track)
            ):
                yield bout
            elif bout == query.span:
                yield from _divided(matcher, track, bout, score)
            else:
                best = float(matcher.score([_cut(track, bout)]).confidence.max())
                yield from _divided(matcher, track, bout, best)

    hands = query.hands if query.hands_given else None
    signs = [_cut(track, span, hands) for span in islice(spans(), MOST_SIGNS)]
    return signs if len(signs) > 1 and _differ(matcher, signs) else []


def _cut(track: Track, span: Span, hands: Hands | None = None) -> Segment:
    near = track.during(span.widened(CONTEXT))
    return find_segment(near, start=span.start, end=span.end, hands=hands)


def _differ(matcher: Matcher, signs: list[Segment]) -> bool:
    """Whether these are more than one sign made again, as dictionary videos often do."""
    if not signs[0].track.has_joints:
        return len(set(matcher.score(signs).similarity.argmax(axis=1).tolist())) > 1
    embeddings = np.stack([shipped_encoder().embed(sign) for sign in signs])
    return bool((embeddings @ embeddings.T).min(axis=1).max() < SAME_SIGN)


def _divided(matcher: LearnedMatcher, track: Track, bout: Span, score: float) -> Iterator[Span]:
    """The signs of a long bout, given the score of its best match as a whole."""
    seconds = bout.end - bout.start
    cuts = np.linspace(*bout, int(seconds / STEP) + 2)
    if len(cuts) <= WINDOW + 1:
        (evidence,), (wholeness,) = matcher.score_spans(track, np.array([bout]))
        looks_whole = wholeness > WHOLE and seconds < LONGEST_WHOLE
        if score >= np.interp(seconds, *CONVINCING) / (2 if looks_whole else 1):
            spans = _best_spans(matcher, track, cuts) if seconds > LONG_BOUT else []
            yield from spans if _outmatch(matcher, track, spans, evidence.max()) else [bout]
            return
    while len(cuts) > WINDOW + 1:
        # The signs near the window's end may be cut off, so they are read again with the next.
        settled = cuts[WINDOW - LONGEST]
        spans = [one for one in _best_spans(matcher, track, cuts[:WINDOW]) if one.start < settled]
        yield from spans
        cuts = cuts[cuts >= max([settled, *(span.end for span in spans)])]
    yield from _best_spans(matcher, track, cuts)


def _outmatch(matcher: LearnedMatcher, track: Track, spans: list[Span], whole: float) -> bool:
    """Whether two of the spans are different signs, each with higher log-odds than `whole`."""
    if len(spans) < 2:
        return False
    evidence, _ = matcher.score_spans(track, np.array(spans))
    surer = evidence[evidence.max(axis=1) > max(whole, 0) + 1]
    return len(np.unique(surer.argmax(axis=1))) > 1


def _best_spans(matcher: LearnedMatcher, track: Track, cuts: Floats) -> list[Span]:
    """The sequence of spans that look most like whole signs, and most like the dictionary's."""
    hands = np.searchsorted(track.times[track.seen.any(axis=1)], cuts)
    pairs = [
        (first, last)
        for last in range(len(cuts))
        for first in range(max(0, last - LONGEST), last - SHORTEST + 1)
        if hands[last] - hands[first] > 2
    ]
    if not pairs:
        return []
    spans = cuts[np.array(pairs)]
    evidence, wholeness = matcher.score_spans(track, spans)
    seconds = np.minimum(spans[:, 1] - spans[:, 0], 1.5)
    known = np.logaddexp(0, np.logaddexp.reduce(evidence, axis=1) + 1)
    gains = wholeness * np.sqrt(seconds) + MATCH_WEIGHT * seconds * known
    return [Span(*span) for span in spans[best_sequence(spans, gains)].tolist()]
