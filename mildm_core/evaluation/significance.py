"""Whether differences between methods are larger than chance would make them."""

from itertools import combinations
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy import special

from mildm_core.catalog.metrics import METRICS, USUAL_METRIC, metric_key
from mildm_core.evaluation.results import DatasetTrial, MethodResult, Result
from mildm_core.numerics import Floats, Ints
from mildm_core.support.errors import SettingsError
from mildm_core.support.frames import frame_of, html_of

LEVEL = 0.05

_EQUAL = 1e-12

_TRAINED_ON_TOO = 2
"""In cross-validation each bag also trains the models that test the others. Two bags that decide
each other's labels are right or wrong together, which can double the variance."""

_MOST_SETS_PERMUTED = 30
_PERMUTATIONS = 20_000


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


def bag_test(trial: DatasetTrial, first: Ints, second: Ints, balanced: bool) -> float:
    """The two-sided p-value for a difference in accuracy, or in balanced accuracy, between two
    methods' predicted classes. It counts bags or groups, however often each was tested.

    A rare class in which neither method finds anything shows no variance of its own. So the
    variance is at least what the two methods' disagreements over all the bags would give by luck.
    """
    n_classes = len(trial.classes)
    # A unit is a bag, or a group's bags of one class.
    keys, units = np.unique(trial.owners * n_classes + trial.actual, return_inverse=True)
    classes, tests = keys % n_classes, np.bincount(units)
    present = np.unique(classes)
    class_tests = np.bincount(classes, tests)[classes]
    weights = tests / (class_tests * len(present) if balanced else tests.sum())
    difference, variance, variance_by_luck = 0.0, 0.0, 0.0
    for code in present:
        # How much more often the first method names this class.
        gains = np.bincount(units, (first == code) * 1.0 - (second == code)) / tests
        own, own_weights = gains[classes == code], weights[classes == code]
        difference += own_weights @ own
        if len(own) > 1:
            deviations = own_weights * (own - np.average(own, weights=own_weights))
            variance += deviations @ deviations * len(own) / (len(own) - 1)
        variance_by_luck += own_weights @ own_weights * gains.var()
    if abs(difference) < _EQUAL or len(keys) <= len(present):
        return 1.0
    variance = max(variance, variance_by_luck) * (_TRAINED_ON_TOO if trial.fold.any() else 1)
    if variance < _EQUAL**2:
        return sign_test(len(keys), 0)  # only one class was tested, and all of it differs
    return float(2 * special.stdtr(len(keys) - len(present), -abs(difference) / np.sqrt(variance)))


def loss_test(trial: DatasetTrial, differences: Floats) -> float:
    """The two-sided p-value for a mean difference in loss, which is given for each prediction.

    It counts bags or groups, however often each was tested. NaNs are left out.
    """
    known = ~np.isnan(differences)
    owners, differences = np.unique(trial.owners[known], return_inverse=True)[1], differences[known]
    if not differences.any() or (count := int(owners.max()) + 1) < 2:
        return 1.0
    mean = differences.mean()
    sums = np.bincount(owners, differences - mean) / len(differences)
    variance = sums @ sums * count / (count - 1) * (_TRAINED_ON_TOO if trial.fold.any() else 1)
    if variance <= (_EQUAL * mean) ** 2:
        return sign_test(count, 0)
    return float(2 * special.stdtr(count - 1, -abs(mean) / np.sqrt(variance)))


