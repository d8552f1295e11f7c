"""Hands found and CPU time, beside MediaPipe Holistic 0.10.21.

    python -m benchmarks.tracking HOLISTIC_PYTHON

HOLISTIC_PYTHON is the interpreter of an environment that has `mediapipe==0.10.21` and `av`.

Clips: every 7th of `aslearn/signs`, every 6th of `office/signs` and every 6th of `wlasl/queries`.
The tracker was developed on 47 clips, one of which is among these. Each clip goes through
all the trackers in turn, so that a change in the machine's load reaches them alike.

One of Holistic's hands is found if we have a hand in that frame whose joints are on average less
than half the diagonal of its box away. Holistic sometimes puts both of its hands on one, which
then counts once, and is left out of the comparison of sides. A raised hand is above the line one
shoulder width below the shoulders. Times are CPU time of the whole process, with decoding and
without start-up.
"""

import pickle
import subprocess
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.common import data, report
from signdex.tracking import TrackingOptions, track_video, tracked_frames
from signdex.tracking.body import SHOULDERS
from signdex.video import read_frames

EVERY = {"aslearn/signs": 7, "office/signs": 6, "wlasl/queries": 6}
OURS = {"signdex": TrackingOptions(), "signdex, every frame": TrackingOptions(every_frame=True)}
ALL_FRAMES, OUR_FRAMES = "Holistic, every frame", "Holistic, our frames"


class Comparison(NamedTuple):
    seconds: dict[str, float]
    hands: dict[str, list[tuple[np.ndarray, np.ndarray, np.ndarray]]]
    """For each of our trackers and each clip: our hands, Holistic's, and its bodies."""


def side_by_side(python: str, trackers: tuple[str, ...] = ("signdex",)) -> Comparison:
    clips = [clip for name, step in EVERY.items() for clip in sorted(data(name).iterdir())[::step]]
    command = [python, "-P", Path(__file__).with_name("tracking_holistic.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    seconds, hands = Counter(), defaultdict(list)
    track_video(clips[0])
    with subprocess.Popen(command, **pipes) as peer:

        def holistic(name, clip, frames):
            pickle.dump((str(clip), frames), peer.stdin)
            peer.stdin.flush()
            if not peer.stdout.peek():
                sys.exit(f"Holistic failed. Does `{python} -c 'import av, mediapipe'` work?")
            *points, spent = pickle.load(peer.stdout)
            seconds[name] += spent
            return [np.array(one) for one in points]

        for clip in clips:
            used = used_frames(clip)
            reference = holistic(ALL_FRAMES, clip, None)
            holistic(OUR_FRAMES, clip, used)
            for name in trackers:
                started = time.process_time()
                track = track_video(clip, OURS[name])
                seconds[name] += time.process_time() - started
                rows = slice(None) if OURS[name].every_frame else used
                hands[name].append((track.joints[..., :2], *(one[rows] for one in reference)))
    return Comparison(seconds, hands)


def used_frames(clip):
    times = [frame.time for frame in read_frames(clip, max_side=16)]
    return [times.index(frame.time) for frame in tracked_frames(clip)]


def agreement(clips):
    """The shares of Holistic's hands: found, on its side, and found if raised."""
    ours, theirs, bodies = map(np.concatenate, zip(*clips, strict=True))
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
    return [f"{share.mean():.1%}" for share in shares]


def main(python):
    seconds, hands = side_by_side(python, tuple(OURS))
    rows = [
        [name, f"{spent:.1f}", f"{seconds[ALL_FRAMES] / spent:.1f}x",
         f"{seconds[OUR_FRAMES] / spent:.1f}x",
         *(agreement(hands[name]) if name in OURS else [""] * 3)]
        for name, spent in seconds.items()
    ]  # fmt: skip
    header = [f"{len(hands['signdex'])} clips", "CPU s", "Less than Holistic on every frame",
              "on our frames", "Hands found", "On the same side", "Raised hands found"]  # fmt: skip
    report("tracking", header, rows)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__))
