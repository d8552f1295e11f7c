"""The spotters that score plausible spans, and choose the best sequence of them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from signdex.errors import InputError
from signdex.matching.learned import LearnedMatcher
from signdex.matching.paths.places import PlaceMatcher
from signdex.matching.paths.shapes import ShapeMatcher
from signdex.matching.segment import can_be_placed
from signdex.spotting.boundaries import Boundaries, shipped_constants
from signdex.spotting.boundary_model import BoundaryModel, shipped_model
from signdex.spotting.by_embedding import EmbeddingSpotter
from signdex.spotting.by_place import PlaceSpotter
from signdex.spotting.by_shape import ShapeSpotter
from signdex.spotting.habits import following
from signdex.spotting.naming import NamingSpotter, name_spans
from signdex.spotting.order import SignOrder
from signdex.spotting.results import (
    CANDIDATES,
    NamedExamples,
    Progress,
    TimedSign,
    unreported,
)
from signdex.support.arrays import Ints
from signdex.track import Span, Track


class BoundarySpotter:
    """Marks spans, and names none. Examples from a corpus still show how to cut them."""

    def __init__(self, examples: NamedExamples, model: BoundaryModel | None = None) -> None:
        self._examples, self._model = examples, model

    @cached_property
    def boundaries(self) -> Boundaries:
        usual = Boundaries(self._model or shipped_model(), shipped_constants())
        return following(usual, self._examples)

    def spot(
        self,
        track: Track,
        top: int = CANDIDATES,
        progress: Progress = unreported,
        fineness: float = 0,
    ) -> list[TimedSign]:
        if not track.timed:
            raise InputError("marking spans without a dictionary needs times. Add a time column.")
        found = self.boundaries.finer(fineness).read(track) if _shows_hands(track) else []
        progress(1)
        return [TimedSign(*span, None, (), spelled=spelled) for span, spelled in found]

    def unseen(self, track: Track) -> Ints:
        return np.empty(0, np.intp)


class SpanSpotter:
    """Compares as much as the recording and the examples both hold: joints, places or shapes."""

    def __init__(
        self, examples: NamedExamples, matcher: LearnedMatcher, model: BoundaryModel | None = None
    ) -> None:
        self._examples, self._signs = examples, examples.entries
        self._matcher = matcher
        self._unnamed = BoundarySpotter(examples, model)

    def spot(
        self,
        track: Track,
        top: int = CANDIDATES,
        progress: Progress = unreported,
        fineness: float = 0,
    ) -> list[TimedSign]:
        enough = _shows_hands(track)
        found = self._suited_to(track).spot(track, top, progress, fineness) if enough else []
        progress(1)
        return found

    def name(
        self,
        track: Track,
        spans: Sequence[Span],
        top: int = CANDIDATES,
        progress: Progress = unreported,
    ) -> list[TimedSign]:
        return name_spans(self._suited_to(track), track, spans, top, progress)

    def unseen(self, track: Track) -> Ints:
        return self._suited_to(track).unseen(track)

    def _suited_to(self, track: Track) -> NamingSpotter:
        if self._matcher.embeds(track):
            return self._by_embedding
        if can_be_placed(track) and self._places.tells_signs_apart:
            return self._by_place
        return self._by_shape

    @cached_property
    def _by_embedding(self) -> NamingSpotter:
        return EmbeddingSpotter(self._matcher, self._examples, self._unnamed.boundaries)

    @cached_property
    def _places(self) -> PlaceMatcher:
        return PlaceMatcher(self._examples)

    @cached_property
    def _by_place(self) -> NamingSpotter:
        order = SignOrder.of(self._examples)
        return PlaceSpotter(self._places, order, self._signs, self._unnamed.boundaries)

    @cached_property
    def _by_shape(self) -> NamingSpotter:
        return ShapeSpotter(ShapeMatcher(self._examples), self._signs)


def _shows_hands(track: Track) -> bool:
    return bool(track.seen.any(axis=1).sum() > 2)
