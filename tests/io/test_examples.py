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
    made = {p.relative_to(tmp_path): p.read_text("utf-8") for p in tmp_path.rglob("*.*")}
    assert made == {
        path.relative_to(example.path.parent): path.read_text("utf-8")
        for example in mildm_resources.examples()
        for path in example.files
        if "pictures" not in example.path.name  # which have a script of their own
    }


def test_the_cells_are_small_synthetic_and_learnable():
    folders = [example for example in mildm_resources.examples() if "cells" in example.path.name]
    assert sum(path.stat().st_size for example in folders for path in example.files) < 200_000
    for example in folders:
        texts = example.title, example.description, (example.path / "README.txt").read_text("utf-8")
        assert all("synthetic" in text.lower() for text in texts)
    data, new = read(PATHS["cells"]), read(PATHS["new_cells"])
    assert (len(data.ids), data.positive, names(data)) == (24, "ill", list(make_examples.MARKERS))
    assert (len(new.ids), new.classes, names(new)) == (4, (), names(data))
    assert evaluate(data, methods="aMILLDM", repeats=1).row().metric("auc").mean > 0.9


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


def test_the_potency_is_a_number_that_the_best_conformation_tells():
    data = read(PATHS["potency.csv"])
    assert (data.target_kind, data.notes) == ("numbers", ())
    best = [(bag @ [1, -1, 0, 1, -1, 1, 0, 0]).max() for bag in data.bags]
    assert np.corrcoef(best, data.label_values())[0, 1] > 0.85
    assert names(read(PATHS["new_potency.csv"])) == names(data)
