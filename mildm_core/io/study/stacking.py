"""Putting the rows of many files in one table, with their columns matched by name."""

from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate

import numpy as np

from mildm_core.io.study.bag_files import Part
from mildm_core.io.tables import cells
from mildm_core.io.tables.matrices import with_room
from mildm_core.io.tables.table import Beside, Codes, Column, Table
from mildm_core.io.tables.values import numbers_of, words_among_numbers
from mildm_core.numerics import Floats, dense, runs_of_about
from mildm_core.progress import checkpoint, note
from mildm_core.support.parallel import parallel_map

_VALUES_AT_ONCE = 1 << 20


def stack(parts: list[Part], model: Part, without: set[str]) -> Table:
    """One table with the `model`'s order of columns, for which the parts are used up.

    A column that a file lacks is missing there, unless its key is among those to do `without`.
    """
    if len(parts) == 1 and model.table.room is not None:  # it was read as one
        return replace(model.table, where=_Places(parts))
    starts = [0, *accumulate(len(part.table) for part in parts)]
    columns, outside = _columns_of([model, *parts])
    columns = {key: column for key, column in columns.items() if key not in without}
    inner = [key for key in columns if key not in outside]
    where = _Places(parts)
    is_float32 = all(part.table.matrix.dtype == np.float32 for part in parts)
    matrix, room = with_room(starts[-1], len(inner), np.float32 if is_float32 else np.float64)
    beside = {key: np.full(starts[-1], np.nan) for key in columns if key in outside}
    changed = [_recoded(part, columns, start) for part, start in zip(parts, starts, strict=False)]

    def copy(numbers: slice) -> None:
        for number in reversed(range(numbers.start, numbers.stop)):
            table, rows = parts[number].table, slice(starts[number], starts[number + 1])
            own = dict(zip(parts[number].keys, table.columns, strict=True))
            if list(own)[: table.matrix.shape[1]] == inner:
                matrix[rows] = dense(table.matrix)
            else:
                places = [place for place, key in enumerate(inner) if key in own]
                matrix[rows] = np.nan
                matrix[rows, places] = table.block(slice(None), [own[inner[p]] for p in places])
            for key in beside.keys() & own.keys():
                beside[key][rows] = table.values(own[key])
            for key, values in changed[number].items():
                (beside[key] if key in beside else matrix[:, inner.index(key)])[rows] = values
            table.matrix, table.beside, changed[number] = np.empty((0, 0)), {}, {}

    # From the last, since memory goes back to the system in the reverse order of its taking.
    batches = runs_of_about([len(part.table) * len(inner) for part in parts], _VALUES_AT_ONCE)
    list(parallel_map(copy, batches[::-1]))
    return Table(
        [columns[key] for key in [*inner, *beside]],
        matrix,
        where,
        has_header=model.table.has_header,
        beside={columns[key]: Beside(values) for key, values in beside.items()},
        room=room,
    )


def _columns_of(parts: list[Part]) -> tuple[dict[str, Column], set[str]]:
    """The columns by their keys, in the order of the first file, and those to hold outside."""
    columns: dict[str, Column] = {}
    outside: set[str] = set()
    for part in parts:
        checkpoint()
        for key, column in zip(part.keys, part.table.columns, strict=True):
            if key not in columns:
                kind = "cells" if column.is_coded else column.kind
                columns[key] = replace(column, kind=kind, codes=Codes(), declared=0, faults={})
            elif not column.is_coded:  # in other files it is empty, or begins with a word
                columns[key].kind = column.kind
            columns[key].percent |= column.percent
        outside.update(part.keys[part.table.matrix.shape[1] :])
    return columns, outside


def _recoded(part: Part, columns: dict[str, Column], start: int) -> dict[str, Floats]:
    """A file's columns of text as the stack holds them. Its faults become the stack's."""
    changed, table = {}, part.table
    for key, own in zip(part.keys, table.columns, strict=True):
        if not (own.is_coded or own.faults) or key not in columns:
            continue
        column, faults = columns[key], own.faults
        if column.is_coded:
            texts = [cells.with_mark(text, table.decimal, ".") for text in own.codes]
            codes = np.array([*(column.codes[text] for text in texts), np.nan])
            changed[key] = codes[table.raw(own).codes]
        elif own.is_coded:
            own.kind = "cells"
            changed[key], faults = numbers_of(table, own), words_among_numbers(table, own)
        for text, rows in faults.items():
            column.faults.setdefault(text, []).extend(start + row for row in rows)
    return changed


class _Places:
    """Names a row's file, and its place there."""

    def __init__(self, parts: list[Part]) -> None:
        self._files = [(name, part.table.where) for part in parts for name in part.names]
        self._starts = [0, *accumulate(size for part in parts for size in part.sizes)]

    def __call__(self, row: int) -> str:
        file = bisect_right(self._starts, row) - 1
        name, where = self._files[file]
        return f"{name}, {where(row - self._starts[file]).lower()}"


def name_columns(table: Table, sizes: list[int]) -> tuple[Table, list[int]]:
    """Names for the columns of files that seem to have no header. Also gives the sizes then."""
    firsts = np.cumsum(sizes) - sizes
    rows = table.block(firsts, table.columns)
    # A first row that every file has is a header of numbers, such as wavelengths.
    is_header = len(sizes) > 2 and min(sizes) > 1 and (rows == rows[0]).all()
    if is_header and len(set(rows[0])) == len(table.columns):
        for column in table.columns:
            found = table.raw(column) if column.is_coded else None
            value = rows[0, table.position[column]]
            column.name = found.values[int(value)] if found else cells.number_text(value)
        note("Every file begins with the same row of numbers, which is taken as its header.")
        table, sizes = table.without_rows(firsts), [size - 1 for size in sizes]
    else:
        measured = [column for column in table.columns if not column.is_coded]
        for number, column in enumerate(measured, 1):
            column.name, column.is_unnamed = f"f{number}", True
    table.has_header = True
    return table, sizes
