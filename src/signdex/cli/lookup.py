"""`signdex search` and `signdex show`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from signdex.cli import options, output
from signdex.errors import InputError, SigndexError

if TYPE_CHECKING:
    from signdex.lookup import Match, SearchResult

MOST_WORDS = 5
MOST_FOR_EACH = 3
"""Matches that are printed for each of several signs."""


@click.command("search")
@options.inputs("queries", "QUERY...")
@options.dictionary
@click.option(
    "--top", type=click.IntRange(min=1), default=10, metavar="N",
    help="How many signs to give.  [default: 10]",
)  # fmt: skip
@options.method
@options.tracker
@options.person
@options.seconds("--start", "The second at which the sign starts.")
@options.seconds("--end", "The second at which it ends.")
@click.option("--hands", type=click.Choice([1, 2]), help="How many hands make the sign.")
@click.option("--dominant", type=click.Choice(["left", "right"]), help="The signer's main hand.")
@click.option(
    "--picture", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE",
    help="Also draw the best matches, as a .gif or a .png.",
)  # fmt: skip
@options.force
@options.jobs
@options.as_json
def search_command(
    queries: tuple[str, ...], picture: Path | None, force: bool, as_json: bool, **given: Any
) -> None:
    """Look up the sign in each QUERY: a video, a .pose file or a hand-path CSV.

    The sign's start, end and hands are found for you, unless you give them.
    """
    from signdex.lookup import Searcher, check_marks
    from signdex.support.writing import check_new, check_not_inputs

    with options.checking_usage():
        check_marks(given["start"], given["end"])
        if picture:
            from signdex.figure.pictures import check_picture_name, write_picture

            check_picture_name(picture)
            check_not_inputs([picture], queries)
            if len(queries) > 1:
                raise SigndexError("--picture draws the matches of one query. Give only one.")
    with output.Failures(queries, as_json=as_json) as failures:
        if picture:
            check_new(picture, force)
        searcher = Searcher(given.pop("dictionary"), given.pop("method"))
        for index, result in enumerate(searcher.search_files(queries, **given)):
            if isinstance(result, InputError):
                failures.add(queries[index], result)
                continue
            for warning in result.warnings:
                output.warn(warning, result.query)
            if as_json:
                output.say_json(result.as_json())
            else:
                _say_result(result, first=index == failures.count)
            failures.succeeded()
            if picture:
                shown = [sign.matches[0] for sign in result.signs] or result.matches
                best = [match.sign for match in shown]
                write_picture(searcher.dictionary, best, picture, force=force)


def _say_result(result: SearchResult, *, first: bool) -> None:
    about = result.dictionary
    where = f"{about.name}, {about.language}" if about.language else about.name
    if not first:
        output.say()
    if not result.signs:
        output.say(f"{result.query}: {_how_signed(result)}")
        output.say(
            f"{'Matches' if result.confident else 'No close match. The nearest'} in {where}:"
        )
        _say_matches(result.matches)
        return
    output.say(f"{result.query}: several signs. The nearest to each in {where}:")
    for number, sign in enumerate(result.signs, start=1):
        verdict = "" if sign.confident else ", no close match"
        output.say(f"Sign {number}: {_how_signed(sign)}{verdict}")
        _say_matches(sign.matches[:MOST_FOR_EACH])


def _how_signed(result: SearchResult) -> str:
    segment = result.segment
    start, end = segment.span
    when = f"{start:.2f} to {end:.2f} s" if segment.track.timed else f"frames {start:g} to {end:g}"
    hands = "{} hand" if segment.hands == 1 else "two hands, {} dominant"
    return f"{when}, {hands.format(segment.dominant)}"


def _say_matches(matches: list[Match]) -> None:
    output.say_table(
        [
            (f"{rank:>3}", f"{match.score:.0%}", match.sign.label, _other_words(match.also))
            for rank, match in enumerate(matches, start=1)
        ],
        right=(0, 1),
    )


def _other_words(words: tuple[str, ...]) -> str:
    shown = [*words[:MOST_WORDS], "..."] if len(words) > MOST_WORDS else words
    return f"also: {', '.join(shown)}" if words else ""


@click.command("show")
@click.argument("words", nargs=-1, required=True, metavar="GLOSS")
@options.dictionary
@click.option(
    "-o", "--output", "destination", type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE", help="A .gif, or a .png for a still.  [default: GLOSS.gif]",
)  # fmt: skip
@options.force
def show_command(
    words: tuple[str, ...], dictionary: Path | None, destination: Path | None, force: bool
) -> None:
    """Write an animation of the signs for a word."""
    from signdex.dictionary import Dictionary
    from signdex.figure.pictures import show

    gloss, opened = " ".join(words), Dictionary.open(dictionary)
    output.say(str(show(gloss, opened, destination, force=force)))
    for sign in opened.called(gloss):
        if sign.links:
            output.note(f"Video of {sign.label}: {sign.links[0]}")
