"""Where signs begin and end, judged without a dictionary: the likely spans, and the best reading.

Every way to read a recording as spans has a probability, from the sum of its spans' gains. The
reading that is given is not the likeliest one, but the one that expects the most right spans.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cache

import numpy as np

from signdex.data import read_constants
from signdex.matching.learned.motion import Motion, read_motion
from signdex.spotting.boundary_model import (
    DURATIONS,
    END,
    NO_SIGN,
    RATE,
    REACH,
    SIGNS,
    SPELLING,
    START,
    STATES,
    BoundaryModel,
)
from signdex.support.arrays import Bools, Floats, Ints, resampled
from signdex.support.sequences import batches, best_sequence, chances, spans_between
from signdex.track import Span, Track

SHORTEST, LONGEST = 0.08, 3.0
SHORTEST_WORD, LONGEST_WORD = 0.5, 8.0
"""Seconds that a sign may last, and a fingerspelled word."""
WINDOW = 10.0
"""Seconds that are read at a time, and for which the body is taken to stay in one place."""
PER_SECOND = 8
"""The most spans that are proposed, which bounds the time that spotting takes."""
_LEAST_CHANCE = 2e-3
_DOUBT = 2.0
"""Gains are divided by this when spans are proposed, so that a dictionary can overrule them."""
_FAINTEST_EDGE = -5.0
"""The least log-odds of a peak that may be a start or an end, and the most that either costs."""
_SUREST = 3.0
"""The log-odds beyond which a moment is not believed."""
_HOLD, _STIR = 0.8, 0.04
"""Hands that move less than these shoulder widths in these seconds are not signing."""
_SHARED = 0.75
"""Moments at each end of a span that its neighbour may claim too, since signs often touch."""


@dataclass(frozen=True)
class Constants:
    """The weights of a span's gain. `signdex.training.spotting` fits them."""

    edges: float
    inside: float
    duration: float
    per_sign: float
    per_word: float
    least_hit: float
    """The chance of being right from which a span is worth marking."""
    whole: float
    """The weight of the encoder's log-odds that the span is one whole sign."""
    match: float
    """The weight of the log-odds that it is some sign of the dictionary."""
    leniency: float
    """The log-odds added to every sign, since signs in sentences match less well than alone."""
    least_score: float
    """A sign whose best gloss scores less gets no gloss."""


@cache
def shipped_constants() -> Constants:
    return Constants(**read_constants("spotting"))


@dataclass(frozen=True)
class Proposals:
    """Spans that may be signs or spelled words, in order of their starts."""

    spans: Floats
    """(count, 2) Seconds."""
    spelled: Bools
    edges: Floats
    """The log-odds of a start at its start, plus those of an end at its end."""
    inside: Floats
    """The log-odds of a sign, or of spelling, summed over the span's seconds."""
    duration: Floats
    """The mean log-probability that its moments give to a sign of this length."""
    spelling: Floats
    """The mean probability that its moments are part of a spelled word."""

    def take(self, rows: Ints | Bools) -> "Proposals":
        return Proposals(*(getattr(self, field.name)[rows] for field in fields(self)))

    def gains(self, constants: Constants, fineness: float = 0) -> Floats:
        """What each is worth before any dictionary is asked."""
        each = np.where(self.spelled, constants.per_word, constants.per_sign) + fineness
        evidence = constants.edges * self.edges + constants.inside * self.inside
        return np.asarray(each + evidence + constants.duration * self.duration)

    def chances(self, gains: Floats) -> Floats:
        """The probability that each is in the true reading."""
        return chances(self._cores, gains)

    def best_rows(self, chances: Floats, least_hit: float) -> Ints:
        """The reading that expects the most right spans, in order."""
        as_sign, as_word = (
            self.hits(self.spans, chances * kind) for kind in (~self.spelled, self.spelled)
        )
        return best_sequence(self._cores, np.where(self.spelled, as_word, as_sign) - least_hit)

    def hits(self, spans: Floats, chances: Floats) -> Floats:
        """For any sorted `spans`, the chance that each is near enough to a true one to be right."""
        likely = chances > _LEAST_CHANCE
        rivals, chances, hits = self.take(likely), chances[likely], np.zeros(len(spans))
        for rows in batches(len(spans), 200):
            near = rivals.near(spans[rows])
            # A span that overlaps the true one by half is barely right, and an exact one is best.
            shares = overlaps(spans[rows], rivals.spans[near])
            hits[rows] = np.interp(shares, [0.35, 0.6, 1], [0, 0.85, 1]) @ chances[near]
        return hits

    def near(self, spans: Floats) -> slice:
        """The rows of all proposals that may share much with any of `spans`."""
        earliest, latest = spans[:, 0].min() - LONGEST, spans[:, 1].max()
        return slice(*np.searchsorted(self.spans[:, 0], [earliest, latest]))

    @property
    def _cores(self) -> Floats:
        return np.asarray(self.spans + np.array([_SHARED, -_SHARED]) / RATE)


