"""How often "no close match" is right, and whether scores are probabilities.

    python -m benchmarks.confidence --encoder FILE

Each query of the look-up benchmark (group B) meets random dictionaries of 20 signs and of about
2,000, once with its sign and once without. They hold up to two examples of each word, from groups
A and C. The calibration error is the mean gap between the first match's score and how often it is
right, over ten bins and both cases.
"""

import numpy as np

from benchmarks.common import report, wlasl_clips
from benchmarks.leaving_out import drawn, first_per_gloss, similarities
from benchmarks.options import parse_options
from benchmarks.trials import benchmark_groups
from signdex.matching.learned import load_encoder
from signdex.matching.matcher import has_close_match, probabilities
from signdex.support.arrays import Bools, Floats
from signdex.training.wlasl import labelled


def calibration_error(scores: Floats, right: Bools) -> float:
    bins = np.minimum(scores * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, scores - right)).sum() / len(scores))


def main() -> None:
    options = parse_options(__doc__, method=False)
    if not options.encoder:
        raise SystemExit("Name the benchmark's encoder with --encoder.")
    encoder = load_encoder(options.encoder)
    queries = [query for query in benchmark_groups()["B"] if query.segment]
    examples = first_per_gloss(labelled(c for c in wlasl_clips() if c.row["group"] != "B"), 2)
    similarity, right = similarities(encoder, queries, examples)
    rows = []
    for size in (20, right.shape[1] - right.sum(axis=1).max()):
        cases = [drawn(similarity, right, size, present=present) for present in (True, False)]
        scores, correct = (np.concatenate(part) for part in zip(*cases, strict=True))
        chances = probabilities(encoder.calibration.evidence(scores))
        present, absent = np.split(chances.sum(axis=1), 2)
        refused = np.split(~has_close_match(chances), 2)
        first = correct[np.arange(len(scores)), scores.argmax(axis=1)]
        rows.append([
            f"{size:,}", f"{refused[1].mean():.1%}", f"{refused[0].mean():.1%}",
            f"{(present[:, None] > absent).mean():.3f}",
            f"{calibration_error(chances.max(axis=1), first):.3f}",
        ])  # fmt: skip
    header = ["Signs", "No close match, sign absent", "No close match, sign present", "AUROC",
              "Calibration error"]  # fmt: skip
    report("confidence", header, rows)


if __name__ == "__main__":
    main()
