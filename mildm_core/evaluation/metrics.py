"""Metrics for many folds at once. Of two classes, code 1 is the positive one; more are averaged."""

from collections.abc import Callable
from functools import cache, cached_property
from pkgutil import resolve_name
from typing import Any

import numpy as np

from mildm_core.catalog.metrics import metrics_for
from mildm_core.numerics import Floats, Ints

SCORE_DECIMALS = 12
"""Scores are kept to this many decimals, so that rounding noise cannot order equal ones."""


def confusions(actual: Ints, predicted: Ints, units: Ints, n_classes: int) -> Ints:
    """Counts of shape (n_units, actual, predicted)."""
    cells = (units * n_classes + actual) * n_classes + predicted
    size = (int(units.max()) + 1) * n_classes**2
    return np.bincount(cells.ravel(), minlength=size).reshape(-1, n_classes, n_classes)


def _ratio(top: np.ndarray, bottom: np.ndarray, otherwise: float) -> Floats:
    return np.divide(top, bottom, out=np.full(top.shape, otherwise), where=bottom > 0)


def auc(positive: np.ndarray, scores: Floats, units: Ints) -> Floats:
    """The share of (positive, negative) pairs that each unit orders rightly, ties counting half."""
    span, count = 10**SCORE_DECIMALS + 1, int(units.max()) + 1
    # One sort serves every unit when each has a range of keys to itself.
    keys = units * np.int64(span) + np.rint(scores * (span - 1)).astype(np.int64)
    positives, negatives = np.sort(keys[..., positive], None), np.sort(keys[..., ~positive], None)
    starts = np.searchsorted(negatives, np.arange(count + 1, dtype=np.int64) * span)
    owners = positives // span
    beaten = np.searchsorted(negatives, positives) + np.searchsorted(negatives, positives, "right")
    wins = np.bincount(owners, beaten / 2 - starts[owners], count)
    return _ratio(wins, np.bincount(owners, minlength=count) * np.diff(starts), np.nan)


def mean_of_known(values: Floats, axis: int = -1) -> Floats:
    """The mean without the NaNs; NaN, and no warning, where there is nothing else."""
    known = ~np.isnan(values)
    return _ratio(np.where(known, values, 0).sum(axis), known.sum(axis), np.nan)


def ranks(values: Floats, units: Ints) -> Floats:
    """Each value's rank within its unit, from 0. Equal values share the mean of theirs."""
    order = np.lexsort((values, units))
    ordered, owners = values[order], units[order]
    starts = np.flatnonzero(np.append(True, (np.diff(ordered) != 0) | (np.diff(owners) != 0)))
    sizes = np.diff(starts, append=len(order))
    found = np.empty(len(order))
    found[order] = np.repeat(starts + (sizes - 1) / 2, sizes) - np.searchsorted(owners, owners)
    return found


class Predicted:
    """Predictions, divided into the units that are each measured alone, such as folds.

    Attributes
    ----------
    actual, predicted, scores, units : as for `measure`, with the units counted on through any
        leading axes.
    scored : the classes that a metric is about: the positive one of two, or else all.
    probabilities : like `scores`, with NaN in the folds that were not calibrated; or None.
    is_guess : the predictions are a baseline's, which differ only from fold to fold.
    """

    def __init__(
        self,
        actual: np.ndarray,
        predicted: np.ndarray,
        scores: Floats,
        units: Ints,
        probabilities: Floats | None = None,
        is_guess: bool = False,
    ) -> None:
        self.probabilities, self.is_guess = probabilities, is_guess
        self.actual, self.predicted, self.scores, self.units = actual, predicted, scores, units
        self.n_classes = scores.shape[-1]
        self.scored = [1] if self.n_classes == 2 else list(range(self.n_classes))

    @cached_property
    def _counts(self) -> Ints:
        return confusions(self.actual, self.predicted, self.units, self.n_classes)

    @property
    def right(self) -> Ints:
        """The bags of each class that got its label, of shape (n_units, n_classes)."""
        return self._counts.diagonal(0, 1, 2)

    @cached_property
    def truly(self) -> Ints:
        """The bags of each class, of the same shape."""
        return self._counts.sum(axis=2)

    @cached_property
    def called(self) -> Ints:
        """The bags that got each label, of the same shape."""
        return self._counts.sum(axis=1)

    def together(self, chosen: np.ndarray) -> Predicted:
        """Some of the predictions, as one unit."""
        parts = self.actual[chosen], self.predicted[chosen], self.scores[chosen]
        probabilities = None if self.probabilities is None else self.probabilities[chosen]
        return Predicted(*parts, 0 * self.units[chosen], probabilities, self.is_guess)

    def unit_means(self, values: np.ndarray) -> Floats:
        """The mean in each unit of a value that each prediction has."""
        units = self.units.ravel()
        return np.bincount(units, np.broadcast_to(values, self.units.shape).ravel()) / np.bincount(
            units
        )

    def centred(self, values: np.ndarray) -> Floats:
        """Each value less its unit's mean."""
        return values - self.unit_means(values)[self.units]

    def mean_over_classes(self, by_class: Floats) -> Floats:
        """Over the scored classes that each unit holds."""
        return mean_of_known(np.where(self.truly > 0, by_class, np.nan)[:, self.scored])