def holm(p_values: Floats) -> Floats:
    """p-values adjusted so that the chance of any false finding among them stays at the level."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


class Pair(NamedTuple):
    """`better` is ahead by `difference`. `adjusted_p` allows for all the pairs tested."""

    better: MethodResult
    worse: MethodResult
    difference: float
    p: float
    adjusted_p: float

    @property
    def significant(self) -> bool:
        return self.adjusted_p < LEVEL

    def __repr__(self) -> str:
        lead = f"{self.better.name} ahead of {self.worse.name} by {self.difference:.3f}"
        return f"<{lead}, adjusted p = {self.adjusted_p:.3g}>"


_PAIR_COLUMNS = ("better", "worse", "difference", "p", "adjusted_p", "significant")


class Comparison(NamedTuple):
    """The methods of one trial, best first by `metric`.

    `pairs` holds every two methods, and `against_baseline` each method with the baseline.
    `test` is in words, and `corrects_overlap` and `ignores_overlap` say which t-test over folds
    it used, if any.
    """

    trial: DatasetTrial
    metric: str
    test: str
    ranked: list[MethodResult]
    pairs: list[Pair]
    against_baseline: list[Pair]
    corrects_overlap: bool = False
    ignores_overlap: bool = False

    @property
    def with_best(self) -> list[Pair]:
        """The best method against each of the others, in their order."""
        return self.pairs[: len(self.ranked) - 1]

    def _lines(self) -> list[tuple[Any, ...]]:
        return [
            (each.better.name, each.worse.name, *each[2:], each.significant)
            for each in (*self.pairs, *self.against_baseline)
        ]

    def to_frame(self) -> Any:
        """A DataFrame with a row for each pair, then for each method with the baseline."""
        return frame_of(self._lines(), _PAIR_COLUMNS)

    def _repr_html_(self) -> str:
        lines = self._lines()
        return html_of(_PAIR_COLUMNS, lines, len(lines))

    def __repr__(self) -> str:
        found = sum(pair.significant for pair in self.pairs)
        return (
            f"<Comparison on {self.trial.name} by {METRICS[self.metric].words}: "
            f"{found} of {len(self.pairs)} pairs differ significantly>"
        )


def _merit(row: MethodResult, metric: str) -> float:
    """Higher is better. Rounded, so that means which differ only by rounding are tied."""
    mean = row.metric(metric).mean
    # An error is in the labels' own units, however small those are.
    return METRICS[metric].direction * (
        round(mean, 12) if row.trial.classes else float(f"{mean:.12g}")
    )


def _best_first(rows: list[MethodResult], metric: str) -> list[MethodResult]:
    return sorted(rows, key=lambda row: -_merit(row, metric))


def ranking_metric(result: Result, trial: DatasetTrial, metric: str | None = None) -> str:
    """The metric that `compare` goes by, when it is asked for this one."""
    return _comparable(result, trial, _suited(result, metric))


def ranked_rows(result: Result, trial: DatasetTrial) -> list[MethodResult]:
    """A trial's rows in the order that `compare` gives them, without the cost of its tests."""
    return _best_first(result.rows_of(trial), ranking_metric(result, trial))


def _fold_differences(first: MethodResult, second: MethodResult, metric: str) -> Floats:
    trial = first.trial
    if METRICS[metric].losses:
        by_fold = np.bincount(trial.splits, first.losses(metric) - second.losses(metric))
        by_fold = by_fold[~np.isnan(by_fold)]
        return by_fold / (np.abs(by_fold).max(initial=0) or 1)
    if not trial.pooled:
        return first.by_fold(metric) - second.by_fold(metric)
    gains = (first.predicted == trial.actual) * 1.0 - (second.predicted == trial.actual)
    if metric != "accuracy":
        gains /= np.bincount(trial.actual)[trial.actual]
    return np.bincount(trial.splits, gains).astype(float)


def _is_by_bags_too(metric: str) -> bool:
    return METRICS[metric].counts_bags or bool(METRICS[metric].losses)


def _suited(result: Result, metric: str | None) -> str:
    key = metric_key(metric or result.settings.compare_by)
    if key not in result.metrics:
        raise SettingsError(
            f"{METRICS[key].name} does not suit labels that are {result.target_kind}. "
            f"Choose from {', '.join(result.metrics)}."
        )
    return key


def _comparable(result: Result, trial: DatasetTrial, metric: str) -> str:
    """The metric or, if the methods cannot be compared by it here, the usual one."""
    baseline, usual = result.baseline_of(trial), USUAL_METRIC[trial.target_kind]
    if METRICS[metric].losses:
        rows = [baseline, *result.rows_of(trial)]
        return usual if any(np.isnan(row.metric(metric).mean) for row in rows) else metric
    # One split, or folds that lack a class, can only be compared bag by bag.
    lacks_folds = not trial.splits.any() or trial.pooled or np.isnan(baseline.by_fold(metric)).any()
    return usual if lacks_folds and metric != "accuracy" else metric


def _test_name(metric: str, single: bool, plain: bool) -> str:
    if single:
        return "paired t-test over bags"
    if plain:
        return "plain paired t-test"
    if _is_by_bags_too(metric):
        return "stricter of the corrected resampled t-test and a paired t-test over bags,"
    return "corrected resampled t-test"


_comparisons = WeakKeyDictionary[Result, dict[tuple[DatasetTrial, str], Comparison]]()
"""Every table of a report asks for the same ones."""


