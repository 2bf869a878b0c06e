"""A DataFrame is read like the same table in a CSV file."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from mildm_core.io import ChoiceNeeded, preview, read
from mildm_core.support.errors import DataError
from tests.io.helpers import bags, instances, names


def long_frame(n_bags=30):
    random, rows = np.random.default_rng(0), 4 * n_bags
    owners = np.repeat(np.arange(n_bags), 4)
    return pd.DataFrame(
        {
            "molecule": [f"m{owner}" for owner in owners],
            "x": random.normal(size=rows),
            "y": random.normal(size=rows),
            "class": np.where(owners % 2, "active", "inactive"),
        }
    )


def some(*values):
    return [values[i] for i in np.random.default_rng(1).integers(len(values), size=120)]


def outcome(data, **choices):
    try:
        found = read(data, **choices)
    except ChoiceNeeded as asked:
        return asked.questions
    return bags(found), found.features, found.groups, found.positive, found.notes, found.reading()


COLUMNS = {
    "categorical": {"z": pd.Categorical(some("red", "green", None))},
    "categorical numbers": {"z": pd.Categorical(some(3, 5, 8, None))},
    "booleans": {"z": some(True, False)},
    "nullable booleans": {"z": pd.array(some(True, False, None), dtype="boolean")},
    "nullable integers": {"z": pd.array(some(3, 5, 8, None), dtype="Int64")},
    "objects": {"z": pd.Series(some(1.5, 2, None, pd.NA, np.nan), dtype=object)},
    "text": {"z": pd.array(some("red", "green", None), dtype="string")},
    "dates": {"z": pd.to_datetime(some("2024-01-31", "2023-05-06", None))},
    "a stand-in": {"z": some(1.5, 2.5, 3.5, 2.25, -999)},
    "a giveaway": {"z": np.arange(120) // 4 % 2 * 5},
    "boolean labels": {"class": np.arange(120) // 4 % 2 == 1},
    "long ids": {"molecule": 2**60 + np.arange(120) // 4},
    "groups": {"patient": [f"p{row // 12}" for row in range(120)]},
}


@pytest.mark.parametrize("case", COLUMNS)
def test_a_frame_gives_the_questions_and_results_of_its_csv(case, saved):
    frame = long_frame().assign(**COLUMNS[case])
    path = saved(frame.to_csv(index=False))
    for choices in {}, {"no_questions": True}, {"keep": list(COLUMNS[case].keys() & {"z"})}:
        assert outcome(frame, **choices) == outcome(path, **choices)


def test_a_long_frame_keeps_every_number_and_has_no_source():
    frame = long_frame(1000)
    data = read(frame)
    assert data.source is None
    assert np.array_equal(data.bags.instances, frame[["x", "y"]])


def test_only_an_index_with_a_name_is_a_column():
    frame = long_frame()
    expected = outcome(frame)
    assert outcome(frame.set_index("molecule")) == expected
    assert outcome(frame.set_index("molecule", drop=False)) == expected
    assert outcome(frame.set_index(["molecule", "class"])) == expected
    assert outcome(frame.set_axis(np.arange(120)[::-1] * 0.37)) == expected


def test_new_bags_are_read_like_the_training_frame():
    trained = read(long_frame().rename(columns={"y": "z"}), missing=-999)
    new = pd.DataFrame({"z": [1.5, -999], "molecule": ["a", "a"], "other": [7, 8], "x": [3, 4]})
    data = read(new, features=trained.features, like=trained.reading())
    assert (names(data), instances(data)) == (["z", "x"], [[[1.5, 3], [None, 4]]])


def test_columns_may_be_called_by_integers():
    data = read(long_frame().set_axis(range(4), axis="columns"), bag_column=0, label_column=3)
    assert (names(data), len(data.bags)) == (["1", "2"], 30)


def test_a_frame_has_a_preview():
    assert repr(preview(long_frame())) == (
        "<Preview: 4 columns, 50 rows shown, bag 'molecule', label 'class'>"
    )


def test_what_is_no_table_is_refused():
    with pytest.raises(DataError, match="no rows"):
        read(long_frame().iloc[:0])
    with pytest.raises(TypeError, match="from_arrays"):
        read([np.ones((2, 2))])


def test_reading_a_file_does_not_import_pandas(saved):
    path = saved(
        "@relation r\n@attribute id {a}\n@attribute bag relational\n"
        "@attribute x numeric\n@end bag\n@data\na,'1\\n2'\n",
        "data.arff",
    )
    code = (
        "import sys; from mildm_core.io import read; assert 'pyarrow' not in sys.modules; "
        "read(sys.argv[1]); assert 'pandas' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, path], check=True)
