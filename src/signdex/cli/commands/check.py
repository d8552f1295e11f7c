"""`signdex check`."""

from pathlib import Path

import click

from signdex.cli import options, output
from signdex.messages import count


@click.command("check")
@options.own_dictionary
@options.as_json
def command(dictionary: Path, as_json: bool) -> None:
    """List the examples that are worth a look.

    Those are a damaged clip or track, hands mostly untracked, an odd span, a sign shown twice, one
    video under two glosses, and an example far from the others of its sign. Nothing is changed.
    """
    from signdex.checking import check
    from signdex.dictionary import Dictionary

    opened = Dictionary.open(dictionary)
    findings = check(opened)
    if as_json:
        for example, kind, detail in findings:
            filing = example.filing
            output.say_json(
                {"example": example.id, "gloss": filing.gloss, "variant": filing.variant,
                 "source": filing.source, "kind": kind, "detail": detail}
            )  # fmt: skip
        return
    if findings:
        rows = [
            (e.id, e.filing.label, e.filing.source, f"{kind}: {why}") for e, kind, why in findings
        ]
        output.say_table([("Example", "Sign", "Source", "Finding"), *rows], right=[0])
    noted = len({finding.example.id for finding in findings})
    output.say(f"Worth a look: {noted:,} of {count(opened.about().examples, 'example')}.")
