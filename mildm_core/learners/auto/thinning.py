"""Taking some instances of large bags, without copying the rest or losing the odd ones."""

import numpy as np

from mildm_core.bags import Bags
from mildm_core.learners.auto.sampling import quotas, values_an_instance
from mildm_core.learners.scaling import range_factors, scaled_bags
from mildm_core.numerics import Ints, column_range, dense, reciprocal, squared_norms
from mildm_core.progress import checkpoint
from mildm_core.support.parallel import parallel_map

LARGE_BAG = 64
"""Bags of this typical size have kinds worth counting. No bag is thinned to fewer instances."""

OUTSIZED = 6
"""Times the typical bag's size."""

SEEN_INSTANCES, SEEN_VALUES = 25_000, 4_000_000


def largest_bag(bags: Bags) -> int:
    """The size to which bags must be thinned, for the models that compare instances."""
    budget = min(SEEN_INSTANCES, int(SEEN_VALUES / values_an_instance(bags)))
    return max(LARGE_BAG, int(quotas(bags.sizes, budget).max()))


def are_large(bags: Bags) -> bool:
    """Whether most bags are large and not sparse, or thinning would save most of the work."""
    if np.median(bags.sizes) >= LARGE_BAG and values_an_instance(bags) == bags.n_features:
        return True
    return bool(2 * np.minimum(bags.sizes, largest_bag(bags)).sum() < bags.n_instances)


def _orders(bags: Bags) -> np.ndarray:
    """For each bag, its rows in an order that depends neither on the file's nor on any unit."""
    direction = np.random.default_rng(0).normal(size=bags.n_features)

    def order(position: int) -> Ints:
        checkpoint()
        bag = bags[position]
        along = direction * reciprocal(column_range(bag)[1])
        return np.argsort(bag @ along.astype(bag.dtype), kind="stable")

    orders = np.empty(len(bags), dtype=object)
    for position, rows in enumerate(parallel_map(order, range(len(bags)))):
        orders[position] = rows
    return orders


def _spread_over(rows: Ints, count: int) -> Ints:
    return rows[(2 * np.arange(count) + 1) * len(rows) // (2 * count)] if count else rows[:0]


def picked(bags: Bags, rows: Ints, sizes: Ints) -> Bags:
    """New bags of these sizes, from these of the instances."""
    return Bags(bags.root.instances[bags.instance_rows[rows]], np.append(0, np.cumsum(sizes)))


def even_sample(bags: Bags, most: int) -> Bags:
    """At most this many instances of each bag."""
    sizes = np.minimum(bags.sizes, most)
    orders = zip(bags.cache.of_each_bag(_orders), sizes, bags.offsets, strict=False)
    rows = np.concatenate([start + _spread_over(order, size) for order, size, start in orders])
    return picked(bags, rows, sizes)


def odd_and_even(bags: Bags, oddness: np.ndarray, sizes: Ints) -> Ints:
    """The positions of so many instances of each bag: half its oddest, and half spread evenly."""
    rows = []
    for order, size, start in zip(
        bags.cache.of_each_bag(_orders), sizes, bags.offsets, strict=False
    ):
        is_odd = np.zeros(len(order), dtype=bool)
        is_odd[np.argsort(-oddness[start + order], kind="stable")[: size // 2]] = True
        rows += [start + order[is_odd], start + _spread_over(order[~is_odd], size - size // 2)]
    return np.concatenate(rows)


def without_outsized(bags: Bags) -> Bags:
    """For training: a few bags that are far larger than the rest would take most of the time."""
    sizes = np.minimum(bags.sizes, max(LARGE_BAG, int(OUTSIZED * np.median(bags.sizes))))
    if sizes.sum() > 0.75 * bags.n_instances or values_an_instance(bags) < bags.n_features:
        return bags
    bags = Bags(dense(bags.instances), bags.offsets)
    scaled = scaled_bags(bags, range_factors(bags))
    oddness = squared_norms(scaled.instances - scaled.means()[bags.owners])
    return picked(bags, odd_and_even(bags, oddness, sizes), sizes)
