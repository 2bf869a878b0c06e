"""Rows of spreadsheet cells, from text or from a workbook, gathered into a table."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from math import nan
from typing import Any

import numpy as np

from mildm_core.io.request import Request, shown
from mildm_core.io.tables import cells, naming
from mildm_core.io.tables.headings import column_headed
from mildm_core.io.tables.layout import Layout, filled, find_layout
from mildm_core.io.tables.matrices import join_rows
from mildm_core.io.tables.table import Categories, Column, Table, check_width, outer_columns
from mildm_core.numerics import Floats
from mildm_core.progress import checkpoint, note
from mildm_core.support.errors import DataError
from mildm_core.support.wording import counted, name_some

Row = tuple[int, list[Any]]
"""A row's number in the file, and its cells: text or, from a workbook, floats."""


def sample_size(width: int) -> int:
    """How many rows to look at before deciding what the columns hold."""
    return max(30, min(300, 3000 // max(1, width)))


def _texts(row: Sequence[Any], decimal: str = ".") -> list[str]:
    return [
        cell if isinstance(cell, str) else cells.number_text(cell).replace(".", decimal)
        for cell in row
    ]


def _swap_marks(cell: str) -> str:
    return cell.translate(cells.SWAPPED_MARKS) if "." in cell else cell.replace(",", ".")


def _is_empty(row: list[Any]) -> bool:
    return all(isinstance(cell, str) and cells.is_blank(cell) for cell in row)


class Grid:
    """Takes its layout from a table's first rows, then gathers the rows of data.

    Parameters
    ----------
    unit : "Line" for text, where a row of the wrong length is a fault, or "Row" for a workbook.
    usual_decimal : how to read 1.234 if nothing else tells, or None to ask.
    headings : the columns' names, if they are known. All the rows are then data.
    """

    def __init__(
        self,
        sample: list[Row],
        request: Request,
        *,
        unit: str,
        usual_decimal: str | None,
        headings: list[str] | None = None,
    ) -> None:
        self.unit, self._usual_decimal = unit, usual_decimal
        self.decimal = request.options.decimal
        if self.decimal not in (None, ".", ","):
            raise DataError('The decimal mark must be "." or ",".')
        self._numbers = array("q")
        self._parts: list[Floats] = []
        sample = [row for row in sample if not _is_empty(row[1])]
        if headings is not None:
            sample = [(0, headings), *sample]
        texts = [_texts(row) for _, row in sample]
        # Columns may be named by numbers, such as wavelengths, which a model then knows.
        known = {feature.name for feature in request.features or ()}
        is_headed = headings is not None or (len(known) > 1 and texts and known <= set(texts[0]))
        header, start = Layout(header=0, start=1) if is_headed else find_layout(texts)
        self._skipped = [row[0] for p, row in enumerate(sample[:start]) if p != header]
        self._header = None if header is None else sample[header][1]
        self.columns = self._name_columns(None if header is None else texts[header], texts[start:])
        check_width(len(self.columns))
        self._choose_kinds(texts[start:], request)
        self.add(sample[start:])

    def _name_columns(self, header: list[str] | None, data: list[list[str]]) -> list[Column]:
        if header is None:
            ends = Counter(len(row) - cells.is_blank(row[-1]) for row in data)
            width = len(data[0]) if self.unit == "Row" else ends.most_common(1)[0][0]
            return [Column(f"column {position + 1}") for position in range(width)]
        if self.unit == "Line":
            is_longer = all(len(row) == len(header) + 1 and row[-1] for row in data)
            if is_longer and len({row[0] for row in data}) == len(data) > 2:
                header = ["", *header]  # R gives its row names no heading
            while cells.is_blank(header[-1]):
                if sum(filled(row[len(header) - 1 :]) > 0 for row in data) > len(data) / 2:
                    break
                header = header[:-1]
        columns: list[Column] = []
        seen: Counter[tuple[str, bool]] = Counter()
        for position, cell in enumerate(header, 1):
            name = cells.trimmed(cell) if (text := cells.as_text(cell)) is None else text
            is_feature = cell == cells.marked(name)
            seen[name, is_feature] += 1
            if not name and not is_feature:
                columns.append(Column(f"column {position}", doubt="it has no name"))
                continue
            if (copies := seen[name, is_feature]) > 1:
                name = f"{name} ({copies})"
            columns.append(Column(name, is_feature=True) if is_feature else column_headed(name))
        return columns

    def _choose_kinds(self, data: list[list[str]], request: Request) -> None:
        """Keep a column's text wherever its spelling may matter, as in the id 007."""
        options = request.options
        names = [options.bag_column, options.label_column, options.group_column]
        names += [options.bag_within, request.like.bag_column, request.like.label_column]
        names += [request.like.group_column]
        names += [feature.name for feature in request.features or () if feature.kind == "nominal"]
        asked = {naming.find(str(name), self.columns) for name in names if name}
        edges = outer_columns(self.columns)
        for position, column in enumerate(self.columns):
            if position % 256 == 0:
                checkpoint()
            found = {row[position] for row in data if position < len(row)}
            numbers = {cell.strip() for cell in found if cells.is_number(cell)}
            has_words = any(cells.as_number(cell) is None for cell in found - numbers)
            hint = naming.hint(column.name)
            may_name = (
                hint not in ("", "outcome", "instance")
                or (position < 2 and hint != "instance" and all(map(str.isdigit, numbers)))
                or ((hint or column in edges) and any(map(cells.is_spelled_like_a_name, numbers)))
            )
            if may_name or has_words or not numbers or column in asked or request.as_text:
                column.kind = "cells"

    def add_parsed(self, numbers: Iterable[int], matrix: Floats) -> None:
        self._numbers.extend(numbers)
        self._parts.append(matrix)

    def add(self, rows: list[Row]) -> None:
        rows = [row for row in rows if self._is_data(*row)]
        if not rows:
            return
        by_column = list(islice(zip(*(row for _, row in rows), strict=False), len(self.columns)))
        self.decimal = self.decimal or self._decimal_mark(by_column)
        matrix = np.empty((len(self.columns), len(rows)))
        for position, (column, found) in enumerate(zip(self.columns, by_column, strict=True)):
            if position % 64 == 0:
                checkpoint()
            if column.is_coded:
                matrix[position] = [column.codes[t] for t in _texts(found, self.decimal or ".")]
            else:
                matrix[position] = self._parse(column, found)
        self.add_parsed((number for number, _ in rows), np.ascontiguousarray(matrix.T))

    def _decimal_mark(self, by_column: list[tuple[Any, ...]]) -> str | None:
        marked = (
            cell
            for found in by_column
            for cell in islice((c for c in found if isinstance(c, str) and not c.isdigit()), 100)
        )
        return cells.decimal_mark(islice(marked, 3000), self._usual_decimal)

    def _is_data(self, number: int, row: list[Any]) -> bool:
        width = len(self.columns)
        if len(row) == width and row[-1] and row != self._header and str(row[-1]).isalnum():
            return True  # the usual case, decided quickly
        if _is_empty(row):
            return False
        first = str(row[0]).lstrip()
        is_lone = width > 2 and _is_empty(row[1:])
        is_remark = (is_lone and " " in first) or (
            len(row) != width and first.startswith(cells.REMARKS)
        )
        if is_remark or row == self._header:
            self._skipped.append(number)
            return False
        if len(row) < width or not _is_empty(row[width:]):
            cause = (
                "The file may be cut short. Complete the line or delete it."
                if len(row) < width
                else "Put any value that holds the separator in double quotes."
            )
            raise DataError(
                f"Line {number}, which starts with {shown(first)}, has "
                f"{counted(len(row), 'value')} where the table has {counted(width, 'column')}. "
                + cause
            )
        return True

    def _parse(self, column: Column, found: Sequence[Any]) -> Floats:
        decimal = self.decimal or "."
        plain = found
        if decimal == ",":  # swapping the marks gives float 1.5 for 1,5 and makes it refuse 1.234
            plain = [_swap_marks(cell) if isinstance(cell, str) else cell for cell in found]
        text = "".join([cell for cell in plain if isinstance(cell, str)])
        is_simple = text.isascii() and "_" not in text  # float also takes 1_0 and others' digits
        if is_simple:
            with suppress(ValueError):
                return np.array(plain, dtype=np.float64)
        numbers = []
        for row, (cell, simple) in enumerate(zip(found, plain, strict=True), len(self._numbers)):
            number: float | None
            try:
                number = float(simple if is_simple or not isinstance(cell, str) else "")
            except ValueError:
                number = cells.as_number(cell, decimal)
                if number is None:
                    column.faults.setdefault(cell, []).append(row)
                elif "%" in cell:
                    column.percent = True
            numbers.append(nan if number is None else number)
        return np.array(numbers)

    def table(self) -> Table:
        numbers, unit = self._numbers, self.unit
        table = Table(
            self.columns,
            join_rows(self._parts, len(self.columns)),
            lambda row: f"{unit} {numbers[row]}",
            has_header=self._header is not None,
            decimal=self.decimal or ".",
        )
        totals = _total_rows(table)
        if skipped := sorted(self._skipped + [numbers[row] for row in totals]):
            listed = name_some([f"{unit.lower()} {number}" for number in skipped])
            note(f"Skipped as a title, a remark, units or a total: {listed}.")
        return table.without_rows(totals) if totals else table


def _total_rows(table: Table) -> list[int]:
    """Rows that sum up others, known by a word such as Total that occurs once."""
    rows: set[int] = set()
    for position, column in enumerate(table.columns):
        if column.is_coded and (position < 3 or naming.hint(column.name) in naming.ID_HINTS):
            found = table.raw(column)
            rows.update(_closing_statistics(found))
            for code in np.flatnonzero(found.counts() == 1)[-10_000:]:
                text = cells.trimmed(found.values[code])
                if cells.TOTAL.fullmatch(text) and not cells.is_verbatim(text):
                    row = int(np.argmax(found.codes == code))
                    # Mean or Average could be a name or a grade, except as the last rows' heading.
                    is_last = row >= len(table) - 5 and (position == 0 or naming.hint(column.name))
                    if is_last or "total" in text.lower():
                        rows.add(row)
    return sorted(rows)


def _closing_statistics(found: Categories) -> range:
    """Last rows such as ImageJ's Mean, SD, Min and Max. Max alone could be a name."""
    end, counts = len(found.codes), found.counts()
    start, has_total = end, False
    while start and (code := found.codes[start - 1]) >= 0 and counts[code] == 1:
        text = cells.trimmed(found.values[code])
        is_total = bool(cells.TOTAL.fullmatch(text))
        if cells.is_verbatim(text) or not (is_total or cells.STATISTIC.fullmatch(text)):
            break
        start, has_total = start - 1, has_total or is_total
    return range(start, end) if has_total and 0 < start < end - 1 else range(0)
