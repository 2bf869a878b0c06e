"""Three ways to put features on one footing. None depends on a feature's unit."""

from itertools import pairwise
from typing import Self

import numpy as np
from scipy import sparse

from mildm_core.estimator import Estimator
from mildm_core.numerics import (
    Floats,
    Matrix,
    column_moments,
    column_range,
    dense,
    is_sparse,
    reciprocal,
    rescale,
)
from mildm_core.progress import checkpoint

SCALES = {
    "spread": "standardised features",
    "range": "features scaled to their range",
    "rank": "features replaced by their ranks",
}

SPARSE_BELOW = 0.05
"""The share of non-zero values under which sparse storage is quicker. It changes no result."""


class UnitScale(Estimator):
    """Divides each feature by its "spread" or "range", or replaces its values by their "rank"."""

    def __init__(self, kind: str = "spread") -> None:
        self.kind = kind

    def fit(self, instances: Matrix) -> Self:
        self.sparse_ = bool((instances != 0).sum() < SPARSE_BELOW * np.prod(instances.shape))
        instances = self._stored(instances)
        if self.kind == "rank":
            self._fit_ranks(instances)
        elif self.kind == "range":
            self.shift_, span = column_range(instances)
            self.factor_ = reciprocal(span)
        else:
            self.shift_, variance = column_moments(instances)
            self.factor_ = reciprocal(np.sqrt(variance))
        return self

    def transform(self, instances: Matrix) -> Matrix:
        instances = self._stored(instances)
        if self.kind == "rank":
            return self._ranks(instances)
        return rescale(instances, self.shift_, self.factor_)

    def _stored(self, instances: Matrix) -> Matrix:
        return sparse.csr_array(instances) if self.sparse_ else dense(instances)

    def _fit_ranks(self, instances: Matrix) -> None:
        """Each feature's distinct values and their mid-ranks, end to end in two arrays."""
        count = instances.shape[0]
        varies = column_range(instances)[1] > 0
        knots, ranks = [], []
        for values, used in zip(_columns(instances)[1], varies, strict=True):
            checkpoint()
            distinct, middle = _mid_ranks(values, count) if used else (np.zeros(1), np.zeros(1))
            knots.append(distinct)
            ranks.append(middle)
        self.knots_, self.ranks_ = np.concatenate(knots), np.concatenate(ranks)
        self.starts_ = np.cumsum([0, *map(len, knots)])

    def _ranks(self, instances: Matrix) -> Matrix:
        ranked, columns = _columns(instances)
        for values, (start, stop) in zip(columns, pairwise(self.starts_.tolist()), strict=True):
            if len(values):
                checkpoint()
                values[:] = np.interp(values, self.knots_[start:stop], self.ranks_[start:stop])
        return ranked.tocsr() if self.sparse_ else np.ascontiguousarray(ranked)


def _columns(instances: Matrix) -> tuple[Matrix, list[Floats]]:
    """A copy stored by columns, and a view of each column's stored values in it."""
    if is_sparse(instances):
        copy = instances.tocsc()
        return copy, [copy.data[start:stop] for start, stop in pairwise(copy.indptr.tolist())]
    copy = np.array(instances, order="F")
    return copy, list(copy.T)


def _mid_ranks(values: Floats, count: int) -> tuple[Floats, Floats]:
    """For `count` values, of which the missing are 0. Ranks start from 0's, so zeros stay zeros."""
    unstored = count - len(values)
    distinct, repeats = np.unique(np.append(values, 0) if unstored else values, return_counts=True)
    repeats[distinct == 0] += max(unstored - 1, 0)
    ranks = (np.cumsum(repeats) - repeats / 2) / count
    return distinct, ranks - np.interp(0, distinct, ranks)
