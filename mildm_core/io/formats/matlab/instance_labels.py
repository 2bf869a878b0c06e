"""Noticing a last column of instance labels, which the usual benchmark files have."""

from collections.abc import Iterable

import numpy as np

from mildm_core.io.roles.partitions import same_partition
from mildm_core.io.tables import cells, naming
from mildm_core.io.tables.table import Categories
from mildm_core.numerics import Floats, Ints, Matrix, dense

DOUBT = "this last column holds instance labels, which give the answer away"


def numbers_in(vector: Categories) -> Floats:
    """NaN for text."""
    return np.array(list(map(cells.as_number, vector.values)), dtype=np.float64)[vector.codes]


def possible_labels(vectors: dict[str, Categories]) -> list[Floats]:
    """Other variables as numbers to compare with. Two classes of text count as 0 and 1."""
    found = []
    for name, vector in vectors.items():
        numbers = numbers_in(vector)
        if len(vector.values) == 2 and np.isnan(numbers).all():
            numbers = vector.codes.astype(np.float64)
        if len(vector.values) > 1 or naming.hint(name) in naming.LABEL_HINTS:
            found.append(numbers)
    return found


def highest_of_bags(values: Floats, owners: Ints) -> Floats:
    """For each bag that has instances."""
    order = np.argsort(owners, kind="stable")
    return np.maximum.reduceat(values[order], np.unique(owners[order], return_index=True)[1])


def ends_in_labels(matrix: Matrix, owners: Ints, labellings: Iterable[Floats]) -> bool:
    """Whether each bag's highest value is just its label, or the same for all bags of a class.

    A labelling has a label for each bag that has instances.
    """
    if matrix.shape[1] < 2:
        return False
    values = dense(matrix[:, [-1]]).ravel()
    highest, found = highest_of_bags(values, owners), set(np.unique(values))

    def gives(labels: Floats) -> bool:
        classes, codes = np.unique(labels, return_inverse=True)
        if np.isnan(classes).any() or not found <= {-1, 0, 1, *classes[:20]}:
            return False
        if len(classes) == 1:
            return bool(((highest > 0) == (classes[0] > 0)).all())
        return same_partition(codes, np.unique(highest, return_inverse=True)[1])

    return any(map(gives, labellings))
