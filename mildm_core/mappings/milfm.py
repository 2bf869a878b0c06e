"""MILFM's pool (Hong, Wang, Gao, Tao, Li and Wu, IEEE Transactions on Cybernetics, 2014)."""

import numpy as np
from scipy import sparse

from mildm_core.bags import Bags
from mildm_core.distances.kernel import nearest_point
from mildm_core.mappings.base import PoolMapping, Selection, seeded_sample
from mildm_core.mappings.limits import DEFAULT_POOL_CEILING
from mildm_core.numerics import TIE, Ints, Matrix, dense, stack_rows
from mildm_core.progress import note, step

_MOST_ROUNDS = 100
_SETTLED = 0.005
"""k-means ends when no more than this share of the instances changes cluster."""


class MILFM(PoolMapping):
    """All instances of the positive bags, and as many k-means centres of the negative instances
    as there are positive bags. MILFM ranks none, so a smaller pool is a sample.

    Parameters
    ----------
    pool_size, sigma2, width, positive, scaling : as for `mappings.base.PoolMapping`.
    """

    needs_positive = True
    grows_with_instances = True

    def _select(self, bags: Bags, y: Ints) -> Selection:
        positive = np.repeat(y == 1, bags.sizes)
        count = min(int(y.sum()), DEFAULT_POOL_CEILING)
        self._negative = ~positive
        self._averaging = bags.cache.own(_clusters, self._negative, count)
        # Centres count as further rows, after the last instance.
        centres = bags.n_instances + np.arange(self._averaging.shape[0])
        rows = np.append(np.flatnonzero(positive), centres)
        return Selection(rows[self._sample(len(rows), bags)])

    def _members(self, bags: Bags, rows: Ints) -> Bags:
        centres = self._averaging @ bags.instances[self._negative]
        return Bags(stack_rows([bags.instances, centres])[rows], np.arange(len(rows) + 1))


def _clusters(bags: Bags, chosen: np.ndarray, count: int) -> Matrix:
    return _k_means(bags.instances[chosen], count)


def _k_means(points: Matrix, count: int) -> Matrix:
    """The matrix that averages the points into their clusters' centres.

    Lloyd's algorithm on our kernel. scikit-learn's cannot be cancelled, starts threads of its
    own, and lets rounding and the order of the points decide ties.
    """
    centres = points[_distinct_sample(points, count)]
    everyone = np.arange(points.shape[0])
    clusters = np.full(len(everyone), -1)
    for round_ in range(_MOST_ROUNDS):
        with step(round_, _MOST_ROUNDS):
            previous = clusters
            clusters = nearest_point(points, centres)
        _, clusters, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
        averaging = sparse.csr_array((1 / sizes[clusters], (clusters, everyone)))
        centres = averaging @ points
        if np.mean(clusters != previous) <= _SETTLED:
            return averaging
    note(f"k-means had not settled after {_MOST_ROUNDS} rounds; its last centres are used.")
    return averaging


def _distinct_sample(points: Matrix, count: int) -> Ints:
    """Up to `count` different points, the same ones in whatever order they come."""
    along = dense(points @ np.random.default_rng(0).normal(size=points.shape[1]))
    order = np.argsort(along)
    distinct = order[np.diff(along[order], prepend=-np.inf) > TIE * np.ptp(along)]
    return distinct[seeded_sample(len(distinct), count)]
