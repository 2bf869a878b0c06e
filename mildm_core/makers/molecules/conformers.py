"""A molecule's shapes in three dimensions: those in its file, or else seeded ones."""

from collections.abc import Iterable

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdDistGeom

from mildm_core.makers.molecules.parsing import Parent, parent_of
from mildm_core.progress import checkpoint
from mildm_core.support.errors import DataError

COUNT = 5
MOST_EMBEDDED_ATOMS = 100
"""Without hydrogens. The time grows with about the cube of their number."""

_ATTEMPTS = 10
"""For each conformer. A limit on the time would give other shapes on a slower machine."""


def conformers_of(
    first: Parent, later_records: Iterable[str], wanted: Iterable[int] = range(1, COUNT + 1)
) -> dict[int, Chem.Mol]:
    """By number, the molecule in each shape. Of seeded ones, only the `wanted` are made."""
    given = [first.molecule]
    for record in later_records:
        checkpoint()
        given.append(parent_of(record).molecule)
    solid = {number: own for number, own in enumerate(given, 1) if _is_solid(own)}
    return solid or _embedded(first.smiles, wanted)


def _is_solid(molecule: Chem.Mol) -> bool:
    if not (molecule.GetNumConformers() and molecule.GetConformer().Is3D()):
        return False
    positions = molecule.GetConformer().GetPositions()
    return bool(positions.any() and np.isfinite(positions).all())


def _embedded(smiles: str, numbers: Iterable[int]) -> dict[int, Chem.Mol]:
    """From the canonical SMILES, since the shapes depend on the order of the atoms."""
    bare = parent_of(smiles).molecule
    if (count := bare.GetNumHeavyAtoms()) > MOST_EMBEDDED_ATOMS:
        raise DataError(
            f"It has {count:,} atoms, and conformers are made for at most {MOST_EMBEDDED_ATOMS}."
        )
    found = {}
    for number in numbers:
        if (shaped := _shaped(bare, number)) is not None:
            found[number] = shaped
    if not found:
        raise DataError("No 3-D shape was found for it.")
    return found


def _shaped(bare: Chem.Mol, seed: int) -> Chem.Mol | None:
    molecule, options = Chem.AddHs(bare), rdDistGeom.ETKDGv3()
    options.randomSeed, options.maxIterations = seed, _ATTEMPTS
    for options.useRandomCoords in (False, True):  # the second is slower, and seldom fails
        checkpoint()
        try:
            if rdDistGeom.EmbedMolecule(molecule, options) >= 0:
                return Chem.RemoveHs(molecule)
        except RuntimeError, ValueError:  # as for some metals
            break
    return None
