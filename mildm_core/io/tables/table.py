"""What every reader produces: columns whose roles are not yet known."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from mildm_core.io import limits
from mildm_core.io.questions import Question
from mildm_core.io.tables import cells
from mildm_core.io.tables.matrices import Ends, ends_of, take, with_column
from mildm_core.numerics import Floats, Ints, Matrix, blocks, dense
from mildm_core.progress import checkpoint
from mildm_core.support.errors import DataError
from mildm_core.support.wording import name_some

Kind = Literal["numeric", "date", "nominal", "string", "relational", "cells"]
"""The types of ARFF, and "cells" for spreadsheet text, which is yet to be tidied or parsed."""

ITEM_NUMBER = "number of the item"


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
    is_settled, is_amount, group_of, positive : what a file that we wrote says: its ids or labels
        are as written; its labels are numbers; it holds the groups, from the column of this name;
        its positive class.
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
    is_amount: bool = False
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

    def only(self, rows: Ints) -> Beside:
        return Beside(self.at(rows)) if self.rows is None else Beside(self.values, self.rows[rows])


@dataclass(eq=False)
class Table:
    """Rows of numbers, in which text is held as its column's code and a missing value as NaN.

    The matrix is float64, or float32 if the file is. It holds the first columns, and `beside` any
    others. `room` is memory that starts with the matrix, and has space for a few more columns.
    """

    columns: list[Column]
    matrix: Matrix
    where: Callable[[int], str]
    """Names a row's place in the file, such as "Line 12"."""
    weights: Floats | None = None
    has_header: bool = True
    decimal: str = "."
    beside: dict[Column, Beside] = field(default_factory=dict)
    room: np.ndarray | None = None
    matrix_ends: Ends | None = None
    _raw: dict[Column, Categories] = field(default_factory=dict, init=False)
    _categories: dict[Column, Categories] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.position = {column: position for position, column in enumerate(self.columns)}

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    def add(self, column: Column, values: Floats | Ints, rows: Ints | None = None) -> None:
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

    def block(self, rows: Any, columns: Sequence[Column]) -> Floats:
        """A dense copy of some rows of some columns."""
        positions = self.positions(columns)
        is_beside = positions >= self.matrix.shape[1]
        inner = dense(self.matrix[rows][:, positions[~is_beside]])
        if not is_beside.any():
            return inner.astype(np.float64, copy=False)
        block = np.empty((len(inner), len(columns)))
        block[:, ~is_beside] = inner
        for place in np.flatnonzero(is_beside).tolist():
            block[:, place] = self.beside[columns[place]].at(rows)
        return block

    def ends(self) -> Ends:
        """Each column's lowest and highest value. The matrix must be dense."""
        self.matrix_ends = self.matrix_ends or ends_of(self.matrix)
        others = (ends_of(beside.values[:, None]) for beside in self.beside.values())
        return Ends(*map(np.concatenate, zip(self.matrix_ends, *others, strict=True)))

    def set_values(self, column: Column, values: Floats) -> None:
        if column in self.beside:
            self.beside[column] = Beside(values)
        else:
            self.matrix = with_column(self.matrix, self.position[column], values)
            self.matrix_ends = None
        self._raw.pop(column, None)
        self._categories.pop(column, None)

    def raw(self, column: Column) -> Categories:
        """Any column as text, spelled as in the file as far as that is known."""
        if column in self._raw:
            return self._raw[column]._replace(values=list(column.codes))
        if column.is_coded:
            values, rows = self.beside.get(column) or Beside(self.values(column))
            codes = np.nan_to_num(values, nan=-1).astype(np.intp)
            self._raw[column] = Categories(codes if rows is None else codes[rows], [])
            return self.raw(column)
        values = self.values(column)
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

    def without_rows(self, rows: Sequence[int] | Ints) -> Table:
        kept = np.delete(np.arange(len(self)), rows)
        for column in self.columns:
            left = {text: np.setdiff1d(own, rows) for text, own in column.faults.items()}
            column.faults = {
                text: np.searchsorted(kept, own).tolist() for text, own in left.items() if len(own)
            }
        return Table(
            self.columns,
            take(self.matrix, kept, np.arange(self.matrix.shape[1])),
            lambda row, where=self.where: where(int(kept[row])),  # type: ignore[misc]
            weights=None if self.weights is None else self.weights[kept],
            beside={column: held.only(kept) for column, held in self.beside.items()},
            has_header=self.has_header,
            decimal=self.decimal,
        )


class RawItems(NamedTuple):
    """The raw items of a table that has a row for each, and from which bags are yet to be made.

    `instances` names the maker, as in `ReadOptions`. `column` shows the items, and `raw` has one
    for each row: its text, or its file.
    """

    instances: str
    column: Column
    raw: Sequence[str | Path]


class Content(NamedTuple):
    """What a reader found in a file.

    Attributes
    ----------
    instances : a row for each instance.
    bags, sizes : if the file nests instances in bags, the bags' own columns and their sizes.
    companions : the other files that were read: each one's path from the folder, and its hash.
    is_one_bag : the format holds the measurements of one bag in a file, as FCS does.
    sheets : a workbook's other tables, by name. Each is read when it is called, and may hold the
        labels.
    sheet_name : the name of the sheet that was read.
    which_sheet : the question to ask, unless those sheets turn out to hold the labels.
    file_column : the column that says which file each row is from, if each file is a bag.
    labels_from : the name of the sheet of labels that was joined to it.
    labels_key : the column of that sheet that has a row for each file.
    left_out : those of the bags that the user left out which are gone already.
    unread : the data files of a folder that were passed over, by their paths in it.
    items : if the rows of `bags` are raw items. Each has one instance for now: its row's number.
    """

    instances: Table
    bags: Table | None = None
    sizes: Ints | None = None
    companions: Mapping[str, str] = {}
    is_one_bag: bool = False
    sheets: Mapping[str, Callable[[], Table]] = {}
    sheet_name: str | None = None
    which_sheet: Question | None = None
    file_column: Column | None = None
    labels_from: str | None = None
    labels_key: str | None = None
    left_out: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()
    items: RawItems | None = None

    def with_items(self, items: RawItems) -> Content:
        """The same content, with each of its rows as a bag that is yet to be made."""
        table = self.instances
        number = Column(ITEM_NUMBER, is_feature=True, is_measured=True)
        numbers = Table([number], np.arange(len(table), dtype=float)[:, None], table.where)
        sizes = np.ones(len(table), dtype=np.intp)
        return self._replace(instances=numbers, bags=table, sizes=sizes, items=items)


def each(convert: Callable[[str], object], texts: list[str]) -> list:
    """Convert a list that may be very long, with chances to cancel."""
    converted: list = []
    for part in blocks(len(texts), 50_000):
        checkpoint()
        converted.extend(map(convert, texts[part]))
    return converted


def check_width(width: int, limit: int | None = None, what: str = "columns") -> None:
    if width > (limit := limit or limits.COLUMNS):
        raise DataError(f"It has more {what} than the limit of {limit:,}.")


def outer_columns(columns: Sequence[Column]) -> set[Column]:
    """The first and last few columns, where people put whatever is not a feature."""
    return {*columns[:4], *columns[-2:]}


def listed(columns: Sequence[Column]) -> str:
    """Their names, for a message."""
    return name_some([column.name for column in columns], 8)


def table_of_texts(columns: Mapping[str, Sequence[str]], where: Callable[[int], str]) -> Table:
    made = [Column(name, "cells") for name in columns]
    codes = [[own.codes[text] for text in columns[own.name]] for own in made]
    return Table(made, np.array(codes, dtype=float).T, where)
