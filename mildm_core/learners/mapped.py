"""A mapping from bags to vectors, followed by a classifier of those vectors."""

from typing import Any

import numpy as np
from sklearn.base import clone

from mildm_core.bags import Bags
from mildm_core.classifiers.foreign import unfitted_row_classifier
from mildm_core.estimator import BagClassifier, Verdict, joined
from mildm_core.mappings.base import BagMapping
from mildm_core.mappings.mildm import aMILLDM
from mildm_core.numerics import Floats, Ints, blocks, reciprocal, squared_norms
from mildm_core.progress import step

_MAPPED_AT_ONCE = 2**24  # values


class MappedClassifier(BagClassifier):
    """A mapping followed by a classifier.

    Unlike a Pipeline, it keeps the precision of similarities close to 1, explains its scores, and
    learns each class against the rest where the mapping needs a positive class.

    Parameters
    ----------
    mapping : None means `aMILLDM()`.
    classifier : ours or any of scikit-learn's, which is given min-max scaled rows. None means
        `IB1()`.
    positive : the positive label. None means the mapping's.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> data = mildm.read("molecules.arff")
    >>> model = MappedClassifier(mildm.aMILLDM(), LogisticRegression())
    >>> model.fit(data.bags, data.labels).predict_proba(data.bags[:3]).shape
    (3, 2)
    """

    def __init__(
        self,
        mapping: BagMapping | None = None,
        classifier: Any = None,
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
        self.classifier_ = unfitted_row_classifier(self.classifier)
        with step(0, 10, length=9):
            features = self.mapping_.learn(bags, y)
        with step(9, 10):
            self.classifier_.learn(features, y)
        self.class_sizes_ = np.bincount(y)
        self.class_sums_ = np.eye(len(self.class_sizes_))[:, y] @ features

    def _classify(self, bags: Bags) -> Verdict:
        parts = blocks(len(bags), _MAPPED_AT_ONCE // self.classifier_.n_features_in_)
        if len(parts) == 1:
            return self.classifier_.classify_checked(self.mapping_.features(bags))
        verdicts = []
        for index, part in enumerate(parts):
            with step(index, len(parts)):
                verdicts.append(
                    self.classifier_.classify_checked(self.mapping_.features(bags[part]))
                )
        return joined(verdicts)

    def _importance(self, bags: Bags) -> Floats:
        """Place each bag on the line from the other classes' mean (0) to a class's mean (1), as
        the classifier scales them, and share that position among its instances.

        An instance's score as a bag alone would mislead, since it is unlike any training bag.
        """
        sums, sizes = self.class_sums_, self.class_sizes_[:, None]
        origins = (sums.sum(axis=0) - sums) / (sizes.sum() - sizes)
        lines = (sums / sizes - origins) * self.classifier_.factor_
        slopes = lines * self.classifier_.factor_ * reciprocal(squared_norms(lines))[:, None]
        return self.mapping_.instance_shares(bags, origins, slopes)
