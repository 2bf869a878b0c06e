"""The distances that all folds of one root share.

They are computed from every bag of the root, test bags included, but from no label. What keeps
this from leaking is that each answer here concerns only the bags that were asked about.
"""

from collections.abc import Callable
from typing import Self

import numpy as np

from mildm_core.bags import Bags
from mildm_core.distances.kernel import (
    BLOCK,
    below_one,
    reduce_distances,
    smallest_distances,
    table,
)
from mildm_core.numerics import Floats, Ints, blocks
from mildm_core.progress import checkpoint
from mildm_core.support.parallel import parallel_map

SHARED_TABLE_BYTES = 2**30
"""The largest table that is kept for folds to share."""

_CACHED_VALUES = 2**16
_ROWS_AT_ONCE = 700
"""NumPy lets other threads run during a product only if it gives over 500 values."""

_LISTED = 96
_MOST_LISTED_INSTANCES = 200_000


class FoldDistances:
    """A fold's view of its root's table, of each instance's distance to each bag's nearest."""

    def __init__(self, fold: Bags) -> None:
        self._fold = fold
        self._table: Floats = fold.root.cache.own(table)

    @classmethod
    def of(cls, bags: Bags) -> Self | None:
        """None if the table would be too large, or would serve only one fit."""
        root = bags.root
        fits = 8 * len(root) * root.n_instances <= SHARED_TABLE_BYTES
        is_fold = bags is not root and 4 * len(bags) >= len(root)  # a few bags are cheaper alone
        return cls(bags) if (fits and is_fold) or root.cache.holds(table) else None

    def from_instances(self, root_rows: Ints) -> Floats:
        """From these instances of the root to the fold's bags: (n_instances, n_bags)."""
        return self._table.take(root_rows, 0).take(self._fold.positions, 1)

    def weighted_sums(
        self,
        weights: Floats,
        add_up: Callable[[Floats, Floats], Floats],
        sigma2: float | None = None,
    ) -> Floats:
        """For each of the fold's instances, sums over the fold's bags: (n_sums, n_instances).

        `weights` has a row for each sum and a column for each bag. `add_up(values, weights)` forms
        the sums for a block of instances. It sees other bags too, with a weight of exactly 0, which
        is quicker than cutting them out. The values are distances or, given a `sigma2` that all
        folds have, similarities less 1, which they then share as well.
        """
        values = self._table if sigma2 is None else self._fold.root.cache.own(_similarities, sigma2)
        n_instances, n_bags = values.shape
        padded = np.zeros((len(weights), n_bags))
        np.add.at(padded.T, self._fold.positions, weights.T)

        def add_up_part(part: slice) -> Floats:
            own = values[part]
            pieces = blocks(len(own), max(_ROWS_AT_ONCE, _CACHED_VALUES // n_bags))
            return np.hstack([add_up(own[piece], padded) for piece in pieces])

        sums = np.hstack(list(parallel_map(add_up_part, blocks(n_instances, BLOCK // n_bags))))
        return sums.take(self._fold.instance_rows, axis=1)

    def can_share_similarities(self, sigma2: float) -> bool:
        """Only for a small table, and for the first σ² that is asked for: a sweep has many."""
        first = self._fold.root.cache.own(_widths_asked_for).setdefault("first", sigma2)
        return sigma2 == first and self._table.nbytes <= SHARED_TABLE_BYTES // 4


def _widths_asked_for(_: Bags) -> dict[str, float]:
    return {}


def _similarities(root: Bags, sigma2: float) -> Floats:
    distances = root.cache.own(table)
    similarities = np.empty_like(distances)

    def fill(part: slice) -> None:
        checkpoint()
        below_one(distances[part], sigma2, out=similarities[part])

    list(parallel_map(fill, blocks(len(distances), BLOCK // len(root))))
    return similarities


def _neighbour_lists(root: Bags) -> tuple[Floats, Ints]:
    """Each instance's nearest instances of any bag, nearest first."""
    count = min(_LISTED, root.n_instances)

    def listed(distances: Floats) -> tuple[Floats, Ints]:
        distances = np.ascontiguousarray(distances)
        places = np.argpartition(distances, count - 1, axis=1)[:, :count]
        found = np.take_along_axis(distances, places, 1)
        order = np.argsort(found, axis=1)
        return np.take_along_axis(found, order, 1), np.take_along_axis(places, order, 1)

    distances, places = zip(*reduce_distances(root.instances, root.instances, listed), strict=True)
    return np.vstack(distances), np.vstack(places)


def nearest_among(bags: Bags, others: Bags, count: int) -> Floats:
    """Each instance's `count` smallest squared distances to the others' instances, ascending."""
    root, rows = bags.root, bags.instance_rows
    found, unknown = np.empty((len(rows), count)), np.ones(len(rows), dtype=bool)
    is_fold = bags is not root and others.root is root
    if is_fold and root.n_instances <= _MOST_LISTED_INSTANCES:
        copies = np.bincount(others.instance_rows, minlength=root.n_instances)
        if copies.max() == 1:  # a list cannot show a bag that was drawn twice
            distances, places = root.cache.own(_neighbour_lists)
            is_other = copies.astype(bool)[places[rows]]
            seen = is_other.cumsum(axis=1, dtype=np.uint8)
            unknown = seen[:, -1] < min(count, _LISTED + 1)
            wanted = is_other & (seen <= min(count, _LISTED)) & ~unknown[:, None]
            found[~unknown] = distances[rows][wanted].reshape(-1, count)
    if unknown.any():
        instances = root.instances[rows[unknown]]
        found[unknown] = smallest_distances(instances, others.instances, count)
    return found
