"""Loading the variables of a version 5 MAT-file, without trusting what it declares.

Cell arrays and structs are taken apart here, and SciPy is given one checked matrix at a time.
Given a whole variable, it would hold every bag dense at once, could be neither cancelled nor
limited, and would crash the process on a wrong type code.
"""

import io
import struct
import zlib
from math import prod
from typing import BinaryIO, NamedTuple

import numpy as np

from mildm_core.io import limits
from mildm_core.io.formats.matlab.values import EMPTY, Cells, Struct, Text, Value
from mildm_core.io.tables.text import check_unpacked
from mildm_core.numerics import is_sparse
from mildm_core.progress import checkpoint
from mildm_core.support.errors import DataError

# The codes of MathWorks' MAT-File Format.
_INT8, _INT32, _UINT32, _MATRIX, _COMPRESSED = 1, 5, 6, 14, 15
_DATA_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CELL, _STRUCT, _OBJECT, _CHAR, _SPARSE, _OPAQUE = 1, 2, 3, 4, 5, 17
_PLAIN_CLASSES, _COMPLEX = range(4, 16), 0x800
_UNNAMED = "__function_workspace__"  # what SciPy calls a variable without a name
_SPARSE_BELOW = 0.1
_DEEPEST = 8


class _Element(NamedTuple):
    kind: int
    data: bytes


class _Heading(NamedTuple):
    """What every array starts with. `end` is where it stops, in unpacked bytes."""

    flags: int
    shape: tuple[int, ...]
    name: str
    end: int

    @property
    def array_class(self) -> int:
        return self.flags & 0xFF


def _name(data: bytes) -> str:
    return data.partition(b"\0")[0].decode("ascii", "replace")


class _Variable:
    """The variable at the file's position, unpacked as it is read."""

    def __init__(self, file: BinaryIO, header: bytes, size: int) -> None:
        self._file, self._header, self._size = file, header, size
        self._order = "<" if header.endswith(b"IM") else ">"
        kind, length = struct.unpack(f"{self._order}II", file.read(8))
        self.end_in_file = file.tell() + length
        self._inflater = zlib.decompressobj() if kind == _COMPRESSED else None
        self._position, self._limit, self._sparse_rows = 0, 8, 0
        if self._inflater:
            kind, length = self._words(self._read(8))
            check_unpacked(length, size)
        self._limit = self._position + length + 8
        self.heading = self._heading(length) if kind == _MATRIX and length else None

    def _words(self, data: bytes) -> tuple[int, ...]:
        return struct.unpack(f"{self._order}{len(data) // 4}I", data)

    def _read(self, count: int) -> bytes:
        self._position += count
        if count < 0 or self._position > self._limit:
            raise EOFError
        pieces = []
        while count:
            checkpoint(self._file.tell() / self._size)
            if self._inflater:
                packed = self._inflater.unconsumed_tail or self._file.read(1 << 14)
                piece = self._inflater.decompress(packed, min(count, 4 * limits.BLOCK))
                is_spent = self._inflater.eof or not packed
            else:
                piece, is_spent = self._file.read(min(count, 4 * limits.BLOCK)), True
            if not piece and is_spent:
                raise EOFError
            pieces.append(piece)
            count -= len(piece)
        return b"".join(pieces)

    def _element(self) -> _Element:
        tag = self._read(8)
        kind, length = self._words(tag)
        if kind >> 16:  # a small element fits in the tag itself
            return _Element(kind & 0xFFFF, tag[4 : 4 + (kind >> 16)])
        data = self._read(length)
        self._read(-length % 8)
        return _Element(kind, data)

    def _heading(self, length: int) -> _Heading:
        end = self._position + length
        flags, _ = struct.unpack(f"{self._order}II", self._element().data)
        shape = () if flags & 0xFF == _OPAQUE else self._words(self._element().data)
        return _Heading(flags, shape, _name(self._element().data), end)

    def _inner(self, depth: int) -> Value:
        kind, length = self._words(self._read(8))
        if kind != _MATRIX:
            raise EOFError
        return self.value(self._heading(length), depth + 1) if length else EMPTY

    def value(self, heading: _Heading, depth: int = 0) -> Value:
        if len(heading.shape) == 2 and depth <= _DEEPEST and not heading.flags & _COMPLEX:
            count = prod(heading.shape)
            if heading.array_class == _CELL:
                values = [self._inner(depth) for _ in range(count)]
                return Cells(heading.shape[0], values) if values else EMPTY
            if heading.array_class in (_STRUCT, _OBJECT):
                return self._struct(heading, count, depth)
            if heading.array_class in _PLAIN_CLASSES:
                return self._plain(heading, count)
        self._read(heading.end - self._position)
        return None

    def _struct(self, heading: _Heading, count: int, depth: int) -> Value:
        if heading.array_class == _OBJECT:
            self._element()  # the name of its class
        (width,) = struct.unpack(f"{self._order}I", self._element().data)
        packed = self._element().data
        names = [
            _name(packed[start : start + width]) for start in range(0, len(packed), width or 1)
        ]
        values = [self._inner(depth) for _ in range(count * len(names))]
        fields = {name: values[place :: len(names)] for place, name in enumerate(names)}
        return Struct(count, fields) if values else EMPTY

    def _plain(self, heading: _Heading, count: int) -> Value:
        """Text or a matrix, whose type codes and size are checked before SciPy sees them."""
        holds_sparse = heading.array_class == _SPARSE
        parts = [self._element() for _ in range(3 if holds_sparse else 1)]
        if self._position != heading.end or any(part.kind not in _DATA_TYPES for part in parts):
            raise EOFError
        if not count:
            return Text([]) if heading.array_class == _CHAR else EMPTY
        if holds_sparse:  # its rows take no room in the file, but do in memory
            self._sparse_rows += heading.shape[0]
            check_unpacked(4 * self._sparse_rows, self._size)
        elif count > len(parts[0].data) + 8:  # SciPy makes spaces of text that has no data
            raise EOFError
        flags = _Element(_UINT32, struct.pack(f"{self._order}II", heading.flags, 0))
        shape = _Element(_INT32, struct.pack(f"{self._order}II", *heading.shape))
        stream = self._as_file([flags, shape, _Element(_INT8, b""), *parts])
        parts.clear()
        return _tidied(_parsed(stream))

    def _as_file(self, elements: list[_Element]) -> io.BytesIO:
        pieces = []
        for kind, data in elements:
            pieces += [
                struct.pack(f"{self._order}II", kind, len(data)),
                data,
                bytes(-len(data) % 8),
            ]
        tag = struct.pack(f"{self._order}II", _MATRIX, sum(map(len, pieces)))
        return io.BytesIO(b"".join([self._header, tag, *pieces]))


