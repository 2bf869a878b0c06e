"""The icon, example data and help, read with importlib.resources."""

from importlib.resources import files
from pathlib import Path
from typing import NamedTuple


class Example(NamedTuple):
    path: Path
    title: str
    description: str

    @property
    def files(self) -> list[Path]:
        """The file itself, or those in the folder and its subfolders."""
        return sorted(filter(Path.is_file, [self.path, *self.path.rglob("*")]))


_EXAMPLES = (
    (
        "cells",
        "A folder of patients' cells (synthetic)",
        "24 made-up patients, each a file of synthetic cells, and a sheet of labels. A rare kind "
        "of cell marks those who are ill.",
    ),
    (
        "new_cells",
        "New patients to predict (synthetic)",
        "4 more made-up patients with synthetic cells, without labels, to try a trained model on.",
    ),
    (
        "smiles.csv",
        "Molecules as SMILES (synthetic)",
        "150 molecules put together from fragments, with a made-up label: those with a "
        "sulfonamide group are called active.",
    ),
    (
        "new_smiles.csv",
        "New SMILES to predict (synthetic)",
        "12 more made-up molecules, without labels, to try a trained model on.",
    ),
    (
        "pictures",
        "Pictures of flawed plates (synthetic)",
        "40 synthetic pictures of brushed metal, in a subfolder for each class. A flawed plate has "
        "a scratch or a spot.",
    ),
    (
        "new_pictures",
        "New pictures to predict (synthetic)",
        "4 more synthetic pictures, without labels, to try a trained model on.",
    ),
    (
        "molecules.arff",
        "Molecules (synthetic)",
        "100 made-up molecules, each a bag of conformations. One conformation that fits the "
        "target makes a molecule active.",
    ),
    (
        "digits.arff",
        "Handwritten digits",
        "Bags of 8 × 8 images of digits, positive if one is a 9. The images are from the UCI "
        "optical digits data of E. Alpaydin and C. Kaynak.",
    ),
    (
        "molecules.csv",
        "Molecules as a spreadsheet (synthetic)",
        "The same 100 molecules with a row for each conformation: a pattern for your own data.",
    ),
    (
        "new_molecules.csv",
        "New molecules to predict (synthetic)",
        "12 more made-up molecules, without labels, to try a trained model on.",
    ),
    (
        "potency.csv",
        "Potency, a number to learn (synthetic)",
        "120 made-up molecules whose label is a number. The nearer the best conformation is to "
        "the target's shape, the higher the activity.",
    ),
    (
        "new_potency.csv",
        "New molecules whose potency to predict (synthetic)",
        "12 more made-up molecules, without labels, to try a trained model on.",
    ),
)


def examples() -> list[Example]:
    """The files and folders that come with the program. scripts/make_examples.py makes them."""
    folder = Path(str(files(__name__))) / "examples"
    return [Example(folder / name, title, description) for name, title, description in _EXAMPLES]
