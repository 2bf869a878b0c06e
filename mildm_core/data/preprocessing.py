"""Filling in missing values, encoding nominal features and scaling, learned from training bags."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import TransformerMixin

from mildm_core.bags import Bags, as_matrix, stored_values
from mildm_core.data.features import Feature
from mildm_core.data.schema import is_plain
from mildm_core.estimator import Estimator
from mildm_core.numerics import (
    Floats,
    Matrix,
    blocks,
    column_moments,
    dense,
    is_sparse,
    reciprocal,
    rescale,
)
from mildm_core.progress import checkpoint

_MOST_DENSE_VALUES = 30
_VALUES_AT_ONCE = 2**20


class Preprocessor(TransformerMixin, Estimator):
    """Turns bags as a file holds them into complete numeric bags.

    A missing number becomes its feature's mean and a missing nominal value the commonest one. A
    nominal feature becomes an indicator for each value, as tall as the numeric features' typical
    deviation, so that their unit does not decide how much it counts. One with two values stays
    one column, with the same distance between them.

    Parameters
    ----------
    features : the data set's features. None means that all are numeric.
    standardise : divide each numeric feature by its standard deviation.
    """

    def __init__(
        self, features: Sequence[Feature] | None = None, standardise: bool = False
    ) -> None:
        self.features = features
        self.standardise = standardise

    def changes(self, bags: Bags) -> bool:
        """Whether these bags need preprocessing at all."""
        return self.standardise or not is_plain(bags, self.features or ())

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the fill-in values and scales from the bags `X`, and return the preprocessor."""
        bags = _any_bags(X)
        instances, width = bags.instances, bags.n_features
        self.fill_ = _known_means(instances)
        # How many values each feature has; 0 for a numeric one.
        counts = [max(2, len(f.values)) if f.kind == "nominal" else 0 for f in self.features or ()]
        self.values_ = np.array(counts or np.zeros(width), dtype=np.intp)
        numeric, binary = self.values_ == 0, self.values_ == 2
        self.fill_[binary] = self.fill_[binary] > 0.5
        for column in np.flatnonzero(self.values_ > 2):
            codes = dense(instances[:, column : column + 1]).ravel()
            self.fill_[column] = np.bincount(
                codes[~np.isnan(codes)].astype(int), minlength=1
            ).argmax()
        deviation = np.zeros(width)
        if self.standardise or not numeric.all():  # it takes a copy of the data
            deviation = np.sqrt(column_moments(_filled(as_matrix(instances), self.fill_))[1])
        self.factor_ = reciprocal(deviation) if self.standardise else np.ones(width)
        spread = (deviation * self.factor_)[numeric & (deviation > 0)]
        self.height_ = float(np.sqrt(np.mean(spread**2))) if len(spread) else 1.0
        self.factor_[binary] = np.sqrt(2) * self.height_  # as far apart as two indicators are
        self._note_features(bags)
        return self

    def transform(self, X: Any) -> Bags:
        """Numeric and two-valued features first, in their order, then the indicators."""
        bags = self._with_fitted_features(_any_bags(X))
        if not self.changes(bags):
            return bags
        instances, spelled = _filled(bags.instances, self.fill_), self.values_ > 2
        numbers = rescale(instances, np.zeros(bags.n_features), self.factor_)
        if not spelled.any():
            return Bags(numbers, bags.offsets)
        counts = self.values_[spelled]
        places = dense(instances[:, spelled]).astype(np.intp) + np.cumsum(counts) - counts
        starts = np.arange(0, places.size + 1, len(counts))
        heights = np.full(places.size, self.height_)
        indicators = sparse.csr_array(
            (heights, places.ravel(), starts), (len(places), counts.sum())
        )
        columns = numbers[:, ~spelled], indicators
        if is_sparse(instances) or counts.max() > _MOST_DENSE_VALUES:
            return Bags(sparse.hstack(list(map(sparse.csr_array, columns)), "csr"), bags.offsets)
        return Bags(np.hstack(list(map(dense, columns))), bags.offsets)


def _any_bags(X: Any) -> Bags:
    return X if isinstance(X, Bags) else Bags.from_arrays(X)


def _known_means(instances: Matrix) -> Floats:
    count, width = instances.shape
    sums, known = np.zeros(width), np.full(width, count)
    for part in blocks(count, count * _VALUES_AT_ONCE // max(1, stored_values(instances).size)):
        checkpoint()
        sums += _filled(instances[part], np.zeros(width)).sum(axis=0, dtype=np.float64)
        known -= _missing_counts(instances[part])
    return sums / np.maximum(known, 1)


def _missing_counts(instances: Matrix) -> np.ndarray:
    if is_sparse(instances):
        columns = instances.indices[np.isnan(instances.data)]
        return np.bincount(columns, minlength=instances.shape[1])
    missing = np.isnan(instances)
    return missing.sum(axis=0) if missing.any() else np.zeros(instances.shape[1], np.intp)


def _filled(instances: Matrix, fill: Floats) -> Matrix:
    missing = np.isnan(stored_values(instances))
    if not missing.any():
        return instances
    if not is_sparse(instances):
        return np.where(missing, fill, instances)
    filled = instances.copy()
    filled.data[missing] = fill[filled.indices[missing]]
    return filled
