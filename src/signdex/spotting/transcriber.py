"""Spotting the signs of a recording with a dictionary."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from signdex.dictionary import Dictionary, DictionaryLike, Sign, Snapshot
from signdex.dictionary.derived import Derived
from signdex.errors import InputError, SigndexError, count, explain
from signdex.formats.spans import GivenSpan, SpanFile
from signdex.lookup import Query, check_marks, read_query, unseen_warning
from signdex.matching.matcher import Describe
from signdex.matching.rest import find_posture
from signdex.matching.segment import Segment, has_face
from signdex.matching.span import MID_AIR
from signdex.recordings import Limit, People, is_video, load_signers
from signdex.spotting.methods import (
    DEFAULT_SPOTTING_METHOD,
    check_spotting_method,
    make_namer,
    make_spotter,
)
from signdex.spotting.naming import SpanNamer
from signdex.spotting.results import (
    CANDIDATES,
    NamedExamples,
    Progress,
    SpotResult,
    Spotter,
    TimedSign,
    unreported,
)
from signdex.spotting.tokens import measure_tokens
from signdex.support.arrays import Bools, Ints, one_thread
from signdex.support.reading import PathName
from signdex.track import Span, Track
from signdex.tracking import TrackingOptions
from signdex.tracking.cache import TrackCache

NO_HAND = "no hand was found; signs can be spotted only where the hands are in view"
BRIEFEST_FAILURE = 0.5
"""Seconds. A shorter loss is bridged."""
LEAST_SCORE = 0.05
FINEST = 5
"""The most that `fineness` may differ from 0."""
CLIP_ID = 0
"""Of the sign that a clip stands for. A dictionary's ids start at 1."""

Spans = PathName | Iterable[tuple[float, float]]
"""An ELAN file, a table with `start` and `end`, or the times themselves."""
View = Callable[[Snapshot], NamedExamples]
"""Gives the examples to spot with, where those are not just the dictionary's."""


@dataclass(frozen=True)
class SpotSettings:
    """The options of `signdex spot`, by the same names."""

    method: str = DEFAULT_SPOTTING_METHOD
    features: str = "full"
    top: int = CANDIDATES
    tracker: str = "neural"
    person: People = None
    start: float | None = None
    end: float | None = None
    sign: str | None = None
    """Give only the occurrences of this gloss."""
    like: Query | None = None
    """Give only the occurrences of the sign in this clip, which need not be in any dictionary."""
    min_score: float = LEAST_SCORE
    """With `sign` or `like`, the score from which a candidate counts as an occurrence."""
    cache: bool = True
    like_start: float | None = None
    like_end: float | None = None
    """Where the sign lies in `like`, if that is a longer recording."""
    spans: Spans | None = None
    """Name these, and find no others."""
    tiers: Sequence[str] = ()
    """Those that hold the spans, if they are in an ELAN file."""
    measures: bool = False
    fineness: float = 0
    """Above 0 gives more and shorter spans, and below 0 fewer and longer ones."""

    def __post_init__(self) -> None:
        check_spotting_method(self.method)
        check_marks(self.start, self.end)
        if self.top < 1:
            raise SigndexError("top must be 1 or more.")
        if self.sign is not None and self.like is not None:
            raise SigndexError("look for either a gloss (--sign) or a clip (--like), not both.")
        if not -FINEST <= self.fineness <= FINEST:
            raise SigndexError(f"the fineness must be from -{FINEST} to {FINEST}.")
        if self.fineness and (self.method == "crf" or self.spans is not None):
            raise SigndexError("--fineness goes with neither --method crf nor --spans.")
        if self.method == "boundaries" and (self.finds_one_sign or self.spans is not None):
            raise SigndexError("--method boundaries names no sign. Drop --sign, --like or --spans.")
        if self.like is not None and self.method != "spans":
            raise SigndexError("--like needs --method spans. A CRF cannot learn from one clip.")
        if self.features != "full" and self.method != "crf":
            raise SigndexError("--features goes with --method crf.")
        if self.min_score != LEAST_SCORE and not self.finds_one_sign:
            raise SigndexError("--min-score goes with --sign or --like.")
        if not 0 <= self.min_score <= 1:
            raise SigndexError("the least score must be from 0 to 1.")
        check_marks(self.like_start, self.like_end)
        if self.like is None and (self.like_start, self.like_end) != (None, None):
            raise SigndexError("--like-start and --like-end go with --like.")
        if self.tiers and not self.span_file:
            raise SigndexError("--tier goes with --spans FILE.eaf.")
        if self.spans is not None:
            self._check_spans(self.spans)

    def _check_spans(self, spans: Spans) -> None:
        if self.method != "spans":
            raise SigndexError("--spans needs --method spans. A CRF finds its own boundaries.")
        if (self.start, self.end) != (None, None):
            raise SigndexError("--spans says where the signs are. Drop --start and --end.")
        if self.person == "all":
            raise SigndexError("the spans are one signer's. Choose --person left or right.")
        if not isinstance(spans, str | PathLike):
            pairs = tuple(Span(float(start), float(end)) for start, end in spans)
            if not all(0 <= start <= end < np.inf for start, end in pairs):
                raise SigndexError("a span's start and end must count from 0, with the end later.")
            object.__setattr__(self, "spans", pairs)  # An iterator could be read only once.

    @property
    def span_file(self) -> Path | None:
        return Path(self.spans) if isinstance(self.spans, str | PathLike) else None

    def given_spans(self, recording: str | None) -> list[GivenSpan]:
        if not isinstance(self.spans, str | PathLike):
            return [GivenSpan(start, end) for start, end in self.spans or ()]
        return SpanFile(Path(self.spans), self.tiers).of(Path(recording) if recording else None)

    def sought_clip(self) -> "SoughtClip | None":
        if self.like is None:
            return None
        return SoughtClip.read(self.like, self.tracker, self.like_start, self.like_end, self.person)

    @property
    def finds_one_sign(self) -> bool:
        return self.sign is not None or self.like is not None

    @property
    def part(self) -> Span:
        return Span.between(self.start, self.end)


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
        self._prepared = Derived(self.dictionary, self._prepare)
        self._namer = Derived(self.dictionary, self._prepare_namer)

    def prepare(self) -> None:
        """Build the spotter now, and not at the first recording. Refuses an empty dictionary."""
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
            self.method, features, top, tracker, person, start, end, sign, like, min_score, cache,
            like_start, like_end, spans, tiers, measures, fineness,
        )  # fmt: skip
        settings.given_spans(None if isinstance(query, Track) else fspath(query))  # or refuse now
        transcriber = self
        if clip := settings.sought_clip():
            transcriber = Transcriber(self.dictionary, view=clip)
        transcriber.check(settings)
        if isinstance(query, Track):
            return transcriber.spot_signers({"": query}, settings, None, progress)
        tracks = TrackCache(Path(query)) if cache and is_video(query) else None
        signers = load_signers(query, tracker, person, settings.part, limit=limit, cache=tracks)
        return transcriber.spot_signers(signers, settings, fspath(query), progress)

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

        def label(prepared: tuple[list[Sign], SpanNamer]) -> tuple[list[TimedSign], list[Sign]]:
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

    def _examples(self) -> NamedExamples:
        snapshot = self.dictionary.examples()
        return self._view(snapshot) if self._view else snapshot

    def _prepare_namer(self) -> tuple[list[Sign], SpanNamer]:
        examples = self._examples()
        return examples.entries, make_namer(examples, self.dictionary.folder)

    def _prepare(self) -> tuple[list[Sign], Spotter]:
        examples = self._examples()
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