@dataclass(frozen=True)
class Boundaries:
    """A boundary model, and how finely and tightly its spans are wanted."""

    model: BoundaryModel
    constants: Constants
    fineness: float = 0.0
    """The log-odds added for each span. More gives more spans, and shorter ones."""
    margins: tuple[float, float] = (0.0, 0.0)
    """Seconds by which a span starts earlier, and ends later, than the model has it."""
    stretch: float = 1.0
    """What a span's length is multiplied by, before the margins."""

    def finer(self, fineness: float) -> "Boundaries":
        return replace(self, fineness=self.fineness + fineness)

    def propose(self, track: Track) -> Proposals:
        """The spans of `track` that are worth looking up."""
        every = all_spans(track, self.model)
        odds = every.chances(self.gains(every) / _DOUBT)
        sharp = every.chances(self.gains(every))
        kept = [np.empty(0, np.intp)]
        for rows in windows(every.spans[:, 0]):
            seconds = np.ptp(every.spans[rows, 0]) + 1
            best = np.argsort(-(odds + sharp)[rows], kind="stable")[: int(PER_SECOND * seconds)]
            kept.append(np.sort(best[odds[rows][best] > _LEAST_CHANCE]) + rows.start)
        return every.take(np.concatenate(kept))

    def gains(self, proposals: Proposals) -> Floats:
        return proposals.gains(self.constants, self.fineness)

    def choose(self, proposals: Proposals, matches: Floats | float = 0) -> tuple[Ints, Floats]:
        """The rows of the best reading, given what a dictionary adds, and every row's chance."""
        odds = proposals.chances(self.gains(proposals) + matches)
        return proposals.best_rows(odds, self.constants.least_hit), odds

    def read(self, track: Track) -> list[tuple[Span, bool]]:
        """The spans of `track` by this model alone, and whether each is a spelled word."""
        proposals = self.propose(track)
        chosen = proposals.take(self.choose(proposals)[0])
        return list(zip(self.marked(chosen.spans, track), chosen.spelled.tolist(), strict=True))

    def adjusted(self, spans: Floats) -> Floats:
        """Each of the model's (count, 2) spans with its stretch and margins."""
        middles, halves = spans.mean(axis=1), self.stretch * np.diff(spans)[:, 0] / 2
        before, after = (np.maximum(halves + margin, SHORTEST / 2) for margin in self.margins)
        return np.column_stack([middles - before, middles + after])

    def marked(self, spans: Floats, track: Track) -> list[Span]:
        """A reading's adjusted spans, inside the recording and without overlap."""
        middles, (starts, ends) = spans.mean(axis=1), self.adjusted(spans).T
        between = np.clip((ends[:-1] + starts[1:]) / 2, middles[:-1], middles[1:])
        starts = np.maximum(starts, np.append(track.times[0], between))
        ends = np.minimum(ends, np.append(between, track.times[-1]))
        return list(map(Span, starts.tolist(), ends.tolist()))


def all_spans(track: Track, model: BoundaryModel, *, any_edge: bool = False) -> Proposals:
    """From every likely start to every likely end, as a sign and as a spelled word.

    With `any_edge`, a span may also start at a likely end, and end at a likely start.
    """
    moments = _moments_near_hands(track)
    times = track.times[0] + moments / RATE
    outputs = _judged(track, times, model)
    shown = np.interp(times, track.times, track.seen.any(axis=1)) > 0
    signing = np.logaddexp.reduce(outputs[:, SIGNS], axis=1)
    sign, word = (
        np.clip(state - outputs[:, NO_SIGN], -2 * _SUREST, None)
        for state in (signing, outputs[:, SPELLING])
    )
    # A recording may open or close in the middle of a sign.
    for end, edge in ((slice(1), START), (slice(-1, None), END)):
        outputs[end, edge] = np.maximum(outputs[end, edge], np.minimum(2 * sign[end], 0))
    # Both kinds are lowered alike, so that the cap does not hide which of them is likelier.
    excess = np.maximum(np.maximum(sign, word) - np.where(shown, _SUREST, 0), 0)
    sign, word = (np.maximum(odds - excess, -_SUREST) for odds in (sign, word))
    either = np.maximum(sign, word)
    starts = _edges(outputs[:, START], either)
    ends = len(sign) - 1 - _edges(outputs[::-1, END], either[::-1])[::-1]
    if any_edge:
        starts = ends = np.union1d(starts, ends)

    words = spans_between(starts, ends, starts + SHORTEST_WORD * RATE, starts + LONGEST_WORD * RATE)
    words = words[_summed(word - sign / 2, words) > 0]
    signs = spans_between(starts, ends, starts + SHORTEST * RATE, starts + LONGEST * RATE)
    signs = signs[_summed(sign, signs) > -_SUREST]  # A close match may yet overrule the model.
    lengths = np.log(0.97 * np.exp(outputs[:, SIGNS] - signing[:, None]) + 0.03 / len(DURATIONS))
    spelling = np.exp(outputs[:, SPELLING] - np.logaddexp(signing, outputs[:, SPELLING]))
    nodes = np.concatenate([signs, words])
    first, last = nodes.T
    edges = np.maximum(outputs[:, :NO_SIGN], _FAINTEST_EDGE)
    every = Proposals(
        times[nodes],
        np.arange(len(nodes)) >= len(signs),
        edges[first, START] + edges[last, END],
        np.concatenate([_summed(sign, signs), _summed(word, words)]),
        np.concatenate([_fit_of_length(lengths, signs), np.zeros(len(words))]),
        _summed(spelling, nodes) * RATE / (last - first),
    )
    unbroken = np.flatnonzero(moments[last] - moments[first] == last - first)
    return every.take(unbroken[np.argsort(first[unbroken], kind="stable")])


