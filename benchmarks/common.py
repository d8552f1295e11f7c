"""What every benchmark shares: the data, the options, the guard on weights, and its tables."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from signdex.data import constants_fitted_to
from signdex.errors import SigndexError
from signdex.matching.learned import LearnedMatcher, load_encoder, shipped_encoder
from signdex.training.datasets import Datasets
from signdex.training.trials import MEASURES, Trial, measures

DATA = Datasets(Path(os.environ.get("SIGNDEX_DATA") or Path(__file__).parents[2] / "shared/data"))
RESULTS = DATA.cache / "results"
BENCHMARK_ENCODER = "--encoder, fitted by `signdex train --wlasl FOLDER --rows train`"


class MissingOptionError(Exception):
    """Its message names the option."""


@dataclass(frozen=True)
class Options:
    encoder: Path | None = None
    holistic: str | None = None
    screenshot: str | None = None

    def encoder_for(self, *tests):
        """The given encoder or else the shipped one, which must not have seen these data sets."""
        if "wlasl" in tests and not self.encoder:
            raise MissingOptionError(BENCHMARK_ENCODER)
        encoder = load_encoder(self.encoder) if self.encoder else shipped_encoder()
        refuse_if_seen(self.encoder or "the shipped encoder", encoder.fitted_to, *tests)
        return encoder

    def matcher_for(self, *tests):
        return partial(LearnedMatcher, encoder=self.encoder_for(*tests))


def refuse_if_seen(weights, fitted_to, *tests):
    """Weights may have seen only the training part of a data set that they are tested on."""
    if "wlasl" in tests and not fitted_to:
        raise SigndexError(
            f"{weights} does not record what it was fitted to, so it may have seen the test. "
            "Fit it again, to WLASL's training rows."
        )
    for test in tests:
        if not fitted_to.get(test, "train").startswith("train"):
            raise SigndexError(
                f"{weights} has seen the test: it was fitted to {fitted_to[test]} of {test}. "
                "Use one that was fitted to the training rows only."
            )


def refuse_constants_if_seen(name, *tests):
    refuse_if_seen(f"{name}.json", constants_fitted_to(name), *tests)


def video_trials(*, hand_images=False):
    """WLASL's 2,000 videos with each set of queries, less the signs that those videos lack."""

    def read(name):
        return DATA.with_hand_images(DATA.signs(name)) if hand_images else DATA.signs(name)

    dictionary, wlasl = read("wlasl/videos.csv"), read("wlasl/queries.csv")
    glosses = {example.gloss for example in dictionary}
    queries = {
        "WLASL, no training row": [one for one in wlasl if one.row.get("train") != "1"],
        "WLASL, group B": [one for one in wlasl if one.row.get("group") == "B"],
        "ASLearn": [one for one in read("aslearn/signs.csv") if one.gloss in glosses],
        "office": read("office/signs.csv"),
    }
    return {name: Trial(some, dictionary) for name, some in queries.items()}


def report_ranks(name, title, ranks_of):
    rows = [(row, len(ranks), *measures(ranks)) for row, ranks in ranks_of.items()]
    report(name, [title, "queries", *MEASURES], rows)


def report(name, header, rows):
    """Print a Markdown table, and write it to `RESULTS/name.md`."""
    lines = [header, ["---"] * len(header), *rows]
    table = "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)
    print(table)
    RESULTS.mkdir(parents=True, exist_ok=True)
    (RESULTS / f"{name}.md").write_text(table, "utf-8")
