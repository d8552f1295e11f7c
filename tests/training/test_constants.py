"""The fitted constants, and the record of what each file of weights was fitted to."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

import signdex.data
from signdex.data import DATA, constants_fitted_to, read_constants
from signdex.matching.learned.encoder import SHIPPED, load_encoder, load_weights, shipped_encoder
from signdex.matching.matcher import Calibration, probabilities
from signdex.training import calibration
from signdex.training.__main__ import fit


def test_every_shipped_file_records_what_it_was_fitted_to():
    records = {file.name: constants_fitted_to(file.stem) for file in DATA.glob("*.json")}
    records |= {file.name: load_weights(file)[1]["fitted_to"] for file in DATA.glob("*.npz")}
    assert records["encoder.npz"]["wlasl"] == "all"
    assert records["boundaries.npz"] == {"wlasl": "train", "boston104": "train"}
    assert all(record and "isl" not in record for record in records.values())


def test_an_encoder_without_a_record_still_loads(tmp_path):
    with np.load(SHIPPED) as file:
        stored = dict(file)
    settings = json.loads(str(stored.pop("settings")))
    del settings["fitted_to"]
    np.savez(tmp_path / "own.npz", settings=json.dumps(settings | {"examples": [1]}), **stored)
    encoder = load_encoder(tmp_path / "own.npz")
    assert (encoder.key, encoder.fitted_to) == (shipped_encoder().key, {})


def test_the_calibration_behind_simulated_answers_is_recovered():
    rng, true, searches = np.random.default_rng(0), Calibration(8, 0.3, 0.7), []
    for size in (2, 20):
        similarity = rng.uniform(0, 0.7, (4000, size))
        chances = probabilities(true.evidence(similarity)).cumsum(axis=1)
        answer = (rng.random((len(chances), 1)) > chances).sum(axis=1, keepdims=True)
        searches.append(calibration.Searches(similarity, answer == np.arange(size)))
    found = calibration.most_likely(searches, unlike=0)
    assert (found.sharpness, found.bar, found.crowding) == pytest.approx((8, 0.3, 0.7), rel=0.1)


def test_a_fit_is_saved_with_its_record(tmp_path, monkeypatch):
    fitted = {"shapes": {"sharpness": 2.0, "bar": 0.5}}
    monkeypatch.setattr(signdex.data, "DATA", tmp_path)
    monkeypatch.setattr(calibration, "fit_calibrations", lambda data: fitted)
    assert CliRunner().invoke(fit, ["calibration", str(tmp_path)]).exit_code == 0
    assert read_constants("calibration") == fitted
    assert constants_fitted_to("calibration") == calibration.FITTED_TO
