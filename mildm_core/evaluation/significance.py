"""Whether differences between methods are larger than chance would make them."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import special

from mildm_core.evaluation.results import Result, Row, Trial
from mildm_core.evaluation.settings import METRICS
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
        # A few small folds often agree exactly. That shows only the sign of the difference.
        return 1.0 if mean < _EQUAL else sign_test(count, 0)
    return float(2 * special.stdtr(count - 1, -mean / error))


def sign_test(wins: int, losses: int) -> float:
    """The exact two-sided p-value of a fair coin. On discordant bags, this is McNemar's test."""
    return min(1.0, float(2 * special.bdtr(min(wins, losses), wins + losses, 0.5)))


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
    metric, splits = metric or result.settings.compare_by, trial.splits
    single, plain = splits.max() == 0, result.settings.plain_t_test
    # One split, or folds that lack a class, can only be compared bag by bag.
    if single or trial.pooled or np.isnan(baseline.per_fold[metric]).any():
        metric = "accuracy"

    def by_fold(row: Row) -> Floats:
        if not trial.pooled:
            return row.per_fold[metric]
        return np.bincount(splits, row.predicted == trial.actual) / np.bincount(splits)

    def p_value(first: Row, second: Row) -> float:
        if not single:
            ratio = 0 if plain else trial.test_ratio
            return corrected_t_test(by_fold(first) - by_fold(second), ratio)
        right, other = first.predicted == trial.actual, second.predicted == trial.actual
        return sign_test(int(np.sum(right & ~other)), int(np.sum(other & ~right)))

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
        ("exact McNemar test" if single else test) + " with Holm's adjustment",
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
    metric = metric or result.settings.compare_by
    assert metric in METRICS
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
