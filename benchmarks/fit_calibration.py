"""Fit the calibration of every score but the encoder's own, and write it into the package.

    python -m benchmarks.fit_calibration

Each is the most likely one over dictionaries of several sizes and depths, with and without the
query's sign. The recordings are WLASL's training rows, the numerals of all but the test writers,
and Boston's training sentences. `benchmarks.reliability` tests the result on others.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import NamedTuple

import numpy as np

from benchmarks.calibration_sets import Pool, as_path, digits, shuffled, signed_at, wlasl
from benchmarks.leaving_out import ABSENT_SHARE, drawn
from benchmarks.spotting_sets import boston, signs_in
from signdex.evaluation.ranking import Labelled, LabelledExamples
from signdex.matching.dtw import DtwMatcher
from signdex.matching.dtw.features import VIEWS
from signdex.matching.matcher import FITTED, Calibration, nearness
from signdex.matching.paths.places import PlaceMatcher, places_of
from signdex.matching.paths.shapes import ShapeMatcher, outline_of
from signdex.spotting.by_place import PlaceSpotter
from signdex.spotting.decoding import SignOrder
from signdex.spotting.epenthesis import CrfSpotter
from signdex.support.arrays import Bools, Floats

SIZES = (1, 3, 9, 30, 100, 400)
CRF_SIZES = (1, 2, 5, 9, 20)
UNLIKE = 0.2
"""Of the queries that resemble no sign, about this share still have their word in the dictionary,
in another form. Without that outcome, these few would flatten the scores of all the rest."""
RIDGE = np.diag([1e-6, 1e-6, 1e-6, 1e-3, 1e-3])


class Trial(NamedTuple):
    """Queries, each in a dictionary of the same size and depth."""

    similarity: Floats
    right: Bools
    depth: float = 1
    weight: float = 1


Named = Iterator[tuple[str, Trial]]


def fit(trials: Sequence[Trial]) -> Calibration:
    """The log-odds are linear in five weights, so Newton's method finds the most likely ones."""
    tables = [(_terms(trial), trial) for trial in trials]
    weights = np.zeros(5)
    merit, slope, curve = _likelihood(tables, weights)
    step = np.linalg.solve(curve, slope)
    while np.abs(step).max() > 1e-4:
        if (tried := _likelihood(tables, weights + step))[0] > merit:
            weights, (merit, slope, curve) = weights + step, tried
            step = np.linalg.solve(curve, slope)
        else:
            step /= 2
    sharpness, offset, crowding, depth_sharpness, depth_offset = weights.tolist()
    deepest = max(trial.depth for trial in trials)
    if min(sharpness, sharpness + depth_sharpness * math.log(deepest)) <= 0:
        raise SystemExit(f"A calibration would turn the ranking around: {weights}")
    bar = -offset / sharpness
    values = sharpness, bar, crowding, depth_sharpness, -depth_offset - depth_sharpness * bar
    return Calibration(*(round(value, 4) + 0.0 for value in (*values, deepest)))


def _likelihood(tables: Sequence[tuple[Floats, Trial]], weights: Floats) -> tuple:
    """Its logarithm, slope and curvature. A slight penalty keeps unused weights at 0."""
    merit, slope, curve = -weights @ RIDGE @ weights / 2, -RIDGE @ weights, RIDGE.copy()
    for terms, trial in tables:
        logs = terms @ weights
        logs -= np.logaddexp.reduce(logs, axis=1, keepdims=True)
        true = np.where(np.pad(trial.right, [(0, 0), (0, 1)]), logs, -np.inf)
        as_none = np.where(trial.right.any(axis=1), UNLIKE / trial.right.shape[1], 1)
        true[:, -1] = logs[:, -1] + np.log(as_none)
        total = np.logaddexp.reduce(true, axis=1, keepdims=True)
        chances, share = np.exp(logs), trial.weight / len(terms)
        weighted, flat = terms * chances[..., None], terms.reshape(-1, 5)
        means = weighted.sum(axis=1)
        merit += share * total.sum()
        slope += share * (np.exp(true - total) - chances).ravel() @ flat
        curve += share * (weighted.reshape(-1, 5).T @ flat - means.T @ means)
    return merit, slope, curve


def _terms(trial: Trial) -> Floats:
    """(queries, signs and none, 5)"""
    similarity = trial.similarity.astype(float)
    size, deep = math.log(similarity.shape[1]), math.log(trial.depth)
    terms = np.stack(np.broadcast_arrays(similarity, 1, -size, similarity * deep, deep), axis=-1)
    return np.pad(terms, [(0, 0), (0, 1), (0, 0)])


def smaller(whole: Trial) -> list[Trial]:
    """Random dictionaries of each size, which together weigh as much as `whole`."""
    sizes = [size for size in SIZES if size <= (~whole.right).sum(axis=1).min()]
    return [
        Trial(
            *drawn(whole.similarity, whole.right, size, present=present),
            whole.depth, whole.weight * share / len(sizes),
        )
        for size in sizes
        for present, share in ((True, 1 - ABSENT_SHARE), (False, ABSENT_SHARE))
    ]  # fmt: skip


