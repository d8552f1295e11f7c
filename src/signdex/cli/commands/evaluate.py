"""`signdex evaluate`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from signdex.cli import options, output
from signdex.messages import count

if TYPE_CHECKING:
    from signdex.evaluation.report import Evaluation

_LABELS_SHOWN = 10


@click.command("evaluate")
@click.argument("queries", type=click.Path(readable=False, path_type=Path), metavar="LIST")
@options.dictionary
@click.option(
    "--hold-out-signers", is_flag=True,
    help="Use no dictionary: look up each signer's rows among the other signers' rows.",
)  # fmt: skip
@options.method
@options.tracker
@options.person
@options.jobs
@options.as_json
def command(queries: Path, as_json: bool, **choices: Any) -> None:
    """Measure how often the signs of a labelled list are found."""
    from signdex.evaluation.lookup import evaluate

    if choices["hold_out_signers"] and choices["dictionary"]:
        raise click.UsageError("--hold-out-signers makes its own dictionaries. Leave out -d.")
    evaluation = evaluate(queries, **choices)
    with output.Failures() as failures:
        for result in evaluation.results:
            for warning in result.warnings:
                output.warn(warning, result.query)
            if result.error:
                failures.add(None, result.error)
        for remark in (*evaluation.remarks, *_absent_labels(evaluation)):
            output.warn(remark)
        report = evaluation.to_json()
        if as_json:
            output.say_json(report)
        else:
            _show(report, by_signer=choices["hold_out_signers"])


def _absent_labels(evaluation: Evaluation) -> list[str]:
    absent = [result.gloss for result in evaluation.results if result.absent]
    labels = [f'"{label}"' for label in dict.fromkeys(absent)]
    shown = ", ".join(labels[:_LABELS_SHOWN]) + (" and more" if labels[_LABELS_SHOWN:] else "")
    line = (
        f"the dictionary has no sign for {count(len(labels), 'label')}: {shown}. Their rows "
        f"({len(absent):,}) count as misses. Check the spelling and the letter case."
    )
    return [line] if absent else []


def _show(report: dict[str, Any], *, by_signer: bool) -> None:
    parts = [*(report["signers"].items() if by_signer else ()), ("all", report)]
    header = ["signer", "queries", "failed", "absent", "top-1", "top-5", "top-10", "MRR"]
    rows = [
        [name, *(f"{part[key]:,}" for key in header[1:4]),
         *(f"{part[f'top{k}']:.1%}" for k in (1, 5, 10)), f"{part['mrr']:.3f}"]
        for name, part in parts
    ]  # fmt: skip
    _table([header, *rows])
    output.say()
    _table([["k", *report["S"]], ["S(k)", *(f"{rate:.1%}" for rate in report["S"].values())]])
    output.say()
    _table([
        ["s", *(f"{float(rate):.0%}" for rate in report["K"])],
        ["K(s)", *(str(rank or "-") for rank in report["K"].values())],
        ["A(s)", *(f"{rank:.2f}" if rank else "-" for rank in report["A"].values())],
    ])  # fmt: skip


def _table(rows: list[list[str]]) -> None:
    output.say_table(rows, right=range(1, len(rows[0])))
