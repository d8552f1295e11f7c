"""Fits the calibrations that turn the similarities of DTW, paths and the CRF into probabilities.

Each is the most likely one over dictionaries of several sizes and depths, with and without the
query's sign. The recordings are WLASL's training rows, the numerals of all but the test writers,
and Boston's training sentences.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from signdex.errors import SigndexError
from signdex.evaluation.ranking import Description, LabelledExamples
from signdex.matching.dtw import DtwMatcher
from signdex.matching.dtw.features import VIEWS
from signdex.matching.matcher import Calibration, nearness
from signdex.matching.paths.places import PlaceMatcher, places_of
from signdex.matching.paths.shapes import ShapeMatcher, outline_of
from signdex.matching.segment import Segment
from signdex.spotting.by_place import PlaceSpotter
from signdex.spotting.epenthesis import CrfSpotter
from signdex.spotting.order import SignOrder
from signdex.spotting.spotters import BoundarySpotter
from signdex.support.arrays import Bools, Floats
from signdex.training.datasets import Datasets
from signdex.training.trials import (
    LabelledPassage,
    Trial,
    answers,
    as_path,
    drawn,
    passage_folds,
    shuffled,
)

FITTED_TO = {"wlasl": "train", "digits": "train", "boston104": "train"}

_ABSENT_SHARE = 0.35
"""So many queries are assumed to be of a sign that the dictionary lacks."""
_PRESENCE = ((True, 1 - _ABSENT_SHARE), (False, _ABSENT_SHARE))
_SIZES = (1, 3, 9, 30, 100, 400)
_CRF_SIZES = (1, 2, 5, 9, 20)
_UNLIKE = 0.2
"""Of the queries that resemble no sign, about this share still have their word in the dictionary,
in another form. Without that outcome, these few would flatten the scores of all the rest."""
_RIDGE = np.diag([1e-6, 1e-6, 1e-6, 1e-3, 1e-3])


class Searches(NamedTuple):
    """Queries, each in a dictionary of the same size and depth."""

    similarity: Floats
    right: Bools
    depth: float = 1
    weight: float = 1

    def smaller(self, sizes: Sequence[int] = _SIZES) -> list["Searches"]:
        """In random dictionaries of each size, which together weigh as much as this one."""
        sizes = [size for size in sizes if size <= (~self.right).sum(axis=1).min()]
        return [
            Searches(
                *drawn(self.similarity, self.right, size, present=present),
                self.depth,
                self.weight * share / len(sizes),
            )
            for size in sizes
            for present, share in _PRESENCE
        ]


_Named = Iterator[tuple[str, Searches]]
"""Each with the name of the calibration that it bears on."""


def fit_calibrations(data: Datasets) -> dict[str, dict[str, float]]:
    by_name: defaultdict[str, list[Searches]] = defaultdict(list)
    signs = data.wlasl_trial(test=False, queries=600)
    numerals = data.numeral_trial(test=False, queries=300)
    for name, whole in (
        *_by_path(signs, (1, 3), on_body=True),
        *_by_path(numerals, (1, 5, 100), on_body=False),
    ):
        by_name[name] += whole.smaller()
    by_name["places in order"] += _places_in_order(data.boston("train"))
    by_name["crf"] += _by_crf(replace(signs, queries=signs.queries[:200]), (2,))
    by_name["crf"] += _by_crf(numerals, (1, 20))
    return {name: asdict(most_likely(by_name[name])) for name in sorted(by_name)}


def most_likely(searches: Sequence[Searches], unlike: float = _UNLIKE) -> Calibration:
    """The log-odds are linear in five weights, so Newton's method finds the most likely ones."""
    tables = [(_terms(some), some) for some in searches]
    weights = np.zeros(5)
    merit, slope, curve = _likelihood(tables, weights, unlike)
    step = np.linalg.solve(curve, slope)
    while np.abs(step).max() > 1e-4:
        if (tried := _likelihood(tables, weights + step, unlike))[0] > merit:
            weights, (merit, slope, curve) = weights + step, tried
            step = np.linalg.solve(curve, slope)
        else:
            step /= 2
    sharpness, offset, crowding, depth_sharpness, depth_offset = weights.tolist()
    deepest = max(some.depth for some in searches)
    if min(sharpness, sharpness + depth_sharpness * math.log(deepest)) <= 0:
        raise SigndexError(f"a calibration would turn the ranking around: {weights}")
    bar = -offset / sharpness
    values = sharpness, bar, crowding, depth_sharpness, -depth_offset - depth_sharpness * bar
    return Calibration(*(round(value, 4) + 0.0 for value in (*values, deepest)))


def _terms(searches: Searches) -> Floats:
    """(queries, signs and none, 5)"""
    similarity = searches.similarity.astype(float)
    size, deep = math.log(similarity.shape[1]), math.log(searches.depth)
    terms = np.stack(np.broadcast_arrays(similarity, 1, -size, similarity * deep, deep), axis=-1)
    return np.pad(terms, [(0, 0), (0, 1), (0, 0)])


