"""NumPy files, and the choice among a file's arrays."""

import numpy as np
import pytest

from mildm_core.io.questions import ChoiceNeeded
from mildm_core.io.tables import naming
from mildm_core.support.errors import DataError
from tests.io.formats.reading import check_damage_is_worded, columns_of, table_of

ROWS = np.arange(12).reshape(3, 4)
COORDS = np.array([[2**24 + 1, 2], [3, 4], [5, 6]])


@pytest.fixture
def stored(tmp_path):
    def store(array=None, **arrays):
        if arrays:
            np.savez_compressed(tmp_path / "a.npz", **arrays)
            return tmp_path / "a.npz"
        np.save(tmp_path / "a.npy", array)
        return tmp_path / "a.npy"

    return store


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    ("given", "held"), [(">f4", "f4"), ("f2", "f4"), ("u1", "f4"), ("i4", "f8"), ("f8", "f8")]
)
def test_the_matrix_is_ready_to_use(stored, given, held, order):
    matrix = table_of(stored(ROWS.astype(given, order=order))).matrix
    assert matrix.tolist() == ROWS.tolist() and matrix.dtype == np.dtype(held)
    assert matrix.flags.c_contiguous and matrix.flags.writeable


@pytest.mark.parametrize(
    ("given", "held"),
    [((1, 3, 4), (3, 4)), ((4,), (1, 4)), ((1, 4, 1, 1), (1, 4)), ((0, 4), (0, 4))],
)
def test_shapes(stored, given, held):
    table = table_of(stored(np.zeros(given)))
    assert table.matrix.shape == held
    assert list(columns_of(table)) == ["f1", "f2", "f3", "f4"]


@pytest.mark.filterwarnings("ignore:Stored array in format 3.0")
def test_fields_are_named_columns(stored):
    records = np.array([("a", 1.5, 2)], [("cell", "U3"), ("面积", "f4"), ("spots", "i2")])
    assert columns_of(table_of(stored(records))) == {"面积": [1.5], "spots": [2], "cell": ["a"]}


@pytest.mark.parametrize(
    ("array", "words"),
    [
        (np.array([{}, {}]), "could run code"),
        (np.zeros((2, 2, 3)), "3 dimensions"),
        (np.array(["a"]), "plain numbers"),
    ],
)
def test_what_is_no_bag(stored, array, words):
    with pytest.raises(DataError, match=words):
        table_of(stored(array))


def test_a_shape_larger_than_the_file(stored):
    path = stored(ROWS)
    path.write_bytes(path.read_bytes().replace(b"(3, 4), }" + b" " * 12, b"(3000000000000, 4), }"))
    with pytest.raises(EOFError):
        table_of(path)


def test_other_arrays_are_no_features(stored):
    table = table_of(stored(feats=ROWS.astype("f4"), coords=COORDS, ids=list("abc"), level=0))
    assert table.matrix.shape == (3, 4)
    assert list(columns_of(table).items())[4:] == [
        ("x", [2**24 + 1, 3, 5]),
        ("y", [2, 4, 6]),
        ("ids", ["a", "b", "c"]),
    ]
    assert table.columns[4].doubt == naming.POSITION and table.columns[6].doubt


def test_two_tables_need_a_choice(stored):
    path = stored(first=ROWS, second=ROWS + 1, coords=COORDS)
    with pytest.raises(ChoiceNeeded) as asked:
        table_of(path)
    assert asked.value.candidates == ("first", "second")
    assert table_of(path, sheet="second").matrix[0, 0] == 1


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        ({"coords": COORDS}, "but no features"),
        ({"features": ROWS.T, "coords": COORDS}, "4 rows of features but 3 positions"),
        ({"area": [1, 2], "depth": [3, 4]}, "None of its arrays"),
        ({"features": np.zeros((9000, 1000))}, "unpacks to more"),
    ],
)
def test_archives_that_hold_no_bag(stored, arrays, words):
    with pytest.raises(DataError, match=words):
        table_of(stored(**arrays))


def test_damage(stored):
    check_damage_is_worded(stored(ROWS))
    check_damage_is_worded(stored(features=ROWS, coords=COORDS))
