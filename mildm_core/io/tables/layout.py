"""Finding the header and the first row of data under titles, remarks and units."""

from collections import Counter
from typing import NamedTuple

from mildm_core.io.tables import cells, naming
from mildm_core.io.tables.headings import column_headed
from mildm_core.makers.registry import is_plainly_an_item
from mildm_core.support.errors import DataError
from mildm_core.support.wording import folded

_MOST_ROWS_ABOVE = 100


class Layout(NamedTuple):
    """The positions of the header, if there is one, and of the first row of data."""

    header: int | None
    start: int


def filled(row: list[str]) -> int:
    return len(row) - sum(map(cells.is_blank, row))


def _usual_width(rows: list[list[str]]) -> int:
    """How many cells a row of data fills."""
    tail = rows[len(rows) // 2 :]
    return max(Counter(map(filled, tail)).items(), key=lambda item: item[0] * item[1])[0]


def _numeric_positions(rows: list[list[str]]) -> list[int]:
    width = _usual_width(rows)
    tail = [row for row in rows[len(rows) // 2 :] if filled(row) > width / 2][-8:]
    votes = Counter(p for row in tail for p, cell in enumerate(row) if cells.is_number(cell))
    return [position for position, count in votes.items() if count >= len(tail) / 2]


def names_roles(row: list[str]) -> bool:
    """Whether a row has a cell that reads like the name of a bag or label column."""
    names = (column_headed(cell).name for cell in row[:8] + row[-4:])
    words = (name for name in names if not any(map(str.isdigit, name)))
    words = (word for word in words if folded(word) != "no")  # a label, more often than No.
    return any(naming.hint(word) not in ("", "outcome") for word in words)


def find_layout(rows: list[list[str]]) -> Layout:
    """Take the first rows of a table, without the empty ones."""
    if not rows:
        raise DataError("It holds no table. Export or save the data again.")
    numeric, width = _numeric_positions(rows), _usual_width(rows)

    above: list[int] = []

    def words_and_numbers(row: list[str]) -> tuple[int, int]:
        found = [row[position] for position in numeric if position < len(row)]
        numbers = sum(map(cells.resembles_number, found))
        missing = sum(map(cells.says_no_number, found))
        return len(found) - numbers - missing, numbers

    def own_words(position: int) -> list[str]:
        """A row's outer cells, or none if one recurs below, as ids and labels do."""
        row = rows[position]
        ends = [p for p in {*range(8), *range(len(row) - 4, len(row))} if 0 <= p < len(row)]
        words = [p for p in ends if p not in numeric and not cells.says_no_number(row[p])]
        for other in rows[position + 1 :]:
            if other != row and filled(other) > width / 2:
                same = sum(p < len(other) and row[p] == other[p] for p in words)
                if same and (not numeric or any(map(cells.is_number, other))):
                    return []
        return [row[p] for p in sorted(ends)]

    def is_header(position: int) -> bool:
        row = rows[position]
        words, numbers = words_and_numbers(row)
        if words > numbers or not numeric:
            return bool(own_words(position)) or words > 1 or (names_roles(row) and not above)
        # Columns may be numbered, or named after wavelengths.
        if len(row) > 3 and row[-3:] == [str(len(row) - back) for back in (3, 2, 1)]:
            return row[0] in ("0", "") and row[1] in ("1", "0")
        return not above and names_roles(row) and names_roles(own_words(position))

    def is_units(position: int) -> bool:
        words, numbers = words_and_numbers(rows[position])
        is_unnamed = cells.says_no_number(rows[position][0])
        return bool(numeric and not numbers and (words or is_unnamed) and own_words(position))

    def is_data(position: int) -> bool:
        if not above:
            return not is_header(position)
        if any(map(is_plainly_an_item, rows[position])):
            return True  # a molecule whose label is a word, such as n.d., is no row of units
        return not is_units(position) and not (numeric and is_header(position))

    # Details of an export, such as "Year,2024", may come before a header that fills every column.
    full = next((p for p, row in enumerate(rows) if filled(row) >= width), 0)
    first = full if names_roles(rows[full]) and is_header(full) else 0
    start = len(rows)
    for position in range(first, min(len(rows), first + _MOST_ROWS_ABOVE)):
        if filled(rows[position]) <= max(1, width / 2) and not above:
            continue
        if is_data(position):
            start = position
            break
        above.append(position)
        if names_roles(row := rows[position]):
            # From here on, a word among ids or labels is no sign of a heading.
            numeric = [p for p in numeric if p >= len(row) or not names_roles([row[p]])]
    if not above:
        return Layout(None, 0 if start == len(rows) else start)
    # Of a row of group names, the names and a row of units, the names are the most varied.
    header = max(above, key=lambda p: (len(set(rows[p]) - {""}), names_roles(rows[p])))
    return Layout(header, start)
