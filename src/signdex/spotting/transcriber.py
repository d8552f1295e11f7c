"""Spotting the signs of a recording with a dictionary."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from signdex.dictionary import Dictionary, DictionaryLike, Sign, Snapshot
from signdex.dictionary.derived import Derived
from signdex.errors import InputError, count, explain
from signdex.lookup import Query, unseen_warning
from signdex.recordings import Limit, People, is_video, load_signers, name_of, open_recording
from signdex.spotting.methods import (
    DEFAULT_SPOTTING_METHOD,
    check_spotting_method,
    make_span_spotter,
    make_spotter,
)
from signdex.spotting.occurrences import CLIP_ID, SoughtClip, occurrences
from signdex.spotting.results import (
    CANDIDATES,
    NamedExamples,
    Progress,
    SpotResult,
    Spotter,
    TimedSign,
    unreported,
)
from signdex.spotting.settings import LEAST_SCORE, Spans, SpotSettings
from signdex.spotting.spotters import SpanSpotter
from signdex.spotting.tokens import measure_tokens
from signdex.spotting.untracked import find_untracked
from signdex.support.arrays import one_thread
from signdex.track import Span, Track
from signdex.tracking.cache import TrackCache

NO_HAND = "no hand was found; signs can be spotted only where the hands are in view"

View = Callable[[Snapshot], NamedExamples]
"""Gives the examples to spot with, where those are not just the dictionary's."""


