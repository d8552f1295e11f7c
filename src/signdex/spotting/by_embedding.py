"""Spotting with the encoder: the boundary model proposes spans, and the dictionary judges them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from signdex.arrays import Floats
from signdex.matching.learned import LearnedMatcher
from signdex.matching.learned.calibration import probabilities
from signdex.spotting.boundaries import shipped_weights
from signdex.spotting.decoding import best_sequence
from signdex.spotting.proposals import Proposals, propose, windows
from signdex.spotting.spotter import CANDIDATES, Found, Progress, unreported
from signdex.track import Span, Track

CONSTANTS = Path(__file__).with_name("constants.json")
REPEAT_GAP = 0.4
"""Seconds. The same sign again within this time is one sign with a repeated movement."""
_STRONGEST_MATCH = 6.0
"""Log-odds. Without a limit, two halves of a well-matched sign would outweigh the whole."""


@dataclass(frozen=True)
class Constants:
    """A span's gain is `edges` plus the weighted terms. `benchmarks.spotting_fit` fits them."""

    inside: float
    whole: float
    """The weight of the encoder's log-odds that the span is one whole sign."""
    match: float
    """The weight of the log-odds that it is some sign of the dictionary."""
    per_sign: float
    leniency: float
    """The log-odds added to every sign, since signs in sentences match less well than alone."""

    @classmethod
    def shipped(cls) -> "Constants":
        return cls(**json.loads(CONSTANTS.read_text("utf-8")))


@dataclass(frozen=True)
class Lattice:
    """The proposed spans of a Track, with all that is known about each."""

    proposals: Proposals
    wholeness: Floats
    known: Floats
    """The log-odds that it is some sign of the dictionary."""

    def best_spans(self, constants: Constants) -> Floats:
        """(count, 2) In order."""
        proposals = self.proposals
        match = np.logaddexp(0, np.minimum(self.known + constants.leniency, _STRONGEST_MATCH))
        gains = proposals.edges + constants.inside * proposals.inside + constants.per_sign
        gains += constants.whole * self.wholeness + constants.match * match
        return proposals.spans[best_sequence(proposals.nodes, gains)]


class EmbeddingSpotter:
    def __init__(
        self,
        matcher: LearnedMatcher,
        constants: Constants | None = None,
        boundary_weights: Mapping[str, Floats] | None = None,
    ) -> None:
        self._matcher = matcher
        self._constants = constants or Constants.shipped()
        self._boundary_weights = boundary_weights or shipped_weights()

    def spot(
        self, track: Track, top: int = CANDIDATES, progress: Progress = unreported
    ) -> list[Found]:
        spans = self.lattice(track, progress).best_spans(self._constants)
        found: list[Found] = []
        for rows in windows(spans[:, 0]):
            evidence, _ = self._matcher.score_spans(track, spans[rows])
            for span, row in zip(spans[rows].tolist(), evidence, strict=True):
                found.append(name_sign(Span(*span), row, top, self._constants))
        return without_repeats(found)

    def lattice(self, track: Track, progress: Progress = unreported) -> Lattice:
        proposals = propose(track, self._boundary_weights)
        wholeness, known = np.zeros((2, len(proposals.spans)))
        for rows in windows(proposals.spans[:, 0]):
            evidence, wholeness[rows] = self._matcher.score_spans(track, proposals.spans[rows])
            best = evidence.max(axis=1)
            known[rows] = best + np.log(np.exp(evidence - best[:, None]).sum(axis=1))
            progress(rows.stop / len(known))
        return Lattice(proposals, wholeness, known)


def name_sign(span: Span, evidence: Floats, top: int, constants: Constants) -> Found:
    """A sign gets a gloss only if that is more likely right than wrong."""
    scores = probabilities(evidence + constants.leniency)
    return Found.ranked(span, scores, top, recognised=bool(scores.max() > 0.5))


def without_repeats(found: list[Found]) -> list[Found]:
    """Join each sign to the one before it, if both were read alike and follow at once."""
    joined: list[Found] = []
    for one in found:
        last = joined[-1] if joined else None
        if (
            last
            and last.signs[0] == one.signs[0]
            and (last.recognised or one.recognised)
            and min(last.scores[0], one.scores[0]) > 0.2
            and one.span.start - last.span.end <= REPEAT_GAP
        ):
            surer = max(last, one, key=lambda part: part.scores[0])
            joined[-1] = Found(Span(last.span.start, one.span.end), surer.signs, surer.scores, True)
        else:
            joined.append(one)
    return joined
