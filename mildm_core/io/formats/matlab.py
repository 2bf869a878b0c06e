"""Reading a MATLAB cell array with a row for each bag: its matrix, its label, perhaps its name."""

import io
import struct
import zlib
from collections.abc import Iterator
from functools import partial
from math import nan
from typing import Any, BinaryIO

import numpy as np

from mildm_core.io import limits
from mildm_core.io.formats.candidate import Candidate, Parse
from mildm_core.io.questions import ChoiceNeeded, which
from mildm_core.io.request import Request
from mildm_core.io.roles.partitions import same_partition
from mildm_core.io.tables import cells
from mildm_core.io.tables.matrices import join_rows
from mildm_core.io.tables.table import Column, Content, Table, check_width
from mildm_core.io.tables.text import check_unpacked
from mildm_core.numerics import Floats, Ints, Matrix, dense, is_sparse
from mildm_core.progress import checkpoint
from mildm_core.support.errors import DataError

# The codes of MathWorks' MAT-File Format.
_MATRIX, _COMPRESSED = 14, 15
_DATA_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CELL_CLASS, _SPARSE_CLASS, _READABLE_CLASSES, _COMPLEX = 1, 5, range(4, 16), 0x800
_UNNAMED = "__function_workspace__"  # what SciPy calls a variable without a name
_SPARSE_BELOW = 0.1
_INSTANCE_LABELS = "this last column holds instance labels, which give the answer away"
_LAYOUT = "It should hold a cell array with a row for each bag: the bag's matrix, then its label."


def claim(file: Candidate) -> Parse | None:
    if file.signature.startswith(b"MATLAB ") or file.request.suffix == ".mat":
        return partial(read_matlab, file.request)
    return None


class _Variable:
    """One variable of a version 5 file, unpacked as it is read.

    SciPy parses its cells one at a time. Given the whole variable, it would hold every bag dense
    at once, and could be neither cancelled nor limited.
    """

    def __init__(self, file: BinaryIO, order: str, size: int) -> None:
        self.file, self.order, self.size = file, order, size
        kind, length = struct.unpack(f"{order}II", file.read(8))
        self.end = file.tell() + length
        self._inflater = zlib.decompressobj() if kind == _COMPRESSED else None
        if self._inflater:
            kind, length = struct.unpack(f"{order}II", self.read(8))
            check_unpacked(length, size)
        self._left = length
        self.shape: tuple[int, ...] = ()
        if kind == _MATRIX and self._words(self.element()[8:12])[0] & 0xFF == _CELL_CLASS:
            dimensions, name = self.element(), self.element()
            self.shape = self._words(dimensions[8 : 8 + self._words(dimensions[4:8])[0]])
            self.name = name[8 if len(name) > 8 else 4 :].rstrip(b"\0").decode("ascii", "replace")

    def _words(self, data: bytes) -> tuple[int, ...]:
        return struct.unpack(f"{self.order}{len(data) // 4}I", data)

    def read(self, count: int) -> bytes:
        pieces = []
        while count:
            checkpoint(self.file.tell() / self.size)
            if self._inflater:
                packed = self._inflater.unconsumed_tail or self.file.read(1 << 14)
                piece = self._inflater.decompress(packed, min(count, 4 * limits.BLOCK))
                is_spent = self._inflater.eof or not packed
            else:
                piece, is_spent = self.file.read(min(count, 4 * limits.BLOCK)), True
            if not piece and is_spent:
                raise EOFError
            pieces.append(piece)
            count -= len(piece)
        return b"".join(pieces)

    def element(self) -> bytes:
        tag = self.read(8)
        kind, length = self._words(tag)
        length = _padded(kind, length)
        self._left -= 8 + length
        if self._left < -8:
            raise EOFError
        return tag + self.read(length)


def _variables(file: BinaryIO, order: str, size: int) -> Iterator[_Variable]:
    """The cell arrays that have the shape of a table of bags."""
    file.seek(128)
    while file.tell() < size:
        variable = _Variable(file, order, size)
        if len(variable.shape) == 2 and min(variable.shape) > 0:
            yield variable
        file.seek(variable.end)


def _cells(request: Request) -> tuple[tuple[int, ...], list[Any]]:
    """The shape of the cell array, and its cells column by column."""
    size = request.path.stat().st_size
    with request.path.open("rb") as file:
        header = file.read(128)
        if header[124:] not in (b"\0\x01IM", b"\x01\0MI"):
            raise DataError("Only MATLAB files of versions 5 to 7 can be read. Save it with -v7.")
        order = "<" if header.endswith(b"IM") else ">"
        names = [variable.name for variable in _variables(file, order, size)]
        if request.options.sheet in names:
            names = [request.options.sheet]
        if not names:
            raise DataError(f"It has no cell array. {_LAYOUT}")
        if len(names) > 1:
            raise ChoiceNeeded(which("Which variable holds the bags?", "sheet", names))
        variable = next(v for v in _variables(file, order, size) if v.name == names[0])
        count = variable.shape[0] * variable.shape[1]
        return variable.shape, [_value(header, order, variable.element()) for _ in range(count)]


