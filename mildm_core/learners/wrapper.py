"""MILWA: instances inherit their bag's label (Frank and Xu, 2003; Weka's MIWrapper).

A row classifier learns from all instances, weighted so that every bag counts equally. A bag's
score for a class is the geometric mean of its instances' scores, normalised over the classes.
"""

from typing import Any

import numpy as np

from mildm_core.bags import Bags
from mildm_core.classifiers.foreign import unfitted_row_classifier
from mildm_core.estimator import BagClassifier, shares
from mildm_core.numerics import Floats, Ints

LEAST_SCORE = 0.001
"""Keeps one instance from vetoing a class."""


class MILWA(BagClassifier):
    """Classify the instances, then average within each bag.

    Parameters
    ----------
    classifier : a classifier of rows, ours or scikit-learn's. None means IB1.
    """

    def __init__(self, classifier: Any = None) -> None:
        self.classifier = classifier

    def _fit(self, bags: Bags, y: Ints) -> None:
        weights = np.repeat(bags.n_instances / len(bags) / bags.sizes, bags.sizes)
        self.classifier_ = unfitted_row_classifier(self.classifier)
        self.classifier_.learn(bags.instances, y[bags.owners], weights)

    def _scores(self, bags: Bags) -> Floats:
        # Squeezed rather than clipped, so that the surest instances keep their order.
        logs = np.log(LEAST_SCORE + (1 - 2 * LEAST_SCORE) * self._importance(bags))
        return shares(np.exp(np.add.reduceat(logs, bags.offsets[:-1]) / bags.sizes[:, None]))

    def _importance(self, bags: Bags) -> Floats:
        return self.classifier_.classify_checked(bags.instances).scores
