"""Correcting a hand on one frame, and spreading that by tracking again from it.

Corrections are kept apart from the Track: `correct` always takes the Track as it was tracked and
every correction, so taking one back is leaving it out.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from signdex.errors import InputError
from signdex.support.arrays import Floats
from signdex.track import LEFT, RIGHT, Track
from signdex.tracking.tracker import DEFAULTS, HAND_FIELDS, Box, Hand, Tracker, TrackingOptions
from signdex.tracking.videos import make_tracker
from signdex.video import Frame

PATIENCE = 3
"""A spread ends after this many frames in a row that lose the hand or agree with the Track."""
SAME_HAND = 0.5
"""The overlap (intersection over union) from which two boxes are on one hand."""


@dataclass(frozen=True)
class Correction:
    """At `time`, the hand on `side` (RIGHT or LEFT) is in `box`, or is not in view if None."""

    time: float
    side: int
    box: Box | None

    def __post_init__(self) -> None:
        if self.side not in (RIGHT, LEFT) or not np.isfinite(self.time):
            raise InputError("A correction needs a time, and the right or the left hand.")
        left, top, right, bottom = box = self.box or (0, 0, 1, 1)
        if not (np.isfinite(np.array(box)).all() and left < right and top < bottom):
            raise InputError("A corrected box has no area. Draw it around the hand.")


def swap(track: Track, time: float) -> list[Correction]:
    """The two corrections that exchange the hands at `time`."""
    row = _row_at(track, time)
    return [
        Correction(time, 1 - side, tuple(box.tolist()) if track.seen[row, side] else None)
        for side, box in enumerate(track.boxes[row])
    ]


def correct(
    track: Track,
    frames: Sequence[Frame],
    corrections: Iterable[Correction],
    options: TrackingOptions = DEFAULTS,
    *,
    tracker: Tracker | None = None,
) -> Track:
    """`track` with the corrections applied and spread, by the tracker that `options` names.

    `frames` are those of the Track's rows, or of an unbroken run of them. A correction outside
    that run holds for its own frame only. Of two for one hand and frame, the later one counts.
    """
    marks = {(_row_at(track, mark.time), mark.side): mark for mark in corrections}
    spreader = _Spreader(track, frames, tracker or make_tracker(options))
    # For each row and side: how many frames away the deciding correction is, and what it says.
    claims: dict[tuple[int, int], tuple[float, Hand | None]] = {}
    for (origin, side), mark in sorted(marks.items()):
        for step, edge in ((1, len(track)), (-1, -1)):
            ahead = [row for row, hand in marks if hand == side and (row - origin) * step > 0]
            rows = range(origin, min(ahead, key=lambda row: row * step, default=edge), step)
            for row, hand in spreader.spread(rows, side, mark.box):
                if abs(row - origin) < claims.get((row, side), (np.inf, None))[0]:
                    claims[row, side] = abs(row - origin), hand
    return _with_hands(track, _one_place_each(track, claims))


class _Spreader:
    def __init__(self, track: Track, frames: Sequence[Frame], tracker: Tracker) -> None:
        self._track, self._frames, self._tracker = track, frames, tracker
        first = _row_at(track, frames[0].time) if frames else 0
        self._buffered = range(first, first + len(frames))

    def spread(self, rows: range, side: int, box: Box | None) -> Iterator[tuple[int, Hand | None]]:
        """What a correction on the first of `rows` makes of as many of them as it reaches."""
        if box is None:
            yield from ((row, None) for row in self._same_run(rows, side))
            return
        if rows[0] not in self._buffered:
            yield rows[0], Hand.from_box(box)
            return
        kept = [row for row in rows if row in self._buffered]
        hands = self._tracker.follow((self._frames[row - self._buffered[0]] for row in kept), box)
        yield rows[0], next(hands) or Hand.from_box(box)
        unseen: list[int] = []
        agreed = 0
        for row, hand in zip(kept[1:], hands, strict=False):
            if hand is None:
                unseen.append(row)
            else:
                # Through a short gap, the Track stands only where it is near the right hand.
                wrong = [gap for gap in unseen if not _overlap(self._boxes[gap, side], hand.box)]
                yield from ((gap, None) for gap in wrong)
                unseen = []
                agreed = agreed + 1 if _overlap(self._boxes[row, side], hand.box) > 0.7 else 0
                yield row, hand
            if PATIENCE in (len(unseen), agreed):
                return

    @property
    def _boxes(self) -> Floats:
        return self._track.boxes

    def _same_run(self, rows: range, side: int) -> Iterator[int]:
        """The rows through which the tracker stayed on whatever it had in the first."""
        yield rows[0]
        for row in rows[1:]:
            if not _overlap(self._boxes[row - rows.step, side], self._boxes[row, side]):
                return
            yield row


def _one_place_each(
    track: Track, claims: dict[tuple[int, int], tuple[float, Hand | None]]
) -> dict[tuple[int, int], Hand | None]:
    """The claimed hands. Where one now has both places, the further claim or the Track yields."""
    hands = {place: hand for place, (_, hand) in claims.items()}
    for (row, side), (away, hand) in claims.items():
        other = row, 1 - side
        other_away, rival = claims.get(other, (np.inf, _hand_at(track, *other)))
        yields = other_away > 0 and (other_away, other[1]) > (away, side)
        if hand and rival and yields and _overlap(hand.box, rival.box) > SAME_HAND:
            # If the two had been swapped, the hand that this side had is the other's.
            freed = _hand_at(track, row, side)
            hands[other] = freed if freed and _overlap(freed.box, hand.box) <= SAME_HAND else None
    return hands


def _hand_at(track: Track, row: int, side: int) -> Hand | None:
    if np.isnan(track.centres[row, side, 0]):
        return None
    arrays = {part: getattr(track, name) for part, name in HAND_FIELDS.items()}
    return Hand(**{part: array[row, side] for part, array in arrays.items() if array is not None})


def _with_hands(track: Track, hands: dict[tuple[int, int], Hand | None]) -> Track:
    changed: dict[str, Any] = {}
    for part, name in HAND_FIELDS.items():
        if getattr(track, name) is not None:
            changed[name] = np.array(getattr(track, name))
            for place, hand in hands.items():
                value = getattr(hand, part, None)
                changed[name][place] = np.nan if value is None else value
    return replace(track, **changed)


def _row_at(track: Track, time: float) -> int:
    return int(np.abs(track.times - time).argmin())


def _overlap(a: Floats, b: Floats) -> float:
    """Intersection over union, which is 0 if either box is missing."""
    shared = np.prod((np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])).clip(0))
    union = np.prod(a[2:] - a[:2]) + np.prod(b[2:] - b[:2]) - shared
    return float(shared / union) if union > 0 else 0.0
