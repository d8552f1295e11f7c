"""`signdex spot`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from signdex.cli import options, output
from signdex.errors import InputError
from signdex.spotting.methods import DEFAULT_SPOTTING_METHOD, SPOTTING_METHODS

if TYPE_CHECKING:
    from signdex.spotting.results import SpotResult


@click.command("spot")
@click.argument("queries", nargs=-1, required=True, type=options.INPUT, metavar="QUERY...")
@options.dictionary
@click.option(
    "--method", type=click.Choice(SPOTTING_METHODS), default=DEFAULT_SPOTTING_METHOD,
    show_default=True, help="How signs are found.",
)  # fmt: skip
@options.tracker
@options.person
@options.as_json
def command(queries: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Find the timed signs in each QUERY: a video, a .pose file or a hand-path CSV."""
    from signdex.spotting.transcribing import Transcriber

    with output.Failures(queries, as_json=as_json) as failures:
        transcriber = Transcriber(given["dictionary"], given["method"])
        transcriber.prepare()
        for query in queries:
            try:
                result = transcriber.spot(query, tracker=given["tracker"], person=given["person"])
            except (InputError, OSError) as error:
                failures.add(query, error)
                continue
            for warning in result.warnings:
                output.warn(warning, query)
            if as_json:
                output.say_json(result.as_json())
            else:
                _say_result(result)
            failures.succeeded()


def _say_result(result: SpotResult) -> None:
    output.say(f"{result.query}:")
    output.say_table(
        (
            f"{sign.start:.2f}",
            f"{sign.end:.2f}",
            sign.gloss or "?",
            ", ".join(f"{match.sign.label} {match.score:.0%}" for match in sign.candidates),
        )
        for sign in result.signs
    )
