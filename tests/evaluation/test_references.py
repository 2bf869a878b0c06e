"""Results on public data, against the paper's equations taken literally and against Weka."""

import csv
from functools import cache

import numpy as np
import pytest

import mildm_core as mildm
from mildm_core.evaluation.folds import stratified_splits

METHODS = ["aMILGDM", "pMILGDM", "aMILLDM", "pMILLDM", "MILES", "MILMR"]
WITHOUT_TIES = ["musk1", "musk2", "elephant", "tiger"]
WITH_TIES = ["eastwest", "westeast", "atom", "news_rm", "news_tpm", "web7", "web8"]


@cache
def benchmark(shared, name):
    return mildm.read(shared / "data/benchmarks" / f"{name}.arff")


def expected(shared, name, **wanted):
    with (shared / "expected" / f"{name}.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if wanted.items() <= row.items()]
    assert rows
    return rows


@pytest.mark.parametrize("method", METHODS[:4])
def test_musk1_pools(shared, method):
    data, rows = benchmark(shared, "musk1"), expected(shared, "musk1_pools", method=method)
    mapping = getattr(mildm, method)(sigma2=800_000).fit(data.bags, data.labels)
    members = zip(mapping.pool_bags_, mapping.pool_instances_, strict=True)
    assert [(data.ids[b], str(i)) for b, i in members] == [(r["bag"], r["instance"]) for r in rows]
    np.testing.assert_allclose(mapping.pool_scores_, [float(r["score"]) for r in rows], rtol=1e-6)


@pytest.mark.parametrize("name", ["musk1", "elephant"])
def test_every_bag_under_the_paper_settings(shared, name):
    result = mildm.evaluate(benchmark(shared, name), methods=METHODS, paper=True, repeats=1)
    ours = {(p[1], p[5]): (p[4] - 1, p[7], p[8]) for p in result.predictions()}
    for row in expected(shared, "paper_settings_per_bag", dataset=name):
        score = pytest.approx(float(row["score"]), abs=1e-4)
        assert ours[row["method"], row["bag"]] == (int(row["fold"]), row["predicted"], score)


@pytest.mark.parametrize("name", WITHOUT_TIES + WITH_TIES)
def test_ten_by_ten_means(shared, name):
    result = mildm.evaluate(benchmark(shared, name), methods=METHODS, paper=True)
    for row in expected(shared, "paper_settings_10x10", dataset=name):
        for key in "f1", "balanced_accuracy", "auc":
            wanted = pytest.approx(float(row[key]), abs=0.005 if name in WITHOUT_TIES else 0.04)
            assert result.row(row["method"]).metric(key).mean == wanted, (row["method"], key)


def test_folds_and_ib1_equal_wekas(shared):
    data = benchmark(shared, "musk1")
    weka = {row["bag_id"]: row for row in expected(shared, "weka_musk1_bag_means")}
    for fold, split in enumerate(stratified_splits(data.labels, 10, 1)):
        assert {weka[data.ids[bag]]["fold"] for bag in split.test} == {str(fold)}
    ours = {p[5]: p[7] for p in mildm.evaluate(data, methods="MILMR", repeats=1).predictions()}
    assert ours == {name: str(int(float(row["IB1"]) > 0.5)) for name, row in weka.items()}


@pytest.mark.parametrize("name", ["trx.arff", "bond_inexact.arff", "component.mat"])
def test_the_other_benchmarks_evaluate(shared, name):
    quicker = {"folds": 2, "options": {"candidates": 3000}} if name.endswith(".mat") else {}
    result = mildm.evaluate(
        shared / "data/benchmarks" / name, methods="aMILLDM", repeats=1, **quicker
    )
    assert result.row().metric("auc").mean > 0.55


@pytest.mark.parametrize("name", ["atom", "eastwest", "news_tpm"])
def test_the_unit_changes_no_prediction_on_data_full_of_ties(shared, name):
    data = benchmark(shared, name)
    methods = [*METHODS, "pMILIS", "aMILIS", "MILFM", "MILIR", "MILWA"]

    def predictions(factor):
        scaled = mildm.Dataset.from_arrays([bag * factor for bag in data.bags], data.labels)
        result = mildm.evaluate(scaled, methods=methods, repeats=1, folds=5)
        return {row.method: row.predicted.tolist() for row in result.rows}

    assert predictions(1000) == predictions(1) == predictions(0.001)


def test_the_defaults_on_public_data(shared):
    def auc(data):
        return mildm.evaluate(data, methods="aMILLDM", repeats=3).row().metric("auc").mean

    assert auc(benchmark(shared, "trx")) > 0.72
    musk = benchmark(shared, "musk1")
    units = 10.0 ** np.random.default_rng(0).integers(-3, 4, 166)
    assert auc(mildm.Dataset.from_arrays([bag * units for bag in musk.bags], musk.labels)) > 0.9
    bayes = mildm.evaluate(benchmark(shared, "elephant"), classifiers="nb", repeats=3).row()
    assert bayes.metric("balanced_accuracy").mean > 0.7


@pytest.mark.parametrize("name", ["musk2", "tiger", "news_rm", "web7"])
def test_held_out_public_bags_are_not_in_doubt(shared, name):
    data, doubts = benchmark(shared, name), []
    for train, test in stratified_splits(data.labels, 10, 1):
        doubts += list(mildm.train(data.subset(train), "MILMR").predict(data.subset(test))["doubt"])
    assert np.count_nonzero(doubts) <= 0.02 * len(doubts)
