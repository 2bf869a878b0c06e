"""Counting each bag's instances of each kind."""

from typing import NamedTuple

import numpy as np

from mildm_core.bags import Bags
from mildm_core.learners.auto.kinds.background import Background, Placed
from mildm_core.learners.auto.kinds.prototypes import Prototypes
from mildm_core.numerics import Floats, Ints


class Census(NamedTuple):
    """Each bag's share of each common kind, and of each prototype's kind."""

    common: Floats
    rare: Floats

    def only(self, bags: np.ndarray, prototypes: np.ndarray) -> Census:
        return Census(self.common[bags], self.rare[bags][:, prototypes])


def take_census(
    background: Background, prototypes: Prototypes, bags: Bags, shifts: np.ndarray
) -> tuple[Census, np.ndarray]:
    """Every instance is counted. Each one's oddness comes with the same pass."""
    n_kinds = len(background.centres_)

    def count(rows: np.ndarray, placed: Placed, owners: Ints) -> tuple[slice, Census, np.ndarray]:
        first, n_bags = owners[0], owners[-1] - owners[0] + 1
        common = np.bincount((owners - first) * n_kinds + placed.kinds, minlength=n_bags * n_kinds)
        starts = np.flatnonzero(np.diff(owners, prepend=-1))
        rare = np.add.reduceat(prototypes.membership(rows, placed), starts, axis=1)
        counts = Census(common.reshape(n_bags, n_kinds).astype(float), rare.T)
        return slice(first, first + n_bags), counts, placed.oddness

    common, rare = np.zeros((len(bags), n_kinds)), np.zeros((len(bags), len(prototypes.points)))
    oddness = []
    for part, counts, own_oddness in background.scan(bags, shifts, count):
        common[part] += counts.common
        rare[part] += counts.rare
        oddness.append(own_oddness)
    sizes = bags.sizes[:, None]
    return Census(common / sizes, rare / sizes), np.concatenate(oddness)
