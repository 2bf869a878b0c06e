from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.pipeline import make_pipeline

import mildm_core as mildm
from mildm_core import Bags, Cancelled, DataError, Dataset, Settings, SettingsError, evaluate
from mildm_core.evaluation import cost, curves
from mildm_core.evaluation.folds import stratified_splits
from mildm_core.evaluation.metrics import measure
from mildm_core.evaluation.sweep import WIDTHS
from tests.samples import planted, planted_dataset

BAGS, Y, _ = planted(40, shift=2.5)
DATA = Dataset.from_arrays(BAGS, Y)
QUICK = Settings("aMILLDM", folds=4, repeats=1)


@given(st.integers(0, 1000), st.sampled_from([2, 4]))
def test_metrics_and_curves_equal_scikit_learns(seed, classes):
    random = np.random.default_rng(seed)
    actual, units = np.arange(36) % classes, np.arange(36) // 12
    predicted, scores = (
        random.integers(classes, size=36),
        random.integers(5, size=(36, classes)) / 4,
    )
    ours = measure(actual, predicted, scores, units)
    y, guess, score = actual[12:24], predicted[12:24], scores[12:24]
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        y, guess, average="binary" if classes == 2 else "macro", zero_division=0
    )
    aucs = [metrics.roc_auc_score(y == c, score[:, c]) for c in range(classes)]
    assert {key: values[1] for key, values in ours.items()} == pytest.approx(
        {
            "f1": f1,
            "auc": aucs[1] if classes == 2 else np.mean(aucs),
            "balanced_accuracy": metrics.balanced_accuracy_score(y, guess),
            "accuracy": np.mean(y == guess),
            "precision": precision,
            "recall": recall,
            "specificity": np.mean(
                [
                    metrics.recall_score(y != c, guess != c)
                    for c in ([1] if classes == 2 else range(classes))
                ]
            ),
        }
    )
    folds = [(actual[units == unit] == 1, scores[units == unit, 1]) for unit in range(3)]
    for curve, area in (
        (curves.roc, metrics.roc_auc_score),
        (curves.precision_recall, metrics.average_precision_score),
    ):
        x, height, stated = curve(actual == 1, scores[:, 1], units)
        wanted = pytest.approx(np.mean([area(*fold) for fold in folds]), abs=1e-6)
        assert (stated, np.trapezoid(height, x)) == (wanted, wanted)


@pytest.mark.parametrize("standardise", [False, True])
def test_the_experiment_equals_the_public_estimators_fold_by_fold(standardise):
    names = "aMILGDM,pMILGDM,aMILLDM,pMILLDM,MILES,MILMR,pMILIS,aMILIS,MILFM,MILIR"
    result = evaluate(DATA, QUICK, methods=names, seed=7, standardise=standardise)
    assert len(result.rows) == 10
    for row in result.rows:
        scores = []
        for train, test in stratified_splits(Y, 4, 7):
            steps = mildm.Preprocessor(None, standardise), getattr(mildm, row.method)(), mildm.IB1()
            pipeline = make_pipeline(*steps).fit([BAGS[i] for i in train], Y[train])
            scores.append(pipeline.predict_proba([BAGS[i] for i in test]))
        np.testing.assert_allclose(row.scores, np.vstack(scores), atol=1e-9, err_msg=row.name)


@pytest.mark.parametrize("standardise", [False, True])
def test_a_test_bags_values_and_label_reach_nothing_learned(standardise, monkeypatch):
    splits = stratified_splits(Y, 4, 1)
    monkeypatch.setattr("mildm_core.evaluation.folds.stratified_splits", lambda *_: splits)
    victim, bags, y = splits[0].test[0], list(BAGS), Y.copy()
    bags[victim], y[victim] = 1e4 * np.tile(BAGS[victim], (3, 1)), 1 - Y[victim]
    bags[victim][0, 0] = np.nan if standardise else 0
    before, after = (
        evaluate(data, QUICK, methods="all", standardise=standardise)
        for data in (DATA, Dataset.from_arrays(bags, y))
    )
    assert not after.failures
    for old, new in zip(before.rows, after.rows, strict=True):
        np.testing.assert_allclose(new.scores[1:10], old.scores[1:10], atol=1e-7, err_msg=old.name)
        assert not np.array_equal(new.scores[10:], old.scores[10:])


