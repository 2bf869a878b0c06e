"""A binary decision tree held in arrays, and C4.5's pruning of it.

Nothing here recurses, since trees on sparse text can be hundreds of levels deep.
"""

from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from mildm_core.numerics import TIE, Floats, Ints, Matrix
from mildm_core.progress import checkpoint

LEAF = -1
ALLOWANCE = 0.1
"""How many more estimated errors a simpler tree may make and still be preferred."""


class Tree(NamedTuple):
    """The nodes, root first. Pruning changes them in place."""

    features: Ints
    thresholds: Floats
    children: Ints
    counts: Floats

    def goes_right(self, rows: Matrix, members: Ints, nodes: Ints) -> np.ndarray:
        return rows[members, self.features[nodes]] > self.thresholds[nodes]

    def leaves(self, rows: Matrix, members: Ints, top: int = 0) -> Ints:
        """The leaf that each of `rows[members]` reaches from the node `top`."""
        nodes = np.full(len(members), top)
        moving = np.flatnonzero(self.features[nodes] != LEAF)
        while len(moving):
            checkpoint()
            here = nodes[moving]
            right = self.goes_right(rows, members[moving], here)
            nodes[moving] = here = self.children[here, right.view(np.uint8)]
            moving = moving[self.features[here] != LEAF]
        return nodes

    def collapse(self) -> None:
        """Make a leaf of each subtree that does not lower the training error."""
        errors = self.counts.sum(axis=1) - self.counts.max(axis=1)
        for node in np.flatnonzero(self.features != LEAF)[::-1]:
            below = errors[self.children[node]].sum()
            if below >= errors[node] - 1e-3:
                self.features[node] = LEAF
            errors[node] = below

    def prune(self, rows: Matrix, class_weights: Floats, confidence: float) -> None:
        """From the bottom up, replace a subtree by a leaf or by its larger branch if no worse."""
        errors = np.zeros(len(self.features))
        waiting: list[tuple[int, Ints, list[Ints]]] = [(0, np.arange(rows.shape[0]), [])]
        while waiting:
            checkpoint()
            node, members, sides = waiting.pop()
            self.counts[node] = class_weights.take(members, axis=1).sum(axis=1)
            errors[node] = pessimistic_errors(self.counts[node].tolist(), confidence)
            if self.features[node] == LEAF:
                continue
            children = self.children[node].copy()
            if not sides:
                right = self.goes_right(rows, members, np.full(len(members), node))
                sides = [members[~right], members[right]]
                waiting.append((node, members, sides))
                waiting += [(child, side, []) for child, side in zip(children, sides, strict=True)]
                continue
            sizes = self.counts[children].sum(axis=1)
            larger = int(sizes[1] > sizes[0] * (1 + TIE))
            branch = children[larger]
            as_subtree = errors[children].sum()
            as_branch = errors[branch] + self._added_errors(
                rows, sides[1 - larger], branch, class_weights, confidence
            )
            if errors[node] <= min(as_subtree, as_branch) + ALLOWANCE:
                self.features[node] = LEAF
            elif as_branch <= as_subtree + ALLOWANCE:
                for field in self:
                    field[node] = field[branch]
                waiting.append((node, members, []))
            else:
                errors[node] = as_subtree

    def _added_errors(
        self, rows: Matrix, members: Ints, top: int, class_weights: Floats, confidence: float
    ) -> float:
        """How much the estimated errors below `top` rise if these rows join it."""
        leaves, places = np.unique(self.leaves(rows, members, top), return_inverse=True)
        before = self.counts[leaves]
        after = before + np.transpose([np.bincount(places, w[members]) for w in class_weights])
        return sum(
            pessimistic_errors(new, confidence) - pessimistic_errors(old, confidence)
            for old, new in zip(before.tolist(), after.tolist(), strict=True)
        )

    def compact(self) -> Tree:
        """The same tree without the nodes that pruning cut off."""
        kept = [0]
        for node in kept:
            if self.features[node] != LEAF:
                kept.extend(self.children[node])
        number = np.zeros(len(self.features), dtype=np.intp)
        number[kept] = np.arange(len(kept))
        children = number[self.children[kept]]
        return Tree(self.features[kept], self.thresholds[kept], children, self.counts[kept])


def pessimistic_errors(counts: list[float], confidence: float) -> float:
    """The upper confidence limit of the errors made by a leaf with these class weights."""
    total = sum(counts)
    errors = total - max(counts)
    counted = max(errors, 1) + 0.5
    limit = total
    if counted < total:
        z = NormalDist().inv_cdf(1 - confidence)
        spread = z * sqrt(counted * (1 - counted / total) + z * z / 4)
        limit = (counted + z * z / 2 + spread) / (1 + z * z / total)
    if errors >= 1:
        return limit
    # Wilson's bound is poor below one error, so interpolate from the exact one for none.
    if_none = total * (1 - confidence ** (1 / total))
    return if_none + errors * (limit - if_none)