class Transcriber:
    """Keeps the spotter between recordings, until the dictionary changes. Threads may share one."""

    def __init__(
        self,
        dictionary: DictionaryLike = None,
        method: str = DEFAULT_SPOTTING_METHOD,
        features: str = "full",
        *,
        view: View | None = None,
    ) -> None:
        check_spotting_method(method)
        self.dictionary = Dictionary.open(dictionary)
        self.method = method
        self.features = features
        self._view = view
        self._namer = Derived(self.dictionary, self._prepare_namer)
        self._prepared = (
            self._namer if method == "spans" else Derived(self.dictionary, self._prepare)
        )

    def prepare(self) -> None:
        """Build the spotter now, and not at the first recording. It may refuse the dictionary."""
        self._prepared.get()

    def spot(
        self,
        query: Query,
        *,
        top: int = CANDIDATES,
        tracker: str = "neural",
        person: People = None,
        start: float | None = None,
        end: float | None = None,
        sign: str | None = None,
        like: Query | None = None,
        like_start: float | None = None,
        like_end: float | None = None,
        min_score: float = LEAST_SCORE,
        spans: Spans | None = None,
        tiers: Sequence[str] = (),
        measures: bool = False,
        fineness: float = 0,
        cache: bool = False,
        limit: Limit | None = None,
        progress: Progress = unreported,
    ) -> SpotResult:
        """The signs in `query`. The options are those of `signdex spot`: see SpotSettings.

        `progress` is told how much of the spotting is done, once the tracking is over.
        """
        # Only a CRF has features, so a Transcriber of another method ignores them.
        features = self.features if self.method == "crf" else "full"
        settings = SpotSettings(
            self.method, features, top=top, tracker=tracker, person=person, start=start, end=end,
            sign=sign, like=like, like_start=like_start, like_end=like_end, min_score=min_score,
            spans=spans, tiers=tiers, measures=measures, fineness=fineness, cache=cache,
        )  # fmt: skip
        settings.given_spans(name := name_of(query))  # or refuse now
        transcriber = self
        if clip := settings.sought_clip():
            transcriber = Transcriber(self.dictionary, view=clip)
        transcriber.check(settings)
        if isinstance(query, Track):
            return transcriber.spot_signers({"": query}, settings, None, progress)
        with open_recording(query) as source:
            tracks = None
            if cache and isinstance(source, Path) and is_video(source):
                tracks = TrackCache(source)
            signers = load_signers(
                source, tracker, person, settings.part, limit=limit, cache=tracks
            )
        return transcriber.spot_signers(signers, settings, name, progress)

    def name_spans(
        self,
        track: Track,
        spans: Iterable[tuple[float, float]],
        top: int = CANDIDATES,
        progress: Progress = unreported,
    ) -> list[TimedSign]:
        """A sign for each (start, end), in that order and with those times.

        A span in which no hand was seen has no candidates. Give a sentence's spans together, since
        neighbours can tell which sign is likelier.
        """
        wanted = [Span(start, end) for start, end in spans]
        with one_thread():
            return self._namer.use(lambda ready: ready[1].name(track, wanted, top, progress))

    def check(self, settings: SpotSettings) -> None:
        """Raise any fault of the dictionary or the gloss now, before the long work of tracking."""
        self._wanted(settings)
        (self._prepared if settings.spans is None else self._namer).get()

    def spot_signers(
        self,
        signers: Mapping[str, Track],
        settings: SpotSettings,
        name: str | None,
        progress: Progress = unreported,
    ) -> SpotResult:
        """Spot what `load_signers` gave for the recording called `name`."""
        results: dict[str, SpotResult] = {}

        def report(share: float) -> object:
            return progress((len(results) + share) / len(signers))

        for person, track in signers.items():
            results[person] = self._spot(track.during(settings.part), settings, name, report)
        return SpotResult.joined(results)

    def _spot(
        self, track: Track, settings: SpotSettings, name: str | None, progress: Progress
    ) -> SpotResult:
        if not len(track):
            cause = "nothing was recorded between the start and the end; choose other times"
            raise InputError(explain(cause, name))

        def read(prepared: tuple[list[Sign], Spotter]) -> tuple[list[TimedSign], list[Sign]]:
            signs, spotter = prepared
            found = spotter.spot(track, settings.top, progress, settings.fineness)
            return found, [signs[index] for index in spotter.unseen(track)]

        def label(prepared: tuple[list[Sign], SpanSpotter]) -> tuple[list[TimedSign], list[Sign]]:
            signs, namer = prepared
            named = namer.name(track, [Span(*one[:2]) for one in given], settings.top, progress)
            found = [replace(sign, given=one) for sign, one in zip(named, given, strict=True)]
            return found, [signs[index] for index in namer.unseen(track)]

        given, finds = settings.given_spans(name), settings.spans is None
        if not track.timed and any(one.tier for one in given):
            cause = (
                'it has frame numbers, and ELAN\'s spans are in seconds. Give it a "time" column'
            )
            raise InputError(explain(cause, name))
        with one_thread():
            found, unseen = self._prepared.use(read) if finds else self._namer.use(label)
        warnings = unseen_warning(unseen, len(unseen)) if track.seen.any() else [NO_HAND]
        if blind := [sign.start for sign in found if not finds and not sign.candidates]:
            warnings.append(
                f"no candidates for {count(len(blind), 'span')}, the first at {blind[0]:g}, where "
                f"no hand was seen. The recording ends at {track.whole.end:.2f}."
            )
        if wanted := self._wanted(settings):
            found = occurrences(found, wanted, settings.min_score)
            if isinstance(self._view, SoughtClip):
                found = list(map(self._view.named, found))
        if settings.measures:
            measured = zip(found, measure_tokens(track, [one.span for one in found]), strict=True)
            found = [replace(sign, measures=measures) for sign, measures in measured]
        about = self.dictionary.about()
        if self.method == "boundaries" and self.dictionary.built_in:
            about = replace(about, language="")  # The recording may be in any.
        return SpotResult(
            name, found, find_untracked(track) if finds else [], track.timed,
            about, self.method, (*track.warnings, *warnings),
        )  # fmt: skip

    def _wanted(self, settings: SpotSettings) -> set[int]:
        """The ids of the signs whose occurrences alone were asked for."""
        if settings.sign is not None:
            return {sign.id for sign in self.dictionary.called(settings.sign)}
        return set() if settings.like is None else {CLIP_ID}

    def _examples(self, *, may_be_empty: bool = False) -> NamedExamples:
        dictionary = self.dictionary
        snapshot = Snapshot(dictionary.database) if may_be_empty else dictionary.examples()
        return self._view(snapshot) if self._view else snapshot

    def _prepare_namer(self) -> tuple[list[Sign], SpanSpotter]:
        examples = self._examples()
        return examples.entries, make_span_spotter(examples, self.dictionary.folder)

    def _prepare(self) -> tuple[list[Sign], Spotter]:
        examples = self._examples(may_be_empty=self.method == "boundaries")  # It names no sign.
        # Given the folder, a view's CRF would take the place of the dictionary's own in the cache.
        folder = None if self._view and self.method == "crf" else self.dictionary.folder
        spotter = make_spotter(self.method, examples, folder, self.features)
        return examples.entries, spotter


def spot(
    query: Query,
    dictionary: DictionaryLike = None,
    *,
    method: str = DEFAULT_SPOTTING_METHOD,
    features: str = "full",
    **options: Any,
) -> SpotResult:
    """Find the timed signs in continuous signing. The `options` are those of `Transcriber.spot`.

    For many recordings, keep a Transcriber.
    """
    return Transcriber(dictionary, method, features).spot(query, **options)
