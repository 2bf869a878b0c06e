import csv
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import arff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook
from scipy import sparse

from mildm_core.bags import Bags
from mildm_core.data.dataset import Dataset
from mildm_core.data.features import Feature
from mildm_core.io import WRITE_SUFFIXES, read, tsv_text, write, write_sheets, write_table
from mildm_core.numerics import is_sparse
from mildm_core.progress import collecting_notes
from mildm_core.support.errors import Cancelled, DataError
from tests.io.helpers import bags, names

AWKWARD = [
    *("=1+1", "<b>", "?", "NA", "007", "7", "+1", "-1", "1.0", "Total", "bag", "class", "a", "A"),
    *("it's", "'a'", 'say "x"', "c:\\new", "50%", "{0}", "a,b", "l1\nl2", "é\u2003", "<r>x</r>"),
]
TEXTS = st.sampled_from(AWKWARD) | st.text(
    "aA1'\"\\,;%?#{}=-. \t\n\r\xa0\u2003\u2028é分", max_size=5
)
NUMBERS = st.floats(-1e60, 1e60) | st.sampled_from([0.0, 0.0, 1.0, 0.1 + 0.2])


@st.composite
def datasets(draw):
    def distinct(least, most):
        return tuple(draw(st.lists(TEXTS, min_size=least, max_size=most, unique=True)))

    ids, classes = distinct(1, 5), distinct(1, 3)
    features, cells = [Feature("x")], [NUMBERS]
    for name in distinct(0, 3):
        kind = draw(st.sampled_from(["numeric", "nominal", "date"]))
        features.append(Feature(name, kind, distinct(1, 3) if kind == "nominal" else ()))
        whole = (0, len(features[-1].values) - 1) if kind == "nominal" else (-(10**12), 10**13)
        cells.append((NUMBERS if kind == "numeric" else st.integers(*whole)) | st.just(np.nan))
    sizes = [draw(st.integers(position == 0, 3)) for position in range(len(ids))]
    matrix = np.array([draw(st.tuples(*cells)) for _ in range(sum(sizes))], dtype=float)
    labels = tuple(draw(st.sampled_from([*classes, None])) for _ in ids)
    classes = tuple(name for name in classes if name in labels)
    instances = sparse.csr_array(matrix) if draw(st.booleans()) else matrix
    return Dataset(
        "any name",
        Bags(instances, np.cumsum([0, *sizes])),
        ids,
        labels,
        classes,
        None,
        tuple(features),
    )


@pytest.mark.parametrize("suffix", WRITE_SUFFIXES)
@given(data=datasets())
def test_write_then_read_is_exact(tmp_path_factory, suffix, data):
    path = tmp_path_factory.getbasetemp() / f"again{suffix}"
    write(data, path)
    again = read(path)
    assert bags(again) == bags(data)
    assert names(again) == names(data)
    if "arff" in suffix:
        assert (again.features, again.classes) == (data.features, data.classes)
        assert is_sparse(again.bags.instances) == is_sparse(data.bags.instances)


@pytest.mark.parametrize("suffix", [".arff", ".csv", ".xlsx"])
def test_features_that_look_like_leaks_come_back(tmp_path, suffix):
    arrays = [[[2 * n, 1, 0.5, n % 2], [2 * n + 1, 2, n, n % 2]] for n in range(12)]
    data = Dataset.from_arrays(arrays, [0, 1] * 6, groups=list("abc") * 4)
    with collecting_notes():
        write(data, tmp_path / f"a{suffix}")
    assert bags(read(tmp_path / f"a{suffix}")) == bags(data)
    assert read(tmp_path / f"a{suffix}").groups == data.groups


def test_what_only_arff_can_hold(tmp_path):
    data = replace(
        Dataset.from_arrays([[[1], [2]], [[3]]], ["cat", "dog"], ids="aa").with_positive("cat"),
        bag_weights=np.array([1, 0.25]),
        instance_weights=np.array([0, 1, 3.0]),
    )
    write(data, tmp_path / "a.arff")
    again = read(tmp_path / "a.arff")
    assert (again.ids, again.positive) == (("a", "a"), "cat")
    assert (again.bag_weights.tolist(), again.instance_weights.tolist()) == ([1, 0.25], [0, 1, 3])
    with collecting_notes() as notes:
        write(data, tmp_path / "a.csv")
    assert read(tmp_path / "a.csv").ids == ("a", "a (2)")
    assert "weights" in notes[0] and "a (2)" in notes[1]


