"""A Parquet file reads as its table does in CSV."""

import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from mildm_core.io import read
from mildm_core.support.errors import DataError
from tests.io.formats.reading import check_damage_is_worded, columns_of, table_and_notes, table_of
from tests.io.helpers import bags

MIXED = {
    "bag": [7, 7, 8],
    "kind": pa.array(["b", None, "a"]).dictionary_encode(),
    "dead": [True, False, None],
    "day": [date(2020, 1, 2)] * 3,
    "at": pa.array([datetime(2020, 1, 2, 3)] * 3, pa.timestamp("ns")),
    "barcode": [2**60, 2**60 + 1, None],
    "dose": [Decimal("0.1")] * 3,
    "emb": [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]],
    "__index_level_0__": [0, 1, 2],
}


@pytest.fixture
def stored(tmp_path):
    def store(columns):
        parquet.write_table(pa.table(columns), tmp_path / "a.parquet", row_group_size=2)
        return tmp_path / "a.parquet"

    return store


def test_the_same_bags_as_from_csv(stored, saved):
    columns = {"bag": [1, 1, 2, 2], "area": [0.1, None, 2.5, 3.5], "class": list("nnyy")}
    text = "bag,area,class\n1,0.1,n\n1,,n\n2,2.5,y\n2,3.5,y\n"
    assert bags(read(stored(columns))) == bags(read(saved(text)))


def test_each_type(stored):
    assert columns_of(table_of(stored(MIXED))) == {
        "bag": ["7", "7", "8"],
        "kind": ["b", "", "a"],
        "dead": ["True", "False", ""],
        "day": ["2020-01-02"] * 3,
        "at": ["2020-01-02 03:00:00"] * 3,
        "barcode": [str(2**60), str(2**60 + 1), ""],
        "dose": [0.1] * 3,
        "emb_1": [1, 3, 5],
        "emb_2": [2, 4, 6],
    }


def test_float32_stays_and_rounds_nothing(stored):
    path = stored({"a": np.float32([0.1]), "b": np.float32([2]), "big": [2**24 + 1], "n": [3]})
    table = table_of(path)
    assert table.matrix.dtype == np.float32 and table.matrix.shape == (1, 3)
    assert columns_of(table)["big"] == [2**24 + 1]
    as_text = columns_of(table_of(path, as_text=True))
    assert as_text == {"a": ["0.1"], "b": ["2"], "big": ["16777217"], "n": ["3"]}


def test_no_rows(stored):
    assert table_of(stored(pa.table(MIXED).select(range(7)).slice(0, 0))).matrix.shape == (0, 7)


def test_columns_that_are_no_cells(stored):
    table, notes = table_and_notes(stored({"a": [0.5], "png": [b"\x89\xff"], "box": [{"w": 1}]}))
    assert columns_of(table) == {"a": [0.5]} and len(notes) == 2
    with pytest.raises(DataError, match="differ in length"):
        table_of(stored({"emb": [[1], [1, 2]]}))


def test_a_declared_size_is_checked(tmp_path):
    zeros = pa.FixedSizeListArray.from_arrays(np.zeros(17_000_000, np.int8), 1000)
    parquet.write_table(pa.table({"emb": zeros}), tmp_path / "a.pq")
    with pytest.raises(DataError, match="unpacks to more"):
        table_of(tmp_path / "a.pq")


def test_pandas_is_not_imported(stored):
    code = (
        "import sys, pathlib; from tests.io.formats.reading import table_of;"
        "table_of(pathlib.Path(sys.argv[1])); sys.exit('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, stored(MIXED)]).returncode == 0


def test_damage(stored):
    check_damage_is_worded(stored(MIXED))
