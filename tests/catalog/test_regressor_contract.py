"""What every method and regressor that the catalog offers for numbers must do."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.metrics import r2_score

from mildm_core import (
    Bags,
    Cancelled,
    DataError,
    Dataset,
    SettingsError,
    catalog,
    load_model,
    train,
)
from mildm_core.progress import reporting_to
from tests.samples import graded

JOBS = [(entry.name, None) for entry in catalog.methods("numbers")]
JOBS += [("aMILLDM", entry.name) for entry in catalog.classifiers("numbers")]
TRAIN, Y, _ = graded(60)
TEST, TEST_Y, KEYS = graded(30, seed=1)


@pytest.fixture(params=JOBS, ids=lambda job: "-".join(filter(None, job)), scope="module")
def job(request):
    return request.param


@pytest.fixture(scope="module")
def model(job):
    return catalog.build(*job, target="numbers")


@pytest.fixture(scope="module")
def predicted(model):
    return clone(model).fit(TRAIN, Y).predict(TEST)


def test_it_learns(model, predicted):
    assert is_regressor(model) and r2_score(TEST_Y, predicted) > 0.3
    with pytest.raises(NotFittedError):
        clone(model).predict(TEST)


@pytest.mark.parametrize(
    "change", [lambda bag: bag[::-1], lambda bag: bag * 1e6, sparse.csr_array], ids=range(3)
)
def test_order_unit_and_sparseness_are_irrelevant(model, predicted, change):
    other = clone(model).fit(list(map(change, TRAIN)), Y).predict(list(map(change, TEST)))
    np.testing.assert_allclose(other, predicted, atol=0.05 * Y.std())


def test_the_labels_unit_is_irrelevant(model, predicted):
    other = clone(model).fit(TRAIN, 1e6 + Y / 1000).predict(TEST)
    np.testing.assert_allclose((other - 1e6) * 1000, predicted, atol=0.01 * Y.std())


def test_a_prediction_does_not_depend_on_other_test_bags(model, predicted):
    bags = Bags.from_arrays([*TRAIN, *(100 * bag for bag in TEST)])
    fitted = clone(model).fit(bags[: len(TRAIN)], Y)
    np.testing.assert_allclose(fitted.predict(TEST[:3]), predicted[:3], atol=1e-3)


def test_noise_is_not_learned(model):
    random = np.random.default_rng(0)
    bags, y = random.normal(size=(400, 4, 5)), random.normal(size=400)
    assert r2_score(y[80:], clone(model).fit(bags[:80], y[:80]).predict(bags[80:])) < 0.03


def test_the_instance_that_sets_a_high_number_is_the_most_important(model):
    fitted, high = clone(model).fit(TRAIN, Y), np.argsort(TEST_Y)[-10:]
    assert np.mean([fitted.instance_importance([TEST[i]]).argmax() == KEYS[i] for i in high]) >= 0.7


@pytest.mark.parametrize("count", [2, 3, 7])
def test_few_bags_and_constant_features_are_no_error(model, count):
    for bags in TRAIN[:count], np.ones((count, 2, 6)):
        assert np.isfinite(clone(model).fit(bags, Y[:count]).predict(TEST)).all()


@pytest.mark.parametrize("y", [[1.0] * 60, [np.nan, *Y[1:]], ["high"] * 60, Y[1:]], ids=range(4))
def test_bad_labels_get_a_plain_error(model, y):
    with pytest.raises(DataError):
        clone(model).fit(TRAIN, y)


def test_it_can_be_cancelled(model):
    def cancel(*_):
        raise Cancelled

    with pytest.raises(Cancelled), reporting_to(cancel):
        clone(model).fit(TRAIN, Y)


def test_a_saved_model_predicts_alike(job, predicted, tmp_path):
    train(Dataset.from_arrays(TRAIN, Y), *job).save(tmp_path / "numbers.mildm")
    answers = load_model(tmp_path / "numbers.mildm").predict(TEST, force=True)
    assert answers.header == ("bag", "predicted", "low", "high", "doubt")
    np.testing.assert_allclose(answers["predicted"], predicted, atol=1e-3)


def test_a_method_of_classes_is_refused():
    with pytest.raises(SettingsError, match="MISVM cannot learn"):
        catalog.build("MISVM", target="numbers")
