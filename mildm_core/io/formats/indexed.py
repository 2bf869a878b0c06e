"""Reading lines whose features are written as index:value, after the columns of ids and labels."""

import csv
import re
from array import array
from collections.abc import Iterable
from functools import partial
from itertools import chain

import numpy as np

from mildm_core.io.formats.candidate import Candidate, Parse
from mildm_core.io.request import Request, shown
from mildm_core.io.tables import cells
from mildm_core.io.tables.table import Codes, Column, Content, Table, check_width
from mildm_core.io.tables.text import Blocks, split_lines
from mildm_core.numerics import Floats
from mildm_core.progress import checkpoint
from mildm_core.support.errors import DataError

_PAIR = re.compile(r"(\d{1,9}):([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)", re.A)
_TIME = re.compile(r"(?:[01]?\d|2[0-3]):[0-5]\d")
_FIRST_PAIR = re.compile(rf"[,;\t ]+(?={_PAIR.pattern}(?:[,;\t ]|$))", re.A)
_BETWEEN_PAIRS = re.compile(r"[,;\t ]+")
# Elsewhere than after a pair or a prefix, # may be part of a name.
_COMMENT = re.compile(r"(?<=:)([-+.\deE]+)[\t ]*#.*")
_PREFIX = re.compile(r"[^\s,;]+:[-+]?\d+(?:\.\d+)?")
_SPARSE_BELOW = 0.1


def claim(file: Candidate) -> Parse | None:
    if is_indexed(file.head):
        return partial(read_indexed, file.blocks(), file.request)
    return None


def _data_lines(lines: Iterable[str]) -> Iterable[tuple[int, str]]:
    bare = (_COMMENT.sub(r"\1", line) if "#" in line else line for line in lines)
    stripped = ((number, line.strip(",; \t")) for number, line in enumerate(bare, 1))
    return ((n, line) for n, line in stripped if line and not line.startswith(cells.REMARKS))


def _cut(line: str) -> tuple[list[str], list[str]]:
    """A line's leading cells, and the rest."""
    start = _FIRST_PAIR.search(line)
    head, tail = (line[: start.start()], line[start.end() :]) if start else (line, "")
    separator = next((mark for mark in "\t;," if mark in head), " ")
    leading = next(csv.reader([head], delimiter=separator, skipinitialspace=True))
    return leading, _BETWEEN_PAIRS.split(tail) if tail else []


def is_indexed(block: str) -> bool:
    """Whether the first lines end in pairs whose indices rise, and are not just times of day."""
    lines = [line for _, line in _data_lines(split_lines(block[: 1 << 18])[:40]) if ":" in line]
    tails = [_cut(line)[1] for line in lines[:-1] or lines]
    pairs = [list(map(_PAIR.fullmatch, tail)) for tail in tails]
    indices = [[int(pair[1]) for pair in line if pair] for line in pairs if all(line)]
    return (
        len(indices) == len(tails)
        and any(len(line) > 1 for line in indices)
        and all(line == sorted(set(line)) for line in indices)
        and not all(_TIME.fullmatch(cell) for tail in tails for cell in tail)
    )


def _split_prefix(whole: Column, codes: Floats) -> tuple[list[Column], Floats]:
    """Take instance:bag:label or bag:label apart. An id such as chr1:100 stays whole."""
    prefixes = [text.split(":") for text in whole.codes]
    if set(map(len, prefixes)) not in ({2}, {3}):
        return [whole], codes
    parts = list(zip(*prefixes, strict=True))
    ends_in_label = set(parts[-1]) <= {"-1", "0", "1", "+1"} or any(
        len(set(ids)) == len(set(zip(ids, parts[-1], strict=True))) for ids in parts[:-1]
    )
    if not ends_in_label:
        return [whole], codes
    # In any other order, the values have to tell which part is which.
    is_usual = len(parts) == 3 and len(set(parts[0])) == len(codes)
    numbered = [f"column {position + 1}" for position in range(len(parts))]
    names = ["instance", "bag", "label"] if is_usual else numbered
    columns = [Column(name, "cells") for name in names]
    split = [[own.codes[text] for text in part] for own, part in zip(columns, parts, strict=True)]
    return columns, np.array(split, dtype=np.float64).T[codes.ravel().astype(np.intp)]


def read_indexed(blocks: Blocks, request: Request) -> Content:
    """An index that a line leaves out is 0. Feature 3 is called f3."""
    from scipy import sparse

    columns: list[Column] = []
    line_numbers, codes, ends = array("q"), array("d"), array("q", [0])
    indices, values = array("q"), array("d")
    header: list[str] = []
    for number, line in _data_lines(chain.from_iterable(map(split_lines, blocks))):
        if number % 256 == 0:
            checkpoint()
        leading, pairs = _cut(line)
        if not (columns or pairs or any(map(cells.is_number, leading)) or _PREFIX.fullmatch(line)):
            header = leading  # or a title, which a later line replaces
            continue
        if not columns:
            numbered = [f"column {position + 1}" for position in range(len(leading))]
            names = header[: len(leading)] if len(header) >= len(leading) else numbered
            columns = [Column(name, "cells") for name in names]
        if len(leading) != len(columns):
            raise DataError(
                f"Line {number} has {len(leading)} values before its index:value pairs, where "
                f"the first line has {len(columns)}."
            )
        for text in pairs:
            pair = _PAIR.fullmatch(text)
            if not pair or (len(indices) > ends[-1] and int(pair[1]) <= indices[-1]):
                raise DataError(
                    f"Line {number}: {shown(text)} is not an index:value pair with a rising index."
                )
            indices.append(int(pair[1]))
            values.append(float(pair[2]))
        codes.extend(column.codes[cell] for column, cell in zip(columns, leading, strict=True))
        line_numbers.append(number)
        ends.append(len(indices))
    # A file to be predicted need not use the last of the model's features.
    wanted = [int(f.name[1:]) for f in request.features or () if re.fullmatch(r"f\d{1,9}", f.name)]
    used = np.concatenate([indices, wanted, [1]]).astype(np.int64)
    first, width = int(used.min()), int(used.max() - used.min() + 1)
    check_width(width)
    features = sparse.csr_array((values, np.subtract(indices, first), ends), (len(ends) - 1, width))
    leading_codes = np.reshape(codes, (len(line_numbers), len(columns)))
    if len(columns) == 1:
        columns, leading_codes = _split_prefix(columns[0], leading_codes)
    elif len(columns) == 2 and all(text.startswith("qid:") for text in columns[1].codes):
        queries = Codes({text[4:]: code for text, code in columns[1].codes.items()})
        columns = [Column("label", "cells", columns[0].codes), Column("bag", "cells", queries)]
    matrix = sparse.hstack([sparse.csr_array(leading_codes), features], format="csr")
    matrix.eliminate_zeros()
    if features.nnz >= _SPARSE_BELOW * len(line_numbers) * width:
        matrix = matrix.toarray()
    columns += [Column(f"f{first + position}", is_measured=True) for position in range(width)]
    return Content(Table(columns, matrix, lambda row: f"Line {line_numbers[row]}"))
