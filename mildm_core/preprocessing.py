"""Filling in missing values, encoding nominal features and scaling, learned from training bags."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import TransformerMixin

from mildm_core.bags import Bags, stored_values
from mildm_core.dataset import Feature
from mildm_core.errors import DataError
from mildm_core.estimator import Estimator
from mildm_core.numerics import Floats, Matrix, column_moments, dense, is_sparse, reciprocal

_MOST_DENSE_INDICATORS = 200


class Preprocessor(TransformerMixin, Estimator):
    """Turns bags as a file holds them into complete numeric bags.

    A missing number becomes its feature's mean and a missing nominal value the commonest one. A
    nominal feature becomes an indicator for each value, as tall as the numeric features' typical
    deviation, so that their unit does not decide how much it counts.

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

    def _nominal(self) -> dict[int, int]:
        """The number of values of each nominal column."""
        features = enumerate(self.features or ())
        return {i: max(1, len(f.values)) for i, f in features if f.kind == "nominal"}

    def changes(self, bags: Bags) -> bool:
        """Whether these bags need preprocessing at all."""
        missing = np.isnan(stored_values(bags.instances).max(initial=0))
        return bool(self.standardise or self._nominal() or missing)

    def fit(self, X: Any, y: Any = None) -> Self:
        instances = _any_bags(X).instances
        count, width = instances.shape
        known = count - (instances != instances).sum(axis=0)
        self.fill_ = _filled(instances, np.zeros(width)).sum(axis=0) / np.maximum(known, 1)
        numeric = np.ones(width, dtype=bool)
        for column in self._nominal():
            codes = dense(instances[:, [column]]).ravel()
            self.fill_[column] = np.bincount(codes[codes == codes].astype(int), None, 1).argmax()
            numeric[column] = False
        deviation = np.sqrt(column_moments(_filled(instances, self.fill_))[1][numeric])
        self.factor_ = reciprocal(deviation) if self.standardise else np.ones(len(deviation))
        spread = (deviation * self.factor_)[deviation > 0]
        self.height_ = float(np.sqrt(np.mean(spread**2))) if len(spread) else 1.0
        self.n_features_in_ = width
        return self

    def transform(self, X: Any) -> Bags:
        """Numeric features first, in their order, then the indicators."""
        self._require_fit()
        bags = _any_bags(X)
        if bags.n_features != self.n_features_in_:
            raise DataError(
                f"The bags have {bags.n_features} features, but training had {self.n_features_in_}."
            )
        if not self.changes(bags):
            return bags
        instances, nominal = _filled(bags.instances, self.fill_), self._nominal()
        numbers = instances[:, np.setdiff1d(np.arange(bags.n_features), list(nominal))]
        columns = [numbers * self.factor_]
        rows, heights = np.arange(bags.n_instances), np.full(bags.n_instances, self.height_)
        for column, count in nominal.items():
            codes = dense(instances[:, [column]]).ravel().astype(int)
            columns.append(sparse.csr_array((heights, (rows, codes)), shape=(len(rows), count)))
        if is_sparse(instances) or sum(nominal.values()) > _MOST_DENSE_INDICATORS:
            return Bags(sparse.hstack(list(map(sparse.csr_array, columns)), "csr"), bags.offsets)
        return Bags(np.hstack(list(map(dense, columns))), bags.offsets)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        features = self.features or [Feature(f"f{i + 1}") for i in range(self.n_features_in_)]
        names = [f.name for f in features if f.kind != "nominal"]
        for feature in (f for f in features if f.kind == "nominal"):
            names += [f"{feature.name}={value}" for value in feature.values or ("?",)]
        return np.array(names, dtype=object)


def _any_bags(X: Any) -> Bags:
    return X if isinstance(X, Bags) else Bags.from_arrays(X)


def _filled(instances: Matrix, fill: Floats) -> Matrix:
    missing = np.isnan(stored_values(instances))
    if not missing.any():
        return instances
    if not is_sparse(instances):
        return np.where(missing, fill, instances)
    filled = instances.copy()
    filled.data[missing] = fill[filled.indices[missing]]
    return filled
