"""`signdex rename`."""

from pathlib import Path

import click

from signdex.cli import options, output


@click.command("rename")
@click.argument("gloss")
@click.argument("new_gloss")
@options.own_dictionary
@options.variant
@click.option("--new-variant", metavar="V", help="Change the variant too.")
@click.option("--merge", is_flag=True, help="If the new name is taken, make the two signs one.")
def command(
    gloss: str,
    new_gloss: str,
    dictionary: Path,
    variant: str | None,
    new_variant: str | None,
    merge: bool,
) -> None:
    """Give a sign another gloss. Its id, examples and notes stay."""
    from signdex.dictionary import Dictionary

    opened = Dictionary.open(dictionary)
    old = opened.named(gloss, variant)
    variant = old.variant if new_variant is None else new_variant
    new = opened.rename(old.id, new_gloss, variant, merge=merge)
    output.say(f"{old.label} is now {new.label}.")
