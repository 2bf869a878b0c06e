"""Three ways to put features on one footing. None depends on a feature's unit."""

from itertools import pairwise
from typing import Self

import numpy as np
from scipy import sparse

from mildm_core.estimator import Estimator
from mildm_core.learners.scaling import feature_spreads
from mildm_core.numerics import (
    Floats,
    Matrix,
    column_range,
    dense,
    is_sparse,
    reciprocal,
    rescale,
)
from mildm_core.progress import checkpoint

SPARSE_BELOW = 0.05
"""The share of non-zero values under which data is held sparsely, however it came."""

KNOTS = 128
"""The most values of a feature that ranks are counted against."""


def side_by_side(parts: list[Matrix]) -> Matrix:
    """Join columns, sparsely if the first part is sparse."""
    if is_sparse(parts[0]):
        return sparse.hstack([sparse.csr_array(part) for part in parts], "csr")
    return np.hstack(parts)


def held_values(instances: Matrix) -> int:
    """How many values are held for these instances once they are scaled."""
    filled = int((instances != 0).sum())
    size = int(np.prod(instances.shape))
    return filled if filled < SPARSE_BELOW * size else size


class UnitScale(Estimator):
    """Divides each feature by its "spread" or "range", or replaces its values by their "rank"."""

    def __init__(self, kind: str = "spread") -> None:
        self.kind = kind

    def fit(self, instances: Matrix) -> Self:
        self.sparse_ = bool(held_values(instances) < np.prod(instances.shape))
        instances = self._stored(instances)
        self.low_, self.span_ = column_range(instances)
        if self.kind == "rank":
            self._fit_ranks(instances)
        else:
            spreads = feature_spreads(instances, standardise=self.kind != "range")
            self.factor_ = reciprocal(spreads)
        return self

    def transform(self, instances: Matrix) -> Matrix:
        instances = self._stored(instances)
        if self.kind == "rank":
            return self._ranks(instances)
        # A feature that hardly varied in training must not swamp the others in a new bag.
        low, high = self.low_, self.low_ + self.span_
        if self.sparse_:
            instances = instances.copy()
            instances.data = instances.data.clip(low[instances.indices], high[instances.indices])
        else:
            instances = instances.clip(low, high)
        return rescale(instances, self.low_, self.factor_)

    def _stored(self, instances: Matrix) -> Matrix:
        checkpoint()
        return sparse.csr_array(instances) if self.sparse_ else dense(instances)

    def _fit_ranks(self, instances: Matrix) -> None:
        """Keep evenly spaced quantiles of each feature's non-zero values, end to end."""
        knots, counts = [], []
        _, columns = _columns(instances)
        for values, varies in zip(columns, self.span_ > 0, strict=True):
            ordered = values[values != 0] if varies else np.empty(0)
            checkpoint()
            ordered.sort()
            stride = len(ordered) // KNOTS + 1
            knots.append(ordered[stride // 2 :: stride])
            counts.append(len(ordered))
        self.knots_ = np.concatenate(knots)
        self.starts_ = np.cumsum([0, *map(len, knots)])
        self.filled_ = np.array(counts) / instances.shape[0]

    def _ranks(self, instances: Matrix) -> Matrix:
        """Mid-ranks, counted from that of 0 so that zeros stay zeros."""
        ranked, columns = _columns(instances)
        spans = pairwise(self.starts_.tolist())
        for values, (start, stop), filled in zip(
            columns, spans, self.filled_.tolist(), strict=True
        ):
            if start == stop:
                values[:] = 0
            elif len(values):
                checkpoint()
                values[:] = _mid_ranks(values, self.knots_[start:stop], filled)
        return ranked.tocsr() if self.sparse_ else np.ascontiguousarray(ranked)


def _mid_ranks(values: Floats, knots: Floats, filled: float) -> Floats:
    """Twice the share of a feature's training values that lie between 0 and each of `values`.

    Equal values count half. `knots` stand for the non-zero ones, whose share is `filled`.
    """
    order = np.argsort(values)  # sorting and then searching is quicker than searching at random
    ordered, below, up_to = values[order], np.empty(len(values)), np.empty(len(values))
    below[order] = knots.searchsorted(ordered, side="left")
    up_to[order] = knots.searchsorted(ordered, side="right")
    knots_passed = below + up_to - 2 * knots.searchsorted(0.0)
    zeros_passed = np.sign(values) * (1 - filled)
    return knots_passed * (filled / len(knots)) + zeros_passed


def _columns(instances: Matrix) -> tuple[Matrix, list[Floats]]:
    """A copy stored by columns, and a view of each column's stored values in it."""
    if is_sparse(instances):
        copy = instances.tocsc()
        return copy, [copy.data[start:stop] for start, stop in pairwise(copy.indptr.tolist())]
    copy = np.array(instances, order="F")
    return copy, list(copy.T)
