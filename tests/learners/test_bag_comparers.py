"""CitationKNN and MISMO, against literal computations from their definitions."""

import doctest
import tracemalloc

import numpy as np
import pytest
from scipy import optimize, sparse
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from mildm_core import MISMO, Bags, CitationKNN, Dataset, load_model, read, train
from mildm_core.learners import citation_knn, mismo
from mildm_core.progress import collecting_notes
from tests.samples import planted

both = pytest.mark.parametrize("model", [CitationKNN(), MISMO()], ids=repr)


@pytest.fixture(params=["whole", "in blocks"])
def block_sizes(request, monkeypatch):
    if request.param == "in blocks":
        monkeypatch.setattr(citation_knn, "BLOCK", 50)
        monkeypatch.setattr(citation_knn, "BAGS_AT_ONCE", 7)
        monkeypatch.setattr(mismo, "BLOCK", 200)


def in_training_ranges(known, new):
    ranges = np.ptp(np.vstack(known), axis=0)
    return [bag / ranges for bag in known], [bag / ranges for bag in new]


def literal_votes(known, y, bag, references, citers):
    """Each class's votes, and the distance to its nearest bag."""
    distances = np.array([cdist(bag, other).min() for other in known])
    voters = list(distances.argsort()[:references])
    for index, citer in enumerate(known):
        rivals = [cdist(citer, other).min() for other in known if other is not citer]
        if sum(rival < distances[index] for rival in rivals) < citers:
            voters.append(index)
    votes = np.bincount(y[voters], minlength=y.max() + 1)
    return votes, np.array([distances[y == label].min() for label in np.unique(y)])


@pytest.mark.usefixtures("block_sizes")
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("references", "citers"), [(2, 4), (1, 1), (3, 0), (50, 50)])
def test_citation_knn_counts_references_and_citers(classes, references, citers):
    known, y, _ = planted(24, classes, shift=2)
    new = planted(12, classes, shift=2, seed=1)[0]
    predicted, scores = CitationKNN(references, citers).fit(known, y).classify(new)
    known, new = in_training_ranges(known, new)
    for bag, label, score in zip(new, predicted, scores, strict=True):
        votes, gaps = literal_votes(known, y, bag, references, citers)
        leaders = np.flatnonzero(votes == votes.max())
        assert label == leaders[gaps[leaders].argmin()]
        assert np.floor(score * (votes.sum() + 0.5)).tolist() == votes.tolist()


def test_citers_outvote_a_nearer_reference():
    # The bag at 0.1 is the nearest, but has a closer neighbour. Those at ±10 have none.
    known, y = [[[0.0]], [[0.1]], [[10.0]], [[-10.0]]], [0, 0, 1, 1]
    new = [[[0.5], [8.0], [-8.0]]]
    assert CitationKNN(references=1, citers=0).fit(known, y).predict(new) == [0]
    assert CitationKNN(references=1, citers=1).fit(known, y).predict(new) == [1]


def test_equally_near_bags_all_vote_whatever_their_order():
    known = np.array([[[0.3]], [[0.1]], [[0.1]], [[0.9]]])
    y = np.array([0, 1, 1, 0])
    for order in [0, 1, 2, 3], [3, 2, 1, 0]:
        model = CitationKNN(references=1, citers=0).fit(known[order], y[order])
        assert model.predict_proba([[[0.2]]])[0] == pytest.approx([1.25 / 3.5, 2.25 / 3.5])


def test_rounding_breaks_no_tie_among_molecules_with_equal_atoms(shared):
    data = read(shared / "data/benchmarks/atom.arff")
    bags, y = list(data.bags), np.array(data.labels)
    expected = CitationKNN().fit(bags[::2], y[::2]).predict_proba(bags[1::2])
    for store, factor in (np.array, 7), (sparse.csr_array, 0.003):
        changed = [store(bag[::-1] * factor) for bag in bags]
        model = CitationKNN().fit(changed[::2][::-1], y[::2][::-1])
        assert model.predict_proba(changed[1::2]) == pytest.approx(expected, abs=1e-6)


def literal_kernels(known, new, width):
    """The set kernels of the known and new bags, scaled to give the known ones a variance of 1."""
    known, new = in_training_ranges(known, new)
    sigma2 = width * np.vstack(known).var(axis=0).sum()
    kernel = np.array(
        [[np.exp(-cdist(a, b, "sqeuclidean") / sigma2).mean() for b in known] for a in known + new]
    )
    among_known = kernel[: len(known)]
    variance = among_known.diagonal().mean() - among_known.mean()
    return among_known / variance, kernel[len(known) :] / variance