def _check_cell(element: bytes, order: str) -> None:
    """SciPy trusts a cell's type codes, and a wrong one would crash the process."""
    kinds, position = [], 8
    while position < len(element):
        kind, length = struct.unpack_from(f"{order}II", element, position)
        kinds.append(kind & 0xFFFF)
        position += 8 + _padded(kind, length)
        if len(kinds) > 6:
            break
    (flags,) = struct.unpack_from(f"{order}I", element, 16)
    if flags & 0xFF not in _READABLE_CLASSES or flags & _COMPLEX:
        raise DataError(f"A cell holds neither text nor a matrix of real numbers. {_LAYOUT}")
    expected = 6 if flags & 0xFF == _SPARSE_CLASS else 4
    # The flags take 8 bytes, and so do two dimensions.
    if element[8:16] + element[24:32] != struct.pack(f"{order}4I", 6, 8, 5, 8):
        raise DataError(f"A cell is damaged, or has more than two dimensions. {_LAYOUT}")
    if position != len(element) or len(kinds) != expected or not _DATA_TYPES.issuperset(kinds):
        raise EOFError


def _padded(kind: int, length: int) -> int:
    """The bytes after a tag. A small element fits in the tag itself."""
    return 0 if kind >> 16 else length + -length % 8


def _value(header: bytes, order: str, element: bytes) -> Any:
    """A cell's text or matrix, sparse if it is mostly zeros."""
    from scipy import sparse
    from scipy.io import loadmat

    if len(element) == 8:
        return np.empty((0, 0))
    _check_cell(element, order)
    try:
        value = loadmat(io.BytesIO(header + element))[_UNNAMED]
        if hasattr(value, "check_format"):
            value.check_format(full_check=True)
    except MemoryError:
        raise
    except Exception as error:
        raise EOFError from error
    if value.dtype.kind == "U":
        return "".join(value.ravel())
    if is_sparse(value):
        check_width(max(value.shape))
        if (np.diff(value.indptr) < 0).any():  # check_format skips this if nothing is stored
            raise EOFError
        return sparse.csr_array(value, dtype=np.float64)
    if value.size > 1 and len(stored := np.flatnonzero(value.T != 0)) < _SPARSE_BELOW * value.size:
        columns, rows = np.divmod(stored.astype(np.int32), len(value))
        return sparse.csr_array((value[rows, columns], (rows, columns)), value.shape, np.float64)
    return value.astype(np.float64, copy=False)


def _size(value: Any) -> int:
    return 0 if isinstance(value, str) else int(np.prod(value.shape))


def _instances(bags: list[Matrix]) -> Matrix:
    filled = [bag for bag in bags if _size(bag)]
    if not filled or any(isinstance(bag, str) for bag in bags):
        raise DataError(f"Its cells do not hold a matrix for each bag. {_LAYOUT}")
    width = filled[0].shape[1]
    check_width(width)
    for number, bag in enumerate(bags, 1):
        if _size(bag) and bag.shape[1] != width:
            raise DataError(
                f"Bag {number} has {bag.shape[1]} columns and the first has {width}. Each bag "
                "needs a row for each instance. Transpose the matrices if they have a column each."
            )
    if 2 * sum(_size(bag) for bag in filled if is_sparse(bag)) < sum(map(_size, filled)):
        filled = list(map(dense, filled))
    return join_rows(filled, width)


def _are_instance_labels(values: Floats, sizes: Ints, labels: Floats) -> bool:
    """Whether each bag's highest value is just its label, or the same for all bags of a class."""
    filled = sizes > 0
    highest = np.maximum.reduceat(values, (np.cumsum(sizes) - sizes)[filled])
    classes, codes = np.unique(labels[filled], return_inverse=True)
    if np.isnan(classes).any() or not set(np.unique(values)) <= {-1, 0, 1, *classes[:20]}:
        return False
    if len(classes) == 1:
        return bool(((highest > 0) == (classes[0] > 0)).all())
    return same_partition(codes, np.unique(highest, return_inverse=True)[1])


def read_matlab(request: Request) -> Content:
    try:
        (count, width), values = _cells(request)
    except (struct.error, IndexError) as error:
        raise EOFError from error
    by_column = [values[start : start + count] for start in range(0, len(values), count)]
    if count < width and all(max(map(_size, column)) > 1 for column in by_column[:2]):
        by_column = [values[start::count] for start in range(count)]  # a column for each bag
    bags = max(by_column, key=lambda column: sum(map(_size, column)))
    sizes = np.array([bag.shape[0] if _size(bag) else 0 for bag in bags])
    matrix, ends = _instances(bags), np.cumsum(sizes)
    features = [Column(f"f{position + 1}") for position in range(matrix.shape[1])]
    columns, codes = [], []
    for position, found in enumerate(by_column, 1):
        if found is bags or max(map(_size, found)) > 1:
            inner = features if found is bags else []
            columns.append(Column(f"column {position}", kind="relational", inner=inner))
            codes.append([value.shape[0] if _size(value) else 0 for value in found])
            continue
        columns.append(column := Column(f"column {position}", "cells"))
        texts = [
            value
            if isinstance(value, str)
            else cells.number_text(value.sum() if value.size else nan)
            for value in found
        ]
        codes.append([column.codes[text] for text in texts])
    scalars = [column for column in columns if column.is_coded]
    if len(scalars) == 1:
        scalars[0].is_output = True
    for column, own in zip(columns, codes, strict=True):
        if column.is_coded and len(features) > 1:
            names = [cells.as_number(text) for text in column.codes]
            labels = np.array(names, dtype=np.float64)[own]
            if _are_instance_labels(dense(matrix[:, [-1]]).ravel(), sizes, labels):
                features[-1].doubt = _INSTANCE_LABELS

    def where(row: int) -> str:
        bag = int(np.searchsorted(ends, row, "right"))
        return f"Bag {bag + 1}, instance {row - ends[bag] + sizes[bag] + 1}"

    outer = Table(columns, np.array(codes, dtype=np.float64).T, lambda row: f"Bag {row + 1}")
    return Content(Table(features, matrix, where), outer, sizes)
