"""The look-up benchmark with its dictionary in the built-in dictionary's stored form.

Group B's 1,113 clips are the queries. A's and C's 2,226 clips go through the builder, which sorts
them into variants, joins words that share a sign and drops second copies, and are then read back
from disk. The plain form, one sign for each gloss, is measured beside it. Both use the benchmark's
encoder, `encoder.npz` in the cache folder, which has seen no signer of group B and no new sign.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.common import CACHE, report, wlasl_clips
from benchmarks.trials import MEASURES, benchmark_groups, fold, measures
from signdex.builtin.building import build_dictionary
from signdex.builtin.sources import find_sources
from signdex.dictionary import Dictionary
from signdex.evaluation.ranking import Ranker
from signdex.matching.learned import LearnedMatcher, load_encoder


def main() -> None:
    if not (CACHE / "encoder.npz").exists():
        sys.exit(f"{CACHE / 'encoder.npz'} is missing. Train the benchmark's encoder first.")
    encoder = load_encoder(CACHE / "encoder.npz")
    trial = fold(benchmark_groups(), "B")
    names = {example.row["clip"] for example in trial.dictionary}
    sources = find_sources(clip for clip in wlasl_clips() if clip.row["clip"] in names)
    with tempfile.TemporaryDirectory() as folder:
        summary = build_dictionary(sources, encoder, Path(folder))
        examples = Dictionary.open(folder).examples()
        words = [(sign.gloss, *sign.also) for sign in examples.entries]
        ranker = Ranker(LearnedMatcher(examples, encoder), words)
        stored = np.array([ranker.rank(query.gloss, query.segment) for query in trial.queries])
    plain = trial.ranks(partial(LearnedMatcher, encoder=encoder))

    new = np.array([query.row["new_sign"] == "1" for query in trial.queries])
    forms = [("plain", trial.examples.sign_count, plain), ("stored", summary.signs, stored)]
    rows = [
        [form, f"{signs:,}", f"{name} ({len(ranks[chosen]):,})", *measures(ranks[chosen])]
        for name, chosen in (("all", slice(None)), ("never trained on", new))
        for form, signs, ranks in forms
    ]
    report("stored_form", ["Form", "Signs", "Queries", *MEASURES], rows)


if __name__ == "__main__":
    main()