def _likelihood(
    tables: Sequence[tuple[Floats, Searches]], weights: Floats, unlike: float
) -> tuple[float, Floats, Floats]:
    """Its logarithm, slope and curvature. A slight penalty keeps unused weights at 0."""
    merit, slope, curve = -float(weights @ _RIDGE @ weights) / 2, -_RIDGE @ weights, _RIDGE.copy()
    for terms, (_, right, _, weight) in tables:
        logs = terms @ weights
        logs -= np.logaddexp.reduce(logs, axis=1, keepdims=True)
        true = np.where(np.pad(right, [(0, 0), (0, 1)]), logs, -np.inf)
        as_none = math.log(unlike / right.shape[1]) if unlike else -math.inf
        true[:, -1] = logs[:, -1] + np.where(right.any(axis=1), as_none, 0)
        total = np.logaddexp.reduce(true, axis=1, keepdims=True)
        chances, share = np.exp(logs), weight / len(terms)
        weighted, flat = terms * chances[..., None], terms.reshape(-1, 5)
        means = weighted.sum(axis=1)
        merit += share * total.sum()
        slope += share * (np.exp(true - total) - chances).ravel() @ flat
        curve += share * (weighted.reshape(-1, 5).T @ flat - means.T @ means)
    return merit, slope, curve


def _by_path(trial: Trial, depths: Sequence[int], *, on_body: bool) -> _Named:
    """DTW in each view, and the matchers of spotting."""
    descriptions: dict[tuple[str, Segment], Description] = {}
    signs = trial.segments
    for depth in depths:
        deep = trial.with_depth(depth).dictionary
        examples = LabelledExamples.of(deep, descriptions=descriptions)
        right = answers((query.gloss for query in trial.queries), examples)
        matcher = DtwMatcher(examples)
        whole = partial(Searches, depth=matcher.coverage.depth, weight=1 / len(depths))
        found: defaultdict[str, dict[int, Floats]] = defaultdict(dict)
        for view in (view for view in VIEWS if on_body or not view.face):
            for row, sign in enumerate(signs):
                if sign.track.timed or not view.time:
                    one = matcher.compare(as_path(sign, face=view.face, timed=view.time))
                    found[one.calibration][row] = one.nearness
        for name, rows in found.items():
            weight = len(rows) / len(right) / len(depths)
            yield name, whole(np.stack([*rows.values()]), right[[*rows]], weight=weight)
        distances = ShapeMatcher(examples).distances(np.stack([outline_of(one) for one in signs]))
        yield "shapes", whole(nearness(distances), right)
        if on_body:
            places = PlaceMatcher(examples)
            apart = [places.distances(places_of(s.track), np.array([s.span]))[0] for s in signs]
            yield "places", whole(-np.stack(apart), right)


def _places_in_order(sentences: Sequence[LabelledPassage]) -> Iterator[Searches]:
    """The spans that the spotter itself finds, each fold with the others as its dictionary."""
    for passages, examples in passage_folds(sentences, 4):
        matcher, rows, truths = PlaceMatcher(examples), [], []
        boundaries = BoundarySpotter(examples).boundaries
        spotter = PlaceSpotter(matcher, SignOrder.of(examples), examples.entries, boundaries)
        for passage in passages:
            for found in spotter.spot(passage.track, top=1):
                row = -matcher.distances(places_of(passage.track), np.array([found.span]))[0]
                swapped = [found.candidates[0].sign.id, row.argmax()]
                row[swapped] = row[swapped[::-1]]
                rows.append(row)
                truths.append(passage.signed_at(found.span))
        whole = Searches(np.stack(rows), answers(truths, examples))
        yield whole
        # Every fold has about the same size, so smaller ones show how the size matters.
        known = whole.right.any(axis=1)
        yield from Searches(whole.similarity[known], whole.right[known], weight=0.2).smaller()


def _by_crf(trial: Trial, depths: Sequence[int]) -> Iterator[Searches]:
    """A CRF is trained for each dictionary, so there are few of them."""
    descriptions: dict[tuple[str, Segment], Description] = {}
    for depth in depths:
        deep = trial.with_depth(depth).dictionary
        for size in _CRF_SIZES:
            words = shuffled(sorted({query.gloss for query in trial.queries}), size)
            for first in range(0, min(len(words) - size, max(size + 1, 12)), size):
                listed = words[first : first + size]
                chosen = (one for one in deep if one.gloss in listed)
                examples = LabelledExamples.of(chosen, descriptions=descriptions)
                spotter = CrfSpotter(examples)
                for present, share in _PRESENCE:
                    asked = [one for one in trial.queries if (one.gloss in listed) == present][:30]
                    yield Searches(
                        np.stack([spotter.log_shares(one.segment) for one in asked if one.segment]),
                        answers((one.gloss for one in asked), examples),
                        spotter.coverage.depth,
                        share * size / min(len(words), max(2 * size, 12)),
                    )
