"""Finding the columns that must not become features: names, row numbers and copies of the label."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from mildm_core.io import limits, naming
from mildm_core.io.table import Column, Table
from mildm_core.io.values import (
    classes_of,
    holds_fractions,
    is_dates,
    is_empty,
    is_numeric,
    numbers_of,
)
from mildm_core.numerics import Floats, Ints, blocks, dense, is_sparse
from mildm_core.progress import checkpoint

# With fewer rows or bags than these, a real feature could show the pattern by chance.
_ROWS_TO_JUDGE = 8
_BAGS_TO_JUDGE = 10
_MOST_CATEGORIES = 1000

EMPTY = "it is empty"
ROW_NUMBERS = "it holds row numbers"


def outer_columns(columns: Sequence[Column]) -> set[Column]:
    """The first and last few columns, where people put whatever is not a feature."""
    return {*columns[:4], *columns[-2:]}


def worth_a_look(table: Table, columns: list[Column]) -> list[Column]:
    """In a sparse table, making each of thousands of columns dense would take too long."""
    if not is_sparse(table.matrix):
        return columns
    edges = outer_columns(table.columns)
    return [c for c in columns if c in edges or c.kind == "string" or naming.hint(c.name)]


def follows(codes: Ints, owners: Ints) -> bool:
    """Whether rows with the same owner have the same code, not counting missing ones."""
    known = (codes >= 0) & (owners >= 0)
    codes, owners = codes[known], owners[known]
    one_each = np.empty(owners.max(initial=0) + 1, dtype=codes.dtype)
    one_each[owners] = codes
    return bool((one_each[owners] == codes).all())


def same_partition(first: Ints, second: Ints) -> bool:
    return follows(first, second) and follows(second, first)


class Profile:
    """Which numeric columns are whole, two-valued or constant within bags, found in one pass."""

    def __init__(self, table: Table, columns: list[Column], owners: Ints) -> None:
        columns = [c for c in worth_a_look(table, columns) if c.kind == "numeric"]
        positions = np.array([table.position[column] for column in columns], dtype=np.intp)
        member = np.zeros(owners.max(initial=0) + 1, dtype=np.intp)
        member[owners] = np.arange(len(owners))
        whole, per_bag, two_valued = np.ones((3, len(columns)), dtype=bool)
        low, high = np.full((2, len(columns)), np.nan)
        for part in blocks(len(table), limits.BLOCK // 8 // max(1, len(columns))):
            checkpoint()
            live = np.flatnonzero(whole | per_bag | two_valued)
            if not len(live) or not len(table):
                break
            block = dense(table.matrix[part][:, positions[live]])
            peers = dense(table.matrix[member[owners[part]]][:, positions[live]])
            whole[live] &= ~(block > np.floor(block)).any(axis=0)
            per_bag[live] &= ~((block < peers) | (block > peers)).any(axis=0)
            block = np.vstack([block, low[live], high[live]])
            low[live], high[live] = np.fmin.reduce(block), np.fmax.reduce(block)
            two_valued[live] &= ~((block > low[live]) & (block < high[live])).any(axis=0)

        def chosen(mask: np.ndarray) -> set[Column]:
            return {columns[position] for position in np.flatnonzero(mask)}

        sizes = np.bincount(owners, minlength=1)
        with np.errstate(invalid="ignore", over="ignore"):  # infinities are refused later
            span = high - low + 1
        counts_in_bag = (low >= 0) & (low <= 1) & (span == sizes.max())
        self.per_bag = chosen(per_bag & (low < high))
        self.two_valued = chosen(two_valued & (low < high))
        self.may_count = chosen(whole & (counts_in_bag | (span >= len(table))))


class Screen:
    """Gives the reason to leave a column out, given each row's bag and each bag's class."""

    def __init__(self, table: Table, columns: list[Column], owners: Ints, classes: Ints) -> None:
        self.table, self.owners, self.classes = table, owners, classes
        self.sizes = np.bincount(owners, minlength=len(classes))
        self.judged = (classes >= 0) & (self.sizes > 0)
        self.profile = Profile(table, columns, owners)
        self.per_bag: list[Column] = []
        """The columns found to describe a bag rather than an instance."""

    def reason(self, column: Column) -> str:
        table, hint, profile = self.table, naming.hint(column.name), self.profile
        if is_empty(table, column):
            return EMPTY
        if column.doubt:
            return column.doubt
        if hint == "id" or (hint not in ("", "outcome") and not holds_fractions(table, column)):
            is_label = hint in naming.LABEL_HINTS
            return "it holds labels" if is_label else "it holds names or row numbers"
        if is_dates(table, column):
            return "it holds dates"
        if not is_numeric(table, column):
            return self._reason_for_text(column) if column.is_coded else ""
        suspects = (profile.per_bag, profile.two_valued, profile.may_count)
        if column.kind == "cells" or any(column in kind for kind in suspects):
            return self._reason_for_numbers(column, numbers_of(table, column))
        return ""

    def other_labels(self, label: Column) -> list[Column]:
        """The columns with a class for each bag that stand beside the label or sound like one."""
        if len(self.sizes) < _BAGS_TO_JUDGE / 2:
            return []
        columns, position = self.table.columns, self.table.position[label]
        per_bag = {c for c in self.per_bag if classes_of(self.table, c, True).distinct() == 2}
        found = [column for column in self.per_bag if naming.hint(column.name) == "outcome"]
        for side in (columns[position + 1 :], columns[:position][::-1]):
            found += takewhile(per_bag.__contains__, side)
        return list(dict.fromkeys(found))

    def _reason_for_text(self, column: Column) -> str:
        found = classes_of(self.table, column, quietly=True)
        distinct, rows = found.distinct(), np.count_nonzero(found.codes >= 0)
        if distinct == 1 and column.kind == "cells":
            return "it has the same text in every row"
        if distinct > _MOST_CATEGORIES or distinct >= max(_ROWS_TO_JUDGE, rows / 2):
            return "it holds names"
        if column.kind == "cells" and distinct == len(self.table) > 2:
            return "it holds names"
        if self._gives_answer(found.codes):
            return "it gives the label away"
        if self._is_per_bag(found.codes):
            if distinct >= max(_BAGS_TO_JUDGE / 2, len(self.sizes) / 2):
                return "it holds names"
            self.per_bag.append(column)
        return ""

    def _reason_for_numbers(self, column: Column, numbers: Floats) -> str:
        values, codes = np.unique(numbers, return_inverse=True)
        values, codes = values[~np.isnan(values)], np.where(np.isnan(numbers), -1, codes)
        checkpoint()
        is_whole = len(values) > 0 and ((values == np.floor(values)) & (abs(values) < 2**53)).all()
        if is_whole and self._counts_rows(numbers, values):
            return ROW_NUMBERS
        if self._gives_answer(codes):
            return "it gives the label away"
        if self._is_per_bag(codes):
            is_series = is_whole and (np.diff(values) == 1).all()
            if is_series and len(values) == len(self.sizes) >= _BAGS_TO_JUDGE / 2:
                return "it numbers the bags"
            if self._splits_classes(numbers):
                return "it is the same throughout each bag and gives the label away"
            self.per_bag.append(column)
        return ""

    def _is_per_bag(self, codes: Ints) -> bool:
        has_larger_bags = len(self.owners) >= 1.5 * len(self.sizes)
        return has_larger_bags and codes.max() > 0 and follows(codes, self.owners)

    def _counts_rows(self, numbers: Floats, values: Floats) -> bool:
        """Whether whole numbers count the rows of the file, or those of each bag."""
        rows = len(numbers)
        if rows < _ROWS_TO_JUDGE:
            return False
        if len(values) == rows:
            rises = rows >= 3 * _ROWS_TO_JUDGE and (np.diff(numbers) > 0).all()
            return bool(rises or values[-1] - values[0] == rows - 1)
        if values[0] not in (0, 1) or not 1 < len(values) == self.sizes.max():
            return False
        checkpoint()
        places = np.nan_to_num(numbers - values[0], nan=rows)
        if (places >= self.sizes[self.owners]).any():
            return False
        starts = np.cumsum(self.sizes) - self.sizes
        return bool(np.bincount(starts[self.owners] + places.astype(np.intp)).max() == 1)

    def _gives_answer(self, codes: Ints) -> bool:
        """Whether a column is the label in other words, or a label for each instance."""
        classes = self.classes[self.judged]
        names = np.unique(classes)
        if len(classes) < _BAGS_TO_JUDGE or len(names) < 2:
            return False
        used = np.flatnonzero(np.bincount(codes + 1)[1:])
        if len(used) != len(names):
            return False
        if len(names) > 2:
            return same_partition(codes, self.classes[self.owners])
        for code in used:
            has = np.bincount(self.owners, codes == code, len(self.sizes))[self.judged] > 0
            if any((has == (classes == name)).all() for name in names):
                return True
        return False

    def _splits_classes(self, numbers: Floats) -> bool:
        """Whether the label is a threshold on this column, as activity often is on potency."""
        classes = np.where(np.isnan(numbers), -1, self.classes[self.owners])
        names = np.unique(classes[classes >= 0])
        if len(names) != 2 or np.bincount(self.classes[self.judged])[names].min() < _BAGS_TO_JUDGE:
            return False
        first, second = (numbers[classes == name] for name in names)
        return bool(first.max() < second.min() or second.max() < first.min())
