"""The benchmarks' command, and its refusal of weights that have seen their test."""

import importlib
import pkgutil
from dataclasses import replace

import pytest
from click.testing import CliRunner

import benchmarks
from benchmarks.__main__ import GROUPS, main
from benchmarks.common import Options, refuse_constants_if_seen
from signdex.errors import SigndexError
from signdex.matching.learned.encoder import SHIPPED, save_encoder, shipped_encoder

ON_WLASL = [
    "look-up wlasl", "look-up stored", "look-up videos", "look-up confidence",
    "look-up reliability", "spotting spliced", "papers figure2", "speed every-frame",
]  # fmt: skip


def encoder_file(folder, fitted_to):
    save_encoder(replace(shipped_encoder(), fitted_to=fitted_to), folder / "encoder.npz")
    return folder / "encoder.npz"


def test_every_benchmark_is_listed_with_a_line_on_it():
    # The peer's script runs in an environment of its own.
    names = {module.name for module in pkgutil.iter_modules(benchmarks.__path__)} - {"holistic"}
    modules = [importlib.import_module(f"benchmarks.{name}") for name in names]
    defined = {one for module in modules for one in getattr(module, "BENCHMARKS", ())}
    assert defined == {one for group in GROUPS.values() for one in group.values()}

    lines = [line.split() for line in CliRunner().invoke(main).output.splitlines()]
    described = [words[0] for words in lines[1:] if len(words) > 3]
    assert described == [name for group in GROUPS.values() for name in group]


@pytest.mark.parametrize("benchmark", ON_WLASL)
def test_an_encoder_that_saw_the_test_or_does_not_say_is_refused(benchmark, tmp_path):
    for file, cause in ((SHIPPED, "has seen the test"), (encoder_file(tmp_path, {}), "not record")):
        result = CliRunner().invoke(main, [*benchmark.split(), "--encoder", str(file)])
        assert result.exit_code == 1
        assert cause in result.output


def test_the_shipped_encoder_never_stands_in_on_wlasl():
    result = CliRunner().invoke(main, ["look-up", "wlasl"])
    assert result.exit_code == 2
    assert "needs --encoder" in result.output


def test_an_encoder_fitted_to_the_training_rows_is_accepted(tmp_path):
    options = Options(encoder_file(tmp_path, {"wlasl": "train", "isl": "all"}))
    assert options.encoder_for("wlasl").key == shipped_encoder().key
    with pytest.raises(SigndexError, match="all of isl"):
        options.encoder_for("isl")


def test_constants_are_refused_as_encoders_are():
    refuse_constants_if_seen("spotting", "wlasl")
    with pytest.raises(SigndexError, match="all of aslearn"):
        refuse_constants_if_seen("spotting", "aslearn")
