"""Results as DataFrames and in notebooks."""

import subprocess
import sys

import mildm_resources
import numpy as np
import pandas as pd
import pytest

import mildm_core as mildm

MOLECULES = mildm_resources.examples()[0].path.with_name("molecules.csv")


@pytest.fixture(scope="module")
def result():
    return mildm.evaluate(MOLECULES, methods="aMILLDM,MILR", repeats=2, pool_sweep=True)


def test_a_long_frame_is_tested_and_predicted_as_its_file_is(result):
    frame = pd.read_csv(MOLECULES)
    again = mildm.evaluate(frame, result.settings)
    np.testing.assert_allclose(again.row().scores, result.row().scores)
    model = mildm.train(frame, "MILR")
    expected = model.predict(MOLECULES)["score"]
    np.testing.assert_allclose(model.predict(frame[frame.columns[::-1]])["score"], expected)
    names = [feature.name for feature in model.features]
    bags = [rows[names[::-1]] for _, rows in frame.groupby("molecule", sort=False)]
    np.testing.assert_allclose(model.predict(bags)["score"], expected)


def test_the_frames_agree_with_each_other(result):
    predictions = result.predictions_frame().query("method == 'MILR'")
    is_right = predictions.actual == predictions.predicted
    by_fold = is_right.groupby([predictions["repeat"], predictions.fold]).mean()
    np.testing.assert_allclose(result.row("MILR").to_frame().accuracy, by_fold)
    line = result.to_frame().set_index("method").loc["MILR"]
    assert (line.accuracy, line.accuracy_std) == pytest.approx((by_fold.mean(), by_fold.std()))
    assert result.row().pool_sweep.to_frame().value.tolist()[:3] == [1, 2, 3]
    assert mildm.compare(result).to_frame().worse.tolist()[1:] == ["Majority class"] * 2


def test_predictions_are_rows_and_a_frame():
    predictions = mildm.train(MOLECULES, "MILR").predict(MOLECULES)
    assert next(iter(predictions))["bag"] == "mol001" and len(list(predictions)) == 100
    for frame in pd.DataFrame(predictions), predictions.to_frame():
        assert tuple(frame.columns) == predictions.header
        assert frame.score.tolist() == predictions["score"].tolist()


def test_reprs_are_short(result):
    data = mildm.read(MOLECULES)
    model, comparison = mildm.train(data, "aMILLDM"), mildm.compare(result)
    things = data, result, result.row(), comparison, comparison.pairs, model, model.explain(data)
    assert max(len(repr(thing)) for thing in (*things, result.trials[0])) < 300


def test_in_a_notebook_text_stays_text():
    data = mildm.read(MOLECULES)
    data = mildm.Dataset.from_arrays(data.bags, data.labels, name="<b>", ids=["<i>"] * 100)
    assert "&lt;b&gt;" in mildm.evaluate(data, methods="MILMR", repeats=1)._repr_html_()
    page = mildm.train(data, "MILMR").predict(data)._repr_html_()
    assert page.count("&lt;i&gt;") == 20 and "100 rows" in page


def test_the_command_starts_without_pandas():
    code = "import sys; from mildm_core.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", code, "info", MOLECULES]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "numpy" in printed and "pandas" not in printed
