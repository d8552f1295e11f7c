"""What the store costs: `python -m benchmarks.dictionary`.

All signing here is simulated, and the dictionaries are made in a temporary folder. Large ones have
two examples a sign, whose descriptions are random bytes, so they measure speed and not accuracy.
Times are CPU seconds of this process, with the files in the system's cache.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import signdex
from benchmarks.common import report
from signdex import Dictionary, Filing, Searcher, Track
from signdex.formats.pose import write_pose
from signdex.matching.learned import shipped_encoder
from signdex.matching.learned.index import describe
from tests.synthetic import sentence, sign_segment

LONG_ROWS = 2000


def seconds(work: Callable[[], object], repeats: int = 1) -> str:
    start = time.process_time()
    for _ in range(repeats):
        work()
    return f"{(time.process_time() - start) / repeats:.3f}"


def fill(folder: Path, size: int) -> Path:
    encoder, query, rng = shipped_encoder(), sign_segment(0), np.random.default_rng(0)
    width = len(describe(encoder, query))
    with Dictionary.create(folder).writing() as writer:
        for number in range(size):
            embedding = rng.integers(-127, 128, width, np.int8)
            embedding[-1] = 1
            descriptions = {encoder.key: embedding, "2 KB": rng.integers(0, 256, 2048, np.uint8)}
            writer.add_example(Filing(f"sign {number // 2}"), descriptions=descriptions)
    return folder


def large(folder: Path, size: int) -> list[str]:
    searcher, query = Searcher(fill(folder, size)), sign_segment(0)
    return [
        seconds(lambda: Dictionary.open(folder).examples().described("2 KB", np.asarray)),
        seconds(searcher.prepare),
        seconds(lambda: searcher.rank(query), 10),
        seconds(searcher.dictionary.signs),
        seconds(lambda: searcher.dictionary.remove(signs=[1])),
    ]


def long_recording(folder: Path) -> Iterator[tuple[str, str]]:
    track, spans = sentence(range(20))
    period, repeats = len(track) / 30, LONG_ROWS // len(spans)
    arrays = {name: np.concatenate([v] * repeats) for name, v in track.per_frame().items()}
    times = np.arange(len(arrays.pop("times"))) / 30
    write_pose(Track.build(times, **arrays, picture=track.picture), folder / "long.pose")
    rows = [
        f"long.pose,sign {sign},{start + turn * period},{end + turn * period}\n"
        for turn in range(repeats)
        for sign, (start, end) in enumerate(spans)
    ]
    listed = folder / "long.csv"
    listed.write_text("file,gloss,start,end\n" + "".join(rows))
    job = f"{LONG_ROWS:,} rows over one {times[-1] / 60:.0f}-minute .pose file"
    for step in (f"add {job}", "add them again"):
        yield step, seconds(lambda: signdex.add(listed, folder / "long", jobs=1))


def main() -> None:
    steps = ["open, and load 2 KB an example", "open, and make the default matcher",
             "score a query", "list every sign", "remove a sign"]  # fmt: skip
    with tempfile.TemporaryDirectory() as scratch:
        columns = [large(Path(scratch, str(size)), size) for size in (2000, 100_000)]
        header = ["Seconds to", "2,000 examples", "100,000 examples"]
        report("dictionary", header, zip(steps, *columns, strict=True))
        report("dictionary-adding", ["Job", "Seconds"], long_recording(Path(scratch)))


if __name__ == "__main__":
    main()
