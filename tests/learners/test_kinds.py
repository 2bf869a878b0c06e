"""Rare and common kinds of instance in large bags, as Census and auto find them."""

import tracemalloc

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, roc_auc_score

from benchmarks.cohorts import made_up
from mildm_core import Dataset, Settings, estimate, evaluate, load_model, train
from mildm_core.bags import Bags
from mildm_core.learners.auto import Auto, thinning
from mildm_core.learners.auto.kinds import search
from mildm_core.learners.auto.kinds.background import Background
from mildm_core.learners.auto.kinds.levelling import Levelling
from mildm_core.learners.census import Census
from mildm_core.support.parallel import using_workers


def auc_and_hits(model, **shape):
    """The AUC on the last third of the bags, and how often their key instance is a planted one."""
    dataset, planted = made_up(**{"seed": 7, "size": 600, "rare": 0.01, "features": 10, **shape})
    bags, y = dataset.bags, np.array(dataset.labels).astype(int)
    start = 2 * len(y) // 3
    scores = model.fit(bags[:start], y[:start]).predict_proba(bags[start:])
    hits = [
        model.instance_importance(bags[[bag]])[:, y[bag]].argmax() in planted[bag]
        for bag in range(start, len(y))
        if len(planted[bag])
    ]
    return roc_auc_score(np.eye(y.max() + 1)[y[start:]], scores), np.mean(hits or [np.nan])


@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"marks": (1, 0)},
        {"marks": (0, 2), "bags": 90},
        {"marks": (0, 1, 1), "bags": 72},
        {"shift": 2},
        {"decoys": 4},
        {"features": 100, "skew": np.positive},
    ],
    ids=str,
)
def test_rare_kinds_are_found(shape):
    auc, hits = auc_and_hits(Auto(), **shape)
    assert auc > 0.95 and hits > 0.85


def test_a_common_kinds_share_is_found():
    assert auc_and_hits(Census(), marks=(0, 0), share=3, bags=90)[0] > 0.85


def test_searching_a_sample_keeps_the_rare_instances(monkeypatch):
    monkeypatch.setattr(search, "SEARCHED_INSTANCES", 4000)
    auc, hits = auc_and_hits(Census(), size=2000, rare=0.003)
    assert auc > 0.95 and hits > 0.85


def test_held_out_scores_do_not_flatter_noise():
    y, fitted, held_out = np.arange(100) % 2, [], []
    for seed in range(3):
        bags = Bags.from_arrays(np.random.default_rng(seed).normal(size=(100, 100, 400)))
        model = Census().fit(bags, y)
        fitted.append(roc_auc_score(y, model.kinds_.scores(bags)[0][0, :, 0]))
        held_out.append(roc_auc_score(y, model.held_out().values[:, 1]))
    assert np.mean(fitted) > 0.7
    assert np.mean(held_out) < 0.62


def test_the_background_recovers_kinds_and_shifts():
    random = np.random.default_rng(0)
    centres, shifts = random.normal(0, 2, (6, 30)), random.normal(0, 2, (20, 30))
    kinds = random.integers(6, size=(20, 300))
    bags = Bags.from_arrays(centres[kinds] + shifts[:, None] + random.normal(size=(20, 300, 30)))
    background = Background().fit(bags)
    found = background.scan(bags, background.shifts(bags), lambda _, placed, __: placed.kinds)
    assert adjusted_rand_score(kinds.ravel(), np.concatenate(list(found))) > 0.9


def test_levelling_undoes_a_skew():
    random = np.random.default_rng(0)
    kinds = (random.random(2000) < 0.3).astype(int)
    true = 3 * kinds + random.normal(0, 0.5, 2000)
    skewed = np.column_stack([500 * np.sinh(true), np.exp(true), true])
    levelling = Levelling().fit(skewed)
    levelling.refine(skewed, kinds)
    assert np.corrcoef(true, levelling.transform(skewed).T)[0].min() > 0.99


def test_order_units_precision_and_threads_change_nothing():
    dataset, _ = made_up(3, bags=30, size=1500, features=6)
    bags, y = [bag.astype(np.float32) for bag in dataset.bags], dataset.labels

    def scores(given):
        return Auto().fit(given[:22], y[:22]).predict_proba(given[22:])

    usual = scores(bags)
    with using_workers(1):
        assert (scores(bags) == usual).all()
    assert scores([bag[::-1] for bag in bags]) == pytest.approx(usual, abs=0.01)
    assert scores([bag * [1024, 1, 1, 1, 1, 1 / 64] for bag in bags]) == pytest.approx(
        usual, abs=0.01
    )


@pytest.mark.parametrize("method", ["aMILLDM", "MILR", "MILMR"])
def test_float32_bags_give_what_their_float64_copy_gives(method):
    bags = np.random.default_rng(0).normal(1000, 1, (24, 5, 4)).astype(np.float32)
    found = []
    for given in bags, bags.astype(float):
        data = Dataset.from_arrays(list(given), np.arange(24) % 2)
        tested = evaluate(data, methods=method, repeats=1, standardise=True).row().scores
        found.append(np.append(tested, train(data, method).predict(data)["score"]))
    assert found[0] == pytest.approx(found[1], abs=1e-9)


def test_training_makes_no_copy_of_the_data(monkeypatch):
    monkeypatch.setattr(search, "SEARCHED_INSTANCES", 20_000)
    monkeypatch.setattr(thinning, "SEEN_INSTANCES", 1000)
    instances = np.random.default_rng(0).standard_normal((400_000, 64), np.float32)
    data = Dataset.from_arrays(Bags(instances, np.arange(21) * 20_000), np.arange(20) % 2)
    tracemalloc.start()
    with using_workers(2):
        train(data, "auto")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.7 * instances.nbytes


def test_an_outsized_training_bag_keeps_its_odd_instance():
    random = np.random.default_rng(0)
    bags = [random.normal(size=(size, 4)) for size in [5] * 20 + [3000]]
    bags[-1][1234] = 9
    thinned = thinning.without_outsized(Bags.from_arrays(bags))
    assert thinned.sizes.tolist() == [5] * 20 + [64] and thinned[20].max() == 9


def test_a_saved_model_of_large_bags_answers_alike(tmp_path):
    dataset, _ = made_up(1, bags=20, size=200, features=5, rare=0.05)
    model = train(dataset)
    model.save(tmp_path / "kinds.mildm")
    assert model.estimator.kinds_ is not None
    assert load_model(tmp_path / "kinds.mildm").predict(dataset).rows() == (
        model.predict(dataset).rows()
    )


@pytest.mark.parametrize(("size", "repeats"), [(2500, 10), (2501, 3), (12_501, 1)])
def test_large_data_is_tested_less_often(size, repeats):
    data = Dataset.from_arrays(np.random.default_rng(0).random((20, size, 1)), np.arange(20) % 2)
    assert evaluate(data, methods="MILMR").row().trial.repeat.max() + 1 == repeats
    assert evaluate(data, methods="MILMR", repeats=2).settings.repeats == 2
    usual = estimate(data, Settings("MILMR"))
    assert usual.seconds == estimate(data, Settings("MILMR", repeats=repeats)).seconds


def test_large_data_does_without_the_pool_method_unless_it_is_named():
    data = Dataset.from_arrays(np.random.default_rng(0).random((8, 6300, 1)), np.arange(8) % 2)
    assert [row.method for row in evaluate(data, holdout=0.3, repeats=1).rows] == ["auto"]