def answers(queries: Sequence[Labelled], examples: LabelledExamples) -> Bools:
    return np.array([[query.gloss in words for words in examples.words] for query in queries])


def by_path(pool: Pool, depths: Sequence[int], *, on_body: bool) -> Named:
    """DTW in each view, and the matchers of spotting."""
    descriptions = {}
    for depth in depths:
        examples = LabelledExamples.of(pool.with_depth(depth).examples, descriptions=descriptions)
        right, signs = answers(pool.queries, examples), [query.segment for query in pool.queries]
        matcher, found = DtwMatcher(examples), defaultdict(dict)
        whole = Trial(right, right, matcher.coverage.depth, 1 / len(depths))
        for view in (view for view in VIEWS if on_body or not view.face):
            for row, query in enumerate(pool.queries):
                if query.segment.track.timed or not view.time:
                    one = matcher.compare(as_path(query, face=view.face, timed=view.time).segment)
                    found[one.calibration][row] = one.nearness
        for name, rows in found.items():
            weight = whole.weight * len(rows) / len(right)
            yield name, Trial(np.stack([*rows.values()]), right[[*rows]], whole.depth, weight)
        distances = ShapeMatcher(examples).distances(np.stack([outline_of(s) for s in signs]))
        yield "shapes", whole._replace(similarity=nearness(distances))
        if on_body:
            places = PlaceMatcher(examples)
            apart = [places.distances(places_of(s.track), np.array([s.span]))[0] for s in signs]
            yield "places", whole._replace(similarity=-np.stack(apart))


def places_in_order(folds: int = 4) -> Named:
    """The spans that the spotter itself finds, each fold with the others as its dictionary."""
    passages = boston("train")
    for fold in range(folds):
        others = (one for index, one in enumerate(passages) if index % folds != fold)
        examples = LabelledExamples.of(signs_in(others))
        matcher, rows, truths = PlaceMatcher(examples), [], []
        spotter = PlaceSpotter(matcher, SignOrder.of(examples), examples.entries)
        for passage in passages[fold::folds]:
            for found in spotter.spot(passage.track, top=1):
                row = -matcher.distances(places_of(passage.track), np.array([found.span]))[0]
                swapped = [found.candidates[0].sign.id, row.argmax()]
                row[swapped] = row[swapped[::-1]]
                rows.append(row)
                truths.append(Labelled(signed_at(passage, found.span), None))
        whole = Trial(np.stack(rows), answers(truths, examples))
        yield "places in order", whole
        # Every fold has about the same size, so smaller ones show how the size matters.
        known = whole.right.any(axis=1)
        for trial in smaller(Trial(whole.similarity[known], whole.right[known], weight=0.2)):
            yield "places in order", trial


def crf(pool: Pool, depths: Sequence[int]) -> Named:
    """A CRF is trained for each dictionary, so there are few of them."""
    descriptions = {}
    for depth in depths:
        deep = pool.with_depth(depth).examples
        for size in CRF_SIZES:
            words = shuffled(sorted({query.gloss for query in pool.queries}), size)
            for first in range(0, min(len(words) - size, max(size + 1, 12)), size):
                listed = words[first : first + size]
                chosen = (one for one in deep if one.gloss in listed)
                examples = LabelledExamples.of(chosen, descriptions=descriptions)
                spotter = CrfSpotter(examples)
                for present, share in ((True, 1 - ABSENT_SHARE), (False, ABSENT_SHARE)):
                    queries = [one for one in pool.queries if (one.gloss in listed) == present][:30]
                    shares = np.stack([spotter.log_shares(one.segment) for one in queries])
                    yield "crf", Trial(
                        shares, answers(queries, examples), spotter.coverage.depth,
                        share * size / min(len(words), max(2 * size, 12)),
                    )  # fmt: skip


def trials() -> Named:
    signs, numerals = wlasl(test=False, queries=600), digits(test=False)
    for part in (
        by_path(signs, (1, 3), on_body=True),
        by_path(numerals, (1, 5, 100), on_body=False),
    ):
        for name, whole in part:
            yield from ((name, trial) for trial in smaller(whole))
    yield from places_in_order()
    yield from crf(replace(signs, queries=signs.queries[:200]), (2,))
    yield from crf(numerals, (1, 20))


def write(named: Named) -> None:
    by_name = defaultdict(list)
    for name, trial in named:
        by_name[name].append(trial)
    lines = [f'  "{name}": {json.dumps(asdict(fit(by_name[name])))}' for name in sorted(by_name)]
    FITTED.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
    print(FITTED.read_text("utf-8"))


if __name__ == "__main__":
    write(trials())
