"""The skin tracker: a face, then masks, then contours, then hands. Lengths are in face sizes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from signdex.support.arrays import Floats
from signdex.track import LEFT, RIGHT, Track
from signdex.tracking.skin.contours import Candidates, find_candidates
from signdex.tracking.skin.faces import Face, FollowedFace, choose_face, find_faces, prominence
from signdex.tracking.skin.hands import (
    cut_hands,
    follow_hand,
    measure_hand,
    must_swap,
    with_sides_named,
)
from signdex.tracking.skin.masks import Masks, Segmenter
from signdex.tracking.tracker import (
    SECOND_SIGNER,
    Box,
    Hand,
    Observation,
    Person,
    Tracker,
    TrackingOptions,
)
from signdex.video import Frame

SEARCH_EVERY = 4.0
"""Seconds between searches of the whole picture for faces, while the signer's is in view."""
FACES_PER_HEIGHT = 3.0
"""For a picture without a face."""
MEMORY = 0.5
"""Seconds for which a lost hand is expected where it was, and is held there if over the face."""
LEAP = 1.5
"""A lone hand farther than this from where a hand just was is named by its side."""
CROSSED = 0.7
"""Hands that seem to have changed sides by more than this were mixed up as they met."""
SIGNING_FRAMES = 5
"""Sightings after which a hand is believed, or a person is taken to sign."""


