"""Putting features on one footing, so that their units do not decide the distances.

Factors come in steps, and features that are already alike are left alone. Most folds then
learn the same factors from their training bags, and so can share one table of distances.
"""

from collections import OrderedDict
from threading import Lock

import numpy as np

from mildm_core.bags import Bags
from mildm_core.mappings.extremes import extremes
from mildm_core.numerics import (
    Floats,
    Matrix,
    column_moments,
    column_range,
    dense,
    is_sparse,
    rescale,
    stack_rows,
)
from mildm_core.support.errors import SettingsError

ALIKE = 2.1
"""A feature is left alone if its spread is within this factor of a typical feature's."""

MOSTLY_ZEROS = 0.1
"""The share of non-zero values under which data is taken for counts of rare things."""

FAR_LARGER = 100.0
"""Such counts share a unit, so only a feature this many times a typical one is scaled."""

FEW_FEATURES = 50

KEPT_BYTES = 2**29
"""The memory for scaled copies of the data and their tables."""


def _non_zero_counts(bags: Bags) -> Floats:
    return np.add.reduceat((bags.instances != 0).sum(axis=1), bags.offsets[:-1])


def is_mostly_zeros(bags: Bags) -> bool:
    filled = bags.cache.of_each_bag(_non_zero_counts).sum()
    return bool(filled < MOSTLY_ZEROS * bags.n_instances * bags.n_features)


def learn_factors(bags: Bags, scaling: str, sigma2: float | None) -> Floats | None:
    """What to multiply each feature by, from training bags. None leaves them all alone.

    A σ² that the user gives is in the data's own units, which must then stay.
    """
    if scaling not in ("auto", "none"):
        raise SettingsError(f"scaling must be auto or none, not {scaling}.")
    if scaling == "none" or sigma2 is not None:
        return None
    return bags.cache.own(_factors)


def _factors(bags: Bags) -> Floats | None:
    are_counts = is_mostly_zeros(bags)
    spread = _largest_sizes(bags) if are_counts else _spreads(bags)
    varies = spread > 0
    if not varies.any():
        return None
    ratios = spread[varies] / _typical(spread[varies])
    unlike = ratios > FAR_LARGER if are_counts else (ratios > ALIKE) | (ratios < 1 / ALIKE)
    if not unlike.any():
        return None
    # A feature that never varied has no known unit, so it is switched off.
    factors = np.ones(len(spread)) if are_counts else np.zeros(len(spread))
    if bags.n_features <= FEW_FEATURES or are_counts:
        factors[varies] = np.where(unlike, _undoing(ratios, step=2), 1)
    else:
        # Among many features no one matters much, and coarser steps let more folds agree.
        factors[varies] = _undoing(ratios, step=3)
    return factors


def _undoing(ratios: Floats, step: float) -> Floats:
    """The powers of `step` that bring the ratios nearest to 1."""
    return float(step) ** -np.round(np.log(ratios) / np.log(step))


def _typical(spreads: Floats) -> float:
    """The median or, steadier from fold to fold, the geometric mean of many's middle half."""
    ordered, count = np.sort(spreads), len(spreads)
    if count <= FEW_FEATURES:
        return float(ordered[count // 2])
    return float(np.exp(np.log(ordered[count // 4 : count - count // 4]).mean()))


def _spreads(bags: Bags) -> Floats:
    """Each feature's range, which changes less from fold to fold than its deviation does."""
    ends = [dense(extremes(bags, extreme)) for extreme in (np.minimum, np.maximum)]
    spread = column_range(stack_rows(ends))[1]
    if bags.n_features > FEW_FEATURES:
        return spread
    # Among few features, one that fills its range, as a yes-or-no does, would outweigh the rest.
    return np.maximum(spread, 8 * np.sqrt(column_moments(bags.instances)[1]))


def _largest_in_each(bags: Bags) -> Matrix:
    return extremes(Bags(abs(bags.instances), bags.offsets), np.maximum)


def _largest_sizes(bags: Bags) -> Floats:
    sizes = bags.cache.of_each_bag(_largest_in_each)
    if not is_sparse(sizes):
        return sizes.max(axis=0)
    largest = np.zeros(bags.n_features)
    np.maximum.at(largest, sizes.indices, sizes.data)  # far quicker than SciPy's max of columns
    return largest


def scaled_rows(rows: Matrix, factors: Floats | None) -> Matrix:
    return rows if factors is None else rescale(rows, np.zeros(len(factors)), factors)


def scaled_bags(bags: Bags, factors: Floats | None) -> Bags:
    """The bags times the factors. Folds with the same factors are subsets of the same root."""
    return bags if factors is None else bags.cache.own(_scaled, factors)


def _scaled(bags: Bags, factors: Floats) -> Bags:
    root = bags.root
    scaled = root.cache.own(_no_copies_yet).of(root, factors)
    return scaled if bags is root else scaled[bags.positions]


def _no_copies_yet(root: Bags) -> _ScaledCopies:
    return _ScaledCopies()


class _ScaledCopies:
    """A root under the factors that were last asked for, as many as a bounded memory holds."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._copies: OrderedDict[bytes, Bags] = OrderedDict()

    def of(self, root: Bags, factors: Floats) -> Bags:
        key = factors.tobytes()
        with self._lock:
            if key not in self._copies:
                self._copies[key] = Bags(scaled_rows(root.instances, factors), root.offsets)
            self._copies.move_to_end(key)
            bytes_each = 8 * root.n_instances * (len(root) + root.n_features)  # with its table
            while len(self._copies) > max(1, KEPT_BYTES // bytes_each):
                self._copies.popitem(last=False)
            return self._copies[key]
