"""95% intervals for the metrics. They count bags, or groups, however often each was tested.

Each is an interval of the textbook kind that stays open at a perfect score, with the number of
bags replaced by the number of independent bags that they are worth. `benchmarks/intervals.py`
measures how often they hold the truth.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from mildm_core.catalog.metrics import Metric
from mildm_core.evaluation import metrics
from mildm_core.evaluation.metrics import Predicted, function_named
from mildm_core.numerics import Floats, Ints

Z = float(special.ndtri(0.975))

_TRAINING_VARIANCE = 0.6
"""Where the tested bags also train the models, the variance is larger by up to this share. The
extra is greatest for a method that is at chance, and vanishes for one that is never wrong."""

_BLOCKS = 20
_SHARES = np.linspace(0, 1, 10_001)


class Interval(NamedTuple):
    """NaN at both ends if the metric could not be measured."""

    low: float
    high: float


@dataclass
class Sample:
    """Predictions, and what each was a test of.

    Attributes
    ----------
    bags, owners : each prediction's bag, and its group or else its bag again.
    is_resampled : the test bags were drawn from the data that the method learned from.
    """

    found: Predicted
    bags: Ints
    owners: Ints
    is_resampled: bool

    @cached_property
    def inflation(self) -> float:
        """What training on the same data multiplies a variance by."""
        if not self.is_resampled:
            return 1.0
        found = self.found
        if found.n_classes:
            wrong = min(0.5, 1 - float(metrics.balanced_accuracy(found).mean()))
            unsureness = 4 * wrong * (1 - wrong)
        else:
            unexplained = 1 - np.nan_to_num(metrics.r_squared(found)).mean()
            unsureness = float(np.sqrt(min(1, unexplained)))
        return 1 + _TRAINING_VARIANCE * unsureness

    def variance(self, values: Floats, among: Any = slice(None)) -> float:
        """Of the mean of a value that each prediction has, if only the owners are independent."""
        values, owners = values[among], self.owners[among]
        sums = np.bincount(owners, values - values.mean()) / len(values)
        count = _count(owners)
        return float(sums @ sums * count / max(count - 1, 0.5))

    def worth(self, values: Floats, among: Any = slice(None)) -> float:
        """How many independent bags the mean of these values, from 0 to 1, rests on."""
        if not len(values[among]):
            return 1.0
        bags, owners = _count(self.bags[among]), _count(self.owners[among])
        # Until the values show otherwise, a group's bags are taken to be right or wrong together.
        doubt = 0.5 / owners
        shown = (values[among].var() + doubt) / (self.variance(values, among) + doubt / owners)
        return float(np.clip(shown, 1, bags))


def _count(codes: Ints) -> float:
    """How many different ones there are, or fewer if some weigh more than others (Kish)."""
    sizes = np.bincount(codes).astype(float)
    return float(sizes.sum() ** 2 / (sizes @ sizes))


def interval(metric: Metric, sample: Sample, mean: float) -> Interval:
    """A metric's interval, stretched if need be to hold its reported `mean` over the folds."""
    if np.isnan(mean):
        return Interval(np.nan, np.nan)
    if metric.interval:
        low, high = function_named(metric.interval)(sample, mean)
    else:
        low, high = _jackknife(metric, sample, mean)
    return Interval(float(min(low, mean)), float(max(high, mean)))


def _jackknife(metric: Metric, sample: Sample, mean: float) -> Interval:
    """For a metric with no interval of its own: leave out each block of owners in turn."""
    blocks = np.unique(sample.owners, return_inverse=True)[1] % _BLOCKS
    if (count := int(blocks.max()) + 1) < 2:
        return Interval(-np.inf, np.inf)
    function = function_named(metric.function)
    values = [function(sample.found.together(blocks != block))[0] for block in range(count)]
    reach = special.stdtrit(count - 1, 0.975) * np.sqrt(
        np.nanvar(values) * (count - 1) * sample.inflation
    )
    return Interval(mean - reach, mean + reach)


def wilson_ends(share: Any, count: float) -> tuple[Any, Any]:
    """Of one share, or of an array of them."""
    added = Z**2 / count
    middle, reach = share + added / 2, np.sqrt(added * share * (1 - share) + added**2 / 4)
    return (middle - reach) / (1 + added), (middle + reach) / (1 + added)


