"""Where to cut a ranking of instances, so that the bags' counts above it follow the labels."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from mildm_core.numerics import Floats, Ints, reciprocal
from mildm_core.progress import checkpoint

CUTS = 2.0 ** np.arange(-2, 5.1, 0.5)
"""The sizes that are tried for a rare kind, in instances for each bag."""


class Labels(NamedTuple):
    """For each fit and bag: whether it is used, its centred label, and its instances' weight."""

    used: np.ndarray
    centred: Floats
    weights: np.ndarray
    counts_as: Floats  # an instance of a large bag counts for less
    are_amounts: bool

    @classmethod
    def of(cls, target: Floats, used: np.ndarray, sizes: Ints) -> Labels:
        centred = used * (target - (used @ target / np.maximum(1, used.sum(axis=1)))[:, None])
        counts_as = np.median(sizes) / sizes
        # Capped, so that the few instances of a tiny bag cannot outvote the rest.
        counts_as = np.minimum(counts_as, 4)
        return cls(
            used,
            centred,
            (centred * counts_as).astype(np.float32),
            counts_as,
            len(np.unique(target)) > 2,
        )

    def of_fits(self, fits: Ints) -> Labels:
        return self._replace(
            used=self.used[fits], centred=self.centred[fits], weights=self.weights[fits]
        )


class Cut(NamedTuple):
    """For each row of scores: the instances that score highest, and which of them to take."""

    top: Ints
    is_member: np.ndarray
    merits: Floats
    cuts: Floats
    softness: Floats


def highest(scores: np.ndarray, count: int) -> Ints:
    return np.argpartition(scores, -count, axis=1)[:, -count:]


def best_cut(scores: np.ndarray, owners: Ints, labels: Labels) -> Cut:
    """The cut above which the bags' counts follow the labels best, and few others are left."""
    checkpoint()
    n_scores, n_bags = labels.used.shape
    ends = np.unique(np.clip(CUTS * n_bags, 1, max(1, len(owners) // 2)).astype(np.intp))
    top = highest(scores, ends[-1])
    top = np.take_along_axis(top, np.argsort(-np.take_along_axis(scores, top, 1), axis=1), 1)
    ordered, each = np.take_along_axis(scores, top, 1), np.arange(n_scores)
    is_real = ordered > -np.inf
    stretch = each[:, None] * len(ends) + ends.searchsorted(np.arange(ends[-1]), side="right")
    counts = np.bincount(
        (stretch * n_bags + owners[top]).ravel(), is_real.ravel(), n_scores * len(ends) * n_bags
    )
    counts = counts.reshape(n_scores, len(ends), n_bags).cumsum(axis=1) * labels.counts_as

    def weighed(values: Floats, weights: Floats) -> Floats:
        return (values @ weights[:, :, None])[:, :, 0]

    # A class follows from having the kind at all, and a number from how much there is of it.
    values = counts if labels.are_amounts else np.log1p(counts)
    n_used = np.maximum(1, labels.used.sum(axis=1, keepdims=True))
    scatter = (values**2).sum(axis=2) - values.sum(axis=2) ** 2 / n_used
    scatter *= (labels.centred**2).sum(axis=1, keepdims=True)
    correlation = weighed(values, labels.centred) / np.sqrt(np.maximum(scatter, 1e-9))
    purity = weighed(counts, labels.centred) * reciprocal(weighed(counts, np.abs(labels.centred)))
    merits = correlation.clip(0) * np.sqrt(n_used * purity.clip(0))
    end = ends[merits.argmax(axis=1)]
    is_member = is_real & (np.arange(ends[-1]) < end[:, None])
    count = np.maximum(1, is_member.sum(axis=1))
    ordered = np.where(is_real, ordered, 0)
    cuts, beyond = ordered[each, count - 1], np.minimum(2 * count, is_real.sum(axis=1)) - 1
    # Soft enough to grade the members, and not so soft that the crowd below them counts.
    softness = np.minimum(ordered[each, count // 2] - cuts, cuts - ordered[each, beyond]) / 5
    softness = np.maximum(softness, 1e-3)
    return Cut(top, is_member, merits.max(axis=1), cuts, softness)


def weighted_sums(rows: np.ndarray, picked: Ints, weights: np.ndarray) -> np.ndarray:
    starts = np.arange(0, picked.size + 1, picked.shape[1])
    shape = len(picked), len(rows)
    return sparse.csr_array((weights.ravel(), picked.ravel(), starts), shape) @ rows


def excess(rows: np.ndarray, owners: Ints, cut: Cut, labels: Labels) -> tuple[Floats, Floats]:
    """The mean of the members' excess, and each top instance's part in that mean."""
    weights = np.take_along_axis(labels.weights, owners[cut.top], 1) * cut.is_member
    # Where little is left after cancelling, that mean would be wild. Let less cancel.
    wanted, others = weights.clip(0).sum(axis=1), -weights.clip(None, 0).sum(axis=1)
    cancelling = np.minimum(1, wanted * reciprocal(2 * others))[:, None]
    weights = np.where(weights > 0, weights, weights * cancelling)
    weights = (weights * reciprocal(weights.sum(axis=1, keepdims=True))).astype(np.float32)
    return weighted_sums(rows, cut.top, weights), weights
