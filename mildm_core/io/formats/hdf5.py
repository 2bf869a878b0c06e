"""Reading one bag from an HDF5 file, such as CLAM, TRIDENT and STAMP write for each slide."""

from functools import partial
from math import prod
from typing import Any

import numpy as np

from mildm_core.io.formats import matlab
from mildm_core.io.formats.arrays import Stored, bag_of_arrays
from mildm_core.io.formats.candidate import Candidate, Parse, failing_as_damaged
from mildm_core.io.request import Request
from mildm_core.io.tables.table import Content
from mildm_core.io.tables.text import check_unpacked
from mildm_core.progress import checkpoint
from mildm_core.support.errors import DataError

_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_USER_BLOCKS = (0, 512, 1024, 2048)
"""The signature may follow a block of the writer's own."""

_ELSEWHERE = "Some of its data is kept in other files. Save it as one file that holds everything."


def claim(file: Candidate) -> Parse | None:
    if matlab.claim(file):  # its version 7.3 is HDF5
        return None
    is_hdf5 = any(file.signature.startswith(_SIGNATURE, start) for start in _USER_BLOCKS)
    return partial(read_hdf5, file.request) if is_hdf5 else None


def read_hdf5(request: Request) -> Content:
    import h5py

    # Locks fail on many network drives.
    with failing_as_damaged(), h5py.File(request.path, "r", locking=False) as file:
        if request.suffix == ".h5ad" or ("obs" in list(file) and "var" in list(file)):
            raise DataError(
                "It is an AnnData file of single cells. Export a CSV file with a row for each "
                "cell, and columns for its sample, its label and its features."
            )
        size = request.path.stat().st_size
        arrays = [_stored(name, data, size) for name, data in _data_sets(file)]
        return bag_of_arrays(arrays, request)


def _data_sets(file: Any) -> list[tuple[str, Any]]:
    """Only hard links are followed, since a soft one may lead on to another file."""
    import h5py

    links: dict[str, Any] = {}
    file.visititems_links(links.__setitem__)
    if any(isinstance(link, h5py.ExternalLink) for link in links.values()):
        raise DataError(_ELSEWHERE)
    items = [(name, file[name]) for name, link in links.items() if isinstance(link, h5py.HardLink)]
    # Its arrays hold ids, labels and features alike, without their names.
    if any("pandas_type" in item.attrs for _, item in items):
        raise DataError("It is a table that pandas stored. Save the table as Parquet or CSV.")
    data_sets = [(name, item) for name, item in items if isinstance(item, h5py.Dataset)]
    if any(data.is_virtual or data.external for _, data in data_sets):
        raise DataError(_ELSEWHERE)
    return data_sets


def _stored(name: str, data: Any, file_size: int) -> Stored:
    # Values of varying length are never read: if they are damaged, the library loops for ever.
    dtype = np.dtype("V") if data.dtype.kind == "O" else data.dtype
    return Stored(name, data.shape or (), dtype, partial(_values, data, file_size))


def _values(data: Any, file_size: int) -> np.ndarray:
    from h5py import h5z

    checkpoint()
    check_unpacked(max(data.size, prod(data.chunks or ())) * data.dtype.itemsize, file_size)
    settings = data.id.get_create_plist()
    if not all(h5z.filter_avail(settings.get_filter(n)[0]) for n in range(settings.get_nfilters())):
        raise DataError("It is compressed in a way that is not read. Save it with gzip or none.")
    if data.size and not data.id.get_storage_size():
        raise EOFError  # never written, so it would read as zeros
    return data[()]
