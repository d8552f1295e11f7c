"""`signdex info`."""

from dataclasses import asdict
from pathlib import Path

import click

from signdex.cli import options, output


@click.command("info")
@options.dictionary
@options.as_json
def command(dictionary: Path | None, as_json: bool) -> None:
    """Give a dictionary's name, language and size."""
    from signdex.dictionary import Dictionary

    about = Dictionary.open(dictionary).about()
    if as_json:
        output.say_json({name: None if v == "" else v for name, v in asdict(about).items()})
        return
    rows = [
        ("Name", about.name),
        ("Language", about.language or "not given"),
        ("Signs", f"{about.signs:,}"),
        ("Examples", f"{about.examples:,}"),
    ]
    output.say_table([*rows, ("Credit", about.credit)] if about.credit else rows)
