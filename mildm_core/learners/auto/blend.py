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


def _merits(held_out: Floats, wanted: Floats) -> Floats:
    """Each model's weight if it is judged alone, by its correlation with the labels."""
    count = len(wanted)
    rows, _ = _standardised(np.vstack([wanted, held_out]), np.full(count, 1 / count))
    labels, scores = rows[0], rows[1:]
    agreement = np.clip(scores @ labels / count, 0.01, 0.99)
    # The more bags, the surer it is that a model with less unexplained variance is better.
    odds = ((1 - agreement.max() ** 2) / (1 - agreement**2)) ** np.sqrt(count)
    return agreement * odds / odds.sum()


def _fitted(held_out: Floats, wanted: Floats, balance: Floats) -> Blend:
    """For standardised labels, where `balance` is each bag's share of the loss.

    Non-negative least squares favours models that make different mistakes.
    """
    rows, spread = _standardised(held_out, balance)
    merits = _merits(held_out, wanted)
    # One equation for each bag, and then one for each model, which pulls it towards its merit.
    bag_weights = np.sqrt(balance * len(wanted))
    pull = MERIT_BAGS**0.5
    equations = np.vstack([(rows * bag_weights).T, pull * np.eye(len(rows))])
    weights, _ = nnls(equations, np.concatenate([wanted * bag_weights, pull * merits]))
    # On a handful of bags every model may fail its test, and yet be better than no answer.
    weights = np.maximum(weights, 0.01 * merits)
    slopes = weights / spread
    return Blend(weights / weights.sum(), slopes, intercept=-float(slopes @ held_out @ balance))


def blend(held_out: Floats, member: np.ndarray) -> Blend:
    """Blend scores of shape (n_models, n_bags), given which bags are members of the class.

    Members and the rest count equally, and the threshold lies midway between them, however rare
    either is.
    """
    balance = 0.5 / np.where(member, member.sum(), (~member).sum())
    shares, slopes, intercept = _fitted(held_out, np.where(member, 1.0, -1.0), balance)
    # A typical bag of a well-separated class then scores 0.95.
    return Blend(shares, 3 * slopes, 3 * intercept)


def blend_numbers(held_out: Floats, y: Floats) -> Blend:
    """The same for numbers. The margin is the prediction."""
    evenly, mean, deviation = np.full(len(y), 1 / len(y)), y.mean(), y.std()
    shares, slopes, intercept = _fitted(held_out, (y - mean) / deviation, evenly)
    return Blend(shares, deviation * slopes, float(mean + deviation * intercept))
