"""The common kinds of instance, learned from no label, and every instance's place among them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Self

import numpy as np

from mildm_core.bags import Bags
from mildm_core.estimator import Estimator
from mildm_core.learners.auto.kinds.clustering import closeness, cluster, means_of, settled, shrunk
from mildm_core.learners.auto.kinds.levelling import Levelling
from mildm_core.learners.auto.thinning import even_sample
from mildm_core.numerics import Ints, blocks, runs_of_about, squared_norms
from mildm_core.support.parallel import parallel_map

SAMPLE_INSTANCES, SAMPLE_VALUES = 10_000, 3_000_000
INSTANCES_FOR_A_SHIFT = 200
PIECE = 2**19
"""Values that are worked on at once. No copy of the whole data is ever made."""


class Placed(NamedTuple):
    """Each instance's nearest kind, its `closeness` to it and to the next, and its squared
    distance from the nearest."""

    kinds: Ints
    best: np.ndarray
    second: np.ndarray
    oddness: np.ndarray


class Background(Estimator):
    """Kinds of instance that all bags share, once each bag's own shift is taken off."""

    def fit(self, bags: Bags) -> Self:
        budget = min(SAMPLE_INSTANCES, SAMPLE_VALUES // min(bags.n_features, 2000))
        bags = bags[:: 1 + 4 * len(bags) // budget]
        sample = even_sample(bags, max(budget // len(bags), 4))
        self.levelling_ = Levelling().fit(sample.instances)
        found = cluster(self.levelling_.transform(sample.instances), sample.owners)
        self.levelling_.refine(sample.instances, found.kinds)
        rows = self.levelling_.transform(sample.instances)
        found = settled(rows, sample.owners, found.kinds, np.zeros_like(found.shifts), rounds=4)
        self.centres_, self.shift_variance_ = found.centres, found.shift_variance
        return self

    def shifts(self, bags: Bags) -> np.ndarray:
        """Each bag's shift, from its own instances alone."""
        values = np.minimum(bags.sizes, INSTANCES_FOR_A_SHIFT) * self.centres_.shape[1]
        parts = [bags[part] for part in runs_of_about(values.tolist(), PIECE)]
        return np.concatenate(list(parallel_map(self._shifts, parts)))

    def _shifts(self, bags: Bags) -> np.ndarray:
        sample = even_sample(bags, INSTANCES_FOR_A_SHIFT)
        rows, owners = self.levelling_.transform(sample.instances), sample.owners
        means, near = means_of(rows, owners), closeness(rows, self.centres_)
        found, misfits = [], []
        # A bag's mean is off because it is shifted, or because it has an unusual mix of kinds.
        for shifts in np.zeros_like(means), means:
            for _ in range(3):
                shifted = near - (shifts @ self.centres_.T)[owners]
                kinds = shifted.argmax(axis=1)
                apparent = means - means_of(self.centres_[kinds], owners)
                shifts = shrunk(apparent, sample.sizes, self.shift_variance_)
            fit = means_of(near[np.arange(len(near)), kinds], owners)
            found.append(shifts)
            misfits.append(-2 * fit - np.einsum("ij,ij->i", apparent, shifts))
        return np.where((misfits[0] <= misfits[1])[:, None], *found)

    def levelled(self, bags: Bags, shifts: np.ndarray, rows: Ints, owners: Ints) -> np.ndarray:
        """These of the bags' instances, on one footing and without their bags' shifts."""
        levelled = self.levelling_.transform(bags.root.instances[bags.instance_rows[rows]])
        levelled -= shifts[owners]
        return levelled

    def pieces(self, count: int) -> list[slice]:
        return blocks(count, PIECE // max(self.centres_.shape))

    def scan[T](
        self, bags: Bags, shifts: np.ndarray, work: Callable[[np.ndarray, Placed, Ints], T]
    ) -> Iterator[T]:
        """`work(rows, placed, owners)` for each piece of the instances, in order."""
        owners = bags.owners

        def piece(part: slice) -> T:
            rows = self.levelled(bags, shifts, np.arange(part.start, part.stop), owners[part])
            return work(rows, self.place(rows), owners[part])

        return parallel_map(piece, self.pieces(bags.n_instances))

    def place(self, rows: np.ndarray) -> Placed:
        near, each = closeness(rows, self.centres_), np.arange(len(rows))
        kinds = near.argmax(axis=1)
        best = near[each, kinds]
        if len(self.centres_) > 1:
            near[each, kinds] = -np.inf
        second = near[each, near.argmax(axis=1)]
        return Placed(kinds, best, second, squared_norms(rows) - 2 * best)
