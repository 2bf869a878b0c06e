"""Discriminative bag mapping (Wu, Pan, Zhu, Zhang and Wu, IEEE TKDE, 2018).

The pool holds the instances whose similarities best tell the classes apart; see `scoring`.
"""

from typing import Any, ClassVar

import numpy as np

from mildm_core.bags import Bags
from mildm_core.mappings.base import PoolMapping, Selection, seeded_sample
from mildm_core.mappings.limits import MOST_SOURCE_BAGS
from mildm_core.mappings.scoring import exact_scores, instance_scores
from mildm_core.numerics import Floats, Ints, best_in_segments, ranking
from mildm_core.progress import note, step
from mildm_core.support.errors import SettingsError


class _MILDM(PoolMapping):
    """What the four variants share."""

    one_a_bag: ClassVar[bool]
    takes_numbers = True

    def __init__(
        self,
        pool_size: int | None = None,
        sigma2: float | None = None,
        width: float | None = None,
        positive: Any = None,
        candidates: int | None = None,
        scaling: str = "auto",
    ) -> None:
        super().__init__(pool_size, sigma2, width, positive, scaling)
        self.candidates = candidates

    def _select(self, bags: Bags, y: Ints) -> Selection:
        sources = _positive_bags(y) if self.needs_positive else np.ones(len(y), dtype=bool)
        is_default = self.pool_size is None and self.sigma2 is None
        self._is_sampled = self.candidates is not None
        if is_default and sources.sum() > MOST_SOURCE_BAGS:
            places = np.flatnonzero(sources)
            sources = np.zeros(len(y), dtype=bool)
            sources[places[seeded_sample(len(places), MOST_SOURCE_BAGS)]] = True
            self._is_sampled = True
            note(f"The pool was chosen from a sample of {MOST_SOURCE_BAGS:,} training bags.")
        rows = np.flatnonzero(np.repeat(sources, bags.sizes))
        size = self.pool_size or int(sources.sum())

        def by_bag(rows: Ints) -> Ints:
            return np.append(rows.searchsorted(bags.offsets[:-1][sources]), len(rows))

        if self.candidates is not None:
            rows = _drawn(rows, by_bag(rows), self.candidates)
        if self._is_sampled:
            scores = exact_scores(rows, bags.detached(), y, self.sigma2_)  # without the full table
        else:
            values, margins = bags.cache.own(
                instance_scores, y, self.sigma2_, self.sigma2 is not None
            )
            scores = values[rows]
            if margins is not None:
                rows = rows[self._in_reach(scores, margins[rows], by_bag(rows), size)]
                with step(1, 1, length=0):
                    scores = exact_scores(rows, bags, y, self.sigma2_)
        if self.one_a_bag:
            best = best_in_segments(scores, by_bag(rows))
            rows, scores = rows[best], scores[best]
        order = ranking(scores, size)
        return Selection(rows[order], scores[order])

    def _in_reach(self, scores: Floats, margins: Floats, offsets: Ints, size: int) -> np.ndarray:
        """Which candidates could be in the pool, if each score is only good to its margin."""
        least = scores - margins
        if self.one_a_bag:
            bar = np.repeat(np.maximum.reduceat(least, offsets[:-1]), np.diff(offsets))
        else:
            bar = np.sort(least)[-min(size, len(least))]
        return scores + margins >= bar

    def _members(self, bags: Bags, rows: Ints) -> Bags:
        members = super()._members(bags, rows)
        # Sampling is meant to avoid the full table, so the pool must not ask for it either.
        return members.detached() if self._is_sampled else members


def _positive_bags(y: np.ndarray) -> np.ndarray:
    """Of numbers, those of the upper half stand for the positive class."""
    return (y >= np.median(y)) & (y > y.min()) if y.dtype.kind == "f" else y == 1


def _drawn(rows: Ints, offsets: Ints, count: int) -> Ints:
    """An equal number of each bag's rows, at random but always the same."""
    if count < 1:
        raise SettingsError(f"The number of candidates must be at least 1, not {count}.")
    by_bag = np.split(rows, offsets[1:-1])
    quota, random = -(-count // len(by_bag)), np.random.default_rng(0)
    return np.concatenate([np.sort(random.permutation(own)[:quota]) for own in by_bag])


class aMILGDM(_MILDM):
    """The best-scoring instances of all training bags; by default as many as there are bags.

    Parameters
    ----------
    pool_size, sigma2, width, positive, scaling : as for `mappings.base.PoolMapping`.
    candidates : score only about this many instances, drawn equally from the bags. None is all.
    """

    one_a_bag = False


class pMILGDM(_MILDM):
    """The best-scoring instances of the positive bags; by default as many as those bags.

    Parameters
    ----------
    pool_size, sigma2, width, positive, scaling : as for `mappings.base.PoolMapping`.
    candidates : score only about this many instances, drawn equally from the bags. None is all.
    """

    one_a_bag = False
    needs_positive = True


class aMILLDM(_MILDM):
    """The best-scoring instance of each training bag.

    Parameters
    ----------
    pool_size, sigma2, width, positive, scaling : as for `mappings.base.PoolMapping`.
    candidates : score only about this many instances, drawn equally from the bags. None is all.

    Examples
    --------
    >>> data = mildm.read("molecules.arff")
    >>> aMILLDM(pool_size=5).fit_transform(data.bags, data.labels).shape
    (100, 5)
    """

    one_a_bag = True


class pMILLDM(_MILDM):
    """The best-scoring instance of each positive bag.

    Parameters
    ----------
    pool_size, sigma2, width, positive, scaling : as for `mappings.base.PoolMapping`.
    candidates : score only about this many instances, drawn equally from the bags. None is all.
    """

    one_a_bag = True
    needs_positive = True
