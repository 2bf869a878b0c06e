"""The multi-instance learners, against Weka's accuracy and planted concepts."""

import csv

import numpy as np
import pytest
from scipy import optimize, sparse
from scipy.special import expit
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from mildm_core.bags import Bags
from mildm_core.classifiers.bayes import NaiveBayes
from mildm_core.classifiers.c45 import C45
from mildm_core.classifiers.svm import LinearSVM
from mildm_core.evaluation.folds import stratified_splits
from mildm_core.io import read
from mildm_core.learners.citation_knn import CitationKNN
from mildm_core.learners.emdd import MIEMDD, Concept, Posterior
from mildm_core.learners.miboost import MIBoost
from mildm_core.learners.milr import MILR, noisy_or
from mildm_core.learners.mismo import MISMO
from mildm_core.learners.misvm import MISVM
from mildm_core.learners.threshold import best_threshold
from mildm_core.learners.wrapper import MILWA
from mildm_core.progress import collecting_notes, reporting_to
from mildm_core.support.errors import Cancelled, SettingsError
from mildm_core.support.parallel import one_blas_thread

WITNESS_LEARNERS = [MISVM(), MILR(), MIEMDD()]
WRAPPERS = [MILWA(classifier) for classifier in (None, NaiveBayes(), LinearSVM(), C45())]
BAG_COMPARERS = [CitationKNN(), MISMO()]
each_learner = pytest.mark.parametrize(
    "model", [*WITNESS_LEARNERS, MIBoost(), *WRAPPERS, *BAG_COMPARERS], ids=repr
)


def planted(count=60, seed=0, classes=2):
    """Bags of 1 to 5 instances. In class c > 0, the first instance is far out along feature c."""
    random = np.random.default_rng(seed)
    y = np.arange(count) % classes
    bags = [random.normal(size=(random.integers(1, 6), 5)).round(1) for _ in y]
    for bag, label in zip(bags, y, strict=True):
        bag[0, label] += 6 * (label > 0)
    return bags, y


@pytest.mark.parametrize(
    ("model", "method"),
    [
        (MISVM(), "MISVM"),
        (MILR(), "MILR"),
        (MIEMDD(), "MIEMDD"),
        (MIBoost(), "MIBoost+DecisionStump"),
        (MILWA(), "MIWrapper+IB1"),
    ],
)
def test_accuracy_is_within_two_points_of_weka(shared, model, method):
    leads = leads_over_weka(shared, model, method)
    assert len(leads) >= 2
    assert np.mean(leads) >= -2


@pytest.mark.parametrize("model", BAG_COMPARERS, ids=repr)
def test_accuracy_is_within_two_points_of_weka_on_every_set(shared, model):
    leads = leads_over_weka(shared, model, type(model).__name__)
    assert len(leads) == 3
    assert min(leads) >= -2


def leads_over_weka(shared, model, method):
    """On each set, the percentage of bags right less Weka's, on the same folds."""
    with (shared / "expected/weka_learners.csv").open() as file:
        weka = {
            row["dataset"]: float(row["accuracy_pct"])
            for row in csv.DictReader(file)
            if (row["method"], row["status"]) == (method, "ok") and row["dataset"] != "eastwest"
        }
    leads = []
    for name, accuracy in weka.items():
        data = read(shared / f"data/benchmarks/{name}.arff")
        bags, y = data.bags, np.array(data.labels)
        with one_blas_thread():
            right = sum(
                (clone(model).fit(bags[train], y[train]).predict(bags[test]) == y[test]).sum()
                for train, test in stratified_splits(data.labels, 10, 1)
            )
        leads.append(100 * right / len(y) - accuracy)
    return leads


# CitationKNN is left out: a bag's closest pair is as often two ordinary instances as planted ones.
@pytest.mark.parametrize("model", [*WITNESS_LEARNERS, MIBoost(), *WRAPPERS, MISMO()], ids=repr)
def test_ranks_new_bags_by_a_planted_concept(model):
    new, truth = planted(seed=1)
    scores = clone(model).fit(*planted()).predict_proba(new)[:, 1]
    assert roc_auc_score(truth, scores) > 0.75


