"""Files written by other people and tools, against their published counts and Weka's reading."""

import json
import tracemalloc
from datetime import datetime

import numpy as np
import pytest

from mildm_core.io import ChoiceNeeded, read
from mildm_core.numerics import dense, is_sparse
from mildm_core.support.errors import DataError
from tests.io.helpers import instances, says

COUNTS = {  # positive bags, negative bags, instances, features
    "benchmarks/musk1.arff": (47, 45, 476, 166),
    "benchmarks/musk2.arff": (39, 63, 6598, 166),
    "benchmarks/elephant.arff": (100, 100, 1391, 230),
    "benchmarks/tiger.arff": (100, 100, 1220, 230),
    "benchmarks/eastwest.arff": (10, 10, 213, 24),
    "benchmarks/westeast.arff": (10, 10, 213, 24),
    "benchmarks/atom.arff": (125, 63, 1618, 10),
    "benchmarks/bond_inexact.arff": (125, 63, 4081, 16),
    "benchmarks/news_rm.arff": (50, 50, 4730, 200),
    "benchmarks/news_tpm.arff": (50, 50, 3376, 200),
    "benchmarks/web7.arff": (54, 59, 3423, 6450),
    "benchmarks/web8.arff": (55, 58, 3423, 5999),
    "benchmarks/trx.arff": (25, 168, 26611, 8),
    "benchmarks/component.mat": (423, 2707, 36894, 200),
    "wild/flat_musk1_mi-DS.arff": (47, 45, 476, 166),
    "wild/misvm_musk1.data": (47, 45, 476, 166),
}
SHAPES = {  # bags, classes, features
    "keel_musk1-10-1tst.dat": (9, 2, 166),
    "keel_elephant-10-1tst.dat": (20, 2, 230),
    "gitte_tictactoe_13.txt": (250, 2, 9),
    "miml_toyResult.arff": (2, 2, 3),
    "sensor_sample_data.arff": (14, 2, 2),
    "sensor_basic_trimmed.arff": (9, 2, 6),
    "uea_BasicMotions_TRAIN.arff": (40, 4, 100),
    "suramin.arff": (13, 2, 20),
    "scipy_test9.arff": (6, 0, 2),
    "weka_ts_PAAweightsTest.arff": (3, 0, 1),
}
REFUSED = {
    11: "Line 9, bag b1.*line break",
    15: "Line 9, bag b1.*must rise",
    20: "sub is nested",
    26: "Line 9, bag b1.*0x1p3",
    27: "Line 9, bag b1, instance 2.*1 value",
    28: "Line 9, bag b1, instance 1.*3 values",
    29: "Line 9, bag b1, instance 1.*5 values",
    34: "@end bag",
}
TWO_BAGS = [[[1, 2], [3, 4]], [[5, 6]]]
UNLIKE_WEKA = {  # ids, labels, instances
    6: (("b1",), ("pos",), [[[1, 2]]]),
    14: (("first", "bag 2"), ("1", "0"), [TWO_BAGS[0], []]),
    23: (("b1", "b2"), ("1", "0"), TWO_BAGS),
    24: (("café", "b2"), ("1", "0"), [[[1, 2]], [[5, 6]]]),
    33: (("b1", "b3"), ("1", "0"), TWO_BAGS),
    35: (("b1", "b2"), ("1", "0"), TWO_BAGS),
}
NOTED = {6: "POS", 7: "no label", 8: "b1", 9: "b1", 16: "weights", 32: "same id", 33: "b3"}


@pytest.mark.parametrize("name", COUNTS)
def test_counts(shared, name):
    data = read(shared / "data" / name)
    counts = data.class_counts()
    assert data.positive == "1"
    assert (counts["1"], counts["0"], *data.bags.instances.shape) == COUNTS[name]


@pytest.mark.parametrize("name", SHAPES)
def test_shapes(shared, name):
    # Nothing in this file's rows says that its fourth column holds instance labels.
    ignore = "4" if name.startswith("gitte") else ()
    data = read(shared / "data/wild" / name, ignore=ignore)
    assert (len(data.bags), len(data.classes), len(data.features)) == SHAPES[name]


@pytest.mark.parametrize(
    ("name", "twin"),
    [
        ("tiger.csv", "tiger"),
        ("web7.mat", "web7"),
        ("rec_motorcycles.mat", "news_rm"),
        ("misvm_musk1.data", "musk1"),
        ("flat_musk1_mi-DS.arff", "musk1"),
    ],
)
def test_twins_are_equal(shared, name, twin):
    data, other = read(shared / "data/wild" / name), read(shared / f"data/benchmarks/{twin}.arff")
    assert (data.labels, data.classes, data.features) == (
        other.labels,
        other.classes,
        other.features,
    )
    assert np.array_equal(data.bags.offsets, other.bags.offsets)
    assert is_sparse(data.bags.instances) == is_sparse(other.bags.instances)
    assert abs(data.bags.instances - other.bags.instances).max() == 0


@pytest.mark.parametrize("name", ["benchmarks/web7.arff", "wild/web7.mat"])
def test_web7_is_never_dense(shared, name):
    read(shared / "data/wild/rec_motorcycles.mat")  # so that imports are not counted
    tracemalloc.start()
    try:
        read(shared / "data" / name)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 3423 * 6450 * 8 / 2


@pytest.mark.parametrize(
    ("name", "candidate", "choices", "width"),
    [
        ("miml_toy.arff", "label3", {"label_column": "label3"}, 3),
        ("weka_ts_SimpleStringTimeSeries.arff", "other nominal", {"label_column": "2"}, 1),
        (
            "weka_ts_SimpleTimeSeries.arff",
            "3D time series",
            {"bag_column": "3d time series", "label_column": "other nominal"},
            3,
        ),
    ],
)
def test_a_choice_is_asked_for_and_then_enough(shared, name, candidate, choices, width):
    with pytest.raises(ChoiceNeeded, match=candidate):
        read(shared / "data/wild" / name)
    data = read(shared / "data/wild" / name, **choices)
    assert dense(data.bags.instances).shape[1] == width
    assert says(data, "not used")


@pytest.mark.parametrize("number", range(1, 36))
def test_arff_case(shared, number):
    folder = shared / "data/arff-cases"
    (path,) = folder.glob(f"{number:02}_*")
    if number in REFUSED:
        with pytest.raises(DataError, match=REFUSED[number]):
            read(path)
        return
    data = read(path)
    assert number not in NOTED or says(data, NOTED[number])
    assert len(data.classes) != 2 or data.positive == "1"
    if number in UNLIKE_WEKA:
        assert (data.ids, data.labels, instances(data)) == UNLIKE_WEKA[number]
        return
    weka = json.loads((folder / "expected.json").read_text("utf-8"))["cases"][path.name]["weka"]
    expected = [bag["instances"] or [] for bag in weka["bags"]]
    if number == 19:
        expected = [[[datetime.fromisoformat(t).timestamp() * 1000 for t in expected[0][0]]]]
    assert instances(data) == expected
    assert list(data.labels) == [bag["label"] for bag in weka["bags"]]
    assert list(data.ids) == [bag["id"] or "bag 2" for bag in weka["bags"]]
    if number == 16:
        assert data.bag_weights.tolist() == [3, 1]
        assert data.instance_weights.tolist() == [0.5, 2, 4, 1]
