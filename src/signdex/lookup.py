"""Looking up a sign in a dictionary."""

import math
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from signdex.dictionary import About, Dictionary, DictionaryLike, Sign, Snapshot
from signdex.dictionary.derived import Derived
from signdex.errors import InputError, SigndexError, count, explain
from signdex.matching.doubts import FIDGET, is_fidget, poor_view
from signdex.matching.hand_images import cut_hand_images
from signdex.matching.matcher import Matcher
from signdex.matching.methods import (
    DEFAULT_METHOD,
    check_method,
    make_matcher,
    uses_hand_images,
)
from signdex.matching.readings import score_query
from signdex.matching.segment import Hands, Segment
from signdex.matching.sequence import MOST_SIGNS, find_signs
from signdex.matching.span import find_segment
from signdex.recordings import (
    RUN_UP,
    Limit,
    Recording,
    Watch,
    is_video,
    load_track,
    name_of,
    open_recording,
)
from signdex.support.arrays import Floats, Ints
from signdex.support.jobs import run_jobs
from signdex.track import SIDES, Side, Span, Track
from signdex.tracking import Person, TrackingOptions
from signdex.tracking.tracker import LOW_LIGHT
from signdex.video.frames import DAMAGED

SEVERAL = "the recording seems to hold several signs."
DOUBTED = 0.1
"""The most that any sign scores where the query seems not to be one sign."""
CLEAR = 0.6
"""The score that makes a close match although the hands were poorly seen."""
_SIGNS_NAMED = 3

Query = Track | Recording
"""A video or its frames, a `.pose` file or a hand-path CSV, or a Track made from one."""


@dataclass(frozen=True)
class Match:
    """A sign of the dictionary that a query, or a sign in continuous signing, may be."""

    sign: Sign
    score: float
    """The probability that this is the sign."""

    @property
    def gloss(self) -> str:
        return self.sign.gloss

    @property
    def also(self) -> tuple[str, ...]:
        return self.sign.also

    def as_json(self) -> dict[str, Any]:
        sign = self.sign
        return {"gloss": sign.gloss, "also": list(sign.also), "score": round(self.score, 4),
                "variant": sign.variant, "sign": sign.id, "links": list(sign.links)}  # fmt: skip


@dataclass(frozen=True, eq=False)
class SearchResult:
    query: str | None
    """The file's name as it was given, or None if the query has none."""
    matches: list[Match]
    """The best signs, best first."""
    confident: bool
    """False means no close match: the sign is probably not in the dictionary, or else `warnings`
    say what is wrong with the recording."""
    dictionary: About
    method: str
    warnings: tuple[str, ...]
    segment: Segment = field(repr=False)
    """The query's Track, span and hands, as they were found or given."""
    sign_ids: Ints = field(repr=False)
    """Every sign of the dictionary, best first, to filter and page."""
    scores: Floats = field(repr=False)
    """The score of each of `sign_ids`."""
    signs: tuple["SearchResult", ...] = ()
    """If the recording holds several signs, the answer for each of them, in order."""

    def as_json(self) -> dict[str, Any]:
        return {
            "query": self.query,
            **self._sign_json(),
            "signs": [sign._sign_json() for sign in self.signs],
            "method": self.method,
            "dictionary": self.dictionary.name,
            "language": self.dictionary.language or None,
            "warnings": list(self.warnings),
        }

    def _sign_json(self) -> dict[str, Any]:
        segment = self.segment
        return {
            "confident": self.confident,
            "matches": [match.as_json() for match in self.matches],
            "start": round(segment.span.start, 3),
            "end": round(segment.span.end, 3),
            "hands": segment.hands,
            "dominant": segment.dominant,
        }


class Prepared(NamedTuple):
    """A dictionary at one moment, ready to be scored against."""

    about: About
    examples: Snapshot
    matcher: Matcher