def accuracy(found: Predicted) -> Floats:
    return found.right.sum(axis=1) / found.truly.sum(axis=1)


def balanced_accuracy(found: Predicted) -> Floats:
    return mean_of_known(_ratio(found.right, found.truly, np.nan))


def recall(found: Predicted) -> Floats:
    return found.mean_over_classes(_ratio(found.right, found.truly, np.nan))


def precision(found: Predicted) -> Floats:
    """With nothing predicted in a class, its precision is 0."""
    return found.mean_over_classes(_ratio(found.right, found.called, 0.0))


def f_measure(found: Predicted) -> Floats:
    return found.mean_over_classes(_ratio(2 * found.right, found.truly + found.called, 0.0))


def mean_auc(found: Predicted) -> Floats:
    by_class = [
        auc(found.actual == code, found.scores[..., code], found.units) for code in found.scored
    ]
    return mean_of_known(np.column_stack(by_class))


def specificity(found: Predicted) -> Floats:
    others = found.truly.sum(axis=1, keepdims=True) - found.truly
    cleared = others - (found.called - found.right)
    return mean_of_known(_ratio(cleared, others, np.nan)[:, found.scored])


def brier_losses(found: Predicted) -> Floats:
    if found.probabilities is None:
        return np.full(found.units.shape, np.nan)
    gaps = found.probabilities - (found.actual[:, None] == np.arange(found.n_classes))
    return np.square(gaps[..., found.scored]).sum(axis=-1)


def brier(found: Predicted) -> Floats:
    """As in scikit-learn, it is added up over the classes if there are more than two."""
    return found.unit_means(brier_losses(found))


def squared_errors(found: Predicted) -> Floats:
    return np.square(found.predicted - found.actual)


def absolute_errors(found: Predicted) -> Floats:
    return np.abs(found.predicted - found.actual)


def rmse(found: Predicted) -> Floats:
    return np.sqrt(found.unit_means(squared_errors(found)))


def mae(found: Predicted) -> Floats:
    return found.unit_means(absolute_errors(found))


def r_squared(found: Predicted) -> Floats:
    variance = found.unit_means(found.centred(found.actual) ** 2)
    variance[variance <= (1e-14 * found.unit_means(found.actual)) ** 2] = 0  # only rounding
    return 1 - _ratio(found.unit_means(squared_errors(found)), variance, np.nan)


def _standard_ranks(found: Predicted, values: Floats, if_all_equal: float) -> Floats:
    flat = np.broadcast_to(values, found.units.shape).ravel()
    centred = found.centred(ranks(flat, found.units.ravel()).reshape(found.units.shape))
    return _ratio(centred, np.sqrt(found.unit_means(centred**2))[found.units], if_all_equal)


def rank_losses(found: Predicted) -> Floats:
    """Their mean is 1 - ρ. A guess puts the bags in no order, so its ρ is 0."""
    predicted = np.zeros(found.predicted.shape) if found.is_guess else found.predicted
    return 1 - _standard_ranks(found, found.actual, np.nan) * _standard_ranks(found, predicted, 0.0)


def spearman(found: Predicted) -> Floats:
    return np.clip(1 - found.unit_means(rank_losses(found)), -1, 1)


@cache
def function_named(name: str) -> Callable[..., Any]:
    """The function that a `Metric` names."""
    return resolve_name(name)


def measured(found: Predicted) -> dict[str, Floats]:
    """Every metric that suits the predictions, in each of their units."""
    return {
        key: function_named(metric.function)(found)
        for key, metric in metrics_for("classes" if found.n_classes else "numbers").items()
        if found.probabilities is not None or not metric.needs_probabilities
    }


def measure(
    actual: np.ndarray,
    predicted: np.ndarray,
    scores: Floats,
    units: Ints,
    probabilities: Floats | None = None,
) -> dict[str, Floats]:
    """Every metric in each unit, such as a fold. NaN where it lacks the bags that it needs.

    `actual` and `units` have shape (n,). `predicted` is (..., n), `scores` is (..., n, n_classes)
    and each answer is (..., n_units). Numbers have no classes, so their `scores` are empty.
    The Brier score is given only with `probabilities`, which are shaped like `scores`.
    """
    n_units, outer = int(units.max()) + 1, predicted.shape[:-1]
    units = units + n_units * np.arange(int(np.prod(outer))).reshape(*outer, 1)
    found = Predicted(actual, predicted, scores, units, probabilities)
    return {key: values.reshape(*outer, n_units) for key, values in measured(found).items()}
