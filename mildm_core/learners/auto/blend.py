"""Weighing models by how well their held-out scores follow the labels."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from mildm_core.numerics import TIE, Floats

MERIT_BAGS = 30
"""The weights that the models earn alone count as much as this many bags in the joint fit."""


class Blend(NamedTuple):
    """A class's margin is `slopes` · the models' scores + `intercept`."""

    shares: Floats
    slopes: Floats
    intercept: float


def _standardised(rows: Floats, weights: Floats) -> tuple[Floats, Floats]:
    centred = rows - (rows @ weights)[:, None]
    spread = np.sqrt(np.maximum(centred**2 @ weights, TIE))
    return centred / spread[:, None], spread


def agreement(held_out: Floats, targets: Floats) -> float:
    """The best model's correlation with centred targets, from (n_models, n_bags, n_targets)."""
    scores = held_out - held_out.mean(axis=1, keepdims=True)
    sizes = np.sqrt((scores**2).sum(axis=(1, 2)) * (targets**2).sum())
    return float(((scores * targets).sum(axis=(1, 2)) / np.maximum(sizes, TIE)).max())


def _merits(held_out: Floats, member: np.ndarray) -> Floats:
    """Each model's weight if it is judged alone, by its correlation with the labels."""
    count = len(member)
    rows, _ = _standardised(np.vstack([member, held_out]), np.full(count, 1 / count))
    labels, scores = rows[0], rows[1:]
    agreement = np.clip(scores @ labels / count, 0.01, 0.99)
    # The more bags, the surer it is that a model with less unexplained variance is better.
    odds = ((1 - agreement.max() ** 2) / (1 - agreement**2)) ** np.sqrt(count)
    return agreement * odds / odds.sum()


def blend(held_out: Floats, member: np.ndarray) -> Blend:
    """Blend scores of shape (n_models, n_bags), given which bags are members of the class.

    Non-negative least squares favours models that make different mistakes. Members and the rest
    count equally in it, and the threshold lies midway between them, however rare either is.
    """
    balance = 0.5 / np.where(member, member.sum(), (~member).sum())
    rows, spread = _standardised(held_out, balance)
    merits = _merits(held_out, member)
    # One equation for each bag, and then one for each model, which pulls it towards its merit.
    bag_weights = np.sqrt(balance * len(member))
    pull = MERIT_BAGS**0.5
    equations = np.vstack([(rows * bag_weights).T, pull * np.eye(len(rows))])
    wanted = np.concatenate([np.where(member, bag_weights, -bag_weights), pull * merits])
    weights, _ = nnls(equations, wanted)
    # On a handful of bags every model may fail its test, and yet be better than no answer.
    weights = np.maximum(weights, 0.01 * merits)
    slopes = 3 * weights / spread  # a typical bag of a well-separated class then scores 0.95
    midpoint = float(slopes @ held_out @ balance)
    return Blend(shares=weights / weights.sum(), slopes=slopes, intercept=-midpoint)
