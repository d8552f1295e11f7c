"""Spotting the signs of a recording with a dictionary."""

import math
import threading
from os import fspath
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from signdex.dictionary import Dictionary, DictionaryLike, Sign
from signdex.errors import InputError, SigndexError, explain
from signdex.lookup import RUN_UP, Match, Query, check_marks, unseen_warning
from signdex.matching.methods import encoder_revision
from signdex.matching.rest import find_posture
from signdex.matching.segment import has_face
from signdex.matching.span import MID_AIR
from signdex.recordings import is_video, load_track
from signdex.spotting.methods import DEFAULT_SPOTTING_METHOD, check_spotting_method, make_spotter
from signdex.spotting.results import (
    CANDIDATES,
    Found,
    Progress,
    Selective,
    SpotResult,
    Spotter,
    TimedSign,
    unreported,
)
from signdex.support.arrays import Bools
from signdex.track import Span, Track
from signdex.tracking import Person, TrackingOptions

NO_HAND = "no hand was found; signs can be spotted only where the hands are in view"

BRIEFEST_FAILURE = 0.5
"""Seconds. A shorter loss is bridged."""


class Transcriber:
    """Keeps the spotter between recordings, until the dictionary changes. Threads may share one."""

    def __init__(
        self,
        dictionary: DictionaryLike = None,
        method: str = DEFAULT_SPOTTING_METHOD,
        features: str = "full",
    ) -> None:
        check_spotting_method(method)
        self.dictionary = Dictionary.open(dictionary)
        self.method = method
        self.features = features
        self._lock = threading.Lock()
        self._held: tuple[object, list[Sign], Spotter] | None = None

    def prepare(self) -> tuple[list[Sign], Spotter]:
        """The dictionary's signs as they are now, and their spotter. Refuses an empty one."""
        with self._lock:
            revision = self.dictionary.revision(), encoder_revision(self.dictionary.folder)
            if not self._held or self._held[0] != revision:
                examples = self.dictionary.examples()
                spotter = make_spotter(self.method, examples, self.dictionary.folder, self.features)
                self._held = revision, examples.entries, spotter
            return self._held[1:]

    def spot(
        self,
        query: Query,
        *,
        top: int = CANDIDATES,
        tracker: str = "neural",
        person: Person = None,
        start: float | None = None,
        end: float | None = None,
        progress: Progress = unreported,
    ) -> SpotResult:
        """The signs in `query`, or between its `start` and `end`. `progress` follows tracking."""
        check_marks(start, end)
        if top < 1:
            raise SigndexError("top must be 1 or more.")
        signs, spotter = self.prepare()
        name = None if isinstance(query, Track) else fspath(query)
        part = Span.between(start, end)
        whole = _read(query, TrackingOptions(tracker, person), part)
        track = whole.during(part)
        if not len(track):
            cause = "nothing was recorded between the start and the end; choose other times"
            raise InputError(explain(cause, name))
        with threadpool_limits(1, "blas"):  # More threads only spin on such small matrices.
            found = spotter.spot(track, top, progress)
        unseen = spotter.unseen(track).tolist() if isinstance(spotter, Selective) else []
        blind = unseen_warning([signs[index] for index in unseen], len(unseen))
        return SpotResult(
            name, [_timed(one, signs) for one in found], find_untracked(track), track.timed,
            self.dictionary.about(), self.method,
            (*track.warnings, *(blind if track.seen.any() else [NO_HAND])),
        )  # fmt: skip


def spot(
    query: Query,
    dictionary: DictionaryLike = None,
    *,
    top: int = CANDIDATES,
    method: str = DEFAULT_SPOTTING_METHOD,
    features: str = "full",
    tracker: str = "neural",
    person: Person = None,
    start: float | None = None,
    end: float | None = None,
    progress: Progress = unreported,
) -> SpotResult:
    """Find the timed signs in continuous signing. For many recordings, keep a Transcriber."""
    return Transcriber(dictionary, method, features).spot(
        query, top=top, tracker=tracker, person=person, start=start, end=end, progress=progress
    )


def _read(query: Query, options: TrackingOptions, part: Span) -> Track:
    if isinstance(query, Track):
        return query
    path = Path(query)
    if is_video(path) and part != (-math.inf, math.inf):
        return load_track(path, options, Span(max(0, part.start - RUN_UP), part.end))
    return load_track(path, options)


def _timed(found: Found, signs: list[Sign]) -> TimedSign:
    ranked = zip(found.signs.tolist(), found.scores.tolist(), strict=True)
    candidates = tuple(Match(signs[index], score) for index, score in ranked)
    return TimedSign(*found.span, candidates[0].gloss if found.recognised else None, candidates)


def find_untracked(track: Track) -> list[Span]:
    """The stretches without a hand in which the signer was lost too, or had a hand in mid-air.

    Hands that sink out of the picture are at rest, and that is no failure.
    """
    if not track.timed:
        return []
    hand = np.asarray(track.seen.any(axis=1))
    lost = ~hand
    if has_face(track):
        signer = np.isfinite(track.nose[:, 0]) | np.isfinite(track.shoulders[..., 0]).any(axis=1)
        lost &= ~signer | _between_raised_hands(track, hand)
    # Frames that the recording itself lacks count as well.
    known = np.concatenate([track.times[:1], track.times[~lost], track.times[-1:]])
    usual_step = float(np.median(np.diff(track.times))) if len(track) > 1 else 0.0
    gaps = np.flatnonzero(np.diff(known) >= BRIEFEST_FAILURE + usual_step)
    return [Span(float(known[gap]), float(known[gap + 1])) for gap in gaps]


def _between_raised_hands(track: Track, hand: Bools) -> Bools:
    if not hand.any():
        return hand
    aloft = (find_posture(track).places[hand, :, 1] < MID_AIR).any(axis=1)
    return np.asarray(np.interp(track.times, track.times[hand], aloft, left=0, right=0) == 1)
