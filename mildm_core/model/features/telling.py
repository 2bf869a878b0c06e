"""The line between the telling instances and the rest, which is the same in every bag.

A target's limits are a lower and an upper strength. An instance beyond either is telling. At most
one is finite: the lower, where it is the negative class or a low number that has such instances.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from mildm_core.bags import Bags
from mildm_core.model.features.evidence import Evidence, affordable, by_target, in_parts
from mildm_core.model.features.evidence import strengths as strengths_of
from mildm_core.model.features.statistics import rank_correlations
from mildm_core.numerics import TIE, Floats, Ints

if TYPE_CHECKING:
    from mildm_core.model.trained import Model

_ODDS = (4.0, 2.0, 1.5)
"""How many times commoner telling instances are on their side. The first that serves is taken."""

_CUTS = 300
_NEARLY, _MARGIN = 0.85, 0.25
_WEAKEST_LINK = 0.3
_NO_LIMITS = (-np.inf, np.inf)


def with_telling_limits(model: Model, bags: Bags) -> Model:
    """The model with limits of its own, from its training bags before preprocessing."""
    y = model.training_codes if model.training_values is None else model.training_values
    chosen = affordable(model, bags, y, effort=0.5)  # every training pays for this
    some = bags[chosen]
    found = in_parts(model, some, partial(strengths_of, model.estimator))
    limits = _limits(model, np.concatenate(found), some.offsets, sides_of(model, y[chosen]))
    return replace(model, telling_limits=limits)


def limits_for(model: Model, evidence: Evidence, offsets: Ints) -> Floats:
    """The model's own limits. If it keeps none, its answers for these bags stand in for labels."""
    if model.telling_limits is not None:
        return model.telling_limits
    return _limits(model, evidence.strengths, offsets, sides_of(model, evidence.predicted))


def sides_of(model: Model, outcomes: np.ndarray) -> Ints:
    """For each bag and target, 1 or -1 for in or out of the class. Of numbers, the highest third
    has 1, the lowest -1 and the rest 0."""
    if model.target_kind == "numbers":
        low, high = np.quantile(outcomes, [1 / 3, 2 / 3])
        return ((outcomes >= high).astype(np.intp) - (outcomes <= low))[:, None]
    return np.where(by_target(np.eye(len(model.classes))[outcomes]) > 0, 1, -1)


def are_telling(strengths: Floats, limits: Floats) -> np.ndarray:
    """A mask of shape (n_instances, n_targets)."""
    return (strengths < limits[:, 0]) | (strengths > limits[:, 1])


def shares_in_bags(telling: np.ndarray, offsets: Ints) -> Floats:
    return np.add.reduceat(telling, offsets[:-1], dtype=np.intp) / np.diff(offsets)


def _limits(model: Model, strengths: Floats, offsets: Ints, sides: Ints) -> Floats:
    signs = (1, -1) if sides.shape[1] == 1 else (1,)
    found = []
    for own, side in zip(strengths.T, sides.T, strict=True):
        if side.min() < 0 < side.max():
            found.append(_best_limits(own, offsets, side, signs))
        else:  # with nothing to compare, an instance must be past half way to the class by itself
            found.append((-np.inf, 0.5) if model.classes else _NO_LIMITS)
    return np.array(found)


def _best_limits(
    strengths: Floats, offsets: Ints, side: Ints, signs: tuple[int, ...]
) -> tuple[float, float]:
    """The strictest limits whose shares tell the sides apart nearly as well as any."""
    tables = {sign: _shares_above(sign * strengths, offsets) for sign in signs}
    candidates = []
    for odds in _ODDS:
        for sign, (cuts, shares) in tables.items():
            cut = _best_cut(cuts, shares[side == sign], odds * shares[side == -sign])
            candidates.append((-np.inf, cut) if sign > 0 else (-cut, np.inf))
    masks = ((strengths < lower) | (strengths > upper) for lower, upper in candidates)
    shares = np.column_stack([shares_in_bags(mask, offsets) for mask in masks])
    links = rank_correlations(shares, side) * np.tile(signs, len(_ODDS))
    if links.max() < _WEAKEST_LINK:
        return _NO_LIMITS
    return candidates[int(np.argmax(links >= _NEARLY * links.max()))]


def _shares_above(strengths: Floats, offsets: Ints) -> tuple[Floats, Floats]:
    """Rising cuts, closest together among the strongest, and each bag's share above each."""
    levels, sizes = np.unique(strengths), np.diff(offsets)
    from_top = np.unique(np.geomspace(1, len(levels), _CUTS).astype(np.intp))[::-1]
    places = len(levels) - from_top[from_top < len(levels)]
    cuts = (levels[places - 1] + levels[places]) / 2
    counts = np.zeros((len(sizes), len(cuts) + 1))
    owners = np.repeat(np.arange(len(sizes)), sizes)
    np.add.at(counts, (owners, np.searchsorted(cuts, strengths)), 1)
    return cuts, 1 - counts.cumsum(axis=1)[:, :-1] / sizes[:, None]


def _best_cut(cuts: Floats, wanted: Floats, unwanted: Floats) -> float:
    """Where the wanted bags' shares lead the others' by most, less what a few bags could cause."""
    error = np.sqrt(wanted.var(axis=0) / len(wanted) + unwanted.var(axis=0) / len(unwanted))
    gains = wanted.mean(axis=0) - unwanted.mean(axis=0) - error
    if gains.max(initial=0) <= TIE:
        return np.inf
    # The best cut lies right at the edge of the ordinary instances, which new bags would cross.
    good = cuts[gains >= _NEARLY * gains.max()]
    return float(good.min() + _MARGIN * np.ptp(good))
