"""Tables, plots and reports for labels that are numbers, in any unit."""

import numpy as np
import pytest

import mildm_core as mildm
from mildm_core.reporting import REPORT_SUFFIXES, figures, tables
from mildm_core.reporting.cells import cell_text


def measured_bags(unit):
    random = np.random.default_rng(0)
    bags = [random.normal(size=(3, 4)) for _ in range(30)]
    labels = [unit * (5 + bag[:, 0].mean() + random.normal(0, 0.1)) for bag in bags]
    return mildm.Dataset.from_arrays(bags, labels, task="regression")


@pytest.fixture(scope="module", params=[1e-6, 1e6])
def result(request):
    return mildm.evaluate(measured_bags(request.param), folds=3, repeats=2, pool_sweep=True)


def test_errors_keep_three_digits(result):
    (table,) = tables.results_tables(result)
    assert table.header == ["Method", "RMSE", "MAE", "R²", "Spearman's ρ"]
    mean, low, _, high = (word.strip("()") for word in cell_text(table.rows[0][1]).split())
    shown = [float(text.replace(",", "")) for text in (mean, low, high)]
    row = result.rows[0]
    assert shown == pytest.approx([row.metric("rmse").mean, *row.interval("rmse")], rel=0.005)


def test_each_bag_is_a_dot(result):
    row = result.rows[0]
    actual, predicted = np.array([(bag.actual, bag.predicted) for bag in row.outcomes()]).T
    (dots,) = figures.predicted_figure(row).axes[0].lines
    np.testing.assert_allclose(dots.get_data(), [actual, predicted])
    (dots,) = figures.residuals_figure(row).axes[0].lines
    np.testing.assert_allclose(dots.get_data(), [predicted, actual - predicted])


def test_axes_hold_their_data_at_its_own_scale(result):
    drawn = (
        figures.comparison_figure(result.rows, result.baselines[0]),
        figures.max_average_figure(result.rows),
        figures.pool_size_figure(result.rows),
    )
    for figure, side in zip(drawn, "xxy", strict=True):
        axes = figure.axes[0]
        low, high = getattr(axes, f"get_{side}lim")()
        values = np.concatenate([getattr(line, f"get_{side}data")() for line in axes.lines])
        assert low < values.min() <= values.max() < high < 10 * values.max()


def test_calibration_is_the_rows_own(usual):
    (line,) = figures.calibration_figure(usual.rows[:1]).axes[0].lines
    np.testing.assert_allclose(line.get_data(), usual.rows[0].calibration(bins=3)[:2])


def test_a_report_of_numbers_has_no_part_for_classes(result, tmp_path):
    for suffix in REPORT_SUFFIXES:
        mildm.write_report(result, tmp_path / f"report{suffix}")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Bags with the largest errors" in page
    assert "Against the training mean" in page
    assert not any(words in page for words in ("Confusion", "ROC curve", "ajority class"))
