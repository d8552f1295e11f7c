"""Every speed target, beside its peer.

    python -m benchmarks.speed [HOLISTIC_PYTHON] [--rows ROW...] [--encoder FILE] [--keep DIR]

tracking  As `benchmarks.tracking`, whose docstring says what HOLISTIC_PYTHON is.
accuracy  As `benchmarks.tracking_accuracy`. The encoder is `encoder.npz` in the cache by default.
dtw       As `benchmarks.dtw_speed`.
search    `Searcher.search` on the Tracks of the bundled examples, in a process of its own, on one
          thread: against the built-in dictionary, and `benchmarks.dictionary`'s simulated one.
command   Whole processes: the median wall time of 5 runs, after one to warm the caches.
jobs      `signdex add` of every 10th of WLASL's 2,000 videos, with one job and with two.
add       `signdex add` of all 2,000 with two jobs, into a new folder, which --keep names.
page      Four visitors each search 3 videos over HTTP at once, while a fifth pages through signs.

Rows that give wall time need an idle machine.
"""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.common import CACHE, data, report
from benchmarks.processes import cost, warm_cost
from signdex.formats.lists import read_list

Row = tuple[str, str, str, str, bool]
"""What, our figure, how that compares with the peer, the target, and whether it is reached."""
Options = argparse.Namespace

EXAMPLES = Path(__file__).parents[1] / "examples"
PAPER_MS = 1000
SEARCH = """import json, sys, time, threadpoolctl, signdex
tracks = [signdex.track_recording(path) for path in sys.argv[2:]]
Searcher = signdex.Searcher
threadpoolctl.threadpool_limits(1)
started = time.process_time()
searcher = Searcher(sys.argv[1] or None)
searcher.prepare()
opened = time.process_time()
for track in tracks * 10:
    searcher.search(track)
print(json.dumps([opened - started, 1e3 * (time.process_time() - opened) / len(tracks * 10)]))"""


def tracking(options: Options) -> Iterator[Row]:
    from benchmarks.tracking import side_by_side

    seconds = side_by_side(options.holistic).seconds
    ours = seconds["signdex"]
    for peer, target in (("Holistic, every frame", 4), ("Holistic, our frames", 2)):
        ratio = seconds[peer] / ours
        beside = f"{ratio:.1f}x less than {peer}"
        yield "Tracking, CPU", f"{ours:.1f} s", beside, f"{target}x", ratio >= target


def accuracy(options: Options) -> Iterator[Row]:
    from benchmarks.options import chosen_matcher
    from benchmarks.tracking_accuracy import points_lost, ranks

    default, every_frame = ranks(chosen_matcher(options))
    lost, error = points_lost(default, every_frame)
    beside = f"{-lost:+.1f} ± {error:.1f} points on tracking every frame"
    what = f"Top-10 from video, {len(default)} queries"
    yield what, f"{np.mean(default <= 10):.1%}", beside, "-1 point", lost <= 1


def dtw(_: Options) -> Iterator[Row]:
    from benchmarks.dtw_speed import KERNEL, PEER, timings

    examples, times = timings()
    ratio = times[PEER] / times[KERNEL]
    what, beside = f"The paper's DTW, {examples:,} examples", f"{ratio:.1f}x faster than {PEER}"
    yield what, f"{times[KERNEL]:.1f} ms", beside, "4x", ratio >= 4


def search(options: Options) -> Iterator[Row]:
    from benchmarks.dictionary import fill

    def measure(folder: Path | str) -> tuple[float, float, float]:
        poses = sorted(EXAMPLES.glob("*.pose"))
        used = warm_cost(folder, *poses, repeats=1, program=[sys.executable, "-c", SEARCH])
        return *json.loads(used.printed), used.megabytes

    _, ms, _ = measure("")
    beside = f"{PAPER_MS / ms:.0f}x faster than the paper's 1 s"
    yield "Search from a Track, 2,000 words", f"{ms:.1f} ms", beside, "10 ms", ms <= 10
    opening, ms, megabytes = measure(fill(options.scratch / "large", 100_000))
    yield "The same, 100,000 examples", f"{ms:.1f} ms", "", "50 ms", ms <= 50
    yield "Its peak memory", f"{megabytes:.0f} MB", "", "1 GB", megabytes < 1000
    yield "Opening it", f"{opening:.2f} s", "", "1 s", opening < 1


