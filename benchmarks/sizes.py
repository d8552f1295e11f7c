"""How time and memory grow with the input, through each interface.

    python -m benchmarks.sizes [pictures] [lengths] [dictionaries]

Each cell is the CPU time and peak memory of a whole process with warm caches, start-up included.
For HTTP it is the CPU time that a running server spends on the request, and its peak so far.

pictures      2 s of an ASLearn sign, scaled to each size, as H.264 at 30 frames a second.
lengths       ASLearn's sentences at 360p, end to end and over again, for 10 s and for 100 s.
              `benchmarks.long_recording` has an hour, without its tracking.
dictionaries  Simulated signing as a `.pose` file: one sign to search, and a minute to spot. The 20
              signs are simulated too, and the 100,000 examples are `benchmarks.dictionary`'s.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, cycle, islice
from pathlib import Path

import av
import cv2
import psutil

from benchmarks.common import data, report
from benchmarks.dictionary import fill
from benchmarks.processes import cost
from benchmarks.serving import send, server
from signdex import Dictionary, Filing
from signdex.formats.lists import read_list
from signdex.formats.pose import write_pose
from signdex.video import read_frames
from tests.synthetic import sentence, sign_segment, sign_track

RATE = 30
PYTHON = [sys.executable, "-c", "import sys, signdex; getattr(signdex, sys.argv[1])(sys.argv[2])"]


def film(target: Path, sources: Sequence[Path], height: int, seconds: int) -> Path:
    size = (height * 16 // 9 // 2 * 2, height)
    frames = chain.from_iterable(read_frames(source, rate=RATE) for source in cycle(sources))
    with av.open(target, "w") as container:
        stream = container.add_stream("libx264", RATE, options={"preset": "superfast"})
        stream.width, stream.height = size
        for frame in islice(frames, seconds * RATE):
            picture = av.VideoFrame.from_ndarray(cv2.resize(frame.image, size), "rgb24")
            container.mux(stream.encode(picture))
        container.mux(stream.encode(None))
    return target


def cell(*arguments: object, **how: list[str]) -> str:
    used = cost(*arguments, check=False, **how)
    return f"{'refused in ' if used.status else ''}{used.cpu:.1f} s, {used.megabytes:.0f} MB"


def over_http(route: str, files: Sequence[Path]) -> Iterator[str]:
    with server() as (address, pid):
        send(address, route, files[0])
        process = psutil.Process(pid)
        for file in files:
            before = sum(process.cpu_times()[:2])
            refused = send(address, route, file) != 200
            spent = sum(process.cpu_times()[:2]) - before
            status = Path(f"/proc/{pid}/status").read_text()
            peak = int(status.partition("VmHWM:")[2].split()[0]) * 1.024e-3
            yield f"{'refused in ' if refused else ''}{spent:.1f} s, {peak:.0f} MB"


def commands(inputs: Sequence, *lines: str, after: Callable[[str, object], list]) -> list[list]:
    return [
        [f"`{line}`", *(cell(*line.split(), *after(line, one)) for one in inputs)] for line in lines
    ]


def with_output(line: str, video: Path) -> list:
    name = line.split()[0]
    outputs = {"add": ["-d", video.with_suffix("")], "track": ["-o", video.with_suffix(".pose")]}
    return [video, *outputs.get(name, ["--no-cache"] if name == "spot" else [])]


def pictures(folder: Path) -> None:
    heights, source = {"240p": 240, "1080p": 1080, "4K": 2160}, data("aslearn/signs/baby.mp4")
    videos = [film(folder / f"{name}.mp4", [source], rows, 2) for name, rows in heights.items()]
    lines = "search", "search --tracker skin", "add"
    commands([shutil.copy(source, folder / "warm.mp4")], *lines, after=with_output)
    rows = commands(videos, *lines, after=with_output)
    rows.append(["`signdex.search()`", *(cell("search", one, program=PYTHON) for one in videos)])
    rows.append(["HTTP search", *over_http("search", videos)])
    report("sizes-pictures", ["2 s of video", *heights], rows)


def lengths(folder: Path) -> None:
    sources = [entry.file for entry in read_list(data("aslearn/sentences.csv"))]
    videos = [film(folder / f"{seconds} s.mp4", sources, 360, seconds) for seconds in (10, 100)]
    rows = commands(videos, "track", "track --tracker skin", "spot", after=with_output)
    rows.append(["HTTP spot", *over_http("spot", videos)])
    report("sizes-lengths", ["Video", *(video.stem for video in videos)], rows)


def dictionaries(folder: Path) -> None:
    with Dictionary.create(folder / "small").writing() as writer:
        for sign in range(20):
            writer.add_example(Filing(f"sign {sign}"), sign_segment(sign))
    write_pose(sign_track(0), one_sign := folder / "sign.pose")
    track, _ = sentence([sign % 20 for sign in range(60)])
    write_pose(track.take(track.times < 60), minute := folder / "minute.pose")
    large = fill(folder / "large", 100_000)
    sizes = {
        "20 signs": ["-d", folder / "small"],
        "built-in": [],
        "100,000 examples": ["-d", large],
    }

    def after(line: str, chosen: list) -> list:
        return [*{"search": [one_sign], "spot": [minute]}.get(line.split()[0], []), *chosen]

    lines = "search", "search --method dtw", "spot", "spot --method crf", "info", "list"
    commands([sizes["20 signs"]], *lines[:4], after=after)  # to fill its caches
    report(
        "sizes-dictionaries",
        ["Dictionary", *sizes],
        commands([*sizes.values()], *lines, after=after),
    )


def main() -> None:
    parts = {part.__name__: part for part in (pictures, lengths, dictionaries)}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["SIGNDEX_TRACKS"] = folder
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
