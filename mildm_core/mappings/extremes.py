"""Each bag's lowest or highest value of each feature."""

import numpy as np
from scipy import sparse

from mildm_core.bags import Bags
from mildm_core.numerics import Matrix, is_sparse


def extremes(bags: Bags, extreme: np.ufunc) -> Matrix:
    """Each bag's `np.minimum` or `np.maximum` of each feature; sparse if the bags are."""
    return bags.cache.of_each_bag(_minima if extreme is np.minimum else _maxima)


def _minima(bags: Bags) -> Matrix:
    return _extremes(bags, np.minimum)


def _maxima(bags: Bags) -> Matrix:
    return _extremes(bags, np.maximum)


def _extremes(bags: Bags, extreme: np.ufunc) -> Matrix:
    if not is_sparse(bags.instances):
        return extreme.reduceat(bags.instances, bags.offsets[:-1])
    # By columns, each bag's stored values of a feature lie together.
    by_column = bags.instances.tocsc().tocoo()
    owners = bags.owners[by_column.row]
    starts = np.flatnonzero(np.diff(by_column.col * np.int64(len(bags)) + owners, prepend=-1))
    values = extreme.reduceat(by_column.data, starts)
    has_zeros = np.diff(starts, append=len(owners)) < bags.sizes[owners[starts]]
    values[has_zeros] = extreme(values[has_zeros], 0)
    places = (owners[starts], by_column.col[starts])
    return sparse.csr_array((values, places), shape=(len(bags), bags.n_features))