def overlaps(spans: Floats, others: Floats) -> Floats:
    """(spans, others) Intersection over union."""
    starts, ends = spans[:, :1], spans[:, 1:]
    shared = np.minimum(ends, others[:, 1]) - np.maximum(starts, others[:, 0])
    union = np.maximum(ends, others[:, 1]) - np.minimum(starts, others[:, 0])
    return np.asarray(np.maximum(shared, 0) / union)


def windows(times: Floats) -> Iterator[slice]:
    """Sorted `times` in runs that each lie within `WINDOW`."""
    first = 0
    while first < len(times):
        stop = int(np.searchsorted(times, times[first] + WINDOW))
        yield slice(first, stop)
        first = stop


def _judged(track: Track, times: Floats, model: BoundaryModel) -> Floats:
    outputs = np.zeros((len(times), STATES.stop), np.float32)
    for rows in windows(times):
        context = Span(times[rows][0] - REACH, times[rows][-1] + REACH)
        near = slice(*np.searchsorted(times, context))
        part = track.during(context)
        motion = read_motion(part, context)
        judged = model.judge(motion, times[near])
        if part.has_joints:
            held = _is_held(motion, times[near])
            judged[held, NO_SIGN] = judged[held, STATES].max(axis=1) + _SUREST
        outputs[rows] = judged[rows.start - near.start : rows.stop - near.start]
    return outputs


def _is_held(motion: Motion, times: Floats) -> Bools:
    """Whether no fingertip stirs around each of the times. The model takes that for spelling."""
    around = times + np.linspace(-_HOLD, _HOLD, 9)[:, None] / 2
    tips = resampled(motion.joints[:, :, ::4, :2], motion.times, around)
    return np.asarray(np.ptp(tips, axis=0).max(axis=(1, 2, 3)) < _STIR)


def _summed(values: Floats, nodes: Ints) -> Floats:
    """Of a value for each moment, over the seconds of each span."""
    totals = (values.cumsum(dtype=np.float64) - values / 2) / RATE
    return np.asarray(totals[nodes[:, 1]] - totals[nodes[:, 0]])


def _fit_of_length(lengths: Floats, nodes: Ints) -> Floats:
    """The mean of (moments, `DURATIONS`) over each span, read at the span's own duration."""
    seconds = (nodes[:, 1] - nodes[:, 0]) / RATE
    place = np.interp(np.log(seconds), np.log(DURATIONS), np.arange(len(DURATIONS)))
    fits = (
        _summed(column, nodes) * np.maximum(1 - np.abs(place - index), 0)
        for index, column in enumerate(lengths.T)
    )
    return np.asarray(sum(fits) / seconds)


def _moments_near_hands(track: Track) -> Ints:
    """Counted from the first frame. Time without hands costs nothing, however long it is."""
    seen = np.unique(np.rint((track.times[track.seen.any(axis=1)] - track.times[0]) * RATE))
    near = np.unique(seen.astype(np.int64)[:, None] + np.arange(-RATE // 2, RATE // 2 + 1))
    return np.asarray(near[(near >= 0) & (near <= (track.times[-1] - track.times[0]) * RATE)])


def _edges(edge: Floats, sign: Floats) -> Ints:
    """The moments where `edge` peaks, and those where a sign sets in with no peak nearby."""
    padded = np.pad(edge, 1, constant_values=-np.inf)
    peaks = (edge > padded[:-2]) & (edge >= padded[2:]) & (edge > _FAINTEST_EDGE)
    onsets = np.diff((sign > 0).astype(int), prepend=0) > 0
    return np.flatnonzero(peaks | (onsets & ~np.roll(peaks, 1) & ~np.roll(peaks, -1)))
