"""Hands found and CPU time, beside MediaPipe Holistic 0.10.21.

    python -m benchmarks.tracking HOLISTIC_PYTHON

HOLISTIC_PYTHON is the interpreter of an environment that has `mediapipe==0.10.21` and `av`.

Clips: every 7th of `aslearn/signs`, every 6th of `office/signs` and every 6th of `wlasl/queries`.
The tracker was developed on 47 clips, one of which is among these. Holistic's results are cached.

One of Holistic's hands is found if we have a hand in that frame whose joints are on average less
than half the diagonal of its box away. Holistic sometimes puts both of its hands on one, which
then counts once, and is left out of the comparison of sides. A raised hand is above the line one
shoulder width below the shoulders. Times are CPU time of the whole process, with decoding and
without start-up.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.common import CACHE, DATA, data, report
from signdex.body import SHOULDERS
from signdex.tracking import TrackingOptions, track_video, tracked_frames
from signdex.video import read_frames

EVERY = {"aslearn/signs": 7, "office/signs": 6, "wlasl/queries": 6}


def holistic(python, name, clips, numbers):
    """Holistic's results on the frames with these numbers in each clip."""
    outputs = [CACHE / name / f"{clip.relative_to(DATA)}.npz" for clip in clips]
    jobs = []
    for clip, frames, output in zip(clips, numbers, outputs, strict=True):
        if not output.exists():
            output.parent.mkdir(parents=True, exist_ok=True)
            jobs.append([str(clip), frames, str(output)])
    if jobs:
        script = Path(__file__).with_name("tracking_holistic.py")
        ran = subprocess.run(
            [python, "-P", script], input=json.dumps(jobs), text=True, capture_output=True
        )
        if ran.returncode:
            sys.exit(ran.stderr)
    return [dict(np.load(output)) for output in outputs]


def used_frames(clip):
    times = [frame.time for frame in read_frames(clip, max_side=16)]
    return [times.index(frame.time) for frame in tracked_frames(clip)]


def compare(clips, references, numbers, options):
    """Our CPU seconds, and the shares of Holistic's hands: found, on its side, found if raised."""
    track_video(clips[0], options)
    started = time.process_time()
    tracks = [track_video(clip, options) for clip in clips]
    seconds = time.process_time() - started

    ours = np.concatenate([track.joints[..., :2] for track in tracks])
    theirs, bodies = (
        np.concatenate([one[key][rows] for one, rows in zip(references, numbers, strict=True)])
        for key in ("hands", "bodies")
    )
    near = np.linalg.norm(np.ptp(theirs, axis=2), axis=-1) / 2
    same, other = (
        np.linalg.norm(theirs - hands, axis=-1).mean(axis=-1) < near
        for hands in (ours, ours[:, ::-1])
    )
    shoulders = bodies[:, SHOULDERS]
    line = shoulders[..., 1].mean(axis=1) + np.linalg.norm(np.ptp(shoulders, axis=1), axis=-1)
    raised, seen = theirs[..., 1].mean(axis=-1) < line[:, None], np.isfinite(near)
    doubled = np.linalg.norm(theirs[:, 0] - theirs[:, 1], axis=-1).mean(axis=-1) < near[:, 0] / 3
    seen[doubled, 1] = False
    print(f"Holistic has both hands on one in {doubled.sum()} of {len(doubled)} frames.")
    shares = (same | other)[seen], same[seen & ~doubled[:, None]], (same | other)[seen & raised]
    return seconds, [f"{share.mean():.1%}" for share in shares]


def main(python):
    clips = [clip for name, step in EVERY.items() for clip in sorted(data(name).iterdir())[::step]]
    used = [used_frames(clip) for clip in clips]
    on_all = holistic(python, "holistic-all", clips, [None] * len(clips))
    on_used = holistic(python, "holistic-used", clips, used)
    all_seconds, used_seconds = (sum(one["seconds"] for one in run) for run in (on_all, on_used))
    fast, fast_shares = compare(clips, on_all, used, TrackingOptions())
    full, full_shares = compare(
        clips, on_all, [slice(None)] * len(clips), TrackingOptions(every_frame=True)
    )
    frames = sum(len(one["hands"]) for one in on_all)
    print(f"{len(clips)} clips, {frames} frames, of which {sum(map(len, used))} are used.\n")
    report(
        "tracking",
        ["Tracker", "CPU s", "Hands found", "On the same side", "Raised hands found",
         "Less CPU than Holistic on every frame", "than Holistic on our frames"],
        [
            ["signdex", f"{fast:.1f}", *fast_shares, f"{all_seconds / fast:.1f}x",
             f"{used_seconds / fast:.1f}x"],
            ["signdex, every frame", f"{full:.1f}", *full_shares, f"{all_seconds / full:.1f}x", ""],
            ["Holistic, every frame", f"{all_seconds:.1f}", *[""] * 5],
            ["Holistic, our frames", f"{used_seconds:.1f}", *[""] * 5],
        ],
    )  # fmt: skip


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__))
