"""`signdex track`."""

from pathlib import Path
from typing import Any

import click

from signdex.cli import options, output


@click.command("track")
@options.inputs("videos", "VIDEO...")
@click.option(
    "-o", "--output", "destination", type=click.Path(path_type=Path), required=True,
    metavar="FILE_OR_FOLDER", help="A .pose file, or a folder to hold <stem>.pose for each video.",
)  # fmt: skip
@options.tracker
@options.person
@click.option("--every-frame", is_flag=True, help="Track more frames than matching needs.")
@options.jobs
@options.cluster
def command(
    videos: tuple[str, ...],
    destination: Path,
    jobs: int | None,
    cluster: str | None,
    **tracking: Any,
) -> None:
    """Save the body and hands in videos as .pose files."""
    from signdex.pose_export import export_poses, pose_targets
    from signdex.tracking import TrackingOptions

    with options.checking_usage():
        targets = pose_targets(videos, destination)
    with output.Failures() as failures:
        for exported in export_poses(targets, TrackingOptions(**tracking), jobs, cluster=cluster):
            if exported.error:
                failures.add(exported.video, exported.error)
                continue
            for warning in exported.warnings:
                output.warn(warning, exported.video)
            output.say(str(exported.target))
