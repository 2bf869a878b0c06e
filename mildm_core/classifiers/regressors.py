"""Regressors of single rows. scikit-learn fits them, and plain arrays are kept for the file."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin, clone, is_regressor

from mildm_core.bags import as_matrix
from mildm_core.classifiers.base import RowLearner
from mildm_core.numerics import Floats, Matrix, is_sparse
from mildm_core.progress import checkpoint
from mildm_core.support.errors import SettingsError

PENALTIES = np.logspace(-3, 4, 15)


class RowRegressor(RegressorMixin, RowLearner):
    """A regressor of rows, min-max scaled on the training rows.

    Subclasses write `_fit` and `_predict`, for labels with a mean of 0 and a deviation of 1.
    """

    def _fit(self, rows: Matrix, y: Floats) -> None:
        raise NotImplementedError

    def _predict(self, rows: Matrix) -> Floats:
        raise NotImplementedError

    def learn(self, rows: Matrix, y: Floats) -> Self:
        """Learn a number for each row."""
        checkpoint()
        self.mean_, self.deviation_ = float(y.mean()), float(y.std())
        self._fit(self._learn_scale(rows), (y - self.mean_) / (self.deviation_ or 1))
        return self

    def predict_checked(self, rows: Matrix) -> Floats:
        """The numbers for rows that are known to be like the training rows."""
        return self.mean_ + self.deviation_ * self._predict(self._scaled(as_matrix(rows)))


class _Linear(RowRegressor):
    coef_: Floats
    intercept_: float

    def _predict(self, rows: Matrix) -> Floats:
        return rows @ self.coef_ + self.intercept_


class Ridge(_Linear):
    """Ridge regression, with the penalty that has the least leave-one-out error."""

    def _fit(self, rows: Matrix, y: Floats) -> None:
        from sklearn.linear_model import RidgeCV

        fitted = RidgeCV(PENALTIES[::-1]).fit(rows, y)
        self.coef_, self.intercept_ = fitted.coef_, float(fitted.intercept_)


class LinearSVR(_Linear):
    """Linear support vector regression. Errors under a tenth of the labels' deviation are free.

    Parameters
    ----------
    C : the cost of an error.
    """

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def _fit(self, rows: Matrix, y: Floats) -> None:
        from sklearn import svm

        # liblinear penalises the intercept, which centred rows do not need.
        centre = np.zeros(rows.shape[1]) if is_sparse(rows) else rows.mean(axis=0)
        fitted = svm.LinearSVR(
            C=self.C, epsilon=0.1, loss="squared_epsilon_insensitive", dual=False, tol=1e-8
        ).fit(rows if is_sparse(rows) else rows - centre, y)
        self.coef_ = fitted.coef_
        self.intercept_ = float(fitted.intercept_[0] - centre @ fitted.coef_)


class NearestValue(RowRegressor):
    """The number of the nearest training row."""

    def _fit(self, rows: Matrix, y: Floats) -> None:
        self.rows_, self.values_ = rows, y

    def _predict(self, rows: Matrix) -> Floats:
        from sklearn.neighbors import KNeighborsRegressor

        return KNeighborsRegressor(1, algorithm="brute").fit(self.rows_, self.values_).predict(rows)


class ForeignRowRegressor(RowRegressor):
    """Gives a scikit-learn regressor scaled rows, as ours get. No file can hold it."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def _fit(self, rows: Matrix, y: Floats) -> None:
        self.estimator_ = clone(self.estimator).fit(rows, self.mean_ + self.deviation_ * y)

    def predict_checked(self, rows: Matrix) -> Floats:
        return np.ravel(self.estimator_.predict(self._scaled(as_matrix(rows))))


def unfitted_row_regressor(given: Any) -> RowRegressor:
    """A fresh regressor of rows from ours or scikit-learn's. None means ridge regression."""
    if given is None:
        return Ridge()
    if isinstance(given, RowRegressor):
        return clone(given)
    if not (hasattr(given, "fit") and is_regressor(given)):
        raise SettingsError(f"{given!r} is not a regressor, such as RandomForestRegressor().")
    return ForeignRowRegressor(given)
