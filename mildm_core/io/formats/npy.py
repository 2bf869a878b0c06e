"""Reading one bag from a NumPy file, .npy or .npz. Nothing in it is ever unpickled."""

import zipfile
from functools import partial
from math import prod
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy_format

from mildm_core.io import limits
from mildm_core.io.formats.arrays import Stored, bag_of_array, bag_of_arrays
from mildm_core.io.formats.candidate import Candidate, Parse, failing_as_damaged
from mildm_core.io.request import Request
from mildm_core.io.tables.table import Content
from mildm_core.io.tables.text import check_unpacked
from mildm_core.numerics import blocks
from mildm_core.progress import checkpoint


def claim(file: Candidate) -> Parse | None:
    if file.signature.startswith(npy_format.MAGIC_PREFIX):
        return partial(read_npy, file.request)
    if file.zip_members is not None and is_npz(file.zip_members, file.request.suffix):
        return partial(read_npz, file.request)
    return None


def is_npz(members: list[str], suffix: str) -> bool:
    """A .zip of .npy files looks the same inside, but each of its arrays is a bag."""
    holds_arrays = bool(members) and all(name.endswith(".npy") for name in members)
    return suffix == ".npz" or (holds_arrays and suffix != ".zip")


def read_npy(request: Request) -> Content:
    with request.path.open("rb") as file, failing_as_damaged():
        return bag_of_array(_stored("", file, request.path.stat().st_size), request)


def read_npz(request: Request) -> Content:
    with failing_as_damaged(), zipfile.ZipFile(request.path) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        check_unpacked(sum(member.file_size for member in members), request.path.stat().st_size)
        arrays = [
            _stored(member.filename.removesuffix(".npy"), archive.open(member), member.file_size)
            for member in members
        ]
        return bag_of_arrays(arrays, request)


def _stored(name: str, file: IO[bytes], size: int) -> Stored:
    shape, is_fortran, dtype = read_header(file, size)
    return Stored(name, shape, dtype, partial(_values, file, shape, dtype, is_fortran))


def read_header(file: IO[bytes], size: int) -> tuple[tuple[int, ...], bool, np.dtype]:
    """The shape, whether it is stored by columns, and the type. Leaves the file at the values."""
    version, _ = npy_format.read_magic(file)
    read = npy_format.read_array_header_1_0 if version == 1 else npy_format.read_array_header_2_0
    shape, is_fortran, dtype = read(file, max_header_size=limits.BLOCK)
    if version == 3 and dtype.names:  # it is version 2 in UTF-8, and has no reader of its own
        dtype.names = tuple(field.encode("latin-1").decode() for field in dtype.names)
    if not dtype.hasobject and prod(shape) * dtype.itemsize != size - file.tell():
        raise EOFError
    return shape, is_fortran, dtype


def _values(file: Any, shape: tuple[int, ...], dtype: np.dtype, is_fortran: bool) -> np.ndarray:
    values = np.empty(prod(shape), dtype)
    content = values.view(np.uint8)  # NumPy refuses this for objects
    for part in blocks(len(content), 16 * limits.BLOCK):
        checkpoint(part.start / max(1, len(content)))
        if file.readinto(content[part]) < len(content[part]):
            raise EOFError
    return values.reshape(shape, order="F" if is_fortran else "C")
