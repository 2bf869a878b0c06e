"""Finding the columns that describe a whole bag, and so have one value in each."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mildm_core.io import limits
from mildm_core.io.roles.partitions import count_distinct, per_owner
from mildm_core.io.tables import naming
from mildm_core.io.tables.table import Column, Table, outer_columns
from mildm_core.io.tables.values import classes_of, is_dates, is_numeric, numbers_of
from mildm_core.numerics import Floats, Ints, blocks, is_sparse
from mildm_core.progress import checkpoint

_SAMPLED_ROWS = 600
_BAGS_GLANCED_AT = 12

_BAGS_FOR_A_SLIP = 15
"""A column still describes whole bags if one bag in so many has a cell that differs."""


@dataclass(frozen=True, eq=False)
class Trait:
    """A column with one value for each bag.

    Attributes
    ----------
    codes : each bag's value, as its place among the values in order, or -1.
    numbers : those values, if they are numbers.
    """

    column: Column
    codes: Ints
    numbers: Floats | None
    is_date: bool = False

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def hint(self) -> naming.Hint:
        return naming.hint(self.column.name)

    @property
    def distinct(self) -> int:
        return count_distinct(self.codes)

    @property
    def is_whole(self) -> bool:
        return self.numbers is not None and bool((self.numbers == np.floor(self.numbers)).all())

    @property
    def is_consecutive(self) -> bool:
        return self.is_whole and bool((np.diff(np.asarray(self.numbers)) == 1).all())

    @property
    def is_unique(self) -> bool:
        return self.distinct == np.count_nonzero(self.codes >= 0)


def worth_a_look(table: Table, columns: list[Column]) -> list[Column]:
    """In a sparse table, making each of thousands of columns dense would take too long."""
    if not is_sparse(table.matrix):
        return columns
    edges = outer_columns(table.columns)
    return [
        c
        for c in columns
        if c in edges or c.kind == "string" or c.doubt or c.is_joined or naming.hint(c.name)
    ]


def sample_of(table: Table, columns: list[Column]) -> Floats:
    """Some rows of these columns, from all over the table, to pick those worth a full look."""
    count = max(20, min(_SAMPLED_ROWS, limits.BLOCK // max(1, len(columns))))
    rows = _sampled_rows(len(table), count)
    return table.block(rows, columns)


@lru_cache(maxsize=8)
def _sampled_rows(n_rows: int, count: int) -> Ints:
    if n_rows <= count:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, count, replace=False))


def coded_values(table: Table, column: Column) -> tuple[Ints, Floats | None]:
    """Each row's code and, for a column of numbers, the numbers that the codes stand for."""
    if column.is_coded and not is_numeric(table, column):
        return classes_of(table, column, quietly=True).codes, None
    values = numbers_of(table, column)
    starts = np.flatnonzero(np.diff(values, prepend=np.nan) != 0) if column.is_coded else None
    # Equal values come in long runs if they are a sheet's, and sorting one of each is enough.
    numbers, codes = np.unique(values if starts is None else values[starts], return_inverse=True)
    if starts is not None:
        codes = np.repeat(codes, np.diff(starts, append=len(values)))
    return np.where(np.isnan(values), -1, codes), numbers[~np.isnan(numbers)]


def find_traits(table: Table, columns: list[Column], owners: Ints, n_bags: int) -> list[Trait]:
    """Of these columns, those with one value in each bag, but not the same one in all."""
    columns = [column for column in worth_a_look(table, columns) if column.kind != "relational"]
    plain = [column for column in columns if not column.is_coded]
    varying = set(plain) - set(_steady_columns(table, plain, owners))
    traits = []
    for column in columns:
        if column in varying or not len(table):
            continue
        codes, numbers = coded_values(table, column)
        by_bag, odd_rows = per_owner(codes, owners, n_bags)
        if len(odd_rows) and not _are_slips(by_bag, owners, odd_rows):
            continue
        if by_bag.min() < by_bag.max():
            is_date = column.kind == "date" or is_dates(table, column)
            traits.append(Trait(column, by_bag, numbers, is_date))
    return traits


def _are_slips(by_bag: Ints, owners: Ints, odd_rows: Ints) -> bool:
    """Whether the few bags with two values are mistakes, among many that each keep to one."""
    mixed = np.unique(owners[odd_rows])
    is_pure = (np.bincount(owners, minlength=len(by_bag)) > 1) & (by_bag >= 0)
    if len(mixed) * _BAGS_FOR_A_SLIP > np.count_nonzero(is_pure):
        return False
    is_pure[mixed] = False
    # A mark on a few instances also leaves most bags with one value, but the same one.
    counts = np.bincount(by_bag[is_pure])
    return bool(counts.sum() - counts.max() >= 4 * len(mixed))


def _may_vary(table: Table) -> np.ndarray:
    """False for the columns with one value throughout, which no number of rows would rule out."""
    if is_sparse(table.matrix):
        return np.ones(len(table.columns), dtype=bool)
    low, high, has_missing = table.ends()
    return (low != high) | has_missing


def _steady_columns(table: Table, columns: list[Column], owners: Ints) -> list[Column]:
    """The numeric columns that may be traits. Most others are ruled out by their first rows."""
    if not columns:
        return []
    positions, sizes = table.positions(columns), np.bincount(owners)
    member = np.zeros(len(sizes), dtype=np.intp)
    member[owners] = np.arange(len(owners))
    # A slip in the row that the others are compared with makes its whole bag differ.
    most_odd = min(int(np.count_nonzero(sizes > 1)) // _BAGS_FOR_A_SLIP, 5) * sizes.max(initial=0)
    live = np.flatnonzero(_may_vary(table)[positions])
    # Measurements differ within nearly every bag, which its first row and its last show at once.
    first = np.zeros(len(sizes), dtype=np.intp)
    first[owners[::-1]] = np.arange(len(owners))[::-1]
    several = np.flatnonzero(sizes > 1)[:_BAGS_GLANCED_AT]
    if len(several) == _BAGS_GLANCED_AT:
        tops, bottoms = (table.block(rows[several], columns) for rows in (first, member))
        live = live[((tops < bottoms) | (tops > bottoms))[:, live].sum(axis=0) < len(several)]
    odd, unlike_first = np.zeros((2, len(columns)), dtype=np.intp)
    for part in blocks(len(table), limits.BLOCK // 16 // max(1, len(columns))):
        checkpoint()
        if not len(live) or not len(table):
            break
        chosen = [columns[position] for position in live]
        block, peers = table.block(part, chosen), table.block(member[owners[part]], chosen)
        unlike_first[live] += (block != table.block(slice(1), chosen)).sum(axis=0)
        odd[live] += ((block < peers) | (block > peers)).sum(axis=0)
        live = live[odd[live] <= most_odd]
    return [columns[position] for position in live if unlike_first[position] > 2 * odd[position]]