@pytest.mark.parametrize("model", WITNESS_LEARNERS, ids=repr)
def test_the_planted_instance_is_the_most_important(model):
    bags, y = planted()
    positive = Bags.from_arrays(bags)[y == 1]
    importance = clone(model).fit(bags, y).instance_importance(positive)[:, 1]
    assert all(part.argmax() == 0 for part in np.split(importance, positive.offsets[1:-1]))


@each_learner
@pytest.mark.parametrize("classes", [2, 3])
def test_storage_units_and_instance_order_change_no_score(model, classes):
    bags, y = planted(classes=classes)
    # A constant feature, a repeated one, one that is never zero, and a repeated instance.
    bags = [np.column_stack([b, np.ones(len(b)), b[:, 1], b[:, 4] + 50]) for b in bags]
    bags = [np.vstack([bag, bag[-1]]) for bag in bags]
    expected = clone(model).fit(bags[:42], y[:42]).predict_proba(bags[42:])
    for store, factor in [(sparse.csr_array, 1000), (np.array, 0.001)]:
        changed = [store(bag[::-1] * factor) for bag in bags]
        fitted = clone(model).fit(changed[:42], y[:42])
        assert fitted.predict_proba(changed[42:]) == pytest.approx(expected, abs=1e-5)
        other_storage = [sparse.csr_array(bag * factor) for bag in bags[42:]]
        assert fitted.predict_proba(other_storage) == pytest.approx(expected, abs=1e-5)


@each_learner
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
@pytest.mark.parametrize("value", [0.0, 3.0])
def test_identical_bags_get_one_valid_score(model, store, value):
    bags = [store(np.full((2, 3), value))] * 5
    scores = clone(model).fit(bags, [0, 1, 0, 1, 1]).predict_proba(bags)
    assert ((scores >= 0) & (scores <= 1) & (scores == scores[0])).all()


@pytest.mark.parametrize("model", WITNESS_LEARNERS, ids=repr)
def test_scores_keep_their_order_far_from_the_boundary(model):
    away = [np.array([[0, -(2.0**power), 0, 0, 0]]) for power in range(14)]
    scores = clone(model).fit(*planted()).predict_proba(away)
    assert (np.diff(scores[:, 1]) < 0).all()
    assert (np.diff(scores[:, 0]) > 0).all()


@pytest.mark.parametrize("model", [*WITNESS_LEARNERS, MIBoost(), MILWA(C45())], ids=repr)
def test_can_be_cancelled_midway(model):
    calls = []

    def cancel_soon(done, message):
        calls.append(done)
        if len(calls) == 8:
            raise Cancelled

    with reporting_to(cancel_soon), pytest.raises(Cancelled):
        clone(model).fit(*planted())


@pytest.mark.parametrize("kind", [MISVM, MIEMDD])
def test_running_out_of_rounds_is_noted(kind):
    with collecting_notes() as notes:
        kind().fit(*planted())
        assert not notes
        kind(max_rounds=1).fit(*planted())
    assert len(notes) == 1
    assert notes[0].startswith(f"{kind.__name__} stopped after round 1")


@pytest.mark.parametrize(
    "model",
    [
        MISVM(C=0),
        MISVM(max_rounds=0),
        MILR(ridge=-1),
        MIEMDD(starts=0),
        MIBoost(rounds=0),
        CitationKNN(references=0),
        CitationKNN(citers=-1),
        CitationKNN(citers=1.5),
        MISMO(C=0),
        MISMO(width=0),
    ],
    ids=repr,
)
def test_impossible_settings_are_refused(model):
    with pytest.raises(SettingsError):
        model.fit(*planted())