def _parsed(stream: io.BytesIO) -> Value:
    from scipy.io import loadmat

    try:
        with stream:
            value = loadmat(stream, spmatrix=False)[_UNNAMED]
        if is_sparse(value):
            value.check_format(full_check=True)
    except MemoryError:
        raise
    except Exception as error:
        raise EOFError from error
    if is_sparse(value) and (np.diff(value.indptr) < 0).any():
        raise EOFError  # check_format skips this if nothing is stored
    return value


def _tidied(value: Value) -> Value:
    """Text, or a matrix of floats that is sparse if it is mostly zeros."""
    from scipy import sparse

    if value.dtype.kind == "U":
        return Text(["".join(row) for row in value.tolist()])
    if is_sparse(value):
        return sparse.csr_array(value, dtype=np.float64)
    if value.size > 1 and len(stored := np.flatnonzero(value.T != 0)) < _SPARSE_BELOW * value.size:
        columns, rows = np.divmod(stored.astype(np.int32), len(value))
        return sparse.csr_array((value[rows, columns], (rows, columns)), value.shape, np.float64)
    return value.astype(np.float64, copy=False)


class MatFile:
    """Lists an open file's variables, and loads each when it is first asked for."""

    def __init__(self, file: BinaryIO, size: int) -> None:
        self._file, self._size, self._header = file, size, file.read(128)
        if self._header[124:] not in (b"\0\x01IM", b"\x01\0MI"):
            raise DataError("Only MATLAB files of versions 5 to 7 can be read. Save it with -v7.")
        self._starts: dict[str, int] = {}
        self._loaded: dict[str, Value] = {}
        self.cell_arrays: list[str] = []
        while (start := file.tell()) < size:
            variable = _Variable(file, self._header, size)
            # The variable without a name holds the insides of MATLAB's own objects.
            if variable.heading and (name := variable.heading.name):
                self._starts[name] = start
                if variable.heading.array_class == _CELL:
                    self.cell_arrays.append(name)
            file.seek(variable.end_in_file)
        self.names = list(self._starts)

    def load(self, name: str) -> Value:
        if name not in self._loaded:
            self._file.seek(self._starts[name])
            variable = _Variable(self._file, self._header, self._size)
            self._loaded[name] = variable.heading and variable.value(variable.heading)
        return self._loaded[name]
