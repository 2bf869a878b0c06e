"""From a SMILES or mol blocks to the molecule that is learned from: one piece, and neutral."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from rdkit import Chem
from rdkit.Chem.MolStandardize import rdMolStandardize

from mildm_core.support.errors import DataError

MOST_ATOMS = 1000
"""Without hydrogens, and with any salt."""

_LONGEST_TEXT = 1_000_000
_END_OF_RECORD = "$$$$\n"
_CHARGE = re.compile(r"[+-]\d*[]:]")
_FAULTS = {
    "AtomValenceException": "An atom has too many bonds.",
    "AtomKekulizeException": "An atom outside a ring is written as aromatic.",
    "KekulizeException": "A ring that is written as aromatic cannot be, or lacks an [nH].",
}
_PARTNERS = {
    "acetate": "CC(=O)O",
    "trifluoroacetate": "OC(=O)C(F)(F)F",
    "oxalate": "OC(=O)C(=O)O",
    "lactate": "CC(O)C(=O)O",
    "succinate": "OC(=O)CCC(=O)O",
    "maleate and fumarate": "OC(=O)C=CC(=O)O",
    "malate": "OC(=O)CC(O)C(=O)O",
    "tartrate": "OC(=O)C(O)C(O)C(=O)O",
    "citrate": "OC(=O)CC(O)(CC(=O)O)C(=O)O",
    "gluconate": "OCC(O)C(O)C(O)C(O)C(=O)O",
    "stearate": "CCCCCCCCCCCCCCCCCC(=O)O",
    "pamoate": "OC(=O)c1cc2ccccc2c(Cc2c(O)c(C(=O)O)cc3ccccc23)c1O",
    "mesylate": "CS(=O)(=O)O",
    "triflate": "OS(=O)(=O)C(F)(F)F",
    "besylate": "OS(=O)(=O)c1ccccc1",
    "tosylate": "Cc1ccc(cc1)S(=O)(=O)O",
    "napsylate": "OS(=O)(=O)c1ccc2ccccc2c1",
    "camsylate": "CC1(C)C2CCC1(CS(=O)(=O)O)C(=O)C2",
    "picrate": "Oc1c(cc(cc1[N+](=O)[O-])[N+](=O)[O-])[N+](=O)[O-]",
    "meglumine": "CNCC(O)C(O)C(O)C(O)CO",
    "tromethamine": "NC(CO)(CO)CO",
    "triethylamine": "CCN(CC)CC",
    "dicyclohexylamine": "C1CCCCC1NC1CCCCC1",
    "benzathine": "c1ccccc1CNCCNCc1ccccc1",
    "toluene": "Cc1ccccc1",
    "dioxane": "C1COCCO1",
    "ethyl acetate": "CCOC(C)=O",
}
"""Counter-ions and solvents that may be larger than the molecule that they come with."""


class Parent(NamedTuple):
    """A molecule without its salts and solvents.

    Attributes
    ----------
    smiles : canonical, so the same however the molecule was written.
    numbers : each atom's place in the item, from 1, not counting hydrogens.
    is_stripped : the item had further pieces.
    """

    molecule: Chem.Mol
    smiles: str
    numbers: Sequence[int]
    is_stripped: bool


def records_of(item: str) -> list[str]:
    return item.split(_END_OF_RECORD)


def parent_of(record: str) -> Parent:
    molecule = _read(record)
    numbers: Sequence[int] = range(1, molecule.GetNumAtoms() + 1)
    # Few molecules need any of these steps, and their SMILES shows which.
    written = Chem.MolToSmiles(molecule)
    is_stripped, is_mapped = "." in written, ":" in written
    is_charged = _CHARGE.search(written)
    if not (is_stripped or is_mapped or is_charged):
        return Parent(molecule, written, numbers, is_stripped=False)
    if is_mapped:
        for atom in molecule.GetAtoms():
            atom.SetAtomMapNum(0)
        Chem.AssignStereochemistry(molecule, cleanIt=True, force=True)
    if is_stripped:
        places: list[tuple[int, ...]] = []
        pieces = map(_neutral, Chem.GetMolFrags(molecule, asMols=True, fragsMolAtomMapping=places))
        molecule, kept = max(zip(pieces, places, strict=True), key=lambda pair: _claim(pair[0]))
        numbers = [place + 1 for place in kept]
    else:
        molecule = _neutral(molecule)
    return Parent(molecule, Chem.MolToSmiles(molecule), numbers, is_stripped)


def _parsed(record: str, sanitize: bool) -> Chem.Mol | None:
    if "\n" in record:
        # The title is not needed, and may be in any script.
        return Chem.MolFromMolBlock(record[record.index("\n") :], sanitize, removeHs=sanitize)
    if not record.isascii():  # RDKit would read up to the first odd letter
        return None
    options = Chem.SmilesParserParams()
    options.sanitize = options.removeHs = sanitize
    options.parseName = False  # or "CC O" would be ethane
    return Chem.MolFromSmiles(record, options)


def _read(record: str) -> Chem.Mol:
    if not record.strip():
        raise DataError("It is empty.")
    if len(record) > MOST_ATOMS:
        _check_size(record)
    molecule = _parsed(record, sanitize=True)
    if molecule is None:
        raise DataError(_fault(record))
    if not molecule.GetNumAtoms():
        raise DataError("It has no atoms.")
    return molecule


def _check_size(record: str) -> None:
    """Before the rings are looked for, which can take very long in a huge molecule."""
    if len(record) > _LONGEST_TEXT:
        raise DataError(f"It is over {_LONGEST_TEXT:,} characters long.")
    rough = _parsed(record, sanitize=False)
    if rough is not None and rough.GetNumHeavyAtoms() > MOST_ATOMS:
        raise DataError(f"It has {rough.GetNumHeavyAtoms():,} atoms; the limit is {MOST_ATOMS:,}.")


def _fault(record: str) -> str:
    if (rough := _parsed(record, sanitize=False)) is not None:
        for problem in Chem.DetectChemistryProblems(rough):
            if problem.GetType() in _FAULTS:
                return _FAULTS[problem.GetType()]
    if "\n" in record:
        return "Its table of atoms and bonds is damaged."
    if record.count("(") != record.count(")") or record.count("[") != record.count("]"):
        return "Its brackets do not match."
    return "It is not a valid SMILES."


@cache
def _uncharger() -> rdMolStandardize.Uncharger:
    return rdMolStandardize.Uncharger()


@cache
def _partners() -> frozenset[str]:
    return frozenset(map(Chem.CanonSmiles, _PARTNERS.values()))


def _neutral(molecule: Chem.Mol) -> Chem.Mol:
    neutral = _uncharger().uncharge(molecule)
    Chem.SanitizeMol(neutral)
    Chem.AssignStereochemistry(neutral, cleanIt=True, force=True)
    return neutral


def _claim(piece: Chem.Mol) -> tuple[bool, bool, int, str]:
    """How good a piece's claim is to be the molecule. A counter-ion may be the larger piece."""
    has_carbon = any(atom.GetAtomicNum() == 6 for atom in piece.GetAtoms())
    is_partner = Chem.MolToSmiles(piece, isomericSmiles=False) in _partners()
    return has_carbon, not is_partner, piece.GetNumHeavyAtoms(), Chem.MolToSmiles(piece)
