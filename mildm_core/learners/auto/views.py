"""Views: ways to describe a whole bag by one row of numbers."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mildm_core.bags import Bags
from mildm_core.distances.kernel import BLOCK, nearest, squared_distances
from mildm_core.learners.auto.scales import side_by_side
from mildm_core.mappings.extremes import extremes
from mildm_core.numerics import Floats, Matrix, blocks, dense, reciprocal

SHARPNESS = 16
"""A match fades to 1/e at this fraction of the mean squared distance between instances."""

LIKENESS = 3
"""The same for instances that are counted as alike."""

OWN_SHARE = 0.25


def _relative_distances(bags: Bags, references: Bags) -> Floats:
    """Squared distances from each bag to each reference instance, where a typical pair's is 1."""
    distances = nearest(bags, references.instances)
    distances *= reciprocal(np.asarray(2 * references.total_variance()))
    return distances


def _nearest(bags: Bags, references: Bags) -> Floats:
    return bags.cache.own(_relative_distances, references)


def _distances(bags: Bags, references: Bags) -> Floats:
    return np.sqrt(_nearest(bags, references))


def _matches(bags: Bags, references: Bags) -> Floats:
    return np.exp(-SHARPNESS * _nearest(bags, references))


def _mind(bags: Bags, references: Bags) -> Floats:
    """The mean, over a bag's instances, of the distance to each reference bag's nearest."""
    sums = np.zeros((len(references), len(bags)))
    owners = bags.owners
    for part in blocks(bags.n_instances, BLOCK // len(references)):
        present, starts = np.unique(owners[part], return_index=True)
        distances = np.sqrt(nearest(references, bags.instances[part]))
        sums[:, present] += np.add.reduceat(distances, starts, axis=1)
    return (sums / bags.sizes).T


def _totals(bags: Bags, _: Bags) -> Matrix:
    sizes = bags.sizes[:, None]
    return side_by_side([sparse.diags_array(bags.sizes * 1.0) @ bags.means(), sizes])


def _alike(bags: Bags, references: Bags) -> Floats:
    """For each reference instance, about how many of the bag's instances are like it."""
    sums, owners = np.zeros((len(bags), references.n_instances)), bags.owners
    steepness = LIKENESS * reciprocal(np.asarray(2 * references.total_variance()))
    for part in blocks(bags.n_instances, BLOCK // references.n_instances):
        present, starts = np.unique(owners[part], return_index=True)
        likeness = squared_distances(bags.instances[part], references.instances)
        likeness *= -steepness
        sums[present] += np.add.reduceat(np.exp(likeness, out=likeness), starts)
    return sums


def summary(bags: Bags) -> Matrix:
    """Each feature's lowest, highest and mean value, and the bag's size."""
    low, high = extremes(bags, np.minimum), extremes(bags, np.maximum)
    return side_by_side([low, high, bags.means(), bags.sizes[:, None]])


def _are_mostly_of_others(matches: Matrix, references: Bags) -> bool:
    """Whether reference bags differ mainly in how they match the instances of other bags.

    A training bag matches its own instances exactly. If that is what puts it far from the others,
    no new bag is as far out, and a curved model would score new bags on another scale.
    """
    squares = (dense(matches) - matches.mean(axis=0)) ** 2
    own = squares[references.owners, np.arange(references.n_instances)]
    return bool(own.sum() < OWN_SHARE * squares.sum())


class View(NamedTuple):
    rows: Callable[[Bags, Bags], Matrix]  # from bags and the reference bags
    words: str
    mixed_units: bool = False
    may_curve: Callable[[Matrix, Bags], bool] = lambda rows, references: True


VIEWS = {
    "distances": View(rows=_distances, words="how near the bag comes to each known instance"),
    "matches": View(
        rows=_matches,
        words="which known instances have a close match in the bag",
        may_curve=_are_mostly_of_others,
    ),
    "mind": View(rows=_mind, words="how near the bag's instances lie to each known bag"),
    "totals": View(rows=_totals, words="each feature's total over the bag"),
    "alike": View(rows=_alike, words="how many of the bag's instances are like each known one"),
    "summary": View(
        rows=lambda bags, _: summary(bags),
        words="the bag's size and each feature's lowest, highest and mean",
        mixed_units=True,
    ),
}
