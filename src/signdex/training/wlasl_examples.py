"""WLASL as labelled signs to train on."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from signdex.evaluation.ranking import Labelled
from signdex.formats.lists import read_list
from signdex.formats.pose import read_pose
from signdex.training.wlasl import Clip, load_wlasl, with_signs


def wlasl_examples(folder: Path, poses: Path | None, *, train_rows_only: bool) -> list[Labelled]:
    """The landmark clips and, given `poses`, our own tracker's view of WLASL's videos too."""
    clips = load_wlasl(folder)
    if poses:
        clips = [*clips, *_tracked_videos(folder, poses, clips)]
    return labelled(clip for clip in clips if clip.row["train"] == "1" or not train_rows_only)


def labelled(clips: Iterable[Clip]) -> list[Labelled]:
    """The clips in which a sign is found."""
    return [
        Labelled(clip.row["gloss"], segment, clip.row["variant"], clip.also, clip.row["signer"])
        for clip, segment in with_signs(clips)
    ]


def _tracked_videos(folder: Path, poses: Path, clips: Iterable[Clip]) -> Iterator[Clip]:
    rows = {clip.row["clip"]: clip.row for clip in clips}
    for entry in read_list(folder / "videos.csv"):
        if (path := poses / f"{entry.file.stem}.pose").exists():
            # Without a row its signer could be one of the benchmark's, so it is no training row.
            unlisted = {
                "gloss": entry.gloss,
                "variant": "0",
                "also": "",
                "signer": "",
                "train": "0",
            }
            yield Clip(rows.get(entry.notes.get("clip", ""), unlisted), read_pose(path))
