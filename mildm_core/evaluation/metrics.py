"""Metrics for many folds at once. Of two classes, code 1 is the positive one; more are averaged."""

from collections.abc import Callable
from functools import cache, cached_property
from pkgutil import resolve_name

import numpy as np

from mildm_core.catalog.metrics import METRICS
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


class Predicted:
    """Predictions, divided into the units that are each measured alone, such as folds.

    Attributes
    ----------
    actual, predicted, scores, units : as for `measure`, with the units counted on through any
        leading axes.
    scored : the classes that a metric is about: the positive one of two, or else all.
    """

    def __init__(self, actual: Ints, predicted: Ints, scores: Floats, units: Ints) -> None:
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


@cache
def _function(name: str) -> Callable[[Predicted], Floats]:
    return resolve_name(name)


def measure(actual: Ints, predicted: Ints, scores: Floats, units: Ints) -> dict[str, Floats]:
    """Every metric of classes in each unit, such as a fold. NaN where it lacks the bags it needs.

    `actual` and `units` have shape (n,). `predicted` is (..., n), `scores` is (..., n, n_classes)
    and each answer is (..., n_units).
    """
    n_units, outer = int(units.max()) + 1, predicted.shape[:-1]
    units = units + n_units * np.arange(int(np.prod(outer))).reshape(*outer, 1)
    found = Predicted(actual, predicted, scores, units)
    return {
        key: _function(metric.function)(found).reshape(*outer, n_units)
        for key, metric in METRICS.items()
        if "classes" in metric.suits
    }
