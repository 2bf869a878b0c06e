"""Whether a model learned anything. One that learned noise still leans on some features."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from mildm_core.model.features.evidence import by_target
from mildm_core.model.features.statistics import (
    means_by,
    rank_correlations,
    t_by_luck,
    t_of_correlations,
)
from mildm_core.numerics import Floats, Ints

if TYPE_CHECKING:
    from mildm_core.model.trained import Model

_CHANCE = 0.001
"""Held-out scores share training bags, so they beat a test's bar more often than it says."""

_CHANCE_IF_CHOSEN = 0.0002
"""A method that tests itself has also used those scores to choose among its models."""

_FEWEST_BAGS = 6


def has_skill(
    model: Model, ids: Sequence[str], units: Ints, scored: Ints, outcomes: Floats, scores: Floats
) -> bool | None:
    """Whether it beats luck on bags that it did not learn from, or None if there are none.

    Those are the bags held out in training. Failing them, they are the new ones among the given
    bags at the positions `scored`, whose `outcomes` are codes or numbers, with NaN for no label.
    """
    if model.held_out_values is not None and model.held_out_positions is not None:
        held_out = model.held_out_positions
        trained = model.training_codes if model.classes else model.training_values
        assert trained is not None
        # A model keeps no groups, but the given bags show them if they are the training bags.
        unit_of = dict(zip(ids, units.tolist(), strict=True))
        own = np.array([unit_of.get(model.training_ids[i], -1 - i) for i in held_out])
        chance = _CHANCE_IF_CHOSEN if model.estimator.has_held_out else _CHANCE
        return _beats_luck(model, trained[held_out], by_target(model.held_out_values), own, chance)
    new = ~np.isnan(outcomes) & ~np.isin(np.array(ids)[scored], model.training_ids)
    if new.sum() < _FEWEST_BAGS:
        return None
    return _beats_luck(model, outcomes[new], scores[new], units[scored][new], _CHANCE)


def _beats_luck(
    model: Model, outcomes: np.ndarray, scores: Floats, units: Ints, chance: float
) -> bool:
    if model.classes:
        outcomes = np.eye(len(model.classes))[outcomes.astype(np.intp)]
    truths = by_target(outcomes)
    # The bags of a group count once for each label that they have.
    units = np.unique(np.column_stack([units, truths]), axis=0, return_inverse=True)[1].ravel()
    pairs = zip(means_by(scores, units).T, means_by(truths, units).T, strict=True)
    links = np.concatenate([rank_correlations(score, truth) for score, truth in pairs])
    count = int(units.max()) + 1
    return bool(t_of_correlations(links, count).max() > t_by_luck(count - 2, chance / len(links)))
