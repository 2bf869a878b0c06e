"""MILFM's pool (Hong, Wang, Gao, Tao, Li and Wu, IEEE Transactions on Cybernetics, 2014)."""

import numpy as np
from scipy import sparse

from mildm_core.bags import Bags
from mildm_core.distances import nearest_point
from mildm_core.mappings.base import PoolMapping, Selection, seeded_sample
from mildm_core.numerics import TIE, Ints, Matrix, dense, stack_rows
from mildm_core.progress import note, step

_MOST_ROUNDS = 100
_SETTLED = 0.005
"""k-means ends when no more than this share of the instances changes cluster."""


class MILFM(PoolMapping):
    """All instances of the positive bags, and as many k-means centres of the negative instances
    as there are positive bags. MILFM ranks none, so a smaller pool is a sample."""

    needs_positive = True

    def _select(self, bags: Bags, y: Ints) -> Selection:
        positive = np.repeat(y == 1, bags.sizes)
        self._centres = bags.remember(
            ("centres", y.tobytes()), lambda: _k_means(bags.instances[~positive], int(y.sum()))
        )
        # Centres count as further rows, after the last instance.
        rows = np.append(
            np.flatnonzero(positive), bags.n_instances + np.arange(self._centres.shape[0])
        )
        return Selection(rows[seeded_sample(len(rows), self.pool_size)])

    def _members(self, bags: Bags, rows: Ints) -> Bags:
        pool = stack_rows([bags.instances, self._centres])[rows]
        return Bags(pool, np.arange(len(rows) + 1))


def _k_means(points: Matrix, count: int) -> Matrix:
    """Lloyd's algorithm on our kernel. scikit-learn's cannot be cancelled, starts threads of its
    own, and lets rounding and the order of the points decide ties."""
    centres = points[_distinct_sample(points, count)]
    everyone = np.arange(points.shape[0])
    clusters = np.full(len(everyone), -1)
    for round_ in range(_MOST_ROUNDS):
        with step(round_, _MOST_ROUNDS):
            previous = clusters
            clusters = nearest_point(points, centres)
        _, clusters, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
        centres = sparse.csr_array((1 / sizes[clusters], (clusters, everyone))) @ points
        if np.mean(clusters != previous) <= _SETTLED:
            return centres
    note(f"k-means had not settled after {_MOST_ROUNDS} rounds; its last centres are used.")
    return centres


def _distinct_sample(points: Matrix, count: int) -> Ints:
    """Up to `count` different points, the same ones in whatever order they come."""
    along = dense(points @ np.random.default_rng(0).normal(size=points.shape[1]))
    order = np.argsort(along)
    distinct = order[np.diff(along[order], prepend=-np.inf) > TIE * np.ptp(along)]
    return distinct[seeded_sample(len(distinct), count)]
