import csv
from statistics import NormalDist

import numpy as np
import pytest

from signdex.data import DATA
from signdex.tracking.skin.mixtures import BIN_WIDTH, skin_log_ratio, skin_mask


def naive_density(name, colour):
    lines = (DATA / "skin_mixtures.csv").read_text().splitlines()
    rows = [row for row in csv.DictReader(lines) if row["class"] == name]
    density = 0.0
    for row in rows:
        normals = [
            NormalDist(float(row[f"mean_{c}"]), float(row[f"var_{c}"]) ** 0.5) for c in "rgb"
        ]
        density += float(row["weight"]) * np.prod(list(map(NormalDist.pdf, normals, colour)))
    return density / sum(float(row["weight"]) for row in rows)


def test_the_table_holds_the_ratio_of_the_two_mixtures():
    for colour in np.random.default_rng(0).integers(0, 256, (20, 3), np.uint8):
        centre = colour // BIN_WIDTH * BIN_WIDTH + (BIN_WIDTH - 1) / 2
        expected = np.log(naive_density("skin", centre) / naive_density("nonskin", centre))
        assert skin_log_ratio(colour) == pytest.approx(expected, rel=1e-4)


def test_light_and_dark_skin_is_skin_and_other_colours_are_not():
    skin = [(240, 200, 175), (200, 140, 120), (141, 85, 56), (90, 55, 40)]
    other = [(0, 0, 0), (255, 255, 255), (128, 128, 128), (40, 90, 200)]
    assert skin_mask(np.array([skin, other], np.uint8)).tolist() == [[True] * 4, [False] * 4]
