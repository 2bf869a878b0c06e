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


class FittedColumn(NamedTuple):
    """`width` is in points, without padding. If `wraps`, some cell is wider."""

    heading: str
    texts: list[str]
    numeric: bool
    width: float
    wraps: bool


def fitted(
    table: ReportTable, room: float, measure: Callable[[str], float]
) -> Iterator[list[FittedColumn]]:
    """The table's columns, in as many parts as it takes. Each part starts with the first column.

    Text wraps before a table is split, and numbers never wrap.
    """
    columns, wanted = [], []
    for position, name in enumerate(table.header):
        heading = shortened(name, _MOST_IN_HEADING)
        texts = [shortened(cell_text(row[position]), _MOST_IN_CELL) for row in table.rows]
        numeric, widest = table.is_numeric(position), max(map(measure, texts), default=0)
        word = min(max(map(measure, heading.split()), default=0), _WIDEST_HEADING)
        least = max(word, widest if numeric else min(widest, _NARROWEST_TEXT))
        columns.append(FittedColumn(heading, texts, numeric, least, widest > least))
        wanted.append((widest, max(widest, measure(heading))))

    def spare(part: list[int]) -> float:
        return room - sum(columns[i].width + 2 * PADDING for i in part)

    parts = [[0]]
    for position in range(1, len(columns)):
        if spare([*parts[-1], position]) < 0:
            parts.append([0])
        parts[-1].append(position)
    for part in parts:
        widths, left = {i: columns[i].width for i in part}, spare(part)
        for goal in 0, 1:  # what is left goes first to the cells, then to the headings
            needs = {i: max(wanted[i][goal] - widths[i], 0) for i in part}
            given = min(sum(needs.values()), left)
            for i in filter(needs.get, part):
                widths[i] += needs[i] * given / sum(needs.values())
            left -= given
        yield [
            columns[i]._replace(width=widths[i], wraps=wanted[i][0] > widths[i] + 0.01)
            for i in part
        ]