def _wilson(share: float, count: float) -> Interval:
    low, high = wilson_ends(share, count)
    return Interval(max(0, low), min(1, high))


def _share(sample: Sample, hits: np.ndarray, among: Any = slice(None)) -> tuple[float, float]:
    """The share of hits among some predictions, and the number of bags that it rests on."""
    chosen = hits[among]
    return float(chosen.mean()) if len(chosen) else 0.0, sample.worth(hits * 1.0, among)


def _mean_of_shares(sample: Sample, parts: list[tuple[float, float]]) -> Interval:
    shares, counts = np.array(parts).T
    mean = float(shares.mean())
    count = len(parts) ** 2 / np.sum(1 / counts)
    if variance := np.sum(shares * (1 - shares) / counts) / len(parts) ** 2:
        count = min(count, mean * (1 - mean) / variance)
    return _wilson(mean, count / sample.inflation)


def _present(found: Predicted, codes: Any) -> list[int]:
    return [code for code in codes if found.truly[:, code].any()]


def accuracy(sample: Sample, mean: float) -> Interval:
    found = sample.found
    return _mean_of_shares(sample, [_share(sample, found.predicted == found.actual)])


def _recalls(sample: Sample, codes: Any) -> Interval:
    found = sample.found
    right = found.predicted == found.actual
    parts = [_share(sample, right, found.actual == code) for code in _present(found, codes)]
    return _mean_of_shares(sample, parts)


def balanced_accuracy(sample: Sample, mean: float) -> Interval:
    return _recalls(sample, range(sample.found.n_classes))


def recall(sample: Sample, mean: float) -> Interval:
    return _recalls(sample, sample.found.scored)


def specificity(sample: Sample, mean: float) -> Interval:
    found = sample.found
    codes = [code for code in found.scored if (found.actual != code).any()]
    parts = [_share(sample, found.predicted != code, found.actual != code) for code in codes]
    return _mean_of_shares(sample, parts)


def precision(sample: Sample, mean: float) -> Interval:
    found, parts = sample.found, []
    for code in _present(found, found.scored):
        called = found.predicted == code
        share, count = _share(sample, found.actual == code, called)
        # A bag that was called in only some of its tests counts for that much.
        called_bags = called.mean() * _count(sample.bags)
        parts.append((share, min(count, called_bags)))
    if len(parts) == 1 and not parts[0][1]:  # no bag was called, so nothing is known
        return Interval(0, 1)
    if len(parts) > 1:  # one class that is hardly ever called must not hide the others
        parts = [(share, max(1, count)) for share, count in parts]
    return _mean_of_shares(sample, parts)


def f_measure(sample: Sample, mean: float) -> Interval:
    """F is 2J / (1 + J), where J is the share right of the bags in, or put in, the class."""
    found, parts = sample.found, []
    for code in _present(found, found.scored):
        concerned = (found.actual == code) | (found.predicted == code)
        share, count = _share(sample, found.predicted == found.actual, concerned)
        count = max(1, min(count, concerned.mean() * _count(sample.bags)))
        parts.append((2 * share / (1 + share), count * (1 + share) ** 2 / 2))
    return _mean_of_shares(sample, parts)


def placements(positive: np.ndarray, scores: Floats, units: Ints) -> Floats:
    """The share of its unit's bags of the other class that each bag scores above."""
    above = metrics.ranks(scores, units) - metrics.ranks(scores, 2 * units + positive)
    sizes = np.bincount(2 * units + positive, minlength=2 * units.max() + 2)
    return above / np.maximum(1, sizes[2 * units + ~positive])


def mean_auc(sample: Sample, mean: float) -> Interval:
    """Newcombe's: the areas whose Hanley-McNeil variance could give what was seen."""
    found, areas = sample.found, np.append(_SHARES, mean)
    variance, seen = np.zeros(len(areas)), 0.0
    codes = _present(found, found.scored)
    for code in codes:
        positive = found.actual == code
        placed = placements(positive, found.scores[:, code], found.units)
        ones, others = sample.worth(placed, positive), sample.worth(placed, ~positive)
        shape = (1 - areas) / (2 - areas) + areas / (1 + areas)
        variance += areas * (1 - areas) * (1 + ((ones + others) / 2 - 1) * shape) / (ones * others)
        seen += sample.variance(placed, positive) + sample.variance(placed, ~positive)
    if seen > variance[-1] > 0:  # DeLong's variance is larger where one class has odd bags
        variance *= seen / variance[-1]
    variance *= sample.inflation / len(codes) ** 2
    possible = areas[(areas - mean) ** 2 <= Z**2 * variance]
    return Interval(possible.min(), possible.max())


