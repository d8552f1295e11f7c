"""`signdex remove`."""

from pathlib import Path

import click

from signdex.cli import options, output
from signdex.errors import SigndexError
from signdex.messages import count


@click.command("remove")
@click.argument("glosses", nargs=-1, metavar="[GLOSS]...")
@options.own_dictionary
@options.variant
@options.examples
@options.signer
def command(
    glosses: tuple[str, ...],
    dictionary: Path,
    variant: str | None,
    examples: tuple[int, ...],
    signer: str | None,
) -> None:
    """Erase signs, examples or a signer from a dictionary.

    Their videos, tracks and caches are erased for good. The files that they were added from stay,
    and `signdex add` skips those from now on.
    """
    from signdex.dictionary import Dictionary
    from signdex.dictionary.encoders import noting_encoders

    if bool(glosses) + bool(examples) + bool(signer) != 1:
        raise click.UsageError("Give either GLOSS, or --example, or --signer.")
    if variant is not None and not glosses:
        raise click.UsageError("--variant needs a GLOSS.")
    opened = Dictionary.open(dictionary)
    with output.Failures() as failures:
        signs = []
        for gloss in glosses:
            try:
                signs.append(opened.named(gloss, variant).id)
            except SigndexError as error:
                failures.add(None, error)
        for example in examples:
            if opened.example(example) is None:
                failures.add(None, f"there is no example {example}. {options.SEE_EXAMPLES}")
        with noting_encoders(opened.folder, output.note):
            removal = opened.remove(signs=signs, examples=examples, signer=signer)
        if removal.examples:
            output.say(
                f"Removed {count(removal.examples, 'example')} and {count(removal.signs, 'sign')}."
            )
        elif signer:
            failures.add(None, f"no example has the signer {signer!r}. {options.SEE_EXAMPLES}")
