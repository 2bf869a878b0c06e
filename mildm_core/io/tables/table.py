"""What every reader produces: columns whose roles are not yet known."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from mildm_core.bags import LARGEST_VALUE
from mildm_core.io import limits
from mildm_core.io.questions import Question
from mildm_core.io.tables import cells
from mildm_core.numerics import Floats, Ints, Matrix, blocks, dense, is_sparse, stack_rows
from mildm_core.progress import checkpoint
from mildm_core.support.errors import DataError
from mildm_core.support.wording import name_some

Kind = Literal["numeric", "date", "nominal", "string", "relational", "cells"]
"""The types of ARFF, and "cells" for spreadsheet text, which is yet to be tidied or parsed."""


class Codes(dict[str, int]):
    """Numbers each text in order of first appearance."""

    def __missing__(self, text: str) -> int:
        self[text] = code = len(self)
        return code


@dataclass(eq=False)
class Column:
    """One column of a table.

    Attributes
    ----------
    codes : for a column of text, the number that stands for each text in the table's matrix.
    declared : how many of those texts the file's header lists.
    faults : the cells that could not be read as numbers: each text, and its rows. They matter
        only if the column is used.
    percent : its numbers are written with percent signs.
    is_feature : the file says that the column is a feature, whatever it looks like.
    is_measured : the format says that it is no id, label or group.
    is_unnamed : the file gives it no name, so it is called f1, f2, ... by its place.
    is_joined : it comes from a sheet of labels, or from the names of subfolders.
    doubt : why the format suggests that it is no feature.
    is_output : the file says that the column is a label.
    is_settled, group_of, positive : what a file that we wrote says: its ids or classes are as
        written; it holds the groups, from the column of this name; its positive class.
    """

    name: str
    kind: Kind = "numeric"
    codes: Codes = field(default_factory=Codes)
    declared: int = 0
    date_format: str = ""
    inner: list[Column] = field(default_factory=list)
    faults: dict[str, list[int]] = field(default_factory=dict)
    percent: bool = False
    is_measured: bool = False
    is_unnamed: bool = False
    is_joined: bool = False
    is_feature: bool = False
    is_output: bool = False
    doubt: str = ""
    is_settled: bool = False
    group_of: str = ""
    positive: str | None = None

    @property
    def is_coded(self) -> bool:
        return self.kind in ("nominal", "string", "cells")


class Categories(NamedTuple):
    """A column as text: each row's position in `values`, or -1 where it has none."""

    codes: Ints
    values: list[str]

    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.values) + 1)[1:]

    def distinct(self) -> int:
        return int(np.count_nonzero(self.counts()))

    def texts(self) -> list[str | None]:
        values = [*self.values, None]
        return [values[code] for code in self.codes.tolist()]

    def renamed(self, names: Sequence[str | None]) -> Categories:
        """Give each value a new name. Equal names merge, and None makes a value missing."""
        merged = Codes()
        mapping = [-1 if name is None else merged[name] for name in names]
        return Categories(np.array([*mapping, -1])[self.codes], list(merged))


class Beside(NamedTuple):
    """A column that is held outside a table's matrix, so that the matrix need not be copied for it.

    With `rows`, each row of the table has the value at that position, as the cells of one patient
    have the patient's.
    """

    values: Floats
    rows: Ints | None = None

    def at(self, rows: Any) -> Floats:
        return self.values[rows if self.rows is None else self.rows[rows]]


@dataclass(eq=False)
class Table:
    """Rows of numbers, in which text is held as its column's code and a missing value as NaN.

    The matrix is float64, or float32 if the file is. It holds the first columns, and `beside` any
    others.
    """

    columns: list[Column]
    matrix: Matrix
    where: Callable[[int], str]
    """Names a row's place in the file, such as "Line 12"."""
    weights: Floats | None = None
    has_header: bool = True
    decimal: str = "."
    beside: dict[Column, Beside] = field(default_factory=dict)
    _categories: dict[Column, Categories] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.position = {column: position for position, column in enumerate(self.columns)}

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    def add(self, column: Column, values: Floats, rows: Ints | None = None) -> None:
        """Put a column at the end. `values` and `rows` are those of `Beside`."""
        self.position[column] = len(self.columns)
        self.columns = [*self.columns, column]
        self.beside[column] = Beside(np.asarray(values, dtype=np.float64), rows)

    def values(self, column: Column) -> Floats:
        checkpoint()
        if column in self.beside:
            return self.beside[column].at(slice(None)).copy()
        position = self.position[column]
        return dense(self.matrix[:, position : position + 1]).astype(np.float64).ravel()

    def positions(self, columns: Sequence[Column]) -> Ints:
        return np.array([self.position[column] for column in columns], dtype=np.intp)

    def set_values(self, column: Column, values: Floats) -> None:
        self.matrix = with_column(self.matrix, self.position[column], values)
        self._categories.pop(column, None)

    def raw(self, column: Column) -> Categories:
        """Any column as text, spelled as in the file as far as that is known."""
        values = self.values(column)
        if column.is_coded:
            return Categories(np.nan_to_num(values, nan=-1).astype(np.intp), list(column.codes))
        numbers, codes = np.unique(values, return_inverse=True)
        texts = list(map(cells.number_text, numbers[~np.isnan(numbers)]))
        return Categories(np.where(np.isnan(values), -1, codes), texts)

    def categories(self, column: Column) -> Categories:
        """Any column as tidy text."""
        if column not in self._categories:
            found = self.raw(column)
            if column.kind == "cells":
                found = found.renamed(each(cells.as_text, found.values))
            self._categories[column] = found
        return self._categories[column]

    def error(self, row: int | np.integer, problem: str) -> DataError:
        return DataError(f"{self.where(int(row))}: {problem}")

    def without_rows(self, rows: Sequence[int]) -> Table:
        kept = np.delete(np.arange(len(self)), rows)
        for column in self.columns:
            left = {text: np.setdiff1d(own, rows) for text, own in column.faults.items()}
            column.faults = {
                text: np.searchsorted(kept, own).tolist() for text, own in left.items() if len(own)
            }
        return Table(
            self.columns,
            take(self.matrix, kept, np.arange(len(self.columns))),
            lambda row, where=self.where: where(int(kept[row])),  # type: ignore[misc]
            has_header=self.has_header,
            decimal=self.decimal,
        )


