"""Instances in units that do not depend on the file's, and the way back."""

from typing import NamedTuple, Self

import numpy as np

from mildm_core.bags import Bags
from mildm_core.mappings.units import scaled_rows
from mildm_core.numerics import (
    Floats,
    Matrix,
    column_moments,
    column_range,
    is_sparse,
    reciprocal,
    rescale,
)


def feature_spreads(instances: Matrix, *, standardise: bool) -> Floats:
    """Each feature's standard deviation, or else its range. A constant feature has exactly 0."""
    if standardise:
        _, variances = column_moments(instances)
        return np.sqrt(variances)
    _, spans = column_range(instances)
    return spans


def range_factors(bags: Bags) -> Floats:
    """What gives each feature a range of 1 in these bags. A constant one is switched off."""
    return reciprocal(feature_spreads(bags.instances, standardise=False))


def scaled_bags(bags: Bags, factors: Floats) -> Bags:
    """The bags times the factors. Nothing is shifted, so sparse and dense bags stay comparable."""
    return Bags(scaled_rows(bags.instances, factors), bags.offsets)


class Scaled(NamedTuple):
    """`rows` is (instances[:, varies] - shift) / spread: the features that vary, rescaled."""

    rows: Matrix
    varies: np.ndarray
    shift: Floats
    spread: Floats

    @classmethod
    def of(cls, instances: Matrix, standardise: bool = False) -> Self:
        """Scale each feature to a range of 1, or else to a standard deviation of 1."""
        low, span = column_range(instances)
        varies = span > 0
        if not varies.any():
            varies[0] = True  # a matrix needs a column
        if not varies.all():
            instances = instances[:, varies]
        spread = feature_spreads(instances, standardise=standardise)
        shift = np.zeros(len(spread)) if is_sparse(instances) else low[varies]
        rows = rescale(instances, shift, reciprocal(spread))
        return cls(rows=rows, varies=varies, shift=shift, spread=spread)

    def widened(self, values: Floats) -> Floats:
        """One value for every feature, with 0 for the constant ones."""
        wide = np.zeros(len(self.varies))
        wide[self.varies] = values
        return wide

    def plane(self, coef: Floats, intercept: float) -> tuple[Floats, float]:
        """A linear function of `rows` as one of the instances."""
        coef = coef * reciprocal(self.spread)
        return self.widened(coef), float(intercept - coef @ self.shift)
