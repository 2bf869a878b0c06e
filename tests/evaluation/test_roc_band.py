"""The band of a ROC curve, against the known curve of normal scores."""

import numpy as np
import pytest
from scipy.stats import norm

from mildm_core.evaluation import curves
from mildm_core.evaluation.intervals import Sample
from mildm_core.evaluation.metrics import Predicted

RATES = np.array([0.02, 0.1, 0.3, 0.6])


def band(random, owners, gap, bags_each=1, repeats=1):
    """The bags of one owner have its class, and nearly its score."""
    owner = np.repeat(np.arange(owners), bags_each)
    noise = 0.95 * random.normal(size=owners)[owner] + 0.3122 * random.normal(size=len(owner))
    bags = np.tile(np.arange(len(owner)), repeats)
    actual, units = owner[bags] % 2, np.repeat(np.arange(repeats), len(owner))
    scores = norm.cdf(noise[bags] + gap * actual - gap / 2)
    found = Predicted(actual, (scores > 0.5) * 1, np.column_stack([1 - scores, scores]), units)
    curve = curves.roc(actual == 1, scores, units)
    ends = curves.roc_band(curve, Sample(found, bags, owner[bags], is_resampled=False), 1)
    return np.array([np.interp(RATES, curve.x, end) for end in ends])


@pytest.mark.parametrize(
    ("owners", "gap", "bags_each"),
    [(30, 1, 1), (100, 0, 1), (100, 2.5, 1), (400, 1, 1), (40, 1, 8)],
)
def test_the_band_holds_the_true_curve_and_is_not_idly_wide(owners, gap, bags_each):
    random, truth = np.random.default_rng(0), norm.cdf(gap + norm.ppf(RATES))
    low, high = np.stack([band(random, owners, gap, bags_each) for _ in range(300)], axis=1)
    coverage = ((low <= truth) & (truth <= high)).mean(axis=0)
    assert coverage.min() >= 0.925, coverage
    assert coverage.min() < 0.995, coverage


def test_testing_the_same_bags_again_does_not_narrow_it():
    once, often = (band(np.random.default_rng(0), 80, 1, repeats=n) for n in (1, 10))
    np.testing.assert_allclose(often, once, atol=0.01)
