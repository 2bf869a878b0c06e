"""Metrics for many folds at once. Of two classes, code 1 is the positive one; more are averaged."""

import numpy as np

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


def measure(actual: Ints, predicted: Ints, scores: Floats, units: Ints) -> dict[str, Floats]:
    """Every metric in each unit, such as a fold. NaN where a unit lacks the bags it needs.

    `actual` and `units` have shape (n,). `predicted` is (..., n), `scores` is (..., n, n_classes)
    and each answer is (..., n_units). With nothing predicted in a class, its precision is 0.
    """
    n_classes, n_units, outer = scores.shape[-1], int(units.max()) + 1, predicted.shape[:-1]
    units = units + n_units * np.arange(int(np.prod(outer))).reshape(*outer, 1)
    counts = confusions(actual, predicted, units, n_classes)
    right, truly, called = counts.diagonal(0, 1, 2), counts.sum(axis=2), counts.sum(axis=1)
    scored = [1] if n_classes == 2 else list(range(n_classes))
    recall = _ratio(right, truly, np.nan)
    absent = np.where(truly > 0, 0, np.nan)
    by_class = {
        "f1": (_ratio(2 * right, truly + called, 0.0) + absent)[:, scored],
        "auc": np.column_stack([auc(actual == c, scores[..., c], units) for c in scored]),
        "balanced_accuracy": recall,
        "accuracy": (right.sum(axis=1) / truly.sum(axis=1))[:, None],
        "precision": (_ratio(right, called, 0.0) + absent)[:, scored],
        "recall": recall[:, scored],
    }
    return {name: mean_of_known(v).reshape(*outer, n_units) for name, v in by_class.items()}