def test_the_number_of_workers_changes_no_bit():
    one, three = (evaluate(DATA, QUICK, methods="all", workers=n) for n in (1, 3))
    assert list(one.predictions()) == list(three.predictions())


@pytest.mark.parametrize(
    ("method", "classifier", "classes", "count"),
    [
        ("aMILGDM", "ib1", 2, 40),
        ("aMILLDM", "ib1", 2, 300),
        ("pMILLDM", "ib1", 3, 45),
        ("aMILIS", "nb", 2, 40),
        ("MILES", "ib1", 2, 40),
        ("MILFM", "ib1", 2, 40),
    ],
)
def test_each_point_of_a_sweep_is_a_run_with_that_setting(method, classifier, classes, count):
    data = planted_dataset(count, classes, shift=2)
    settings = replace(QUICK, methods=method, classifiers=classifier)
    row = evaluate(data, settings, pool_sweep=True, sigma_sweep=True).row()
    assert row.pool_sweep.values[0] == 1
    assert row.sigma_sweep.values.tolist() == WIDTHS.tolist()
    for sweep, option in (row.pool_sweep, "pool_size"), (row.sigma_sweep, "width"):
        for point in 0, 3, -1:
            alone = evaluate(data, settings, options={option: sweep.values[point]}).row()
            for key, means in sweep.means.items():
                assert means[point] == pytest.approx(alone.metric(key).mean), (option, point, key)


def test_a_percentage_split_is_stratified_and_differs_by_repetition():
    trial = evaluate(DATA, holdout=0.3, repeats=2).trials[0]
    assert np.bincount(2 * trial.repeat + trial.actual).tolist() == [6, 6, 6, 6]
    assert set(trial.bag[:12]) != set(trial.bag[12:])


def test_leave_one_out_is_measured_over_all_bags():
    result = evaluate(DATA, leave_one_out=True)
    auc = metrics.roc_auc_score(Y, result.row().scores[:, 1])
    assert result.row().metric("auc") == pytest.approx((auc, 0, 1))
    assert result.baselines[0].metric("accuracy").mean == 0.5


@pytest.mark.parametrize("scheme", [{"folds": 4}, {"holdout": 0.3}, {"leave_one_out": True}])
def test_a_group_stays_on_one_side(scheme):
    groups = np.arange(40) // 5
    trial = evaluate(Dataset.from_arrays(BAGS, Y, groups=groups), repeats=3, **scheme).trials[0]
    for split in np.unique(trial.splits):
        tested = trial.bag[trial.splits == split]
        assert 0 < len(tested) == np.isin(groups, groups[tested]).sum() <= 15


def test_a_split_by_groups_of_one_class_tests_every_class():
    data = Dataset.from_arrays(BAGS, Y, groups=np.arange(40) % 10)
    trial = evaluate(data, holdout=0.2).trials[0]
    assert np.bincount(2 * trial.repeat + trial.actual).tolist() == [4] * 20


def test_a_test_file_is_matched_by_feature_name():
    bags, y, _ = planted(10, seed=3)
    test = Dataset.from_arrays([bag[:, ::-1] for bag in bags], y)
    row = evaluate(DATA, test=replace(test, features=test.features[::-1])).row()
    np.testing.assert_allclose(row.scores, mildm.build().fit(BAGS, Y).predict_proba(bags))
    with pytest.raises(DataError, match="classes that data does not: 2"):
        evaluate(DATA, test=planted_dataset(6, 3))


def test_the_positive_class_is_the_one_chosen():
    row = evaluate(DATA.with_positive("0"), QUICK).row()
    actual, predicted = zip(*(p[6:8] for p in evaluate(DATA, QUICK).predictions()), strict=True)
    recall = metrics.recall_score(actual, predicted, pos_label="0")
    assert row.metric("recall").mean == pytest.approx(recall)


def test_one_failure_is_recorded_while_the_rest_finish(monkeypatch):
    monkeypatch.setattr(mildm.MILES, "_select", lambda *_: 1 / 0)
    one_class = Dataset.from_arrays(BAGS, 0 * Y, name="flat")
    result = evaluate([DATA, one_class], QUICK, methods="MILES,MILMR")
    assert [row.name for row in result.rows] == ["MILMR + ib1"]
    assert list(map(str, result.failures)) == [
        "flat has only one class, 0. Learning needs at least two.",
        "MILES + ib1 failed on data: ZeroDivisionError: division by zero",
    ]


