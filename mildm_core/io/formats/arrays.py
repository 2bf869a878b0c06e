"""One bag from the arrays in a NumPy or HDF5 file: which is the features, and what the rest are."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mildm_core.io.formats.candidate import row_number
from mildm_core.io.questions import ChoiceNeeded, which
from mildm_core.io.request import Request, shown
from mildm_core.io.tables import naming
from mildm_core.io.tables.table import Column, Content, Table, check_width
from mildm_core.progress import note
from mildm_core.support.errors import DataError
from mildm_core.support.wording import find_name, name_some

_NUMBERS = "biuf"
_TEXT = "SUT"
_LARGEST_EXACT_INTEGER = 2**53
_FEATURES = re.compile(r"(.*[\W_])?(feat(ure)?s?|emb(ed(ding)?)?s?)([\W_\d].*)?", re.I)
_POSITIONS = re.compile(
    r"(.*[\W_])?(coord(inate)?s?|centroids?|positions?|locations?|xyz?)([\W_].*)?|pos", re.I
)
_AXES = ("x", "y", "z")
_REMEDY = "Save one array of numbers, with a row for each instance and a column for each feature."


class Stored(NamedTuple):
    """An array that is not yet read. `load` checks its size first."""

    name: str
    shape: tuple[int, ...]
    dtype: np.dtype
    load: Callable[[], np.ndarray]

    @property
    def squeezed(self) -> tuple[int, ...]:
        """The shape without the axes of length 1 that batches and pooling leave, down to two."""
        shape = list(self.shape)
        for axis in reversed(range(len(shape))):
            if len(shape) > 2 and shape[axis] == 1:
                del shape[axis]
        return tuple(shape)

    @property
    def last_name(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def is_called_features(self) -> bool:
        is_x = self.last_name in ("X", "x") and len(self.shape) > 1
        is_label = naming.hint(self.last_name) in naming.LABEL_HINTS + naming.ID_HINTS
        return is_x or (bool(_FEATURES.fullmatch(self.last_name)) and not is_label)

    @property
    def is_positions(self) -> bool:
        return bool(_POSITIONS.fullmatch(self.last_name)) and not self.is_called_features

    @property
    def is_table(self) -> bool:
        return bool(self.dtype.names) or (len(self.squeezed) == 2 and self.squeezed[1] > 1)


def bag_of_array(array: Stored, request: Request) -> Content:
    return Content(_table(array, request), is_one_bag=True)


def bag_of_arrays(arrays: Sequence[Stored], request: Request) -> Content:
    wanted = request.options.sheet
    if not all(array.name.isprintable() for array in arrays):
        raise EOFError
    features = _features(arrays) if wanted is None else _named(arrays, wanted)
    table = _table(features, request)
    others = [array for array in arrays if array is not features]
    _add_positions(table, [array for array in others if array.is_positions])
    for array in others:
        if array.squeezed in ((len(table),), (len(table), 1)):
            _add(table, Column(array.name, doubt=_doubt(array.last_name)), array)
    return Content(table, is_one_bag=True)


def _named(arrays: Sequence[Stored], wanted: str) -> Stored:
    names = [array.name for array in arrays]
    if (position := find_name(wanted, names)) is None:
        raise DataError(f"There is no array {shown(wanted)}. The arrays are {name_some(names)}.")
    return arrays[position]


def _features(arrays: Sequence[Stored]) -> Stored:
    has_positions = any(array.is_positions for array in arrays)
    others = [array for array in arrays if array.shape and not array.is_positions]
    named = [a for a in others if a.is_called_features and a.dtype.kind not in _TEXT]
    tables = [a for a in others if a.is_table and a.dtype.kind not in _TEXT]
    if len(named) == 1 and (named[0].is_table or not tables):
        if len(tables) > 1:
            note(f"Of the arrays, {named[0].name} was read as the features.")
        return named[0]
    offered = [array.name for array in others if array.name in {a.name for a in named + tables}]
    if len(offered) > 1:
        raise ChoiceNeeded(which("Which array holds the features?", "sheet", offered))
    if tables:
        return tables[0]
    if has_positions:
        raise DataError(
            "It holds the positions of instances but no features. Open the files that feature "
            "extraction wrote instead."
        )
    if len(others) != 1:
        raise DataError(f"None of its arrays is a table of features. {_REMEDY}")
    return others[0]


def _float_type(dtype: np.dtype) -> type:
    return np.float32 if dtype.itemsize <= (4 if dtype.kind == "f" else 2) else np.float64


def unnamed_columns(width: int) -> list[Column]:
    return [Column(f"f{n}", is_measured=True, is_unnamed=True) for n in range(1, width + 1)]


_shared_columns = lru_cache(maxsize=1)(unnamed_columns)
"""For the files of a folder, whose columns are copied before they get roles."""


def _table(array: Stored, request: Request) -> Table:
    shape = array.squeezed
    if array.dtype.hasobject and not array.dtype.names:
        raise DataError(f"It holds Python objects, and opening those could run code. {_REMEDY}")
    if array.dtype.names and len(shape) == 1:
        return _table_of_fields(array)
    if array.dtype.kind not in _NUMBERS:
        raise DataError(f"Its array does not hold plain numbers. {_REMEDY}")
    if len(shape) > 2:
        raise DataError(f"Its array has {len(shape)} dimensions, as pictures may. {_REMEDY}")
    if not shape or not shape[-1]:
        raise DataError(f"Its array has no columns. {_REMEDY}")
    check_width(width := shape[-1])
    matrix = np.require(array.load().reshape(-1, width), _float_type(array.dtype), ["C", "A", "W"])
    columns = _shared_columns(width) if request.is_one_of_many else unnamed_columns(width)
    return Table(columns, matrix, row_number("Row"))


def _table_of_fields(array: Stored) -> Table:
    """Named fields may be ids or labels, so their roles are found as in any table."""
    fields = {name: array.dtype[name] for name in array.dtype.names or ()}
    check_width(len(fields))
    if any(field.kind not in _NUMBERS + _TEXT for field in fields.values()):
        raise DataError(f"Some of its fields hold neither a number nor text. {_REMEDY}")
    records = array.load()
    numeric = [name for name in fields if _fits_floats(records[name])]
    if not numeric:
        raise DataError(f"None of its fields holds numbers. {_REMEDY}")
    dtype = np.result_type(*{_float_type(fields[name]) for name in numeric})
    matrix = np.stack([records[name] for name in numeric], axis=1, dtype=dtype)
    table = Table([Column(name) for name in numeric], matrix, row_number("Row"))
    for name in fields:
        if name not in numeric:
            _add_values(table, Column(name), records[name])
    return table


def _add_positions(table: Table, arrays: list[Stored]) -> None:
    arrays = [array for array in arrays if array.squeezed[1:] in ((2,), (3,))]
    fitting = [array for array in arrays if array.squeezed[0] == len(table)]
    if arrays and not fitting and len(table) > 1:  # one row may sum up a whole slide
        raise DataError(
            f"It has {len(table):,} rows of features but {arrays[0].squeezed[0]:,} positions. "
            "Save it again with a row of each for every instance."
        )
    if fitting and fitting[0].dtype.kind in _NUMBERS:
        positions = fitting[0].load().reshape(fitting[0].squeezed)
        for axis, values in zip(_AXES, positions.T, strict=False):
            _add_values(table, Column(axis, doubt=naming.POSITION), values)


def _doubt(name: str) -> str:
    if name in _AXES[::2] or _POSITIONS.fullmatch(name):  # y is as often a label
        return naming.POSITION
    if naming.hint(name) in naming.LABEL_HINTS:
        return "it may label the instances"
    return "it is stored apart from the features"


def _fits_floats(values: np.ndarray) -> bool:
    """Long integers are ids, and different ones would round to the same float."""
    if values.dtype.kind in "iu":
        return not (np.abs(values.astype(np.float64)) >= _LARGEST_EXACT_INTEGER).any()
    return values.dtype.kind in _NUMBERS


def _add(table: Table, column: Column, array: Stored) -> None:
    if array.dtype.kind in _NUMBERS + _TEXT:
        _add_values(table, column, array.load().ravel())


def _add_values(table: Table, column: Column, values: np.ndarray) -> None:
    while any(other.name == column.name for other in table.columns):
        column.name += " (2)"
    if not _fits_floats(values):
        column.kind = "cells"
        texts = (
            value.decode(errors="replace") if isinstance(value, bytes) else str(value)
            for value in values.tolist()
        )
        values = np.array([column.codes[text] for text in texts])
    table.add(column, values)
