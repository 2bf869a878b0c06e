"""Probabilities, cut-offs and intervals, from training bags that were held out in turn."""

from dataclasses import dataclass
from math import ceil, floor
from typing import Any

import numpy as np
from scipy.special import log_softmax, softmax
from sklearn.base import clone

from mildm_core.bags import Bags
from mildm_core.estimator import BagRegressor, HeldOut, Verdict
from mildm_core.learners.inner_folds import INNER_FOLDS, inner_folds
from mildm_core.numerics import TIE, Floats, Ints
from mildm_core.progress import collecting_notes, note, step
from mildm_core.support.errors import DataError
from mildm_core.support.parallel import parallel_map

COVERAGE = 0.9

_SUREST = 1e-4
"""A score of 0 has no logarithm, and counts as this."""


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


def _logs(scores: Floats) -> Floats:
    logs = np.log(np.maximum(scores, _SUREST))
    return logs - logs.mean(axis=1, keepdims=True)


def _fitted_line(logs: Floats, wanted: Floats) -> Floats:
    """The slope, and then the intercepts, whose softmax comes nearest the wanted probabilities.

    By Newton's method. scikit-learn's checks of its input would outlast a small fold's whole fit.
    """

    def loss(line: Floats) -> float:
        return float(-(wanted * log_softmax(line[0] * logs + line[1:], axis=1)).sum())

    line = np.append(0, np.log(wanted.mean(axis=0)))
    for _ in range(50):
        found = softmax(line[0] * logs + line[1:], axis=1)
        centred = logs - np.vecdot(found, logs)[:, None]
        gradient = np.append(((found - wanted) * logs).sum(), (found - wanted).sum(axis=0))
        curvature = np.diag(np.append((found * centred**2).sum(), found.sum(axis=0)) + 1e-6)
        curvature[0, 1:] = curvature[1:, 0] = (found * centred).sum(axis=0)
        curvature[1:, 1:] -= found.T @ found
        move, before = np.linalg.solve(curvature, gradient), loss(line)
        while loss(line - move) > before + TIE:
            move /= 2
        line = line - move
        if np.abs(move).max() < 1e-4:
            break
    return line


@dataclass(frozen=True, eq=False)
class Calibration:
    """Turns scores into probabilities, for bags whose classes are as common as in training.

    They are the softmax of `slope` × the scores' logarithms + `intercepts`. For two classes that
    is Platt's method on the log-odds.
    """

    slope: float
    intercepts: Floats

    @classmethod
    def of(cls, held: HeldOut, y: Ints) -> Calibration:
        """Scores that say nothing, or run against the labels, give each class's share."""
        counts = np.bincount(y)
        flat = cls(0.0, np.log(counts / len(y)))
        actual, logs = y[held.positions], _logs(held.values)
        if len(np.unique(actual)) < 2 or (spread := logs.std(axis=0).max()) < TIE:
            return flat
        # As in Platt's paper, each label is doubted by one bag's worth, so that a few bags which
        # happen to be all right do not promise certainty.
        doubt = 1 / (np.bincount(actual)[actual, None] + 2)
        is_own = actual[:, None] == np.arange(len(counts))
        wanted = np.where(is_own, 1 - doubt, doubt / (len(counts) - 1))
        centre = logs.mean(axis=0)
        line = _fitted_line((logs - centre) / spread, wanted)
        slope = float(line[0] / spread)
        return cls(slope, line[1:] - slope * centre) if slope > 0 else flat

    def probabilities(self, scores: Floats) -> Floats:
        """From scores of shape (n_bags, n_classes), in the same shape."""
        return softmax(self.slope * _logs(scores) + self.intercepts, axis=1)


def cut_off(
    held: HeldOut, y: Ints, sensitivity: float | None = None, specificity: float | None = None
) -> float:
    """The positive class's score from which a new bag is positive, to get one of these shares.

    A new bag is as likely to fall in any of the n + 1 gaps between n held-out bags of its class.
    """
    code, share = (1, sensitivity) if sensitivity else (0, specificity or 0)
    # Turned so that the class whose share is asked for is the one that scores high.
    sign, is_own = 1 if code else -1, y[held.positions] == code
    turned = sign * held.values[:, 1]
    scores = np.sort(turned[is_own])
    if not len(scores):
        raise DataError("There are too few bags to choose a cut-off. Each class needs several.")
    spared = floor((1 - share) * (len(scores) + 1) + TIE)
    if not spared:
        kind, what = ("positive", "sensitivity") if code else ("negative", "specificity")
        note(
            f"A {what} of {100 * share:g}% takes at least {ceil(share / (1 - share) - TIE)} {kind} "
            "training bags. With fewer, the cut-off may give less."
        )
    edge = scores[max(0, spared - 1)]
    # The room down to the other class's next bag costs nothing, so half of it is taken too.
    below = turned[~is_own & (turned <= edge)]
    return float(sign * ((edge + below.max()) / 2 if len(below) else edge) - sign * TIE)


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
