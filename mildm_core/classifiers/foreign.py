"""Any scikit-learn classifier, where one of ours is expected."""

from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.utils.validation import has_fit_parameter

from mildm_core.classifiers.base import RowClassifier
from mildm_core.classifiers.grading import scores_from_evidence
from mildm_core.classifiers.ib1 import IB1
from mildm_core.estimator import Verdict
from mildm_core.numerics import Floats, Ints, Matrix
from mildm_core.progress import note
from mildm_core.support.errors import SettingsError


def verdict_from(estimator: Any, X: Any) -> Verdict:
    """The labels and scores of a fitted scikit-learn classifier whose classes are 0, 1, ..."""
    predicted = np.asarray(estimator.predict(X), dtype=np.intp)
    if hasattr(estimator, "predict_proba"):
        return Verdict(predicted, np.asarray(estimator.predict_proba(X), dtype=float))
    if hasattr(estimator, "decision_function"):
        return Verdict(predicted, scores_from_evidence(estimator.decision_function(X)))
    return Verdict(predicted, np.eye(len(estimator.classes_))[predicted])


class ForeignClassifier(RowClassifier):
    """Gives a scikit-learn classifier min-max scaled rows, as ours get. No file can hold it.

    Attributes
    ----------
    estimator_ : the fitted clone of `estimator`.
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def _fit(self, rows: Matrix, y: Ints, weights: Floats) -> None:
        self.estimator_ = clone(self.estimator)
        if (weights == 1).all():
            self.estimator_.fit(rows, y)
        elif has_fit_parameter(self.estimator_, "sample_weight"):
            self.estimator_.fit(rows, y, sample_weight=weights)
        else:
            note(f"{type(self.estimator).__name__} takes no weights, so large bags count for more.")
            self.estimator_.fit(rows, y)

    def _classify(self, rows: Matrix) -> Verdict:
        return verdict_from(self.estimator_, rows)


def unfitted_row_classifier(given: Any) -> RowClassifier:
    """A fresh classifier of rows from ours or scikit-learn's. None means IB1."""
    if given is None:
        return IB1()
    if isinstance(given, RowClassifier):
        return clone(given)
    if not (hasattr(given, "fit") and is_classifier(given)):
        raise SettingsError(
            f"{given!r} is not a classifier, such as IB1() or LogisticRegression()."
        )
    return ForeignClassifier(given)
