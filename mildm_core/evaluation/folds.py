"""Splitting bags into training and test sets, as Weka does from the same seed."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mildm_core.numerics import TIE, Floats, Ints

_MOST_BANDS = 10


class Split(NamedTuple):
    """Positions of bags. The training order matters only to ties between nearest neighbours."""

    train: Ints
    test: Ints


class _JavaRandom:
    """java.util.Random, as the Java specification defines it."""

    _MULTIPLIER = 0x5DEECE66D
    _MASK = 2**48 - 1

    def __init__(self, seed: int) -> None:
        self._state = (seed ^ self._MULTIPLIER) & self._MASK

    def shuffled(self, items: Sequence[int]) -> list[int]:
        """Swap each position, last to first, with `nextInt(position + 1)`."""
        order, state = list(items), self._state
        multiplier, mask = self._MULTIPLIER, self._MASK
        for bound in range(len(order), 1, -1):
            while True:
                state = (state * multiplier + 11) & mask
                bits = state >> 17
                other = bits % bound if bound & (bound - 1) else (bound * bits) >> 31
                # Java draws again from the uneven top of the range.
                if bits - bits % bound + bound <= 2**31:
                    break
            order[bound - 1], order[other] = order[other], order[bound - 1]
        self._state = state
        return order


def _by_class(order: list[int], labels: Sequence[Any]) -> list[int]:
    """Bring each class together by swaps, in order of first appearance. This is not stable."""
    settled = 0
    while settled < len(order):
        label = labels[order[settled]]
        for position in range(settled, len(order)):
            if labels[order[position]] == label:
                order[settled], order[position] = order[position], order[settled]
                settled += 1
    return order


def stratified_splits(labels: Sequence[Any], folds: int, seed: int) -> list[Split]:
    """Weka's stratified cross-validation."""
    random = _JavaRandom(seed)
    order = _by_class(random.shuffled(range(len(labels))), list(labels))
    tests = [order[fold::folds] for fold in range(folds)]
    splits = []
    for fold, test in enumerate(tests):
        train = [position for other in tests[:fold] + tests[fold + 1 :] for position in other]
        splits.append(Split(np.array(random.shuffled(train)), np.array(test)))
    return splits


def _holding_out(order: Ints, held: np.ndarray) -> Split:
    return Split(order[~held[order]], order[held[order]])


def _value_ranks(values: np.ndarray, order: Ints) -> Ints:
    """Each bag's rank by its value. `order` decides between equal ones."""
    ranks = np.empty(len(values), dtype=np.intp)
    ranks[order[np.argsort(values[order], kind="stable")]] = np.arange(len(values))
    return ranks


def value_splits(values: Floats, folds: int, seed: int) -> list[Split]:
    """Cross-validation in which each run of neighbouring values is dealt out, one to a fold."""
    order = np.array(_JavaRandom(seed).shuffled(range(len(values))))
    runs = _value_ranks(values, order) // folds
    fold_of = _value_ranks(runs, np.array(_JavaRandom(~seed).shuffled(order.tolist()))) % folds
    return [_holding_out(order, fold_of == fold) for fold in range(folds)]


def value_bands(values: Floats, tested: float) -> Ints:
    """Equally full bands of the values, which stand in for classes when bags are split.

    There are few enough for each to have two of the `tested` bags or groups.
    """
    count = int(np.clip(tested // 2, 1, _MOST_BANDS))
    return _value_ranks(values, np.arange(len(values))) * count // len(values)


def holdout_split(labels: Ints, share: float, seed: int) -> Split:
    """Test on `share` of each class, leaving at least one of its bags on either side."""
    order = np.array(_JavaRandom(seed).shuffled(range(len(labels))))
    held = np.zeros(len(labels), dtype=bool)
    seen = 0
    for label in np.unique(labels):
        members = order[labels[order] == label]
        # Rounding the running total keeps the whole as near to `share` as each class.
        seen += len(members)
        count = min(max(1, round(share * seen) - int(held.sum())), len(members) - 1)
        held[members[len(members) - count :]] = True
    return _holding_out(order, held)


def _class_shares(labels: Ints, groups: Ints) -> Floats:
    """The share of each class (columns) that each group (rows) holds."""
    shares = np.zeros((groups.max() + 1, labels.max() + 1))
    np.add.at(shares, (groups, labels), 1 / np.bincount(labels)[labels])
    return shares


def group_splits(labels: Ints, groups: Ints, folds: int, seed: int) -> list[Split]:
    """Cross-validation that keeps each group on one side, with classes as even as that allows."""
    order = np.array(_JavaRandom(seed).shuffled(range(len(labels))))
    shares = _class_shares(labels, groups)
    # Largest groups first, each to the fold that has least of its classes. scikit-learn's
    # StratifiedGroupKFold can leave a fold empty, and its shuffle differs between versions.
    shuffled = np.array(_JavaRandom(seed).shuffled(range(len(shares))))
    held = np.zeros((folds, shares.shape[1]))
    fold_of = np.empty(len(shares), dtype=np.intp)
    for group in shuffled[np.argsort(-np.bincount(groups)[shuffled], kind="stable")]:
        fold_of[group] = np.lexsort((held.sum(axis=1), held @ shares[group]))[0]
        held[fold_of[group]] += shares[group]
    return [_holding_out(order, fold_of[groups] == fold) for fold in range(folds)]


def group_holdout_split(labels: Ints, groups: Ints, share: float, seed: int) -> Split:
    """Test on whole groups that hold about `share` of each class, and never all of one."""
    order = np.array(_JavaRandom(seed).shuffled(range(len(labels))))
    shares = _class_shares(labels, groups)
    held, chosen = np.zeros(shares.shape[1]), np.zeros(len(shares), dtype=bool)
    for group in _JavaRandom(seed).shuffled(range(len(shares))):
        more = held + shares[group]
        nearer = np.square(more - share).sum() < np.square(held - share).sum() - TIE
        brings_a_class = shares[group, held == 0].any()
        if (nearer or brings_a_class) and more.max() < 1 - TIE:
            held, chosen[group] = more, True
    # If no group can be spared, the caller's check of the training classes says so.
    return _holding_out(order, chosen[groups] if chosen.any() else groups == 0)


def leave_one_out_splits(groups: Ints) -> list[Split]:
    """Test on each group in turn."""
    order = np.arange(len(groups))
    return [_holding_out(order, groups == group) for group in range(groups.max() + 1)]
