"""The skin tracker beside the neural one: face scale, hand centres, speed and look-up.

    python -m benchmarks.skin_tracker

The neural tracker's Tracks are the reference, so it is model-labelled. A raised hand is found if
the skin tracker has a centre within 0.4 face sizes of it. Time is CPU time without decoding.

Look-up is by queries from either tracker in dictionaries from the neural one: `aslearn/signs.csv`
and `office/signs.csv` among the 2,000 `wlasl/videos.csv`, by the shipped encoder, which has
seen neither list.
"""

import time
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.common import data, per_video, report, tracks_of
from benchmarks.trials import MEASURES, Trial, listed_videos, measures
from signdex.errors import InputError
from signdex.formats.lists import read_list
from signdex.matching.methods import METHODS, make_matcher
from signdex.matching.segment import face_scale
from signdex.matching.span import find_segment, raised
from signdex.tracking import TrackingOptions, track_frames, tracked_frames

FOUND = 0.4
LISTS = ["wlasl/queries.csv", "aslearn/signs.csv", "office/signs.csv"]


def timed_track(video):
    frames = list(tracked_frames(video))
    start = time.process_time()
    return track_frames(lambda: frames, TrackingOptions("skin")), time.process_time() - start


def skin_tracks(videos):
    return per_video("skin_tracks", timed_track, videos, videos)


def agreement(videos):
    sizes, errors, sided, extra, seconds, frames = [], [], [], [], 0, 0
    for reference, (track, spent) in zip(tracks_of(videos), skin_tracks(videos), strict=True):
        seconds, frames = seconds + spent, frames + len(track)
        if reference is None:
            continue
        if np.isfinite(track.face_size).any():
            sizes.append(face_scale(track) / face_scale(reference))
        offsets = reference.centres[:, :, None] - track.centres[:, None]
        distances, up = np.linalg.norm(offsets, axis=-1) / face_scale(reference), raised(reference)
        errors += np.fmin.reduce(distances, axis=2, initial=np.inf)[up].tolist()
        sided += (distances.diagonal(0, 1, 2)[up] < FOUND).tolist()
        extra += (np.fmin.reduce(distances, axis=1, initial=np.inf)[raised(track)] > FOUND).tolist()
    found = np.array(errors) < FOUND
    low, middle, high = np.percentile(sizes, [10, 50, 90])
    return [
        f"{len(sizes)} of {len(videos)}", f"{middle:.2f} ({low:.2f} to {high:.2f})",
        f"{found.mean():.0%}", f"{np.mean(sided):.0%}", f"{np.median(np.array(errors)[found]):.2f}",
        f"{np.mean(extra):.0%}", f"{1000 * seconds / frames:.1f}",
    ]  # fmt: skip


def with_skin_tracker(recordings):
    for recording, (track, _) in zip(
        recordings, skin_tracks([one.video for one in recordings]), strict=True
    ):
        try:
            yield replace(recording, segment=find_segment(track))
        except InputError:
            yield replace(recording, segment=None)


def main() -> None:
    sets = {name: [entry.file for entry in read_list(data(name))] for name in LISTS}
    sets["home/"] = sorted(data("home").iterdir())
    header = ["videos", "with a face", "face size / neural (10th to 90th percentile)",
              "hands found", "on the same side", "median error, faces", "false hands",
              "ms a frame"]  # fmt: skip
    report("skin_tracker", header, [[name, *agreement(videos)] for name, videos in sets.items()])

    dictionary = listed_videos("wlasl/videos.csv")
    known = {one.gloss for one in dictionary}
    neural = [one for name in LISTS[1:] for one in listed_videos(name) if one.gloss in known]
    matchers = {method: partial(make_matcher, method) for method in METHODS}
    rows = [
        [method, tracker, len(queries), *measures(Trial(queries, dictionary).ranks(matcher))]
        for method, matcher in matchers.items()
        for tracker, queries in (("neural", neural), ("skin", list(with_skin_tracker(neural))))
    ]
    report("skin_lookup", ["method", "queries' tracker", "queries", *MEASURES], rows)


if __name__ == "__main__":
    main()
