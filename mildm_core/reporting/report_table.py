"""A table with a title and a caption, and its forms for spreadsheets, pandas and notebooks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from mildm_core.evaluation.results import Spread
from mildm_core.reporting.cells import MARKS, Cell, Estimate, Name, Seconds
from mildm_core.support.frames import frame_of

if TYPE_CHECKING:
    import pandas as pd

_MOST_NOTEBOOK_ROWS = 60


@dataclass(frozen=True, repr=False)
class ReportTable:
    """A table whose cells hold raw values, so that they sort and export exactly.

    Parameters
    ----------
    title : str
    header : sequence of str
        The name of each column.
    rows : sequence of sequences
        Each cell is text, a number, a metric with its interval, or None.
    caption : str, optional
        How to read the table.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""

    def is_numeric(self, column: int) -> bool:
        """Whether a column is to be aligned on the right."""
        return not any(isinstance(row[column], str) for row in self.rows)

    def numeric_columns(self) -> list[bool]:
        """`is_numeric` for each column."""
        return [self.is_numeric(column) for column in range(len(self.header))]

    def to_frame(self) -> pd.DataFrame:
        """The table as a DataFrame. This needs pandas.

        Returns
        -------
        pandas.DataFrame
            The columns of an exported sheet. A metric becomes several: "AUC", "AUC deviation",
            "AUC low" and "AUC high". Times are in seconds, and a missing number is NaN.
        """
        header, rows = flat(self, with_marks=False)
        # With None, a column in which every number is missing would not be numeric.
        rows = [[float("nan") if cell is None else cell for cell in row] for row in rows]
        return frame_of(rows, header)

    def __repr__(self) -> str:
        return f"<ReportTable {self.title!r}: {len(self.rows):,} × {len(self.header):,}>"

    def _repr_html_(self) -> str:
        from mildm_core.reporting.templates import rendered  # Jinja is slow to import

        shown = self
        if len(self.rows) > _MOST_NOTEBOOK_ROWS:
            left_out = f"The first {_MOST_NOTEBOOK_ROWS} of {len(self.rows):,} rows are shown."
            caption = f"{self.caption} {left_out}".strip()
            shown = replace(self, rows=self.rows[:_MOST_NOTEBOOK_ROWS], caption=caption)
        return rendered("notebook.html.j2", table=shown)


def flat(table: ReportTable, with_marks: bool = True) -> tuple[list[str], list[list[Any]]]:
    """The header and rows for a spreadsheet: each part of a metric is a number of its own.

    The methods' marks become a last column of words, so that names stay as they are.
    """
    columns: list[tuple[str, list[Any]]] = []
    for position, name in enumerate(table.header):
        columns += _flat_columns(name, [row[position] for row in table.rows])
    marks = [next((c.mark for c in row[:2] if isinstance(c, Name)), "") for row in table.rows]
    if with_marks and any(marks):
        columns.append(("Standing", [MARKS.get(mark) for mark in marks]))
    header = [name for name, _ in columns]
    rows = zip(*(cells for _, cells in columns), strict=True)
    return header, [list(row) for row in rows]


def _flat_columns(name: str, cells: list[Any]) -> list[tuple[str, list[Any]]]:
    """The named columns that a column becomes."""
    if any(isinstance(cell, Spread) for cell in cells):
        columns = [(name, [float(cell.mean) if cell else None for cell in cells])]
        deviations = [cell.std if cell and cell.folds > 1 else None for cell in cells]
        if any(deviation is not None for deviation in deviations):
            columns.append((f"{name} deviation", deviations))
        if any(isinstance(cell, Estimate) for cell in cells):
            for end in "low", "high":
                columns.append((f"{name} {end}", [getattr(cell, end, None) for cell in cells]))
        return columns
    if any(isinstance(cell, Name) for cell in cells):
        return [(name, [cell and str(cell) for cell in cells])]
    if any(isinstance(cell, Seconds) for cell in cells):
        name += " (s)"
    # Our kinds of float say only how to show a number, so other libraries get plain ones.
    return [(name, [float(cell) if isinstance(cell, float) else cell for cell in cells])]