def brier(sample: Sample, mean: float) -> Interval:
    most = 1 if sample.found.n_classes == 2 else 2
    losses = metrics.brier_losses(sample.found) / most
    known, share = ~np.isnan(losses), min(1, mean / most)
    unseen = 1 / _count(sample.owners[known])  # as if one more had been sure, and wrong
    count = (share * (1 - share) + unseen) / (sample.variance(losses, known) + unseen**2)
    low, high = _wilson(share, count / sample.inflation)
    return Interval(most * low, most * high)


def _about(sample: Sample, figure: float, relative: Floats, least: float) -> Interval:
    """For a figure that grows with the errors, from each prediction's part in its logarithm.

    Small samples often lack the large errors. So the variance is at least `least` over the number
    of bags, as normal errors would give, and the upper end is further off where it rests on few.
    """
    owners = _count(sample.owners)
    variance = max(sample.variance(relative), least / _count(sample.bags)) + (2 / owners) ** 2
    squares = np.bincount(sample.owners, relative - relative.mean()) ** 2
    telling = squares.sum() ** 2 / (squares @ squares) if squares.max() > 1e-24 else owners
    freedoms = np.maximum(2, [owners - 1, min(owners - 1, max(4, 2 * telling))])
    below, above = special.stdtrit(freedoms, 0.975) * np.sqrt(variance * sample.inflation)
    return Interval(figure / np.exp(below), figure * np.exp(above))


def _unseen_share(sample: Sample) -> float:
    """The share of bags that might go wrong, although none did."""
    return _wilson(0, _count(sample.owners)).high


def _mean_loss(sample: Sample, power: int, least: float) -> Interval:
    found = sample.found
    losses = np.abs(found.predicted - found.actual) ** power
    guessed = np.mean(np.abs(found.actual - found.actual.mean()) ** power)
    if (mean := losses.mean()) <= 1e-12**power * guessed:
        return Interval(0, _unseen_share(sample) * guessed)
    return _about(sample, mean, losses / mean, least)


def rmse(sample: Sample, mean: float) -> Interval:
    return Interval(*np.sqrt(_mean_loss(sample, power=2, least=2)))


def mae(sample: Sample, mean: float) -> Interval:
    return _mean_loss(sample, power=1, least=np.pi / 2 - 1)


def r_squared(sample: Sample, mean: float) -> Interval:
    found = sample.found
    errors, spreads = metrics.squared_errors(found), (found.actual - found.actual.mean()) ** 2
    if (unexplained := errors.mean() / spreads.mean()) < 1e-24:
        return Interval(1 - _unseen_share(sample), 1)
    relative = errors / errors.mean() - spreads / spreads.mean()
    low, high = _about(sample, unexplained, relative, least=4 * max(0, 1 - unexplained))
    return Interval(1 - high, 1 - low)


def spearman(sample: Sample, mean: float) -> Interval:
    """Fisher's transformation, with Bonett and Wright's variance."""
    gaps = metrics.rank_losses(sample.found)
    count = sample.worth(gaps / max(np.ptp(gaps), 1e-12))
    if count <= 3:
        return Interval(-1, 1)
    reach = Z * np.sqrt((1 + mean**2 / 2) / (count - 3) * sample.inflation)
    # A sample's ρ leans towards Kendall's smaller τ (Moran), which matters close to 1.
    kendall = 2 / np.pi * np.arcsin(np.clip(2 * np.sin(np.pi * mean / 6), -1, 1))
    unbiased = mean + 3 * (mean - kendall) / (count + 1)
    # One bag out of place would cost about 1 / count, and a perfect order may just have lacked it.
    lowest = np.arctanh(np.clip(unbiased, -1 + 1e-12, 1 - 1 / count)) - reach
    highest = np.arctanh(np.clip(unbiased, -1 + 1 / count, 1 - 1e-12)) + reach
    return Interval(np.tanh(lowest), np.tanh(highest))
