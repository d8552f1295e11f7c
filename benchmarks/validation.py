"""The validation part, on which the recipe is chosen and the confidence is calibrated.

    python -m benchmarks.validation [--encoder FILE]

Of WLASL's rows with train = 1, six signers and a fifth of the words are held out. An encoder is
fitted to the rest by the default recipe, unless FILE holds one from an earlier run. The six
signers' clips are looked up among two examples of each word. The printed calibration is the most
likely one over dictionaries of several sizes, with and without each query's sign.
"""

import zlib
from dataclasses import astuple

import numpy as np
import torch

from benchmarks.common import CACHE, data, report, wlasl_clips
from benchmarks.leaving_out import ABSENT_SHARE, drawn, first_per_gloss, similarities
from benchmarks.options import parse_options
from benchmarks.trials import MEASURES, measures
from signdex.evaluation.measures import rank
from signdex.matching.learned import load_encoder
from signdex.matching.learned.encoder import save_encoder
from signdex.matching.matcher import Calibration
from signdex.support.arrays import Bools, Floats
from signdex.training.corpus import read_asl_lex
from signdex.training.fitting import fit_encoder
from signdex.training.recipe import Recipe
from signdex.training.wlasl import labelled

HELD_OUT_SIGNERS = {"0", "10", "36", "37", "59", "90"}
SIZES = (10, 30, 100, 300, 1500)


def held_out(word: str) -> bool:
    return zlib.crc32(word.encode()) % 5 == 0


def calibrate(similarity: Floats, right: Bools) -> Calibration:
    trials = [
        (*map(torch.tensor, drawn(similarity, right, size, present=present)), share)
        for size in SIZES
        for present, share in ((True, 1 - ABSENT_SHARE), (False, ABSENT_SHARE))
    ]
    settings = torch.tensor(astuple(Calibration())[:3], dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS([settings], max_iter=40, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        total = 0
        for scores, correct, share in trials:
            odds = Calibration(*settings).evidence(scores.double()).exp()
            wanted = (odds * correct).sum(dim=1) + ~correct.any(dim=1)
            total = total - share * (wanted / (1 + odds.sum(dim=1))).log().mean()
        total.backward()
        return total

    optimiser.step(loss)
    return Calibration(*(round(value, 3) for value in settings.tolist()))


def main() -> None:
    options = parse_options(__doc__, method=False)
    clips = labelled(clip for clip in wlasl_clips() if clip.row["train"] == "1")
    others = [clip for clip in clips if clip.signer not in HELD_OUT_SIGNERS]
    if options.encoder:
        encoder = load_encoder(options.encoder)
    else:
        taught = [clip for clip in others if not any(map(held_out, (clip.gloss, *clip.also)))]
        encoder = fit_encoder(taught, Recipe(), traits=read_asl_lex(data("tables/asllex.csv")))
        save_encoder(encoder, CACHE / "validation.npz")

    known = {clip.gloss for clip in others}
    queries = [clip for clip in clips if clip.signer in HELD_OUT_SIGNERS and clip.gloss in known]
    similarity, right = similarities(encoder, queries, first_per_gloss(others, 2))
    ranks = np.array(
        [rank(*row) for row in zip(similarity, map(np.flatnonzero, right), strict=True)]
    )
    new = np.array([held_out(query.gloss) for query in queries])
    parts = {"all": ranks, "words never trained on": ranks[new]}
    rows = [(name, len(part), *measures(part)) for name, part in parts.items()]
    report("validation", ["Validation", "queries", *MEASURES], rows)
    print(calibrate(similarity, right))


if __name__ == "__main__":
    main()
