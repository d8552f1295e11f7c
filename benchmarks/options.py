"""The command line that the look-up benchmarks share."""

import argparse
from functools import partial
from pathlib import Path

from signdex.evaluation.ranking import MakeMatcher
from signdex.matching.learned import LearnedMatcher, load_encoder
from signdex.matching.methods import METHODS, make_matcher


def parse_options(description: str, *, method: bool = True) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    if method:
        parser.add_argument("--method", choices=METHODS, default="dtw")
    parser.add_argument(
        "--encoder", type=Path, help="an encoder fitted to WLASL's rows with train = 1 only"
    )
    options = parser.parse_args()
    if options.encoder:
        options.method = "learned"
    return options


def chosen_matcher(options: argparse.Namespace) -> MakeMatcher:
    if not options.encoder:
        return partial(make_matcher, options.method)

    return partial(LearnedMatcher, encoder=load_encoder(options.encoder))
