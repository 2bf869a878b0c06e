"""Grouping a table's rows into bags, and giving each bag its label and group."""

from collections import Counter

import numpy as np

from mildm_core.dataset import counted, name_some, sounds_positive
from mildm_core.errors import DataError
from mildm_core.io import cells
from mildm_core.io.request import shown
from mildm_core.io.table import Categories, Column, Table
from mildm_core.io.values import check_readable, classes_of, holds_fractions, label_key, respelled
from mildm_core.numerics import Ints
from mildm_core.progress import note

_MOST_NUMERIC_CLASSES = 10


def note_bags(names: list[str], one: str, several: str) -> None:
    """Count and name some bags in a note, which goes on with the words for one or for several."""
    if names:
        what = one if len(names) == 1 else several
        note(f"{counted(len(names), 'bag')} {what}: {name_some(names)}.")


def _runs(codes: Ints) -> int:
    return int(np.count_nonzero(np.diff(codes))) + 1


def _names(table: Table, column: Column) -> Categories:
    """A column of names, in which Mol1 and mol1 are the same unless the file keeps them apart."""
    check_readable(table, column)
    exact = table.categories(column)
    if column.kind != "cells":
        return exact
    merged = respelled(table, column, cells.folded)
    if merged.distinct() == exact.distinct():
        return exact
    kept = set(merged.values)
    others = name_some([shown(name) for name in exact.values if name not in kept])
    apart = _runs(merged.codes) == _runs(exact.codes) == exact.distinct()
    note(
        f"In {column.name}, some names differ from others only in letter case: {others}. "
        + ("Their rows lie apart, so they are kept apart." if apart else "They count as the same.")
    )
    return exact if apart else merged


def group_rows(table: Table, column: Column) -> Categories:
    """Each row's bag. Bags are numbered in order of first appearance."""
    codes, names = _names(table, column)
    missing = codes < 0
    if missing.any():
        given = codes[~missing]
        # Merged cells are saved as a name followed by empty cells.
        if missing[0] or missing.sum() < len(given) / 2 or len(np.unique(given)) < len(given):
            raise table.error(
                missing.argmax(),
                f"{column.name} is empty, so the row belongs to no bag. Fill it in, or delete "
                "the row if it is a total or a remark.",
            )
        note(f"Rows with nothing in {column.name} are taken to belong to the bag above them.")
        codes = given[np.cumsum(~missing) - 1]
    used, first_rows = np.unique(codes, return_index=True)
    used = used[np.argsort(first_rows)]
    numbers = np.empty(len(names), dtype=np.intp)
    numbers[used] = np.arange(len(used))
    return Categories(numbers[codes], [names[code] for code in used])


def name_rows(table: Table, column: Column | None) -> Categories:
    """The bags of a table that has a row for each."""
    rows = np.arange(len(table))
    if column is None:
        return Categories(rows, [str(row + 1) for row in range(len(table))])
    given = table.categories(column).texts()
    ids = [f"bag {row}" if name is None else name for row, name in enumerate(given, 1)]
    unnamed = [ids[row] for row, name in enumerate(given) if name is None]
    note_bags(unnamed, "has no id and is named by position", "have no id and are named by position")
    if column.kind == "nominal":
        undeclared = list(column.codes)[column.declared :]
        note_bags(undeclared, "has an id that the header lacks", "have ids that the header lacks")
    if repeated := [name for name, count in Counter(ids).items() if count > 1]:
        note(f"Some bags have the same id and are kept as separate bags: {name_some(repeated)}.")
    return Categories(rows, ids)


def _per_bag(codes: Ints, bags: Categories) -> tuple[Ints, Ints]:
    """A code from each bag's rows, and the rows that disagree with it."""
    known = np.flatnonzero(codes >= 0)[::-1]
    chosen = np.full(len(bags.values), -1)
    chosen[bags.codes[known]] = codes[known]
    return chosen, np.flatnonzero((codes >= 0) & (codes != chosen[bags.codes]))


def bag_labels(
    table: Table, column: Column | None, bags: Categories, positive: str | None
) -> Categories:
    if column is None:
        return Categories(np.full(len(bags.values), -1), [])
    found = classes_of(table, column)
    if found.distinct() > _MOST_NUMERIC_CLASSES and holds_fractions(table, column):
        raise DataError(
            f"{column.name} holds measurements, not classes. Add a column of classes, such as "
            "active and inactive, or choose another column as the label."
        )
    labels, odd_rows = _per_bag(found.codes, bags)
    if not len(odd_rows):
        return Categories(labels, found.values)
    used = np.flatnonzero(found.counts())
    winners = [
        code
        for code in used
        if (
            label_key(found.values[code]) == label_key(positive)
            if positive
            else sounds_positive(found.values[code])
        )
    ]
    if len(used) != 2 or len(winners) != 1:
        row, owner = odd_rows[0], bags.codes[odd_rows[0]]
        remedy = ", or name the positive class if these are instance labels" * (len(used) == 2)
        raise table.error(
            row,
            f"bag {bags.values[owner]} is labelled both {shown(found.values[labels[owner]])} and "
            f"{shown(found.values[found.codes[row]])}. Give all its rows one label{remedy}.",
        )
    mixed = np.unique(bags.codes[odd_rows])
    labels[mixed] = winners[0]
    note(
        f"Labels differ within {counted(len(mixed), 'bag')} "
        f"({name_some([bags.values[bag] for bag in mixed])}), so they are read as instance "
        f"labels: a bag is {found.values[winners[0]]} if any of its rows is."
    )
    return Categories(labels, found.values)


def bag_groups(table: Table, column: Column, bags: Categories) -> tuple[str, ...]:
    found = table.categories(column)
    if column.kind == "cells":
        found = respelled(table, column, cells.folded)
    groups, odd_rows = _per_bag(found.codes, bags)
    if len(odd_rows):
        name = bags.values[bags.codes[odd_rows[0]]]
        raise table.error(
            odd_rows[0], f"bag {name} has more than one {column.name}. A bag must be in one group."
        )
    if (groups < 0).any():
        bag = int(groups.argmin())
        raise table.error(
            int(np.argmax(bags.codes == bag)),
            f"bag {bags.values[bag]} has no {column.name}. Give every bag its group.",
        )
    return tuple(found.values[code] for code in groups)
