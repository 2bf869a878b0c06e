"""Quinlan's C4.5 decision tree on numeric features, with the settings of Weka's J48."""

from collections import deque

import numpy as np

from mildm_core.classifiers.base import RowClassifier
from mildm_core.classifiers.columns import SLACK, SortedColumns
from mildm_core.classifiers.tree import LEAF, Tree
from mildm_core.estimator import shares
from mildm_core.numerics import TIE, Floats, Ints, Matrix
from mildm_core.progress import checkpoint, note
from mildm_core.support.errors import SettingsError

MOST_VISITS = 10_000_000
LEAST_LEVELS = 30
"""Growth stops once the nodes' row counts add up to this many, and to this many times the rows."""


class C45(RowClassifier):
    """A tree grown by gain ratio with the MDL correction, then pruned with subtree raising.

    A row's scores are its leaf's class weights with one added to each, so a large pure leaf
    ranks above a small one.

    Parameters
    ----------
    confidence : up to 0.5. Smaller values prune more.
    min_leaf : the least weight of rows on each side of a split.

    Attributes
    ----------
    features_, thresholds_ : arrays of shape (n_nodes,). The root is node 0; a leaf has feature -1.
    children_ : array of shape (n_nodes, 2). A value up to the threshold goes to the first.
    counts_ : array of shape (n_nodes, n_classes), the weight of the training rows.
    """

    def __init__(self, confidence: float = 0.25, min_leaf: int = 2) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf

    def _fit(self, rows: Matrix, y: Ints, weights: Floats) -> None:
        if not (0 < self.confidence <= 0.5 and self.min_leaf > 0):
            raise SettingsError(
                "J48 needs a confidence above 0 and up to 0.5, and a leaf size above 0, "
                f"not {self.confidence} and {self.min_leaf}."
            )
        class_weights = (y == np.arange(len(self.classes_))[:, None]) * weights
        tree = self._grow(rows, class_weights)
        tree.collapse()
        tree.prune(rows, class_weights, self.confidence)
        self.features_, self.thresholds_, self.children_, self.counts_ = tree.compact()

    def _scores(self, rows: Matrix) -> Floats:
        tree = Tree(self.features_, self.thresholds_, self.children_, self.counts_)
        return shares(self.counts_[tree.leaves(rows, np.arange(rows.shape[0]))] + 1)

    def _grow(self, rows: Matrix, class_weights: Floats) -> Tree:
        """Split nodes level by level."""
        count = rows.shape[0]
        everything = SortedColumns.of(rows)
        nodes = [[LEAF, 0.0, (0, 0), class_weights.sum(axis=1)]]
        waiting = deque([(0, np.arange(count), everything)])
        goes_left = np.zeros(count + 1, dtype=bool)
        visits_left = max(MOST_VISITS, LEAST_LEVELS * count)
        while waiting and visits_left > 0:
            checkpoint()
            node, members, columns = waiting.popleft()
            visits_left -= len(members)
            totals = np.asarray(nodes[node][-1])
            split = _best_split(columns, class_weights, totals, self.min_leaf)
            if split is None:
                continue
            feature, threshold = split[0], _training_value_below(everything, *split) + SLACK
            nodes[node] = [feature, threshold, (len(nodes), len(nodes) + 1), totals]
            goes_left[members] = left = rows[members, np.full(len(members), feature)] <= threshold
            for is_left, side in ((True, members[left]), (False, members[~left])):
                counts = class_weights.take(side, axis=1).sum(axis=1)
                if np.count_nonzero(counts) > 1 and counts.sum() >= 2 * self.min_leaf - TIE:
                    waiting.append((len(nodes), side, columns.split(goes_left, len(side), is_left)))
                nodes.append([LEAF, 0.0, (0, 0), counts])
        if waiting:
            note("J48 reached its limit of work, so its deepest branches were not grown further.")
        return Tree(*map(np.array, zip(*nodes, strict=True)))


def _training_value_below(columns: SortedColumns, feature: int, limit: float) -> float:
    column = columns.features.searchsorted(feature)
    values = columns.values[columns.offsets[column] : columns.offsets[column + 1]]
    return values[values.searchsorted(limit, "right") - 1]


def _x_log_x(weights: Floats) -> Floats:
    # Rounding can leave an empty class a weight just under 0.
    terms = np.maximum(weights, 1e-300)
    np.log2(terms, out=terms)
    terms *= weights
    return terms


def _best_split(
    columns: SortedColumns, class_weights: Floats, totals: Floats, min_leaf: float
) -> tuple[int, float] | None:
    """The feature and midpoint of best gain ratio among those of at least average gain."""
    if not len(columns.features):
        return None
    least = max(min_leaf, min(25, 0.1 * totals.sum() / len(totals)))
    found = [_best_cuts(block, class_weights, totals, least) for block in columns.in_blocks()]
    features, midpoints, gains, ratios = map(np.concatenate, zip(*found, strict=True))
    useful = gains > TIE
    if not useful.any():
        return None
    ratios[~useful | (gains < gains[useful].mean() - 0.001)] = 0
    best = (ratios >= ratios.max() * (1 - TIE)).argmax()
    return features[best], midpoints[best]


def _best_cuts(
    columns: SortedColumns, class_weights: Floats, totals: Floats, least: float
) -> tuple[Ints, Floats, Floats, Floats]:
    """For each column that can be cut: its feature, best midpoint, gain and gain ratio."""
    total = totals.sum()
    present = np.flatnonzero(totals)
    running = [columns.running_sums(class_weights[code], totals[code]) for code in present]
    weight = sum(running[1:], running[0])
    least -= TIE * total
    cuts = np.flatnonzero(columns.gaps() & (weight >= least) & (weight <= total - least))
    bounds = cuts.searchsorted(columns.offsets)
    used = np.flatnonzero(bounds[1:] > bounds[:-1])
    starts, choices = bounds[used], bounds[used + 1] - bounds[used]

    weight = weight.take(cuts)
    balance = _x_log_x(weight) + _x_log_x(total - weight)
    disorder = balance.copy()  # the two sides' entropies in bits, times their weights
    for code, sums in zip(present, running, strict=True):
        left = sums.take(cuts)
        disorder -= _x_log_x(left)
        disorder -= _x_log_x(totals[code] - left)
    lowest = np.minimum.reduceat(disorder, starts)
    tied = np.flatnonzero(disorder <= (lowest + TIE * total).repeat(choices))
    best = tied[tied.searchsorted(starts)]

    whole = total * np.log2(total)
    gains = whole - _x_log_x(totals).sum() - lowest - np.log2(choices)
    ratios = gains / (whole - balance[best])
    return columns.features[used], columns.midpoints(cuts[best]), gains / total, ratios
