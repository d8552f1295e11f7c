"""Spotting with the encoder: the boundary model proposes spans, and the dictionary judges them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from signdex.dictionary import Sign
from signdex.matching.doubts import LONGEST_AT_HEAD, is_fidget
from signdex.matching.learned import LearnedMatcher
from signdex.spotting.boundaries import Boundaries, Proposals, overlaps, windows
from signdex.spotting.habits import likelihoods, usual_durations, words_of
from signdex.spotting.naming import segment_at
from signdex.spotting.results import CANDIDATES, NamedExamples, Progress, TimedSign, unreported
from signdex.support.arrays import Floats, Ints
from signdex.track import Span, Track

REPEAT_GAP = 0.4
"""Seconds. The same sign again within this time may be one sign with a repeated movement."""
_AKIN = 0.02
"""The least score that a span must give its neighbour's sign, to be tried as a part of it."""
SMALL_DICTIONARY = 50
"""With about this few signs, most of what is signed is missing, so a match must be closer."""
_FAMILIARITY, _FAMILIARITY_SPREAD = (-2.0, 1.0), 1.5
"""The range of `_familiarity`, and how far from 0 it is expected to be."""
_KEPT = 12
"""The signs that are remembered for each proposed span, unless more candidates are wanted."""
_MATCH_SECONDS = 2.0
"""A match counts by its length up to this, or two halves would outweigh the whole."""
_LEEWAY, _LENGTH_SPREAD = 1.5, 0.25
"""A sign may last this many times as long as its examples, and beyond it ever less likely."""
_CLOSE, _BEYOND_CLOSE = 3.0, 0.3
"""Log-odds past the first count only by the second. Two signs that are both so near are twins,
and which is nearer says little."""


@dataclass(frozen=True)
class LookUps:
    """What the encoder and the dictionary say of each of some spans."""

    wholeness: Floats
    known: Floats
    """The log-odds that it is some sign of the dictionary."""
    signs: Ints
    evidence: Floats
    """(spans, kept) The signs that it is most like, and the log-odds of each."""

    def odds_of_signs(self, leniency: float) -> tuple[Floats, Floats]:
        """Those of each kept sign, and their total with the other signs' and with no sign's 1."""
        evidence = self.evidence.astype(float) + leniency
        others = np.maximum(np.exp(self.known + leniency) - np.exp(evidence).sum(axis=1), 0)
        odds = np.exp(np.minimum(evidence, _CLOSE + _BEYOND_CLOSE * (evidence - _CLOSE)))
        return odds, 1 + others + odds.sum(axis=1)


@dataclass(frozen=True)
class Lattice:
    """The proposed spans of a Track, with all that is known about each."""

    track: Track
    proposals: Proposals
    looked_up: LookUps


