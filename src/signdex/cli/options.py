"""Options that several commands share. Each is a decorator, named as the parameter it gives."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from signdex.cli.output import printable
from signdex.errors import SigndexError
from signdex.methods import DEFAULT_METHOD, METHODS

INPUT = click.Path(readable=False)
"""Checked when its turn comes, so that one bad file does not stop the rest."""
FOLDER = click.Path(file_okay=False, path_type=Path)
SEE_EXAMPLES = "`signdex list --examples` shows them all."

dictionary = click.option(
    "-d", "--dictionary", type=FOLDER, metavar="DIR",
    help="The dictionary's folder.  [default: the built-in ASL dictionary]",
)  # fmt: skip
own_dictionary = click.option(
    "-d", "--dictionary", type=FOLDER, metavar="DIR", required=True, help="The dictionary's folder."
)
method = click.option(
    "--method", type=click.Choice(METHODS), default=DEFAULT_METHOD, show_default=True,
    help="How signs are compared.",
)  # fmt: skip
tracker = click.option(
    "--tracker", type=click.Choice(["neural", "skin"]), default="neural", show_default=True,
    help="How hands are found in a video.",
)  # fmt: skip
person = click.option(
    "--person", type=click.Choice(["left", "right"]),
    help="Follow the person on this side of the picture.  [default: the main signer]",
)  # fmt: skip
jobs = click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N",
    help="How many files to work on at once.  [default: one for each core]",
)  # fmt: skip
variant = click.option("--variant", metavar="V", help="Which variant, where a gloss has several.")
examples = click.option(
    "--example", "examples", type=int, multiple=True, metavar="ID",
    help="One example, by its number in `signdex list --examples`.",
)  # fmt: skip
signer = click.option("--signer", metavar="NAME", help="Every example of this signer.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, one line a result.")


@contextmanager
def checking_usage() -> Iterator[None]:
    """What the library refuses inside this block is wrong usage, with exit status 2."""
    try:
        yield
    except SigndexError as error:
        raise click.UsageError(printable(str(error))) from error
