"""Whether differences between methods are larger than chance would make them."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import special

from mildm_core.evaluation.results import Result, Row, Trial
from mildm_core.evaluation.settings import metric_key
from mildm_core.numerics import Floats

LEVEL = 0.05

_EQUAL = 1e-12


def corrected_t_test(differences: Floats, test_ratio: float) -> float:
    """The two-sided p-value of Nadeau and Bengio's test on per-fold differences.

    Folds share training bags, so the variance of their mean is taken as (1/n + test bags /
    training bags) times their own. A `test_ratio` of 0 gives the plain paired test.
    """
    count, mean = len(differences), abs(float(np.mean(differences)))
    error = np.std(differences, ddof=1) * np.sqrt(1 / count + test_ratio)
    if error < _EQUAL:
        return float(mean < _EQUAL)
    return float(2 * special.stdtr(count - 1, -mean / error))


def sign_test(wins: int, losses: int) -> float:
    """The exact two-sided p-value of a fair coin."""
    return min(1.0, float(2 * special.bdtr(min(wins, losses), wins + losses, 0.5)))


def mcnemar_test(gains: Floats) -> float:
    """The two-sided p-value, with a continuity correction, from what one method gains on another
    in each bag: the bag's weight, 0, or minus its weight."""
    if not gains.any():
        return 1.0
    lead = abs(gains.sum()) - np.abs(gains[gains != 0]).mean()
    return min(1.0, float(2 * special.ndtr(-lead / np.linalg.norm(gains))))


def holm(p_values: Floats) -> Floats:
    """p-values adjusted so that the chance of any false finding among them stays at the level."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


class Pair(NamedTuple):
    """`better` is ahead by `difference`. `adjusted_p` allows for all the pairs tested."""

    better: Row
    worse: Row
    difference: float
    p: float
    adjusted_p: float

    @property
    def significant(self) -> bool:
        return self.adjusted_p < LEVEL


class Comparison(NamedTuple):
    """The methods of one trial, best first by `metric`.

    `pairs` holds every two methods, and `against_baseline` each method with the majority class.
    """

    trial: Trial
    metric: str
    test: str
    ranked: list[Row]
    pairs: list[Pair]
    against_baseline: list[Pair]


def compare(result: Result, trial: Trial | None = None, metric: str | None = None) -> Comparison:
    """Test the differences in one trial, by default the first, on the settings' metric."""
    trial, baseline = trial or result.trials[0], result.baseline_of(trial or result.trials[0])
    metric, splits = metric_key(metric or result.settings.compare_by), trial.splits
    single, plain = splits.max() == 0, result.settings.plain_t_test
    # One split, or folds that lack a class, can only be compared bag by bag.
    by_bags = single or trial.pooled or np.isnan(baseline.per_fold[metric]).any()
    if by_bags and metric != "accuracy":
        metric = "balanced_accuracy"
    class_sizes = np.bincount(trial.actual)[trial.actual]
    weights = np.ones(len(splits)) if metric == "accuracy" else 1 / class_sizes

    def p_value(first: Row, second: Row) -> float:
        right, other = first.predicted == trial.actual, second.predicted == trial.actual
        gains = weights * right - weights * other
        if single:
            return mcnemar_test(gains)
        if trial.pooled:
            differences: np.ndarray = np.bincount(splits, gains)
        else:
            differences = first.per_fold[metric] - second.per_fold[metric]
        if np.ptp(differences) < _EQUAL < abs(differences[0]):
            # Small folds often agree exactly. The t-test would then be certain, however few the
            # bags, so ask the bags of one repetition.
            return mcnemar_test(gains[trial.repeat == 0])
        return corrected_t_test(differences, 0 if plain else trial.test_ratio)

    def best_first(rows: list[Row]) -> list[Row]:
        return sorted(rows, key=lambda row: -round(row.metric(metric).mean, 12))

    def tested(couples: list[list[Row]]) -> list[Pair]:
        p_values = np.array([p_value(*couple) for couple in couples])
        return [
            Pair(a, b, a.metric(metric).mean - b.metric(metric).mean, float(p), float(adjusted))
            for (a, b), p, adjusted in zip(couples, p_values, holm(p_values), strict=True)
        ]

    ranked = best_first(result.rows_of(trial))
    test = "plain paired t-test" if plain else "corrected resampled t-test"
    return Comparison(
        trial,
        metric,
        ("McNemar test" if single else test) + " with Holm's adjustment",
        ranked,
        tested(list(map(list, combinations(ranked, 2)))),
        tested([best_first([baseline, row]) for row in ranked]),
    )


class Ranking(NamedTuple):
    """Mean ranks over data sets, best (lowest) first, and Friedman's p-value for them."""

    metric: str
    datasets: int
    mean_ranks: dict[str, float]
    p: float


def rank_methods(result: Result, metric: str | None = None) -> Ranking | None:
    """Rank the methods that finished on every data set. None with fewer than two of either."""
    metric = metric_key(metric or result.settings.compare_by)
    by_trial = [
        {row.name: round(row.metric(metric).mean, 12) for row in rows}
        for rows in map(result.rows_of, result.trials)
        if rows and not np.isnan(rows[0].metric(metric).mean)
    ]
    names = [name for name in (by_trial or [{}])[0] if all(name in each for each in by_trial)]
    if len(names) < 2 or len(by_trial) < 2:
        return None
    from scipy import stats  # slow to import, and needed only here

    values = np.array([[each[name] for name in names] for each in by_trial])
    if (values == values[:, :1]).all():
        p = 1.0
    elif len(names) == 2:  # Friedman's test on two methods is the sign test
        p = sign_test(*(int(np.sum(values[:, i] > values[:, 1 - i])) for i in (0, 1)))
    else:
        p = float(stats.friedmanchisquare(*values.T).pvalue)
    ranks = zip(names, stats.rankdata(-values, axis=1).mean(axis=0).tolist(), strict=True)
    return Ranking(metric, len(values), dict(sorted(ranks, key=lambda item: item[1])), p)
