"""`signdex spot` and `signdex track`."""

from __future__ import annotations

from contextlib import closing
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from signdex.cli import options, output
from signdex.errors import count
from signdex.spotting.methods import DEFAULT_SPOTTING_METHOD, SPOTTING_METHODS

if TYPE_CHECKING:
    from signdex.spotting.results import SpotResult

FILE = click.Path(dir_okay=False, readable=False, path_type=Path)


@click.command("spot")
@options.inputs("queries", "QUERY...")
@options.dictionary
@click.option(
    "-o", "--output", "path", type=options.INPUT, metavar="FILE_OR_FOLDER",
    help="Write an .eaf, .vtt, .csv or .json file, or a folder with a file for each recording.",
)  # fmt: skip
@click.option(
    "--format", type=click.Choice(["eaf", "vtt", "csv", "json"]),
    help="Of the files in a folder.  [default: eaf]",
)  # fmt: skip
@click.option("--into", type=FILE, metavar="EAF", help="Write a copy of this with new tiers.")
@click.option("--hand-tiers", is_flag=True, help="In ELAN, write a tier for each hand.")
@click.option("--vocabulary", is_flag=True, help="In ELAN, offer the dictionary's glosses.")
@options.force
@click.option(
    "--spans", type=FILE, metavar="FILE",
    help="Name the spans in this ELAN file or table, and find no others.",
)  # fmt: skip
@click.option("--tier", "tiers", multiple=True, metavar="NAME", help="The tier that has the spans.")
@click.option("--measures", is_flag=True, help="Give each sign's hands, place, path and speed.")
@click.option("--timeseries", type=FILE, metavar="CSV", help="Write the hands' paths, for ELAN.")
@options.seconds("--start", "Spot from this second on.")
@options.seconds("--end", "Spot up to this second.")
@click.option(
    "--person", type=click.Choice(["left", "right", "all"]),
    help="Follow the person on this side of the picture, or each.  [default: the main signer]",
)  # fmt: skip
@click.option("--sign", metavar="GLOSS", help="List only where this sign occurs.")
@click.option("--like", type=FILE, metavar="CLIP", help="List only where this clip's sign occurs.")
@options.seconds("--like-start", "Where that sign starts, if CLIP is a longer recording.")
@options.seconds("--like-end", "Where it ends.")
@click.option(
    "--min-score", type=float, metavar="P",
    help="The least score of such an occurrence, from 0 to 1.  [default: 0.05]",
)  # fmt: skip
@click.option(
    "--top", type=click.IntRange(min=1), metavar="N", help="Candidates for each sign.  [default: 5]"
)
@click.option(
    "--method", type=click.Choice(SPOTTING_METHODS), default=DEFAULT_SPOTTING_METHOD,
    show_default=True, help="How signs are found. `boundaries` marks spans, and names none.",
)  # fmt: skip
@click.option(
    "--fineness", type=float, metavar="N",
    help="From -5 to 5. Above 0 gives more and shorter spans, and below 0 fewer.  [default: 0]",
)  # fmt: skip
@click.option(
    "--features", type=click.Choice(["full", "paper"]), help="For --method crf.  [default: full]"
)
@click.option("--plot", type=FILE, metavar="PNG", help="Draw the epenthesis paper's H over time.")
@options.tracker
@click.option("--no-cache", is_flag=True, help="Neither keep nor reuse the tracking of videos.")
@options.jobs
@options.cluster
@options.as_json
def spot_command(
    queries: tuple[str, ...], dictionary: Path | None, jobs: int | None, as_json: bool, **given: Any
) -> None:
    """Find the timed signs in continuous signing.

    A QUERY is a video, a .pose file, a hand-path CSV or a folder of them. When writing into a
    folder, stop it at any time, and run it again to go on.
    """
    from signdex.batches import Batch, Output
    from signdex.spotting.settings import SpotSettings

    to_write = Output(**{field.name: given.pop(field.name) for field in fields(Output)})
    given["cache"] = not given.pop("no_cache")
    cluster = given.pop("cluster")
    with options.checking_usage():
        settings = SpotSettings(**{key: value for key, value in given.items() if value is not None})
        batch = Batch(queries, settings, to_write)
    signs = kept = 0
    with (
        output.Failures(batch.queries, as_json=as_json) as failures,
        closing(batch.run(dictionary, jobs, skip_kept=not as_json, cluster=cluster)) as results,
    ):
        for result in results:
            if result.error:
                failures.add(result.query, result.error)
                continue
            failures.succeeded()
            signs, kept = signs + len(result.signs), kept + result.kept
            for warning in result.warnings:
                output.warn(warning, result.query)
            for remark in result.remarks:
                output.warn(remark)
            if as_json:
                output.say_json(result.as_json())
            elif to_write.path is None and settings.measures:
                _say_measures(result)
            elif to_write.path is None:
                _say_signs(result, only_occurrences=settings.finds_one_sign)
            elif result.output and not result.kept:
                output.say(f"{result.output}: {count(len(result.signs), 'sign')}")
        spotted = len(batch.queries) - failures.count
        if kept:
            output.note(f"Kept {count(kept, 'file')} that this job had made already.")
        if to_write.file and spotted and not as_json:
            output.say(f"{to_write.file}: {count(signs, 'sign')}")
        elif settings.finds_one_sign and not to_write.path:
            output.note(f"{count(signs, 'occurrence')} in {count(spotted, 'recording')}.")


def _say_signs(result: SpotResult, *, only_occurrences: bool) -> None:
    for person, spotted in (result.people or {"": result}).items():
        lacking = "" if result.method == "boundaries" else "(no hand was seen)"
        rows = [
            (*sign.span, sign.gloss or ("(fingerspelled)" if sign.spelled else "?"),
             ", ".join(f"{match.sign.label} {match.score:.0%}" for match in sign.candidates)
             or lacking)
            for sign in spotted.signs
        ]  # fmt: skip
        rows += [(*span, "", "(tracking failed)") for span in spotted.untracked]
        if rows or not only_occurrences:
            unit = "" if spotted.timed else " (frame numbers)"
            whose = f" ({person})" if person else ""
            output.say(f"{result.query}{whose}{unit}:{'' if rows else ' no sign was seen.'}")
            rows = sorted(rows) if spotted.untracked else rows
            cells = [(f"{start:8.2f}", f"{end:.2f}", *words) for start, end, *words in rows]
            output.say_table(cells, right=(0, 1))


def _say_measures(result: SpotResult) -> None:
    from signdex.spotting.tokens import TokenMeasures

    for person, spotted in (result.people or {"": result}).items():
        output.say(f"{result.query}{f' ({person})' if person else ''}:")
        rows = [
            [f"{sign.start:.2f}", f"{sign.end:.2f}", sign.gloss or "?",
             *("" if value is None else str(value) for value in sign.measures or ())]
            for sign in spotted.signs
        ]  # fmt: skip
        output.say_table([["start", "end", "gloss", *TokenMeasures._fields], *rows], right=(0, 1))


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
def track_command(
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
