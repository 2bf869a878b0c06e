"""Finding the bag and label columns. Where two readings are plausible, the user is asked."""

from collections.abc import Sequence

import numpy as np

from mildm_core.io import naming
from mildm_core.io.request import ChoiceNeeded
from mildm_core.io.screening import Profile, follows, outer_columns, same_partition
from mildm_core.io.table import Column, Table
from mildm_core.io.values import classes_of, holds_fractions
from mildm_core.numerics import Ints
from mildm_core.progress import note

_MOST_CLASSES = 20


def _only(table: Table, candidates: Sequence[Column], asked: str, option: str) -> Column:
    """The one candidate. Columns that say the same in other words count as one."""
    if len(candidates) == 1:
        return candidates[0]
    if candidates and option == "bag_column":
        first = table.categories(candidates[0]).codes
        if all(same_partition(first, table.categories(c).codes) for c in candidates[1:]):
            return candidates[0]
    raise ChoiceNeeded(asked, option, [column.name for column in candidates])


def _hinted(columns: Sequence[Column], *hints: str) -> list[Column]:
    return [column for column in columns if naming.hint(column.name) in hints]


def _is_contiguous(table: Table, column: Column) -> bool:
    found = table.categories(column)
    codes = found.codes[found.codes >= 0]
    return np.count_nonzero(np.diff(codes)) + 1 == found.distinct()


def guess_bag(table: Table, free: list[Column], label: Column | None) -> Column:
    """The column that says which bag a row belongs to."""
    asked = "Which column says what bag each row belongs to?"
    if named := _hinted(free, "bag"):
        return _only(table, named, asked, "bag_column")
    edges = outer_columns(table.columns)
    possible = [
        column
        for column in free
        if (column.is_coded or column in edges or naming.hint(column.name) in naming.ID_HINTS)
        and naming.hint(column.name) in (*naming.ID_HINTS, "")
        and not holds_fractions(table, column)
        and table.categories(column).distinct()
    ]
    distinct = {column: table.categories(column).distinct() for column in possible}
    repeating = [column for column in possible if distinct[column] < len(table)]
    named = _hinted(repeating, *naming.ID_HINTS)
    labels = [label] if label else _hinted(free, "bag label", "label")
    labels = labels or [
        column
        for column in free
        if (column in distinct or naming.hint(column.name) == "outcome")
        and 2 <= table.categories(column).distinct() <= _MOST_CLASSES
    ]

    def has_one_label(column: Column) -> bool:
        owners = table.categories(column).codes
        others = (other for other in labels if other is not column)
        return any(
            follows(classes_of(table, other, quietly=True).codes, owners) for other in others
        )

    if named:
        # Patients may each have several biopsies, in a column whose name tells nothing.
        finest = max(distinct[column] for column in named)
        rivals = [
            column
            for column in repeating
            if finest < distinct[column] <= len(table) / 2
            and column not in named
            and _is_contiguous(table, column)
        ]
        return _only(table, named + rivals, asked, "bag_column")
    varied = [column for column in repeating if distinct[column] > 2] or repeating
    pure = [column for column in varied if has_one_label(column)]
    likely = pure or [column for column in varied if _is_contiguous(table, column)]
    if not likely or _hinted(possible, "thing"):
        names = [column.name for column in _hinted(free, *naming.ID_HINTS) + varied]
        raise ChoiceNeeded(asked, "bag_column", names)
    column = _only(table, likely, asked, "bag_column")
    note(f"The bags are taken from {column.name}, judging by its values.")
    return column


def bag_to_predict(table: Table, free: list[Column], hint: Column | None) -> Column | None:
    """The bag column of a file whose features are known, where a bag may well have one row."""
    named = [hint] * bool(hint) + _hinted(free, *naming.ID_HINTS)
    repeating = [c for c in named if c and table.categories(c).distinct() < len(table)]
    if repeating:
        return hint if hint in repeating else None
    others = _hinted(free, "")
    if any(c.is_coded and 2 < table.categories(c).distinct() < len(table) for c in others):
        return None
    return named[0] if named else others[0] if len(others) == 1 else None


def guess_id(table: Table, free: list[Column]) -> Column | None:
    """The column that names the bags, in a table with a row for each bag."""
    if named := _hinted(free, "bag") or _hinted(free, "id") + _hinted(free, "thing"):
        return max(named, key=lambda column: table.categories(column).distinct())
    texts = [column for column in free if column.is_coded]
    for column in _hinted(texts, "", "instance"):
        distinct = table.categories(column).distinct()
        is_first_of_several = len(texts) > 1 and column is table.columns[0]
        if distinct > max(len(table) / 2, 0 if is_first_of_several else 2):
            return column
    return None


def guess_label(table: Table, free: list[Column], owners: Ints, named_only: bool) -> Column | None:
    """The column of labels, given each row's bag. `named_only` is for files to be predicted."""
    asked = "Which column holds the labels?"
    declared = [column for column in free if column.is_output]
    named = declared or _hinted(free, "bag label") or _hinted(free, "label")
    if named_only:
        return named[0] if len(named) == 1 else None
    if named and (declared or _hinted(named, "bag label")):
        return _only(table, named, asked, "label_column")

    def is_per_bag(column: Column) -> bool:
        return follows(classes_of(table, column, quietly=True).codes, owners)

    def has_few_values(column: Column, most: float = _MOST_CLASSES) -> bool:
        least = 1 if column.declared > 1 or naming.hint(column.name) else 2
        is_whole = not holds_fractions(table, column)
        return is_whole and least <= classes_of(table, column, quietly=True).distinct() <= most

    outcomes = [column for column in _hinted(free, "outcome") if has_few_values(column)]
    steady = [column for column in outcomes if is_per_bag(column)]
    if len(named) > 1:
        # Of a bag label and an instance label, the first is the one to learn.
        named = [column for column in named if is_per_bag(column)] or named

    def with_rivals(chosen: list[Column], rivals: list[Column]) -> Column:
        first = classes_of(table, chosen[0], quietly=True).codes
        rivals = [c for c in rivals if not same_partition(first, classes_of(table, c, True).codes)]
        return _only(table, chosen + rivals, asked, "label_column")

    if named:
        return with_rivals(named, steady)
    unnamed = _hinted(free, "")
    profile, edges = Profile(table, unnamed, owners), outer_columns(table.columns)
    n_bags = owners.max(initial=0) + 1
    most = min(_MOST_CLASSES, max(2, n_bags / 2))
    likely = [
        column
        for column in unnamed
        if (column.is_coded or column in profile.per_bag)
        and (column.is_coded or column in edges or column in profile.two_valued)
        and has_few_values(column, max(most, column.declared))
        and is_per_bag(column)
    ]
    if steady:
        # A status may be a remark on the measurement, beside a label called toxic.
        return with_rivals(steady, [c for c in likely if n_bags > 4 and has_few_values(c, 2)])
    varying = _hinted(free, "instance label") or [c for c in outcomes if has_few_values(c, 2)]
    if not likely and not varying:
        return None
    column = _only(table, likely or varying, asked, "label_column")
    if likely:
        note(f"The labels are taken from {column.name}, judging by its values.")
    return column
