"""Our estimators among scikit-learn's, and theirs among ours."""

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import mildm_core as mildm
from mildm_core import catalog
from tests.samples import ENTRIES, planted, planted_dataset

BAGS, Y, _ = planted(60)
NEW, NEW_Y, _ = planted(40, seed=1)
NAMES = list("abcdef")


@parametrize_with_checks([entry.build({}) for entry in catalog.classifiers()])
def test_the_row_classifiers_pass_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("held", [list, mildm.Bags.from_arrays])
@pytest.mark.parametrize(
    "outer",
    [
        CalibratedClassifierCV(mildm.MILR(), cv=3),
        CalibratedClassifierCV(mildm.build("aMILLDM"), cv=3, ensemble=False),
        VotingClassifier([("a", mildm.MILR()), ("b", mildm.build("MILES"))], voting="soft"),
        VotingClassifier([("a", mildm.MISVM()), ("b", mildm.build("aMILLDM"))]),
        GridSearchCV(mildm.build("aMILGDM"), {"mapping__pool_size": [2, 9]}, scoring="roc_auc"),
    ],
    ids=lambda outer: type(outer).__name__,
)
def test_bag_estimators_inside_scikit_learns(outer, held):
    words = np.array(["no", "yes"])
    assert outer.fit(held(BAGS), words[Y]).score(held(NEW), words[NEW_Y]) >= 0.9


@pytest.mark.parametrize(
    "theirs", [LogisticRegression(), RidgeClassifier(), KNeighborsClassifier()]
)
def test_their_classifier_behind_a_mapping_answers_as_in_a_pipeline(theirs):
    ours = mildm.MappedClassifier(mildm.aMILLDM(), theirs).fit(BAGS, Y)
    pipeline = make_pipeline(mildm.aMILLDM(), MinMaxScaler(), theirs).fit(BAGS, Y)
    np.testing.assert_array_equal(ours.predict(NEW), pipeline.predict(NEW))
    if hasattr(theirs, "predict_proba"):
        np.testing.assert_allclose(ours.predict_proba(NEW), pipeline.predict_proba(NEW), atol=1e-6)


@pytest.mark.parametrize(("method", "classifier"), ENTRIES)
def test_the_sign_of_the_decision_is_the_prediction(method, classifier):
    model = mildm.build(method, classifier).fit(BAGS, Y)
    np.testing.assert_array_equal(model.decision_function(NEW) > 0, model.predict(NEW))


def test_objects_are_tested_as_their_names_are():
    data = planted_dataset(shift=2)
    named = mildm.evaluate(data, methods="MILR,MILES", options={"ridge": 5, "pool_size": 4})
    given = mildm.evaluate(data, methods=[mildm.MILR(ridge=5), mildm.MILES(4), "MILR"])
    assert [row.name for row in given.rows] == ["MILR(ridge=5)", "MILES(pool_size=4) + ib1", "MILR"]
    for ours, theirs in zip(given.rows, named.rows, strict=False):
        np.testing.assert_array_equal(ours.scores, theirs.scores)
    assert not np.array_equal(given.rows[0].scores, given.rows[2].scores)


def test_their_objects_can_be_tested_reported_and_trained_but_not_saved(tmp_path):
    data = planted_dataset(shift=2)
    pipeline = make_pipeline(mildm.aMILLDM(), MinMaxScaler(), LogisticRegression())
    result = mildm.evaluate(
        data,
        methods=[pipeline, "aMILLDM"],
        classifiers=LogisticRegression(),
        repeats=1,
        pool_sweep=True,
    )
    assert [row.name for row in result.rows] == ["Pipeline", "aMILLDM + LogisticRegression"]
    np.testing.assert_allclose(result.rows[0].scores, result.rows[1].scores, atol=1e-6)
    mildm.write_report(result, tmp_path / "report.html")
    assert "Given from Python as Pipeline" in (tmp_path / "report.html").read_text("utf-8")
    model = mildm.train_row(data, result, result.rows[1])
    assert len(model.explain(data)) == data.bags.n_instances
    with pytest.raises(mildm.DataError, match="A file cannot hold"):
        model.save(tmp_path / "model.mildm")


def test_a_model_of_one_of_our_objects_is_saved(tmp_path):
    mildm.train(planted_dataset(), mildm.aMILGDM(pool_size=3)).save(tmp_path / "m.mildm")
    assert len(mildm.load_model(tmp_path / "m.mildm").pool()) == 3


def frames(bags, columns=NAMES):
    return [pd.DataFrame(bag, columns=NAMES)[columns] for bag in bags]


@pytest.mark.parametrize(
    "model", [mildm.MILR(), make_pipeline(mildm.Preprocessor(), mildm.MILMR(), mildm.IB1())]
)
def test_the_columns_of_data_frames_are_matched_by_name(model):
    expected = model.fit(BAGS, Y).predict_proba(NEW)
    model.fit(frames(BAGS[:9]) + frames(BAGS[9:], NAMES[::-1]), Y)
    assert model.feature_names_in_.tolist() == NAMES
    np.testing.assert_allclose(model.predict_proba(frames(NEW, NAMES[::-1])), expected)
    with pytest.raises(mildm.DataError, match="columns differ in f"):
        model.predict(frames(NEW, NAMES[:-1]))


def test_mapped_columns_have_names():
    summary = mildm.MILMR("minmax").set_output(transform="pandas").fit_transform(frames(BAGS))
    assert summary["max_b"].tolist() == [bag[:, 1].max() for bag in BAGS]
    assert mildm.aMILGDM(2).fit(BAGS, Y).get_feature_names_out().tolist() == ["pool_1", "pool_2"]


def test_numbers_are_not_learned_as_classes():
    amounts = np.random.default_rng(0).normal(size=len(BAGS))
    with pytest.raises(mildm.DataError, match="Use a regressor"):
        mildm.MILR().fit(BAGS, amounts)
    with pytest.raises(mildm.DataError, match="MILR"):
        mildm.evaluate(mildm.Dataset.from_arrays(BAGS, amounts), methods="MILR")