def compare(
    result: Result, trial: DatasetTrial | None = None, metric: str | None = None
) -> Comparison:
    """Test whether the methods differ on one data set.

    Parameters
    ----------
    result : what `evaluate` returned.
    trial : one of `result.trials`. None means the first.
    metric : such as "auc". None means the settings' `compare_by`.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> result = mildm.evaluate("molecules.arff", methods="aMILLDM,MILMR", repeats=2)
    >>> len(compare(result).pairs)
    1
    """
    trial = trial or result.trials[0]
    metric, known = ranking_metric(result, trial, metric), _comparisons.setdefault(result, {})
    if (trial, metric) not in known:
        known[trial, metric] = _compared(result, trial, metric)
    return known[trial, metric]


def _compared(result: Result, trial: DatasetTrial, metric: str) -> Comparison:
    baseline, splits = result.baseline_of(trial), trial.splits
    single, plain = splits.max() == 0, result.settings.plain_t_test

    def p_value(first: MethodResult, second: MethodResult) -> float:
        if METRICS[metric].losses:
            by_bags = loss_test(trial, first.losses(metric) - second.losses(metric))
        else:
            by_bags = bag_test(trial, first.predicted, second.predicted, metric != "accuracy")
        if single:
            return by_bags
        differences = _fold_differences(first, second, metric)
        # Small folds often agree exactly. The t-test would then be certain, however few the bags.
        if len(differences) < 2 or np.ptp(differences) < _EQUAL < abs(differences[0]):
            return by_bags
        if plain:
            return corrected_t_test(differences, 0)
        by_folds = corrected_t_test(differences, trial.test_ratio)
        return max(by_folds, by_bags) if _is_by_bags_too(metric) else by_folds

    def tested(couples: list[list[MethodResult]]) -> list[Pair]:
        direction = METRICS[metric].direction
        p_values = np.array([p_value(*couple) for couple in couples])
        return [
            Pair(
                a,
                b,
                direction * (a.metric(metric).mean - b.metric(metric).mean),
                float(p),
                float(adjusted),
            )
            for (a, b), p, adjusted in zip(couples, p_values, holm(p_values), strict=True)
        ]

    ranked = _best_first(result.rows_of(trial), metric)
    return Comparison(
        trial=trial,
        metric=metric,
        test=f"{_test_name(metric, single, plain)} with Holm's adjustment",
        ranked=ranked,
        pairs=tested(list(map(list, combinations(ranked, 2)))),
        against_baseline=tested([_best_first([baseline, row], metric) for row in ranked]),
        corrects_overlap=not (single or plain),
        ignores_overlap=plain and not single,
    )


class Ranking(NamedTuple):
    """Mean ranks over data sets, best (lowest) first, and Friedman's p-value for them."""

    metric: str
    datasets: int
    mean_ranks: dict[str, float]
    p: float

    @property
    def is_by_friedman(self) -> bool:
        """Between two methods, the sign test takes its place."""
        return len(self.mean_ranks) > 2

    def to_frame(self) -> Any:
        """A DataFrame of each `method` and its `mean_rank`."""
        return frame_of(list(self.mean_ranks.items()), ["method", "mean_rank"])


def rank_methods(result: Result, metric: str | None = None) -> Ranking | None:
    """Rank the methods that finished on every data set.

    Parameters
    ----------
    result, metric : as for `compare`.

    Returns
    -------
    Ranking, or None with fewer than two methods or data sets.
    """
    metric = _suited(result, metric)
    by_trial = [
        {row.name: _merit(row, metric) for row in rows}
        for rows in map(result.rows_of, result.trials)
        if rows and not any(np.isnan(row.metric(metric).mean) for row in rows)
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
        p = friedman_test(values)
    ranks = zip(names, stats.rankdata(-values, axis=1).mean(axis=0).tolist(), strict=True)
    return Ranking(metric, len(values), dict(sorted(ranks, key=lambda item: item[1])), p)


def friedman_test(values: Floats) -> float:
    """The p-value for a table of data sets × methods.

    Its χ² approximation is too bold for few data sets, so their ranks are permuted instead.
    """
    from scipy import stats

    if len(values) > _MOST_SETS_PERMUTED:
        return float(stats.friedmanchisquare(*values.T).pvalue)

    def unevenness(*ranks: Floats, axis: int) -> Floats:
        return np.sum([own.sum(axis=axis) ** 2 for own in ranks], axis=0)

    test = stats.permutation_test(
        stats.rankdata(values, axis=1).T,
        unevenness,
        permutation_type="samples",
        alternative="greater",
        vectorized=True,
        n_resamples=_PERMUTATIONS,
        batch=1000,
        rng=0,
    )
    return float(test.pvalue)
