"""What auto's models are to learn, in one form for classes and for numbers."""

from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from mildm_core.learners.inner_folds import INNER_FOLDS, inner_folds, strata_of
from mildm_core.numerics import Floats, Ints


class Lesson(NamedTuple):
    """Each array has a row for each bag.

    Attributes
    ----------
    targets : centred; a column for each class of more than two, or else one.
    members : from 0 to 1, how far the bag belongs to each class, or to the low and the high end.
    strata : its class, or its band of values. Samples take from each.
    folds : its inner fold.
    groups : its group, or None.
    """

    targets: Floats
    members: Floats
    strata: Ints
    folds: Ints
    groups: Ints | None

    @classmethod
    def of(cls, y: np.ndarray, groups: Ints | None = None) -> Lesson:
        """`y` holds class codes, or else floats."""
        if y.dtype.kind == "f":
            high = (rankdata(y) - 0.5) / len(y)
            members, targets = np.column_stack([1 - high, high]), y[:, None] / (y.std() or 1)
        else:
            members = np.eye(y.max() + 1)[y]
            targets = members[:, 1:] if members.shape[1] == 2 else members
        if groups is not None and not 1 < len(np.unique(groups)) < len(groups):
            groups = None
        centred = targets - targets.mean(axis=0)
        return cls(centred, members, strata_of(y), inner_folds(y, groups), groups)

    @property
    def used(self) -> np.ndarray:
        """For each inner fit and then the final one, the bags that it learns from."""
        return self.folds != np.arange(INNER_FOLDS + 1)[:, None]