@pytest.mark.parametrize("suffix", WRITE_SUFFIXES)
def test_a_cancelled_write_leaves_the_old_file(saved, suffix):
    def cancel(share, _):
        if share > 0.4:
            raise Cancelled

    path = saved("old", f"a{suffix}")
    with pytest.raises(Cancelled):
        write(Dataset.from_arrays([[[1]], [[2]]]), path, progress=cancel)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]
    with pytest.raises(DataError, match="End its name with"):
        write(Dataset.from_arrays([[[1]]]), path.with_name("a.doc"))


HEADER = ["bag", "label", "=score", "it's 5%"]
ROWS = [[text, "-1" if n % 2 else "+1", 0.1 + 0.2, np.int64(n)] for n, text in enumerate(AWKWARD)]
ROWS.append(["", "+1", np.nan, None])


def test_csv_and_clipboard_text_holds_no_formula(tmp_path):
    write_table(tmp_path / "a.csv", HEADER, iter(ROWS))
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert header[2] == "'=score"
    assert rows[:2] == [["'=1+1", "+1", "0.30000000000000004", "0"], ["<b>", "-1", rows[0][2], "1"]]
    assert rows[-1] == ["", "+1", "", ""]
    assert tsv_text(["a", "b"], [["@x", -1.5], ["p\tq", None]]) == 'a\tb\n\'@x\t-1.5\n"p\tq"\t\n'


def test_sheets_keep_text_and_every_digit(tmp_path):
    write_sheets(tmp_path / "a.xlsx", {"a/b": (HEADER, ROWS), "A:B": (["x"], [[np.inf]])})
    book = CalamineWorkbook.from_path(tmp_path / "a.xlsx")
    assert book.sheet_names == ["a b", "A B (2)"]
    assert book.get_sheet_by_index(0, load_merged_cells=False).to_python() == [
        HEADER,
        *ROWS[:-1],
        ["", "+1", "", ""],
    ]
    assert book.get_sheet_by_index(1, load_merged_cells=False).to_python() == [["x"], ["inf"]]


def test_flat_arff(tmp_path):
    write_table(tmp_path / "a.arff", HEADER, iter(ROWS), nominal={"label": ["-1", "+1"]})
    table = arff.loads((tmp_path / "a.arff").read_text("utf-8"))
    assert table["data"] == [*ROWS[:-1], ["", "+1", None, None]]
    assert [kind for _, kind in table["attributes"]] == [
        "STRING",
        ["-1", "+1"],
        "NUMERIC",
        "NUMERIC",
    ]


@pytest.fixture
def weka():
    """Have Weka load a file and print what it read."""
    jar = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
    if not jar.is_file() or not shutil.which("java"):
        pytest.skip("Weka is absent: install it, or set WEKA_JAR")

    def reprint(path):
        options = ["-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-Duser.timezone=UTC"]
        command = ["java", *options, "-cp", jar, "weka.filters.AllFilter", "-i", path]
        printed = path.with_name("printed.arff")
        printed.write_bytes(subprocess.check_output(command))
        return printed

    return reprint


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_weka_sees_the_same_bags(tmp_path, weka, form):
    count = len(AWKWARD)
    rows = [[n / 8 if n else np.nan, n % count, n * 86_400_123] for n in range(2 * count)]
    features = (
        Feature("it's 5%"),
        Feature("word", "nominal", tuple(AWKWARD)),
        Feature("t", "date"),
    )
    labels = ("no", "yes, é") * (count // 2)
    data = Dataset(
        "my data",
        Bags(form(rows), np.arange(count + 1) * 2),
        tuple(AWKWARD),
        labels,
        labels[:2],
        None,
        features,
    )
    write(replace(data, bag_weights=np.arange(count) + 1.0), tmp_path / "a.arff")
    again = read(weka(tmp_path / "a.arff"), keep="word")
    assert (bags(again), again.features) == (bags(data), features)
    assert again.bag_weights.tolist() == list(range(1, count + 1))


def test_weka_sees_the_same_flat_table(tmp_path, weka):
    rows = [[text, "+1", n / 4, n * n % 7] for n, text in enumerate(AWKWARD)]
    write_table(tmp_path / "a.arff", HEADER, rows, nominal={"label": ["-1", "+1"]})
    again = read(weka(tmp_path / "a.arff"), bag_ids="whole", label_column="label")
    assert bags(again) == [(text, label, [values]) for text, label, *values in rows]
    assert names(again) == HEADER[2:]
