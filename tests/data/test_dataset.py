"""Data sets from DataFrames and back, and how they show themselves."""

import doctest
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mildm_core.data.dataset import Dataset
from mildm_core.data.description import describe
from mildm_core.io import read
from mildm_core.support.errors import DataError

FIRST = pd.DataFrame({"mass": [1.0, 2.0], "charge": [3, 4]})


def test_bags_are_matched_by_column_name():
    second = pd.DataFrame({"charge": pd.array([None], dtype="Int64"), "mass": [5]})
    third = pd.DataFrame({"mass": [pd.NA], "charge": [True]})
    data = Dataset.from_arrays([FIRST, second, third], pd.array(["no", "yes", None]))
    assert [feature.name for feature in data.features] == ["mass", "charge"]
    np.testing.assert_array_equal(data.bags.instances, [[1, 3], [2, 4], [5, np.nan], [np.nan, 1]])
    assert data.labels == ("no", "yes", None)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (FIRST[["mass"]], "lacks columns that bag 1 has: charge"),
        (FIRST.assign(size=1), "bag 1 lacks: size"),
        (FIRST[["mass", "mass"]], "same name"),
        (FIRST.assign(mass="heavy"), "mass does not hold numbers"),
        (FIRST.assign(mass=pd.Timestamp("2024-01-01")), "mass does not hold numbers"),
        (np.ones((2, 2)), "no column names"),
    ],
)
def test_bags_that_do_not_match_are_refused(second, message):
    with pytest.raises(DataError, match=message):
        Dataset.from_arrays([FIRST, second])


def test_the_long_table_is_the_one_that_was_read():
    text = """molecule,lab,conformer,x,colour,day,class
a,one,1,1.5,red,2024-01-31,no
a,one,2,,green,,no
b,two,1,3.5,,2024-02-01,yes
b,two,2,4.5,red,2023-12-24,yes
"""
    frame = pd.read_csv(io.StringIO(text), parse_dates=["day"], dtype={"colour": "category"})
    frame["day"] = frame["day"].astype("datetime64[ms]")
    data = read(frame, bag_column="molecule", group_column="lab", keep=["day", "colour"])
    pd.testing.assert_frame_equal(data.to_frame(), frame)


def test_the_long_table_is_a_copy_with_a_name_for_each_column():
    data = Dataset.from_arrays([FIRST.rename(columns={"mass": "bag"})])
    frame = data.to_frame()
    assert list(frame.columns) == ["bag (2)", "bag", "charge"]
    frame.iloc[0, 1] = 99
    assert data.bags.instances[0, 0] == 1


def test_reprs_stay_short():
    data = Dataset.from_arrays(np.ones((500, 2, 300)), [f"class {n}" for n in range(500)])
    for shown in data, describe(data):
        assert "500 bags, 1,000 instances, 300 features" in repr(shown)
        assert len(repr(shown)) < 200


@pytest.mark.parametrize("function", [read, Dataset.from_arrays])
def test_the_examples_in_docstrings_run(function, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2] / "resources" / "examples")
    example = doctest.DocTestParser().get_doctest(function.__doc__, {}, function.__name__, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed
