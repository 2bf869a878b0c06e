"""Atoms as instances. An atom has a 1 for its surroundings out to 0, 1, 2 and 3 bonds."""

from array import array
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import chain

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator
from scipy import sparse

from mildm_core.data.features import Feature, InstanceColumn
from mildm_core.numerics import Ints, Matrix
from mildm_core.progress import checkpoint
from mildm_core.support.errors import DataError

RADIUS = 3
MOST_SPELLED = 1000
"""Only the commonest surroundings are named by a SMILES, which takes longer than finding them."""

_UNKNOWN = tuple(Feature(f"new surroundings of radius {radius}") for radius in range(RADIUS + 1))
"""What training lacked. An atom then lies as far from known ones as with a column of its own."""

_PADDING = (0,) * RADIUS

Locate = Callable[[int], tuple[Chem.Mol, int]]
"""From an instance's row, its molecule and its atom's index."""


@cache
def _generator() -> rdFingerprintGenerator.FingerprintGenerator64:
    return rdFingerprintGenerator.GetMorganGenerator(radius=RADIUS, includeChirality=True)


def morgan_codes(molecule: Chem.Mol) -> bytes:
    """A code for each atom and radius. It is 0 where the atom adds nothing to another's."""
    output = rdFingerprintGenerator.AdditionalOutput()
    output.AllocateAtomToBits()
    _generator().GetSparseCountFingerprint(molecule, additionalOutput=output)
    rows = [(codes + _PADDING)[: RADIUS + 1] for codes in output.GetAtomToBits()]
    return array("I", chain.from_iterable(rows)).tobytes()


def as_instances(
    values: bytes, offsets: Ints, load: Callable[[int], Chem.Mol], known: Sequence[Feature] | None
) -> tuple[Matrix, tuple[Feature, ...], InstanceColumn]:
    """The instances, their features and their elements. `load` gives the molecule of a bag."""
    codes = np.frombuffer(values, np.uint32).reshape(-1, RADIUS + 1)
    owners = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    load = lru_cache(maxsize=MOST_SPELLED)(load)

    def locate(row: int) -> tuple[Chem.Mol, int]:
        return load(int(owners[row])), int(row - offsets[owners[row]])

    rows, radii = np.nonzero(codes)
    distinct, firsts, places = np.unique(codes[rows, radii], return_index=True, return_inverse=True)
    elements = _elements(codes[:, 0], locate)
    if known is None:
        names = _names(distinct, rows[firsts], radii[firsts], np.bincount(places), elements, locate)
        features, columns = (*map(Feature, names), *_UNKNOWN), places
    else:
        features = tuple(known)
        columns = _known_columns(distinct, radii[firsts], features)[places]
    shape = len(codes), len(features)
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape), features, elements


def _elements(own_codes: np.ndarray, locate: Locate) -> InstanceColumn:
    """An atom's code at radius 0 settles its element, so few atoms have to be looked up."""
    _, firsts, places = np.unique(own_codes, return_index=True, return_inverse=True)
    found = [mol.GetAtomWithIdx(atom).GetSymbol() for mol, atom in map(locate, firsts.tolist())]
    symbols, kinds = np.unique(found, return_inverse=True)
    schema = Feature("element", "nominal", tuple(symbols.tolist()))
    return InstanceColumn(schema, kinds.astype(np.uint8)[places])


def _tag(code: int) -> str:
    """The end of a name, by which its feature is known again. A SMILES alone is ambiguous."""
    return f"#{code:08x}"


def _names(
    codes: np.ndarray,
    rows: Ints,
    radii: Ints,
    counts: Ints,
    elements: InstanceColumn,
    locate: Locate,
) -> list[str]:
    pairs = zip(radii.tolist(), elements.values(rows), strict=True)
    words = [f"rare, radius {radius} around {symbol}" for radius, symbol in pairs]
    for place in np.argsort(-counts, kind="stable")[:MOST_SPELLED].tolist():
        checkpoint()
        words[place] = _spelled(*locate(rows[place]), int(radii[place]))
    return [f"{own} {_tag(code)}" for own, code in zip(words, codes.tolist(), strict=True)]


def _spelled(molecule: Chem.Mol, centre: int, radius: int) -> str:
    """A SMILES that starts at the central atom."""
    if radius == 0:
        atom = molecule.GetAtomWithIdx(centre)
        symbol = Chem.MolFragmentToSmiles(molecule, [centre], allHsExplicit=True, canonical=False)
        return symbol + (" in a ring" if atom.IsInRing() and not atom.GetIsAromatic() else "")
    depths: dict[int, int] = {}
    bonds = Chem.FindAtomEnvironmentOfRadiusN(
        molecule, radius, centre, useHs=True, enforceSize=False, atomMap=depths
    )
    return Chem.MolFragmentToSmiles(
        molecule, list(depths), list(bonds), rootedAtAtom=centre, canonical=False
    )


def _known_columns(codes: np.ndarray, radii: Ints, features: Sequence[Feature]) -> Ints:
    if tuple(features[-len(_UNKNOWN) :]) != _UNKNOWN:
        raise DataError("It holds molecules, but the training data was not made from their atoms.")
    columns = {feature.name.rpartition(" ")[2]: place for place, feature in enumerate(features)}
    unknown = (len(features) - len(_UNKNOWN) + radii).tolist()
    pairs = zip(codes.tolist(), unknown, strict=True)
    return np.array([columns.get(_tag(code), other) for code, other in pairs], dtype=np.intp)