class Content(NamedTuple):
    """What a reader found in a file.

    Attributes
    ----------
    instances : a row for each instance.
    bags, sizes : if the file nests instances in bags, the bags' own columns and their sizes.
    companions : the other files that were read with it.
    is_one_bag : the format holds one bag in a file, as FCS does.
    sheets : a workbook's other tables, by name. Each is read when it is called, and may hold the
        labels.
    which_sheet : the question to ask, unless those sheets turn out to hold the labels.
    """

    instances: Table
    bags: Table | None = None
    sizes: Ints | None = None
    companions: tuple[Path, ...] = ()
    is_one_bag: bool = False
    sheets: Mapping[str, Callable[[], Table]] = {}
    which_sheet: Question | None = None


def each(convert: Callable[[str], object], texts: list[str]) -> list:
    """Convert a list that may be very long, with chances to cancel."""
    converted: list = []
    for part in blocks(len(texts), 50_000):
        checkpoint()
        converted.extend(map(convert, texts[part]))
    return converted


def row_blocks(matrix: Matrix) -> list[slice]:
    return blocks(matrix.shape[0], limits.BLOCK // max(1, matrix.shape[1]))


def join_rows(parts: list[Matrix], width: int) -> Matrix:
    """Stack blocks of rows, emptying the list on the way so that no row is held twice."""
    if len(parts) == 1:
        return parts.pop()
    if any(map(is_sparse, parts)):
        return stack_rows(parts)
    end = sum(map(len, parts))
    matrix = np.empty((end, width))
    while parts:
        checkpoint()
        part = parts.pop()
        matrix[end - len(part) : end] = part
        end -= len(part)
    return matrix


def take(matrix: Matrix, rows: Ints, columns: Ints) -> Matrix:
    """Some rows and columns. If that is all of them in order, the matrix itself."""
    if (len(rows), len(columns)) == matrix.shape and (np.diff(rows) == 1).all():
        return matrix
    if is_sparse(matrix):
        return matrix[rows][:, columns]
    taken = np.empty((len(rows), len(columns)))
    for part in row_blocks(taken):
        checkpoint()
        matrix[rows[part]].take(columns, axis=1, out=taken[part], mode="clip")
    return taken


def with_column(matrix: Matrix, position: int, values: Floats) -> Matrix:
    if not is_sparse(matrix):
        matrix[:, position] = values
        return matrix
    from scipy import sparse

    parts = [matrix[:, :position], sparse.csr_array(values[:, None]), matrix[:, position + 1 :]]
    return sparse.hstack(parts, format="csr")


def first_too_large(matrix: Matrix) -> tuple[int, int] | None:
    """The row and column of the first value that is infinite or too large to compute with."""
    if is_sparse(matrix):
        for stored in np.flatnonzero(np.abs(matrix.data) > LARGEST_VALUE)[:1]:
            return int(np.searchsorted(matrix.indptr, stored, "right")) - 1, matrix.indices[stored]
        return None
    for part in row_blocks(matrix):
        checkpoint()
        block = matrix[part]
        if (large := (block > LARGEST_VALUE) | (block < -LARGEST_VALUE)).any():
            row, column = np.argwhere(large)[0]
            return part.start + row, column
    return None


def check_width(width: int, limit: int | None = None, what: str = "columns") -> None:
    if width > (limit := limit or limits.COLUMNS):
        raise DataError(f"It has more {what} than the limit of {limit:,}.")


def outer_columns(columns: Sequence[Column]) -> set[Column]:
    """The first and last few columns, where people put whatever is not a feature."""
    return {*columns[:4], *columns[-2:]}


def listed(columns: Sequence[Column]) -> str:
    """Their names, for a message."""
    return name_some([column.name for column in columns], 8)