class SkinTracker(Tracker):
    def __init__(self, options: TrackingOptions) -> None:
        super().__init__(options)
        self.masks: Masks | None = None
        self.candidates: Candidates | None = None
        """The last frame's intermediate results."""
        self.segmenter: Segmenter | None = None
        self._signer: FollowedFace | None = None
        self._others: list[Face] = []
        self._next_search, self._patience = -math.inf, 0.1
        self._last: list[tuple[float, Hand] | None] = [None, None]
        self._sightings = [0, 0]
        self._signing_frames = self._others_frames = 0

    def observe(self, frame: Frame) -> Observation:
        face = self._find_signer(frame)
        if face is None and isinstance(self.options.person, tuple):
            return Observation(frame.time)
        if self.segmenter is None:
            unit = face.size if face else min(frame.picture) / FACES_PER_HEIGHT
            self.segmenter = Segmenter(frame, unit, face)
        unit = face.size if face else self.segmenter.unit / self.segmenter.factor
        self._last = [
            last if last and frame.time - last[0] <= MEMORY else None for last in self._last
        ]
        found = self._find_hands(frame, self.segmenter, face, unit)
        hands = self._assign(found, face.centre[0] if face else frame.picture[0] / 2, unit)
        for side, (hand, last) in enumerate(zip(hands, self._last, strict=True)):
            if hand:
                self._last[side] = (frame.time, hand)
                self._sightings[side] += 1
            elif last and face and not found and face.distance(last[1].centre) < 0.6:
                hands[side] = last[1]
        for side in (RIGHT, LEFT):
            if hands[side] and self._sightings[side] == SIGNING_FRAMES:
                self._fill_in_wait(side, self.segmenter)
        if face is None:
            return Observation(frame.time, (hands[RIGHT], hands[LEFT]))
        self._signing_frames += any(0.8 < face.distance(hand.centre) < 2.2 for hand in found)
        return Observation(frame.time, (hands[RIGHT], hands[LEFT]), face.centre, face.size)

    def track(self) -> Track:
        return with_sides_named(super().track())

    def follow(self, frames: Iterable[Frame], box: Box) -> Iterator[Hand | None]:
        return follow_hand(frames, box)

    def warnings(self) -> tuple[str, ...]:
        if self.options.person is None and self._others_frames >= SIGNING_FRAMES:
            return (SECOND_SIGNER,)
        return ()

    def signing(self) -> float:
        return float(self._signing_frames >= SIGNING_FRAMES)

    def second_thoughts(self) -> list[Person]:
        if self.options.person or self.signing() or self._others_frames < SIGNING_FRAMES:
            return []
        return [(float(face.centre[0]), float(face.centre[1])) for face in self._others]

    def _find_signer(self, frame: Frame) -> Face | None:
        signer = self._signer
        if signer:
            signer.update(frame)
        if frame.time >= self._next_search:
            self._search(frame)
        return self._signer.face if self._signer else None

    def _search(self, frame: Frame) -> None:
        """Look over the whole picture, less and less often while nobody's face is there."""
        faces, signer, width = find_faces(frame), self._signer, frame.picture[0]
        lost = signer is None or frame.time - signer.confirmed > SEARCH_EVERY / 2
        chosen = choose_face(faces, self.options.person, width) if lost else None
        # A signer whose face is only hidden must not be given up for a bystander.
        if chosen and not any(other.distance(chosen.centre) < 1 for other in self._others):
            signer = self._signer = FollowedFace(frame, chosen)
            self.segmenter = None
        self._patience = SEARCH_EVERY if signer else min(1.5 * self._patience, SEARCH_EVERY / 2)
        self._next_search = frame.time + self._patience
        if signer:
            self._others = [
                face
                for face in faces
                if abs(face.centre[0] - signer.face.centre[0]) > signer.face.size
                and prominence(face, width) > prominence(signer.face, width) / 8
            ]

    def _find_hands(
        self, frame: Frame, segmenter: Segmenter, face: Face | None, unit: float
    ) -> list[Hand]:
        factor = segmenter.factor
        face = face and face.scaled(factor)
        others = [other.scaled(factor) for other in self._others]
        recent = [last[1].centre * factor for last in self._last if last]
        masks = self.masks = segmenter.masks(frame, face, others)
        found = self.candidates = find_candidates(masks, unit * factor, face, others, recent)
        regions = cut_hands(found, unit * factor, recent)
        covered = sum(regions, np.zeros_like(masks.limbs))
        segmenter.settle(masks, covered)
        self._others_frames += found.others_move
        return [measure_hand(region, factor) for region in regions]

    def _fill_in_wait(self, side: int, segmenter: Segmenter) -> None:
        """A hand shows only once it moves. If it has proved real, it was waiting there before."""
        rows = self._observations
        start = max(len(rows) - SIGNING_FRAMES + 1, 0)
        seen = [row.hands[side] for row in rows[start:]]
        if all(seen) and seen and seen[0] and segmenter.was_skin_at_first(seen[0].box):
            for index, row in enumerate(rows[:start]):
                hands = (seen[0], row.hands[LEFT]) if side == RIGHT else (row.hands[RIGHT], seen[0])
                rows[index] = replace(row, hands=hands)

    def _assign(self, found: list[Hand], midline: float, unit: float) -> list[Hand | None]:
        """Right, then left: by where the hands just were, or else by their side of the body."""
        before: list[Floats | None] = [last and last[1].centre for last in self._last]
        known = [side for side, place in enumerate(before) if place is not None]
        places = [place for place in before if place is not None]
        if len(found) == 2:
            right, left = sorted(found, key=lambda hand: float(hand.centre[0]))
            centres = [right.centre, left.centre]
            if not known or left.centre[0] - right.centre[0] > CROSSED * unit:
                swap = False
            elif len(known) == 2:
                swap = must_swap(places, centres)
            else:
                swap = _nearest(centres, places[0]) != known[0]
            return [left, right] if swap else [right, left]
        if not found:
            return [None, None]
        (hand,) = found
        offset = float(hand.centre[0] - midline) / unit
        side = LEFT if offset > 0 else RIGHT
        if known:
            nearest = _nearest(places, hand.centre)
            if np.hypot(*(places[nearest] - hand.centre)) < LEAP * unit:
                side = known[nearest]
        return [hand, None] if side == RIGHT else [None, hand]


def _nearest(points: list[Floats], to: Floats) -> int:
    return int(np.hypot(*(np.array(points) - to).T).argmin())