def command(_: Options) -> Iterator[Row]:
    for what, arguments, target in (
        ("`search`, a 3 s clip", ["search", three_second_clip()], 2),
        ("`search`, a `.pose` file", ["search", EXAMPLES / "book.pose"], 0.8),
        ("`--help`", ["--help"], 0.2),
    ):
        used = warm_cost(*arguments)
        figure = f"{used.wall:.2f} s ({used.cpu:.2f} s of CPU), {used.megabytes:.0f} MB"
        yield what, figure, "", f"{target} s, 500 MB", used.wall <= target and used.megabytes < 500


def jobs(options: Options) -> Iterator[Row]:
    videos = [entry.file for entry in read_list(data("wlasl/videos.csv"))[::10]]
    one, two = (
        cost("add", *videos, "-d", options.scratch / str(count), "--jobs", count, check=False).wall
        for count in (1, 2)
    )
    beside = f"{one / two:.2f}x faster than one job"
    yield f"`add`, {len(videos)} videos, two jobs", f"{two:.0f} s", beside, "1.8x", one / two >= 1.8


def add(options: Options) -> Iterator[Row]:
    folder = options.keep or options.scratch / "all"
    used = cost("add", data("wlasl/videos.csv"), "-d", folder, "--jobs", 2, check=False)
    print(used.printed)
    figure = f"{used.wall / 60:.1f} minutes, {used.megabytes:.0f} MB a process"
    reached = used.wall < 15 * 60 and not used.status
    yield (
        "`add`, 2,000 videos",
        figure,
        f"{used.cpu / used.wall:.2f} cores busy",
        "15 minutes",
        reached,
    )


def page(_: Options) -> Iterator[Row]:
    from benchmarks.serving import crowd

    statuses, waits = crowd(sorted(data("aslearn/signs").glob("*.mp4"))[:12], visitors=4)
    failed = sum(status != 200 for status in statuses)
    yield "Four uploading at once", f"{failed} of {len(statuses)} fail", "", "none", not failed
    figure = f"{np.median(waits):.0f} ms, and {max(waits):.0f} ms at worst"
    yield "Browsing meanwhile", figure, "", "200 ms", max(waits) <= 200


def three_second_clip() -> Path:
    """ASLearn's that is nearest to that length."""
    import av

    def off(video: Path) -> float:
        with av.open(video) as container:
            return abs(container.duration / av.time_base - 3)

    return min(sorted(data("aslearn/signs").glob("*.mp4")), key=off)


ROWS = {row.__name__: row for row in (tracking, accuracy, dtw, search, command, jobs, add, page)}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("holistic", nargs="?", metavar="HOLISTIC_PYTHON")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS), metavar="ROW")
    parser.add_argument("--encoder", type=Path, default=CACHE / "encoder.npz", metavar="FILE")
    parser.add_argument("--keep", type=Path, metavar="DIR")
    options = parser.parse_args()
    if "tracking" in options.rows and not options.holistic:
        parser.error("the tracking row needs HOLISTIC_PYTHON.")
    if "accuracy" in options.rows and not options.encoder.exists():
        parser.error("the accuracy row needs --encoder, fitted to WLASL's rows with train = 1.")
    if options.keep and options.keep.exists():
        parser.error("--keep needs a new folder, or nothing would be tracked.")
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch = Path(scratch)
        for name in options.rows:
            for *cells, reached in ROWS[name](options):
                rows.append([*cells, "yes" if reached else "**no**"])
                print(*rows[-1], sep="; ", file=sys.stderr)
    report("speed", ["What", "signdex", "Beside", "Target", "Reached"], rows)
    print(f"Load average: {os.getloadavg()[1]:.1f}")


if __name__ == "__main__":
    main()
