"""Coordinates stay with each instance, and are no features."""

import numpy as np
import pytest

from mildm_core.io import read
from tests.io.helpers import names


def table(saved, first, second, size):
    values = np.random.default_rng(0).random((40, 4)) * [size, size, 1, 1]
    rows = [f"b{at // 4},{at // 4 % 2},{','.join(map(str, row))}" for at, row in enumerate(values)]
    return saved("\n".join([f"bag,class,{first},{second},area,shape", *rows])), values


@pytest.mark.parametrize(
    "pair",
    [
        ("Centroid X µm", "Centroid Y µm"),
        ("centroid-0", "centroid-1"),
        ("AreaShape_Center_X", "AreaShape_BoundingBoxMaximum_Y"),
        ("XMin", "YMax"),
        ("tile_x", "tile_y"),
        ("X", "Y"),
        ("XM", "YM"),
        ("BX", "FeretY"),
    ],
)
def test_positions(saved, pair):
    path, values = table(saved, *pair, size=900)
    data = read(path)
    assert names(data) == ["area", "shape"]
    assert [own.values() for own in data.instance_columns] == values[:, :2].T.tolist()
    assert len(read(path, keep_positions=True).features) == 4


@pytest.mark.parametrize(
    ("pair", "size"),
    [
        (("x", "y"), 2),
        (("spectral_centroid", "force_x"), 900),
        (("centroid distance 1", "x1"), 900),
    ],
)
def test_measurements_with_like_names(saved, pair, size):
    assert len(read(table(saved, *pair, size)[0]).features) == 4
