"""Probabilities and cut-offs, which each fold learns from its training bags."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

import mildm_core as mildm
from mildm_core import DataError, Dataset, Settings, evaluate
from mildm_core.distances import cache
from mildm_core.evaluation import cost
from mildm_core.evaluation.fold_work import Batch
from mildm_core.evaluation.plan import make_plan
from tests.samples import planted, planted_dataset


@pytest.mark.parametrize("classes", [2, 3])
def test_brier_score_and_curve_are_scikit_learns(classes):
    data = planted_dataset(60, classes, shift=3)
    row = evaluate(data, methods="aMILLDM", folds=5, repeats=2).row()
    first = row.trial.repeat == 0
    assert np.isnan(row.probabilities[~first]).all()
    y, given = row.trial.actual[first], row.probabilities[first]
    assert row.metric("brier").mean == pytest.approx(metrics.brier_score_loss(y, given))
    observed, predicted = calibration_curve(
        y == classes - 1, given[:, -1], n_bins=10, strategy="uniform"
    )
    curve = row.calibration()
    assert (curve.observed, curve.predicted) == (pytest.approx(observed), pytest.approx(predicted))
    assert curve.counts.sum() == 60


def test_which_folds_are_calibrated(monkeypatch):
    def calibrated(method, repeats=2, **choices):
        row = evaluate(planted_dataset(), methods=method, folds=2, repeats=repeats, **choices).row()
        return np.isfinite(row.by_fold("brier")).sum()

    monkeypatch.setattr(cost, "_UNNOTICED_SECONDS", 0)
    assert calibrated("MILMR") == calibrated("MInD", probabilities=False) == 0
    assert calibrated("MILMR", repeats=10) == 2
    assert calibrated("MInD") == calibrated("MILMR", probabilities=True) == 4
    assert calibrated("MILMR", compare_by="brier") == 4


def test_inner_fits_need_no_new_table(monkeypatch):
    bags, y, _ = planted(60)
    data = Dataset.from_arrays([bag * 2.9 ** np.arange(6) for bag in bags], y)
    tables, real = [], cache.table
    monkeypatch.setattr(cache, "table", lambda root: tables.append(1) or real(root))
    evaluate(data, methods="aMILLDM", repeats=1, probabilities=False)
    plain = len(tables)
    evaluate(data, methods="aMILLDM", repeats=1, probabilities=True)
    assert len(tables) == 2 * plain > 0


@pytest.mark.parametrize("method", ["aMILLDM", "MILR", "MInD", "auto"])
@pytest.mark.parametrize("choices", [{"sensitivity": 0.8}, {}])
def test_a_test_bag_changes_nothing_for_the_others_of_its_fold(method, choices):
    bags, y, _ = planted(shift=3)
    settings = Settings(method, folds=4, repeats=1, **choices)
    plan = make_plan(Dataset.from_arrays(bags, y), settings)
    plan = replace(plan, quickly_calibrated=frozenset(settings.jobs()))
    changed = plan.splits[0].test[0]
    bags[changed], y[changed] = bags[changed] * [9, 1, 3, 1, 1, 1] + 2, 1 - y[changed]
    other = replace(plan, bags=Dataset.from_arrays(bags, y).bags, y=y)
    (before,), (after,) = (Batch(each, settings, settings.jobs()).run(0) for each in (plan, other))
    assert after.probabilities[1:] == pytest.approx(before.probabilities[1:], abs=1e-6)
    assert after.cut == pytest.approx(before.cut, abs=1e-6)


@pytest.mark.parametrize(("asked", "key"), [("sensitivity", "recall"), ("specificity",) * 2])
def test_predictions_follow_each_folds_cut_off(asked, key):
    data = planted_dataset(200, shift=2)
    result = evaluate(data, methods="MILMR", classifiers="nb", repeats=1, **{asked: 0.9})
    row = result.row()
    assert (row.predicted == (row.scores[:, 1] >= row.cuts[row.trial.splits])).all()
    assert row.metric(key).mean == pytest.approx(0.9, abs=0.05)
    assert f"for a {asked} of 90%, it reached a sensitivity of" in mildm.summary(result)[0]
    with pytest.raises(DataError, match="needs two classes"):
        evaluate(planted_dataset(classes=3), **{asked: 0.9})


def test_counts_along_the_roc_curve():
    row = evaluate(planted_dataset(50, shift=2), methods="MILR", repeats=1).row()
    false, true, _ = metrics.roc_curve(row.trial.actual, row.scores[:, 1])
    for rate in 0, 0.2, 1:
        counts, best = row.counts_at(false_positive_rate=rate), true[false <= rate].max()
        assert counts == pytest.approx(
            (best, 1 - rate, 25 * best, 25 - 25 * best, 25 * rate, 25 - 25 * rate)
        )
    for wanted in 0.5, 0.8, 1:
        counts = row.counts_at(sensitivity=wanted)
        assert counts.sensitivity >= wanted
        assert counts.specificity == pytest.approx(1 - false[true >= wanted].min())
