"""A mapping from bags to vectors, followed by a classifier or regressor of those vectors."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone

from mildm_core.bags import Bags
from mildm_core.classifiers.base import RowLearner
from mildm_core.classifiers.foreign import unfitted_row_classifier
from mildm_core.classifiers.regressors import unfitted_row_regressor
from mildm_core.estimator import BagClassifier, BagRegressor, Verdict, joined
from mildm_core.mappings.base import BagMapping
from mildm_core.mappings.mildm import aMILLDM
from mildm_core.numerics import Floats, Ints, Matrix, blocks, reciprocal, squared_norms
from mildm_core.progress import step
from mildm_core.support.errors import SettingsError

_MAPPED_AT_ONCE = 2**24  # values


def _in_parts[T](
    bags: Bags, mapping: BagMapping, learner: RowLearner, answer: Callable[[Matrix], T]
) -> list[T]:
    """The answers for the mapped bags, so many at a time as can be held."""
    parts = blocks(len(bags), _MAPPED_AT_ONCE // learner.n_features_in_)
    if len(parts) == 1:
        return [answer(mapping.features(bags))]
    answers = []
    for index, part in enumerate(parts):
        with step(index, len(parts)):
            answers.append(answer(mapping.features(bags[part])))
    return answers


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
        return joined(
            _in_parts(bags, self.mapping_, self.classifier_, self.classifier_.classify_checked)
        )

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


class MappedRegressor(BagRegressor):
    """A mapping followed by a regressor.

    Parameters
    ----------
    mapping : one that takes numbers. None means `aMILLDM()`.
    regressor : ours or any of scikit-learn's, which is given min-max scaled rows. None means ridge
        regression.

    Examples
    --------
    >>> bags = [[[size], [0.0]] for size in range(10)]
    >>> model = MappedRegressor(mildm.MILMR()).fit(bags, range(10))
    >>> model.predict([[[4.0], [0.0]]]).round(1).tolist()
    [4.0]
    """

    def __init__(self, mapping: BagMapping | None = None, regressor: Any = None) -> None:
        self.mapping = mapping
        self.regressor = regressor

    def _fit(self, bags: Bags, y: Floats) -> None:
        self.mapping_ = aMILLDM() if self.mapping is None else clone(self.mapping)
        if self.mapping_.needs_labels and not self.mapping_.takes_numbers:
            raise SettingsError(f"{type(self.mapping_).__name__} needs classes, not numbers.")
        self.regressor_ = unfitted_row_regressor(self.regressor)
        with step(0, 10, length=9):
            features = self.mapping_.learn(bags, y)
        with step(9, 10):
            self.regressor_.learn(features, y)
        self.line_ = (y - y.mean()) @ features / len(y) / y.var()
        self.origin_ = features.mean(axis=0) + self.line_ * (y.min() - y.mean())

    def _predict(self, bags: Bags) -> Floats:
        return np.concatenate(
            _in_parts(bags, self.mapping_, self.regressor_, self.regressor_.predict_checked)
        )

    def _importance(self, bags: Bags) -> Floats:
        """As for classes, on the line along which mapped bags move from the lowest number up."""
        factor = self.regressor_.factor_
        line = self.line_ * factor
        slope = line * factor * reciprocal(np.asarray(line @ line))
        return self.mapping_.instance_shares(bags, self.origin_[None], slope[None])[:, 0]
