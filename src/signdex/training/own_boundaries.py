"""Fitting the boundary model to the annotated sentences that a dictionary was cut from."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from signdex.dictionary import Dictionary
from signdex.evaluation.measures import Tally, clearly_better, tally_segments
from signdex.matching.matcher import Examples
from signdex.matching.segment import can_be_placed
from signdex.spotting.boundaries import Boundaries, shipped_constants
from signdex.spotting.boundary_model import NO_SIGN, RATE, BoundaryModel
from signdex.spotting.habits import following
from signdex.spotting.order import LONGEST_TRANSITION
from signdex.track import Span
from signdex.training.boundaries import Material, fit, varied
from signdex.training.splicing import Sentence

FEWEST_SIGNS = 100
"""In annotated sentences. With fewer, a gain cannot be told from chance."""
_HELD_OUT_SHARE, _FEWEST_HELD_OUT = 0.25, 30
_LONGEST, _CONTEXT = 12.0, 0.6
"""Seconds of a run of signs that are taken at a time, and around them."""
_MOMENTS = 150_000
"""About how many are learned from, which bounds the memory and the time."""
_STEPS_PER_PASS, PASSES = 10, 40


@dataclass(frozen=True)
class BoundaryReport:
    adopted: bool
    held_out_recordings: int
    signs: int
    """In those recordings."""
    shipped: float
    """Segment F1 on them."""
    trained: float


@dataclass(frozen=True)
class Stretch:
    """Signs that follow one another in a recording. What lies around them is not annotated."""

    sentence: Sentence
    examples: list[int]

    @property
    def annotated(self) -> Span:
        return Span(self.sentence.spans[0].start, max(span.end for span in self.sentence.spans))


def annotated_recordings(dictionary: Dictionary) -> list[list[Stretch]]:
    """The stretches of each recording that has any."""
    timed = defaultdict(list)
    for example in dictionary.examples_of():
        if example.span and example.span.end > example.span.start:
            timed[example.recording].append((example.span, example.id))
    recordings = [list(_runs(sorted(signs))) for signs in timed.values()]
    segments = dict(dictionary.segments([run[0][1] for runs in recordings for run in runs]))

    def stretches(runs: list[list[tuple[Span, int]]]) -> Iterator[Stretch]:
        for run in runs:
            spans, ids = map(list, zip(*run, strict=True))
            around = Span(spans[0].start, max(span.end for span in spans)).widened(_CONTEXT)
            if segment := segments.get(ids[0]):
                track = segment.track.during(around)
                if can_be_placed(track) and track.seen.any(axis=1).sum() > 5:
                    yield Stretch(Sentence(track, [""] * len(spans), spans), ids)

    return [found for runs in recordings if (found := list(stretches(runs)))]


def fit_own_boundaries(
    recordings: Sequence[Sequence[Stretch]],
    start: BoundaryModel,
    examples_without: Callable[[list[int]], Examples],
    passes: int | None = None,
    seed: int = 0,
) -> tuple[BoundaryModel, list[int], BoundaryReport] | None:
    """The model, the examples that it learned from, and its test. None if there is too little.

    Both models are tested as `spot` would use them, with the habits of the examples that are left.
    """
    rng = np.random.default_rng(seed)
    shuffled = [recordings[index] for index in rng.permutation(len(recordings))]
    totals = np.cumsum([sum(len(one.examples) for one in some) for some in shuffled])
    if len(totals) < 2 or totals[-1] < FEWEST_SIGNS:
        return None
    wanted = max(_HELD_OUT_SHARE * totals[-1], _FEWEST_HELD_OUT)
    apart = min(int(np.searchsorted(totals, wanted)) + 1, len(shuffled) - 1)
    held_out, taught = (
        [one for some in part for one in some] for part in (shuffled[:apart], shuffled[apart:])
    )

    seconds = np.mean([np.diff(one.sentence.track.whole) for one in taught])
    count = min(int(_MOMENTS / RATE / seconds), 20 * len(taught))
    drawn = [taught[index] for index in np.resize(rng.permutation(len(taught)), count)]
    material = Material.joined(_as_material(one, start, rng) for one in drawn)
    steps = _STEPS_PER_PASS * (passes or PASSES)
    model = fit([(material, 8)], steps, start, rate=2e-3, seed=seed)

    examples = examples_without([example for one in held_out for example in one.examples])
    readers = (following(Boundaries(one, shipped_constants()), examples) for one in (start, model))
    before, after = ([_tally(one, reader) for one in held_out] for reader in readers)
    shipped, trained = (_f1(sum(each, Tally())) for each in (before, after))
    adopted = clearly_better(np.array(list(map(_f1, after))) - list(map(_f1, before)))
    report = BoundaryReport(adopted, apart, int(totals[apart - 1]), shipped, trained)
    return model, [example for one in taught for example in one.examples], report


def _runs(signs: Sequence[tuple[Span, int]]) -> Iterator[list[tuple[Span, int]]]:
    runs: list[list[tuple[Span, int]]] = []
    for sign in signs:
        (start, end), run = sign[0], runs[-1] if runs else None
        if (
            run
            and start - run[-1][0].end <= LONGEST_TRANSITION
            and end - run[0][0].start < _LONGEST
        ):
            run.append(sign)
        else:
            runs.append([sign])
    return (run for run in runs if len(run) > 1)


def _as_material(stretch: Stretch, start: BoundaryModel, rng: np.random.Generator) -> Material:
    """Around the signs, only what the first model is sure is no sign is taken for none."""
    material = varied(stretch.sentence, rng)
    signed = np.flatnonzero(material.wanted[:, NO_SIGN] < 1)
    around = np.ones(len(material.wanted), bool)
    around[max(signed[0] - 2, 0) : signed[-1] + 3] = False
    states = np.exp(start.run(material.features.astype(np.float32))[:, NO_SIGN:])
    material.wanted[around & (states[:, 0] < 0.7 * states.sum(axis=1))] = np.nan
    return material


def _tally(stretch: Stretch, boundaries: Boundaries) -> Tally:
    first, last = stretch.annotated
    found = boundaries.read(stretch.sentence.track)
    inside = [span for span, _ in found if first <= (span.start + span.end) / 2 <= last]
    return tally_segments(stretch.sentence.spans, inside)


def _f1(tally: Tally) -> float:
    return tally.measures()["segment_f1"]
