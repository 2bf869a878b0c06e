"""The ways in which other tools arrange bags in a MATLAB file."""

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat
from scipy.io.matlab import MatlabObject

from mildm_core.data.source import ReadOptions
from mildm_core.io import ChoiceNeeded, read
from mildm_core.io.formats.registry import read_file
from mildm_core.io.request import Request
from mildm_core.support.errors import DataError
from tests.io.formats.test_matlab import cell_array
from tests.io.helpers import bags, instances, names, says

SIZES, LABELS = [3, 4, 3, 5, 4, 3], [1, 0, 0, 1, 0, 1]
WORDS = ["yes", "no", "no", "yes", "no", "yes"]
X = np.random.default_rng(0).normal(size=(22, 2)).round(2)
MATRICES = np.split(X, np.cumsum(SIZES)[:-1])
ROWS = [matrix.tolist() for matrix in MATRICES]
IDS, ROW_LABELS = np.repeat([1, 2, 3, 4, 5, 6], SIZES), np.repeat(LABELS, SIZES)
MARKS = ROW_LABELS * (np.diff(IDS, prepend=0) != 0)
EXPECTED = list(zip("123456", "100101", ROWS, strict=True))
NAMED = list(zip("abcdef", WORDS, ROWS, strict=True))


@pytest.fixture
def mat(tmp_path):
    def save(**variables):
        savemat(tmp_path / "a.mat", variables, do_compression=True)
        return tmp_path / "a.mat"

    return save


@pytest.mark.parametrize(
    "name",
    [
        "layouts/flat_variables.mat",
        "layouts/labels_beside.mat",
        "layouts/column_instances.mat",
        "layouts/prtools_object.mat",
        "layouts/triple_prefix.svm",
        "cases/binary_last_feature.mat",
    ],
)
def test_the_samples(shared, name):
    data = read(shared / "data" / name)
    assert (len(data.ids), data.bags.instances.shape) == (12, (48, 4))
    assert [label == data.positive for label in data.labels] == [c == "1" for c in "100110100101"]
    assert instances(data)[0][0][:3] == [0.001, 0.299, -0.274]


@pytest.mark.parametrize("matrix", [X, X.T, sparse.csc_array(X), sparse.csc_array(X.T)])
@pytest.mark.parametrize("labels", [ROW_LABELS, ROW_LABELS[:, None], LABELS, MARKS])
@pytest.mark.parametrize("called", [("bag_ids", "labels"), ("p", "q")])
def test_a_matrix_with_vectors(mat, matrix, labels, called):
    assert bags(read(mat(m=matrix, **dict(zip(called, (IDS, labels), strict=True))))) == EXPECTED


def test_labels_of_bags_whose_ids_are_out_of_order(mat):
    def labels(**variables):
        data = read(mat(m=X, labels=[1, 1, 0, 0, 0, 1], **variables))
        return [label for _, label, rows in sorted(bags(data), key=lambda bag: ROWS.index(bag[2]))]

    assert labels(bag=7 - IDS) == list("100011")
    assert labels(bag=70 - 10 * IDS, listed=[60, 10, 20, 30, 40, 50]) == list("110001")
    with pytest.raises(DataError, match="not in order"):
        labels(bag=70 - 10 * IDS)


@pytest.mark.parametrize("form", [np.array, sparse.csc_array])
def test_no_other_vector_becomes_a_feature(mat, form):
    others = {name: np.arange(22) % 2 for name in ("u", "v", "w")} | {"yi": MARKS}
    data = read(mat(m=form(np.c_[X, MARKS]), bag=IDS, labels=LABELS, **others))
    assert bags(data) == EXPECTED
    assert says(data, "yi", "a variable of its own")
    assert says(data, "f3", "instance labels")


@pytest.mark.parametrize("labels", [np.array(WORDS), cell_array(WORDS), cell_array(WORDS).T])
@pytest.mark.parametrize("turned", [False, True])
def test_labels_and_names_beside_the_bags(mat, labels, turned):
    marked = np.split(np.c_[X, MARKS], np.cumsum(SIZES)[:-1])
    array = cell_array([matrix.T if turned else matrix for matrix in marked])
    data = read(mat(b=array, q=labels, p=cell_array("abcdef")))
    assert bags(data) == NAMED
    assert says(data, "f3", "instance labels")


def test_names_in_the_array_and_labels_beside_it(mat):
    assert bags(read(mat(b=cell_array("abcdef", MATRICES), q=cell_array(WORDS)))) == NAMED


def test_bags_of_one_shape_keep_their_rows(mat):
    data = read(mat(b=cell_array([X[:3], X[3:6]]), labels=[1, 0]))
    assert instances(data) == [X[:3].tolist(), X[3:6].tolist()]
    assert says(data, "3 × 2", "transpose")


def test_a_struct_array(mat):
    marks = np.split(MARKS, np.cumsum(SIZES)[:-1])
    fields = [(name, object) for name in ("name", "instance", "inst_label", "label")]
    array = np.array(list(zip("abcdef", MATRICES, marks, WORDS, strict=True)), fields)
    data = read(mat(s=array))
    assert bags(data) == NAMED
    assert says(data, "Not used: s.inst_label")


def prtools(lablist, nlab):
    ident = {"ident": np.arange(1, 23), "milbag": np.repeat(list("abcdef"), SIZES)}
    fields = {"data": X, "lablist": lablist, "nlab": nlab, "ident": ident, "prior": np.ones(6)}
    record = np.array([tuple(fields.values())], [(name, object) for name in fields])
    return MatlabObject(record, "prdataset")


def test_prtools_uses_the_current_list_of_labels(mat):
    words, nlab = np.array(["yes", "no"]), 2 - ROW_LABELS[:, None]
    assert bags(read(mat(x=prtools(words, nlab)))) == NAMED
    lists = cell_array([np.array(["p", "q"]), words, np.array(["default", "mine"])], [0, 0, 2])
    assert bags(read(mat(x=prtools(lists, np.c_[np.ones(22), nlab])))) == NAMED
    with pytest.raises(DataError, match="do not fit their list"):
        read(mat(x=prtools(words, nlab + 1)))


def test_each_struct_keeps_its_own_labels(mat):
    path = mat(a={"x": X, "bag": IDS, "y": 1 - ROW_LABELS}, b={"x": X, "bag": IDS, "y": ROW_LABELS})
    with pytest.raises(ChoiceNeeded) as asked:
        read(path)
    assert asked.value.candidates == ("a.x", "b.x")
    assert bags(read(path, sheet="b.x")) == bags(read(path, sheet="b")) == EXPECTED


def test_a_lone_matrix_is_one_bag(mat):
    content = read_file(Request(mat(m=X), ReadOptions()))
    assert content.is_one_bag
    assert content.instances.matrix.tolist() == X.tolist()
    found = [(c.name, c.is_measured, c.is_unnamed) for c in content.instances.columns]
    assert found == [("f1", True, True), ("f2", True, True)]
    with pytest.raises(DataError, match="No bags were found"):
        read(mat(m=X, labels=LABELS))


def test_what_is_nested_too_deep_is_passed_over(mat):
    deep = {"a": 1}
    for _ in range(30):
        deep = {"a": deep}
    data = read(mat(b=cell_array(MATRICES), labels=LABELS, deep=deep))
    assert names(data) == ["f1", "f2"]
    assert says(data, "cannot be read: deep.a")
