"""Choosing instances by how unlike the negative ones they are.

MILIS (Fu, Robles-Kelly and Zhou, IEEE TPAMI, 2011) estimates an instance's negative density as
the mean of exp(-d² / σ²) over its k nearest negative training instances, itself excluded. This
module works with its *remoteness*, 1 minus that density, which keeps its precision.
"""

from typing import Any

import numpy as np

from mildm_core.bags import Bags
from mildm_core.distances.cache import nearest_among
from mildm_core.mappings.base import (
    BagMapping,
    PoolMapping,
    Selection,
    below_one,
    choose_sigma2,
)
from mildm_core.mappings.units import learn_factors, scaled_bags
from mildm_core.numerics import NOISE, Floats, Ints, Matrix, best_in_segments, ranking, reciprocal
from mildm_core.support.errors import SettingsError

NEIGHBOURS = 10


def _nearest_negatives(bags: Bags, root: Bags, positions: Ints, count: int) -> Floats:
    """The negatives go by their place in their root, which is the same for each method."""
    return nearest_among(bags, root[positions], count)


def _remoteness(bags: Bags, negatives: Bags, neighbours: int, sigma2: float, own: Any) -> Floats:
    """`own` says which instances are among the negatives, and so must skip themselves."""
    if neighbours < 1:
        raise SettingsError(f"The number of neighbours must be at least 1, not {neighbours}.")
    count = min(neighbours + 1, negatives.n_instances)
    distances = bags.cache.own(_nearest_negatives, negatives.root, negatives.positions, count)
    terms = -below_one(distances, sigma2)
    without_self = terms[:, 1:].sum(axis=1) / max(1, count - 1)
    return np.where(own, without_self, terms[:, :neighbours].mean(axis=1))


def _training_remoteness(bags: Bags, y: Ints, neighbours: int, sigma2: float) -> Floats:
    return _remoteness(bags, bags[y == 0], neighbours, sigma2, np.repeat(y == 0, bags.sizes))


def _noise(training: Bags, sigma2: float) -> float:
    """How much rounding may change a remoteness. It follows the data's spread."""
    return 10 * NOISE * training.total_variance() / sigma2


class pMILIS(PoolMapping):
    """The least negative instance of each positive bag.

    Parameters
    ----------
    pool_size, sigma2, width, positive, scaling : as for `mappings.base.PoolMapping`.
    neighbours : how many of the nearest negative instances decide how negative one is.
    """

    needs_positive = True

    def __init__(
        self,
        pool_size: int | None = None,
        sigma2: float | None = None,
        width: float | None = None,
        positive: Any = None,
        neighbours: int = NEIGHBOURS,
        scaling: str = "auto",
    ) -> None:
        super().__init__(pool_size, sigma2, width, positive, scaling)
        self.neighbours = neighbours

    def _candidates(self, remoteness: Floats, bags: Bags, y: Ints) -> Ints:
        return best_in_segments(remoteness, bags.offsets, _noise(bags, self.sigma2_))[y == 1]

    def _select(self, bags: Bags, y: Ints) -> Selection:
        remoteness = _training_remoteness(bags, y, self.neighbours, self.sigma2_)
        rows = self._candidates(remoteness, bags, y)
        rows = rows[ranking(remoteness[rows], self.pool_size)]
        return Selection(rows, remoteness[rows])


class aMILIS(pMILIS):
    """pMILIS's pool, and an instance of each negative bag.

    Parameters
    ----------
    pool_size, sigma2, width, positive, scaling : as for `mappings.base.PoolMapping`.
    neighbours : how many of the nearest negative instances decide how negative one is.
    negatives : which instance: the "least" negative, as in the MILDM paper, or the "most".
    """

    def __init__(
        self,
        pool_size: int | None = None,
        sigma2: float | None = None,
        width: float | None = None,
        positive: Any = None,
        neighbours: int = NEIGHBOURS,
        negatives: str = "least",
        scaling: str = "auto",
    ) -> None:
        super().__init__(pool_size, sigma2, width, positive, neighbours, scaling)
        self.negatives = negatives

    def _candidates(self, remoteness: Floats, bags: Bags, y: Ints) -> Ints:
        if self.negatives not in ("least", "most"):
            raise SettingsError(f"negatives must be least or most, not {self.negatives}.")
        signs = np.where((y == 0) & (self.negatives == "most"), -1, 1)
        signed = remoteness * np.repeat(signs, bags.sizes)
        return best_in_segments(signed, bags.offsets, _noise(bags, self.sigma2_))


class MILIR(BagMapping):
    """Represents a bag by its least negative instance.

    `fit_transform` leaves each negative training instance out of its own density. `transform`
    takes its bags to be new ones.

    Parameters
    ----------
    sigma2, width, positive, scaling : as for `mappings.base.PoolMapping`.
    neighbours : how many of the nearest negative instances decide how negative one is.
    """

    needs_positive = True

    def __init__(
        self,
        neighbours: int = NEIGHBOURS,
        sigma2: float | None = None,
        width: float | None = None,
        positive: Any = None,
        scaling: str = "auto",
    ) -> None:
        self.neighbours = neighbours
        self.sigma2 = sigma2
        self.width = width
        self.positive = positive
        self.scaling = scaling

    def _fit(self, bags: Bags, y: Ints) -> None:
        self.factors_ = learn_factors(bags, self.scaling, self.sigma2)
        scaled = scaled_bags(bags, self.factors_)
        self.sigma2_ = choose_sigma2(scaled, self.sigma2, self.width)
        self.negatives_, self.noise_ = scaled[y == 0], _noise(scaled, self.sigma2_)

    def learn(self, bags: Bags, y: Ints) -> Matrix:
        self._fit(bags, y)
        self._note_features(bags)
        scaled = scaled_bags(bags, self.factors_)
        return self._remotest(bags, _training_remoteness(scaled, y, self.neighbours, self.sigma2_))

    def remoteness(self, bags: Bags) -> Floats:
        """1 minus each new instance's negative density."""
        scaled = scaled_bags(bags, self.factors_)
        return _remoteness(scaled, self.negatives_, self.neighbours, self.sigma2_, False)

    def features(self, bags: Bags) -> Matrix:
        return self._remotest(bags, self.remoteness(bags))

    def instance_shares(self, bags: Bags, origins: Floats, slopes: Floats) -> Floats:
        """Only the remotest instance reaches the classifier, so the others go by remoteness."""
        remoteness = self.remoteness(bags)
        most = np.maximum.reduceat(remoteness, bags.offsets[:-1])[bags.owners]
        return np.tile(remoteness * reciprocal(most), (2, 1)).T

    def _names_out(self, names_in: list[str]) -> list[str]:
        return names_in

    def _remotest(self, bags: Bags, remoteness: Floats) -> Matrix:
        rows = best_in_segments(remoteness, bags.offsets, self.noise_)
        return bags.root.instances[bags.instance_rows[rows]]
