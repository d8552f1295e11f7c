"""`signdex track`."""

from pathlib import Path
from typing import Any

import click

from signdex.cli import options, output
from signdex.messages import count


@click.command("track")
@options.inputs("videos", "VIDEO...")
@click.option(
    "-o", "--output", "destination", type=click.Path(path_type=Path), required=True,
    metavar="FILE_OR_FOLDER", help="A .pose file, or a folder to hold <stem>.pose for each video.",
)  # fmt: skip
@options.force
@options.tracker
@options.person
@click.option("--every-frame", is_flag=True, help="Track more frames than matching needs.")
@options.jobs
@options.cluster
def command(
    videos: tuple[str, ...],
    destination: Path,
    force: bool,
    jobs: int | None,
    cluster: str | None,
    **tracking: Any,
) -> None:
    """Save the body and hands in videos as .pose files.

    When writing into a folder, stop it at any time, and run it again to go on.
    """
    from signdex.pose_export import export_poses, pose_targets
    from signdex.tracking import TrackingOptions

    with options.checking_usage():
        targets = pose_targets(videos, destination)
    chosen, kept = TrackingOptions(**tracking), 0
    with output.Failures() as failures:
        for exported in export_poses(targets, chosen, jobs, cluster=cluster, force=force):
            if exported.error:
                failures.add(exported.video, exported.error)
                continue
            for warning in exported.warnings:
                output.warn(warning, exported.video)
            output.say(str(exported.target))
            kept += exported.kept
        if kept:
            output.note(f"Kept {count(kept, 'file')} that this job had made already.")
