"""`signdex train`."""

from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import click

from signdex.cli import options, output
from signdex.errors import SigndexError

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command("train")
@click.option(
    "-d", "--dictionary", type=options.FOLDER, metavar="DIR",
    help="Fit to this dictionary, which keeps the result if it beats the shipped encoder.",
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
def command(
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
    """Fit an encoder to labelled signs. Searching works without this."""
    if bool(dictionary) == bool(wlasl) or bool(wlasl) != bool(target):
        raise click.UsageError("Give either -d DIR, or --wlasl FOLDER with -o FILE.")
    if not find_spec("torch"):
        raise SigndexError("training needs PyTorch. Install signdex with its `train` extra.")
    if not (wlasl and target):
        _train_dictionary(dictionary, public, passes, seed)
        return
    if not target.parent.is_dir():
        raise click.UsageError(f"The folder {target.parent} does not exist.")

    from signdex.files import check_new
    from signdex.matching.learned.encoder import save_encoder
    from signdex.training.fitting import fit_encoder
    from signdex.training.recipe import Recipe
    from signdex.training.targets import read_asl_lex
    from signdex.training.wlasl_examples import wlasl_examples

    check_new(target, force)
    recipe = Recipe(seed=seed)
    encoder = fit_encoder(
        wlasl_examples(wlasl, poses, train_rows_only=rows == "train"),
        replace(recipe, passes=passes or recipe.passes),
        traits=read_asl_lex(asl_lex) if asl_lex else None,
    )
    save_encoder(encoder, target)
    output.say(f"Wrote {target}.")


def _train_dictionary(dictionary: Path | None, public: bool, passes: int | None, seed: int) -> None:
    from signdex.training.adoption import train

    report = train(dictionary, public=public, passes=passes, seed=seed)
    signers = ", ".join(report.held_out_signers)
    output.say(f"Tested on {report.queries:,} examples by signers held out of training: {signers}")
    rows = [["", "top-1", "top-5", "top-10", "MRR"]]
    for name, measures in (("shipped", report.shipped), ("trained", report.trained)):
        *rates, reciprocal = measures.values()
        rows.append([name, *(f"{rate:.1%}" for rate in rates), f"{reciprocal:.3f}"])
    output.say_table(rows, right=range(1, 5))
    output.say(
        "The dictionary now uses the trained encoder."
        if report.adopted
        else "The trained encoder is not clearly better, so the dictionary is unchanged."
    )
