"""A keeper's jobs on a Signbank of 6,000 entries, in CPU seconds of one process.

The export is made up, with 40 note columns and every fifth entry private. Simulated `.pose` files
stand in for its videos, so no time goes to tracking. In the month, 60 entries each are added,
refilmed, renamed, made private, given another note and withdrawn. Each job is timed once.
"""

import csv
import tempfile
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import signdex
from benchmarks.common import report
from signdex.formats.pose import write_pose
from tests.synthetic import Signer, sign_segment

ENTRIES, CHANGED, NOTES = 6000, 60, 40
HEADER = ["Signbank ID", "Dataset", "Annotation ID Gloss (Dutch)", "In the Web dictionary"]


@cache
def simulated(sign):
    return sign_segment(sign, Signer(fps=12, wait=0.2))


def film(folder, number, take=0):
    track = simulated(number % 200).track
    file = folder / "NGT" / "GE" / f"GEBAAR-{number}.pose"
    file.parent.mkdir(parents=True, exist_ok=True)
    write_pose(replace(track, joints=track.joints + number / 1000 + take), file)
    return [number, "NGT", f"GEBAAR{number}", number % 5 > 0, *[f"value {number % 9}"] * NOTES]


def save(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([HEADER + [f"Note {n}" for n in range(NOTES)], *rows])


def main():
    with tempfile.TemporaryDirectory() as scratch:
        videos, export, store = (Path(scratch, name) for name in ("videos", "export.csv", "ngt"))
        times = []

        def timed(job, function):
            began = time.process_time()
            result = function()
            times.append([job, f"{time.process_time() - began:.3g}"])
            return result

        def sync():
            return signdex.add(export, store, videos=videos, sync=True, jobs=1)

        rows = [film(videos, number) for number in range(1, ENTRIES + 1)]
        save(export, rows)
        assert timed("import", sync).counts == {"added": ENTRIES}
        assert timed("sync, with nothing changed", sync).held == ENTRIES
        for n in range(CHANGED):
            rows.append(film(videos, ENTRIES + 1 + n))
            film(videos, rows[n][0], take=1)
            rows[100 + n][2] += "-B"
            rows[200 + 5 * n][3] = False
            rows[600 + n][4] = "changed"
        del rows[700 : 700 + CHANGED]
        save(export, rows)
        assert set(timed("sync a month's changes", sync).counts.values()) == {CHANGED}
        timed("check", lambda: signdex.check(store))

        whole = signdex.Dictionary.create(store, link="https://example.org/{Signbank ID}")
        whole.set_public(True, columns=["Note 0", "Note 1"])
        for name, dictionary in (("whole", whole), ("public view", whole.public())):
            searcher = signdex.Searcher(dictionary)
            timed(f"{name}: list every sign", dictionary.signs)
            timed(f"{name}: make the matcher", searcher.prepare)
            timed(f"{name}: search from a track", lambda s=searcher: s.rank(simulated(1)))
    report("keeper", ["job", "CPU seconds"], times)


if __name__ == "__main__":
    main()
