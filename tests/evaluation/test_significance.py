import numpy as np
import pytest
from scipy import stats

from mildm_core import MILR, Dataset, compare, evaluate, rank_methods, summary
from mildm_core.evaluation.significance import corrected_t_test, friedman_test, holm, sign_test
from tests.samples import planted, planted_dataset

METHODS = "aMILLDM,MILMR,MILES"


def test_the_corrected_t_test_on_a_worked_example():
    # Mean 0.05, sample variance 0.025 / 9, so t = 0.05 / sqrt((1/10 + 1/9) × 0.025 / 9) = 2.0647.
    # With 9 degrees of freedom that lies between the tables' 1.833 (0.10) and 2.262 (0.05).
    differences = np.array([0.1, 0.0] * 5)
    assert corrected_t_test(differences, 1 / 9) == pytest.approx(0.0690, abs=1e-4)
    assert corrected_t_test(differences, 0) == pytest.approx(stats.ttest_1samp(differences, 0)[1])


@pytest.mark.parametrize(("count", "significant"), [(10, False), (60, True)])
def test_folds_that_agree_exactly_are_only_as_strong_as_their_bags(count, significant):
    result = evaluate(planted_dataset(count, shift=50), methods="aMILLDM", paper=True)
    assert result.row().metric("accuracy")[:2] == (1, 0)
    assert compare(result).against_baseline[0].significant == significant


@pytest.mark.parametrize("scheme", [{"leave_one_out": True}, {"holdout": 0.5, "repeats": 1}])
def test_always_answering_a_large_majority_does_not_win(scheme, monkeypatch):
    monkeypatch.setattr(MILR, "_scores", lambda self, bags: np.zeros(len(bags)))
    data = planted_dataset(120, shift=2.5)
    data = data.subset([*range(0, 120, 2), *range(1, 20, 2)])
    result = evaluate(data, methods="MILR,MILMR", classifiers="nb", compare_by="auc", **scheme)
    assert compare(result).ranked[0].method == "MILMR"
    assert "against 0.50 for that guess" in summary(result)[0]


def test_holm_and_the_sign_test():
    adjusted = holm(np.array([0.01, 0.04, 0.03, 0.005, 0.9]))
    np.testing.assert_allclose(adjusted, [0.04, 0.09, 0.09, 0.025, 0.9])
    assert sign_test(9, 2) == pytest.approx(stats.binomtest(9, 11).pvalue)
    assert sign_test(0, 0) == 1


def test_a_real_difference_is_called_clear_and_a_guess_is_not():
    result = evaluate(planted_dataset(100, shift=3.5, width=4), methods="MILMR,aMILLDM", repeats=3)
    (pair,) = compare(result).pairs
    differences = np.subtract(*(r.per_fold["balanced_accuracy"] for r in reversed(result.rows)))
    t = differences.mean() / np.sqrt((1 / 30 + 1 / 9) * differences.var(ddof=1))
    assert pair.better.method == "aMILLDM" and 2 * stats.t.sf(t, 29) <= pair.p < 0.01
    assert "clearly ahead of MILMR + ib1" in summary(result)[0]
    noise = evaluate(
        Dataset.from_arrays(planted(50)[0], [0, 0, 1, 1] * 12 + [0, 1]),
        methods="aMILLDM",
        repeats=3,
    )
    assert "that guess" in summary(noise)[0]


def test_one_split_is_compared_bag_by_bag():
    result = evaluate(planted_dataset(80, shift=3), methods=METHODS, holdout=0.5, repeats=1)
    pair = compare(result).pairs[1]
    # The gain in balanced accuracy is half the gap between the classes' mean of this.
    calls = (pair.better.predicted - pair.worse.predicted).astype(float)
    positives, negatives = (calls[pair.better.trial.actual == code] for code in (1, 0))
    own = positives.var(ddof=1) / 20 + negatives.var(ddof=1) / 20
    t = (positives.mean() - negatives.mean()) / np.sqrt(max(own, calls.var() * (1 / 20 + 1 / 20)))
    assert pair.p == pytest.approx(2 * stats.t.sf(t, 38))


@pytest.mark.parametrize("scheme", [{"repeats": 3}, {"repeats": 1}, {"holdout": 0.3, "repeats": 1}])
def test_noise_with_a_rare_class_gives_no_findings(scheme):
    found = 0
    for seed in range(20):
        instances = np.random.default_rng(seed).normal(size=(210, 3, 4))
        noise = Dataset.from_arrays(instances, np.arange(210) < 10)
        result = evaluate(noise, methods="MILMR", classifiers="ib1,nb", **scheme)
        found += compare(result).pairs[0].significant
    assert found <= 2


def test_the_bags_of_one_patient_count_once():
    data = planted_dataset(12, shift=3)
    copies = np.repeat(np.arange(12), 10)
    bags = [data.bags[copy] + 1e-3 * n for n, copy in enumerate(copies)]
    grouped = Dataset.from_arrays(bags, copies % 2, groups=copies)
    p_values = [
        compare(evaluate(each, methods="MILR", leave_one_out=True)).against_baseline[0].p
        for each in (data, grouped)
    ]
    assert p_values[1] > p_values[0] / 5


def test_friedmans_test_is_exact_for_few_data_sets():
    # The same one of three methods wins all three sets in 3 of 27 equally likely ways.
    assert friedman_test(np.array([[2.0, 1, 1]] * 3)) == pytest.approx(3 / 27)
    many = np.random.default_rng(0).normal(size=(30, 3)) + np.array([0, 0, 0.5])
    assert friedman_test(many) == pytest.approx(stats.friedmanchisquare(*many.T).pvalue, abs=0.02)


def test_mean_ranks_and_friedmans_test():
    datasets = [planted_dataset(40, seed=seed, shift=3, name=f"set{seed}") for seed in range(5)]
    result = evaluate(datasets, methods=METHODS, repeats=1, compare_by="auc")
    table = np.array([row.metric("auc").mean for row in result.rows]).reshape(5, 3).round(12)
    ranking = rank_methods(result)
    assert ranking.p == friedman_test(table)
    assert ranking.mean_ranks["MILMR + ib1"] == stats.rankdata(-table, axis=1)[:, 1].mean()
    assert summary(result)[0].startswith("Over 5 data sets")
