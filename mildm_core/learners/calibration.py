"""Probabilities, cut-offs and intervals, from training bags that were held out in turn."""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil, floor
from typing import Any

import numpy as np
from scipy.special import expit, logit
from sklearn.base import clone

from mildm_core.bags import Bags
from mildm_core.estimator import BagRegressor, HeldOut, Verdict, shares
from mildm_core.learners.inner_folds import INNER_FOLDS, inner_folds
from mildm_core.numerics import TIE, Floats, Ints
from mildm_core.progress import collecting_notes, note, step
from mildm_core.support.errors import DataError
from mildm_core.support.parallel import parallel_map

COVERAGE = 0.9

_SUREST = 1e-4
"""A score of exactly 0 or 1 has no log-odds, and counts as this far from the end."""


def held_out(
    fitted: Any, bags: Bags, y: np.ndarray, groups: Ints | None = None, quick: bool = False
) -> HeldOut:
    """What the method says of training bags when it has seen neither them nor their group.

    `quick` makes two fits in place of five, which test half of the bags. A bag is left out of the
    answer if the others lack one of the classes, or are too few to learn from.
    """
    if (own := fitted.held_out()) is not None:
        return own
    is_number = isinstance(fitted, BagRegressor)
    folds = inner_folds(y, groups, 4 if quick else INNER_FOLDS)

    def test(fold: int) -> HeldOut:
        tested, rest = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        if len(np.unique(y[rest])) < (2 if is_number else y.max() + 1):
            return HeldOut(tested[:0], np.empty(0 if is_number else (0, y.max() + 1)))
        with collecting_notes():  # the fit on all the bags has said it already
            model = clone(fitted).fit(bags[rest], y[rest], None if groups is None else groups[rest])
            values = model.predict(bags[tested]) if is_number else model.predict_proba(bags[tested])
        return HeldOut(tested, values)

    with step(0, 1):
        parts = list(parallel_map(test, np.unique(folds)[:: 2 if quick else 1].tolist()))
    return HeldOut(*map(np.concatenate, zip(*parts, strict=True)))


def _log_odds(scores: Floats) -> Floats:
    return logit(scores.clip(_SUREST, 1 - _SUREST))


def _platt(odds: Floats, member: np.ndarray) -> tuple[float, float]:
    """The slope and intercept of Platt's logistic fit. The slope is never below 0.

    As in his paper, each label is pulled towards a half by one bag's worth, so that a few bags
    which happen to be all right do not promise certainty.
    """
    members, others = member.sum(), (~member).sum()
    wanted = np.where(member, (members + 1) / (members + 2), 1 / (others + 2))
    centre, spread = odds.mean(), odds.std()
    flat = np.array([0, logit(wanted.mean())])
    if spread < TIE:
        return 0.0, float(flat[1])
    rows = np.column_stack([(odds - centre) / spread, np.ones(len(odds))])

    def loss(line: Floats) -> float:
        margins = rows @ line
        return float(np.logaddexp(0, margins).sum() - wanted @ margins)

    # Newton's method. scikit-learn's checks of the input would outlast a small fold's whole fit.
    line = flat
    for _ in range(50):
        found = expit(rows @ line)
        curvature = (rows.T * (found * (1 - found))) @ rows + TIE * np.eye(2)
        move, before = np.linalg.solve(curvature, rows.T @ (found - wanted)), loss(line)
        while loss(line - move) > before + TIE:
            move /= 2
        line = line - move
        if np.abs(move).max() < 1e-6:
            break
    slope, intercept = line if line[0] > 0 else flat
    return float(slope / spread), float(intercept - slope * centre / spread)


@dataclass(frozen=True, eq=False)
class Calibration:
    """Turns scores into probabilities, for bags whose classes are as common as in training.

    It has a line in log-odds for the positive one of two classes, or else for each class.
    """

    slopes: Floats
    intercepts: Floats

    @classmethod
    def of(cls, held: HeldOut, y: Ints) -> Calibration:
        """With no bag held out, each probability is the class's share of the training bags."""
        count = y.max() + 1
        scores, actual = held.values, y[held.positions]
        if not len(actual):
            scores, actual = np.full((len(y), count), 0.5), y
        odds = _log_odds(scores)
        codes = [1] if count == 2 else range(count)
        return cls(*np.transpose([_platt(odds[:, code], actual == code) for code in codes]))

    def probabilities(self, scores: Floats) -> Floats:
        """From scores of shape (n_bags, n_classes), in the same shape."""
        found = expit(_log_odds(scores[:, -len(self.slopes) :]) * self.slopes + self.intercepts)
        return np.hstack([1 - found, found]) if len(self.slopes) == 1 else shares(found)


def cut_off(
    held: HeldOut, y: Ints, sensitivity: float | None = None, specificity: float | None = None
) -> float:
    """The positive class's score from which a new bag is positive, to get one of these shares.

    A new bag is as likely to fall in any of the n + 1 gaps between n held-out bags of its class.
    """
    code, share = (1, sensitivity) if sensitivity else (0, specificity or 0)
    scores = np.sort(held.values[y[held.positions] == code, 1])
    if not len(scores):
        raise DataError("There are too few bags to choose a cut-off. Each class needs several.")
    spared = floor((1 - share) * (len(scores) + 1) + TIE)
    if not spared:
        kind, what = ("positive", "sensitivity") if code else ("negative", "specificity")
        note(
            f"A {what} of {100 * share:g}% takes at least {ceil(share / (1 - share) - TIE)} {kind} "
            f"training bags. With fewer, the cut-off lies at the most extreme one, and gives less."
        )
    place = max(0, spared - 1)
    return float(scores[place] - TIE if code else scores[-1 - place] + TIE)


def cut_at(verdict: Verdict, cut: float) -> Verdict:
    """The same scores of two classes, with the positive one predicted from `cut` up."""
    return Verdict((verdict.scores[..., 1] >= cut).astype(np.intp), verdict.scores)


def half_width(held: HeldOut, y: Floats) -> float:
    """A new bag's number lies within this of its prediction nine times in ten, or NaN."""
    errors = np.sort(np.abs(held.values - y[held.positions]))
    place = ceil(COVERAGE * (len(errors) + 1) - TIE)
    if place > len(errors):
        note("There are too few training bags to give a 90% interval. It takes at least 9.")
        return np.nan
    return float(errors[place - 1])
