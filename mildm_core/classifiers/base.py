"""What the classifiers of single rows share."""

from typing import Any, Self

import numpy as np

from mildm_core.bags import as_matrix
from mildm_core.estimator import Classifier, Verdict, encode_labels, verdict_of
from mildm_core.numerics import Floats, Ints, Matrix, column_range, is_sparse, reciprocal, rescale
from mildm_core.support.errors import DataError


class RowClassifier(Classifier):
    """A classifier of rows, min-max scaled on the training rows.

    Subclasses write `_fit` and `_scores`. Sparse rows stay sparse: they are scaled but not
    shifted, so a subclass must give the same answer when a constant is added to a column.
    """

    def _fit(self, rows: Matrix, y: Ints, weights: Floats) -> None:
        """Learn from scaled rows, labels coded 0, 1, ... and a weight for each row."""
        raise NotImplementedError

    def _scores(self, rows: Matrix) -> Floats:
        """Shape (n_rows, n_classes), or (n_rows,) for class 1 of two."""
        raise NotImplementedError

    def _classify(self, rows: Matrix) -> Verdict:
        return verdict_of(self._scores(rows))

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a dense or sparse matrix of shape (n_rows, n_features)."""
        rows = as_matrix(X)
        count, width = rows.shape
        self.classes_, codes, swapped = encode_labels(y, count)
        low, span = column_range(rows)
        if not np.isfinite(span).all():
            raise DataError("The rows hold missing or infinite values.")
        self.shift_ = np.zeros(width) if is_sparse(rows) else low
        self.factor_ = reciprocal(span)
        self.n_features_in_ = width
        weights = np.ones(count) if sample_weight is None else np.asarray(sample_weight, float)
        usable = weights.shape == (count,) and np.isfinite(weights).all() and weights.min() >= 0
        if not (usable and np.bincount(codes, weights).all()):
            raise DataError("Give each row a weight of 0 or more, and each class some weight.")
        self._fit(self._scaled(rows), 1 - codes if swapped else codes, weights)
        return self

    def classify(self, X: Any) -> Verdict:
        self._require_fit()
        return self._classify(self._scaled(as_matrix(X)))

    def _scaled(self, rows: Matrix) -> Matrix:
        if rows.shape[1:] != (self.n_features_in_,):
            raise DataError(
                f"Expected rows of {self.n_features_in_} values, not shape {rows.shape}."
            )
        if is_sparse(rows) and self.shift_.any():
            rows = rows.toarray()
        return rescale(rows, self.shift_, self.factor_)
