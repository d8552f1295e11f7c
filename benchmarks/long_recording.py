"""`signdex spot` on an hour of signing, against the built-in dictionary: memory, time and clocks.

The hour is simulated: the tracked ASLearn sentences, end to end and over again, at every second
frame of 29.97 a second. It is spotted by the command, into an ELAN file, in two forms: as a video
whose Track is in the cache, and as the `.pose` file of that Track. Tracking is not included.
"""

import json
import math
import os
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import data, report, tracks_of
from benchmarks.processes import cost
from signdex.formats.lists import read_list
from signdex.formats.pose import write_pose
from signdex.track import Span, Track
from signdex.tracking import TrackingOptions
from signdex.tracking.cache import TrackCache, cache_folder

STEP = 2 * 1001 / 30_000
FRAMES = round(3600 / STEP)


def an_hour() -> Track:
    videos = [entry.file for entry in read_list(data("aslearn/sentences.csv"))]
    tracks = [track for track in tracks_of(videos) if track]
    rows = [track.per_frame() for track in tracks]
    joined = {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}
    frames = np.arange(FRAMES) % len(joined.pop("times"))
    known = {name: values[frames] for name, values in joined.items()}
    return Track.build(STEP * np.arange(FRAMES), picture=tracks[0].picture, **known)


def main() -> None:
    track, rows, times = an_hour(), [], []
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SIGNDEX_TRACKS"] = str(Path(folder, "tracks"))
        video, pose = Path(folder, "hour.mp4"), Path(folder, "hour.pose")
        video.write_bytes(b"stands for the video")
        TrackCache(video).track(TrackingOptions(), Span(0.0, math.inf), lambda: track)
        write_pose(track, pose)
        for query, stored in ((video, next(cache_folder().iterdir())), (pose, pose)):
            used = cost("spot", query, "-o", f"{query}.eaf", "--json")
            times.append([(one["start"], one["end"]) for one in json.loads(used.printed)["signs"]])
            figures = stored.stat().st_size / 1e6, len(times[-1]), used.megabytes, used.cpu
            rows.append([query.name, *map(round, figures)])
    report("long_recording", ["Query", "Stored MB", "Signs", "Peak MB", "CPU s"], rows)
    others = np.array(times[1])
    apart = np.array([np.abs(others - span).max(axis=1).min() for span in times[0]])
    print(f"Signs whose times agree within a frame: {np.mean(apart <= STEP / 2):.2%}")


if __name__ == "__main__":
    main()
