"""Tests that count bags, for many columns at once."""

import numpy as np
from scipy.special import stdtrit

from mildm_core.numerics import Floats, Ints, reciprocal


def centred_ranks(values: np.ndarray) -> np.ndarray:
    """Each column's ranks, between -0.5 and 0.5. Ties share one, and a missing value has 0."""
    rows = np.ascontiguousarray(values.T)
    order = np.argsort(rows, axis=1)
    ordered = np.take_along_axis(rows, order, axis=1)
    starts = np.ones(rows.shape, dtype=bool)
    starts[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    firsts = np.flatnonzero(starts)
    lengths = np.diff(firsts, append=rows.size)
    middles = np.repeat((firsts % len(values) + lengths / 2).astype(np.float32), lengths)
    missing = np.isnan(ordered)
    known = np.maximum(len(values) - missing.sum(axis=1, keepdims=True), 1).astype(np.float32)
    ranks = np.empty(rows.shape, dtype=np.float32)
    scaled = np.where(missing, 0, middles.reshape(rows.shape) / known - 0.5)
    np.put_along_axis(ranks, order, scaled, axis=1)
    return ranks.T


def rank_correlations(columns: np.ndarray, target: np.ndarray) -> Floats:
    """Spearman's ρ of each column with the target; 0 where either is constant."""
    ranks = centred_ranks(np.column_stack([columns, target])).astype(float)
    ranks *= reciprocal(np.linalg.norm(ranks, axis=0))
    return np.clip(ranks[:, -1] @ ranks[:, :-1], -1, 1)


def t_of_correlations(correlations: Floats, count: int) -> Floats:
    return correlations * np.sqrt(max(count - 2, 0) / np.maximum(1 - correlations**2, 1 / count))


def t_by_luck(freedom: int, chance: float) -> float:
    """The t that luck exceeds with this chance."""
    return float(-stdtrit(freedom, chance)) if freedom > 0 else np.inf


def means_by(values: np.ndarray, units: Ints) -> Floats:
    """The mean row of each unit that occurs, in the units' order."""
    order = np.argsort(units, kind="stable")
    _, starts, counts = np.unique(units[order], return_index=True, return_counts=True)
    return np.add.reduceat(values[order], starts, dtype=float) / counts[:, None]
