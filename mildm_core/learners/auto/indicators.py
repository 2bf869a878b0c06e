"""Models for instances that each have a few of very many marks, as atoms have surroundings.

Any two such instances are about equally far apart, so distances between them say little. How often
a bag has each mark says much.
"""

from typing import Self

import numpy as np
from scipy import sparse

from mildm_core.bags import Bags, stored_values
from mildm_core.estimator import Estimator
from mildm_core.learners.auto.lesson import Lesson
from mildm_core.learners.auto.ridge import DistanceRidge
from mildm_core.learners.auto.sampling import sample_bags
from mildm_core.learners.auto.scales import SPARSE_BELOW
from mildm_core.numerics import Floats, Matrix, blocks, dense, reciprocal, squared_norms
from mildm_core.progress import checkpoint

REFERENCE_BAGS = 1500
BLOCK = 1000
"""The most bags that are scored at once."""


def are_indicators(bags: Bags) -> bool:
    """Whether every value is 0 or 1, and few are 1 even among the features that are in use."""
    first = stored_values(bags[0])  # which spares most other data a pass over it
    if not np.isin(first, (0, 1)).all():
        return False
    ones = np.zeros(bags.n_features)
    for part in blocks(len(bags), 1 + len(bags) * 10_000 // bags.n_instances):
        checkpoint()
        instances = bags[part].instances
        values = stored_values(instances)
        if ((values != 0) & (values != 1)).any():
            return False
        ones += instances.sum(axis=0)
    return bool(ones.sum() < SPARSE_BELOW * bags.n_instances * np.count_nonzero(ones))


class KnownMarks(Estimator):
    """Keeps the features that training bags have, and adds up all others in one more.

    So features that only new bags have change nothing in training, and yet set those bags apart.
    """

    def fit(self, instances: Matrix) -> Self:
        is_known = instances.sum(axis=0) > 0
        self.count_ = int(is_known.sum())
        self.columns_ = np.where(is_known, np.cumsum(is_known) - 1, self.count_)
        return self

    def transform(self, instances: Matrix) -> Matrix:
        given = sparse.csr_array(instances)
        parts = given.data.clip(0, 1), self.columns_[given.indices], given.indptr.copy()
        known = sparse.csr_array(parts, shape=(given.shape[0], self.count_ + 1))
        known.sum_duplicates()
        return known


def _roots(bags: Bags) -> Matrix:
    """The square roots of the totals, since a mark's tenth copy says less than its first."""
    adding = np.ones(bags.n_instances), np.arange(bags.n_instances), bags.offsets
    return (sparse.csr_array(adding) @ bags.instances).sqrt()


class Overlap(Estimator):
    """Kernel ridge regression on the bags' totals, with Tanimoto's similarity as the kernel."""

    def learn(self, bags: Bags, lesson: Lesson, rival: float = 0) -> Floats:
        """Return held-out scores of shape (1, n_bags, n_targets)."""
        rows, chosen = _roots(bags), sample_bags(lesson.strata, REFERENCE_BAGS)
        self.references_, self.model_ = rows[chosen], DistanceRidge()
        distances = np.vstack([self._distances(rows[part]) for part in blocks(len(bags), BLOCK)])
        return self.model_.learn(distances, chosen, lesson.targets, lesson.groups)[np.newaxis]

    def scores(self, bags: Bags) -> Floats:
        """Return scores of shape (1, n_bags, n_targets)."""
        rows = _roots(bags)
        distances = (self._distances(rows[part]) for part in blocks(len(bags), BLOCK))
        return np.vstack([self.model_.scores(own) for own in distances])[np.newaxis]

    def subjects(self) -> list[str]:
        """What each model looks at, in words."""
        return ["how much the bag has in common with each known bag"]

    def _distances(self, rows: Matrix) -> Floats:
        checkpoint()
        shared = dense(rows @ self.references_.T)
        either = squared_norms(rows)[:, None] + squared_norms(self.references_) - shared
        return 1 - shared * reciprocal(either)
