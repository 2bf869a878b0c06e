"""Make the example files: `python -m scripts.make_examples [FOLDER]`."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_digits

from mildm_core.data.dataset import Dataset
from mildm_core.data.features import Feature
from mildm_core.io import write, write_table

DIGITS_CREDIT = (
    "Bags of handwritten digits, positive if one of them is a 9.",
    "The images are scikit-learn's copy of Optical Recognition of Handwritten Digits,",
    "by E. Alpaydin and C. Kaynak, UCI Machine Learning Repository.",
)
MOLECULES_NOTICE = (
    "Synthetic data: these molecules do not exist.",
    "A molecule is active if one of its conformations is near a planted shape.",
)
DESCRIPTORS = (
    *("length", "width", "depth", "donor_distance"),
    *("acceptor_distance", "ring_distance", "tail_reach", "cavity"),
)
_USUAL_SHAPE = np.array([12.0, 8.0, 6.0, 7.0, 8.0, 6.0, 9.0, 6.0])
_FITTING_SHAPE = _USUAL_SHAPE + np.array([1.65, -1.45, 0.0, 1.5, -1.6, 1.35, 0.0, 0.0])
CELLS_NOTICE = """\
Synthetic data: these patients and their cells do not exist.
Each file is one patient, with a row for each cell and a column for each marker.
In an ill patient, 6 to 10% of the cells are of a planted kind, high in CD34 and CD117.
"""
MARKERS = "CD3", "CD19", "CD14", "CD45", "CD34", "CD117"
_USUAL_CELLS = np.array(
    [
        [5.0, 1.5, 1.5, 5.5, 1.5, 1.5],
        [1.5, 5.0, 1.5, 5.5, 1.5, 1.5],
        [1.5, 1.5, 5.0, 5.0, 1.5, 1.5],
    ]
)
_PLANTED_CELL = np.array([1.5, 1.5, 1.5, 3.5, 4.5, 4.0])
_CELLS_PER_PATIENT = 150
SULFONAMIDE = "S(=O)(=O)N"
_CORES = (
    *("c1c({})cc({})cc1", "c1nc({})cc({})c1", "c1c({})sc({})c1", "c1nc({})nc({})c1"),
    *("C1CC({})CC({})C1", "c1c({})oc({})c1", "c1cc2cc({})cc({})c2cc1"),
)
_LINKS = "C", "CC", "OC", "NC", "C(=O)NC", "NC(=O)C", "OCC", "c3ccc(cc3)", "N3CCC(CC3)"
_ENDS = (
    *("F", "Cl", "O", "N", "C", "OC", "C#N", "C(=O)O", "C(=O)N", "C(F)(F)F", "N(C)C"),
    *("N4CCOCC4", "c4ccccc4", "C4CC4", "c4ccncc4", "SC"),
)


def make_digits(count: int = 160, seed: int = 0) -> tuple[Dataset, NDArray[np.bool_]]:
    """Bags of digits, and which of all their instances are 9s. No image is used twice."""
    # RandomState's numbers are the same in every NumPy release.
    random = np.random.RandomState(seed)
    images, digits = load_digits(return_X_y=True)
    nines = list(random.permutation(np.flatnonzero(digits == 9)))
    others = list(random.permutation(np.flatnonzero(digits != 9)))
    members = []
    for is_positive in random.permutation(count) % 2:
        # Drawn for every bag, since the shipped files depend on it.
        n_nines = random.choice([1, 1, 2])
        planted = [nines.pop() for _ in range(n_nines)] if is_positive else []
        rest = [others.pop() for _ in range(random.randint(3, 8) - len(planted))]
        members.append(random.permutation(planted + rest))
    dataset = Dataset.from_arrays(
        [images[rows] for rows in members],
        [int(9 in digits[rows]) for rows in members],
        name="digits",
        ids=[f"bag{number:03}" for number in range(1, count + 1)],
    )
    features = tuple(Feature(f"pixel_{y}_{x}") for y in range(1, 9) for x in range(1, 9))
    return replace(dataset, features=features), digits[np.concatenate(members)] == 9


def make_molecules(
    count: int = 100, seed: int = 0, prefix: str = "mol"
) -> tuple[Dataset, NDArray[np.bool_]]:
    """Synthetic molecules, and which of all their conformations are the planted ones."""
    random = np.random.RandomState(seed)
    bags, planted = [], []
    for is_active in random.permutation(count) % 2:
        size, width = random.randint(3, 9), len(DESCRIPTORS)
        bag = _USUAL_SHAPE + random.normal(0, 0.7, width) + random.normal(0, 1.1, (size, width))
        fits = (np.arange(size) == random.randint(size)) & bool(is_active)
        bag[fits] = _FITTING_SHAPE + random.normal(0, 0.8, width)
        bags.append(bag.round(2))
        planted.append(fits)
    dataset = Dataset.from_arrays(
        bags,
        ["active" if fits.any() else "inactive" for fits in planted],
        name="synthetic_molecules",
        ids=[f"{prefix}{number:03}" for number in range(1, count + 1)],
    )
    # Weka takes the second class as the positive one.
    features, classes = tuple(map(Feature, DESCRIPTORS)), ("inactive", "active")
    return replace(dataset, features=features, classes=classes), np.concatenate(planted)


def make_potency(count: int = 120, seed: int = 0, prefix: str = "mol") -> Dataset:
    """Synthetic molecules. One conformation of each lies part of the way to the planted shape."""
    random = np.random.RandomState(seed)
    bags, potencies = [], []
    for fit in random.uniform(0, 2, count):
        size, width = random.randint(3, 9), len(DESCRIPTORS)
        bag = _USUAL_SHAPE + random.normal(0, 0.3, width) + random.normal(0, 0.6, (size, width))
        bag[random.randint(size)] += fit * (_FITTING_SHAPE - _USUAL_SHAPE)
        bags.append(bag.round(2))
        potencies.append(round(4.5 + 2 * fit + random.normal(0, 0.2), 2))
    ids = [f"{prefix}{number:03}" for number in range(1, count + 1)]
    return Dataset.from_arrays(bags, potencies, ids=ids, task="regression")


def make_cells(count: int = 24, seed: int = 0, prefix: str = "patient") -> Dataset:
    """Synthetic patients. Each has a mix of the usual cells, and a slight shift of every marker."""
    random = np.random.RandomState(seed)
    bags, is_ill = [], random.permutation(count) % 2
    for has_planted in is_ill:
        shares = random.dirichlet([30, 12, 12])
        cells = _USUAL_CELLS[random.choice(len(shares), _CELLS_PER_PATIENT, p=shares)]
        cells[: random.randint(9, 16) * has_planted] = _PLANTED_CELL
        cells += random.normal(0, 0.1, len(MARKERS)) + random.normal(0, 0.45, cells.shape)
        bags.append(random.permutation(cells).round(2))
    return Dataset.from_arrays(
        bags,
        ["ill" if has_planted else "healthy" for has_planted in is_ill],
        ids=[f"{prefix}{number:02}" for number in range(1, count + 1)],
    )


def make_smiles(count: int = 150, seed: int = 0, group: str = SULFONAMIDE) -> dict[str, bool]:
    """Different SMILES, each of a core and two arms, and whether an arm ends in the group."""
    random = np.random.RandomState(seed)
    ends = [end for end in _ENDS if end != group]
    found: dict[str, bool] = {}
    while len(found) < count:
        has_group = random.rand() < 0.4
        tips = random.permutation(
            [group if has_group else random.choice(ends), random.choice(ends)]
        )
        arms = [random.choice(_LINKS) + tip for tip in tips]
        found[random.choice(["C", "CC", "CO", "F"]) + random.choice(_CORES).format(*arms)] = (
            has_group
        )
    return found


def _write_smiles(folder: Path) -> None:
    known = enumerate(make_smiles().items(), 1)
    rows = [
        (f"synthetic{number:03}", smiles, "active" if has_group else "inactive")
        for number, (smiles, has_group) in known
    ]
    write_table(folder / "smiles.csv", ["name", "smiles", "activity"], rows)
    new = [(f"new{number:02}", smiles) for number, smiles in enumerate(make_smiles(12, 1), 1)]
    write_table(folder / "new_smiles.csv", ["name", "smiles"], new)


def _write_folder(dataset: Dataset, folder: Path, labelled: bool) -> None:
    folder.mkdir(exist_ok=True)
    (folder / "README.txt").write_text(CELLS_NOTICE, "utf-8", newline="\n")
    for name, bag in zip(dataset.ids, dataset.bags, strict=True):
        write_table(folder / f"{name}.csv", MARKERS, bag)
    if labelled:
        rows = zip(dataset.ids, dataset.labels, strict=True)
        write_table(folder / "labels.csv", ["patient", "diagnosis"], rows)


def _write_arff(dataset: Dataset, path: Path, comments: tuple[str, ...]) -> None:
    write(dataset, path)
    first, rest = path.read_text("utf-8").split("\n", 1)
    lines = [first, *(f"% {comment}" for comment in comments), rest]
    path.write_text("\n".join(lines), "utf-8", newline="\n")


def _write_spreadsheet(dataset: Dataset, path: Path, label_column: str | None) -> None:
    rows = (
        [name, *values, label] if label_column else [name, *values]
        for name, label, bag in zip(dataset.ids, dataset.labels, dataset.bags, strict=True)
        for values in bag
    )
    header = ["molecule", *DESCRIPTORS]
    if label_column:
        header.append(label_column)
    write_table(path, header, rows)


def main(folder: Path) -> None:
    molecules, new_molecules = make_molecules()[0], make_molecules(12, 1, "new")[0]
    _write_arff(make_digits()[0], folder / "digits.arff", DIGITS_CREDIT)
    _write_arff(molecules, folder / "molecules.arff", MOLECULES_NOTICE)
    _write_spreadsheet(molecules, folder / "molecules.csv", "class")
    _write_spreadsheet(new_molecules, folder / "new_molecules.csv", None)
    _write_folder(make_cells(), folder / "cells", labelled=True)
    _write_folder(make_cells(4, 1, "new"), folder / "new_cells", labelled=False)
    _write_spreadsheet(make_potency(), folder / "potency.csv", "activity")
    _write_spreadsheet(make_potency(12, 1, "new"), folder / "new_potency.csv", None)
    _write_smiles(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "resources/examples")
