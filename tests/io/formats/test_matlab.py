from itertools import product

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from mildm_core.io import ChoiceNeeded, read
from mildm_core.support.errors import DataError
from tests.io.helpers import bags, names, says

MATRICES = [np.array([[1.5, 2, 1], [3, 4, 0]]), np.array([[5, 6, 0]], np.uint8), np.empty((0, 0))]
BAGS = [("1", "1", [[1.5, 2], [3, 4]]), ("2", "-1", [[5, 6]]), ("3", "-1", [])]


def cell_array(*columns):
    cells = np.empty((len(columns[0]), len(columns)), dtype=object)
    for position, column in enumerate(columns):
        for row, value in enumerate(column):
            cells[row, position] = value
    return cells


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("turned", [False, True])
def test_the_instance_labels_are_left_out(tmp_path, packed, turned):
    cells, path = cell_array(MATRICES, [1, -1, -1]), tmp_path / "a.mat"
    savemat(path, {"about": "text", "data": cells.T if turned else cells}, do_compression=packed)
    assert bags(read(path)) == BAGS
    assert says(read(path), "f3", "instance labels")
    assert names(read(path, keep="f3")) == ["f1", "f2", "f3"]


def test_names_sparse_matrices_and_a_last_column_of_measurements(tmp_path):
    matrices = [sparse.csc_array([[0, 2.5]]), sparse.csc_array([[1, 0], [0, 7]]), np.ones((1, 2))]
    savemat(tmp_path / "a.mat", {"x": cell_array(["p", "q", "r"], matrices, ["no", "yes", "no"])})
    assert bags(read(tmp_path / "a.mat")) == [
        ("p", "no", [[0, 2.5]]),
        ("q", "yes", [[1, 0], [0, 7]]),
        ("r", "no", [[1, 1]]),
    ]


@pytest.mark.filterwarnings("ignore")
def test_no_damaged_byte_crashes_the_process(tmp_path):
    matrices = [np.ones((2, 2)), sparse.csc_array([[0, 2.5]])]
    savemat(path := tmp_path / "a.mat", {"data": cell_array(matrices, ["yes", 0])})
    whole, refused = path.read_bytes(), 0
    for position, byte in product(range(128, len(whole), 2), [b"\1", b"\x7f"]):
        path.write_bytes(whole[:position] + byte + whole[position + 1 :])
        try:
            read(path)
        except DataError:
            refused += 1
    assert refused > 100


def test_of_two_variables_the_user_picks_one(tmp_path):
    cells = cell_array(MATRICES, [1, -1, -1])
    savemat(tmp_path / "a.mat", {"training": cells, "test": cells[:2]})
    with pytest.raises(ChoiceNeeded, match=r"(?s)--sheet training.*--sheet test"):
        read(tmp_path / "a.mat")
    assert bags(read(tmp_path / "a.mat", sheet="test")) == BAGS[:2]


@pytest.mark.parametrize(
    ("variable", "length", "message"),
    [
        ("only text", None, "No bags were found"),
        (np.ones((2, 2, 2)), None, "cannot be read: data"),
        (cell_array([np.ones((2, 2)), np.ones((3, 3))], [0, 1]), None, "Bag 2 has 3 columns"),
        (cell_array([{"a": 1}, {"a": 2}], [0, 1]), None, "neither text nor a matrix"),
        (cell_array(MATRICES, [1, 0, 0]), 300, "cut short"),
        (cell_array(MATRICES, [1, 0, 0]), 100, "-v7"),
    ],
)
def test_faults(tmp_path, variable, length, message):
    savemat(path := tmp_path / "a.mat", {"data": variable})
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(DataError, match=message):
        read(path)
