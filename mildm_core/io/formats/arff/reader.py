"""Reading ARFF, relational or flat, and KEEL's dialect of it."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain

import numpy as np

from mildm_core.io import limits
from mildm_core.io.formats.arff.rows import Rows, omitted_value, split_row, value_of, weight_array
from mildm_core.io.formats.arff.syntax import (
    Malformed,
    bag_lines,
    holds_row,
    read_header,
    text_of,
    tokens,
)
from mildm_core.io.formats.candidate import Candidate, Parse
from mildm_core.io.questions import ChoiceNeeded, which
from mildm_core.io.request import Request
from mildm_core.io.tables import naming
from mildm_core.io.tables.table import Column, Content, Table, check_width
from mildm_core.io.tables.text import Blocks, split_lines, split_long_lines
from mildm_core.progress import checkpoint
from mildm_core.support.errors import DataError

Lines = Iterator[tuple[int, str]]

ALL_FEATURES = "% Every attribute of the bag is a feature."
"""The first line of the files we write, so that reading them again leaves nothing out."""

GROUP_REMARK, POSITIVE_REMARK = "% The groups are from: ", "% The positive class is: "
"""May follow that line, each with a quoted text."""


_KEYWORD = re.compile(r"^[ \t]*@(?:relation|attribute)[ \t]", re.I | re.M)


def claim(file: Candidate) -> Parse | None:
    if file.request.suffix == ".arff" or _KEYWORD.search(file.head, 0, 1 << 16):
        return partial(read_arff, file.blocks(), file.request)
    return None


def numbered(blocks: Blocks) -> Lines:
    """The lines that are neither empty nor comments."""
    every = enumerate(chain.from_iterable(map(split_long_lines, blocks)), 1)
    return ((number, line) for number, line in every if holds_row(line))


def read_arff(blocks: Blocks, request: Request) -> Content:
    first = next(blocks)
    lines = numbered(chain([first], blocks))
    columns, outputs = read_header(lines)
    for column in columns:
        column.is_output = column.name in outputs
    if first.startswith(ALL_FEATURES):
        _take_remarks(split_lines(first[: 1 << 16])[1:3], columns)
    if not any(column.kind == "relational" for column in columns):
        if outputs:
            lines = ((number, line.replace("<null>", "?")) for number, line in lines)
        return Content(flat_table(lines, columns))
    return _relational(lines, columns, _chosen_bag(columns, request))


def _take_remarks(lines: list[str], columns: list[Column]) -> None:
    """A file that we wrote has been asked about already."""

    def remark(start: str) -> str | None:
        for line in lines:
            with suppress(Malformed, IndexError):
                if line.startswith(start):
                    return text_of(tokens(line.removeprefix(start))[0])
        return None

    for column in columns:
        column.is_settled = True
        if column.name == "group":
            column.group_of = remark(GROUP_REMARK) or "group"
        if column.name == "class":
            column.is_output, column.positive = True, remark(POSITIVE_REMARK)
            column.is_amount = column.kind == "numeric"
        for inner in column.inner:
            inner.is_feature = True


def flat_table(lines: Iterable[tuple[int, str]], columns: list[Column]) -> Table:
    numbers = array("q")
    rows = Rows(columns, lambda row: f"Line {numbers[row]}")
    for number, line in lines:
        numbers.append(number)
        rows.add([line])
    return rows.table()


def _chosen_bag(columns: list[Column], request: Request) -> Column:
    candidates = [column for column in columns if column.kind == "relational"]
    for name in (request.options.bag_column, request.like.bag_column):
        if name and (column := naming.find(name, columns)) in candidates:
            return column
    if request.features and len(candidates) > 1:
        wanted = {feature.name for feature in request.features}
        fitting = [bag for bag in candidates if wanted <= {column.name for column in bag.inner}]
        candidates = fitting or candidates
    if len(candidates) > 1:
        names = [column.name for column in candidates]
        raise ChoiceNeeded(which("Which relational attribute holds the bags?", "bag_column", names))
    return candidates[0]


def _relational(lines: Lines, columns: list[Column], bag: Column) -> Content:
    position, width = columns.index(bag), len(columns)
    check_width(width, limits.TEXT_ATTRIBUTES, "attributes outside the bag")
    naming_position = _naming_position(columns)
    places: list[str] = []
    starts = [0]

    def where(row: int) -> str:
        owner = bisect_right(starts, row) - 1
        return f"{places[owner]}, instance {row - starts[owner] + 1}"

    rows = Rows(bag.inner, where)
    values, weights = array("d"), {}
    for number, line in lines:
        if len(places) % 1024 == 0:
            checkpoint()
        try:
            indices, words, weight = split_row(tokens(line), width)
            cells = dict(zip(range(width) if indices is None else indices, words, strict=True))
            values.extend(
                value_of(cells[index], column) if index in cells else omitted_value(column)
                for index, column in enumerate(columns)
            )
        except Malformed as fault:
            rows.flush()  # so that the first fault of the file is the one reported
            name = _leading_name(line) if naming_position == 0 else None
            raise DataError(f"Line {number}, bag {name or len(places) + 1}: {fault}") from None
        if weight != 1:
            weights[len(places)] = weight
        name = text_of(cells[naming_position]) if naming_position in cells else None
        places.append(f"Line {number}, bag {name or len(places) + 1}")
        token = cells.get(position, "?")
        instances = [] if token == "?" else bag_lines(token)
        starts.append(starts[-1] + len(instances))
        rows.add(instances)
    matrix, sizes = np.array(values).reshape(-1, width), np.diff(starts)
    matrix[:, position] = sizes
    bags = Table(columns, matrix, places.__getitem__, weight_array(weights, len(places)))
    return Content(rows.table(), bags, sizes)


def _naming_position(columns: list[Column]) -> int:
    """The attribute that names a bag in messages, which come before roles are settled."""
    for position, column in enumerate(columns):
        if column.kind != "relational" and naming.hint(column.name) in naming.ID_HINTS:
            return position
    return 0 if columns[0].is_coded and not naming.hint(columns[0].name) else -1


def _leading_name(line: str) -> str | None:
    """The first value of a row that may be broken further on."""
    try:
        words = tokens(line[:200].partition(",")[0])
    except Malformed:
        return None
    return text_of(words[0]) if words and words[0] != "{" else None
