"""Naive Bayes, the linear SVM and C4.5, against Weka's outputs and literal definitions."""

import csv

import numpy as np
import pytest
from scipy import sparse, stats
from sklearn.datasets import load_wine
from sklearn.preprocessing import MinMaxScaler, minmax_scale
from sklearn.svm import SVC

from mildm_core.classifiers import bayes, c45, columns, newton, svm
from mildm_core.classifiers.bayes import NaiveBayes
from mildm_core.classifiers.c45 import C45
from mildm_core.classifiers.svm import LinearSVM
from mildm_core.classifiers.tree import LEAF, Tree, pessimistic_errors
from mildm_core.io import read
from mildm_core.progress import collecting_notes
from mildm_core.support.errors import SettingsError

each_classifier = pytest.mark.parametrize("kind", [NaiveBayes, LinearSVM, C45])


def noisy_rows(count, seed=0, classes=2):
    """Rows with ties, zeros, both signs, a constant and a repeated column; labels; weights."""
    random = np.random.default_rng(seed)
    y = np.arange(count) % classes
    rows = (random.normal(size=(count, 6)) + np.outer(y, [1, -1, 0.5, 0, 0, 0])).round(1)
    rows[random.random(rows.shape) < 0.3] = 0
    rows = np.column_stack([rows, np.full(count, 7), rows[:, 0], 5 + random.random(count)])
    return rows, y, random.uniform(0.5, 2, count)


@pytest.mark.parametrize(
    ("kind", "column", "least"),
    [(NaiveBayes, "NaiveBayes", 88), (LinearSVM, "SMO", 92), (C45, "J48", 92)],
)
def test_labels_agree_with_weka_on_musk1_bag_means(shared, kind, column, least):
    data = read(shared / "data/benchmarks/musk1.arff")
    with (shared / "expected/weka_musk1_bag_means.csv").open() as file:
        weka = {row["bag_id"]: row for row in csv.DictReader(file)}
    folds = np.array([int(weka[name]["fold"]) for name in data.ids])
    expected = np.array(["1" if float(weka[name][column]) > 0.5 else "0" for name in data.ids])
    rows, y = data.bags.means(), np.array(data.labels)
    same = 0
    for test in (folds == fold for fold in range(10)):
        same += (kind().fit(rows[~test], y[~test]).predict(rows[test]) == expected[test]).sum()
    assert same >= least


@each_classifier
@pytest.mark.parametrize(("count", "classes"), [(60, 2), (90, 3), (700, 2)])
def test_storage_units_and_row_order_change_no_score(kind, count, classes):
    rows, y, weights = noisy_rows(count, classes=classes)
    new = noisy_rows(50, seed=1)[0]
    expected = kind().fit(rows, y, weights).predict_proba(new)
    for store, factor in [(sparse.csr_array, 1000), (np.array, 0.001)]:
        model = kind().fit(store(rows[::-1] * factor), y[::-1], weights[::-1])
        assert model.predict_proba(store(new * factor)) == pytest.approx(expected, abs=1e-4)


@each_classifier
def test_working_in_blocks_changes_no_score(kind, monkeypatch):
    rows, y, weights = noisy_rows(200)
    expected = kind().fit(rows, y, weights).predict_proba(rows)
    monkeypatch.setattr(columns, "BLOCK_ENTRIES", 40)
    monkeypatch.setattr(bayes, "BLOCK_VALUES", 40)
    for stored in (rows, sparse.csr_array(rows)):
        scores = kind().fit(stored, y, weights).predict_proba(stored)
        assert scores == pytest.approx(expected, abs=1e-4)


@each_classifier
def test_a_weight_counts_as_that_many_rows(kind):
    rows, y, _ = noisy_rows(80)
    times = np.random.default_rng(2).integers(1, 4, len(y))
    expected = kind().fit(rows.repeat(times, axis=0), y.repeat(times)).predict_proba(rows)
    assert kind().fit(rows, y, times).predict_proba(rows) == pytest.approx(expected, abs=1e-4)


@each_classifier
def test_constant_rows_give_the_larger_class(kind):
    rows = np.full((7, 2), 3.0)
    assert kind().fit(rows, list("abbbbab")).predict(rows[:1] + 1).tolist() == ["b"]


@each_classifier
def test_three_classes_of_wine(kind):
    rows, y = load_wine(return_X_y=True)
    assert kind().fit(rows[::2], y[::2]).score(rows[1::2], y[1::2]) > 0.85


def test_naive_bayes_grades_the_normal_log_odds_without_saturating():
    random = np.random.default_rng(0)
    y = np.arange(400) % 2
    rows = random.normal(size=(400, 300)) + y[:, None]
    logs = [
        stats.norm.logpdf(rows, rows[y == c].mean(axis=0), rows[y == c].std(axis=0)).sum(axis=1)
        for c in (0, 1)
    ]
    odds = logs[1] - logs[0]
    assert np.abs(odds).min() > 40  # where probabilities round to 0 and 1
    scores = NaiveBayes().fit(rows, y).predict_proba(rows)[:, 1]
    assert scores == pytest.approx(0.5 + odds / (4 + 2 * np.abs(odds)), abs=1e-9)


