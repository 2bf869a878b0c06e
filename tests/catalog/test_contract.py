"""What every method and classifier in the catalog must do."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score

from mildm_core import Bags, Cancelled, DataError, catalog, numerics
from mildm_core.estimator import BagClassifier
from mildm_core.progress import reporting_to
from tests.samples import ENTRIES, planted

TRAIN, Y, _ = planted(30, shift=3)
TEST, TEST_Y, _ = planted(16, seed=1, shift=3)
NOISE_LABELS = np.random.default_rng(0).permutation(630) % 2


@pytest.fixture(params=ENTRIES, ids=lambda job: "-".join(filter(None, job)), scope="module")
def model(request):
    return catalog.build(*request.param)


@pytest.fixture(scope="module")
def fitted(model):
    return clone(model).fit(TRAIN, Y)


def assert_unchanged_by(change, model, fitted):
    other = clone(model).fit(list(map(change, TRAIN)), Y).classify(list(map(change, TEST)))
    np.testing.assert_array_equal(other.predicted, fitted.classify(TEST).predicted)
    np.testing.assert_allclose(other.scores, fitted.predict_proba(TEST), atol=1e-4)


def test_a_clone_is_unfitted_and_learns_the_same(model, fitted):
    again = clone(fitted)
    assert repr(again) == repr(model)
    with pytest.raises(NotFittedError):
        again.predict(TEST)
    assert np.array_equal(again.fit(TRAIN, Y).predict_proba(TEST), fitted.predict_proba(TEST))


def test_scores_are_shares_that_agree_with_the_labels(fitted):
    predicted, scores = fitted.classify(TEST)
    assert scores.min() >= 0
    np.testing.assert_allclose(scores.sum(axis=1), 1)
    assert (scores[np.arange(len(TEST)), predicted] >= 0.5 - 1e-9).all()


def test_the_order_of_instances_is_irrelevant(model, fitted):
    assert_unchanged_by(lambda bag: bag[::-1], model, fitted)


@pytest.mark.parametrize("factor", [1000, 0.001])
def test_the_unit_is_irrelevant(model, fitted, factor):
    assert_unchanged_by(lambda bag: bag * factor, model, fitted)


def test_sparse_equals_dense(model):
    def thinned(bags):
        return [bag * (np.abs(bag) > 0.7) for bag in bags]

    expected = clone(model).fit(thinned(TRAIN), Y).predict_proba(thinned(TEST))
    fitted = clone(model).fit(list(map(sparse.csr_array, thinned(TRAIN))), Y)
    for store in sparse.csr_matrix, np.asarray:
        scores = fitted.predict_proba(list(map(store, thinned(TEST))))
        np.testing.assert_allclose(scores, expected, atol=1e-4)


def test_a_score_does_not_depend_on_the_other_test_bags(fitted):
    together = fitted.predict_proba([*TEST, 1000 * TEST[0]])
    alone = np.vstack([fitted.predict_proba([bag]) for bag in TEST[:4]])
    np.testing.assert_allclose(together[:4], alone, atol=1e-7)


def test_text_labels_in_either_alphabetical_order(model, fitted):
    for names in np.array([["no", "yes"], ["inactive", "active"]]):
        predicted = clone(model).fit(TRAIN, names[Y]).predict(TEST)
        assert predicted.tolist() == names[fitted.predict(TEST)].tolist()


def test_one_instance_bags_with_constant_and_duplicated_features(model):
    def bags(seed):
        rows = np.random.default_rng(seed).normal(size=(30, 2)) + 6 * Y[:, None]
        return np.column_stack([rows, rows[:, 0], np.full(30, 0.1)])[:, None, :]

    assert clone(model).fit(bags(0), Y).score(bags(1), Y) >= 0.9


def test_nothing_to_learn_from_is_no_error(model):
    same = [np.ones((2, 3))] * 4
    assert np.isfinite(clone(model).fit(same, [0, 1, 0, 1]).predict_proba(same)).all()


def test_three_classes(model):
    train, y, _ = planted(45, classes=3, shift=12)
    test, test_y, _ = planted(30, classes=3, shift=12, seed=1)
    fitted = clone(model).fit(train, y)
    assert roc_auc_score(test_y, fitted.predict_proba(test), multi_class="ovr") > 0.7
    assert fitted.instance_importance(test).shape == (sum(map(len, test)), 3)


def auc_on_noise(model):
    """Trained and tested on subsets of one root, as in an experiment. The labels are noise."""
    bags, y = Bags.from_arrays(planted(630, seed=2, shift=0)[0]), NOISE_LABELS
    scores = clone(model).fit(bags[:30], y[:30]).predict_proba(bags[30:])[:, 1]
    return roc_auc_score(y[30:], scores)


def test_noise_scores_at_chance(model):
    assert abs(auc_on_noise(model) - 0.5) < 0.08


def test_a_method_that_sees_the_test_labels_fails_the_noise_test():
    class Peeking(BagClassifier):
        def _fit(self, bags, y):
            pass

        def _scores(self, bags):
            return 0.4 + 0.2 * NOISE_LABELS[bags.positions]

    assert auc_on_noise(Peeking()) > 0.58


def depends_on_held_out_bags(model):
    """Whether what is learned changes with bags that share the training bags' root."""
    others = [40 * bag[:, ::-1] + 9 for bag in TEST]
    fits = (clone(model).fit(Bags.from_arrays(TRAIN + held)[:30], Y) for held in (TEST, others))
    return not np.allclose(*(fit.predict_proba(TEST) for fit in fits), atol=1e-6)


def test_held_out_bags_reach_nothing_learned(model):
    assert not depends_on_held_out_bags(model)


def test_a_method_that_scales_by_all_the_bags_fails_that_test():
    class Leaking(BagClassifier):
        def _fit(self, bags, y):
            self.spread_ = bags.root.instances.std()

        def _scores(self, bags):
            return 1 / (1 + np.exp(-bags.means()[:, 1] / self.spread_))

    assert depends_on_held_out_bags(Leaking())


def test_cutting_large_matrices_into_slabs_changes_nothing(model, fitted, monkeypatch):
    expected = fitted.predict_proba(TEST)
    monkeypatch.setattr(numerics, "_SLAB_VALUES", 200)
    np.testing.assert_array_equal(clone(model).fit(TRAIN, Y).predict_proba(TEST), expected)


def test_it_can_be_cancelled(model):
    def cancel(done, message):
        raise Cancelled

    with pytest.raises(Cancelled), reporting_to(cancel):
        clone(model).fit(TRAIN, Y).predict(TEST)


def test_bad_bags_get_a_plain_error(model, fitted):
    with pytest.raises(DataError, match="only one class"):
        clone(model).fit(TRAIN, 0 * Y)
    with pytest.raises(DataError, match="5 features, but training had 6"):
        fitted.predict([np.zeros((2, 5))])
    with pytest.raises(DataError, match="Bag 2 is empty"):
        fitted.predict([TEST[0], np.zeros((0, 6))])


@pytest.mark.parametrize("entry", catalog.methods() + catalog.classifiers(), ids=lambda e: e.name)
def test_the_catalog_states_the_real_defaults(entry):
    defaults = entry.build({}).get_params()
    assert {o.name: o.default for o in entry.options}.items() <= defaults.items()
