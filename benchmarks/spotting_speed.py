"""The processor time and memory that spotting takes, for a minute and for an hour of signing.

Each recording is simulated: a set's passages end to end, over and over. Each is spotted in a
process of its own, on one thread. The memory is that process's peak, with the Track and the
dictionary in it. The numerals have no times, and are taken to have 15 points a second.
"""

import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

from benchmarks import numerals
from benchmarks.common import report
from benchmarks.spotting_sets import Test, aslearn, boston, digit_strings, signs_in
from signdex.spotting.methods import make_spotter
from signdex.track import Track

KINDS = {
    "joints, built-in dictionary": lambda: aslearn(built_in=True),
    "paths and a face, Boston": lambda: Test.of(boston("test"), signs_in(boston("train"))),
    "a bare path, numerals": lambda: Test.of(digit_strings(), numerals.isolated()),
}


def repeated(tracks: list[Track], seconds: float) -> Track:
    timed = tracks[0].timed
    step = np.median(np.diff(tracks[0].times)) if timed else 1
    count = int(seconds / step if timed else seconds * 15)
    fields = {}
    for name in tracks[0].per_frame().keys() - {"times", "body"}:
        rows = np.concatenate([getattr(track, name) for track in tracks])
        fields[name] = np.resize(rows, (count, *rows.shape[1:]))
    return Track.build(step * np.arange(count), timed=timed, **fields)


def measure(kind: str) -> list[str]:
    test = KINDS[kind]()
    spotter, tracks = make_spotter("spans", test.examples), [one.track for one in test.passages]
    spotter.spot(tracks[0])
    cells = [kind]
    for seconds in (60, 3600):
        track, began = repeated(tracks, seconds), time.process_time()
        found = spotter.spot(track)
        cells.append(f"{time.process_time() - began:.1f} s")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return [*cells, str(len(found)), f"{peak:.0f} MB"]


def main() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        rows = list(pool.map(measure, KINDS))
    report("spotting_speed", ["recording", "a minute", "an hour", "its signs", "memory"], rows)


if __name__ == "__main__":
    main()
