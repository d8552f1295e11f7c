"""One dictionary as someone browses it: by word, by how a sign is made, and by likeness."""

import threading
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from signdex.dictionary import Dictionary, Example, Sign
from signdex.figure.pictures import motion_of
from signdex.lookup import Prepared, Searcher
from signdex.matching.learned import LearnedMatcher, embeddings_of
from signdex.matching.segment import Hands, Segment, face_anchor
from signdex.spotting.transcriber import Transcriber
from signdex.support.arrays import Bools, Ints, unit
from signdex.track import SIDES

Place = Literal["forehead", "face", "chest", "waist"]
PLACES: tuple[Place, ...] = get_args(Place)
BORDERS = (0.05, 0.7, 1.7)
"""Between those, as the depth of the hand's centre below the nose, in face sizes."""
LEAST_SHARE = 0.25
"""A sign is made in each place where it spends this much of its time, so it can have several."""

KEY = "traits-1"
NEIGHBOURS = 3
"""How many of the nearest signs vote on the traits of one that has no Track."""

MOST_CHOICES = 60
"""A note column with more values than this is free text."""


def find_places(segment: Segment) -> Bools:
    """(places,) All false if there is no face to measure from."""
    anchor = face_anchor(segment.track, segment.span.start)
    sign, side = segment.track.during(segment.span), SIDES.index(segment.dominant)
    centres = sign.centres[sign.seen[:, side], side]
    if anchor is None or not len(centres):
        return np.zeros(len(PLACES), bool)
    zones = np.searchsorted(BORDERS, anchor.apply(centres)[:, 1])
    return np.bincount(zones, minlength=len(PLACES)) >= LEAST_SHARE * len(zones)


