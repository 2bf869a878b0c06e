"""MILDM's score for instances (Wu, Pan, Zhu, Zhang and Wu, IEEE TKDE, 2018).

An instance's column φ holds its similarity to each of the n training bags. Its score is

    φᵀLφ = ½ Σᵢⱼ Qᵢⱼ (φᵢ - φⱼ)²,  Qᵢⱼ = -1/A if bags i and j share a class, else 1/B,

where A and B count such pairs. With n_c bags in class c, and S_c and T_c the sums of φ and φ²
over them, this is

    Σ_c T_c ((n - n_c)/B - n_c/A) + Σ_c S_c² (1/A + 1/B) - (Σ_c S_c)² / B,

so it needs no Laplacian, and the sums can be gathered one part of the table at a time. Adding a
constant to φ changes nothing, so φ - 1 is used.

For numbers, a pair of bags counts as of different classes by wᵢⱼ = (zᵢ - zⱼ)², where z is the label
divided by its range, and as of one class by the rest: Qᵢⱼ = wᵢⱼ/B - (1 - wᵢⱼ)/A, with A and B the
sums of 1 - w and w. Labels of 0 and 1 give the score above. With M_k the sum of zᵏφ, it is

    Σᵢ φᵢ² Σⱼ Qᵢⱼ - 2 (M₀M₂ - M₁²) (1/A + 1/B) + M₀² / A.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mildm_core.bags import Bags
from mildm_core.distances.cache import FoldDistances
from mildm_core.distances.kernel import BLOCK, TablePart, below_one, nearest, table_parts
from mildm_core.numerics import Floats, Ints, blocks
from mildm_core.support.parallel import parallel_map

_CACHED_VALUES = 2**15
_ROUNDING = 2.0**-24  # of float32


class _Criterion:
    """The score, from sums over the bags: S_c for each class, the term in T, and the mean of φ²."""

    def __init__(self, y: Ints, sigma2: float) -> None:
        counts = np.bincount(y).astype(float)
        self.plain_sums, self.sigma2 = len(counts), sigma2
        self.same = float(counts @ counts)
        self.different = len(y) ** 2 - self.same
        apart, together = (len(y) - counts) / self.different, counts / self.same
        evenly = np.full(len(counts), 1 / len(y))
        self.weights = np.vstack([np.eye(len(counts)), apart - together, evenly])[:, y]
        self.steepness = 2 * len(y) * (apart + together).max()  # bounds n‖L‖, by Gershgorin

    def sums(self, distances: Floats, weights: Floats, rough: bool = False) -> Floats:
        """From distances of shape (n_instances, n_bags), and those bags' columns of `weights`."""
        if rough:  # NumPy has vector code for float32's exp on more processors than for expm1
            columns: Any = np.empty(distances.shape, np.float32)
            with np.errstate(over="ignore"):
                np.exp(np.multiply(distances, -1 / self.sigma2, out=columns), out=columns)
            columns -= 1
        else:
            columns = below_one(distances.astype(float, copy=False), self.sigma2)
        return self.added_up(columns, weights)

    def added_up(self, columns: Floats, weights: Floats) -> Floats:
        """`sums`, from φ - 1."""
        sums = np.empty((len(weights), len(columns)))
        # One row at a time is quicker than one product with so few rows.
        for row, own in enumerate(weights.astype(columns.dtype, copy=False)):
            if row == self.plain_sums:
                columns = np.square(columns)
            sums[row] = columns @ own
        return sums

    def scores(self, sums: Floats) -> Floats:
        by_class = sums[: self.plain_sums]
        within = np.square(by_class).sum(axis=0) * (1 / self.same + 1 / self.different)
        return sums[self.plain_sums] + within - by_class.sum(axis=0) ** 2 / self.different

    def margins(self, size: Floats, error: Floats) -> Floats:
        """How far a score can be off, from the root mean squares of φ - 1 and of its error."""
        return self.steepness * error * (2 * size + error)


