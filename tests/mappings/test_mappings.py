"""The mappings, against their definitions written out literally."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import mildm_core as mildm
from mildm_core import Bags
from mildm_core.data.features import Feature
from mildm_core.distances import kernel as distances
from mildm_core.mappings.scoring import instance_scores
from tests.samples import planted

BAGS, Y, _ = planted(24)
INSTANCES = np.vstack(BAGS)
OWNERS = np.repeat(np.arange(24), list(map(len, BAGS)))


def similarities(bags, pool, sigma2):
    return np.array([np.exp(-cdist(b, pool, "sqeuclidean") / sigma2).max(axis=0) for b in bags])


def laplacian_scores(bags, y, sigma2):
    same = y[:, None] == y
    q = np.where(same, -1 / same.sum(), 1 / (~same).sum())
    columns = similarities(bags, np.vstack(bags), sigma2)
    return np.diag(columns.T @ (np.diag(q.sum(axis=1)) - q) @ columns)


@given(
    labels=st.lists(st.integers(0, 3), min_size=2, max_size=15).filter(lambda y: len(set(y)) > 1),
    sigma2=st.sampled_from([0.5, 10, 1000]),
)
def test_the_fast_score_is_the_laplacian_form(labels, sigma2):
    y = np.unique(labels, return_inverse=True)[1]
    arrays = planted(len(y) + 2, seed=sum(labels))[0]
    fold, expected = Bags.from_arrays(arrays)[2:], laplacian_scores(arrays[2:], y, sigma2)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(distances, "TILE", 5)
        np.testing.assert_allclose(instance_scores(fold, y, sigma2).values, expected, atol=1e-13)
        screened, margins = instance_scores(fold.detached(), y, sigma2)
    assert (np.abs(screened - expected) <= margins + 1e-15).all()


@given(
    name=st.sampled_from(["aMILGDM", "pMILLDM"]),
    gap=st.sampled_from([0, 1e-7, 1e-5]),
    scale=st.sampled_from([1e-25, 1, 1e25]),
    width=st.sampled_from([1, 32, 1e8]),
    store=st.sampled_from([np.asarray, sparse.csr_array]),
)
def test_screening_in_float32_finds_the_float64_pool(name, gap, scale, width, store):
    """Each instance has a twin that float32 cannot tell from it."""
    arrays = [store(scale * (3 + np.vstack([bag, bag * (1 + gap)]))) for bag in BAGS]
    screened, exact = (
        getattr(mildm, name)(pool_size=11, width=width).fit(bags, Y)
        for bags in (arrays, Bags.from_arrays(arrays).as_fold())
    )
    assert np.array_equal(screened.pool_bags_, exact.pool_bags_)
    assert np.array_equal(screened.pool_instances_, exact.pool_instances_)


@given(
    seed=st.integers(0, 100),
    width=st.sampled_from([0.01, 1, 32, 999]),
    gap=st.sampled_from([1e-6, 1e-4]),
)
def test_screening_a_fold_of_large_bags_finds_the_literal_pool(seed, width, gap):
    random = np.random.default_rng(seed)
    arrays = [np.vstack([bag, bag * (1 + gap)]) for bag in random.normal(size=(14, 20, 3))]
    fold, y = Bags.from_arrays([*arrays, 1e30 * arrays[0]])[:14], np.arange(14) % 2
    mapping = mildm.aMILGDM(width=width).fit(fold, y)
    expected = laplacian_scores(arrays, y, mapping.sigma2_)
    screened, margins = instance_scores(fold, y, mapping.sigma2_)
    assert (np.abs(screened - expected) <= margins).all()
    np.testing.assert_allclose(mapping.pool_scores_, -np.sort(-expected)[:14], rtol=1e-7)


@pytest.mark.parametrize("name", ["aMILGDM", "pMILGDM", "aMILLDM", "pMILLDM"])
@pytest.mark.parametrize("size", [None, 5])
def test_pools_and_mapped_bags(name, size):
    scores = laplacian_scores(BAGS, Y, 20)
    sources = np.flatnonzero(Y) if name[0] == "p" else np.arange(24)
    rows = np.flatnonzero(np.isin(OWNERS, sources))
    if name.endswith("LDM"):
        rows = np.array([max(rows[OWNERS[rows] == bag], key=scores.__getitem__) for bag in sources])
    rows = rows[np.argsort(-scores[rows])][: size or len(sources)]
    mapping = getattr(mildm, name)(pool_size=size, sigma2=20)
    np.testing.assert_allclose(
        mapping.fit_transform(BAGS, Y), similarities(BAGS, INSTANCES[rows], 20)
    )
    np.testing.assert_array_equal(mapping.pool_, INSTANCES[rows])
    assert np.array_equal(BAGS[mapping.pool_bags_[3]][mapping.pool_instances_[3]], mapping.pool_[3])


def test_the_default_sigma_follows_the_training_instances_alone():
    fold = Bags.from_arrays([*BAGS, 1e6 * BAGS[0]])[:24]
    assert mildm.aMILLDM().fit(fold, Y).sigma2_ == pytest.approx(INSTANCES.var(axis=0).sum())


POOL_METHODS = ["aMILLDM", "pMILGDM", "MILES", "aMILIS", "MILFM", "MILIR"]


@pytest.mark.parametrize(("method", "width"), [*((m, 6) for m in POOL_METHODS), ("aMILLDM", 60)])
def test_a_feature_in_another_unit_does_not_drown_the_signal(method, width):
    units = np.where(np.arange(width) == 3, 2000, 1)
    (train, y, _), (test, test_y, _) = (planted(80, width=width, seed=s, shift=14) for s in (0, 1))

    def accuracy(factors, **options):
        model = mildm.build(method, "svm", options).fit([bag * factors for bag in train], y)
        return model.score([bag * factors for bag in test], test_y)

    assert accuracy(units) >= accuracy(1) - 0.05 > 0.7
    assert accuracy(units, scaling="none") < accuracy(units) - 0.1


def test_scales_come_from_the_training_bags_and_the_pool_keeps_the_datas_units():
    mixed = [bag * np.where(np.arange(bag.shape[1]), 1, 1024) for bag in BAGS]
    fold = Bags.from_arrays([*mixed, 1e6 * BAGS[0]])[:24]
    mapping, alone = mildm.aMILLDM().fit(fold, Y), mildm.aMILLDM().fit(mixed, Y)
    assert mapping.factors_[0] in (2**-9, 2**-10, 2**-11) and set(mapping.factors_[1:]) == {1}
    np.testing.assert_allclose(mapping.transform(fold), alone.transform(mixed))
    assert np.array_equal(
        mapping.pool_[0], mixed[mapping.pool_bags_[0]][mapping.pool_instances_[0]]
    )
    assert mildm.aMILLDM(sigma2=5).fit(mixed, Y).factors_ is None


@pytest.mark.parametrize("method", ["aMILLDM", "aMILGDM", "aMILIS"])
def test_the_default_pool_has_a_ceiling(method, monkeypatch):
    monkeypatch.setattr("mildm_core.mappings.base.DEFAULT_POOL_CEILING", 5)
    monkeypatch.setattr("mildm_core.mappings.mildm.MOST_SOURCE_BAGS", 12)
    kind = getattr(mildm, method)
    with pytest.warns(match="limited to 5 members|sample of 12"):
        assert len(kind().fit(BAGS, Y).pool_) == 5
    assert len(kind(pool_size=20).fit(BAGS, Y).pool_) == 20
    assert len(kind(sigma2=9).fit(BAGS, Y).pool_) == 24


def test_a_pool_larger_than_the_candidates_is_a_stated_adjustment():
    with pytest.warns(UserWarning, match="fewer than 500 candidates"):
        assert len(mildm.pMILLDM(pool_size=500).fit(BAGS, Y).pool_) == 12


def test_sampled_candidates_get_their_exact_scores():
    sampled = mildm.aMILGDM(sigma2=20, candidates=48, pool_size=48).fit(BAGS, Y)
    rows = np.searchsorted(OWNERS, sampled.pool_bags_) + sampled.pool_instances_
    assert np.bincount(sampled.pool_bags_).tolist() == [2] * 24
    np.testing.assert_allclose(sampled.pool_scores_, laplacian_scores(BAGS, Y, 20)[rows])


def negative_density(k, sigma2):
    apart = cdist(INSTANCES, INSTANCES, "sqeuclidean") + np.diag(np.full(len(INSTANCES), np.inf))
    return np.exp(-np.sort(apart[:, Y[OWNERS] == 0], axis=1)[:, :k] / sigma2).mean(axis=1)


@pytest.mark.parametrize("as_fold", [False, True])
@pytest.mark.parametrize("k", [3, 40])
def test_milis_and_milir_choose_by_negative_density(as_fold, k):
    bags = Bags.from_arrays([*BAGS, *planted(20, seed=5)[0]])[:24] if as_fold else BAGS
    density = negative_density(k, 20)
    least = [int(density[bag == OWNERS].argmin()) for bag in range(24)]
    most = [int(density[bag == OWNERS].argmax()) for bag in range(24)]

    def chosen(kind, **options):
        mapping = kind(neighbours=k, sigma2=20, **options).fit(bags, Y)
        return dict(zip(mapping.pool_bags_, mapping.pool_instances_, strict=True))

    assert chosen(mildm.pMILIS) == {bag: least[bag] for bag in range(1, 24, 2)}
    assert chosen(mildm.aMILIS) == dict(enumerate(least))
    assert chosen(mildm.aMILIS, negatives="most") == dict(enumerate(np.where(Y, least, most)))
    mapped = mildm.MILIR(neighbours=k, sigma2=20).fit_transform(bags, Y)
    assert np.array_equal(mapped, [bag[row] for bag, row in zip(BAGS, least, strict=True)])


def test_milfm_joins_positive_instances_with_settled_centres():
    mapping = mildm.MILFM().fit(BAGS, Y)
    negatives, centres = INSTANCES[Y[OWNERS] == 0], mapping.pool_[mapping.pool_bags_ < 0]
    assert np.array_equal(mapping.pool_[:-12], INSTANCES[Y[OWNERS] == 1])
    clusters = cdist(negatives, centres).argmin(axis=1)
    np.testing.assert_allclose(centres, [negatives[clusters == c].mean(axis=0) for c in range(12)])


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_summaries(store):
    arrays = [bag * (np.abs(bag) > 0.5) for bag in BAGS]
    low, high, mean = (
        np.array([f(bag, axis=0) for bag in arrays]) for f in (np.min, np.max, np.mean)
    )
    wanted = {"mean": mean, "midrange": (low + high) / 2, "minmax": np.hstack([low, high])}
    for summary, expected in wanted.items():
        mapped = mildm.MILMR(summary).fit_transform(list(map(store, arrays)))
        np.testing.assert_allclose(sparse.csr_array(mapped).toarray(), expected, atol=1e-15)


@pytest.mark.parametrize("bags", [BAGS, Bags.from_arrays(BAGS)], ids=["list", "Bags"])
def test_it_works_in_scikit_learn(bags):
    pipeline = make_pipeline(mildm.aMILGDM(), MinMaxScaler(), LogisticRegression())
    assert cross_val_score(pipeline, bags, Y, cv=3).mean() > 0.9
    search = GridSearchCV(pipeline, {"amilgdm__pool_size": [2, 6]}, cv=3).fit(bags, Y)
    assert len(search.best_estimator_[0].pool_) == search.best_params_["amilgdm__pool_size"]


def test_ib1_gives_a_tie_to_the_earliest_row():
    rows, y = np.array([[0.0], [0.2], [0.6], [0.6], [1.0]]), [0, 1, 0, 1, 1]
    predicted, scores = mildm.IB1().fit(rows, y).classify([[0.4], [0.6], [0.9]])
    assert predicted.tolist() == [1, 0, 1]
    np.testing.assert_allclose(scores[:, 1], [0.5, 0.5, 0.3 / 0.4])


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_preprocessing_learns_from_the_training_bags_alone(store):
    colour, ring = (
        Feature("colour", "nominal", tuple("abc")),
        Feature("ring", "nominal", ("n", "y")),
    )
    train = [np.array([[1, 2, 1], [1, 6, 1.0]]), np.array([[0, 2, 0], [np.nan, 6, 1]])]
    new = [np.array([[np.nan, np.nan, np.nan], [2, 100, 0]])]
    expected = np.array([[4, 2 * 2**0.5, 0, 2, 0], [100, 0, 0, 0, 2]])  # x deviates by 2
    for standardise, wanted in (False, expected), (True, expected / 2):
        fitted = mildm.Preprocessor([colour, Feature("x"), ring], standardise)
        values = fitted.fit(list(map(store, train))).transform(list(map(store, new))).instances
        np.testing.assert_allclose(sparse.csr_array(values).toarray(), wanted)


def test_classifying_in_blocks_changes_nothing(monkeypatch):
    model = mildm.build("MILES").fit(BAGS[:12], Y[:12])
    whole = model.predict_proba(BAGS[12:])
    monkeypatch.setattr("mildm_core.learners.mapped._MAPPED_AT_ONCE", 200)
    np.testing.assert_allclose(model.predict_proba(BAGS[12:]), whole)
