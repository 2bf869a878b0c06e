"""Finding a column that alone gives a numeric label: one that rises with it, or cuts it."""

from collections.abc import Iterator

import numpy as np

from mildm_core.io.roles.giveaways import EVIDENCE, SMALLEST_CLASS, Judge, is_measurement
from mildm_core.io.roles.partitions import count_distinct, is_contiguous
from mildm_core.io.roles.traits import Trait
from mildm_core.numerics import Floats, Ints

NEARLY_IN_ORDER = 0.9
"""The rank correlation from which a column counts."""

_CUTS_A_SIDE = 20


class NumberJudge(Judge):
    """Takes the bags on each side of a cut as a class. NaN in `values` leaves a bag out.

    Its `classes` are the lower and the upper half.
    """

    def __init__(self, values: Floats, n_columns: int = 1, groups: Ints | None = None) -> None:
        super().__init__(halves(values), n_columns, groups)
        self.values = values

    def _memberships(self, chosen: Ints) -> Iterator[np.ndarray]:
        values = self.values[chosen]
        if len(values) < 2 * SMALLEST_CLASS:
            return
        # The cuts are closer at the ends, where a rare class would lie.
        places = np.geomspace(SMALLEST_CLASS, len(values) // 2, _CUTS_A_SIDE).round().astype(int)
        for side in values, -values:
            for cut in np.unique(np.sort(side)[places - 1]):
                member = side <= cut
                if np.count_nonzero(~member) >= SMALLEST_CLASS:
                    yield from (member, ~member)

    def _of_order(self, column: np.ndarray, chosen: Ints) -> float:
        """How closely a column's order is the labels', or 0 if that is weak or could be luck."""
        if len(chosen) < 2 * SMALLEST_CLASS:
            return 0.0
        own, labels = _ranks(column[chosen]), _ranks(self.values[chosen])
        if not (own.std() and labels.std()):
            return 0.0
        strength = abs(float(np.corrcoef(own, labels)[0, 1]))
        evidence = -len(chosen) * np.log(max(1 - strength**2, 1e-12))
        counts = strength >= NEARLY_IN_ORDER and evidence >= EVIDENCE + self._allowance
        return strength if counts else 0.0

    def of_trait(self, trait: Trait) -> float:
        if trait.numbers is None:
            return super().of_trait(trait)
        chosen = self._independent(trait)
        by_order = self._of_order(trait.codes, chosen[trait.codes[chosen] >= 0])
        if is_measurement(trait, trait.distinct):
            # Among so many pairs of cuts, a fair covariate would often match in one.
            by_halves = Judge(self.classes, self.n_columns, self.groups).of_trait(trait)
            return by_order or min(by_halves, NEARLY_IN_ORDER)
        return max(by_order, super().of_trait(trait))

    def of_marks(self, codes: Ints, owners: Ints) -> float:
        """The label may also be how many of a bag's instances have a mark, or their share."""
        counts = np.zeros((len(self.values), codes.max() + 2))
        np.add.at(counts, (owners, codes + 1), 1)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        chosen = np.flatnonzero(self.classes >= 0)
        by_order = max(self._of_order(column, chosen) for column in (*counts.T, *shares.T))
        return max(by_order, super().of_marks(codes, owners))


def is_cut_of(trait: Trait, values: Floats) -> bool:
    """Whether each of a column's values stands for a range of the labels, as a grade does."""
    known = ~np.isnan(values) & (trait.codes >= 0)
    codes, values = trait.codes[known], values[known]
    is_coarser = count_distinct(codes) < len(np.unique(values))
    return is_coarser and is_contiguous(codes[np.argsort(values, kind="stable")])


def halves(values: Floats) -> Ints:
    """0 for the lower half of these numbers, 1 for the upper half, and -1 for NaN."""
    known = values[~np.isnan(values)]
    if not len(known):
        return np.full(len(values), -1)
    middle = np.median(known)
    is_high = values > middle if middle < known.max() else values >= middle
    return np.where(np.isnan(values), -1, is_high)


def _ranks(values: np.ndarray) -> Floats:
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[codes]
