"""What the tracker's speed costs in accuracy, from video to answer.

    python -m benchmarks.tracking_accuracy --encoder FILE

The queries are group B's videos in `wlasl/videos.csv`. The dictionary is groups A and C of the
look-up benchmark, which are landmarks, so only the tracking of the queries differs between rows.
A video whose word that dictionary lacks is left out, and one in which no sign is found is a miss.
The encoder must not have been fitted to group B. Tracks are cached.
"""

from functools import partial

import numpy as np

from benchmarks.common import data, per_video, report, wlasl_clips
from benchmarks.options import chosen_matcher, parse_options
from benchmarks.trials import MEASURES, Recording, Trial, benchmark_groups, fold, measures, sign_in
from signdex.evaluation.ranking import MakeMatcher
from signdex.formats.lists import read_list
from signdex.recordings import load_track
from signdex.support.arrays import Floats
from signdex.tracking import TrackingOptions

KEPT_AS = {"tracks": TrackingOptions(), "tracks-every-frame": TrackingOptions(every_frame=True)}


def ranks(make_matcher: MakeMatcher) -> list[Floats]:
    """Of each query, by default and with every frame."""
    dictionary = fold(benchmark_groups(), "B").dictionary
    words = {example.gloss for example in dictionary}
    group = {clip.row["clip"] for clip in wlasl_clips() if clip.row["group"] == "B"}
    entries = read_list(data("wlasl/videos.csv"))
    asked = [one for one in entries if one.notes.get("clip") in group and one.gloss in words]
    videos, found = [one.file for one in asked], []
    for name, options in KEPT_AS.items():
        tracks = per_video(name, partial(load_track, options=options), videos, videos)
        queries = [Recording(one.gloss, sign_in(t)) for one, t in zip(asked, tracks, strict=True)]
        found.append(Trial(queries, dictionary).ranks(make_matcher))
    return found


def points_lost(default: Floats, every_frame: Floats) -> tuple[float, float]:
    """Of top-10 accuracy, with the standard error of the paired difference."""
    lost = 100 * ((every_frame <= 10).astype(float) - (default <= 10))
    return lost.mean(), lost.std(ddof=1) / np.sqrt(len(lost))


def main() -> None:
    default, every_frame = ranks(chosen_matcher(parse_options(__doc__)))
    rows = [("default", *measures(default)), ("every frame", *measures(every_frame))]
    report("tracking_accuracy", [f"{len(default)} queries", *MEASURES], rows)
    print(
        "Top-10 points lost: {:.1f} (standard error {:.1f})".format(
            *points_lost(default, every_frame)
        )
    )


if __name__ == "__main__":
    main()
