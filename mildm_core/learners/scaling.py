"""Instances in units that do not depend on the file's, and the way back."""

from typing import NamedTuple, Self

import numpy as np

from mildm_core.numerics import (
    Floats,
    Matrix,
    column_moments,
    column_range,
    is_sparse,
    reciprocal,
    rescale,
)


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
        varies[0] |= not varies.any()  # a matrix needs a column
        if not varies.all():
            instances = instances[:, varies]
        spread = np.sqrt(column_moments(instances)[1]) if standardise else span[varies]
        shift = np.zeros(len(spread)) if is_sparse(instances) else low[varies]
        return cls(rescale(instances, shift, reciprocal(spread)), varies, shift, spread)

    def widened(self, values: Floats) -> Floats:
        """One value for every feature, with 0 for the constant ones."""
        wide = np.zeros(len(self.varies))
        wide[self.varies] = values
        return wide

    def plane(self, coef: Floats, intercept: float) -> tuple[Floats, float]:
        """A linear function of `rows` as one of the instances."""
        coef = coef * reciprocal(self.spread)
        return self.widened(coef), float(intercept - coef @ self.shift)
