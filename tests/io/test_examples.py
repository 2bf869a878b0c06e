import mildm_resources
import numpy as np
from sklearn.datasets import load_digits

from mildm_core.evaluation import evaluate
from mildm_core.io import read
from scripts import make_examples
from tests.io.helpers import bags, names

PATHS = {example.path.name: example.path for example in mildm_resources.examples()}


def test_the_script_makes_the_shipped_files(tmp_path):
    make_examples.main(tmp_path)
    made = {path.name: path.read_text("utf-8") for path in tmp_path.iterdir()}
    assert made == {name: path.read_text("utf-8") for name, path in PATHS.items()}


def test_a_bag_of_digits_is_positive_if_it_holds_a_nine():
    data, is_nine = read(PATHS["digits.arff"]), make_examples.make_digits()[1]
    digit_of = {
        tuple(image): digit for image, digit in zip(*load_digits(return_X_y=True), strict=True)
    }
    assert is_nine.tolist() == [digit_of[tuple(row)] == 9 for row in data.bags.instances]
    has_nine = np.logical_or.reduceat(is_nine, data.bags.offsets[:-1])
    assert has_nine.tolist() == [label == data.positive for label in data.labels]


def test_the_molecules_agree():
    data, new = read(PATHS["molecules.arff"]), read(PATHS["new_molecules.csv"])
    assert bags(read(PATHS["molecules.csv"])) == bags(data)
    assert (data.notes, data.positive) == ((), "active")
    assert (names(new), new.classes) == (names(data), ())
    assert not set(new.ids) & set(data.ids)


def test_the_molecules_are_learnable_but_not_trivial():
    (row,) = evaluate(read(PATHS["molecules.arff"]), methods="aMILLDM").rows
    assert 0.85 < row.metric("auc").mean < 0.96
