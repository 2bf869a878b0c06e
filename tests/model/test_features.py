from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import mildm_core as mildm
from benchmarks.cohorts import made_up
from mildm_core import Dataset
from mildm_core.data.features import Feature, InstanceColumn
from mildm_core.model import explaining
from mildm_core.model.features.statistics import centred_ranks, rank_correlations
from mildm_core.model.features.telling import with_telling_limits
from tests.samples import ENTRIES, planted, planted_dataset


def ranked(data, method=None):
    return mildm.train(data, method).rank_features(data)


def test_ranks_and_correlations_match_scipy():
    values = np.random.default_rng(0).integers(5, size=(30, 4)).astype(float)
    expected = stats.spearmanr(values).statistic[-1, :-1]
    np.testing.assert_allclose(
        rank_correlations(values[:, :-1], values[:, -1]), expected, atol=1e-6
    )
    values[::3, 0] = np.nan
    expected = (stats.rankdata(values[:, 0], nan_policy="omit") - 0.5) / 20 - 0.5
    np.testing.assert_allclose(centred_ranks(values)[:, 0], np.nan_to_num(expected), atol=1e-6)


@pytest.mark.parametrize(("method", "classifier"), ENTRIES)
def test_every_method_ranks_the_planted_feature_first(method, classifier):
    data = planted_dataset(60, shift=6)
    ranking = mildm.train(data, method, classifier).rank_features(list(data.bags))
    assert ranking.rows()[0][::2] == ("f2", "higher", "1")
    assert set(ranking.stands_out) <= {"f2"}
    assert (np.diff(ranking["importance"]) <= 0).all()


def test_copies_do_not_hide_one_another():
    bags, y, _ = planted(60)
    bags = [np.column_stack([bag, bag[:, 1], -100 * bag[:, 1]]) for bag in bags]
    ranking = ranked(Dataset.from_arrays(bags, y))
    directions = dict(zip(ranking.stands_out, ranking["direction"], strict=False))
    assert directions == {"f2": "higher", "f7": "higher", "f8": "lower"}


def test_a_shift_of_whole_bags():
    random, y = np.random.default_rng(0), np.arange(60) % 2
    bags = [random.normal(size=(40, 5)) - 0.5 * label * np.eye(5)[3] for label in y]
    ranking = ranked(Dataset.from_arrays(bags, y))
    assert "on average, are lower in f4." in ranking.sentence
    assert (ranking.stands_out, ranking["direction"][0]) == (("f4",), "lower")


def test_each_of_many_classes_has_its_feature():
    ranking = ranked(planted_dataset(90, classes=3))
    assert {row[::2] for row in ranking.rows()[:2]} == {
        ("f2", "higher", "1"),
        ("f3", "higher", "2"),
    }


def test_nothing_stands_out_in_noise_that_the_model_learned_by_heart():
    for seed in range(8):
        bags, y, _ = planted(40, classes=1, seed=seed)
        ranking = ranked(Dataset.from_arrays(bags, np.arange(len(y)) % 2), "aMILLDM")
        assert ranking.stands_out == ()
        assert ranking.sentence.startswith("No feature stands out")


def test_a_model_without_held_out_scores_is_judged_on_new_bags():
    data = planted_dataset(60)
    model = replace(mildm.train(data, "MILR"), held_out_values=None, held_out_positions=None)
    assert "keeps no test" in model.rank_features(data).sentence
    new = Dataset.from_arrays(*planted(40, seed=1)[:2], ids=range(100, 140))
    assert model.rank_features(new).stands_out == ("f2",)


def test_wide_sparse_bags():
    bags, y, _ = planted(60)
    noise = [sparse.random_array((len(b), 3000), density=0.002, rng=i) for i, b in enumerate(bags)]
    bags = [sparse.hstack([n, b * (b > 3)]) for n, b in zip(noise, bags, strict=True)]
    data = Dataset.from_arrays(bags, y)
    model = mildm.train(data, "aMILLDM")
    assert model.rank_features(data).stands_out == ("f3002",)
    explanation = model.explain(data)
    assert explanation.feature_columns[0] == "f3002"
    assert len(explanation.feature_columns) == explaining.MOST_FEATURES
    assert "300 most telling of 3,006" in " ".join(explanation.notes)


@pytest.mark.parametrize("marks", [(0, 1), (1, 0)])
def test_a_rare_kind_is_counted_and_its_share_is_true(marks):
    data, rows = made_up(bags=30, size=600, features=10, rare=0.02, marks=marks)
    model, wanted = (
        with_telling_limits(mildm.train(data), data.bags),
        np.array([len(own) for own in rows]),
    )
    counts = model.explain(data).by_bag()["telling_count"]
    assert counts[wanted == 0].mean() < 1
    assert counts[wanted > 0].mean() == pytest.approx(wanted[wanted > 0].mean(), rel=0.25)
    assert model.explain(data.subset([3]))["telling_count"][0] == counts[3]
    words = model.rank_features(data).sentence.split()
    assert words[3] == str(marks.index(1))
    assert float(words[6].rstrip("%")) == pytest.approx(2, rel=0.3)


def test_numbers():
    random = np.random.default_rng(0)
    counts = np.arange(60) % 6
    bags = [random.normal(size=(10, 4)) for _ in counts]
    for bag, count in zip(bags, counts, strict=True):
        bag[:count, 2] += 6
    data = Dataset.from_arrays(bags, counts + random.normal(0, 0.2, 60), task="regression")
    model = with_telling_limits(mildm.train(data, "MILMR"), data.bags)
    ranking, by_bag = model.rank_features(data), model.explain(data).by_bag()
    assert (ranking.stands_out, ranking["direction"][0]) == (("f3",), "higher")
    assert np.abs(by_bag["telling_count"] - counts).mean() < 1
    np.testing.assert_allclose(by_bag["predicted"], model.predict(data)["predicted"])


def mixed_data():
    random, y = np.random.default_rng(0), np.arange(60) % 2
    bags = [np.column_stack([random.normal(50, 9, (5, 2)), random.integers(2, size=5)]) for _ in y]
    for bag, label in zip(bags, y, strict=True):
        bag[0, 2] = 2 * label
        bag[1, 0] = np.nan
    places = random.uniform(0, 900, (2, 300))
    names = Feature("cell", "nominal", tuple(f"c{number}" for number in range(300)))
    return replace(
        Dataset.from_arrays(bags, y),
        features=(
            Feature("Rank"),
            Feature("size"),
            Feature("colour", "nominal", ("a", "b", "red")),
        ),
        instance_columns=(
            InstanceColumn(Feature("Centroid Y"), places[1]),
            InstanceColumn(Feature("Centroid X"), places[0]),
            InstanceColumn(names, np.arange(300), holds_names=True),
        ),
    )


def test_an_explanation_carries_the_users_own_names_and_values(tmp_path):
    data = mixed_data()
    model = mildm.train(data, "MILR", standardise=True)
    assert model.rank_features(data).rows()[0][::2] == ("colour", "is red", "1")
    explanation = model.explain(data)
    assert explanation.positions == ("Centroid X", "Centroid Y")
    explanation.save(tmp_path / "e.csv")
    table = pd.read_csv(tmp_path / "e.csv")
    assert list(table)[7:14] == [
        *("cell", "Centroid Y", "Centroid X"),
        *("telling", "telling_count", "telling_share", "colour"),
    ]
    assert table["cell"][7] == "c7"
    np.testing.assert_allclose(table["Rank (data)"], data.bags.instances[:, 0])
    assert ((table["colour"] == "red") == (table["telling"] == "yes")).mean() > 0.98
    shares = (table["telling"] == "yes").groupby(table["bag"]).mean()
    np.testing.assert_allclose(explanation.by_bag()["telling_share"], shares)


def test_a_long_listing_is_written_whole(tmp_path):
    columns = {f"c{number}": np.arange(3000) + number for number in range(200)}
    mildm.model.Listing(columns).save(tmp_path / "long.csv")
    assert pd.read_csv(tmp_path / "long.csv").equals(pd.DataFrame(columns))


@pytest.mark.parametrize("positions", [[1], [0, 1, 2]])
def test_a_few_bags_still_show_the_telling_features_first(positions):
    random = np.random.default_rng(0)
    bags = random.normal(size=(40, 300, 12))
    bags[1::2, :12, [4, 9]] += 5
    model = mildm.train(mildm.Dataset.from_arrays(bags, np.arange(40) % 2))
    assert set(model.explain(bags[positions]).feature_columns[:2]) == {"f5", "f10"}
