"""With how many hands each sign is made, where on the body, and which signs look like it."""

from itertools import compress
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from signdex.app.answers import Place
from signdex.lookup import Prepared
from signdex.matching.learned import LearnedMatcher, embeddings_of
from signdex.matching.segment import Hands, Segment, face_anchor
from signdex.support.arrays import Bools, Ints, unit
from signdex.track import SIDES

PLACES: tuple[Place, ...] = get_args(Place)
BORDERS = (0.05, 0.7, 1.7)
"""Between those, as the depth of the hand's centre below the nose, in face sizes."""
LEAST_SHARE = 0.25
"""A sign is made in each place where it spends this much of its time, so it can have several."""

KEY = "traits-1"
"""Under which dictionaries store what `_describe` gives."""
NEIGHBOURS = 3
"""How many of the nearest signs vote on the hands and places of one that has no Track."""


def find_places(segment: Segment) -> Bools:
    """(places,) All false if there is no face to measure from."""
    anchor = face_anchor(segment.track, segment.span.start)
    sign, side = segment.track.during(segment.span), SIDES.index(segment.dominant)
    centres = sign.centres[sign.seen[:, side], side]
    if anchor is None or not len(centres):
        return np.zeros(len(PLACES), bool)
    zones = np.searchsorted(BORDERS, anchor.apply(centres)[:, 1])
    return np.bincount(zones, minlength=len(PLACES)) >= LEAST_SHARE * len(zones)


class Articulation:
    """Rows are in the order of `sign_ids`.

    Some signs of the built-in dictionary have no Track. Each takes the hands and places of most of
    its nearest signs that have one, since a filter would otherwise always hide it.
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

    def of(self, sign: int) -> tuple[list[int], list[Place], bool]:
        """Its numbers of hands, its places, and whether those are only estimated."""
        row = self._row(sign)
        hands, places = compress((1, 2), self.hands[row]), compress(PLACES, self.places[row])
        return list(hands), list(places), not self.measured[row]

    def made_with(self, hands: Hands | None, place: Place | None) -> set[int]:
        """The ids of the signs that fit whichever is given."""
        fits = np.ones(len(self.sign_ids), bool)
        if hands:
            fits &= self.hands[:, hands - 1]
        if place:
            fits &= self.places[:, PLACES.index(place)]
        return set(self.sign_ids[fits].tolist())

    def alike(self, sign: int) -> Ints | None:
        """All signs that have finger joints, most alike first, or None if this one has none."""
        own = self._embeddings[self._row(sign)]
        if not own.any():
            return None
        order = np.argsort(-self._embeddings @ own)
        return self.sign_ids[order[np.any(self._embeddings[order], axis=1)]]

    def _row(self, sign: int) -> int:
        return int(np.searchsorted(self.sign_ids, sign))


def _describe(example: Segment) -> NDArray[np.int8]:
    """Whether it has one hand, whether it has two, and then each of PLACES."""
    flags = np.zeros(2 + len(PLACES), np.int8)
    flags[example.hands - 1], flags[2:] = 1, find_places(example)
    return flags
