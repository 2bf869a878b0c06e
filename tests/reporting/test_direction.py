"""Tables and plots follow a metric for which lower is better."""

import pytest

import mildm_core as mildm
from mildm_core.catalog.metrics import METRICS, Metric
from mildm_core.evaluation.metrics import accuracy
from mildm_core.reporting import figures, tables
from tests.reporting.samples import made_up


def error_rate(predicted):
    return 1 - accuracy(predicted)


@pytest.fixture
def result(monkeypatch):
    error = Metric("Error", "error", f"{__name__}:error_rate", higher_is_better=False)
    monkeypatch.setitem(METRICS, "error", error)
    data = made_up(["no", "yes"])
    return mildm.evaluate(data, methods="aMILLDM,pMILGDM", folds=4, repeats=1, pool_sweep=True)


def test_captions_say_which_way_is_better(result):
    assert tables.overview_table(result, "error").caption.endswith("Lower is better.")
    assert tables.overview_table(result, "auc").caption.endswith("Higher is better.")
    caption = tables.results_table(result).caption
    assert "Lower is better for Brier score and error, and higher for the rest." in caption


def test_the_best_point_of_a_sweep_is_the_lowest(result):
    rows = result.rows[:1]
    errors = rows[0].pool_sweep.means["error"]
    assert errors.min() < errors.max()
    lowest = pytest.approx(errors.min())
    assert tables.sweep_table(rows, "pool", "error").to_frame()["Best (optimistic)"][0] == lowest
    rings = figures.pool_size_figure(rows, metric="error").axes[0].collections[0]
    assert rings.get_offsets()[0, 1] == lowest
    _, best = figures.max_average_figure(rows, metrics=["error"]).axes[0].lines
    assert best.get_label().endswith("minimum (optimistic)")
    assert best.get_xdata()[0] == lowest


def test_the_method_with_the_least_error_is_drawn_first(result):
    figure = figures.comparison_figure(result.rows, result.baselines[0], metric="error")
    first, second = (dot.get_xdata()[0] for dot in figure.axes[0].lines)
    assert first < second
