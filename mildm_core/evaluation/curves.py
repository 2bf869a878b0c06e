"""ROC and precision-recall curves, averaged over units such as repetitions.

A unit must hold many bags. In a fold of nine, each fold's own best cut-off would be averaged, which
no one cut-off can match.
"""

from typing import NamedTuple

import numpy as np

from mildm_core.evaluation.intervals import Sample, Z, placements, wilson_ends
from mildm_core.numerics import Floats, Ints

_MOST_POINTS = 1000
_NUDGE = 1e-9


class Curve(NamedTuple):
    """Empty, with an area of NaN, if the test bags lack a class that it needs."""

    x: Floats
    y: Floats
    area: float


_EMPTY = Curve(np.empty(0), np.empty(0), np.nan)


def _counts(positive: np.ndarray, scores: Floats, units: Ints) -> list[tuple[Ints, Ints]]:
    """For each unit with both classes, its true and false positives as the threshold falls."""
    order = np.lexsort((-scores, units))
    counts = []
    for members in np.split(order, np.flatnonzero(np.diff(units[order])) + 1):
        ends = np.flatnonzero(np.diff(scores[members], append=-np.inf))
        true = np.cumsum(positive[members])[ends]
        if 0 < true[-1] < len(members):
            counts.append((true, ends + 1 - true))
    return counts


def _grid(xs: list[Floats]) -> Floats:
    """Every corner, approached from both sides so that vertical steps stay vertical."""
    corners = np.unique(np.concatenate([[0.0], *xs]))
    if len(corners) > _MOST_POINTS:
        corners = np.linspace(0, 1, _MOST_POINTS)
    return (corners[:, None] + [-_NUDGE, _NUDGE]).ravel()


def roc(positive: np.ndarray, scores: Floats, units: Ints) -> Curve:
    """The mean true-positive rate at each false-positive rate. Its area is the mean AUC."""
    lines = [
        (np.append(0, false / false[-1]), np.append(0, true / true[-1]))
        for true, false in _counts(positive, scores, units)
    ]
    if not lines:
        return _EMPTY
    grid = _grid([x for x, _ in lines])
    heights = np.mean([np.interp(grid, x, y) for x, y in lines], axis=0)
    area = np.mean([np.trapezoid(y, x) for x, y in lines])
    return Curve(grid.clip(0, 1), heights, float(area))


def roc_band(curve: Curve, sample: Sample, code: int) -> tuple[Floats, Floats]:
    """The ends of a 95% interval for the true-positive rate at each point of a class's curve.

    The bags of the class leave the height in doubt, and the others where the cut-off lies. The two
    reaches add up as variances do. Bags count as they do for the AUC's interval.
    """
    if not len(curve.x):
        return curve.y, curve.y
    found, x, y = sample.found, curve.x, curve.y
    positive = found.actual == code
    placed = placements(positive, found.scores[:, code], found.units)
    ones, others = (sample.worth(placed, own) / sample.inflation for own in (positive, ~positive))
    shift = Z * np.sqrt(x * (1 - x) / others) + 0.5 / others
    left, right = np.interp(x - shift, x, y, left=0), np.interp(x + shift, x, y, right=1)
    lowest, highest = wilson_ends(y, ones)
    low, high = y - np.hypot(y - lowest, y - left), y + np.hypot(highest - y, right - y)
    # The true curve never falls, so neither need its bounds.
    low, high = np.minimum.accumulate(low[::-1])[::-1], np.maximum.accumulate(high)
    return low.clip(0, 1), high.clip(0, 1)


class Counts(NamedTuple):
    """A point on a ROC curve, with the mean numbers of bags in one repetition."""

    sensitivity: float
    specificity: float
    found: float
    missed: float
    false_alarms: float
    cleared: float


def counts_at(
    curve: Curve,
    positives: float,
    negatives: float,
    false_rate: float | None,
    sensitivity: float | None,
) -> Counts:
    """The curve's highest point at a false-positive rate, or its first to reach a sensitivity."""
    if not len(curve.x):
        return Counts(*[np.nan] * 6)
    if false_rate is None:
        assert sensitivity is not None
        at = min(int(np.searchsorted(curve.y, sensitivity - 1e-6)), len(curve.y) - 1)
        false_rate = float(curve.x[at])
    true_rate = round(float(np.interp(false_rate + 2 * _NUDGE, curve.x, curve.y)), 6)
    false_rate = round(false_rate, 6)
    found, alarms = true_rate * positives, false_rate * negatives
    return Counts(true_rate, 1 - false_rate, found, positives - found, alarms, negatives - alarms)


class Reliability(NamedTuple):
    """A calibration curve. Each bin has its mean probability, the share of its bags that were in
    the class, and its mean number of bags in a repetition. Empty without probabilities."""

    predicted: Floats
    observed: Floats
    counts: Floats

    @property
    def error(self) -> float:
        """The mean gap between the two, weighted by the counts."""
        gaps = np.abs(self.predicted - self.observed)
        return float(np.average(gaps, weights=self.counts)) if len(gaps) else np.nan


def reliability(positive: np.ndarray, probabilities: Floats, units: Ints, bins: int) -> Reliability:
    """Bins are of equal width, and empty ones are left out."""
    known = ~np.isnan(probabilities)
    positive, probabilities = positive[known], probabilities[known]
    places = np.searchsorted(np.linspace(0, 1, bins + 1)[1:-1], probabilities)
    _, places, counts = np.unique(places, return_inverse=True, return_counts=True)
    return Reliability(
        np.bincount(places, probabilities) / counts,
        np.bincount(places, positive) / counts,
        counts / max(1, len(np.unique(units[known]))),
    )


def precision_recall(positive: np.ndarray, scores: Floats, units: Ints) -> Curve:
    """The mean precision on first reaching each recall. Its area is the mean average precision."""
    lines = [
        (true / true[-1], true / (true + false)) for true, false in _counts(positive, scores, units)
    ]
    if not lines:
        return _EMPTY
    grid = _grid([x for x, _ in lines])[1:-1]
    heights = np.mean([y[np.searchsorted(x, grid)] for x, y in lines], axis=0)
    area = np.mean([np.diff(x, prepend=0) @ y for x, y in lines])
    return Curve(grid, heights, float(area))
