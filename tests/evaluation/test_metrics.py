"""A new metric needs only a function and an entry."""

import pytest

import mildm_core as mildm
from mildm_core.catalog.metrics import METRICS, Metric
from tests.samples import planted_dataset


def error_rate(found):
    return 1 - found.right.sum(axis=1) / found.truly.sum(axis=1)


def test_a_metric_for_which_lower_is_better(monkeypatch):
    data = [planted_dataset(shift=3, seed=seed, name=f"set {seed}") for seed in (0, 1)]
    result = mildm.evaluate(data, methods="MILMR,MILR,MILWA", repeats=2)
    metric = Metric("Error", "error", f"{__name__}:error_rate", higher_is_better=False)
    monkeypatch.setitem(METRICS, "error", metric)
    by_error, by_accuracy = (mildm.compare(result, metric=key) for key in ("error", "accuracy"))
    assert by_error.ranked == by_accuracy.ranked
    assert by_error.pairs[0].difference == pytest.approx(by_accuracy.pairs[0].difference)
    assert by_error.pairs[0].difference > 0
    ranks = [mildm.rank_methods(result, key).mean_ranks for key in ("error", "accuracy")]
    assert ranks[0] == ranks[1]
