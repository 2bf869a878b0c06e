"""Reading text tables, separated by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np

from mildm_core.io.formats.candidate import Candidate, Parse
from mildm_core.io.request import Request
from mildm_core.io.tables import cells
from mildm_core.io.tables.grid import Grid, Row, sample_size
from mildm_core.io.tables.layout import names_roles
from mildm_core.io.tables.plain_numbers import number_rows
from mildm_core.io.tables.table import Column, Content, check_width
from mildm_core.io.tables.text import Blocks
from mildm_core.numerics import Floats
from mildm_core.support.errors import DataError

_SEPARATORS = "\t;|, "
"""In order of preference, since a comma may be a decimal mark and a space part of a name."""

_COMMENT = re.compile(r"\s*(?:```.*|[#%]+(?![\d\t;,])\s*(.*))", re.S)


def claim(file: Candidate) -> Parse:
    """Any text may be a table."""
    return partial(read_delimited, file.blocks(), file.request)


def _lines(block: str) -> list[str]:
    """Lines with their ends, which a quoted cell may hold."""
    lines = block.splitlines(keepends=True)
    ends = block.count("\n")
    if "\r" in block:
        ends += block.count("\r") - block.count("\r\n")
    if len(lines) == ends + (block[-1] not in "\r\n"):
        return lines
    return io.StringIO(block, newline="").readlines()  # splitlines also cuts at form feeds


def _reader(lines: Iterable[str], separator: str) -> Any:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(lines: list[str]) -> str:
    """The separator that gives the most rows of one length, and then the most numbers."""

    def merit(separator: str) -> tuple[int, int]:
        with suppress(csv.Error):
            rows = [row for row in _reader(lines, separator) if len(row) > 1]
            for width, count in Counter(map(len, rows)).most_common(1):
                full = [row for row in rows if len(row) == width]
                if names_roles(full[0]):
                    count += 2  # tips the balance in a very short file
                return count, sum(cells.is_number(cell) for row in full[-5:] for cell in row[:50])
        return 0, 0

    best = max(_SEPARATORS, key=merit)
    if not merit(best)[0]:
        raise DataError(
            "It is not a table: no comma, semicolon, tab or space divides its lines into columns."
        )
    return best


class _Text:
    """The lines of a file, from which rows are taken a block at a time."""

    def __init__(self, blocks: Blocks) -> None:
        self._blocks = map(_lines, blocks)
        self.waiting: list[str] = []
        self.taken = 0

    def fill(self, count: int = 1) -> bool:
        while len(self.waiting) < count and (lines := next(self._blocks, None)):
            self.waiting += lines
        return bool(self.waiting)

    def drop(self, count: int) -> None:
        del self.waiting[:count]
        self.taken += count

    def _beyond(self) -> Iterator[str]:
        """The lines of later blocks, for a quoted cell that goes on past this one."""
        for lines in self._blocks:
            self.waiting += lines
            yield from lines

    def rows(self, count: int, separator: str) -> list[Row]:
        """Take the rows that start on the next `count` lines."""
        # The reader asks for the extra line only if a quote is open at the end of the file.
        reader = _reader(chain(self.waiting.copy(), self._beyond(), ["\n"]), separator)
        rows, count = [], min(count, len(self.waiting))
        while reader.line_num < count:
            number = self.taken + reader.line_num + 1
            try:
                if row := next(reader):
                    rows.append((number, row))
                if reader.line_num > len(self.waiting):
                    raise csv.Error
            except csv.Error:
                raise DataError(
                    f"Line {number}: a double quote is never closed, or a cell is longer than "
                    f"{csv.field_size_limit():,} characters. Correct that line."
                ) from None
        self.drop(reader.line_num)
        return rows


def read_delimited(blocks: Blocks, request: Request) -> Content:
    text = _Text(blocks)
    text.fill(60)
    stated = re.fullmatch(r'"?sep=([^"\r\n])"?[\r\n]*', text.waiting[0])  # Excel's way to name it
    text.drop(1 if stated else 0)
    comment = ""
    while text.fill(60):
        found = [*map(_COMMENT.fullmatch, text.waiting[:1000]), None]
        if not (count := found.index(None)):
            break
        comment = text.waiting[count - 1].lstrip("#%` ")
        text.drop(count)
    longest = max(text.waiting[:60], key=len, default="")
    width = max(map(longest.count, _SEPARATORS[:-1])) or len(longest.split(maxsplit=2_000_000))
    check_width(width)
    head = list(islice(filter(str.strip, text.waiting), 30 if width > 100 else 60))
    separator = stated[1] if stated else _separator(head)
    sample = [(text.taken, names)] if (names := _commented_header(comment, head, separator)) else []
    sample += text.rows(max(sample_size(width), 60 if len(longest) < 300 else 0), separator)
    grid = Grid(sample, request, unit="Line", usual_decimal=None if separator == ";" else ".")
    while text.fill():
        if not any(map(str.strip, text.waiting)):
            text.drop(len(text.waiting))
        elif not _add_plain(grid, text, separator):
            grid.add(text.rows(len(text.waiting), separator))
    return Content(grid.table())


def _commented_header(comment: str, lines: list[str], separator: str) -> list[str]:
    """The column names in the last comment above the data, where NumPy writes them."""
    with suppress(csv.Error, ValueError):
        names, first = _reader([comment, *lines[:1]], separator)
        if len(names) == len(first) and names_roles(names) and not names_roles(first):
            return names
    return []


def _add_plain(grid: Grid, text: _Text, separator: str) -> bool:
    """Parse the waiting lines at once, if they are all regular rows with plain numbers."""
    lines, columns = text.waiting, grid.columns
    joined = "".join(lines)
    if all(column.is_coded for column in columns):
        return False
    if separator != "," and grid.decimal != "." and ("." in joined or "," in joined):
        return False
    # NumPy does not skip spaces before a quote, and cannot see that one stays open.
    has_odd_quotes = '"' in joined and (f'{separator} "' in joined or lines[-1].count('"') % 2)
    if has_odd_quotes or (grid.decimal == "," and "." in joined):
        return False
    routes = [_by_numpy] if '"' in joined or separator == " " else [_by_arrow, _by_numpy]
    for route in routes:
        with suppress(ValueError):
            matrix = route(lines, columns, separator)
            if matrix.shape == (len(lines), len(columns)):
                grid.add_parsed(range(text.taken + 1, text.taken + 1 + len(lines)), matrix)
                text.drop(len(lines))
                return True
    return False


def _by_arrow(lines: list[str], columns: list[Column], separator: str) -> Floats:
    """For a wide table whose text is all at its sides."""
    numeric = [position for position, column in enumerate(columns) if not column.is_coded]
    start, end = numeric[0], numeric[-1] + 1
    if len(numeric) < max(end - start, 20) or (separator != "," and "," in "".join(lines)):
        raise ValueError
    heads = [line.rstrip("\r\n").split(separator, start) for line in lines]
    tails = [head.pop().rsplit(separator, len(columns) - end) for head in heads]
    matrix = np.empty((len(lines), len(columns)))
    middles = [tail.pop(0).replace(separator, ",") for tail in tails]
    matrix[:, start:end] = number_rows(middles, end - start)
    sides = [*zip(*heads, strict=True), *zip(*tails, strict=True)]
    for position, found in zip([*range(start), *range(end, len(columns))], sides, strict=True):
        matrix[:, position] = [columns[position].codes[cell.lstrip(" ")] for cell in found]
    return matrix


def _by_numpy(lines: list[str], columns: list[Column], separator: str) -> Floats:
    converters: Any = {
        position: lambda cell, codes=column.codes: codes[cell.lstrip(" ")]
        for position, column in enumerate(columns)
        if column.is_coded
    }
    delimiter = None if separator == " " else separator
    return np.loadtxt(
        lines, delimiter=delimiter, comments=None, quotechar='"', converters=converters, ndmin=2
    )
