"""Ranks signs by the encoder's embeddings, and by path where an example has no joints."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from signdex.errors import count
from signdex.matching.learned.encoder import Encoder, commonness, shipped_encoder
from signdex.matching.learned.index import COMMONNESS_COST, EmbeddingIndex, embeddings_of
from signdex.matching.learned.motion import Motion, read_segment, read_span
from signdex.matching.learned.parts import Parts, parts_of
from signdex.matching.matcher import (
    NEVER,
    Coverage,
    Examples,
    Scores,
    SomeExamples,
    fitted,
    has_close_match,
    probabilities,
)
from signdex.matching.segment import Segment, can_be_placed
from signdex.support.arrays import Floats, unit
from signdex.track import Span, Track

if TYPE_CHECKING:
    from signdex.matching.dtw import DtwMatcher

OTHER_HANDEDNESS = 2.0
"""The log-odds taken from a sign whose number of hands is not the one that the user gave."""
COMMON_QUERY = 0.7
"""A query that resembles many signs must be nearer to one before it counts as a match."""
LOOSER = 0.3
"""Seconds on each side of a span that was found."""
SHORTLIST, NEAREST_EXAMPLES = 64, 3
"""So many signs are compared part by part, each through so many of its examples."""
PARTS_SHARE, DEEPEST = 0.7, 4
"""The say of parts where each sign has one example. Several examples already show how a sign
varies, so it is divided by their mean number, and beyond `DEEPEST` parts are not compared."""
PARTS_SHARPNESS = 19
"""The log-odds for each unit of similarity by parts."""
RIVALS = 4
"""In a tiny dictionary, a sign must not look sure merely because nothing competes with it."""
FEWEST_FRAMES = 3
"""A hand glimpsed in fewer frames is never a close match."""
PATH_CEILING, PATH_DOUBT = -1.0, 5.0
"""Beside signs whose handshape was compared, one known only by its path gets at most the first
log-odds, until its own exceed them by the second. Many signs share a path."""
NO_JOINTS = "matched by path alone: the query has no finger joints, so handshape was not compared"
ONLY_PATHS = "matched by path alone: the dictionary has no finger joints"
SOME_PATHS = "{} without finger joints could be matched by path alone, which is much less sure"


class LearnedMatcher:
    """The default matcher. Its `similarity` is each sign's log-odds against no match."""

    def __init__(self, examples: Examples, encoder: Encoder | None = None) -> None:
        self.encoder = encoder or shipped_encoder()
        self.calibration = replace(self.encoder.calibration, rivals=RIVALS)
        """For look-up. Spotting allows for a small dictionary in its own way."""
        self._examples = examples
        embedded = embeddings_of(examples, self.encoder)
        signs, sign_count = examples.signs[embedded.examples], examples.sign_count
        self._embedded = embedded.examples
        # In another language every sign is unlike those of the training, and that is no merit.
        usual = min(float(embedded.commonness.sum()), 0) / max(len(signs), 1)
        self._foreign = -(COMMON_QUERY + COMMONNESS_COST) * usual
        self._jointless = SomeExamples(examples, embedded.jointless)
        self._mostly_jointed = len(signs) > len(embedded.jointless)
        self._coverage = Coverage.of(signs, sign_count)
        self.unembedded = self._coverage.unseen
        """The signs that have no example with joints."""
        self._unseen = np.setdiff1d(self.unembedded, self._jointless.kept_signs)
        self._made_with = np.zeros((3, sign_count), bool)  # by number of hands
        self._made_with[embedded.hands, signs] = True
        self._index = (
            EmbeddingIndex(embedded.levels, embedded.commonness, signs, sign_count)
            if len(signs)
            else None
        )

    def score(self, segments: Sequence[Segment]) -> Scores:
        if self._index is None:
            return replace(self._all_paths.score(segments), remarks=(ONLY_PATHS,))
        evidence = np.stack([self._evidence(segment, self._index) for segment in segments])
        spans = [segment.track.during(segment.span) for segment in segments]
        seen = np.array([span.seen.any(axis=1).sum() for span in spans])
        confidence = probabilities(evidence) * (seen >= FEWEST_FRAMES)[:, None]
        remarks = [] if all(span.has_joints for span in spans) else [NO_JOINTS]
        if not remarks and (by_path := len(self.unembedded) - len(self._unseen)):
            remarks.append(SOME_PATHS.format(count(by_path, "sign")))
        embeddable = all(_can_embed(segment.track) for segment in segments)
        unseen = self._unseen if embeddable else self._all_paths.coverage.unseen
        return Scores(evidence, confidence, has_close_match(confidence), tuple(remarks), unseen)

    def embeds(self, track: Track) -> bool:
        """Whether the encoder can compare `track` with most of the examples."""
        return _can_embed(track) and self._mostly_jointed

    def score_spans(self, track: Track, spans: Floats) -> tuple[Floats, Floats]:
        """For (count, 2) spans close in time: each sign's log-odds, and those of one whole sign.

        Only the examples that have joints are compared, so there must be some.
        """
        assert self._index is not None
        around = Span(float(spans.min()), float(spans.max()))
        embeddings, wholeness = self.encoder.embed_spans(read_span(track, around), spans)
        similarity = self._as_wholes(embeddings, self._index)
        return self.encoder.calibration.evidence(similarity), wholeness

    def _as_wholes(self, embeddings: Floats, index: EmbeddingIndex) -> Floats:
        common = commonness(self.encoder.weights, embeddings)[:, None]
        return index.similarity(embeddings) - COMMON_QUERY * common - self._foreign

    def _evidence(self, segment: Segment, index: EmbeddingIndex) -> Floats:
        sign_count = self._examples.sign_count
        if not _can_embed(segment.track):
            return _path_evidence(self._all_paths, segment, sign_count)
        motion = read_segment(segment)
        crops, query = _crops(segment, motion), None
        if self._parts_share and segment.track.has_joints:
            query = Parts.of(self.encoder, segment, motion, crops)
        wholes = query.embeddings if query else self.encoder.embed_spans(motion, crops)[0]
        each = self.calibration.evidence(self._as_wholes(wholes[: len(crops)], index))
        evidence: Floats = np.logaddexp.reduce(each) - math.log(len(each))
        if query:
            by_parts = PARTS_SHARPNESS * self._by_parts(query, index)
            mixed = (1 - self._parts_share) * evidence + self._parts_share * by_parts
            # Parts tell better which sign it is, and wholes whether it is there at all.
            evidence = mixed + np.logaddexp.reduce(evidence) - np.logaddexp.reduce(mixed)
        if segment.hands_given:
            evidence[~self._made_with[segment.hands]] -= OTHER_HANDEDNESS
        evidence[self.unembedded] = NEVER
        if len(signs := self._jointless.kept_signs):
            by_path = _path_evidence(self._jointless_paths, segment, sign_count)
            evidence[signs] = np.maximum(evidence[signs], _held_back(by_path))
        return evidence

    def _by_parts(self, query: Parts, index: EmbeddingIndex) -> Floats:
        """Each sign's similarity as a whole, corrected for the nearest by comparing their parts."""
        gist = unit(query.embeddings.mean(axis=0))
        similarity = index.similarity(gist[None])[0]
        nearest = np.argpartition(similarity, -min(SHORTLIST, len(similarity)))[-SHORTLIST:]
        nearest = nearest[~np.isin(nearest, self.unembedded)]
        chosen = np.sort(self._embedded[index.nearest_examples(gist, nearest, NEAREST_EXAMPLES)])
        parts = parts_of(self._examples, self.encoder, chosen)
        as_wholes = parts.embeddings[:, 0] @ gist - COMMONNESS_COST * parts.commonness[:, 0]
        gains = query.similarity(parts) - as_wholes
        signs, own = np.unique(self._examples.signs[chosen], return_inverse=True)
        corrections = np.full_like(similarity, gains.mean())  # A guess, for the other signs.
        corrections[signs] = np.bincount(own, gains) / np.bincount(own)
        return np.asarray(similarity + corrections)

    def describe_parts(self) -> None:
        """Now, and not when a search first asks for each."""
        if self._parts_share:
            parts_of(self._examples, self.encoder)

    @cached_property
    def _parts_share(self) -> float:
        return parts_share(self._examples, self._coverage.depth)

    @cached_property
    def _all_paths(self) -> "DtwMatcher":
        return _path_matcher(self._examples)

    @cached_property
    def _jointless_paths(self) -> "DtwMatcher":
        return _path_matcher(self._jointless)


