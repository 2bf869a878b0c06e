"""Folds within the training bags, for whatever must be judged on bags that it has not seen."""

import numpy as np

from mildm_core.numerics import Ints

INNER_FOLDS = 5


def strata_of(y: np.ndarray) -> Ints:
    """Class codes as they are. Numbers fall into bands that hold equally many."""
    if y.dtype.kind != "f":
        return y
    return np.argsort(np.argsort(y, kind="stable")) * min(len(y), INNER_FOLDS) // len(y)


def by_label(y: np.ndarray) -> Ints:
    """The positions in the order of their labels, shuffled in a fixed way where those are equal."""
    shuffled = np.random.default_rng(0).permutation(len(y))
    return shuffled[np.argsort(y[shuffled], kind="stable")]


def inner_folds(y: np.ndarray, groups: Ints | None = None, count: int = INNER_FOLDS) -> Ints:
    """Each bag's fold, with the labels spread evenly and each group in one fold."""
    if groups is not None and len(np.unique(groups)) > 1:
        owners = np.unique(groups, return_inverse=True)[1]
        return inner_folds(np.bincount(owners, y) / np.bincount(owners), None, count)[owners]
    folds = np.empty(len(y), dtype=np.intp)
    folds[by_label(y)] = np.arange(len(y)) % count
    return folds