@pytest.mark.parametrize(("count", "tolerance"), [(300, 1e-3), (1500, 0.1)])
def test_svm_finds_the_plane_of_scikit_learns_linear_kernel(count, tolerance):
    rows, y, weights = noisy_rows(count)
    weights[::7] = 0
    rows = MinMaxScaler().fit(rows[weights > 0]).transform(rows)
    oracle = SVC(kernel="linear", C=2, tol=1e-5).fit(rows, y, weights).decision_function(rows)
    model = LinearSVM(C=2).fit(rows, y, weights)
    outputs = rows @ model.coef_[0] + model.intercept_[0]
    assert np.abs(outputs - oracle).mean() < tolerance


@pytest.mark.filterwarnings("ignore:Solver terminated early")
@pytest.mark.parametrize(
    ("kind", "count", "module", "bounds"),
    [
        (LinearSVM, 100, svm, ["MOST_EXACT_STEPS"]),
        (LinearSVM, 500, newton, ["MOST_STEPS"]),
        (LinearSVM, 500, newton, ["MOST_PRODUCTS"]),
        (C45, 500, c45, ["MOST_VISITS", "LEAST_LEVELS"]),
    ],
)
def test_an_early_stop_is_noted_and_leaves_a_model(kind, count, module, bounds, monkeypatch):
    rows, y, _ = noisy_rows(count)
    with collecting_notes() as notes:
        kind().fit(rows, y)
        assert not notes
        for bound in bounds:
            monkeypatch.setattr(module, bound, 2)
        scores = kind().fit(rows, y).predict_proba(rows)
    assert len(notes) == 1
    assert scores.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("model", [LinearSVM(C=0), C45(confidence=0.7), C45(min_leaf=0)])
def test_impossible_settings_are_refused(model):
    with pytest.raises(SettingsError):
        model.fit(*noisy_rows(20))


def literal_split(rows, y, weights):
    """C4.5's choice of feature and threshold, one cut at a time."""

    def disorder(side):
        return weights[side].sum() * stats.entropy(np.bincount(y[side], weights[side]), base=2)

    total, found = weights.sum(), []
    least = np.clip(0.1 * total / len(set(y)), 2, 25)
    for feature, values in enumerate(rows.T):
        cuts = [
            v for v in np.unique(values) if least <= weights[values <= v].sum() <= total - least
        ]
        if cuts:
            cut = min(cuts, key=lambda v: disorder(values <= v) + disorder(values > v))
            left = values <= cut
            gain = (
                disorder(y >= 0) - disorder(left) - disorder(~left) - np.log2(len(cuts))
            ) / total
            ratio = gain / stats.entropy(np.bincount(left, weights), base=2)
            found += [(gain, ratio, feature, cut)] * int(gain > 0)
    average = np.mean([split[0] for split in found])
    return max((s for s in found if s[0] >= average - 0.001), key=lambda s: s[1])[2:]


@pytest.mark.parametrize("seed", range(6))
def test_c45_splits_as_defined(seed, monkeypatch):
    monkeypatch.setattr(Tree, "prune", lambda *_: None)
    rows, y, weights = noisy_rows(60, seed, classes=2 + seed % 2)
    rows = minmax_scale(rows)
    model = C45().fit(rows, y, weights)
    expected = literal_split(rows, y, weights)
    assert (model.features_[0], model.thresholds_[0]) == pytest.approx(expected, abs=1e-8)


def test_pessimistic_errors_match_quinlans_example_and_wilsons_bound():
    for count, rate in [(6, 0.206), (9, 0.143), (1, 0.750)]:
        assert pessimistic_errors([count, 0], 0.25) / count == pytest.approx(rate, abs=1e-3)
    wilson = stats.binomtest(3, 20).proportion_ci(0.5, "wilsoncc").high
    assert pessimistic_errors([17, 3], 0.25) == pytest.approx(20 * wilson)


def test_pruning_raises_a_branch_that_serves_all_the_rows():
    # Feature 1 decides the class; the root's split on feature 0 only sets three rows apart.
    rows = np.array([[0.0, 0]] * 20 + [[0, 1]] * 20 + [[1, 1]] * 3)
    tree = Tree(
        features=np.array([0, 1, LEAF, LEAF, LEAF]),
        thresholds=np.full(5, 0.5),
        children=np.array([[1, 2], [3, 4], [0, 0], [0, 0], [0, 0]]),
        counts=np.zeros((5, 2)),
    )
    tree.prune(rows, np.array([1 - rows[:, 1], rows[:, 1]]), 0.25)
    pruned = tree.compact()
    assert pruned.features.tolist() == [1, LEAF, LEAF]
    assert pruned.counts.tolist() == [[20, 23], [20, 0], [0, 23]]


def test_c45_grows_deeper_than_python_can_recurse():
    # Each feature marks two rows of class 1, so the tree is one long chain.
    depth = 1100
    marks = sparse.kron(sparse.eye_array(depth), np.ones((2, 1)))
    rows = sparse.vstack([marks, sparse.csr_array((2, depth))], format="csr")
    y = np.repeat([1, 0], [2 * depth, 2])
    tree = C45()._grow(rows, np.array([1e6 * (1 - y), 20.0 * y]))
    assert len(tree.features) == 2 * depth + 1
    assert (tree.counts[tree.leaves(rows, np.arange(len(y)))].argmax(axis=1) == y).all()