def test_cancelling_keeps_what_has_finished():
    seen, shares = [], []

    def progress(done, message):
        shares.append(done)
        if seen:
            raise Cancelled

    result = evaluate(DATA, methods="MISVM,MILMR", progress=progress, on_result=seen.append)
    assert ([row.method for row in result.rows], result.finished) == (["MILMR"], False)
    assert shares == sorted(shares) and 0 < shares[-1] < 1


def test_what_cannot_fit_in_memory_is_refused(monkeypatch):
    monkeypatch.setattr(cost, "available_memory", lambda: 1000)
    assert "of memory" in mildm.estimate(DATA, QUICK).refusals[0]
    assert "of memory" in evaluate(DATA, QUICK).failures[0].message


def test_warnings():
    same = Dataset.from_arrays([BAGS[0]] * 40, Y)
    result = evaluate(same, QUICK, classifiers="j48")
    assert result.row().notes == ("It predicts only one class, 0.",)
    assert "100.0% of the tests an identical bag" in result.trials[0].notes[0]
    twins = Dataset.from_arrays([bag + 1e-3 * c for bag in BAGS for c in (0, 1)], [0, 1] * 40)
    assert "does not beat" in evaluate(twins, QUICK).row().notes[0]
    assert not evaluate(DATA, QUICK).row().notes


@pytest.mark.parametrize("units", [[1, 1, 1, 1, 1, 9], [1, 1, 1, 40, 30, 35]])
def test_features_in_large_units_are_named_where_that_matters(units):
    def advice(data, **choices):
        return " ".join(evaluate(data, QUICK, **choices).trials[0].notes)

    mixed = Dataset.from_arrays([bag * units for bag in BAGS], Y)
    named = {f.name for f in mixed.features if f.name in advice(mixed, paper=True)}
    assert named == {f.name for f, unit in zip(mixed.features, units, strict=True) if unit > 1}
    assert not advice(mixed) + advice(mixed, methods="MILR", paper=True) + advice(DATA, paper=True)


def test_too_few_bags_for_the_folds():
    trial = evaluate(DATA.subset(range(13))).trials[0]
    assert trial.notes == ("6 folds were used instead of 10, because class 1 has only 6 bags.",)
    assert evaluate(DATA.subset(range(4))).trials[0].scheme == "4-fold cross-validation"
    with pytest.raises(DataError, match="Class 1 of data has only one bag"):
        evaluate(DATA.subset(range(3)))


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"methods": "amildm"}, "Did you mean aMIL"),
        ({"folds": 1}, "folds must be a whole number from 2"),
        ({"holdout": 30}, "such as 0.3"),
        ({"options": {"pool_size": "2.5"}}, "pool_size must be a whole number from 1"),
        ({"options": {"sigma2": "nan"}}, "sigma2 must be a number"),
        ({"options": {"MILES.width": 2}}, "No chosen method"),
    ],
)
def test_bad_settings(choices, message):
    with pytest.raises(SettingsError, match=message):
        Settings(**choices)


@pytest.mark.parametrize(
    ("choices", "names"),
    [
        ({}, ["auto", "aMILLDM + ib1"]),
        ({"standardise": True}, ["auto", "aMILLDM + ib1"]),
        ({"classifiers": "nb"}, ["aMILLDM + nb"]),
        ({"options": {"pool_size": 5}}, ["aMILLDM + ib1"]),
        ({"paper": True}, ["aMILLDM + ib1"]),
        ({"pool_sweep": True}, ["aMILLDM + ib1"]),
    ],
)
def test_one_default_everywhere(choices, names):
    assert [job.name for job in Settings(**choices).jobs()] == names
    if "pool_sweep" not in choices:
        keywords = {key.replace("classifiers", "classifier"): v for key, v in choices.items()}
        assert mildm.train(DATA, **keywords).name == names[0]


def test_a_forecast_for_very_many_bags_fits_in_memory():
    many = Dataset.from_arrays(Bags(np.zeros((100_000, 5)), np.arange(50_001) * 2), [0, 1] * 25_000)
    forecast = mildm.estimate(many, Settings("aMILLDM"))
    assert not forecast.refusals and forecast.memory < 4e9 and "minutes" in str(forecast)
