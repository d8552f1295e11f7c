"""WLASL's videos, split by whether the skin tracker's weights were fitted to them."""

from collections import defaultdict
from pathlib import Path

from benchmarks.common import data, wlasl_clips
from signdex.formats.lists import read_list

FITTED_PER_SIGNER = 5


def wlasl_videos(*, fitted: bool, per_signer: int = FITTED_PER_SIGNER) -> list[Path]:
    """The first few of each signer. Only clips with `train` = 1 are ever fitted to."""
    train = {clip.row["clip"] for clip in wlasl_clips() if clip.row["train"] == "1"}
    used, unused = defaultdict(list), defaultdict(list)
    for entry in read_list(data("wlasl/videos.csv")):
        fits = entry.notes.get("clip") in train and len(used[entry.signer]) < FITTED_PER_SIGNER
        (used if fits else unused)[entry.signer].append(entry.file)
    chosen = used if fitted else unused
    return [video for videos in chosen.values() for video in videos[:per_signer]]