class Traits:
    """Rows are in the order of `sign_ids`.

    Some signs of the built-in dictionary have no Track. Each takes the traits that most of its
    nearest signs with one have, since a filter would otherwise always hide it.
    """

    def __init__(self, prepared: Prepared) -> None:
        examples, matcher = prepared.examples, prepared.matcher
        self.sign_ids: Ints = examples.sign_ids
        self._embeddings = np.zeros((examples.sign_count, 0), np.float32)
        if isinstance(matcher, LearnedMatcher):
            embedded = embeddings_of(examples, matcher.encoder)
            sums = np.zeros((examples.sign_count, matcher.encoder.sizes.embedding), np.float32)
            np.add.at(sums, examples.signs[embedded.examples], embedded.levels.astype(np.float32))
            self._embeddings = unit(sums)

        described, rows = examples.described(KEY, _describe)
        flags = np.zeros((examples.sign_count, rows.shape[1]), bool)
        np.logical_or.at(flags, examples.signs[described], rows > 0)
        self.measured = np.asarray(flags.any(axis=1))
        likeness = self._embeddings[~self.measured] @ self._embeddings[self.measured].T
        nearest = np.argsort(-likeness, axis=1)[:, :NEIGHBOURS]
        votes = flags[self.measured][nearest].sum(axis=1)
        for part in (slice(2), slice(2, None)):
            most = votes[:, part].max(axis=1, keepdims=True).clip(1, NEIGHBOURS // 2 + 1)
            flags[~self.measured, part] = votes[:, part] >= most
        self.hands, self.places = flags[:, :2], flags[:, 2:]

    def row(self, sign: int) -> int:
        return int(np.searchsorted(self.sign_ids, sign))

    def alike(self, sign: int) -> Ints | None:
        """All signs that have finger joints, most alike first, or None if this one has none."""
        own = self._embeddings[self.row(sign)]
        if not own.any():
            return None
        order = np.argsort(-self._embeddings @ own)
        return self.sign_ids[order[np.any(self._embeddings[order], axis=1)]]


def _describe(example: Segment) -> NDArray[np.int8]:
    """Whether it has one hand, whether it has two, and then each of PLACES."""
    flags = np.zeros(2 + len(PLACES), np.int8)
    flags[example.hands - 1], flags[2:] = 1, find_places(example)
    return flags


@dataclass(frozen=True)
class Filters:
    word: str = ""
    hands: Hands | None = None
    place: Place | None = None
    notes: Mapping[str, str] = field(default_factory=dict)
    """By column: one of its choices or, for free text, any part of it."""


class Ranking(NamedTuple):
    signs: list[Sign]
    """Best first."""
    scores: dict[int, float]
    confident: bool
    warnings: tuple[str, ...]


class Make(NamedTuple):
    """How a sign is made."""

    hands: list[int]
    places: list[Place]
    estimated: bool


class _Edition:
    """What is worked out once for each revision of the dictionary."""

    def __init__(self, searcher: Searcher) -> None:
        self._searcher = searcher
        self.revision = searcher.dictionary.revision()
        self.signs = {sign.id: sign for sign in searcher.dictionary.signs()}

    @cached_property
    def traits(self) -> Traits:
        return Traits(self._searcher.prepare())

    @cached_property
    def columns(self) -> dict[str, list[str]]:
        values = defaultdict(set)
        for sign in self.signs.values():
            for column, note in sign.notes.items():
                values[column].update(note.split("; "))
        return {
            column: sorted(found, key=str.casefold) if len(found) <= MOST_CHOICES else []
            for column, found in values.items()
        }


class Catalogue:
    """Every sign and example that is shown comes through here. Threads may share one."""

    def __init__(self, dictionary: Dictionary) -> None:
        self.dictionary = dictionary
        self.searcher = Searcher(dictionary)
        self.transcriber = Transcriber(dictionary)
        self._lock = threading.Lock()
        self._held: _Edition | None = None

    def warm_up(self) -> None:
        """Do now what the first look-up or filter would otherwise wait for."""
        if (edition := self._edition()).signs:
            _ = edition.traits

    def sign(self, sign: int) -> Sign | None:
        return self._edition().signs.get(sign)

    def examples(self, sign: Sign) -> list[Example]:
        return self.dictionary.examples_of(sign.id)

    def motion(self, sign: Sign) -> Segment | None:
        return motion_of(self.dictionary, sign.id)

    def note_columns(self) -> dict[str, list[str]]:
        """The choices of each column, or none where it is free text."""
        return self._edition().columns

    def browse(self, filters: Filters) -> list[Sign]:
        """In alphabetical order or, given a word, the closest first."""
        edition = self._edition()
        signs = self.dictionary.find(filters.word) if filters.word else edition.signs.values()
        return _narrowed(edition, [sign for sign in signs if sign.id in edition.signs], filters)

    def rank(self, segment: Segment, filters: Filters) -> Ranking:
        """The signs that pass the filters. Their scores are those of an unfiltered search."""
        passing = {sign.id: sign for sign in self.browse(filters)}
        if not passing:
            return Ranking([], {}, False, ())
        result = self.searcher.rank(segment, top=1)
        scores = dict(zip(result.sign_ids.tolist(), result.scores.tolist(), strict=True))
        signs = [passing[sign] for sign in scores if sign in passing]
        return Ranking(signs, scores, result.confident, result.warnings)

    def make_of(self, sign: Sign) -> Make:
        traits = self._edition().traits
        row = traits.row(sign.id)
        hands, places = compress((1, 2), traits.hands[row]), compress(PLACES, traits.places[row])
        return Make(list(hands), list(places), not traits.measured[row])

    def variants(self, sign: Sign) -> list[Sign]:
        signs = self._edition().signs.values()
        return [other for other in signs if other.gloss == sign.gloss and other.id != sign.id]

    def similar(self, sign: Sign, count: int = 6) -> list[Sign]:
        """The signs with another gloss that look most like this one."""
        edition = self._edition()
        order = edition.traits.alike(sign.id)
        if order is None:
            motion = self.motion(sign)
            order = self.searcher.rank(motion).sign_ids if motion else np.zeros(0, int)
        others = (edition.signs.get(other) for other in order.tolist())
        return [other for other in others if other and other.gloss != sign.gloss][:count]

    def _edition(self) -> _Edition:
        with self._lock:
            if self._held is None or self._held.revision != self.dictionary.revision():
                self._held = _Edition(self.searcher)
            return self._held


def _narrowed(edition: _Edition, signs: list[Sign], filters: Filters) -> list[Sign]:
    if signs and (filters.hands or filters.place):
        traits = edition.traits
        fits = np.ones(len(traits.sign_ids), bool)
        if filters.hands:
            fits &= traits.hands[:, filters.hands - 1]
        if filters.place:
            fits &= traits.places[:, PLACES.index(filters.place)]
        fitting = set(traits.sign_ids[fits].tolist())
        signs = [sign for sign in signs if sign.id in fitting]
    for column, wanted in filters.notes.items():
        notes = [sign.notes.get(column, "") for sign in signs]
        if edition.columns.get(column):
            kept = [wanted in note.split("; ") for note in notes]
        else:
            kept = [wanted.casefold() in note.casefold() for note in notes]
        signs = list(compress(signs, kept))
    return signs
