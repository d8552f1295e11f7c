"""Tracking videos into `.pose` files."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from signdex.errors import InputError, SigndexError
from signdex.formats.pose import write_pose
from signdex.jobs import run_jobs
from signdex.overwriting import check_distinct, check_not_inputs
from signdex.pools import File
from signdex.progress import tracking_progress
from signdex.recordings import RECORDING_SUFFIXES, load_track
from signdex.track import Track
from signdex.tracking import TrackingOptions


@dataclass(frozen=True)
class Exported:
    """What became of one video. `target` is untouched if there is an error."""

    video: Path
    target: Path
    warnings: tuple[str, ...] = ()
    error: InputError | None = None


def pose_targets(videos: Iterable[str | Path], output: str | Path) -> dict[Path, Path]:
    """The file to write for each video: `output` if it ends in .pose, or else `output/<stem>.pose`.

    Raises SigndexError if one result would overwrite another, or an input.
    """
    output = Path(output)
    sources = {os.path.realpath(video): Path(video) for video in videos}
    is_file = output.suffix.lower() == ".pose" and not output.is_dir()
    if is_file and len(sources) > 1:
        raise SigndexError(f"{output} can hold only one video. Name a folder instead.")
    named_as_file = output.exists() or output.suffix.lower() in RECORDING_SUFFIXES
    if named_as_file and not is_file and not output.is_dir():
        raise SigndexError(f"{output} is neither a .pose file nor a folder. Name one of those.")

    targets = {one: output if is_file else output / f"{one.stem}.pose" for one in sources.values()}
    check_distinct(targets.items())
    check_not_inputs(targets.values(), sources)
    return targets


def export_poses(
    targets: Mapping[Path, Path],
    options: TrackingOptions | None = None,
    jobs: int | None = None,
    *,
    cluster: str | None = None,
) -> Iterator[Exported]:
    """Track each video into its file, here or on a cluster, and yield each when it is done."""
    work, files = partial(_track, options=options), list(map(File, targets))
    with closing(run_jobs(work, files, jobs, cluster=cluster)) as outcomes:
        for outcome in outcomes:
            video, track = outcome.input.path, outcome.value
            target = targets[video]
            if track is None:
                yield Exported(video, target, error=outcome.error)
                continue
            try:
                write_pose(track, target)  # Not in a worker, which Ctrl-C ends without tidying up.
            except InputError as error:
                yield Exported(video, target, error=error)
            else:
                yield Exported(video, target, track.warnings)


def _track(video: File, options: TrackingOptions | None) -> Track:
    with tracking_progress() as watch:
        track = load_track(video.path, options, watch=watch)
    if not track.seen.any():
        raise InputError(f"{video.path}: no hand was found. Use a recording that shows the hands.")
    return track