@dataclass(frozen=True)
class SoughtClip:
    """A View that adds a clip as one more sign. The others show what is only as close as chance."""

    segment: Segment
    gloss: str

    @classmethod
    def read(
        cls,
        clip: Query,
        tracker: str,
        start: float | None = None,
        end: float | None = None,
        person: People = None,
    ) -> "SoughtClip":
        """`person` applies only to a span, since a whole clip is not of the conversation."""
        gloss = "query" if isinstance(clip, Track) else Path(clip).stem
        whole = (start, end) == (None, None)
        options = TrackingOptions(tracker, None if whole or person == "all" else person)
        segment = read_query(clip, options, start=start, end=end)
        return cls(segment, gloss if whole else f"{gloss}@{segment.span.start:.2f}")

    def __call__(self, examples: Snapshot) -> NamedExamples:
        return _WithClip(examples, self)


class _WithClip:
    """Implements `NamedExamples`. The clip is the last example, of the last sign."""

    def __init__(self, examples: Snapshot, clip: SoughtClip) -> None:
        self._examples, self._segment = examples, clip.segment
        # Signs with many examples are taken to be likelier, and none is likelier than one sought.
        most = max((sign.examples for sign in examples.entries), default=1)
        self.entries = [*examples.entries, Sign(CLIP_ID, clip.gloss, "", (), {}, (), most, True)]
        self.sign_count, self.all_tracked = examples.sign_count + 1, False
        self.signs = np.append(examples.signs, examples.sign_count)

    def described(
        self, key: str, describe: Describe, among: Ints | None = None
    ) -> tuple[Ints, NDArray[Any]]:
        assert among is None, "only re-ranking asks for a few, and `all_tracked` turns it off"
        indices, descriptions = self._examples.described(key, describe)
        rows = [*descriptions, describe(self._segment)]
        return np.append(indices, len(self._examples.signs)), np.stack(rows)


def occurrences(
    signs: list[TimedSign], wanted: Collection[int], min_score: float
) -> list[TimedSign]:
    """The signs that may be one of `wanted`, each with those candidates only."""
    kept = []
    for sign in signs:
        matches = tuple(match for match in sign.candidates if match.sign.id in wanted)
        if matches and not sign.spelled and sum(match.score for match in matches) >= min_score:
            kept.append(replace(sign, gloss=matches[0].gloss, candidates=matches))
    return kept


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