def test_milr_maximises_the_literal_noisy_or_likelihood():
    bags, y = planted(30)
    spread = np.vstack(bags).std(axis=0)

    def loss(point):
        none = np.array([np.prod(1 - expit(bag @ point[:-1] + point[-1])) for bag in bags])
        return 3 * np.sum((point[:-1] * spread) ** 2) - np.log(np.where(y, 1 - none, none)).sum()

    model = MILR(ridge=3).fit(bags, y)
    expected = optimize.minimize(loss, np.zeros(6)).x
    assert [*model.coef_, model.intercept_] == pytest.approx(expected, abs=1e-4)


def test_derivatives_match_finite_differences():
    random = np.random.default_rng(0)
    arrays, y = planted(10)
    bags = Bags.from_arrays(arrays)
    rows = bags.means()
    posterior = Posterior(Concept(rows[1], np.full(5, 0.05)), rows, rows**2, y == 1)
    for expand, size in [(posterior, 11), (noisy_or(bags, y == 1), bags.n_instances)]:
        point, change = random.normal(size=(2, size)) / 5
        here, ahead, behind = (expand(point + step * change) for step in (0, 1e-6, -1e-6))
        assert here[1] @ change == pytest.approx((ahead[0] - behind[0]) / 2e-6, rel=1e-5)
        assert here[2](change) == pytest.approx((ahead[1] - behind[1]) / 2e-6, abs=1e-5)


def test_miboost_on_single_instances_is_adaboost():
    # The best stump cuts between 3 and 4, and is wrong about one row of ten.
    bags = list(np.arange(10.0).reshape(10, 1, 1))
    model = MIBoost(rounds=1).fit(bags, [0, 0, 0, 0, 1, 1, 1, 0, 1, 1])
    assert model.thresholds_ == pytest.approx([3.5])
    assert model.votes_[0] == pytest.approx(np.log(0.9 / 0.1) / 2 * np.array([-1, 1]))


def test_miboost_goes_on_past_a_stump_that_leaves_bags_undecided():
    bags, y = [[[0], [0]], [[0], [0]], [[0], [0]], [[0], [1]], [[1], [0]]], [0, 0, 0, 1, 1]
    assert MIBoost().fit(bags, y).predict(bags).tolist() == y


def test_milwa_weighs_bags_equally_however_many_instances_they_have():
    # No feature varies, so only the classes' weights speak: three bags against one, although
    # the lone bag holds most of the instances.
    bags = [np.zeros((size, 1)) for size in (1, 1, 1, 97)]
    scores = MILWA(NaiveBayes()).fit(bags, [0, 0, 0, 1]).predict_proba(bags[:1])
    even = [np.zeros((25, 1))] * 4
    assert scores == pytest.approx(
        MILWA(NaiveBayes()).fit(even, [0, 0, 0, 1]).predict_proba(even[:1])
    )
    assert scores[0, 0] > 0.6


def test_milwa_multiplies_its_instances_odds():
    # Between rows at 0 and 1, IB1 scores a value as itself. Odds of 9 and 1 have a geometric
    # mean of 3, where the plain mean of the scores would be 0.7. Odds of 4 and 1/4 cancel.
    model = MILWA().fit([[[0.0]], [[1.0]]], [0, 1])
    scores = model.predict_proba([[[0.9], [0.5]], [[0.8], [0.2]], [[0.0], [1.0]]])
    assert scores[:, 1] == pytest.approx([0.75, 0.5, 0.5], abs=0.002)


@pytest.mark.parametrize(
    ("evidence", "y", "expected"),
    [
        ([5, 1, 2, 4], [1, 0, 0, 1], 3),
        ([-9, -7, 1, 2], [0, 1, 0, 1], 1.5),  # -8 does as well
        ([1, 1, 1], [0, 1, 1], 0.5),  # equal bags are never parted
    ],
)
def test_the_threshold_makes_the_fewest_errors(evidence, y, expected):
    assert best_threshold(np.array(evidence, float), np.array(y)) == expected
