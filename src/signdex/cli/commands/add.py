"""`signdex add`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from signdex.cli import options, output
from signdex.messages import count

if TYPE_CHECKING:
    from signdex.adding import Event


@click.command("add")
@click.argument("sources", nargs=-1, type=options.INPUT, metavar="SOURCE...")
@options.own_dictionary
@options.tracker
@options.person
@options.jobs
@click.option("--sync", is_flag=True, help="Also change and withdraw examples, to match SOURCE.")
@click.option("--force", is_flag=True, help="Let --sync withdraw a large part of the examples.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@click.option("--no-video", is_flag=True, help="Store tracks only, and no pixel of any video.")
@click.option("--name", help="What results call this dictionary.  [default: its folder's name]")
@click.option("--language", help="Its sign language, such as NGT.")
@click.option("--credit", help="Who made it, and on what terms.")
def command(sources: tuple[str, ...], dictionary: Path, no_video: bool, **given: Any) -> None:
    """Add signs to a dictionary, which is made if it is new.

    A SOURCE is a video, .pose file or hand-path CSV named by its gloss; a folder of GLOSS.mp4 or
    GLOSS/anything.mp4; or a list with the columns "file" and "gloss". Stop it at any time, and
    run it again to go on.
    """
    from signdex.adding import add
    from signdex.adding.report import CHANGES
    from signdex.dictionary import Dictionary

    about = {key: given.pop(key) for key in ("name", "language", "credit")}
    if not sources and all(value is None for value in about.values()):
        raise click.UsageError("Give a SOURCE: a video, a folder or a list.")
    if given["force"] and not given["sync"]:
        raise click.UsageError("--force goes with --sync.")
    dry_run = given["dry_run"]
    failures = output.Failures()

    def tell(event: Event) -> None:
        if event.kind == "failed":
            failures.add(None, event.text)
        elif event.kind == "warning":
            output.warn(event.text)
        elif event.kind == "note":
            output.note(event.text)
        elif dry_run or given["sync"]:
            output.say(f"{event.kind:<9}  {event.text}")

    with failures:
        target = dictionary if dry_run else Dictionary.create(dictionary, **about)
        report = add(sources, target, keep_video=not no_video, listener=tell, **given)
        counts = report.counts
        tally = [f"{counts[kind]:,} {kind}" for kind in CHANGES if counts[kind] or kind == "added"]
        tally += [f"{report.held:,} held already"] if report.held else []
        tally += [f"{failures.count:,} failed"] if failures.count else []
        if isinstance(target, Dictionary):
            now = target.about()
            size = f"{count(now.signs, 'sign')} and {count(now.examples, 'example')}"
            output.say(f"{', '.join(tally)}. {now.name} has {size}.")
        else:
            output.say(f"Dry run, so nothing was changed: {', '.join(tally)}.")
