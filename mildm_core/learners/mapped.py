"""A mapping from bags to vectors, followed by a classifier of those vectors."""

from typing import Any

from sklearn.base import clone

from mildm_core.bags import Bags
from mildm_core.classifiers.ib1 import IB1
from mildm_core.estimator import BagClassifier, Classifier, Verdict
from mildm_core.mappings.base import BagMapping
from mildm_core.mappings.mildm import aMILLDM
from mildm_core.numerics import Ints
from mildm_core.progress import step


class MappedClassifier(BagClassifier):
    """Like a two-step Pipeline, but it keeps the precision of similarities close to 1, explains
    its scores, and learns each class against the rest where the mapping needs a positive class.

    Parameters
    ----------
    mapping : None means `aMILLDM()`.
    classifier : None means `IB1()`.
    positive : the positive label. None means the mapping's.
    """

    def __init__(
        self,
        mapping: BagMapping | None = None,
        classifier: Classifier | None = None,
        positive: Any = None,
    ) -> None:
        self.mapping = mapping
        self.classifier = classifier
        self.positive = positive

    def _positive(self) -> Any:
        return getattr(self.mapping, "positive", None) if self.positive is None else self.positive

    def _learns_against_rest(self) -> bool:
        return self.mapping is not None and self.mapping.needs_positive

    def _fit(self, bags: Bags, y: Ints) -> None:
        self.mapping_ = aMILLDM() if self.mapping is None else clone(self.mapping)
        self.classifier_ = IB1() if self.classifier is None else clone(self.classifier)
        with step(0, 10, length=9):
            features = self.mapping_.learn(bags, y)
        with step(9, 10):
            self.classifier_.fit(features, y)

    def _classify(self, bags: Bags) -> Verdict:
        return self.classifier_.classify(self.mapping_.features(bags))
