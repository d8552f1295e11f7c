"""The look-up benchmark: 1,113 signs, one clip from each of three groups that share no signer.

    python -m benchmarks.lookup                                   (the paper's method)
    python -m benchmarks.lookup --method learned --encoder FILE

Group B's clips are the queries, and A's and C's the dictionary. The 300 signs that no training row
shows are also reported apart. The paper's method runs the paper's three folds as well, each with
weights fitted to its own dictionary. Spans and hands are found automatically, and a query without
a sign is a miss. A sign is right if its gloss, or another word filed on its clips, is the label.
The clips have no pixels, so the paper's method uses motion alone.
"""

import sys
from functools import partial

import numpy as np

from benchmarks.common import report
from benchmarks.fit_dtw import fold_weights
from benchmarks.options import chosen_matcher, parse_options
from benchmarks.trials import GROUPS, MEASURES, benchmark_groups, fold, measures
from signdex.matching.dtw import DtwMatcher

FEWEST_PER_SIGNER = 30


def main() -> None:
    options = parse_options(__doc__)
    if options.method != "dtw" and not options.encoder:
        sys.exit("The released encoder has seen these clips. Name the benchmark's with --encoder.")
    groups = benchmark_groups()
    ranks = fold(groups, "B").ranks(chosen_matcher(options))
    new = np.array([query.row["new_sign"] == "1" for query in groups["B"]])
    results = {"group B": ranks, "group B, signs never trained on": ranks[new]}
    if options.method == "dtw":
        folds = {
            f"fold {test}": fold(groups, test).ranks(
                partial(DtwMatcher, weights=fold_weights(test))
            )
            for test in GROUPS
        }
        results |= folds | {"three folds": np.concatenate(list(folds.values()))}
    else:
        signers = np.array([query.row["signer"] for query in groups["B"]])
        for signer, count in zip(*np.unique(signers, return_counts=True), strict=True):
            if count >= FEWEST_PER_SIGNER:
                results[f"signer {signer}"] = ranks[signers == signer]
    rows = [(name, len(ranks), *measures(ranks)) for name, ranks in results.items()]
    report(f"lookup_{options.method}", [options.method, "queries", *MEASURES], rows)


if __name__ == "__main__":
    main()
