"""The default spotter: it scores plausible spans, and chooses the best sequence of them."""

from functools import cached_property

from signdex.matching.learned import LearnedMatcher
from signdex.matching.paths.places import PlaceMatcher
from signdex.matching.segment import can_be_placed
from signdex.spotting.by_embedding import EmbeddingSpotter
from signdex.spotting.by_place import PlaceSpotter
from signdex.spotting.decoding import SignOrder
from signdex.spotting.results import (
    CANDIDATES,
    NamedExamples,
    Progress,
    Spotter,
    TimedSign,
    unreported,
)
from signdex.support.arrays import Ints
from signdex.track import Track


class SpanSpotter:
    """Compares as much as the recording and the examples both hold: joints, places or shapes."""

    def __init__(self, examples: NamedExamples, matcher: LearnedMatcher) -> None:
        self._examples, self._signs = examples, examples.entries
        self._matcher = matcher

    def spot(
        self, track: Track, top: int = CANDIDATES, progress: Progress = unreported
    ) -> list[TimedSign]:
        enough = track.seen.any(axis=1).sum() > 2
        found = self._suited_to(track).spot(track, top, progress) if enough else []
        progress(1)
        return found

    def unseen(self, track: Track) -> Ints:
        return self._suited_to(track).unseen(track)

    def _suited_to(self, track: Track) -> Spotter:
        if self._matcher.embeds(track):
            return EmbeddingSpotter(self._matcher, self._signs)
        if can_be_placed(track) and self._places.share > 0.5 and not self._places.drawn:
            return self._by_place
        return self._by_shape

    @cached_property
    def _places(self) -> PlaceMatcher:
        return PlaceMatcher(self._examples)

    @cached_property
    def _by_place(self) -> Spotter:
        return PlaceSpotter(self._places, SignOrder.of(self._examples), self._signs)

    @cached_property
    def _by_shape(self) -> Spotter:
        # Numba is slow to import, and most recordings never get here.
        from signdex.matching.paths.shapes import ShapeMatcher
        from signdex.spotting.by_shape import ShapeSpotter

        return ShapeSpotter(ShapeMatcher(self._examples), self._signs)
