"""MILDM's score for instances (Wu, Pan, Zhu, Zhang and Wu, IEEE TKDE, 2018).

An instance's column φ holds its similarity to each of the n training bags. Its score is

    φᵀLφ = ½ Σᵢⱼ Qᵢⱼ (φᵢ - φⱼ)²,  Qᵢⱼ = -1/A if bags i and j share a class, else 1/B,

where A and B count such pairs. With n_c bags in class c, and S_c and T_c the sums of φ and φ²
over them, this is

    Σ_c T_c ((n - n_c)/B - n_c/A) + Σ_c S_c² (1/A + 1/B) - (Σ_c S_c)² / B,

so it needs no Laplacian, and the sums can be gathered one part of the table at a time. Adding a
constant to φ changes nothing, so φ - 1 is used.
"""

from typing import NamedTuple

import numpy as np

from mildm_core.bags import Bags
from mildm_core.distances import BLOCK, TablePart, nearest, shared_table, table_parts
from mildm_core.mappings.base import below_one
from mildm_core.numerics import Floats, Ints, blocks
from mildm_core.parallel import parallel_map

_CACHED_VALUES = 2**15


class _Criterion:
    """The score, from sums over the bags: S_c for each class, the term in T, and the mean of φ²."""

    def __init__(self, y: Ints, sigma2: float) -> None:
        counts = np.bincount(y).astype(float)
        self.classes, self.sigma2 = len(counts), sigma2
        self.same = float(counts @ counts)
        self.different = len(y) ** 2 - self.same
        apart, together = (len(y) - counts) / self.different, counts / self.same
        evenly = np.full(len(counts), 1 / len(y))
        self.weights = np.vstack([np.eye(len(counts)), apart - together, evenly])[:, y]
        self.steepness = 2 * len(y) * (apart + together).max()  # bounds n‖L‖, by Gershgorin

    def sums(self, distances: Floats, weights: Floats) -> Floats:
        """From distances of shape (n_instances, n_bags), and those bags' columns of `weights`."""
        sums = np.empty((len(weights), len(distances)))
        for part in blocks(len(distances), _CACHED_VALUES // distances.shape[1]):
            columns = below_one(distances[part].astype(float, copy=False), self.sigma2)
            for row, own in enumerate(weights):  # quicker than one product with so few rows
                if row == self.classes:
                    np.square(columns, out=columns)
                np.matmul(columns, own, out=sums[row, part])
        return sums

    def scores(self, sums: Floats) -> Floats:
        by_class = sums[: self.classes]
        within = np.square(by_class).sum(axis=0) * (1 / self.same + 1 / self.different)
        return sums[self.classes] + within - by_class.sum(axis=0) ** 2 / self.different


class Scores(NamedTuple):
    """Every instance's score, to within `margins`. None means that they are exact."""

    values: Floats
    margins: Floats | None


def instance_scores(bags: Bags, y: Ints, sigma2: float) -> Scores:
    """Exact from a table that folds share; otherwise streamed in float32, for screening."""
    criterion = _Criterion(y, sigma2)
    table = shared_table(bags)
    if table is None:
        return _screened(bags, criterion)
    # Bags outside this fold weigh exactly 0, which is quicker than cutting them out.
    weights = np.zeros((criterion.classes + 1, table.shape[1]))
    np.add.at(weights.T, bags.positions, criterion.weights[:-1].T)
    parts = blocks(len(table), BLOCK // table.shape[1])
    sums = np.hstack(list(parallel_map(lambda part: criterion.sums(table[part], weights), parts)))
    return Scores(criterion.scores(sums)[bags.instance_rows], None)


def _screened(bags: Bags, criterion: _Criterion) -> Scores:
    sums, norms = np.zeros((len(criterion.weights), bags.n_instances)), np.empty(bags.n_instances)

    def digest(part: TablePart) -> tuple[slice, Floats, Floats]:
        weights = criterion.weights[:, part.bags]
        return part.instances, criterion.sums(part.distances, weights), part.norms

    for instances, partial, lengths in table_parts(bags, digest, rough=True):
        sums[:, instances] += partial
        norms[instances] = lengths
    # A float32 distance d² from x to y errs by about √features × 2⁻²⁴ × (|x| + |y|)², and that
    # square is at most 8|y|² + 2d². The margin takes every bag's error to push the same way.
    size = np.sqrt(sums[-1])
    error = np.sqrt(bags.n_features + 4) * 2.0**-24 * (8 * norms / criterion.sigma2 + 2 * size)
    return Scores(criterion.scores(sums), criterion.steepness * error * (2 * size + error))


def exact_scores(rows: Ints, bags: Bags, y: Ints, sigma2: float) -> Floats:
    """The scores of some instances only, in float64."""
    criterion = _Criterion(y, sigma2)

    def sums(part: slice) -> Floats:
        return criterion.sums(nearest(bags, bags.instances[rows[part]]).T, criterion.weights)

    parts = blocks(len(rows), 4 * BLOCK // len(bags))
    return criterion.scores(np.hstack(list(parallel_map(sums, parts))))
