"""`signdex show`."""

from pathlib import Path

import click

from signdex.cli import options, output


@click.command("show")
@click.argument("words", nargs=-1, required=True, metavar="GLOSS")
@options.dictionary
@click.option(
    "-o", "--output", "destination", type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE", help="A .gif, or a .png for a still.  [default: GLOSS.gif]",
)  # fmt: skip
@options.force
def command(
    words: tuple[str, ...], dictionary: Path | None, destination: Path | None, force: bool
) -> None:
    """Write an animation of the signs filed under a word."""
    from signdex.dictionary import Dictionary
    from signdex.figure.showing import show

    gloss, opened = " ".join(words), Dictionary.open(dictionary)
    output.say(str(show(gloss, opened, destination, force=force)))
    for sign in opened.called(gloss):
        if sign.links:
            output.note(f"Video of {sign.label}: {sign.links[0]}")
