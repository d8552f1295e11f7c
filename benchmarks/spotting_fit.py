"""Fits the five constants of spotting with joints, and writes them into the package.

Run it after any change to the encoder or to the boundary model. It climbs the mean of:
ASLearn's sentences with their own signs (right glosses less half the wrong ones) and with the
built-in dictionary (signs among the candidates); segment F1 on sentences spliced from WLASL's
group A; and right less wrong glosses on those, with half of 20 and of 200 signs in the dictionary.
Group B is not used.
"""

import json
from dataclasses import asdict, replace

import numpy as np

from benchmarks.options import parse_options
from benchmarks.spotting_sets import Test, aslearn, spliced
from signdex.evaluation.measures import Tally
from signdex.matching.learned import LearnedMatcher, load_encoder
from signdex.spotting.by_embedding import CONSTANTS, Constants, EmbeddingSpotter
from signdex.spotting.results import CANDIDATES

START = Constants(inside=4.5, whole=0.1, match=3, per_sign=2, leniency=0.5)
STEPS = Constants(inside=1, whole=0.4, match=1, per_sign=1, leniency=1)
LEAST_GAIN = 0.03
"""A smaller gain is one sign of ASLearn, and so mere luck."""


class Scored:
    """A test with every proposed span looked up once, so that trying constants is quick."""

    def __init__(self, test: Test, encoder=None) -> None:
        spotter = EmbeddingSpotter(LearnedMatcher(test.examples, encoder), test.examples.entries)
        self.test, self.spotter, self.parts = test, spotter, []
        for passage in test.passages:
            lattice = spotter.lattice(passage.track)
            evidence, _ = spotter.score(passage.track, lattice.proposals.spans)
            self.parts.append((lattice, evidence))

    def tally(self, constants: Constants) -> Tally:
        readings = []
        for lattice, evidence in self.parts:
            rows = lattice.best_rows(constants)
            spans = lattice.proposals.spans[rows]
            readings.append(self.spotter.read_signs(spans, evidence[rows], CANDIDATES, constants))
        return self.test.score(readings)


def merits(tests: list[Scored], constants: Constants) -> list[float]:
    own, built_in, *simulated = (test.tally(constants) for test in tests)
    return [
        (own.right - (own.glossed - own.right) / 2) / own.signs,
        built_in.shortlisted / built_in.signs / 2,
        *(one.measures()["segment_f1"] for one in simulated),
        *((2 * one.right - one.glossed) / one.signs / 2 for one in simulated),
    ]


def main() -> None:
    options = parse_options(__doc__, method=False)
    held_out = options.encoder and load_encoder(options.encoder)
    tests = [Scored(aslearn(built_in=which)) for which in (False, True)]
    tests += [Scored(spliced("A", 25, size, known=size // 2), held_out) for size in (20, 200)]
    best, merit = START, sum(merits(tests, START))
    for scale in (1, 1, 0.5):
        for name, step in asdict(STEPS).items():
            for change in (scale * step, -scale * step):
                tried = replace(best, **{name: round(getattr(best, name) + change, 2)})
                if (reached := sum(merits(tests, tried))) > merit + LEAST_GAIN:
                    best, merit = tried, reached
                    break
    print(best, np.round(merits(tests, best), 2))
    CONSTANTS.write_text(json.dumps(asdict(best)) + "\n", "utf-8")


if __name__ == "__main__":
    main()