def parts_share(examples: Examples, depth: float) -> float:
    """The say of parts, where a sign has `depth` examples on average."""
    return PARTS_SHARE / depth if 0 < depth <= DEEPEST and examples.all_tracked else 0


def _crops(query: Segment, motion: Motion) -> Floats:
    """The span and, unless it was given, a looser one: a sign may begin in the rise from rest."""
    if not query.span_found:
        return np.array([query.span])
    appear, go = motion.times[motion.seen.any(axis=1)][[0, -1]]
    return np.array([query.span, np.clip(query.span.widened(LOOSER), appear, go)])


def _can_embed(track: Track) -> bool:
    return track.has_joints or can_be_placed(track)


def _held_back(evidence: Floats) -> Floats:
    under_ceiling = -np.logaddexp(-evidence, -PATH_CEILING)
    return np.asarray(np.logaddexp(under_ceiling, evidence - PATH_DOUBT))


def _path_matcher(examples: Examples) -> "DtwMatcher":
    # Most searches never get here, and start sooner without it.
    from signdex.matching.dtw import DtwMatcher

    return DtwMatcher(examples)


def _path_evidence(matcher: "DtwMatcher", segment: Segment, sign_count: int) -> Floats:
    """The log-odds of the matcher's signs, as members of a dictionary of `sign_count`."""
    found = matcher.compare(segment)
    calibration = fitted(found.calibration)
    others = calibration.crowding * math.log(sign_count / len(found.nearness))
    return matcher.coverage.evidence(calibration, found.nearness) - others
