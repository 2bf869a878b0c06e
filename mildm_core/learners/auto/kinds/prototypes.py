"""Prototypes of rare kinds, and how far an instance belongs to each."""

from dataclasses import dataclass

import numpy as np

from mildm_core.learners.auto.kinds.background import Placed
from mildm_core.numerics import Floats, Ints, squared_norms
from mildm_core.progress import checkpoint


@dataclass(frozen=True, eq=False)
class Prototypes:
    """An instance's gain is how much nearer it is to a prototype than to any common kind.

    Attributes
    ----------
    points : of shape (n_prototypes, n_features). Each other array has one entry for each.
    replaced : a common kind that is the prototype's own and so no rival, or -1.
    cuts, softness : an instance belongs to it by expit((gain − cut) / softness).
    merits : about the z-score of its link with the labels, less if the other side has it too.
    fits : the inner fit that found it.
    """

    points: np.ndarray
    replaced: Ints
    cuts: Floats
    softness: Floats
    merits: Floats
    fits: Ints

    def only(self, chosen: np.ndarray) -> Prototypes:
        return Prototypes(*(values[chosen] for values in vars(self).values()))

    @classmethod
    def joined(cls, parts: list[Prototypes]) -> Prototypes:
        by_field = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, by_field))

    def gains(self, rows: np.ndarray, placed: Placed) -> np.ndarray:
        """Of shape (n_prototypes, n_rows)."""
        checkpoint()
        gains = self.points @ rows.T
        gains -= (squared_norms(self.points) / 2)[:, None]
        gains -= placed.best
        for prototype in np.flatnonzero(self.replaced >= 0):
            is_within = placed.kinds == self.replaced[prototype]
            gains[prototype] += is_within * (placed.best - placed.second)
        return gains

    def membership(self, rows: np.ndarray, placed: Placed) -> np.ndarray:
        """From 0 to 1, of shape (n_prototypes, n_rows)."""
        values = self.gains(rows, placed)
        values -= self.cuts.astype(np.float32)[:, None]
        values *= (0.5 / self.softness).astype(np.float32)[:, None]
        np.tanh(values, out=values)  # which gives expit, several times quicker
        values += 1
        values /= 2
        return values
