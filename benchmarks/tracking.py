"""What the neural tracker's speed is worth: beside its peer, and beside tracking every frame."""

import pickle
import subprocess
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from benchmarks.common import DATA, MissingOptionError, report, report_ranks
from signdex.evaluation.ranking import Labelled
from signdex.formats.lists import read_list
from signdex.tracking import TrackingOptions, track_video, tracked_frames
from signdex.tracking.body import SHOULDERS
from signdex.training.datasets import sign_in
from signdex.training.trials import Trial
from signdex.video import read_frames

EVERY = {"aslearn/signs": 7, "office/signs": 6, "wlasl/queries": 6}
OURS = {"signdex": TrackingOptions(), "signdex, every frame": TrackingOptions(every_frame=True)}
ALL_FRAMES, OUR_FRAMES = "Holistic, every frame", "Holistic, our frames"


def holistic(options):
    """Hands found and CPU time, beside MediaPipe Holistic 0.10.21. Needs --holistic.

    The clips are every 7th of `aslearn/signs`, and every 6th of `office/signs` and `wlasl/queries`.
    The tracker was developed on 47 clips, one of which is among these. Each clip goes through all
    the trackers in turn, so that a change in the machine's load reaches them alike.

    One of Holistic's hands is found if we have a hand in that frame whose joints are on average
    less than half the diagonal of its box away. Holistic sometimes puts both of its hands on one,
    which then counts once, and is left out of the comparison of sides. A raised hand is above the
    line one shoulder width below the shoulders. Times are CPU time of the whole process, with
    decoding and without start-up.
    """
    if not options.holistic:
        raise MissingOptionError("--holistic, a Python that has mediapipe==0.10.21 and av")
    seconds, hands = side_by_side(options.holistic)
    rows = [
        [name, f"{spent:.1f}", f"{seconds[ALL_FRAMES] / spent:.1f}x",
         f"{seconds[OUR_FRAMES] / spent:.1f}x",
         *(agreement(hands[name]) if name in OURS else [""] * 3)]
        for name, spent in seconds.items()
    ]  # fmt: skip
    header = [f"{len(hands['signdex'])} clips", "CPU s", "Less than Holistic on every frame",
              "on our frames", "Hands found", "On the same side", "Raised hands found"]  # fmt: skip
    report("holistic", header, rows)


def side_by_side(python):
    """The seconds of each tracker. For ours, also each clip's hands, and Holistic's with bodies."""
    clips = [
        clip for name, step in EVERY.items() for clip in sorted(DATA.path(name).iterdir())[::step]
    ]
    command = [python, "-P", Path(__file__).with_name("holistic.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    seconds, hands = Counter(), defaultdict(list)
    track_video(clips[0])
    with subprocess.Popen(command, **pipes) as peer:

        def ask_peer(name, clip, frames):
            pickle.dump((str(clip), frames), peer.stdin)
            peer.stdin.flush()
            if not peer.stdout.peek():
                sys.exit(f"Holistic failed. Does `{python} -c 'import av, mediapipe'` work?")
            *points, spent = pickle.load(peer.stdout)
            seconds[name] += spent
            return [np.array(one) for one in points]

        for clip in clips:
            used = used_frames(clip)
            reference = ask_peer(ALL_FRAMES, clip, None)
            ask_peer(OUR_FRAMES, clip, used)
            for name in OURS:
                started = time.process_time()
                track = track_video(clip, OURS[name])
                seconds[name] += time.process_time() - started
                rows = slice(None) if OURS[name].every_frame else used
                hands[name].append((track.joints[..., :2], *(one[rows] for one in reference)))
    return seconds, hands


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


def every_frame(options):
    """What skipping frames costs in accuracy, from video to answer. Needs --encoder.

    The queries are group B's videos in `wlasl/videos.csv`. The dictionary is the landmarks of
    groups A and C, so only the tracking of the queries differs between the rows. A video whose word
    that dictionary lacks is left out, and one in which no sign is found is a miss.
    """
    matcher = options.matcher_for("wlasl")
    dictionary = Trial.fold(DATA.groups, "B").dictionary
    words = {example.gloss for example in dictionary}
    group = {clip for clip, row in DATA.wlasl_rows.items() if row["group"] == "B"}
    entries = read_list(DATA.path("wlasl/videos.csv"))
    asked = [one for one in entries if one.notes.get("clip") in group and one.gloss in words]
    ranks = {}
    for name, every in (("default", False), ("every frame", True)):
        tracks = DATA.tracks([one.file for one in asked], every_frame=every)
        queries = [Labelled(one.gloss, sign_in(t)) for one, t in zip(asked, tracks, strict=True)]
        ranks[name] = Trial(queries, dictionary).ranks(matcher)
    report_ranks("every-frame", "tracking", ranks)
    lost = 100 * ((ranks["every frame"] <= 10).astype(float) - (ranks["default"] <= 10))
    error = lost.std(ddof=1) / np.sqrt(len(lost))
    print(f"Top-10 points lost: {lost.mean():.1f} (standard error {error:.1f})\n")


BENCHMARKS = holistic, every_frame
