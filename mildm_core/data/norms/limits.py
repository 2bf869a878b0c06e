"""Learning, from training bags, the limits within which a new bag's values should mostly lie."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mildm_core.bags import Bags, as_matrix
from mildm_core.numerics import Floats, Matrix, blocks, dense
from mildm_core.progress import checkpoint

_MOST_BAGS, _MOST_INSTANCES = 1000, 5000
_VALUES_AT_ONCE = 2**20
_UNLIMITED = np.array([[-np.inf], [np.inf]])


class Limits(NamedTuple):
    """Each has shape (2, n_features): the lower and the upper limit, infinite if there is none.

    Attributes
    ----------
    usual, usual_size : for a bag's median value, and for the median of its values' sizes. One bag
        may pass these, but not most bags of a file.
    possible : no bag should have most of its values beyond these.
    """

    usual: Floats
    usual_size: Floats
    possible: Floats


def learn_limits(bags: Bags, is_common: np.ndarray, is_rare: np.ndarray) -> Limits:
    """Features that are neither common nor rare get no limits."""
    limits = np.tile(_UNLIMITED, (3, 1, bags.n_features))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of empty columns
        if is_common.any():
            common = Bags(dense(bags.instances[:, is_common]), bags.offsets)
            limits[:, :, is_common] = _of_common(common)
        if is_rare.any():
            limits[:, :, is_rare] = _of_rare(bags.instances[:, is_rare])
    return Limits(*np.where(np.isnan(limits), _UNLIMITED, limits))


def _quantile(values: Floats, share: float) -> Floats:
    """`np.nanquantile` down the last axis but one, without its loop over the columns."""
    ordered = np.sort(values, axis=-2)  # with NaN last
    place = share * np.maximum(0, np.count_nonzero(~np.isnan(ordered), axis=-2, keepdims=True) - 1)
    below, above = (
        np.take_along_axis(ordered, end(place).astype(np.intp), -2) for end in (np.floor, np.ceil)
    )
    return (below + place % 1 * (above - below))[..., 0, :]


def _bag_medians(bags: Bags) -> tuple[Floats, Floats]:
    """Of the values and of their sizes, in a sample of the bags. Bags of one size go together."""
    chosen, medians, sizes = np.random.default_rng(0).permutation(len(bags))[:_MOST_BAGS], [], []
    for size in np.unique(bags.sizes[chosen]).tolist():
        starts = bags.offsets[chosen[bags.sizes[chosen] == size]]
        for part in blocks(len(starts), _VALUES_AT_ONCE // (size * bags.n_features)):
            checkpoint()
            stacked = as_matrix(bags.instances[starts[part, None] + np.arange(size)])
            medians.append(_quantile(stacked, 0.5))
            sizes.append(_quantile(np.abs(stacked), 0.5))
    return np.vstack(medians), np.vstack(sizes)


def _of_common(bags: Bags) -> Limits:
    medians, sizes = _bag_medians(bags)
    sample = as_matrix(bags.instances[:: 1 + bags.n_instances // _MOST_INSTANCES])
    low, high = np.nanmin(medians, axis=0), np.nanmax(medians, axis=0)
    # Large bags have nearly equal medians, and few bags show only part of their range.
    span = np.maximum(high - low, 2 * np.nanstd(sample, axis=0)) * (1 + 5 / len(bags))
    span += 1e-6 * np.maximum(np.abs(low), np.abs(high))  # another file may round differently
    usual = np.array([low - span / 2, high + span / 2])
    # Values around zero can change their unit without moving their median.
    usual_size = np.array([_quantile(sizes, 0.05) / 3, np.nanmax(sizes, axis=0) + span])

    lowest, highest = np.nanmin(bags.instances, axis=0), np.nanmax(bags.instances, axis=0)
    reach = np.maximum(np.subtract(highest, lowest), 1.5 * span)
    # An amount that was always above zero can be far too small without going below zero.
    floor = np.where(lowest > 0, np.maximum(lowest - reach, lowest / 20), lowest - reach)
    possible = np.array([floor, highest + reach])
    # Where most instances share one value, the few others say little about what is possible.
    is_mostly_one_value = (sample == _quantile(sample, 0.5)).mean(axis=0) > 0.5
    possible[:, is_mostly_one_value] = _UNLIMITED
    return Limits(usual, usual_size, possible)


def _of_rare(instances: Matrix) -> Limits:
    stored = sparse.csr_array(instances)
    largest = np.zeros(stored.shape[1])
    np.fmax.at(largest, stored.indices, np.abs(stored.data))
    usual = np.where(largest > 0, 3 * largest, np.inf)
    # A feature's few values say little about how large it can be, so the others' count too.
    possible = 10 * np.maximum(largest, np.median(largest[largest > 0]))
    no_limits = np.tile(_UNLIMITED, len(largest))
    return Limits(np.array([-usual, usual]), no_limits, np.array([-possible, possible]))


def typical_sizes(instances: Matrix, positions: Any) -> Floats:
    """The median size of each of these features' values that are not zero, or NaN."""
    sample = instances[:: 1 + instances.shape[0] // _MOST_INSTANCES][:, positions]
    sizes = np.abs(as_matrix(dense(sample)))
    sizes[sizes == 0] = np.nan
    return _quantile(sizes, 0.5)
