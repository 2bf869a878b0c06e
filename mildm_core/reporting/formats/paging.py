"""Fitting a table to the width of a page."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from mildm_core.reporting.glyphs import shortened
from mildm_core.reporting.tables import ReportTable, cell_text

PADDING = 4
"""Points on each side of a cell."""

SPELLED = "Letters that the fonts lack are spelled here in Latin ones. Use the files' own names."

_NARROWEST_TEXT, _WIDEST_HEADING = 95, 120
# No row may be taller than a page.
_MOST_IN_CELL, _MOST_IN_HEADING = 300, 60

Measure = Callable[[str], float]
"""Gives the width of a text, in points."""


class FittedColumn(NamedTuple):
    """`width` is in points, without padding. If `wraps`, some cell is wider."""

    heading: str
    texts: list[str]
    numeric: bool
    width: float
    wraps: bool


def fitted(table: ReportTable, room: float, measure: Measure) -> Iterator[list[FittedColumn]]:
    """The table's columns, in as many parts as it takes. Each part starts with the first column.

    Text wraps before a table is split, and numbers never wrap.
    """
    columns = [_narrowest(table, position, measure) for position in range(len(table.header))]
    for part in _parts(columns, room):
        yield _widened(part, room, measure)


def _narrowest(table: ReportTable, position: int, measure: Measure) -> FittedColumn:
    """A column at the least width at which it can be read."""
    heading = shortened(table.header[position], _MOST_IN_HEADING)
    texts = [shortened(cell_text(row[position]), _MOST_IN_CELL) for row in table.rows]
    numeric = table.is_numeric(position)
    widest_cell = _widest(texts, measure)
    for_heading = min(_widest(heading.split(), measure), _WIDEST_HEADING)
    for_cells = widest_cell if numeric else min(widest_cell, _NARROWEST_TEXT)
    width = max(for_heading, for_cells)
    return FittedColumn(heading, texts, numeric=numeric, width=width, wraps=widest_cell > width)


def _widest(texts: list[str], measure: Measure) -> float:
    return max(map(measure, texts), default=0)


def _spare(columns: list[FittedColumn], room: float) -> float:
    return room - sum(column.width + 2 * PADDING for column in columns)


def _parts(columns: list[FittedColumn], room: float) -> list[list[FittedColumn]]:
    first, *others = columns
    parts = [[first]]
    for column in others:
        if _spare([*parts[-1], column], room) < 0:
            parts.append([first])
        parts[-1].append(column)
    return parts


def _widened(columns: list[FittedColumn], room: float, measure: Measure) -> list[FittedColumn]:
    """Spare room goes first to the cells and then to the headings, in proportion to their need."""
    for_cells = [_widest(column.texts, measure) for column in columns]
    for_headings = [
        max(widest_cell, measure(column.heading))
        for column, widest_cell in zip(columns, for_cells, strict=True)
    ]
    widths = [column.width for column in columns]
    spare = _spare(columns, room)
    for wanted in for_cells, for_headings:
        needs = [max(goal - width, 0) for goal, width in zip(wanted, widths, strict=True)]
        given = min(sum(needs), spare)
        for position, need in enumerate(needs):
            if need:
                widths[position] += need * given / sum(needs)
        spare -= given
    return [
        column._replace(width=width, wraps=widest_cell > width + 0.01)
        for column, width, widest_cell in zip(columns, widths, for_cells, strict=True)
    ]
