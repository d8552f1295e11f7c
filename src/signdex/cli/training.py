"""`signdex train` and `signdex evaluate`."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from signdex.cli import options, output
from signdex.errors import SigndexError, count
from signdex.matching.methods import METHODS
from signdex.spotting.methods import SPOTTING_METHODS

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_LABELS_SHOWN = 10
_SPOTTING_MEASURES = {
    "top1": "first candidate",
    "spotting_rate": "spotting rate",
    "precision": "precision",
    "in_candidates": "among the candidates",
    "word_error_rate": "word error rate",
    "exact": "passages read exactly",
    "segment_f1": "segment F1",
}


@click.command("train")
@click.option(
    "-d", "--dictionary", type=options.FOLDER, metavar="DIR",
    help="Fit to this dictionary, which keeps each model that beats the shipped one.",
)  # fmt: skip
@click.option(
    "--public", is_flag=True, help="With -d: fit the visitors' encoder, on public examples only."
)
@click.option(
    "--wlasl", type=_FOLDER, help="Fit a new encoder to this folder's clips.csv and hands.npz."
)
@click.option(
    "--rows", type=click.Choice(["train", "all"]), default="train", show_default=True,
    help="With --wlasl: the benchmark's training rows, or every row, as for a release.",
)  # fmt: skip
@click.option(
    "--poses", type=_FOLDER, help="With --wlasl: what `signdex track` wrote from its videos."
)
@click.option(
    "--asl-lex", type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="With --wlasl: ASL-LEX's table, for side targets such as handshape.",
)  # fmt: skip
@click.option(
    "-o", "--output", "target", type=click.Path(dir_okay=False, path_type=Path),
    help="With --wlasl: the encoder's file.",
)  # fmt: skip
@options.force
@click.option(
    "--passes",
    type=click.IntRange(min=1),
    metavar="N",
    help="How often to draw each example.  [default: 40, or 90 with --wlasl]",
)
@click.option("--seed", type=click.IntRange(0, 2**32), default=0, metavar="N")
def train_command(
    dictionary: Path | None,
    public: bool,
    wlasl: Path | None,
    rows: str,
    poses: Path | None,
    asl_lex: Path | None,
    target: Path | None,
    force: bool,
    passes: int | None,
    seed: int,
) -> None:
    """Fit an encoder to labelled signs. Searching and spotting work without this.

    For a dictionary that was cut from annotated sentences, it also fits the boundary model.
    """
    if bool(dictionary) == bool(wlasl) or bool(wlasl) != bool(target):
        raise click.UsageError("Give either -d DIR, or --wlasl FOLDER with -o FILE.")
    if not find_spec("torch"):
        raise SigndexError("training needs PyTorch. Install signdex with its `train` extra.")
    if not (wlasl and target):
        _train_dictionary(dictionary, public, passes, seed)
        return
    if not target.parent.is_dir():
        raise click.UsageError(f"The folder {target.parent} does not exist.")

    from signdex.matching.learned.encoder import save_encoder
    from signdex.support.writing import check_new
    from signdex.training.corpus import read_asl_lex
    from signdex.training.encoder import fit_encoder
    from signdex.training.recipe import Recipe
    from signdex.training.wlasl import wlasl_examples

    check_new(target, force)
    recipe = Recipe(seed=seed)
    encoder = fit_encoder(
        wlasl_examples(wlasl, poses, train_rows_only=rows == "train"),
        replace(recipe, passes=passes or recipe.passes),
        {"wlasl": rows} | ({"asllex": "all"} if asl_lex else {}),
        phonology=read_asl_lex(asl_lex) if asl_lex else None,
    )
    save_encoder(encoder, target)
    output.say(f"Wrote {target}.")


def _train_dictionary(dictionary: Path | None, public: bool, passes: int | None, seed: int) -> None:
    from signdex.training.own_models import train

    report = train(dictionary, public=public, passes=passes, seed=seed)
    if spans := report.boundaries:
        output.say(
            f"Boundaries, tested on {count(spans.signs, 'sign')} in "
            f"{count(spans.held_out_recordings, 'recording')} held out of training: "
            f"segment F1 {spans.shipped:.2f} shipped, {spans.trained:.2f} trained."
        )
        output.say(_verdict("boundary model", adopted=spans.adopted))
    if not report.queries:
        output.say("No encoder was trained, since too few signs have joints from several signers.")
        return
    signers = ", ".join(report.held_out_signers)
    output.say(f"Tested on {report.queries:,} examples by signers held out of training: {signers}")
    rows = [["", "top-1", "top-5", "top-10", "MRR"]]
    for name, measures in (("shipped", report.shipped), ("trained", report.trained)):
        *rates, reciprocal = measures.values()
        rows.append([name, *(f"{rate:.1%}" for rate in rates), f"{reciprocal:.3f}"])
    output.say_table(rows, right=range(1, 5))
    output.say(_verdict("encoder", adopted=report.adopted))


def _verdict(model: str, *, adopted: bool) -> str:
    if adopted:
        return f"The dictionary now uses the trained {model}."
    return f"The trained {model} is not clearly better, so that model is unchanged."


@click.command("evaluate")
@options.inputs("queries", "LIST_OR_EAF...")
@options.dictionary
@options.tiers
@options.leave_out
@options.fold
@click.option(
    "--given-spans", is_flag=True, help="Measure `spot --spans`: name the annotated spans."
)
@click.option(
    "--hold-out-signers", is_flag=True,
    help="Use no dictionary: look up each signer's rows among the other signers' rows.",
)  # fmt: skip
@click.option(
    "--method", type=click.Choice((*METHODS, *SPOTTING_METHODS)),
    help="learned and dtw look up each row, and spans and crf spot each recording.  "
    "[default: spans for ELAN files or rows with several glosses, and otherwise learned]",
)  # fmt: skip
@click.option("--unordered", is_flag=True, help="In spotting, ignore the order of the glosses.")
@options.tracker
@options.person
@click.option("--no-cache", is_flag=True, help="In spotting, neither keep nor reuse tracking.")
@options.jobs
@options.as_json
def evaluate_command(
    queries: tuple[str, ...], as_json: bool, unordered: bool, no_cache: bool, **choices: Any
) -> None:
    """Measure how often the signs of a labelled list, or of ELAN files, are found."""
    from signdex.evaluation import evaluate
    from signdex.evaluation.lookup import Evaluation

    if choices["hold_out_signers"] and choices["dictionary"]:
        raise click.UsageError("--hold-out-signers makes its own dictionaries. Leave out -d.")
    if choices["hold_out_signers"] and choices["method"] in SPOTTING_METHODS:
        raise click.UsageError("--hold-out-signers goes with --method learned or dtw.")
    evaluation = evaluate(queries, ordered=not unordered, cache=not no_cache, **choices)
    with output.Failures() as failures:
        for result in evaluation.results:
            for warning in result.warnings:
                output.warn(warning, result.query)
            if result.error:
                failures.add(None, result.error)
        for remark in (*evaluation.remarks, *_absent_labels(evaluation.absent)):
            output.warn(remark)
        report = evaluation.to_json()
        if as_json:
            output.say_json(report)
        elif isinstance(evaluation, Evaluation):
            _show(report, by_signer=choices["hold_out_signers"])
        else:
            _show_spotting(report)


def _absent_labels(absent: Sequence[str]) -> list[str]:
    labels = [f'"{label}"' for label in dict.fromkeys(absent)]
    shown = ", ".join(labels[:_LABELS_SHOWN]) + (" and more" if labels[_LABELS_SHOWN:] else "")
    line = (
        f"the dictionary has no sign for {count(len(labels), 'label')}: {shown}. Their signs "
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


def _show_spotting(report: dict[str, Any]) -> None:
    rows = [[key, f"{report[key]:,}"] for key in ("passages", "signs", "failed", "absent")]
    shown = [(key, name) for key, name in _SPOTTING_MEASURES.items() if key in report]
    _table(rows + [[name, f"{report[key]:.1%}"] for key, name in shown])


def _table(rows: list[list[str]]) -> None:
    output.say_table(rows, right=range(1, len(rows[0])))
