"""A mapping from bags to vectors, followed by a classifier of those vectors."""

from typing import Any

import numpy as np
from sklearn.base import clone

from mildm_core.bags import Bags
from mildm_core.classifiers.base import RowClassifier
from mildm_core.classifiers.ib1 import IB1
from mildm_core.estimator import BagClassifier, Verdict, joined
from mildm_core.mappings.base import BagMapping, PoolMapping
from mildm_core.mappings.mildm import aMILLDM
from mildm_core.mappings.milis import MILIR
from mildm_core.numerics import Floats, Ints, blocks, reciprocal, squared_norms
from mildm_core.progress import step
from mildm_core.support.parallel import parallel_map

_MAPPED_AT_ONCE = 2**24  # values
_EXPLAINED_AT_ONCE = 2048  # instances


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
        classifier: RowClassifier | None = None,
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
        self.class_sizes_ = np.bincount(y)
        self.class_sums_ = np.eye(len(self.class_sizes_))[:, y] @ features

    def _classify(self, bags: Bags) -> Verdict:
        parts = blocks(len(bags), _MAPPED_AT_ONCE // self.classifier_.n_features_in_)
        if len(parts) == 1:
            return self.classifier_.classify(self.mapping_.features(bags))
        verdicts = []
        for index, part in enumerate(parts):
            with step(index, len(parts)):
                verdicts.append(self.classifier_.classify(self.mapping_.features(bags[part])))
        return joined(verdicts)

    def _importance(self, bags: Bags) -> Floats:
        """Place each bag on the line from the other classes' mean (0) to a class's mean (1), as
        the classifier scales them, and share that position among its instances.

        An instance's score as a bag alone would mislead, since it is unlike any training bag.
        """
        if isinstance(self.mapping_, MILIR):  # only the remotest instance reaches the classifier
            remoteness = self.mapping_.remoteness(bags)
            most = np.maximum.reduceat(remoteness, bags.offsets[:-1])[bags.owners]
            return np.tile(remoteness * reciprocal(most), (2, 1)).T
        sums, sizes = self.class_sums_, self.class_sizes_[:, None]
        origins = (sums.sum(axis=0) - sums) / (sizes.sum() - sizes)
        lines = (sums / sizes - origins) * self.classifier_.factor_
        slopes = lines * self.classifier_.factor_ * reciprocal(squared_norms(lines))[:, None]
        if isinstance(self.mapping_, PoolMapping):
            return self._shares_by_pool(bags, origins, slopes)
        alone = self.mapping_.features(bags.singletons()) @ slopes.T - np.vecdot(origins, slopes)
        return alone / bags.sizes[bags.owners, None]

    def _shares_by_pool(self, bags: Bags, origins: Floats, slopes: Floats) -> Floats:
        """The position is a sum over the pool. Each term is owed to the instance nearest that
        member, or equally to those tied."""

        def shares_in(part: slice) -> Floats:
            some = bags[part]
            importance = np.zeros((some.n_instances, len(slopes)))
            for instances, members, values, shares in self.mapping_.nearest_instances(some):
                for code, (origin, slope) in enumerate(zip(origins, slopes, strict=True)):
                    terms = (values - origin[members]) * slope[members] * shares
                    importance[:, code] += np.bincount(instances, terms, some.n_instances)
            return importance

        parts = blocks(len(bags), _EXPLAINED_AT_ONCE * len(bags) // bags.n_instances)
        return np.vstack(list(parallel_map(shares_in, parts)))
