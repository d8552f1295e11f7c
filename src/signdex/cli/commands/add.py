"""`signdex add`."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from signdex.cli import options, output
from signdex.messages import count

if TYPE_CHECKING:
    from signdex.adding import Event, Kind

UNMATCHED: dict[Kind, str] = {"no video": "row", "no row": "video"}
MOST_UNMATCHED = 50


@click.command("add")
@options.inputs("sources", "SOURCE...", required=False)
@options.own_dictionary
@click.option(
    "--videos", type=options.FOLDER, metavar="DIR",
    help="The folder that holds the videos of a list or an export.",
)  # fmt: skip
@click.option(
    "--tier", "tiers", multiple=True, metavar="TIER[=VIDEO][@left|right]",
    help="Take this tier of an ELAN file, from this video and side of the picture.",
)  # fmt: skip
@options.tracker
@options.person
@options.jobs
@options.cluster
@click.option("--sync", is_flag=True, help="Also change and withdraw examples, to match SOURCE.")
@click.option("--force", is_flag=True, help="Let --sync withdraw a large part of the examples.")
@click.option(
    "--restore", is_flag=True, help="Bring back the recordings of SOURCE that you removed."
)
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@click.option(
    "--video/--no-video", "keep_video", default=None,
    help="Store playable clips, or tracks only.  [default: as before for SOURCE, or else clips]",
)  # fmt: skip
@click.option(
    "--name", "--title", help="What results call this dictionary.  [default: its folder's name]"
)
@click.option("--language", help="Its sign language, such as NGT.")
@click.option("--credit", help="Who made it, and on what terms.")
@click.option(
    "--link", metavar="COLUMN|PATTERN",
    help="Where each sign's own entry is: a column, or such as https://example.org/{id}.",
)  # fmt: skip
def command(sources: tuple[str, ...], dictionary: Path, **given: Any) -> None:
    """Add signs to a dictionary, which is made if it is new.

    A SOURCE is a video, .pose file or hand-path CSV named by its gloss; a folder of GLOSS.mp4 or
    GLOSS/anything.mp4; a list with the columns "file" and "gloss"; Signbank's CSV, WLASL's JSON
    or ASL Citizen's CSV; or an ELAN file. Stop it at any time, and run it again to go on.
    """
    from signdex.adding import add
    from signdex.adding.report import CHANGES
    from signdex.dictionary import Dictionary
    from signdex.dictionary.database import Database
    from signdex.dictionary.links import check_link_form

    about = {key: given.pop(key) for key in ("name", "language", "credit", "link")}
    if not sources and all(value is None for value in about.values()):
        raise click.UsageError("Give a SOURCE: a video, a folder or a list.")
    if given["force"] and not given["sync"]:
        raise click.UsageError("--force goes with --sync.")
    with options.checking_usage():
        check_link_form(about["link"] or "")
    dry_run = given["dry_run"]
    unmatched: Counter[str] = Counter()
    failures = output.Failures()

    def tell(event: Event) -> None:
        if event.kind == "failed":
            failures.add(None, event.text)
        elif event.kind == "warning":
            output.warn(event.text)
        elif event.kind == "note":
            output.note(event.text)
        elif event.kind in UNMATCHED and not dry_run:
            unmatched[event.kind] += 1
            if unmatched[event.kind] <= MOST_UNMATCHED:
                output.say(f"{event.kind:<11}  {event.text}")
            elif unmatched[event.kind] == MOST_UNMATCHED + 1:
                output.say(f"{event.kind:<11}  and more, which --dry-run lists")
        elif dry_run or given["sync"] or event.kind in ("unpublished", "repaired", "skipped"):
            output.say(f"{event.kind:<11}  {event.text}")

    with failures:
        report = add(sources, dictionary, listener=tell, about=about, **given)
        counts = report.counts
        tally = [f"{counts[kind]:,} {kind}" for kind in CHANGES if counts[kind] or kind == "added"]
        tally += [f"{report.held:,} held already"] if report.held else []
        tally += [
            f"{count(counts[k], noun)} with {k}" for k, noun in UNMATCHED.items() if counts[k]
        ]
        tally += [f"{failures.count:,} failed"] if failures.count else []
        if dry_run:
            output.say(f"Dry run, so nothing was changed: {', '.join(tally)}.")
        elif not Database(dictionary).exists():
            output.say(f"{', '.join(tally)}. No dictionary was made.")
        else:
            target = Dictionary.open(dictionary)
            now = target.about()
            size = f"{count(now.signs, 'sign')} and {count(now.examples, 'example')}"
            public = target.public().about()
            if public.examples < now.examples:
                size += f", with {count(public.signs, 'sign')} public"
            output.say(f"{', '.join(tally)}. {now.name} has {size}.")
            if about["link"] and now.signs and not any(sign.links for sign in target.signs()):
                output.warn("no sign gets a link from --link. `signdex publish` lists the columns.")
