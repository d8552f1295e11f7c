"""The released encoder and the built-in dictionary, from video to answer, on signers outside WLASL.

    python -m benchmarks.released

Every row of `aslearn/signs.csv` and `office/signs.csv` is a query. One whose word the dictionary
lacks, or in which no sign is found, is a miss. No model is fitted to either set, though some of
their clips showed faults in tracking and span finding, which were then corrected.
"""

import numpy as np

from benchmarks.common import report
from benchmarks.trials import MEASURES, listed_videos, measures
from signdex import Searcher
from signdex.evaluation.ranking import Ranker


def main() -> None:
    _, examples, matcher = Searcher().prepare()
    ranker = Ranker(matcher, [(sign.gloss, *sign.also) for sign in examples.entries])
    rows = []
    for name in ("aslearn/signs.csv", "office/signs.csv"):
        queries = listed_videos(name)
        ranks = np.array([ranker.rank(query.gloss, query.segment) for query in queries])
        confident = matcher.score([query.segment for query in queries if query.segment]).confident
        rows.append([name, len(ranks), *measures(ranks), f"{confident.sum() / len(ranks):.1%}"])
        missed = [
            f"{q.gloss} ({rank:g})" for q, rank in zip(queries, ranks, strict=True) if rank > 10
        ]
        print(f"Outside the top 10 in {name}: {', '.join(missed) or 'none'}")
    report("released", ["Queries", "count", *MEASURES, "Confident"], rows)


if __name__ == "__main__":
    main()
