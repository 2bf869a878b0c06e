"""Fixed samples of bags and instances, which keep the cost bounded on large data."""

import numpy as np

from mildm_core.bags import Bags
from mildm_core.learners.auto.scales import SPARSE_BELOW
from mildm_core.learners.inner_folds import by_label
from mildm_core.learners.scaling import range_factors
from mildm_core.numerics import Ints, is_sparse
from mildm_core.progress import checkpoint

MOST_VALUES = 16_000_000
FEWEST_BAGS, MOST_BAGS = 200, 20_000


def quotas(sizes: Ints, budget: int) -> Ints:
    """Cut the largest groups to a common size, of at least 1, so that all fit the budget."""
    ordered = np.sort(sizes)
    # Each group in turn is taken as the first to be cut. Those before it stay whole, and it and
    # those after it share what is left.
    kept_whole = np.cumsum(ordered) - ordered
    sharing = np.arange(len(sizes), 0, -1)
    common_size = int(((budget - kept_whole) // sharing).max())
    return np.minimum(sizes, max(1, common_size))


def _evenly(order: Ints, sizes: Ints, budget: int) -> tuple[Ints, Ints]:
    """Evenly spaced picks from each of the consecutive groups in `order`, and their offsets."""
    counts = quotas(sizes, budget)
    offsets = np.concatenate([[0], np.cumsum(counts)])
    group = np.repeat(np.arange(len(sizes)), counts)
    pick = np.arange(offsets[-1]) - offsets[group]
    # A group is cut into as many equal stretches as its quota, and gives the middle of each.
    middles = (2 * pick + 1) * sizes[group] // (2 * counts[group])
    group_starts = np.cumsum(sizes) - sizes
    return order[group_starts[group] + middles], offsets


def sample_bags(y: Ints, budget: int) -> Ints:
    """The positions of at most `budget` bags, with the classes as equal as they can be."""
    positions, _ = _evenly(by_label(y), np.bincount(y), budget)
    return np.sort(positions)


def _filled(bags: Bags) -> Ints:
    """Each bag's number of values that are not zero."""
    if is_sparse(bags.instances):
        return np.add.reduceat((bags.instances != 0).sum(axis=1), bags.offsets[:-1])
    counts = []
    for bag in bags:
        checkpoint()
        counts.append(np.count_nonzero(bag != 0))
    return np.array(counts)


def values_an_instance(bags: Bags) -> float:
    """How many values are held for each instance once they are scaled."""
    filled = bags.cache.of_each_bag(_filled).sum() / bags.n_instances
    return max(1.0, filled) if filled < SPARSE_BELOW * bags.n_features else bags.n_features


def affordable_bags(bags: Bags, y: Ints, largest_bag: int | None) -> Ints:
    """The positions of the bags to learn from: all of them, unless the data is very large."""
    values = np.minimum(bags.sizes, largest_bag or bags.sizes).mean() * values_an_instance(bags)
    fitting = int(MOST_VALUES / values)
    return sample_bags(y, min(MOST_BAGS, max(FEWEST_BAGS, fitting)))


def in_standard_order(bags: Bags) -> Bags:
    """Sort each bag's instances along a fixed direction, so that the file's order is forgotten."""
    direction = np.random.default_rng(0).normal(size=bags.n_features)
    position = bags.instances @ (direction * range_factors(bags))
    return Bags(bags.instances[np.lexsort((position, bags.owners))], bags.offsets)


def thinned(bags: Bags, budget: int) -> Bags:
    """The same bags with at most `budget` instances in all, or else one each."""
    rows, offsets = _evenly(np.arange(bags.n_instances), bags.sizes, budget)
    return Bags(bags.instances[rows], offsets)
