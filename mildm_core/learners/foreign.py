"""A scikit-learn estimator that takes bags, such as a pipeline, where one of ours is expected."""

from typing import Any

import numpy as np
from sklearn.base import clone

from mildm_core.bags import Bags
from mildm_core.classifiers.foreign import verdict_from
from mildm_core.estimator import BagClassifier, BagRegressor, Verdict
from mildm_core.numerics import Floats, Ints


class ForeignLearner(BagClassifier):
    """Lets an experiment test `estimator`. No file can hold it."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def _fit(self, bags: Bags, y: Ints) -> None:
        self.estimator_ = clone(self.estimator).fit(bags, y)

    def _classify(self, bags: Bags) -> Verdict:
        return verdict_from(self.estimator_, bags)


class ForeignRegressor(BagRegressor):
    """The same for numbers."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def _fit(self, bags: Bags, y: Floats) -> None:
        self.estimator_ = clone(self.estimator).fit(bags, y)

    def _predict(self, bags: Bags) -> Floats:
        return np.ravel(self.estimator_.predict(bags))