def outputs_of(model, bags):
    """The SVM's outputs, from scores whose odds are 1 + 2 × the output's size."""
    scores = model.predict_proba(bags)
    return np.sign(scores[:, 1] - 0.5) * (scores.max(axis=1) / scores.min(axis=1) - 1) / 2


@pytest.mark.usefixtures("block_sizes")
@pytest.mark.parametrize(("cost", "width"), [(1, 1), (0.2, 3), (5, 0.5)])
def test_mismo_solves_the_svm_of_the_literal_set_kernel(cost, width):
    known, y, _ = planted(30, shift=3)
    new = planted(20, shift=3, seed=1)[0]
    outputs = outputs_of(MISMO(C=cost, width=width).fit(known, y), new)
    kernel, new_kernel = literal_kernels(known, new, width)
    signs = 2.0 * y - 1

    def objective(point):
        duals, intercept = point[:-1], point[-1]
        margins = signs * (kernel @ duals + intercept)
        losses = np.where(margins < 0.75, 1 - margins, np.maximum(1.25 - margins, 0) ** 2)
        return duals @ kernel @ duals / 2 + cost * losses.sum()

    best = optimize.minimize(objective, np.zeros(len(y) + 1)).x
    assert outputs == pytest.approx(new_kernel @ best[:-1] + best[-1], abs=1e-3)
    # libsvm does not round the hinge's corner, so it agrees closely but not exactly.
    exact = SVC(C=cost, kernel="precomputed").fit(kernel, y).decision_function(new_kernel)
    assert np.corrcoef(outputs, exact)[0, 1] > 0.99


def test_mismo_learns_from_all_bags_through_a_sample_of_references(monkeypatch):
    monkeypatch.setattr(mismo, "REFERENCE_BAGS", 30)
    bags, y, _ = planted(300)
    with collecting_notes() as notes:
        model = MISMO().fit(bags[:200], y[:200])
    assert "a sample" in notes[0]
    assert len(model.weights_) == 30
    assert roc_auc_score(y[200:], model.predict_proba(bags[200:])[:, 1]) > 0.9


@both
def test_each_feature_may_have_its_own_unit_and_origin(model):
    bags, y, _ = planted(60, shift=2.5)
    changed = [bag * [1e6, 1e-6, 1, 1, 1, 1] + [0, 0, 1e6, 0, 0, 0] for bag in bags]
    expected = clone(model).fit(bags[:40], y[:40]).predict_proba(bags[40:])
    scores = clone(model).fit(changed[:40], y[:40]).predict_proba(changed[40:])
    assert scores == pytest.approx(expected, abs=1e-5)


@both
def test_a_large_wild_bag_changes_no_other_score(model):
    bags, y, _ = planted(44)
    fitted = clone(model).fit(bags[:40], y[:40])
    scores = fitted.predict_proba([*bags[40:], np.full((500, 6), 1e30)])
    assert np.isfinite(scores).all()
    assert scores[:4] == pytest.approx(fitted.predict_proba(bags[40:]))


@both
@pytest.mark.parametrize(("count", "size"), [(4, 3000), (12_000, 1)])
def test_memory_stays_far_below_instances_by_instances(model, count, size, monkeypatch):
    monkeypatch.setattr(mismo, "REFERENCE_BAGS", 100)
    y = np.arange(count) % 2
    rows = np.random.default_rng(0).normal(size=(count * size, 3)) + 8 * y.repeat(size)[:, None]
    bags = Bags(rows, size * np.arange(count + 1))
    tracemalloc.start()
    try:
        with collecting_notes():
            predicted = clone(model).fit(bags, y).predict(bags[:4])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert predicted.tolist() == [0, 1, 0, 1]
    assert peak < 8 * len(rows) ** 2 / 4


@pytest.mark.parametrize("name", ["CitationKNN", "MISMO"])
@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
def test_a_saved_model_gives_the_same_scores(name, store, tmp_path):
    bags, y, _ = planted(30, classes=3)
    data = Dataset.from_arrays([store(bag * (np.abs(bag) > 1)) for bag in bags], y)
    model = train(data, method=name)
    model.save(tmp_path / "saved.mildm")
    loaded = load_model(tmp_path / "saved.mildm")
    assert loaded.predict(data).rows() == model.predict(data).rows()


@pytest.mark.parametrize("module", [citation_knn, mismo])
def test_the_examples_run(module):
    failed, attempted = doctest.testmod(module)
    assert attempted > 0
    assert failed == 0
