"""Probabilities, cut-offs and intervals, and the held-out scores that they come from."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import expit, logit
from sklearn.calibration import _sigmoid_calibration
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

from mildm_core import Bags, DataError, Dataset, aMILGDM, catalog, load_model, train
from mildm_core.estimator import HeldOut
from mildm_core.learners.auto import ridge, sampling
from mildm_core.learners.calibration import Calibration, cut_off, half_width, held_out
from mildm_core.progress import collecting_notes
from tests.samples import graded, planted, planted_dataset


def two_columns(scores):
    return HeldOut(np.arange(len(scores)), np.column_stack([1 - scores, scores]))


def test_calibration_is_platts():
    random = np.random.default_rng(0)
    y = (random.random(80) < 0.3).astype(int)
    held = two_columns(expit(random.normal(y, 1) / 5))
    slope, intercept = _sigmoid_calibration(logit(held.values[:, 1]), y)
    expected = expit(-slope * logit(held.values[:, 1]) - intercept)
    assert Calibration.of(held, y).probabilities(held.values)[:, 1] == pytest.approx(
        expected, abs=1e-3
    )


def test_scores_that_run_against_the_labels_give_the_classes_share():
    y = np.repeat([0, 1], [150, 50])
    held = two_columns(0.8 - 0.6 * y)
    assert Calibration.of(held, y).probabilities(held.values)[:, 1] == pytest.approx(0.25, abs=0.01)


@pytest.mark.parametrize("wanted", ["sensitivity", "specificity"])
def test_a_cut_off_gives_its_share_on_average(wanted):
    from scipy.stats import norm

    random, y, reached = np.random.default_rng(0), np.arange(78) % 2, []
    for _ in range(1000):
        cut = logit(cut_off(two_columns(expit(random.normal(y))), y, **{wanted: 0.9}))
        reached.append(norm.sf(cut - 1) if wanted == "sensitivity" else norm.cdf(cut))
    assert 0.9 <= np.mean(reached) < 0.915


@pytest.mark.parametrize("wanted", ["sensitivity", "specificity"])
def test_a_cut_off_does_not_waste_the_gap_between_the_classes(wanted):
    y = np.repeat([0, 1], 40)
    scores = np.append(np.linspace(0.1, 0.2, 40), np.linspace(0.8, 0.9, 40))
    assert cut_off(two_columns(scores), y, **{wanted: 0.9}) == pytest.approx(0.5, abs=0.01)


def test_too_few_bags_for_a_cut_off_or_an_interval_are_noted():
    y = np.arange(10) % 2
    with collecting_notes() as notes:
        assert cut_off(two_columns(np.arange(10) / 10), y, 0.95) == pytest.approx(0.05)
        assert np.isnan(half_width(HeldOut(np.arange(8), np.zeros(8)), np.arange(8.0)))
    assert "at least 19 positive" in notes[0] and "at least 9" in notes[1]


@pytest.mark.parametrize("method", ["auto", "aMILLDM", "MILR"])
def test_a_groups_twins_do_not_vouch_for_it(method):
    random = np.random.default_rng(1)
    groups = np.arange(160) // 4
    bags = random.normal(size=(40, 1, 30))[groups] + random.normal(0, 0.1, (160, 3, 30))
    bags, y = Bags.from_arrays(bags), groups % 2

    def auc(given):
        held = held_out(catalog.build(method).fit(bags, y, given), bags, y, given)
        return roc_auc_score(y[held.positions], held.values[:, 1])

    assert auc(None) > 0.85 and auc(groups) < 0.7


def test_leaving_groups_out_equals_refitting_without_them(monkeypatch):
    monkeypatch.setattr(ridge, "PENALTIES", np.array([0.3]))
    random = np.random.default_rng(0)
    rows, groups = random.normal(size=(30, 4)), np.repeat(np.arange(7), [1, 2, 2, 3, 3, 9, 10])
    target = rows[:, 0] - rows[:, 0].mean() + np.tile([1, -1], 15)
    distances = cdist(rows, rows, "sqeuclidean")
    found = ridge.DistanceRidge().learn(distances, np.arange(30), target[:, None], groups)[:, 0]
    for group in range(7):
        rest = groups != group
        oracle = Ridge(0.3 * rows.var(axis=0).sum()).fit(rows[rest], target[rest])
        assert found[~rest] == pytest.approx(oracle.predict(rows[~rest]) - target[rest].mean())


def test_sampling_bags_does_not_make_a_rare_class_likelier(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_BAGS", 200)
    bags = np.random.default_rng(0).normal(size=(1000, 2, 3))
    model = train(Dataset.from_arrays(bags, (np.arange(1000) % 10 == 0) * 1))
    assert model.predict(bags, force=True)["probability"].mean() == pytest.approx(0.1, abs=0.04)


@pytest.mark.parametrize("method", ["auto", "aMILLDM"])
@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities_come_true(method, classes):
    model = train(planted_dataset(240, classes, shift=2.5), method)
    bags, y, _ = planted(1500, classes, seed=1, shift=2.5)
    answers = model.predict(bags, force=True)
    came_true = y == 1 if classes == 2 else answers["predicted"] == y.astype(str)
    for part in np.array_split(np.argsort(answers["probability"]), 3):
        assert answers["probability"][part].mean() == pytest.approx(came_true[part].mean(), abs=0.1)


@pytest.mark.parametrize("method", ["auto", "aMILLDM"])
def test_intervals_cover_nine_in_ten(method):
    bags, y, _ = graded(1000, seed=1)
    answers = train(Dataset.from_arrays(*graded(200)[:2]), method).predict(bags, force=True)
    assert 0.85 < np.mean((answers["low"] <= y) & (y <= answers["high"])) < 0.96


def test_a_model_keeps_its_cut_off(tmp_path):
    train(planted_dataset(200, shift=2), "MILR", sensitivity=0.95).save(tmp_path / "cut.mildm")
    model, (bags, y, _) = load_model(tmp_path / "cut.mildm"), planted(1000, seed=1, shift=2)
    answers = model.predict(bags, force=True)
    assert ((answers["predicted"] == "1") == (answers["score"] >= model.cut_off)).all()
    assert np.mean(answers["predicted"][y == 1] == "1") > 0.9
    assert "sensitivity of 95%" in model.describe()
    with pytest.raises(DataError, match="two classes"):
        train(planted_dataset(30, 3), "MILR", specificity=0.9)


def test_mildms_score_for_numbers_is_the_literal_sum_over_pairs():
    bags, y, _ = graded(20)
    instances = np.vstack(bags)
    columns = np.exp(-np.array([cdist(b, instances, "sqeuclidean").min(0) for b in bags]) / 9)
    unlike = ((y[:, None] - y) / np.ptp(y)) ** 2
    q = unlike / unlike.sum() - (1 - unlike) / (1 - unlike).sum()
    expected = np.einsum("ij,ijk->k", q, (columns[:, None] - columns) ** 2) / 2
    for given in bags, Bags.from_arrays(bags).as_fold():
        found = aMILGDM(sigma2=9).fit(given, y).pool_scores_
        assert found == pytest.approx(np.sort(expected)[::-1][:20])
