"""Finding the header and the first row of data under titles, remarks and units."""

from collections import Counter
from typing import NamedTuple

from mildm_core.errors import DataError
from mildm_core.io import cells, naming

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
    ends = row[:8] + row[-4:]
    return any(naming.hint(cell) and not any(map(str.isdigit, cell)) for cell in ends)


def find_layout(rows: list[list[str]]) -> Layout:
    """Take the first rows of a table, without the empty ones."""
    if not rows:
        raise DataError("It holds no table. Export or save the data again.")
    numeric, width = _numeric_positions(rows), _usual_width(rows)

    def words_and_numbers(row: list[str]) -> tuple[int, int]:
        found = [row[position] for position in numeric if position < len(row)]
        numbers = sum(map(cells.resembles_number, found))
        missing = sum((number := cells.as_number(cell)) != number for cell in found)
        return len(found) - numbers - missing, numbers

    def is_header(position: int) -> bool:
        row = rows[position]
        words, numbers = words_and_numbers(row)
        if words > numbers or (not numbers and (words or position == 0 or not numeric)):
            return True
        # Columns may be numbered, or named after wavelengths.
        if len(row) > 3 and row[-3:] == [str(len(row) - back) for back in (3, 2, 1)]:
            return row[0] in ("0", "") and row[1] in ("1", "0")
        below = {cell for other in rows[position + 1 :] for cell in other[:8] + other[-4:]}
        return names_roles([cell for cell in row if cell not in below])

    above: list[int] = []
    start = len(rows)
    for position, row in enumerate(rows[:_MOST_ROWS_ABOVE]):
        if filled(row) <= max(1, width / 2) and not above:
            continue
        is_named = any(names_roles(rows[earlier]) for earlier in above)
        if above and (is_named or not numeric):
            words, numbers = words_and_numbers(row)
            is_data = not words or numbers > 0
        else:
            is_data = not is_header(position)
        if is_data:
            start = position
            break
        above.append(position)
    if not above:
        return Layout(None, 0 if start == len(rows) else start)
    # Of a row of group names, the names and a row of units, the names are the most varied.
    header = max(above, key=lambda p: (len(set(rows[p]) - {""}), names_roles(rows[p])))
    return Layout(header, start)
