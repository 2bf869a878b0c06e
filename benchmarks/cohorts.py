"""Synthetic cohorts of large bags, for each way in which instances may mark a class."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mildm_core import Dataset
from mildm_core.numerics import Floats, Ints


class Cohort(NamedTuple):
    """`planted` holds each bag's rows that are of a telling rare kind."""

    dataset: Dataset
    planted: list[Ints]


def made_up(
    seed: int = 0,
    *,
    bags: int = 60,
    size: int = 2000,
    features: int = 20,
    marks: tuple[int, ...] = (0, 1),
    rare: float = 0.006,
    one_parent: bool = False,
    decoys: int = 0,
    share: float = 1,
    shift: float = 0.3,
    skew: Callable[[Floats], Floats] = np.exp,
) -> Cohort:
    """Ten common kinds with unequal spreads. A rare kind is one of them, moved by 6 spreads.

    `marks` gives each class's number of rare kinds, of which each of its bags has one. `decoys`
    are rare kinds that bags of any class may have. `share` multiplies one common kind's share in
    the last class. `shift` is each bag's own, in spreads.
    """
    random = np.random.default_rng(seed)
    common = random.normal(0, max(0.7, 9 / features**0.5), (10, features))
    spreads = random.uniform(0.7, 1.3, (10, features))
    n_rare = sum(marks) + decoys
    parents = np.zeros(n_rare, int) if one_parent else random.integers(10, size=n_rare)
    moves = np.zeros((n_rare, features))
    for move in moves:
        moved = random.permutation(features)[: max(2, features // 5)]
        move[moved] = random.choice([-6, 6], len(moved)) / len(moved) ** 0.5
    centres = np.vstack([common, common[parents] + moves])
    spreads = np.vstack([spreads, spreads[parents]])
    units = 10 ** random.uniform(-2, 3, features)
    labels, arrays, planted = np.arange(bags) % len(marks), [], []
    for label in labels:
        count = random.integers(size // 2, size * 3 // 2)
        mix = random.dirichlet(np.full(10, 6))
        mix[0] *= share if label == len(marks) - 1 else 1
        kinds = random.choice(10, count, p=mix / mix.sum())
        present = [10 + sum(marks) + decoy for decoy in range(decoys) if random.random() < 0.5]
        if marks[label]:
            present.append(10 + sum(marks[:label]) + random.integers(marks[label]))
        for kind in present:
            kinds[random.permutation(count)[: round(count * rare * random.uniform(0.5, 1.5))]] = (
                kind
            )
        values = centres[kinds] + spreads[kinds] * random.normal(size=(count, features))
        arrays.append(skew((values + random.normal(0, shift, features)) / 2) * units)
        planted.append(np.flatnonzero((kinds >= 10) & (kinds < 10 + sum(marks))))
    return Cohort(Dataset.from_arrays(arrays, labels), planted)


OWN_COHORTS: dict[str, dict] = {
    "A rare kind marks the negative class": {"marks": (1, 0)},
    "Each positive bag has one of three rare kinds": {"marks": (0, 3), "bags": 90},
    "The same, all near one common kind": {"marks": (0, 3), "bags": 90, "one_parent": True},
    "Four classes, three with a rare kind each": {"marks": (0, 1, 1, 1), "bags": 80},
    "Five other rare kinds come and go": {"decoys": 5},
    "Bags are shifted by 1.5 spreads": {"shift": 1.5},
    "128 features, not skewed": {"features": 128, "size": 1000, "rare": 0.01, "skew": np.positive},
    "A common kind's share is doubled": {"marks": (0, 0), "share": 2},
}
