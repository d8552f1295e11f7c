"""What `signdex publish` and `signdex unpublish` share: all but the direction."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from signdex.cli import options, output
from signdex.errors import SigndexError
from signdex.messages import count

if TYPE_CHECKING:
    from signdex.dictionary import Dictionary, Example


def make_command(name: str, public: bool, about: str) -> click.Command:
    @click.command(name, help=about)
    @click.argument("glosses", nargs=-1, metavar="[GLOSS]...")
    @options.own_dictionary
    @options.variant
    @options.examples
    @options.signer
    @click.option(
        "--source", metavar="NAME", help="Every example from the list, folder or file of this name."
    )
    @click.option(
        "--note", "columns", multiple=True, metavar="COLUMN",
        help='A note column, or "signer" for the signers\' names.',
    )  # fmt: skip
    def command(
        glosses: tuple[str, ...],
        dictionary: Path,
        variant: str | None,
        examples: tuple[int, ...],
        signer: str | None,
        source: str | None,
        columns: tuple[str, ...],
    ) -> None:
        from signdex.dictionary import Dictionary
        from signdex.dictionary.encoders import noting_encoders

        if variant is not None and not glosses:
            raise click.UsageError("--variant needs a GLOSS.")
        opened = Dictionary.open(dictionary)
        if not (glosses or examples or signer or source or columns):
            if not public:
                raise click.UsageError("Give a GLOSS, --example, --signer, --source or --note.")
            _say_columns(opened)
        else:
            signs = [opened.named(gloss, variant).id for gloss in glosses]
            chosen = _chosen(opened, examples, signer, source)
            if public and not examples:
                chosen = _without_refused(chosen)
            ids = [example.id for example in chosen]
            shown = opened.public().examples_of()
            with noting_encoders(opened.folder, output.note):
                opened.set_public(public, signs=signs, examples=ids, columns=columns, signer=signer)
            if public:
                _warn_of_hidden(opened, signs, chosen)
            else:
                _say_twins(opened, [e for e in shown if e.sign not in signs and e.id not in ids])
        _say_totals(opened)

    return command


def _chosen(
    dictionary: Dictionary, ids: tuple[int, ...], signer: str | None, source: str | None
) -> list[Example]:
    from signdex.dictionary.records import signer_key, tidy

    held = dictionary.examples_of() if ids or signer or source else []
    found = {f"the number {number}": [e for e in held if e.id == number] for number in ids}
    if signer:
        found[f"the signer {signer!r}"] = [
            e for e in held if signer_key(e.filing.signer) == signer_key(signer) != ""
        ]
    if source:
        origins, name = dictionary.origins(), tidy(Path(source).name)
        found[f"the source {source!r}"] = [
            e for e in held if name in (origins.get(e.filing.origin), Path(e.filing.source).name)
        ]
    for wanted, examples in found.items():
        if not examples:
            raise SigndexError(f"no example has {wanted}. {options.SEE_EXAMPLES}")
    return [example for examples in found.values() for example in examples]


def _without_refused(examples: list[Example]) -> list[Example]:
    """Publishing many at once must not sweep up those that their own list marks as private."""
    allowed = [one for one in examples if one.filing.flag is not False]
    if refused := len(examples) - len(allowed):
        output.note(f"Left private, as the source says: {count(refused, 'example')}.")
    return allowed


def _warn_of_hidden(dictionary: Dictionary, signs: list[int], examples: list[Example]) -> None:
    """It takes both a public sign and a public example for visitors to get either."""
    view = dictionary.public()
    for sign in dictionary.signs(signs):
        if not view.signs([sign.id]):
            numbers = " or ".join(str(one.id) for one in dictionary.examples_of(sign.id)[:5])
            output.warn(f"{sign.label} has no public example yet. Publish --example {numbers}.")
    for sign in dictionary.signs({example.sign for example in examples}):
        if not sign.public:
            output.warn(f"the sign {sign.label} is private, and so hides its examples.")


def _say_twins(dictionary: Dictionary, others: list[Example]) -> None:
    shown = {example.id for example in dictionary.public().examples_of()}
    for twin in (example for example in others if example.id not in shown):
        output.note(
            f"Example {twin.id}, {twin.filing.label}, is the same footage and is private too."
        )


def _say_columns(dictionary: Dictionary) -> None:
    if columns := dictionary.note_columns():
        rows = [(name, "yes" if public else "no") for name, public in columns.items()]
        output.say_table([("Note column", "Public"), *rows])


def _say_totals(dictionary: Dictionary) -> None:
    whole, shown = dictionary.about(), dictionary.public().about()
    columns = dictionary.note_columns()
    output.say(
        f"Public: {shown.signs:,} of {count(whole.signs, 'sign')}, "
        f"{shown.examples:,} of {count(whole.examples, 'example')}, "
        f"{sum(columns.values())} of {count(len(columns), 'note column')}."
    )