class EmbeddingSpotter:
    def __init__(
        self, matcher: LearnedMatcher, examples: NamedExamples, boundaries: Boundaries
    ) -> None:
        self._examples, self._signs = examples, examples.entries
        self._matcher, self._boundaries = matcher, boundaries
        self._columns = {sign.id: column for column, sign in enumerate(self._signs)}
        self._durations = usual_durations(examples)
        rarity = math.log1p(SMALL_DICTIONARY / examples.sign_count)
        self._priors = (likelihoods(self._signs) - rarity).astype(np.float32)

    def spot(
        self,
        track: Track,
        top: int = CANDIDATES,
        progress: Progress = unreported,
        fineness: float = 0,
    ) -> list[TimedSign]:
        boundaries = self._boundaries.finer(fineness)
        return self.read(self.lattice(track, boundaries, top, progress), boundaries, top)

    def name(self, track: Track, spans: Floats, top: int, progress: Progress) -> list[TimedSign]:
        looked_up = self._look_up(track, spans, top, progress)
        leniency = self._boundaries.constants.leniency + _familiarity(looked_up.evidence)
        odds, totals = looked_up.odds_of_signs(leniency)
        named = []
        for row, span in enumerate(map(Span._make, spans.tolist())):
            scores = self._scores(track, span, looked_up.signs[row], odds[row] / totals[row])
            sure = self._best_gloss(scores) > self._boundaries.constants.least_score
            named.append(TimedSign.ranked(span, scores, self._signs, top, recognised=sure))
        return named

    def unseen(self, track: Track) -> Ints:
        return np.empty(0, np.intp) if self._examples.all_tracked else self._matcher.unembedded

    def lattice(
        self, track: Track, boundaries: Boundaries, top: int, progress: Progress = unreported
    ) -> Lattice:
        proposals = boundaries.propose(track)
        return Lattice(track, proposals, self._look_up(track, proposals.spans, top, progress))

    def read(self, lattice: Lattice, boundaries: Boundaries, top: int) -> list[TimedSign]:
        """Choose the spans, and name each by all the likely spans that are nearly the same."""
        track, proposals, looked_up = lattice.track, lattice.proposals, lattice.looked_up
        constants = boundaries.constants
        listed = np.logaddexp(0, looked_up.known + constants.leniency)
        seconds = np.minimum(np.diff(proposals.spans)[:, 0], _MATCH_SECONDS)
        # Letters resemble many signs, so a match counts for little amid spelling.
        matches = constants.match * seconds * listed * (1 - proposals.spelling)
        matches += constants.whole * looked_up.wholeness
        chosen, odds = boundaries.choose(proposals, np.where(proposals.spelled, 0, matches))
        signed = chosen[~proposals.spelled[chosen]]
        leniency = constants.leniency + _familiarity(looked_up.evidence[signed])
        named, totals = looked_up.odds_of_signs(leniency)
        named *= 1 - proposals.spelling[:, None] * ~proposals.spelled[:, None]

        found, kept = [], max(top, CANDIDATES)
        spans = boundaries.marked(proposals.spans[chosen], track)
        for row, span in zip(chosen.tolist(), spans, strict=True):
            near = proposals.near(proposals.spans[[row]])
            shares = overlaps(proposals.spans[[row]], proposals.spans[near])[0]
            # A sign may match best on a tighter or looser span, but not one that holds a neighbour.
            weights = np.sqrt(odds[near]) * shares * (shares > 0.5)
            votes = named[near] * (weights / (weights @ totals[near]))[:, None]
            scores = self._scores(track, span, looked_up.signs[near], votes)
            spelled = bool(proposals.spelled[row])
            sure = not spelled and self._best_gloss(scores) > constants.least_score
            sure = sure and not _is_fidget(track, span)
            found.append(
                TimedSign.ranked(span, scores, self._signs, kept, recognised=sure, spelled=spelled)
            )
        found = without_repeats(found, partial(self._evidence_for, track))
        return [replace(one, candidates=one.candidates[:top]) for one in found]

    def _look_up(self, track: Track, spans: Floats, top: int, progress: Progress) -> LookUps:
        count, kept = len(spans), min(max(top, _KEPT), len(self._signs))
        wholeness, known = np.zeros((2, count))
        signs, evidence = np.zeros((count, kept), np.int32), np.zeros((count, kept), np.float32)
        for rows in windows(spans[:, 0]):
            table, wholeness[rows] = self._evidence(track, spans[rows])
            best = table.max(axis=1)
            known[rows] = best + np.log(np.exp(table - best[:, None]).sum(axis=1))
            signs[rows] = np.argpartition(-table, kept - 1, axis=1)[:, :kept]
            evidence[rows] = np.take_along_axis(table, signs[rows], axis=1)
            progress(rows.stop / count)
        return LookUps(wholeness, known, signs, evidence)

    def _evidence(self, track: Track, spans: Floats) -> tuple[Floats, Floats]:
        """As search would score each span, but without assuming that the sign is listed."""
        evidence, wholeness = self._matcher.score_spans(track, spans)
        if self._durations is not None:
            excess = np.log(np.maximum(np.diff(spans) / (_LEEWAY * self._durations), 1))
            evidence = evidence - 0.5 * (excess / _LENGTH_SPREAD) ** 2
        return evidence + self._priors, wholeness

    def _best_gloss(self, scores: Floats) -> float:
        """The best sign's score, with those of its variants and others that share a word."""
        best = self._signs[scores.argmax()]
        likely = ((self._signs[index], scores[index]) for index in np.flatnonzero(scores > 0.01))
        return float(sum(score for sign, score in likely if words_of(best) & words_of(sign)))

    def _evidence_for(self, track: Track, spans: Floats, sign: Sign) -> Floats:
        return np.asarray(self._evidence(track, spans)[0][:, self._columns[sign.id]])

    def _scores(self, track: Track, span: Span, signs: Ints, votes: Floats) -> Floats:
        """The sum of each sign's votes. One with no joints gets the score of its path in search."""
        scores = np.bincount(signs.ravel(), votes.ravel(), len(self._signs)).astype(float)
        jointless = self._matcher.unembedded
        if not len(jointless) or not self._examples.all_tracked:
            return scores
        if track.during(span).seen.any(axis=1).sum() < 2:
            return scores
        by_path = self._matcher.score([segment_at(track, span)]).confidence[0, jointless]
        scores *= 1 - by_path.sum()
        scores[jointless] = by_path
        return scores


def _is_fidget(track: Track, span: Span) -> bool:
    """Only a long span can be one, which spares most spans the test."""
    return span.end - span.start > LONGEST_AT_HEAD and is_fidget(segment_at(track, span))


def _familiarity(evidence: Floats) -> float:
    """The log-odds to add to every sign, given those of each span's best matches.

    A close match is less telling in a language of which the dictionary knows nothing else.
    """
    shifts = np.linspace(*_FAMILIARITY, 31)
    fits = np.logaddexp(0, evidence.max(axis=1)[:, None] + shifts) - np.logaddexp(0, shifts)
    return float(shifts[np.argmax(fits.sum(axis=0) - 0.5 * (shifts / _FAMILIARITY_SPREAD) ** 2)])


def without_repeats(
    found: list[TimedSign], evidence_for: Callable[[Floats, Sign], Floats]
) -> list[TimedSign]:
    """Join neighbours that were read alike, if together they match the sign better than apart.

    They are then one sign with a repeated movement, or a compound whose other part is a sign too.
    Otherwise the sign itself was repeated.
    """
    joined = found[:1]
    for one in found[1:]:
        if whole := _as_one(joined[-1], one, evidence_for):
            joined[-1] = whole
        else:
            joined.append(one)
    return joined


def _as_one(
    first: TimedSign, second: TimedSign, evidence_for: Callable[[Floats, Sign], Floats]
) -> TimedSign | None:
    if first.spelled or second.spelled or second.start - first.end > REPEAT_GAP:
        return None
    spans = np.array([(first.start, second.end), first.span, second.span])
    pair = sorted((first, second), key=lambda one: -one.candidates[0].score)
    for part, other in (pair, pair[::-1]):
        sign = part.candidates[0].sign
        repeated = other.candidates[0].sign.id == sign.id
        akin = any(m.sign.id == sign.id and m.score > _AKIN for m in other.candidates[:CANDIDATES])
        if (part.gloss and akin) or (repeated and (part.gloss or other.gloss)):
            together, *apart = evidence_for(spans, sign)
            if together > (np.mean(apart) if repeated else max(apart)):
                return replace(part, start=first.start, end=second.end, gloss=sign.gloss)
            if repeated:
                break
    return None
