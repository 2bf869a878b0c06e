"""Discriminative bag mapping (Wu, Pan, Zhu, Zhang and Wu, IEEE TKDE, 2018).

An instance's column φ holds its similarity to each of the n training bags. Its score is

    φᵀLφ = ½ Σᵢⱼ Qᵢⱼ (φᵢ - φⱼ)²,  Qᵢⱼ = -1/A if bags i and j share a class, else 1/B,

where A and B count such pairs. With n_c bags in class c, and S_c and T_c the sums of φ and φ²
over them, this is

    Σ_c T_c ((n - n_c)/B - n_c/A) + Σ_c S_c² (1/A + 1/B) - (Σ_c S_c)² / B,

so it needs no Laplacian, and the sums can be gathered one part of the table at a time.
"""

from typing import Any, ClassVar

import numpy as np

from mildm_core.bags import Bags
from mildm_core.distances import BLOCK, TablePart, nearest, shared_table, table_parts
from mildm_core.errors import SettingsError
from mildm_core.mappings.base import WIDTH, PoolMapping, Selection, below_one
from mildm_core.numerics import Floats, Ints, best_in_segments, blocks, ranking
from mildm_core.parallel import parallel_map

_CACHED_VALUES = 2**16


class _Criterion:
    """The score, as sums over bags that are given a weight each."""

    def __init__(self, y: Ints, sigma2: float) -> None:
        counts = np.bincount(y).astype(float)
        self.sigma2 = sigma2
        self.same = float(counts @ counts)
        self.different = len(y) ** 2 - self.same
        of_squares = (len(y) - counts) / self.different - counts / self.same
        self.weights = np.vstack([np.eye(len(counts)), of_squares])[:, y]

    def sums(self, distances: Floats, weights: Floats) -> Floats:
        """Each S_c, then the term in T, from distances of shape (n_instances, n_bags)."""
        columns = below_one(distances, self.sigma2)
        sums = np.empty((len(weights), len(columns)))
        np.matmul(weights[:-1], columns.T, out=sums[:-1])
        np.matmul(np.square(columns, out=columns), weights[-1], out=sums[-1])
        return sums

    def scores(self, sums: Floats) -> Floats:
        by_class = sums[:-1]
        within = np.square(by_class).sum(axis=0) * (1 / self.same + 1 / self.different)
        return sums[-1] + within - by_class.sum(axis=0) ** 2 / self.different


def instance_scores(bags: Bags, y: Ints, sigma2: float) -> Floats:
    """Every instance's score φᵀLφ, of shape (n_instances,)."""
    criterion = _Criterion(y, sigma2)
    table = shared_table(bags)
    if table is None:
        return criterion.scores(_streamed_sums(bags, criterion))
    # Bags outside this fold weigh exactly 0, which is quicker than cutting them out.
    weights = np.zeros((len(criterion.weights), table.shape[1]))
    np.add.at(weights.T, bags.positions, criterion.weights.T)
    parts = blocks(len(table), _CACHED_VALUES // table.shape[1])
    sums = np.hstack(list(parallel_map(lambda part: criterion.sums(table[part], weights), parts)))
    return criterion.scores(sums)[bags.instance_rows]


def _streamed_sums(bags: Bags, criterion: _Criterion) -> Floats:
    def digest(part: TablePart) -> tuple[slice, Floats]:
        return part.instances, criterion.sums(part.distances, criterion.weights[:, part.bags])

    sums = np.zeros((len(criterion.weights), bags.n_instances))
    for instances, partial in table_parts(bags, digest):
        sums[:, instances] += partial
    return sums


def _scores_of(rows: Ints, bags: Bags, y: Ints, sigma2: float) -> Floats:
    """The scores of some instances only."""
    criterion = _Criterion(y, sigma2)

    def sums(part: slice) -> Floats:
        return criterion.sums(nearest(bags, bags.instances[rows[part]]).T, criterion.weights)

    parts = blocks(len(rows), 4 * BLOCK // len(bags))
    return criterion.scores(np.hstack(list(parallel_map(sums, parts))))


class _MILDM(PoolMapping):
    """Parameters are those of `PoolMapping`, and:

    candidates : score only about this many instances, drawn equally from the bags. None scores
        them all.
    """

    one_a_bag: ClassVar[bool]

    def __init__(
        self,
        pool_size: int | None = None,
        sigma2: float | None = None,
        width: float = WIDTH,
        positive: Any = None,
        candidates: int | None = None,
    ) -> None:
        super().__init__(pool_size, sigma2, width, positive)
        self.candidates = candidates

    def _select(self, bags: Bags, y: Ints) -> Selection:
        sources = y == 1 if self.needs_positive else np.ones(len(y), dtype=bool)
        rows, sizes = np.flatnonzero(np.repeat(sources, bags.sizes)), bags.sizes[sources]
        if self.candidates is None:
            key = ("scores", y.tobytes(), self.sigma2_)
            scores = bags.remember(key, lambda: instance_scores(bags, y, self.sigma2_))[rows]
        else:
            rows, sizes = _drawn(rows, sizes, self.candidates)
            scores = _scores_of(rows, bags, y, self.sigma2_)
        if self.one_a_bag:
            best = best_in_segments(scores, np.concatenate([[0], np.cumsum(sizes)]))
            rows, scores = rows[best], scores[best]
        order = ranking(scores, self.pool_size or len(sizes))
        return Selection(rows[order], scores[order])

    def _members(self, bags: Bags, rows: Ints) -> Bags:
        members = super()._members(bags, rows)
        # Sampling is meant to avoid the full table, so the pool must not ask for it either.
        return members if self.candidates is None else members.detached()


def _drawn(rows: Ints, sizes: Ints, count: int) -> tuple[Ints, Ints]:
    """An equal number of each bag's rows, at random but always the same."""
    if count < 1:
        raise SettingsError(f"The number of candidates must be at least 1, not {count}.")
    quota, random = -(-count // len(sizes)), np.random.default_rng(0)
    by_bag = np.split(rows, np.cumsum(sizes)[:-1])
    drawn = [np.sort(random.permutation(own)[:quota]) for own in by_bag]
    return np.concatenate(drawn), np.minimum(sizes, quota)


class aMILGDM(_MILDM):
    """The best-scoring instances of all training bags; by default as many as there are bags."""

    one_a_bag = False


class pMILGDM(_MILDM):
    """The best-scoring instances of the positive bags; by default as many as those bags."""

    one_a_bag = False
    needs_positive = True


class aMILLDM(_MILDM):
    """The best-scoring instance of each training bag."""

    one_a_bag = True


class pMILLDM(_MILDM):
    """The best-scoring instance of each positive bag."""

    one_a_bag = True
    needs_positive = True
