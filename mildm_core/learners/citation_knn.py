"""Citation-kNN (Wang and Zucker, 2000).

Two bags are as far apart as their closest pair of instances (the minimal Hausdorff distance). A
new bag's references are the training bags nearest to it. Its citers are the training bags that
would count it among their own nearest. Each reference and each citer votes for its class.
"""

from collections.abc import Iterator

import numpy as np

from mildm_core.bags import Bags
from mildm_core.distances.kernel import BLOCK, nearest
from mildm_core.estimator import BagClassifier, shares
from mildm_core.learners.scaling import range_factors, scaled_bags
from mildm_core.numerics import NOISE, TIE, Floats, Ints, blocks
from mildm_core.progress import checkpoint
from mildm_core.support.errors import SettingsError

NEARNESS_VOTE = 0.5
"""Shared among the classes by nearness. It is under one vote, so it never overturns a lead."""

BAGS_AT_ONCE = 256
"""The most bags whose distances to the training bags are held together."""


class CitationKNN(BagClassifier):
    """A vote among a bag's nearest training bags, and those that have it among their nearest.

    Features are scaled to their range in the training bags. Bags at the same distance all vote,
    and a tied vote goes to the class with the nearest bag. The defaults are the paper's.

    Parameters
    ----------
    references : int, default=2
        How many of the nearest training bags vote.
    citers : int, default=4
        A training bag also votes if the new bag would be among this many of its nearest. With 0,
        only the references vote.

    Attributes
    ----------
    factors_ : ndarray of shape (n_features,)
        What each feature is multiplied by.
    instances_, offsets_, labels_ : ndarray
        The scaled training bags, and their classes as codes from 0.
    reaches_ : ndarray of shape (n_training_bags,)
        The squared distance up to which each training bag cites a new one.

    Examples
    --------
    >>> bags = [[[0.0], [1.0]], [[0.5]], [[8.0], [9.0]], [[8.5]]]
    >>> CitationKNN(references=1, citers=1).fit(bags, [0, 0, 1, 1]).predict([[[8.2]]]).tolist()
    [1]
    """

    def __init__(self, references: int = 2, citers: int = 4) -> None:
        self.references = references
        self.citers = citers

    def _fit(self, bags: Bags, y: Ints) -> None:
        are_whole = self.references % 1 == 0 and self.citers % 1 == 0
        if not (are_whole and self.references >= 1 and self.citers >= 0):
            raise SettingsError(
                "CitationKNN needs whole numbers of at least 1 reference and 0 citers, "
                f"not {self.references} and {self.citers}."
            )
        self.factors_ = range_factors(bags)
        training = scaled_bags(bags, self.factors_)
        self.instances_ = training.instances
        self.offsets_ = training.offsets
        self.labels_ = y
        self.reaches_ = _reaches(training, int(self.citers))

    def _scores(self, bags: Bags) -> Floats:
        training = Bags(self.instances_, self.offsets_)
        scores = np.empty((len(bags), len(self.classes_)))
        for part, distances in _bag_distances(scaled_bags(bags, self.factors_), training):
            scores[part] = self._vote(distances)
        return scores

    def _vote(self, distances: Floats) -> Floats:
        """Each class's share of the votes, from squared distances to the training bags."""
        furthest_reference = _kth_smallest(distances, int(self.references))
        is_reference = _within(distances, furthest_reference[:, None])
        is_citer = _within(distances, self.reaches_)
        votes = np.empty((len(distances), len(self.classes_)))
        gaps = np.empty_like(votes)
        for code in range(len(self.classes_)):
            members = self.labels_ == code
            votes[:, code] = is_reference[:, members].sum(axis=1) + is_citer[:, members].sum(axis=1)
            gaps[:, code] = distances[:, members].min(axis=1)
        return shares(votes + NEARNESS_VOTE * _nearness(gaps))


def _within(distances: Floats, limits: Floats) -> np.ndarray:
    """Which squared distances are at most their limit, or above it only by rounding."""
    return distances <= limits * (1 + TIE) + NOISE


def _nearness(gaps: Floats) -> Floats:
    """Shares in inverse proportion to distance, from each class's smallest squared distance."""
    smallest = gaps.min(axis=1, keepdims=True)
    gaps = np.where(_within(gaps, smallest), smallest, gaps)
    # NOISE keeps the nearness of a class finite when the bag shares an instance with it.
    return shares(1 / np.sqrt(gaps + NOISE))


def _reaches(training: Bags, citers: int) -> Floats:
    """Each bag's squared distance to the last of its `citers` nearest other bags."""
    if citers == 0:
        return np.full(len(training), -1.0)  # no bag is this near
    reaches = np.empty(len(training))
    for part, distances in _bag_distances(training, training):
        # A bag is not its own neighbour. So one with too few others reaches any distance.
        np.fill_diagonal(distances[:, part], np.inf)
        reaches[part] = _kth_smallest(distances, citers)
    return reaches


def _kth_smallest(distances: Floats, k: int) -> Floats:
    """Each row's k-th smallest value, counted from 1, or its largest if it has fewer."""
    place = min(k, distances.shape[1]) - 1
    return np.partition(distances, place, axis=1)[:, place]


def _bag_distances(bags: Bags, training: Bags) -> Iterator[tuple[slice, Floats]]:
    """Yield slices of the bags, each with its squared distances to every training bag."""
    owners = training.owners
    for part in blocks(len(bags), BAGS_AT_ONCE):
        group = bags[part]
        squared = np.full((len(group), len(training)), np.inf)
        # A block may end inside a bag, so that a huge bag needs no more memory than a small one.
        for rows in blocks(training.n_instances, BLOCK // len(group)):
            checkpoint()
            # `nearest` centres on its points, so a wild new bag cannot blur the others' distances.
            to_instances = nearest(group, training.instances[rows])
            present, starts = np.unique(owners[rows], return_index=True)
            to_bags = np.minimum.reduceat(to_instances, starts, axis=1)
            squared[:, present] = np.minimum(squared[:, present], to_bags)
        yield part, squared
