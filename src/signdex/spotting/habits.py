"""What a dictionary's examples tell about sentences: which signs are likely, how long, and how cut.

Annotators differ in how finely they divide signing, and in how much of the movement between signs
they include. Examples that were cut from sentences show both.
"""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from string import ascii_lowercase

import numpy as np

from signdex.dictionary import Sign
from signdex.matching.matcher import Examples
from signdex.matching.segment import Segment
from signdex.spotting.boundaries import Boundaries, all_spans, overlaps
from signdex.spotting.boundary_model import REACH
from signdex.spotting.order import whereabouts_of
from signdex.support.arrays import Floats

POINTS = dict.fromkeys(["i", "me", "you", "he", "she", "my", "your", "this", "that", "there"], 1.0)
POINTS |= {"his": 0.5, "her": 0.5, "we": 0.2, "they": 0.2}
"""How common each is beside the others. Even a plural is mostly signed as a plain point."""
POINT_SHARE, _USUAL_POINTS = 0.2, 8
"""The share of a sentence's signs that are points, and how many signs cover them all."""
_LONE_LETTER, _MOST_EXAMPLES = 0.05, 20
FEWEST_TOKENS = 10
"""With fewer examples from sentences, habits cannot be told from chance."""
_SAMPLE = 120
_FINENESSES = np.array([0, -4, -2, 2, 4])
_NEIGHBOURING = 0.4
"""An example is from a sentence if so many seconds of other signs lie within a second of it."""
_LEAST_GAIN = 0.01
"""In mean overlap, for each way in which a habit departs from the usual."""


def likelihoods(signs: Sequence[Sign]) -> Floats:
    """(signs,) The log of how much likelier than the average each sign is to occur in a sentence.

    A corpus has more examples of its common signs, and so do dictionaries that were gathered from
    several sources. Points are far more common than either shows, and lone letters are rarer.
    """
    glosses = [sign.gloss.casefold() for sign in signs]
    # A word or two of these may belong to another language.
    points = np.isin(glosses, list(POINTS)) & (len(POINTS.keys() & glosses) > 2)
    letters = np.isin(glosses, list(ascii_lowercase)) & ~points
    shares = np.minimum([max(sign.examples, 1) for sign in signs], _MOST_EXAMPLES).astype(float)
    if letters.mean() < 0.1:  # Otherwise the letters are what the dictionary is for.
        shares[letters] *= _LONE_LETTER
    shares /= shares.sum()
    if points.any():
        wanted = POINT_SHARE * min(points.sum() / _USUAL_POINTS, 1)
        shares[points] *= max(wanted / shares[points].sum(), 1)
        shares *= [POINTS.get(gloss, 1) for gloss in glosses]
    return np.asarray(np.log(shares / shares.mean()))


def words_of(sign: Sign) -> set[str]:
    """Signs that share one of these mean the same."""
    words = {word.casefold() for word in (sign.gloss, *sign.also)}
    return {"me" if word == "i" else word for word in words}


def usual_durations(examples: Examples) -> Floats | None:
    """(signs,) The seconds of each sign's longest example, where the examples keep their times."""
    if not examples.all_tracked:
        return None
    described, rows = whereabouts_of(examples)
    longest = np.zeros(examples.sign_count)
    np.maximum.at(longest, examples.signs[described], rows[:, -1] - rows[:, -2])
    # One brief token does not show that its sign is always brief.
    return np.maximum(longest, max(np.median(longest), 0.1))


def following(boundaries: Boundaries, examples: Examples) -> Boundaries:
    """With the fineness, stretch and margins that best give back the examples' own spans."""
    if not examples.all_tracked or len(examples.signs) < FEWEST_TOKENS:
        return boundaries
    sample = np.unique(np.linspace(0, len(examples.signs) - 1, _SAMPLE).astype(np.intp))
    key = f"habits-3-{boundaries.model.key}-{zlib.crc32(repr(boundaries.constants).encode()):08x}"
    _, rows = examples.described(key, partial(_as_found, boundaries), sample)
    tokens = rows[np.isfinite(rows[:, 0, 0])]
    if len(tokens) < max(FEWEST_TOKENS, len(rows) / 3):
        return boundaries

    own, habits, agreement = tokens[:, 0, :2], [], []
    for fineness, read in zip(_FINENESSES.tolist(), tokens.swapaxes(0, 1)[1:], strict=True):
        found, pieces, plain = read[:, :2], np.maximum(read[:, 2], 1), boundaries.finer(fineness)
        stretched = replace(plain, stretch=float(np.median(np.diff(own) / np.diff(found))))
        for habit in (plain, *(_with_margins(one, found, own) for one in (plain, stretched))):
            habits.append(habit)
            agreement.append(overlaps(own, habit.adjusted(found)).diagonal() / pieces)
    gains = np.array(agreement) - agreement[0]
    # A habit counts only as far as it exceeds what chance would give among so few examples.
    sure = gains.mean(axis=1) - 2 * gains.std(axis=1) / len(tokens) ** 0.5
    departures = np.add.outer(np.abs(_FINENESSES) / 2, [0, 1, 2]).ravel()
    return habits[int(np.argmax(sure - _LEAST_GAIN * departures))]


def _with_margins(boundaries: Boundaries, found: Floats, own: Floats) -> Boundaries:
    """Those that its `found` spans usually lack."""
    early, late = np.median(own - boundaries.adjusted(found), axis=0).tolist()
    return replace(boundaries, margins=(-early, late))


def _as_found(boundaries: Boundaries, example: Segment) -> Floats:
    """The example's span, and then at each fineness the span found there and how many lie in it.

    It is all NaN for an example that is not from a sentence.
    """
    span, described = example.span, np.full((1 + len(_FINENESSES), 3), np.nan)
    track = example.track.during(span.widened(REACH))
    if not track.timed or span.end <= span.start or track.seen.any(axis=1).sum() < 3:
        return described
    proposals = all_spans(track, boundaries.model)

    def reading(fineness: float) -> Floats:
        return np.asarray(proposals.spans[boundaries.finer(fineness).choose(proposals)[0]])

    usual = reading(0)
    wide, own = (np.diff(np.clip(usual, *span.widened(margin))).sum() for margin in (1, 0.15))
    if wide - own < _NEIGHBOURING:
        return described
    described[0] = *span, 1
    for row, fineness in enumerate(_FINENESSES.tolist(), 1):
        # Where nothing is found, a far span that agrees with nothing stands in.
        found = np.vstack([np.add(span, span.end - span.start), reading(fineness)])
        middles = found.mean(axis=1)
        pieces = np.count_nonzero((span.start < middles) & (middles < span.end))
        described[row] = *found[overlaps(np.array([span]), found).argmax()], pieces
    return described
