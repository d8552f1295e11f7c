"""Which sign follows which in a dictionary's sentences, and the best reading in that light."""

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from heapq import heappop, heappush
from itertools import count, groupby, product
from typing import NamedTuple

import numpy as np

from signdex.matching.matcher import Examples
from signdex.matching.segment import Segment
from signdex.support.arrays import Floats, Ints
from signdex.track import Span

PAUSE = -1
"""Stands for the rest before and after a sentence."""
LONGEST_TRANSITION = 0.8
"""Seconds. After a longer gap a new sentence begins."""
_BLOCK = 5.0
"""Seconds. A dictionary gives an example with more than two of these on each side."""
_BEAM, _MOST_READINGS = 1.5, 12
"""How far behind the best a reading may fall, and how many are kept."""
_TRIED = 8
"""How many of a given span's best signs are tried beside those of its neighbours."""

History = tuple[int, int]
_OPENING = PAUSE, PAUSE


class SignOrder:
    """A trigram model with Witten-Bell smoothing."""

    def __init__(
        self, sentences: Iterable[Sequence[int]], sign_count: int, share: float = 1
    ) -> None:
        self.share = share
        """Of the dictionary's examples, how many lie in its sentences."""
        self.is_known = share > 0.5
        self._sign_count = sign_count
        self._followers: dict[tuple[int, ...], Counter[int]] = defaultdict(Counter)
        self.cost = lru_cache(maxsize=100_000)(self._cost)
        for sentence in sentences:
            padded = (*_OPENING, *sentence, PAUSE)
            for at in range(2, len(padded)):
                for length in range(3):
                    self._followers[padded[at - length : at]][padded[at]] += 1

    @classmethod
    def of(cls, examples: Examples) -> "SignOrder":
        described, rows = whereabouts_of(examples)
        rows = np.column_stack([_recordings(rows), rows[:, 2:]])
        order = np.lexsort((rows[:, 1], rows[:, 0]))
        recording, start, end = rows[order].T
        apart = (np.diff(recording) != 0) | (start[1:] - end[:-1] > LONGEST_TRANSITION)
        runs = np.split(examples.signs[described][order], np.flatnonzero(apart) + 1)
        sentences = [run.tolist() for run in runs if len(run) > 1]
        return cls(sentences, examples.sign_count, sum(map(len, sentences)) / len(order))

    def _cost(self, history: History, sign: int) -> float:
        """The negative log of the chance of `sign`, after the two signs of `history`."""
        chance = 1 / (self._sign_count + 1)
        for context in ((), history[1:], history):
            if seen := self._followers.get(context):
                chance = (seen[sign] + len(seen) * chance) / (seen.total() + len(seen))
        return -math.log(chance)


class _Reading(NamedTuple):
    total: float
    end: float
    choice: tuple[int, int]
    before: "_Reading | None"


def best_sentences(
    spans: Floats, signs: Ints, gains: Floats, order: SignOrder, weight: float
) -> Ints:
    """Like `best_sequence`, less `weight` times the cost of each sign where it stands.

    `spans` are in seconds, sorted by start, and each has a row of `signs` with their `gains`.
    It is a beam search over the last two signs read. Returns (count, 2) rows and their signs.
    """
    readings = {_OPENING: _Reading(0.0, -math.inf, (0, PAUSE), None)}
    waiting: list[tuple[float, int, History, _Reading]] = []

    def admit(now: float) -> dict[History, _Reading]:
        arrived = list(readings.items())
        while waiting and waiting[0][0] <= now:
            arrived.append(heappop(waiting)[2:])
        best: dict[History, _Reading] = {}
        for history, reading in arrived:
            if history != _OPENING and now - reading.end >= LONGEST_TRANSITION:
                closed = reading.total - weight * order.cost(history, PAUSE)
                history, reading = _OPENING, reading._replace(total=closed)
            if history not in best or reading.total > best[history].total:
                best[history] = reading
        ranked = sorted(best.items(), key=lambda item: -item[1].total)[:_MOST_READINGS]
        return {history: one for history, one in ranked if one.total > ranked[0][1].total - _BEAM}

    tie_breaker = count()
    for start, rows in groupby(range(len(spans)), key=lambda row: float(spans[row, 0])):
        readings = admit(start)
        for row in rows:
            end = float(spans[row, 1])
            for sign, gain in zip(signs[row].tolist(), gains[row].tolist(), strict=True):
                for history, before in readings.items():
                    total = before.total + gain - weight * order.cost(history, sign)
                    extended = _Reading(total, end, (row, sign), before)
                    heappush(waiting, (end, next(tie_breaker), (history[1], sign), extended))

    chosen = []
    last = admit(math.inf)[_OPENING]
    while last.before:
        chosen.append(last.choice)
        last = last.before
    return np.array(chosen[::-1], np.intp).reshape(-1, 2)


def in_context(evidence: Floats, order: SignOrder, weight: float) -> Floats:
    """(spans, signs) The probability of each sign, given every span of one sentence.

    It is the forward-backward algorithm over pairs of neighbouring signs. A sign that is not among
    its span's best `_TRIED` is taken to suit its neighbours as badly as the worst of those.
    """
    tried = np.argsort(-evidence, axis=1, kind="stable")[:, :_TRIED]
    own = np.take_along_axis(evidence, tried, axis=1)
    choices = [[PAUSE], [PAUSE], *tried.tolist(), [PAUSE]]
    steps = []  # Each is (the sign before last, the last sign, this sign).
    for at, fit in enumerate([*own, np.zeros(1)]):
        three = choices[at : at + 3]
        costs = [order.cost((first, second), third) for first, second, third in product(*three)]
        steps.append(fit - weight * np.reshape(costs, [len(one) for one in three]))
    forward = [np.zeros((1, 1))]
    for step in steps:
        forward.append(np.logaddexp.reduce(forward[-1][:, :, None] + step, axis=0))
    backward, totals = np.zeros_like(forward[-1]), evidence.astype(np.float64)
    for at in reversed(range(len(own))):
        backward = np.logaddexp.reduce(steps[at + 1] + backward, axis=2)
        through = np.logaddexp.reduce(forward[at + 1] + backward, axis=0)
        totals[at] += (through - own[at]).min()
        totals[at, tried[at]] = through
    return np.asarray(np.exp(totals - np.logaddexp.reduce(totals, axis=1, keepdims=True)))


def whereabouts_of(examples: Examples) -> tuple[Ints, Floats]:
    """The examples that have a Track, and a row for each that ends with its start and end."""
    return examples.described("order-2", _whereabouts)


def _whereabouts(example: Segment) -> Floats:
    """Checksums of the block of frames in which it starts and of the next; its start and end.

    An example comes with only the part of a long recording that is near it.
    """
    first = example.span.start // _BLOCK * _BLOCK
    blocks = (example.track.during(Span(at, at + _BLOCK)) for at in (first, first + _BLOCK))
    checksums = [zlib.crc32(np.nan_to_num(block.centres).tobytes()) for block in blocks]
    return np.array([*checksums, *example.span], np.float64)


def _recordings(whereabouts: Floats) -> Floats:
    """One number for all the examples whose blocks follow one another."""
    names: dict[float, float] = {}
    for own, following, *_ in whereabouts[whereabouts[:, 2].argsort()].tolist():
        names[following] = names.setdefault(own, own)
    return np.array([names[own] for own in whereabouts[:, 0].tolist()])
