"""Reading a pandas DataFrame with a row for each instance.

Its values become the cells of a table, so it meets the same rules and questions as a file.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from mildm_core.io import limits
from mildm_core.io.request import Request
from mildm_core.io.tables.grid import Grid, Row, sample_size
from mildm_core.io.tables.table import Content, check_width
from mildm_core.numerics import blocks
from mildm_core.progress import checkpoint
from mildm_core.support.errors import DataError

_LARGEST_EXACT_INTEGER = 2**53
_FEWEST_ROWS_AT_ONCE = 1000
"""Each slice of a column costs pandas as much as hundreds of its values."""


def read_frame(request: Request) -> Content:
    frame = request.frame
    headings, columns = _named_columns(frame)
    if not columns or not len(frame):
        raise DataError("It has no rows of data.")
    check_width(len(columns))
    rows = _rows(columns)
    sample = list(islice(rows, max(60, sample_size(len(columns)))))
    grid = Grid(sample, request, unit="Row", usual_decimal=".", headings=headings)
    while block := list(islice(rows, 1 + limits.BLOCK // 8 // len(columns))):
        checkpoint(block[0][0] / len(frame))
        grid.add(block)
        if request.head_only:
            break
    return Content(grid.table())


def _named_columns(frame: Any) -> tuple[list[str], list[Any]]:
    """The headings and their Series. An index counts only if it has a name of its own."""
    headings, columns = [], []
    for level, name in enumerate(frame.index.names):
        if name is not None and name not in frame.columns:
            headings.append(_heading(name))
            columns.append(frame.index.get_level_values(level).to_series())
    for name, column in frame.items():
        headings.append(_heading(name))
        columns.append(column)
    return headings, columns


def _heading(name: object) -> str:
    parts = name if isinstance(name, tuple) else [name]
    return " ".join(map(str, parts)).strip()


def _rows(columns: list[Any]) -> Iterator[Row]:
    rows_at_once = max(_FEWEST_ROWS_AT_ONCE, limits.BLOCK // len(columns))
    for part in blocks(len(columns[0]), rows_at_once):
        by_column = [_cells(column.iloc[part]) for column in columns]
        yield from enumerate(map(list, zip(*by_column, strict=True)), part.start + 1)


def _cells(column: Any) -> list[str | float]:
    """A Series as a workbook would give it: floats, text, and "" where there is no value."""
    checkpoint()
    if column.dtype.name == "category":
        values = [*_cells(column.cat.categories.to_series()), ""]
        return [values[code] for code in column.cat.codes.tolist()]
    cells: list[Any]
    if _fits_floats(column):
        cells = column.to_numpy(dtype=np.float64, na_value=np.nan).tolist()
    elif column.dtype.kind == "M":
        cells = column.astype(str).tolist()  # pandas leaves out the time if it is always midnight
    else:
        cells = [str(value) for value in column.tolist()]
    for row in np.flatnonzero(column.isna()):
        cells[row] = ""
    return cells


def _fits_floats(column: Any) -> bool:
    """Long integers are ids, and different ones would round to the same float."""
    if column.dtype.kind in "iu":
        sizes = np.abs(column.to_numpy(dtype=np.float64, na_value=np.nan))
        return not (sizes >= _LARGEST_EXACT_INTEGER).any()
    return bool(column.dtype.kind == "f")
