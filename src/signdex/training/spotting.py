"""Fits the five constants of spotting with joints, after a change to either network.

It climbs the sum of: ASLearn's sentences with their own signs (right glosses less half the wrong
ones) and with the built-in dictionary (signs among the candidates); segment F1 on sentences spliced
from WLASL's group A; and right less wrong glosses on those, with half of 20 and of 200 signs in the
dictionary. Group B is not used.
"""

from collections.abc import Sequence
from dataclasses import asdict, replace

from signdex.evaluation.measures import Tally
from signdex.matching.learned import Encoder, LearnedMatcher
from signdex.spotting.by_embedding import Constants, EmbeddingSpotter, Lattice
from signdex.spotting.results import CANDIDATES
from signdex.support.arrays import Floats
from signdex.training.datasets import Datasets
from signdex.training.trials import SpottingTrial

FITTED_TO = {"wlasl": "train", "aslearn": "all"}

_START = Constants(inside=4.5, whole=0.1, match=3, per_sign=2, leniency=0.5)
_STEPS = Constants(inside=1, whole=0.4, match=1, per_sign=1, leniency=1)
_LEAST_GAIN = 0.03
"""A smaller gain is one sign of ASLearn, and so mere luck."""


def fit_constants(data: Datasets, encoder: Encoder | None) -> dict[str, float]:
    """`encoder` reads the spliced sentences, and the shipped one ASLearn's."""
    trials = [_LookedUp(data.aslearn(built_in=which)) for which in (False, True)]
    for size in (20, 200):
        trials.append(_LookedUp(data.spliced("A", 25, size, known=size // 2), encoder))
    best, merit = _START, _merit(trials, _START)
    for scale in (1, 1, 0.5):
        for name, step in asdict(_STEPS).items():
            for change in (scale * step, -scale * step):
                tried = replace(best, **{name: round(getattr(best, name) + change, 2)})
                if (reached := _merit(trials, tried)) > merit + _LEAST_GAIN:
                    best, merit = tried, reached
                    break
    print(f"{best}: merit {merit:.2f}")
    return asdict(best)


class _LookedUp:
    """A trial with every proposed span looked up once, so that trying constants is quick."""

    def __init__(self, trial: SpottingTrial, encoder: Encoder | None = None) -> None:
        matcher = LearnedMatcher(trial.examples, encoder)
        self._spotter = EmbeddingSpotter(matcher, trial.examples.entries)
        self._trial = trial
        self._passages: list[tuple[Lattice, Floats]] = []
        for passage in trial.passages:
            lattice = self._spotter.lattice(passage.track)
            evidence, _ = self._spotter.score(passage.track, lattice.proposals.spans)
            self._passages.append((lattice, evidence))

    def tally(self, constants: Constants) -> Tally:
        readings = []
        for lattice, evidence in self._passages:
            rows = lattice.best_rows(constants)
            spans = lattice.proposals.spans[rows]
            readings.append(self._spotter.read_signs(spans, evidence[rows], CANDIDATES, constants))
        return self._trial.score(readings)


def _merit(trials: Sequence[_LookedUp], constants: Constants) -> float:
    own, built_in, *spliced = (trial.tally(constants) for trial in trials)
    return (
        (own.right - (own.glossed - own.right) / 2) / own.signs
        + built_in.shortlisted / built_in.signs / 2
        + sum(one.measures()["segment_f1"] for one in spliced)
        + sum((2 * one.right - one.glossed) / one.signs / 2 for one in spliced)
    )
