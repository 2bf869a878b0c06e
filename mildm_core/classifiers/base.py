"""What the classifiers of single rows share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.validation import validate_data

from mildm_core.bags import as_matrix
from mildm_core.estimator import Classifier, Estimator, Verdict, encode_labels, verdict_of
from mildm_core.numerics import Floats, Ints, Matrix, column_range, is_sparse, reciprocal, rescale
from mildm_core.support.errors import DataError


class RowLearner(Estimator):
    """Min-max scales rows as the training rows were."""

    def _learn_scale(self, rows: Matrix) -> Matrix:
        """Gives the rows, scaled."""
        rows = as_matrix(rows)
        low, span = column_range(rows)
        if not np.isfinite(span).all():
            raise DataError("The rows hold missing or infinite values.")
        self.n_features_in_ = rows.shape[1]
        self.shift_ = np.zeros(len(low)) if is_sparse(rows) else low
        self.factor_ = reciprocal(span)
        return self._scaled(rows)

    def _scaled(self, rows: Matrix) -> Matrix:
        if is_sparse(rows) and self.shift_.any():
            rows = rows.toarray()
        return rescale(rows, self.shift_, self.factor_)


class RowClassifier(Classifier, RowLearner):
    """A classifier of rows, min-max scaled on the training rows.

    Subclasses write `_fit` and `_scores`. Sparse rows stay sparse: they are scaled but not
    shifted, so a subclass must give the same answer when a constant is added to a column.
    """

    classifies_every_width: ClassVar[bool] = False
    """Whether it has `classify_by_width`, so that one fit serves a whole sweep of pool sizes."""

    def _fit(self, rows: Matrix, y: Ints, weights: Floats) -> None:
        """Learn from scaled rows, labels coded 0, 1, ... and a weight for each row."""
        raise NotImplementedError

    def _scores(self, rows: Matrix) -> Floats:
        """Shape (n_rows, n_classes), or (n_rows,) for class 1 of two."""
        raise NotImplementedError

    def _classify(self, rows: Matrix) -> Verdict:
        return verdict_of(self._scores(rows))

    def _condensed(self, rows: Matrix, y: Ints, weights: Floats) -> tuple[Matrix, Ints, Floats]:
        """The same problem, in the form in which `fit` solves it."""
        return rows, y, weights

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from labelled rows.

        Parameters
        ----------
        X : a dense or sparse matrix, or a DataFrame, of shape (n_rows, n_features).
        y : each row's class.
        sample_weight : each row's weight. A row of weight 0 is left out.

        Returns
        -------
        The classifier itself.
        """
        with _as_data_error():
            X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        rows = as_matrix(X)
        weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, float)
        if weights.shape != y.shape or not np.isfinite(weights).all() or weights.min() < 0:
            raise DataError("Give each row a weight of 0 or more.")
        if not weights.any():
            raise DataError("Every weight is zero. Give some rows a weight above 0.")
        if not weights.all():
            rows, y, weights = rows[weights > 0], y[weights > 0], weights[weights > 0]
        classes, codes, swapped = encode_labels(y, len(y))
        self.learn(*self._condensed(rows, 1 - codes if swapped else codes, weights))
        self.classes_ = classes
        return self

    def learn(self, rows: Matrix, y: Ints, weights: Floats | None = None) -> Self:
        """`fit` for a float64 matrix with classes coded 0, 1, ... and weights above 0.

        It skips scikit-learn's checks of the input, which would outlast a small fold's fit.
        """
        self.classes_ = np.arange(y.max() + 1)
        self._fit(self._learn_scale(rows), y, np.ones(len(y)) if weights is None else weights)
        return self

    def classify(self, X: Any) -> Verdict:
        self._require_fit()
        with _as_data_error():
            rows = validate_data(self, X, reset=False, accept_sparse="csr", dtype=np.float64)
        return self.classify_checked(rows)

    def classify_checked(self, rows: Matrix) -> Verdict:
        """`classify` for rows that are known to be like the training rows."""
        return self._classify(self._scaled(as_matrix(rows)))


@contextmanager
def _as_data_error() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise DataError(str(error)) from error
