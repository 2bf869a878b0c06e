"""The metrics' 95% intervals."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from benchmarks.intervals import CASES, coverage, study
from mildm_core import Dataset, evaluate
from mildm_core.catalog.metrics import METRICS, Metric
from mildm_core.model import load_project
from tests.samples import planted, planted_dataset


@pytest.mark.parametrize("repeats", [1, 5])
def test_sixty_perfect_bags_give_wilsons_interval_however_often_they_are_tested(repeats):
    y = np.arange(60) % 2
    data = Dataset.from_arrays(
        list(np.random.default_rng(0).random((60, 3, 2)) + 9 * y[:, None, None]), y
    )
    row = evaluate(data, methods="MILMR", repeats=repeats).row()
    wilson = stats.binomtest(60, 60).proportion_ci(method="wilson")
    assert row.interval("accuracy") == pytest.approx(tuple(wilson))
    assert row.interval("balanced_accuracy") == pytest.approx(tuple(wilson))
    for key in row.trial.metrics:
        low, high = row.interval(key)
        assert 0 <= low <= row.metric(key).mean <= high <= 1
        assert 0.03 < high - low < 0.15


def test_perfect_numbers_leave_doubt():
    row = study(CASES["numbers"], np.random.default_rng(0))
    row = replace(row, predicted=row.trial.actual)
    for key in row.trial.metrics:
        low, high = row.interval(key)
        assert low <= row.metric(key).mean <= high and high - low > 0.01


def test_copies_in_a_group_add_nothing():
    bags, y, _ = planted(30, shift=2)
    test = Dataset.from_arrays(bags, y, groups=np.arange(30))
    copies = Dataset.from_arrays(bags * 5, np.tile(y, 5), groups=np.tile(np.arange(30), 5))
    data = planted_dataset(shift=2, seed=1)
    data = replace(data, groups=tuple(f"other {name}" for name in data.ids))
    once, often = (evaluate(data, methods="MILR", test=each).row() for each in (test, copies))
    for key in once.trial.metrics:
        assert often.interval(key) == pytest.approx(once.interval(key), abs=0.02)


@pytest.mark.parametrize("name", ["groups", "numbers, groups"])
def test_they_hold_the_truth_in_simulation(name):
    for held, width in coverage(CASES[name], 100).values():
        assert held >= 0.88
        assert width < 1.7


def test_a_metric_without_an_interval_of_its_own_gets_the_jackknife(monkeypatch):
    monkeypatch.setitem(METRICS, "right", Metric("Right", "right", METRICS["accuracy"].function))
    row = study(CASES["300 bags"], np.random.default_rng(0))
    assert row.interval("right") == pytest.approx(row.interval("accuracy"), abs=0.03)


def test_a_result_of_format_1_has_intervals_but_no_probabilities():
    result = load_project(Path(__file__).parents[1] / "format-1" / "project.mildmproj").results[0]
    row = result.row()
    assert np.isnan(row.interval("brier")).all() and not len(row.calibration().counts)
    for key in set(result.metrics) - {"brier"}:
        assert row.interval(key).low < row.metric(key).mean <= row.interval(key).high
