"""Fits the constants that read the boundary model's outputs, on signers whom it has not seen."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np

from signdex.dictionary import Dictionary
from signdex.errors import SigndexError
from signdex.evaluation.measures import Tally
from signdex.matching.learned import Encoder, LearnedMatcher
from signdex.spotting.boundaries import Boundaries, Constants
from signdex.spotting.boundary_model import BoundaryModel, shipped_model
from signdex.spotting.by_embedding import EmbeddingSpotter
from signdex.spotting.results import CANDIDATES, TimedSign
from signdex.training.boundaries import MODEL_FITTED_TO, file_without
from signdex.training.datasets import Datasets
from signdex.training.trials import SpottingTrial

FITTED_TO = MODEL_FITTED_TO | {"aslearn": "all", "phoenix": "all"}


_START = Constants(
    edges=0.7, inside=2, duration=1.5, per_sign=3.5, per_word=2, least_hit=0.36,
    whole=1, match=2.5, leniency=0, least_score=0.47,
)  # fmt: skip
"""From a coarse search on the same sets."""
_STEPS = {"least_score": 0.05, "leniency": 0.5, "per_sign": 0.5, "duration": 0.3, "match": 1}
_LEAST_GAIN = 0.03
"""A smaller gain is one sign of ASLearn, and so mere luck."""


def signer_folds(data: Datasets, *parts: str) -> list[tuple[SpottingTrial, BoundaryModel]]:
    """Each of Boston's signers with the built-in dictionary, and a model that has not seen them."""
    passages, examples = (
        [one for part in parts for one in data.boston(part)],
        Dictionary.open().examples(),
    )
    folds = []
    for signer in sorted({passage.signer for passage in passages}):
        if not (file := file_without(data, signer)).exists():
            raise SigndexError(f"{file} is missing. Run `python -m signdex.training.boundaries`.")
        own = [passage for passage in passages if passage.signer == signer]
        folds.append((SpottingTrial(own, examples), BoundaryModel.load(file)))
    return folds


def fit_constants(data: Datasets, encoder: Encoder | None) -> dict[str, float]:
    """Climbs `_merit`. `encoder` reads the spliced sentences, and the shipped one the rest."""
    boston = [_LookedUp(*fold) for fold in signer_folds(data, "train")]
    aslearn = [_LookedUp(data.aslearn(built_in=which)) for which in (False, True)]
    phoenix = _LookedUp(data.phoenix())
    spliced = _LookedUp(data.spliced("A", 25, 200, known=100), encoder=encoder)

    def merit_of(constants: Constants) -> float:
        return _merit(constants, boston, aslearn, phoenix, spliced)

    best, merit = _START, merit_of(_START)
    for name, step in _STEPS.items():
        for change in (step, -step):
            tried = replace(best, **{name: round(getattr(best, name) + change, 2)})
            if (reached := merit_of(tried)) > merit + _LEAST_GAIN:
                best, merit = tried, reached
                break
    print(f"{best}: merit {merit:.2f}")
    return asdict(best)


class _LookedUp:
    """A trial with every proposed span looked up once, so that trying constants is quick."""

    def __init__(
        self,
        trial: SpottingTrial,
        model: BoundaryModel | None = None,
        encoder: Encoder | None = None,
    ) -> None:
        self.trial, self._boundaries = trial, Boundaries(model or shipped_model(), _START)
        matcher = LearnedMatcher(trial.examples, encoder)
        self._spotter = EmbeddingSpotter(matcher, trial.examples, self._boundaries)
        self._lattices = [
            self._spotter.lattice(one.track, self._boundaries, CANDIDATES) for one in trial.passages
        ]

    def readings(self, constants: Constants) -> list[list[TimedSign]]:
        boundaries = replace(self._boundaries, constants=constants)
        return [self._spotter.read(lattice, boundaries, CANDIDATES) for lattice in self._lattices]

    def tally(self, constants: Constants) -> Tally:
        return self.trial.score(self.readings(constants))


def _merit(
    constants: Constants,
    boston: Sequence[_LookedUp],
    aslearn: Sequence[_LookedUp],
    phoenix: _LookedUp,
    spliced: _LookedUp,
) -> float:
    """Right spans and right glosses count for it. Miscounted signs and wrong glosses count against.

    Every gloss on PHOENIX is wrong, since it is German signing read with the ASL dictionary.
    """
    timed = sum((fold.tally(constants) for fold in boston), Tally())
    named = [trial.tally(constants) for trial in aslearn]
    german = phoenix.readings(constants)
    glossed = np.mean([bool(sign.gloss) for reading in german for sign in reading])
    return float(
        3 * timed.measures()["segment_f1"]
        + spliced.tally(constants).measures()["segment_f1"]
        + sum((2 * one.right - one.glossed) / one.signs / 2 for one in named)
        + sum(one.right / one.signs / 4 for one in named)
        - 2 * phoenix.trial.count_error(german)
        - 3 * glossed
    )
