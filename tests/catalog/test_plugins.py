"""The documented example, really installed, beside broken plug-ins."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import mildm_resources
import pytest

from mildm_core import DataError, load_model

MOLECULES = mildm_resources.examples()[0].path.with_name("molecules.arff")


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugins")
    source = shutil.copytree(Path(__file__).parents[2] / "docs/plugin-example", folder / "source")
    flags = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *flags, folder / "site", source], check=True
    )
    broken = folder / "site/broken-1.dist-info"
    broken.mkdir()
    (broken / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (broken / "entry_points.txt").write_text("[mildm.plugins]\nabsent = nowhere:X\nodd = os:sep\n")
    environment = os.environ | {"PYTHONPATH": str(folder / "site")}
    return lambda *arguments: subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True, check=True
    )


def test_it_is_listed_and_broken_ones_are_reported(python):
    listing = python("-m", "mildm_core.cli", "methods")
    assert "Quantile  Replaces each bag" in listing.stdout and "Options: level" in listing.stdout
    assert "plug-in absent was skipped: No module named 'nowhere'" in listing.stderr
    assert "plug-in odd was skipped" in listing.stderr


def test_its_option_reaches_it(python):
    def f1(level):
        flags = ["--method", "quantile", "--option", f"level={level}", "--repeats", "1", "--json"]
        printed = python("-m", "mildm_core.cli", "evaluate", MOLECULES, *flags).stdout
        return json.loads(printed)["results"][0]["f1"]["mean"]

    assert f1(1) != f1(0.5)


def test_its_model_needs_it(python, tmp_path):
    model = tmp_path / "model.mildm"
    python("-m", "mildm_core.cli", "train", MOLECULES, "--method", "quantile", "-o", model)
    python("-m", "mildm_core.cli", "explain", model, MOLECULES, "-o", tmp_path / "e.csv")
    with pytest.raises(DataError, match=r"needs mildm_quantile\.QuantileMapping"):
        load_model(model)
