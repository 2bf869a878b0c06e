"""Views: ways to describe a whole bag by one row of numbers."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mildm_core.bags import Bags
from mildm_core.distances import nearest
from mildm_core.mappings.summaries import extremes
from mildm_core.numerics import Floats, Matrix, is_sparse, reciprocal

SHARPNESS = 16
"""A match fades to 1/e at this fraction of the mean squared distance between instances."""


def _nearest(bags: Bags, references: Bags) -> Floats:
    """Squared distances from each bag to each reference instance, where a typical pair's is 1."""

    def compute() -> Floats:
        distances = nearest(bags, references.instances)
        distances *= reciprocal(np.asarray(2 * references.total_variance()))
        return distances

    return bags.remember(("nearest", references), compute)


def _distances(bags: Bags, references: Bags) -> Floats:
    return np.sqrt(_nearest(bags, references))


def _matches(bags: Bags, references: Bags) -> Floats:
    return np.exp(-SHARPNESS * _nearest(bags, references))


def _coverage(bags: Bags, references: Bags) -> Floats:
    return Bags(_distances(bags, references).T, references.offsets).means().T


def _mind(bags: Bags, references: Bags) -> Floats:
    return Bags(np.sqrt(nearest(references, bags.instances)).T, bags.offsets).means()


def _summary(bags: Bags, references: Bags) -> Matrix:
    parts = [extremes(bags, np.minimum), extremes(bags, np.maximum), bags.means()]
    sizes = bags.sizes[:, None].astype(float)
    if is_sparse(bags.instances):
        return sparse.hstack([*parts, sparse.csr_array(sizes)], "csr")
    return np.hstack([*parts, sizes])


class View(NamedTuple):
    rows: Callable[[Bags, Bags], Matrix]  # from bags and the reference bags
    words: str
    mixed_units: bool = False


VIEWS = {
    "distances": View(_distances, "how near the bag comes to each known instance"),
    "matches": View(_matches, "which known instances have a close match in the bag"),
    "coverage": View(_coverage, "how well the bag covers each known bag's instances"),
    "mind": View(_mind, "how near the bag's instances lie to each known bag"),
    "summary": View(_summary, "each feature's lowest, highest and mean value in the bag", True),
}
