"""Spotting with the encoder: the boundary model proposes spans, and the dictionary judges them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from signdex.data import read_constants
from signdex.dictionary import Sign
from signdex.matching.learned import LearnedMatcher
from signdex.matching.matcher import probabilities
from signdex.spotting.boundaries import Proposals, propose, windows
from signdex.spotting.decoding import best_sequence
from signdex.spotting.results import CANDIDATES, Progress, TimedSign, unreported
from signdex.support.arrays import Floats, Ints
from signdex.track import Span, Track

REPEAT_GAP = 0.4
"""Seconds. The same sign again within this time is one sign with a repeated movement."""
LEAST_SCORE = 0.45
"""A sign whose best candidate scores less gets no gloss."""
SMALL_DICTIONARY = 50
"""With about this few signs, most of what is signed is missing, so a match must be closer."""
_MATCH_SECONDS = 0.25, 1.5
"""A match counts by its length within this range, or two halves would outweigh the whole."""


@dataclass(frozen=True)
class Constants:
    """A span's gain is `edges` plus the weighted terms. `signdex.training.spotting` fits them."""

    inside: float
    whole: float
    """The weight of the encoder's log-odds that the span is one whole sign."""
    match: float
    """The weight of the log-odds that it is some sign of the dictionary, for each second."""
    per_sign: float
    leniency: float
    """The log-odds added to every sign, since signs in sentences match less well than alone."""

    @classmethod
    def shipped(cls) -> "Constants":
        return cls(**read_constants("spotting"))


@dataclass(frozen=True)
class Lattice:
    """The proposed spans of a Track, with all that is known about each."""

    proposals: Proposals
    wholeness: Floats
    known: Floats
    """The log-odds that it is some sign of the dictionary."""

    def best_rows(self, constants: Constants) -> Ints:
        """The proposals that make the best reading, in order."""
        proposals = self.proposals
        seconds = np.clip(np.diff(proposals.spans)[:, 0], *_MATCH_SECONDS)
        match = seconds * np.logaddexp(0, self.known + constants.leniency)
        gains = proposals.edges + constants.inside * proposals.inside + constants.per_sign
        gains += constants.whole * self.wholeness + constants.match * match
        return best_sequence(proposals.nodes, gains)


class EmbeddingSpotter:
    def __init__(self, matcher: LearnedMatcher, signs: Sequence[Sign]) -> None:
        self._signs = signs
        self._matcher = matcher

    def spot(
        self, track: Track, top: int = CANDIDATES, progress: Progress = unreported
    ) -> list[TimedSign]:
        lattice, constants = self.lattice(track, progress), Constants.shipped()
        spans = lattice.proposals.spans[lattice.best_rows(constants)]
        # Scoring the chosen spans again saves keeping every sign's score for every proposal.
        scored = (self.score(track, spans[rows]) for rows in windows(spans[:, 0]))
        return self.read_signs(spans, (row for rows, _ in scored for row in rows), top, constants)

    def unseen(self, track: Track) -> Ints:
        return self._matcher.unembedded

    def score(self, track: Track, spans: Floats) -> tuple[Floats, Floats]:
        """As search would score each span, but without assuming that the sign is listed."""
        evidence, wholeness = self._matcher.score_spans(track, spans)
        return evidence - math.log1p(SMALL_DICTIONARY / evidence.shape[1]), wholeness

    def lattice(self, track: Track, progress: Progress = unreported) -> Lattice:
        proposals = propose(track)
        wholeness, known = np.zeros((2, len(proposals.spans)))
        for rows in windows(proposals.spans[:, 0]):
            evidence, wholeness[rows] = self.score(track, proposals.spans[rows])
            best = evidence.max(axis=1)
            known[rows] = best + np.log(np.exp(evidence - best[:, None]).sum(axis=1))
            progress(rows.stop / len(known))
        return Lattice(proposals, wholeness, known)

    def read_signs(
        self, spans: Floats, evidence: Iterable[Floats], top: int, constants: Constants
    ) -> list[TimedSign]:
        """Name the chosen spans, given each sign's log-odds for each."""
        found = []
        for span, row in zip(spans.tolist(), evidence, strict=True):
            scores = probabilities(row + constants.leniency)
            sure = bool(scores.max() > LEAST_SCORE)
            found.append(TimedSign.ranked(Span(*span), scores, self._signs, top, recognised=sure))
        return without_repeats(found)


def without_repeats(found: list[TimedSign]) -> list[TimedSign]:
    """Join each sign to the one before it, if both were read alike and follow at once."""
    joined = found[:1]
    for one in found[1:]:
        last = joined[-1]
        earlier, later = last.candidates[0], one.candidates[0]
        if (
            earlier.sign.id == later.sign.id
            and (last.gloss or one.gloss)
            and min(earlier.score, later.score) > 0.2
            and one.start - last.end <= REPEAT_GAP
        ):
            surer = last if earlier.score >= later.score else one
            joined[-1] = replace(surer, start=last.start, end=one.end, gloss=later.gloss)
        else:
            joined.append(one)
    return joined
