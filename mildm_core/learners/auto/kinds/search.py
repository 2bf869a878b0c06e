"""Finding rare kinds of instance that follow the labels.

Give each instance its bag's centred label as a weight. Among any set of instances, those that all
bags have then cancel, and the weighted mean is that of the *excess*: the instances that one side
has and the other lacks. So the search takes the instances that reach farthest in some direction,
turns to their excess, and repeats. It runs within each common kind, which is cheap, and only the
best few prototypes then meet all the instances.

Inner folds are searched at once, as the rows of each matrix. A fit gives no weight to the bags that
it leaves out, and never picks their instances.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mildm_core.bags import Bags
from mildm_core.learners.auto.kinds.background import Background, Placed
from mildm_core.learners.auto.kinds.clustering import closeness
from mildm_core.learners.auto.kinds.cutting import (
    Cut,
    Labels,
    best_cut,
    excess,
    highest,
    weighted_sums,
)
from mildm_core.learners.auto.kinds.prototypes import Prototypes
from mildm_core.learners.auto.thinning import odd_and_even
from mildm_core.numerics import Floats, Ints, squared_norms
from mildm_core.progress import checkpoint, step
from mildm_core.support.parallel import parallel_map

SEARCHED_INSTANCES, SEARCHED_VALUES = 200_000, 2**27

PICKED = (4, 2, 2)
"""The instances that each turn of the search takes, for each bag."""

SHORTLIST = 6
KINDS_WITHIN_A_KIND = 4
PROMISING = 2.0
"""The merit from which a common kind is searched for a further rare one."""

ALIKE = 0.4
"""Prototypes are one if their squared distance is this share of that from the common kinds."""

FAR_BEHIND = 0.4
"""A prototype with under this share of the best one's merit is dropped."""


class Searched(NamedTuple):
    """The levelled instances that are searched, and each bag's number of them."""

    rows: np.ndarray
    placed: Placed
    owners: Ints
    sizes: Ints


