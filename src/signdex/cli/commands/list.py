"""`signdex list`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from signdex.cli import options, output

if TYPE_CHECKING:
    from signdex.dictionary import Example


@click.command("list")
@click.argument("word", required=False)
@options.dictionary
@click.option("--examples", "by_example", is_flag=True, help="Give a line for each example.")
@click.option("--public/--private", default=None, help="Only what visitors get, or do not get.")
@options.as_json
def command(
    word: str | None, dictionary: Path | None, by_example: bool, public: bool | None, as_json: bool
) -> None:
    """List a dictionary's signs, or those with WORD in one of their words."""
    from signdex.dictionary import Dictionary

    opened = Dictionary.open(dictionary)
    view = opened.public()
    opened = view if public else opened
    signs = opened.find(word) if word else opened.signs()
    rows: list[tuple[object, ...]]
    if by_example:
        places = {sign.id: place for place, sign in enumerate(signs)}
        examples = [example for example in opened.examples_of() if example.sign in places]
        shown = {example.id for example in view.examples_of()}
        examples = [one for one in examples if public in (None, one.id in shown)]
        examples.sort(key=lambda example: places[example.sign])
        records = [_example_record(one) | {"public": one.id in shown} for one in examples]
        header = ("Example", "Sign", "Signer", "Span", "Source")
        rows = [header, *map(_example_row, examples)]
    else:
        shown = {sign.id for sign in view.signs()}
        signs = [sign for sign in signs if public in (None, sign.id in shown)]
        records = [vars(sign) | {"public": sign.id in shown} for sign in signs]
        rows = [("Sign", "Examples", "Also")]
        rows += [(sign.label, sign.examples, ", ".join(sign.also)) for sign in signs]
    if not all(record["public"] for record in records):
        marks = ["Public", *("yes" if record["public"] else "no" for record in records)]
        rows = [(*row[:2], mark, *row[2:]) for row, mark in zip(rows, marks, strict=True)]
    if as_json:
        for record in records:
            output.say_json(record)
    elif records:
        output.say_table(rows, right=[0 if by_example else 1])
    elif public is not None:
        output.note(f"None is {'public' if public else 'private'}.")
    else:
        output.note(f"No sign is filed under {word!r}." if word else "The dictionary is empty.")


def _example_row(example: Example) -> tuple[object, ...]:
    span = "{:.2f}-{:.2f}".format(*example.span) if example.span else ""
    return example.id, example.filing.label, example.filing.signer, span, example.filing.source


def _example_record(example: Example) -> dict[str, Any]:
    filing = example.filing
    start, end = example.span or (None, None)
    return {
        "id": example.id, "sign": example.sign, "gloss": filing.gloss, "variant": filing.variant,
        "signer": filing.signer, "start": start, "end": end, "hands": example.hands,
        "dominant": example.dominant, "video": example.video and str(example.video),
        "source": filing.source, "list_id": filing.list_id, "notes": filing.notes,
    }  # fmt: skip
