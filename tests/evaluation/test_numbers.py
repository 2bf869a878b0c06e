"""Experiments on labels that are numbers."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

import mildm_core as mildm
from mildm_core import DataError, Dataset, Settings, SettingsError, catalog, evaluate
from mildm_core.evaluation import estimate, settings_for
from mildm_core.evaluation.folds import value_splits
from mildm_core.evaluation.significance import loss_test
from tests.samples import planted_dataset


def amounts(count=40, seed=0, signal=1.0, unit=1.0, name="amounts", **more):
    random = np.random.default_rng(seed)
    levels = random.normal(size=count)
    bags = [0.3 * random.normal(size=(4, 3)) + [signal * level, 0, 0] for level in levels]
    return Dataset.from_arrays(bags, unit * levels, name=name, task="regression", **more)


def test_figures_are_scikit_learns_over_each_repetition():
    data = amounts()
    result = evaluate(data, methods="MILMR,aMILLDM", repeats=2)
    row, trial = result.row(), result.trials[0]
    assert (row.name, trial.target_kind) == ("MILMR + ridge", "numbers")
    y, guess = trial.actual[trial.repeat == 1], row.predicted[trial.repeat == 1]
    assert row.to_frame().iloc[1].to_dict() == pytest.approx(
        {
            "rmse": metrics.root_mean_squared_error(y, guess),
            "mae": metrics.mean_absolute_error(y, guess),
            "r2": metrics.r2_score(y, guess),
            "spearman": stats.spearmanr(y, guess).statistic,
        }
    )
    first = trial.splits == 0
    trained = np.delete(data.label_values(), trial.bag[first])
    assert result.baselines[0].predicted[first] == pytest.approx(trained.mean())
    assert result.baselines[0].metric("spearman").mean == 0
    assert [each.actual for each in row.outcomes()] == data.label_values().tolist()
    assert result.predictions_frame()["predicted"][:80].tolist() == row.predicted.tolist()
    assert result.to_frame()["r2_low"][0] > 0.8
    assert "RMSE" in repr(result) and "RMSE" in result._repr_html_()
    assert "95% interval" in mildm.summary(result)[0]


@pytest.mark.parametrize("groups", [None, np.arange(40) // 4])
@pytest.mark.parametrize("scheme", [{}, {"holdout": 0.3}, {"leave_one_out": True}, {"test": 1}])
def test_every_scheme(scheme, groups):
    scheme = {"test": amounts(seed=1)} if "test" in scheme else scheme
    result = evaluate(amounts(groups=groups), methods="MILMR", repeats=2, **scheme)
    trial = result.trials[0]
    assert result.row().metric("r2").mean > 0.8
    for key in result.metrics:
        assert mildm.compare(result, metric=key).against_baseline[0].p < 0.2
        assert "training mean" in mildm.summary(result, key)[0]
    if trial.groups is not None:
        assert (np.unique([trial.splits, trial.owners], axis=1, return_counts=True)[1] == 4).all()


def test_each_fold_has_one_of_every_run_of_values():
    values = np.random.default_rng(0).permutation(50)
    splits = value_splits(values, 5, 1)
    assert all(sorted(values[split.test] // 5) == list(range(10)) for split in splits)
    assert set(splits[0].test) != set(value_splits(values, 5, 2)[0].test)


def test_noise_is_not_found_and_units_do_not_matter():
    noise = evaluate(amounts(signal=0), methods="MILMR", repeats=2)
    assert noise.row().interval("r2").low < 0
    assert any("that guess" in text for text in mildm.summary(noise))
    usual, tiny = (
        mildm.compare(evaluate(amounts(unit=unit), methods="aMILLDM,MILMR", repeats=1)).pairs[0]
        for unit in (1, 2.0**-50)
    )
    assert (tiny.better.name, tiny.p) == (usual.better.name, pytest.approx(usual.p, rel=1e-3))


def test_one_split_is_compared_by_a_paired_t_test():
    result = evaluate(amounts(), methods="MILMR,aMILLDM", test=amounts(seed=1))
    first, second = (row.losses("mae") for row in result.rows)
    expected = stats.ttest_rel(first, second).pvalue
    assert loss_test(result.trials[0], first - second) == pytest.approx(expected)


def test_sweeps_equal_separate_runs():
    data, settings = amounts(), Settings("aMILLDM", folds=4, repeats=1)
    row = evaluate(data, settings, pool_sweep=True, sigma_sweep=True).row()
    for sweep, option in (row.pool_sweep, "pool_size"), (row.sigma_sweep, "width"):
        alone = evaluate(data, settings, options={option: sweep.values[3].item()}).row()
        for key, means in sweep.means.items():
            assert means[3] == pytest.approx(alone.metric(key).mean)


def test_defaults_suit_the_data():
    data = amounts()
    usual = settings_for(replace(Settings(), folds=3), data)
    assert (usual.classifiers, usual.compare_by) == ((catalog.DEFAULT_REGRESSOR,), "rmse")
    assert settings_for(usual, data) == usual
    assert settings_for(replace(Settings(), classifiers="ib1"), data).classifiers == ("ib1",)
    assert settings_for(Settings(), planted_dataset()) == Settings(repeats=10)
    everything = settings_for(Settings("all", "all"), data)
    assert everything.methods == tuple(entry.name for entry in catalog.methods("numbers"))
    assert everything.classifiers == tuple(entry.name for entry in catalog.classifiers("numbers"))
    assert estimate(data, Settings()).can_run


def test_what_does_not_suit_is_refused():
    data = amounts()
    for choices, words in (
        ({"methods": "MILR"}, "MILR. Choose from .*MILMR"),
        ({"classifiers": "nb"}, "nb. Choose from .*ridge"),
        ({"compare_by": "auc"}, "AUC. Compare by one of RMSE"),
        ({"sensitivity": 0.9}, "needs two classes"),
        ({"test": Dataset.from_arrays(list(data.bags[:2]), ["a", "b"])}, "must be numbers"),
    ):
        with pytest.raises(DataError, match=words):
            evaluate(data, **choices)
    with pytest.raises(DataError, match="separate runs"):
        evaluate([data, planted_dataset()])
    assert not estimate([data, planted_dataset()], Settings()).can_run
    result = evaluate([data, amounts(seed=1, name="more")], methods="MILMR,aMILLDM", repeats=1)
    assert mildm.rank_methods(result).metric == "rmse"
    with pytest.raises(SettingsError, match="does not suit"):
        mildm.compare(result, metric="auc")
