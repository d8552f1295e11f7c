"""CPU time of the paper's search for one query among 2,226 examples, on one thread.

    python -m benchmarks.dtw_speed            (needs dtaidistance)

The examples are groups A and C of the look-up benchmark, and the queries 200 of group B. Those
clips have no pixels, so their hand images are random numbers, which cost the same to compare.
The peer is dtaidistance's C code on the same 20 x 12 series, in one call for all the examples.
It takes one norm for each pair of frames where the paper takes six.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from dtaidistance import dtw_ndim

from benchmarks.common import report
from benchmarks.trials import benchmark_groups, fold
from signdex.matching.dtw import DtwMatcher
from signdex.matching.dtw.features import FRAMES, Weights, motion_series
from signdex.matching.dtw.kernel import SeriesBank
from signdex.matching.hand_images import IMAGES_SHAPE

QUERIES = 200
PEER, KERNEL = "dtaidistance", "kernel, six norms for every example"


def milliseconds(function: Callable, inputs: Sequence) -> float:
    """The mean over the inputs, once each has been seen."""
    for one in inputs[:10]:
        function(one)
    started = time.process_time()
    for one in inputs:
        function(one)
    return 1e3 * (time.process_time() - started) / len(inputs)


def timings() -> tuple[int, dict[str, float]]:
    """The number of examples, and the milliseconds of each way to search them."""
    trial = fold(benchmark_groups(), "B")
    queries = [query.segment for query in trial.queries if query.segment][:QUERIES]
    series = np.stack([motion_series(example) for example in trial.examples.segments])
    bank, weights = SeriesBank.of(series), np.array(Weights.shipped().motion)

    # Row 0 holds the query, so that the peer does its looping in C.
    stacked = np.concatenate([series[:1], series]).reshape(-1, FRAMES, 12).astype(np.float64)
    block = ((0, 1), (1, len(stacked)))

    def peer(query: np.ndarray) -> None:
        stacked[0] = query.reshape(FRAMES, -1)
        dtw_ndim.distance_matrix_fast(stacked, block=block, compact=True, parallel=False)

    rng = np.random.default_rng(0)

    def imaged(segments: Sequence) -> list:
        noise = rng.standard_normal((len(segments), *IMAGES_SHAPE), np.float32)
        return [replace(s, hand_images=images) for s, images in zip(segments, noise, strict=True)]

    matcher = DtwMatcher(replace(trial.examples, segments=imaged(trial.examples.segments)))
    features = [motion_series(query) for query in queries]
    return len(series), {
        PEER: milliseconds(peer, features),
        KERNEL: milliseconds(lambda query: bank.distances(query, weights), features),
        "whole search, motion": milliseconds(lambda one: matcher.score([one]), queries),
        "whole search, hand images": milliseconds(
            lambda one: matcher.score([one]), imaged(queries)
        ),
    }


def main() -> None:
    examples, times = timings()
    rows = [(name, f"{ms:.2f}", f"{times[PEER] / ms:.1f}x") for name, ms in times.items()]
    report("dtw_speed", [f"{examples:,} examples", "ms", "speed beside dtaidistance"], rows)


if __name__ == "__main__":
    main()
