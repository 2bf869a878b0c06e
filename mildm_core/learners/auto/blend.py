"""Weighing models by how well their held-out scores follow the labels."""

from typing import NamedTuple

import numpy as np

from mildm_core.numerics import TIE, Floats

GREED = 1.0
"""How strongly the best models are preferred: 0 is a plain average."""


class Blend(NamedTuple):
    """A target's log-odds are `slopes` · the models' scores + `intercept`."""

    shares: Floats
    slopes: Floats
    intercept: float


def blend(held_out: Floats, member: np.ndarray) -> Blend:
    """Blend scores of shape (n_models, n_bags), given which bags are members of the class."""
    spread = np.maximum(held_out.std(axis=1), TIE**0.5)
    agreement = held_out @ (member - member.mean()) / (len(member) * member.std() * spread)
    agreement = np.clip(agreement, 0.01, 0.99)
    # The more bags, the surer it is that a model with less unexplained variance is better.
    shares = (1 - agreement**2) / (1 - agreement.max() ** 2)
    shares **= -GREED * np.sqrt(len(member))
    shares /= shares.sum()
    slopes = 4 * shares * agreement / spread
    scores = slopes @ held_out
    return Blend(shares, slopes, -float(scores[member].mean() + scores[~member].mean()) / 2)
