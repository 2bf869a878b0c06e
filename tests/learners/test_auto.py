"""What is particular to auto and MInD. The contract suite checks what all methods share."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.stats import rankdata
from sklearn.linear_model import Ridge
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from mildm_core import evaluate
from mildm_core.bags import Bags
from mildm_core.learners.auto import Auto, panel, ridge, sampling, views
from mildm_core.learners.auto.blend import blend
from mildm_core.learners.auto.lesson import Lesson
from mildm_core.learners.auto.scales import UnitScale
from mildm_core.learners.auto.witness import LandmarkWitness, WindowWitness
from mildm_core.learners.mind import MInD
from mildm_core.progress import collecting_notes
from tests.samples import planted


def scores(model, bags, y, trained=40):
    return model.fit(bags[:trained], y[:trained]).predict_proba(bags[trained:])[:, 1]


@pytest.mark.parametrize("references", [30, 12])
def test_held_out_scores_equal_refitting_without_each_bag(monkeypatch, references):
    monkeypatch.setattr(ridge, "PENALTIES", np.array([0.3]))
    random = np.random.default_rng(0)
    rows, new = random.normal(size=(30, 4)), random.normal(size=(5, 4))
    target = (rows[:, 0] > 0) - (rows[:, 0] > 0).mean()
    model, chosen = ridge.DistanceRidge(), np.arange(references)
    held_out = model.learn(cdist(rows, rows[chosen], "sqeuclidean"), chosen, target[:, None])

    oracle = Ridge(0.3 * rows.var(axis=0).sum())
    for left in range(30):
        rest = np.arange(30) != left
        expected = oracle.fit(rows[rest], target[rest]).predict(rows[[left]])[0]
        assert held_out[left, 0] == pytest.approx(expected - target[rest].mean())
    predicted = model.scores(cdist(new, rows[chosen], "sqeuclidean"))[:, 0]
    assert predicted == pytest.approx(oracle.fit(rows, target).predict(new))


def test_mind_is_the_mean_of_minimum_distances(monkeypatch):
    monkeypatch.setattr(views, "BLOCK", 21)  # so that blocks end inside bags
    bags = planted(10)[0]
    expected = [[cdist(bag, known).min(axis=1).mean() for known in bags[:3]] for bag in bags]
    rows = views.VIEWS["mind"].rows(Bags.from_arrays(bags), Bags.from_arrays(bags[:3]))
    assert rows == pytest.approx(np.array(expected))


@pytest.mark.parametrize("filled", [0.03, 0.7])
def test_ranks_are_mid_ranks(filled):
    random = np.random.default_rng(0)
    values = random.integers(-4, 9, size=(120, 30)) * (random.random((120, 30)) < filled) * 1.0
    ranks = sparse.csr_array(UnitScale("rank").fit(values).transform(values)).toarray()
    expected = rankdata(values, axis=0) / 60
    assert ranks - ranks[0] == pytest.approx(expected - expected[0])


@pytest.mark.parametrize("kind", [Auto, MInD])
def test_one_feature_in_another_unit_changes_no_score(kind):
    bags, y, _ = planted(60, shift=2.5)
    stretched = [bag * [1e6, 1e-6, 1, 1, 1, 1] for bag in bags]
    assert scores(kind(), stretched, y) == pytest.approx(scores(kind(), bags, y), abs=1e-5)


def test_an_absurd_value_in_a_new_bag_counts_as_the_largest_known():
    bags, y, _ = planted()
    model, new = Auto().fit(bags, y), [bags[1].copy(), bags[1].copy()]
    new[0][0, 3], new[1][0, 3] = 1e4, 1e50
    first, second = model.predict_proba(new)[:, 1]
    assert first == pytest.approx(second)
    assert first > 0.5


def window_bags(count):
    """One instance of a positive bag has three of its eight features mid-range."""
    random = np.random.default_rng(1)
    bags, y = list(random.random((count, 8, 8))), np.arange(count) % 2
    for bag in bags[1::2]:
        bag[0, :3] = random.uniform(0.47, 0.53, 3)
    return bags, y


@pytest.mark.parametrize("flipped", [0, 1])
def test_it_finds_a_window_in_a_few_features_whichever_class_has_it(flipped):
    bags, y = window_bags(300)
    y = y ^ flipped
    model = Auto()
    assert roc_auc_score(y[200:], scores(model, bags, y, 200)) > 0.85
    assert model.describe().split("rests on ")[1].startswith(WindowWitness.words)


@pytest.mark.parametrize("kind", [WindowWitness, LandmarkWitness])
def test_a_witness_models_held_out_scores_do_not_flatter_it(kind):
    bags, y, _ = planted(100, width=100)
    bags, y = Bags.from_arrays(bags), np.random.default_rng(0).permutation(y)
    model = kind()
    held_out = model.learn(bags, Lesson.of(y))
    assert roc_auc_score(y, model.scores(bags)[0, :, 0]) > 0.9
    assert roc_auc_score(y, held_out[0, :, 0]) < 0.65


def test_it_finds_a_few_of_many_sparse_features():
    random = np.random.default_rng(0)
    values, y = 1.0 * (random.random((200, 3, 3000)) < 0.01), np.arange(200) % 2
    values[y == 1, 0, random.integers(3, size=100)] = 1
    model = Auto()
    assert roc_auc_score(y[150:], scores(model, list(map(sparse.csr_array, values)), y, 150)) > 0.9
    assert "rests on a few features" in model.describe()


def test_the_blend_prefers_the_better_model_whatever_its_scale():
    random = np.random.default_rng(0)
    member = np.arange(200) % 2 == 1
    good, noise = 0.01 * (member + random.normal(0, 0.4, 200)), 100 * random.normal(size=200)
    result = blend(np.array([good, noise]), member)
    assert result.shares[0] > 0.9
    assert ((result.slopes @ [good, noise] + result.intercept > 0) == member).mean() > 0.85


def test_a_rare_class_is_not_outvoted():
    bags, y, _ = planted(1000, shift=3.0)
    kept = np.flatnonzero((y == 0) | (np.arange(1000) % 20 == 1) | (np.arange(1000) >= 700))
    bags, y = [bags[i] for i in kept], y[kept]
    predicted = scores(Auto(), bags, y, len(y) - 300) > 0.5
    assert predicted[y[-300:] == 1].mean() > 0.8
    assert balanced_accuracy_score(y[-300:], predicted) > 0.8


@pytest.mark.parametrize("kind", [Auto, MInD])
@pytest.mark.parametrize("classes", [2, 4])
def test_two_bags_a_class_are_enough(kind, classes):
    random = np.random.default_rng(0)
    y = np.arange(5 * classes) % classes
    bags = [random.normal(size=(3, 4)) + 10 * np.eye(4)[label] for label in y]
    trained = 2 * classes
    assert (kind().fit(bags[:trained], y[:trained]).predict(bags[trained:]) == y[trained:]).all()


@pytest.mark.parametrize("classes", [2, 3])
def test_the_planted_instance_is_the_most_important(classes):
    bags, y, keys = planted(90, classes)
    model = Auto().fit(bags[:60], y[:60])
    for bag, label, key in zip(bags[60:], y[60:], keys[60:], strict=True):
        if label:
            assert model.instance_importance([bag])[:, label].argmax() == key


def test_sampling_keeps_small_groups_whole():
    y = np.repeat([0, 1, 2], [500, 7, 100])
    assert np.bincount(y[np.unique(sampling.sample_bags(y, 67))]).tolist() == [30, 7, 30]


@pytest.mark.parametrize("budget", [1, 4, 10, 37, 111, 500])
def test_thinning_shares_the_budget_fairly_and_covers_each_bag(budget):
    sizes = np.array([2, 100, 3, 41])
    bags = [1000 * number + np.arange(size)[:, None] for number, size in enumerate(sizes)]
    thinned = sampling.thinned(Bags.from_arrays(bags), budget)

    # Deal every bag one more instance at a time, for as long as the budget lasts.
    cap = 1
    while cap < sizes.max() and np.minimum(sizes, cap + 1).sum() <= budget:
        cap += 1
    assert thinned.sizes.tolist() == np.minimum(sizes, cap).tolist()
    for whole, kept in zip(bags, thinned, strict=True):
        assert len(np.intersect1d(whole, kept)) == len(kept)
        # Evenly spread picks leave no instance further than half a stride from one of them.
        assert cdist(whole, kept).min(axis=1).max() <= np.ceil(len(whole) / len(kept) / 2)


def test_sampled_data_is_still_learned_in_any_order_of_instances(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_BAGS", 100)
    monkeypatch.setattr(panel, "REFERENCE_BAGS", 30)
    monkeypatch.setattr(panel, "BLOCK", 16)
    monkeypatch.setattr("mildm_core.learners.auto.ensemble.REFERENCE_INSTANCES", 60)
    bags, y, _ = planted(200)
    with collecting_notes() as notes:
        forward = scores(Auto(), bags, y, 150)
        backward = scores(Auto(), [bag[::-1] for bag in bags], y, 150)
    assert "sample of the bags" in notes[0]
    assert forward == pytest.approx(backward)
    assert roc_auc_score(y[150:], forward) > 0.95


def test_musk1(shared):
    result = evaluate(shared / "data/benchmarks/musk1.arff", methods=["auto", "MInD"], repeats=1)
    assert result.row("auto").metric("auc").mean > 0.94
    assert result.row("MInD").metric("auc").mean > 0.92


def test_held_out_scores_lie_where_those_of_new_bags_do():
    random = np.random.default_rng(0)
    bags = Bags.from_arrays([random.normal(size=(n, 40)) for n in random.integers(2, 9, 400)])
    y = bags.sizes + random.normal(0, 2, 400)
    group = panel.Panel(["matches", "summary", "alike"], 1200)
    held_out = group.learn(bags[:200], Lesson.of(y[:200]))
    gaps = group.scores(bags[200:]).mean(axis=1) - held_out.mean(axis=1)
    assert (np.abs(gaps) < held_out.std(axis=1)).all()


@pytest.mark.parametrize(("features", "models"), [(2, 2), (40, 1)])
def test_matches_are_curved_only_where_new_bags_score_alike(features, models):
    instances = np.random.default_rng(0).normal(size=(400, 10, features))
    bags, y = Bags.from_arrays(instances), instances[:, :, 0].max(axis=1)
    group = panel.Panel(["matches"], 1200)
    held_out = group.learn(bags[:200], Lesson.of(y[:200]))
    gaps = group.scores(bags[200:]).mean(axis=1) - held_out.mean(axis=1)
    assert len(held_out) == models and (np.abs(gaps) < 0.3 * y.std()).all()