def _gathered(background: Background, bags: Bags, shifts: np.ndarray) -> Searched:
    """All the instances, or else the same share of each bag, with its oddest among them."""
    owners, width = bags.owners, background.centres_.shape[1]
    budget = min(SEARCHED_INSTANCES, SEARCHED_VALUES // width)
    kept, sizes = np.arange(bags.n_instances), bags.sizes
    if bags.n_instances > budget:
        with step(0, 2):
            oddness = list(background.scan(bags, shifts, lambda _, placed, __: placed.oddness))
        sizes = -(-bags.sizes * budget // bags.n_instances)
        kept = odd_and_even(bags, np.concatenate(oddness), sizes)
    rows = np.empty((len(kept), width), np.float32)

    def fill(part: slice) -> Placed:
        rows[part] = background.levelled(bags, shifts, kept[part], owners[kept[part]])
        return background.place(rows[part])

    with step(1, 2):
        parts = list(parallel_map(fill, background.pieces(len(kept))))
    placed = Placed(*map(np.concatenate, zip(*parts, strict=True)))
    return Searched(rows, placed, owners[kept], sizes)


def _lower(scores: np.ndarray, picked: Ints, amounts: np.ndarray) -> None:
    scores[np.arange(len(scores))[:, None], picked] -= amounts


class _Kind:
    """The search within one common kind."""

    def __init__(self, searched: Searched, kind: int) -> None:
        own = np.flatnonzero(searched.placed.kinds == kind)
        self.kind, self.owners, self.rows = kind, searched.owners[own], searched.rows[own]
        self.centre = self.rows.mean(axis=0)
        self.rows -= self.centre
        self.norms = squared_norms(self.rows)
        self.depth = searched.placed.best[own] - searched.placed.second[own]

    def prototypes(self, labels: Labels) -> list[Prototypes]:
        fits = np.arange(len(labels.used))
        barred = np.where(labels.used, np.float32(0), np.float32(np.inf))[:, self.owners]
        # The background may have a centre on the rare kind itself.
        whole = best_cut(self.depth - barred, self.owners, labels)
        found = [self._described(whole, labels, fits, replaced=self.kind)]
        for _ in range(KINDS_WITHIN_A_KIND):
            own = labels.of_fits(fits)
            cut = self._search(own, barred)
            found.append(self._described(cut, own, fits, replaced=-1))
            _lower(barred, cut.top, np.where(cut.is_member, -np.inf, 0))
            fits, barred = fits[cut.merits > PROMISING], barred[cut.merits > PROMISING]
            if not len(fits):
                break
        return found

    def _described(self, cut: Cut, labels: Labels, fits: Ints, replaced: int) -> Prototypes:
        points = self.centre + excess(self.rows, self.owners, cut, labels)[0]
        rivals = np.full(len(fits), replaced)
        return Prototypes(points, rivals, cut.cuts, cut.softness, cut.merits, fits)

    def _search(self, labels: Labels, barred: np.ndarray) -> Cut:
        """From two starts. With few features a rare kind lies far out. With many it hardly does,
        but it draws the mean of the side that has it."""
        count, is_open = len(barred), barred == 0
        weights = labels.weights[:, self.owners] * is_open
        pull = weights.sum(axis=1) / np.maximum(1, is_open.sum(axis=1), dtype=np.float32)
        pulls = weights - is_open * pull[:, None]
        # An instance's own part in a direction is taken off, or it would vouch for itself.
        drawn = (pulls @ self.rows) @ self.rows.T - pulls * self.norms
        barred, weights = np.vstack([barred, barred]), np.vstack([weights, weights])
        scores = np.vstack([drawn, np.broadcast_to(self.norms, drawn.shape)]) - barred
        for each_bag in PICKED:
            checkpoint()
            picked = highest(
                scores, max(1, min(each_bag * labels.used.shape[1], len(self.rows) // 4))
            )
            parts = np.take_along_axis(weights, picked, 1)
            scores = weighted_sums(self.rows, picked, parts) @ self.rows.T
            scores -= barred
            _lower(scores, picked, parts * self.norms[picked])
        fits = np.arange(count)
        cut = best_cut(scores, self.owners, labels.of_fits(np.tile(fits, 2)))
        better = fits + count * (cut.merits[count:] > cut.merits[:count])
        return Cut._make(field[better] for field in cut)


def _leading(found: Prototypes, best: Floats, centres: np.ndarray) -> Prototypes:
    """Each fit's few best that are unlike each other, and not far behind its `best` merit."""
    found = found.only(found.merits > FAR_BEHIND * best[found.fits])
    found = found.only(np.argsort(-found.merits, kind="stable"))
    to_centres = squared_norms(found.points)[:, None] - 2 * closeness(found.points, centres)
    to_centres[np.arange(len(centres)) == found.replaced[:, None]] = np.inf
    reach, kept = to_centres.min(axis=1), []
    for fit in range(len(best)):
        left = np.flatnonzero(found.fits == fit)
        for _ in range(SHORTLIST):
            if len(left):
                first, left = left[0], left[1:]
                kept.append(first)
                apart = squared_norms(found.points[left] - found.points[first])
                left = left[apart > ALIKE * reach[left]]
    return found.only(np.array(kept, dtype=np.intp))


def _refined(found: Prototypes, searched: Searched, labels: Labels) -> Prototypes:
    """Let the prototypes take their members from every common kind."""
    rows, owners, labels = searched.rows, searched.owners, labels.of_fits(found.fits)
    barred = np.where(labels.used, np.float32(0), np.float32(np.inf)).repeat(searched.sizes, axis=1)
    scores = found.gains(rows, searched.placed)
    scores -= barred
    cut = best_cut(scores, owners, labels)
    points, parts = excess(rows, owners, cut, labels)
    scores = replace(found, points=points).gains(rows, searched.placed)
    scores -= barred
    _lower(scores, cut.top, parts * searched.placed.oddness[cut.top])
    cut = best_cut(scores, owners, labels)
    return Prototypes(points, found.replaced, cut.cuts, cut.softness, cut.merits, found.fits)


def find_prototypes(
    background: Background, bags: Bags, shifts: np.ndarray, sides: Floats, used: np.ndarray
) -> list[Prototypes]:
    """For each row of `sides`, the kinds that bags have more of where it is higher.

    `used` has a row for each fit, and says which bags it may learn from.
    """
    with step(0, 3):
        searched = _gathered(background, bags, shifts)
    labels = [Labels.of(side, used, searched.sizes) for side in sides]

    def within(kind: int) -> list[list[Prototypes]]:
        common = _Kind(searched, kind)
        return [common.prototypes(own) for own in labels]

    with step(1, 3):
        by_kind = list(parallel_map(within, np.unique(searched.placed.kinds).tolist()))
    found = [
        Prototypes.joined([p for own in side for p in own]) for side in zip(*by_kind, strict=True)
    ]
    best = np.zeros(len(used))
    for own in found:
        np.maximum.at(best, own.fits, own.merits)

    def refine(side: int) -> Prototypes:
        leading = _leading(found[side], best, background.centres_)
        return _refined(leading, searched, labels[side]) if len(leading.fits) else leading

    with step(2, 3):
        return list(parallel_map(refine, range(len(sides))))
