"""How a column divides rows or bags. Codes count from 0, and -1 stands for no value."""

import numpy as np

from mildm_core.numerics import Ints

_RARE_LUCK = 1e-3


def count_distinct(codes: Ints) -> int:
    return int(np.count_nonzero(np.bincount(codes + 1)[1:]))


def follows(codes: Ints, owners: Ints) -> bool:
    """Whether rows with the same owner have the same code, not counting missing ones."""
    known = (codes >= 0) & (owners >= 0)
    codes, owners = codes[known], owners[known]
    one_each = np.empty(owners.max(initial=0) + 1, dtype=codes.dtype)
    one_each[owners] = codes
    return bool((one_each[owners] == codes).all())


def follows_beyond_luck(codes: Ints, owners: Ints) -> bool:
    """`follows`, where so many rows share an owner that it can be no coincidence."""
    known = (codes >= 0) & (owners >= 0)
    if not known.any() or not follows(codes, owners):
        return False
    repeats = np.count_nonzero(known) - count_distinct(owners[known])
    return bool(_chance_of_agreeing(codes[known]) ** repeats < _RARE_LUCK)


def same_partition(first: Ints, second: Ints) -> bool:
    return follows(first, second) and follows(second, first)


def runs_of(codes: Ints) -> Ints:
    """Each row's run of equal codes, from 0."""
    return np.cumsum(np.diff(codes, prepend=codes[:1]) != 0)


def is_contiguous(codes: Ints) -> bool:
    """Whether the rows of each code lie together."""
    codes = codes[codes >= 0]
    return bool(len(codes)) and runs_of(codes)[-1] + 1 == count_distinct(codes)


def is_clustered(codes: Ints) -> bool:
    """Whether equal codes follow each other far more often than in a random order."""
    codes = codes[codes >= 0]
    if len(codes) < 2:
        return False
    return bool(runs_of(codes)[-1] <= 0.7 * len(codes) * (1 - _chance_of_agreeing(codes)))


def _chance_of_agreeing(codes: Ints) -> float:
    return float(np.square(np.bincount(codes) / len(codes)).sum())


def per_owner(codes: Ints, owners: Ints, count: int) -> tuple[Ints, Ints]:
    """The first code of each owner's rows, and the rows that disagree with it."""
    known = np.flatnonzero(codes >= 0)[::-1]
    chosen = np.full(count, -1)
    chosen[owners[known]] = codes[known]
    return chosen, np.flatnonzero((codes >= 0) & (codes != chosen[owners]))
