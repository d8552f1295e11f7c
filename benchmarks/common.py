"""Where the benchmarks find their data, and what they keep between runs.

The data folder is `../shared/data` beside the checkout, or $SIGNDEX_DATA. Tracks, tables and plots
go to the user's cache folder, or $SIGNDEX_BENCHMARK_CACHE. Delete it after changing the tracker.
"""

import os
import pickle
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from signdex.support.jobs import run_jobs
from signdex.support.writing import atomic_write
from signdex.track import Track
from signdex.training.wlasl import WlaslClip, load_wlasl

DATA = Path(os.environ.get("SIGNDEX_DATA") or Path(__file__).parents[2] / "shared/data").resolve()
CACHE = Path(os.environ.get("SIGNDEX_BENCHMARK_CACHE") or user_cache_path("signdex") / "benchmarks")
RESULTS = CACHE / "results"


def data(name: str) -> Path:
    """A file or folder of the data, which must exist."""
    if not (DATA / name).exists():
        sys.exit(f"{DATA / name} is missing. Set SIGNDEX_DATA to the folder of recordings.")
    return DATA / name


def wlasl_clips() -> list[WlaslClip]:
    """WLASL's landmark clips."""
    kept = CACHE / "wlasl_clips.pkl"
    if not kept.exists():
        _keep(kept, load_wlasl(data("wlasl")))
    return pickle.loads(kept.read_bytes())


def tracks_of(videos: Sequence[Path]) -> list[Track | None]:
    """The default tracker's Track of each video in the data folder; None where it failed."""
    from signdex.recordings import load_track

    return per_video("tracks", load_track, videos, videos)


def per_video(
    name: str,
    function: Callable[[Any], Any],
    videos: Sequence[Path],
    inputs: Sequence[Any],
    tag: Callable[[Any], str] = lambda _: "",
) -> list[Any]:
    """`function` of each video's input, kept as `name/<video><tag>.pkl`; None where it failed."""
    kept = [
        CACHE / name / f"{video.resolve().relative_to(DATA)}{tag(one)}.pkl"
        for video, one in zip(videos, inputs, strict=True)
    ]
    missing = [index for index, path in enumerate(kept) if not path.exists()]
    for outcome in run_jobs(function, [inputs[index] for index in missing], label=name):
        if outcome.error:
            print(f"{videos[missing[outcome.index]]}: {outcome.error}", file=sys.stderr)
        else:
            _keep(kept[missing[outcome.index]], outcome.value)
    return [pickle.loads(path.read_bytes()) if path.exists() else None for path in kept]


def report(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, and write it to `RESULTS/name.md`."""
    lines = [header, ["---"] * len(header), *rows]
    table = "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)
    print(table)
    RESULTS.mkdir(parents=True, exist_ok=True)
    (RESULTS / f"{name}.md").write_text(table, "utf-8")


def _keep(path: Path, value: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as draft:
        draft.write_bytes(pickle.dumps(value))
