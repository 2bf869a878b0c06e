"""HDF5 files of one bag."""

import h5py
import numpy as np
import pytest

from mildm_core.support.errors import DataError
from tests.io.formats.reading import check_damage_is_worded, columns_of, table_of

ROWS = np.array([[1, 2], [3, 4]], "f4")


@pytest.fixture
def path(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("slide/features", data=ROWS[None], compression="gzip")
        file["slide/coords"] = [[5, 6], [7, 8]]
    return tmp_path / "a.h5"


def test_features_positions_and_names(path):
    with h5py.File(path, "a") as file:
        file["tile"] = np.array(["é".encode(), b"b"])
        file["of varying length"] = ["a", "b"]
    table = table_of(path)
    expected = {"f1": [1, 3], "f2": [2, 4], "x": [5, 7], "y": [6, 8], "tile": ["é", "b"]}
    assert columns_of(table) == expected and table.matrix.dtype == np.float32


@pytest.mark.parametrize("way", ["link", "storage", "virtual"])
def test_other_files_are_not_followed(path, way):
    with h5py.File(path.with_name("b.h5"), "w") as file:
        if way == "link":
            file["features"] = h5py.ExternalLink(path, "slide/features")
        elif way == "storage":
            file.create_dataset("features", (2, 2), "f4", external=[(path, 0, 16)])
        else:
            layout = h5py.VirtualLayout((2, 2), "i8")
            layout[:] = h5py.VirtualSource(path, "slide/coords", (2, 2))
            file.create_virtual_dataset("features", layout)
    with pytest.raises(DataError, match="other files"):
        table_of(path.with_name("b.h5"))


def test_a_declared_size_is_checked(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("features", (10**10, 100), "f4", chunks=(10, 10))
    with pytest.raises(DataError, match="unpacks to more"):
        table_of(path)


def test_anndata_is_called_what_it_is(path):
    with pytest.raises(DataError, match="AnnData"):
        table_of(path.rename(path.with_suffix(".h5ad")))


def test_matlab_keeps_its_files(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["features"] = ROWS
    assert table_of(path).matrix.tolist() == ROWS.tolist()
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    with pytest.raises(DataError, match="Only MATLAB files"):
        table_of(path)


def test_damage(path):
    check_damage_is_worded(path)