class _NumberCriterion(_Criterion):
    """The score for numbers, with M₀, M₁ and M₂ in place of the classes' sums."""

    def __init__(self, y: Floats, sigma2: float) -> None:
        z, count = (y - y.mean()) / np.ptp(y), len(y)
        unlike = count * z**2 + z @ z  # each bag's sum of w
        self.plain_sums, self.sigma2 = 3, sigma2
        self.different = float(unlike.sum())
        self.same = count**2 - self.different
        apart, together = unlike / self.different, (count - unlike) / self.same
        evenly = np.full(count, 1 / count)
        self.weights = np.vstack([np.ones(count), z, z**2, apart - together, evenly])
        self.steepness = 2 * count * (apart + together).max()

    def scores(self, sums: Floats) -> Floats:
        plain, linear, square, of_squares = sums[:4]
        pairs = 2 * (plain * square - linear**2) * (1 / self.same + 1 / self.different)
        return of_squares - pairs + plain**2 / self.same


def _criterion(y: np.ndarray, sigma2: float) -> _Criterion:
    return _NumberCriterion(y, sigma2) if y.dtype.kind == "f" else _Criterion(y, sigma2)


class Scores(NamedTuple):
    """Every instance's score, to within `margins`. None means that they are exact."""

    values: Floats
    margins: Floats | None


def instance_scores(bags: Bags, y: Ints, sigma2: float, is_given: bool = False) -> Scores:
    """From the table that folds share, or else streamed. A given σ² is the same in all folds."""
    criterion, table = _criterion(y, sigma2), FoldDistances.of(bags)
    if table is None:
        return _streamed(bags, criterion)
    if is_given and table.can_share_similarities(sigma2):
        sums = table.weighted_sums(criterion.weights[:-1], criterion.added_up, sigma2)
        return Scores(criterion.scores(sums), None)
    # Screening pays if few instances need a second look, and float32 can tell φ from 1.
    rough = bags.n_instances >= 40 * len(bags) and sigma2 <= 1000 * bags.total_variance()
    own = criterion.weights if rough else criterion.weights[:-1]  # only margins need the last sum
    sums = table.weighted_sums(own, partial(criterion.sums, rough=rough))
    scores = criterion.scores(sums)
    if not rough:
        return Scores(scores, None)
    # exp errs by under 4 roundings, and a sum by at most one for each term.
    size = np.sqrt(sums[-1])
    return Scores(scores, criterion.margins(size, _ROUNDING * (8 + len(bags) * size)))


def _streamed(bags: Bags, criterion: _Criterion) -> Scores:
    """From float32 distances, a part of the table at a time."""
    sums, norms = np.zeros((len(criterion.weights), bags.n_instances)), np.empty(bags.n_instances)

    def digest(part: TablePart) -> tuple[slice, Floats, Floats]:
        weights = criterion.weights[:, part.bags]
        pieces = blocks(len(part.distances), _CACHED_VALUES // weights.shape[1])
        found = np.hstack([criterion.sums(part.distances[piece], weights) for piece in pieces])
        return part.instances, found, part.norms

    for instances, found, lengths in table_parts(bags, digest, rough=True):
        sums[:, instances] += found
        norms[instances] = lengths
    # A float32 distance d² from x to y errs by about √features × 2⁻²⁴ × (|x| + |y|)², and that
    # square is at most 8|y|² + 2d². The margin takes every bag's error to push the same way.
    size = np.sqrt(sums[-1])
    error = np.sqrt(bags.n_features + 4) * _ROUNDING * (8 * norms / criterion.sigma2 + 2 * size)
    return Scores(criterion.scores(sums), criterion.margins(size, error))


def exact_scores(rows: Ints, bags: Bags, y: Ints, sigma2: float) -> Floats:
    """The scores of some instances only, in float64."""
    criterion, table = _criterion(y, sigma2), FoldDistances.of(bags)

    def sums(part: slice) -> Floats:
        if table is None:
            distances = nearest(bags, bags.instances[rows[part]]).T
        else:
            distances = table.from_instances(bags.instance_rows[rows[part]])
        return criterion.sums(distances, criterion.weights[:-1])

    parts = blocks(len(rows), 4 * BLOCK // len(bags))
    return criterion.scores(np.hstack(list(parallel_map(sums, parts))))
