"""`python -m signdex.training WHAT DATA` fits constants, and writes them into `signdex.data`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from signdex.cli import output
from signdex.data import DATA, FittedTo, write_constants
from signdex.errors import SigndexError, explain
from signdex.matching.learned import load_encoder
from signdex.training import calibration, dtw, spotting
from signdex.training.datasets import Datasets
from signdex.training.trials import MEASURES, measures

_data = click.argument(
    "data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    callback=lambda _context, _parameter, folder: Datasets(folder),
)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group()
def fit() -> None:
    """Fit some of signdex's constants to the data sets in the folder DATA, and save them.

    The encoder, the boundary model and the built-in dictionary have their own commands:
    `signdex train`, `python -m signdex.training.boundaries` and `python -m signdex.builtin`.
    """


@fit.command("dtw")
@_data
@click.argument("parts", nargs=-1, type=click.Choice(["motion", "hands", "folds"]))
def fit_dtw(data: Datasets, parts: tuple[str, ...]) -> None:
    """The weights of the paper's search. All three parts are fitted if none is named."""
    if not parts or "motion" in parts:
        _save("dtw", dtw.fit_motion(data), dtw.FITTED_TO)
    if not parts or "hands" in parts:
        _save("dtw", dtw.fit_hands(data), dtw.FITTED_TO)
    if not parts or "folds" in parts:
        _save("dtw_folds", dtw.fit_folds(data), dtw.FOLDS_FITTED_TO)


@fit.command("forearm")
@_data
def fit_forearm(data: Datasets) -> None:
    """How the skin tracker tells a hand from a forearm. Needs PyTorch."""
    from signdex.training import forearm

    for _ in range(forearm.ROUNDS):
        _save("forearm", forearm.fit_forearm(data), forearm.FITTED_TO)


@fit.command("spotting")
@_data
@click.option("--encoder", type=_FILE, help="The benchmark's encoder, for the spliced sentences.")
def fit_spotting(data: Datasets, encoder: Path | None) -> None:
    """The weights of a span's gain in spotting. Fit the boundary model first."""
    constants = spotting.fit_constants(data, load_encoder(encoder) if encoder else None)
    _save("spotting", constants, spotting.FITTED_TO)


@fit.command("calibration")
@_data
def fit_calibration(data: Datasets) -> None:
    """The scores of DTW, of paths and of the CRF."""
    _save("calibration", calibration.fit_calibrations(data), calibration.FITTED_TO)


@fit.command("validation")
@_data
@click.option("--encoder", type=_FILE, help="The one that an earlier run left in the cache.")
def validate(data: Datasets, encoder: Path | None) -> None:
    """Measure the encoder's recipe, and fit its scores. Needs PyTorch."""
    from signdex.training import validation

    ranks, constants = validation.validate(data, encoder)
    rows = [[name, f"{len(part):,}", *measures(part)] for name, part in ranks.items()]
    output.say_table([["", "queries", *MEASURES], *rows], right=range(1, 6))
    _save("encoder_calibration", constants, validation.FITTED_TO)


def _save(name: str, values: Mapping[str, Any], fitted_to: FittedTo) -> None:
    write_constants(name, values, fitted_to)
    output.say(f"Wrote {DATA / name}.json.")


if __name__ == "__main__":
    try:
        fit()
    except (SigndexError, OSError) as error:
        raise SystemExit(f"Error: {output.printable(explain(error))}") from error