class Searcher:
    """Keeps the matcher between queries, until the dictionary changes. Threads may share one."""

    def __init__(self, dictionary: DictionaryLike = None, method: str = DEFAULT_METHOD) -> None:
        check_method(method)
        self.dictionary = Dictionary.open(dictionary)
        self.method = method
        self._prepared = Derived(self.dictionary, self._prepare)
        self._scoring = threading.Lock()

    def prepare(self) -> Prepared:
        """The matcher of the dictionary as it is now. Refuses an empty dictionary."""
        return self._prepared.get()

    def search(
        self,
        query: Query,
        *,
        top: int = 10,
        tracker: str = "neural",
        person: Person = None,
        start: float | None = None,
        end: float | None = None,
        hands: Hands | None = None,
        dominant: Side | None = None,
        limit: Limit | None = None,
        watch: Watch = lambda frame: None,
    ) -> SearchResult:
        """Look up the one sign in `query`. Whatever is not given about it is found."""
        check_top(top)
        self.prepare()  # a fault of the dictionary should not wait for tracking
        segment = read_query(
            query, TrackingOptions(tracker, person), start=start, end=end, hands=hands,
            dominant=dominant, images=uses_hand_images(self.method), limit=limit, watch=watch,
        )  # fmt: skip
        return self.rank(segment, top=top, name=name_of(query))

    def search_files(
        self,
        queries: Sequence[str],
        jobs: int | None = None,
        *,
        top: int = 10,
        tracker: str = "neural",
        person: Person = None,
        **marks: Any,
    ) -> Iterator[SearchResult | InputError]:
        """As `search` for each file in turn, with `jobs` videos being tracked at once."""
        self.prepare()
        options, images = TrackingOptions(tracker, person), uses_hand_images(self.method)
        read = partial(read_query, options=options, images=images, **marks)
        # Files of points are read faster than a worker starts.
        jobs = jobs if sum(map(is_video, queries)) > 1 else 1
        for outcome in run_jobs(read, queries, jobs, label="Searching", ordered=True):
            if outcome.value is None:
                yield InputError(explain(str(outcome.error), outcome.input))
            else:
                yield self.rank(outcome.value, top=top, name=outcome.input)

    def rank(self, segment: Segment, *, top: int = 10, name: str | None = None) -> SearchResult:
        """Look up a sign whose span and hands are settled, such as a dictionary's own example."""
        check_top(top)
        with self._scoring:
            return self._prepared.use(lambda prepared: self._answer(prepared, segment, top, name))

    def _answer(
        self, prepared: Prepared, query: Segment, top: int, name: str | None
    ) -> SearchResult:
        about, examples, matcher = prepared
        segment, scores = score_query(matcher, query)
        order = np.argsort(-scores.similarity[0], kind="stable")
        sign_ids, confidence = examples.sign_ids[order], scores.confidence[0][order]

        parts = find_signs(matcher, query, float(confidence[0]))
        doubts = [_several_warning(len(parts))] if parts else []
        if (segment.span_found or segment.open_ended) and not parts and is_fidget(segment):
            doubts = [FIDGET]
        if doubts and confidence[0] > DOUBTED:
            confidence = confidence * (DOUBTED / confidence[0])
        unclear = poor_view(segment)
        confident = scores.confident[0] and not doubts and (not unclear or confidence[0] > CLEAR)

        best = dict(zip(sign_ids[:top].tolist(), confidence[:top].tolist(), strict=True))
        unseen = examples.sign_ids[scores.unseen].tolist()
        named = self.dictionary.signs(unseen[:_SIGNS_NAMED]) if unseen else []
        blind = unseen_warning(named, len(unseen))
        warnings = (*segment.track.warnings, *unclear, *doubts, *scores.remarks, *blind)
        return SearchResult(
            name, [Match(sign, best[sign.id]) for sign in self.dictionary.signs(best)],
            bool(confident), about, self.method, tuple(dict.fromkeys(warnings)), segment, sign_ids,
            confidence, tuple(self._answer(prepared, part, top, name) for part in parts),
        )  # fmt: skip

    def _prepare(self) -> Prepared:
        examples = self.dictionary.examples()
        matcher = make_matcher(self.method, examples, self.dictionary.folder)
        return Prepared(self.dictionary.about(), examples, matcher)


def _several_warning(total: int) -> str:
    which = f"The first {total} are" if total == MOST_SIGNS else "They are"
    return f"{SEVERAL} {which} looked up one by one. `signdex spot` transcribes a recording."


def unseen_warning(some: Sequence[Sign], total: int) -> list[str]:
    """A line if a method is blind to any signs, of which the first of `some` are named."""
    named = [sign.label for sign in some[:_SIGNS_NAMED]]
    labels = ", ".join(named) + (" and others" if total > len(named) else "")
    line = (
        f"this method cannot find {count(total, 'sign')} of the dictionary ({labels}), whose "
        "examples lack what it compares, such as finger joints or a track. Choose another method, "
        "or add videos of them."
    )
    return [line] if total else []


def search(
    query: Query,
    dictionary: DictionaryLike = None,
    *,
    method: str = DEFAULT_METHOD,
    top: int = 10,
    tracker: str = "neural",
    person: Person = None,
    start: float | None = None,
    end: float | None = None,
    hands: Hands | None = None,
    dominant: Side | None = None,
    limit: Limit | None = None,
    watch: Watch = lambda frame: None,
) -> SearchResult:
    """Look up one sign, by default in the built-in ASL dictionary.

    Whatever is not given about the sign is found. For many queries, keep a Searcher.
    """
    return Searcher(dictionary, method).search(
        query, top=top, tracker=tracker, person=person, start=start, end=end, hands=hands,
        dominant=dominant, limit=limit, watch=watch,
    )  # fmt: skip


def check_top(top: int) -> None:
    if top < 1:
        raise SigndexError("top must be 1 or more.")


def check_marks(
    start: float | None, end: float | None, hands: Hands | None = None, dominant: Side | None = None
) -> None:
    """Refuse what could not describe a sign in any recording."""
    if not all(math.isfinite(time) and time >= 0 for time in (start, end) if time is not None):
        raise SigndexError("the start and the end must be seconds, counted from 0.")
    if end is not None and end <= (start or 0):
        raise SigndexError("the end must come after the start.")
    if hands not in (None, 1, 2) or dominant not in (None, *SIDES):
        raise SigndexError('hands must be 1 or 2, and the dominant hand "left" or "right".')


def read_query(
    query: Query,
    options: TrackingOptions | None = None,
    *,
    start: float | None = None,
    end: float | None = None,
    hands: Hands | None = None,
    dominant: Side | None = None,
    images: bool = False,
    limit: Limit | None = None,
    watch: Watch = lambda frame: None,
) -> Segment:
    """Track the query and find its sign. With `images`, cut the hand images from a video."""
    check_marks(start, end, hands, dominant)
    if isinstance(query, Track):
        return find_segment(query, start=start, end=end, hands=hands, dominant=dominant)
    part = Span.between(start, None if end is None else end + RUN_UP)
    with open_recording(query) as source:
        track = load_track(source, options, part, limit=limit, watch=watch)
        try:
            segment = find_segment(track, start=start, end=end, hands=hands, dominant=dominant)
        except InputError as error:
            causes = [text for text in track.warnings if text.startswith((DAMAGED, LOW_LIGHT))]
            raise InputError(". ".join([explain(error, source), *causes])) from None
        if images and is_video(source):
            # A reading without the images could not be weighed against this one.
            return replace(segment, hand_images=cut_hand_images(source, segment), rivals=())
    return segment
