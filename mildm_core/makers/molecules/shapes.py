"""A conformer as an instance: its outline, and how far apart its kinds of atoms lie."""

import numpy as np
from rdkit import Chem
from scipy.spatial.distance import pdist

from mildm_core.data.features import Feature
from mildm_core.numerics import Floats

_KINDS = {
    "donor": "[#7,#8,#16;!H0]",
    "acceptor": "[$([#8]),$([nX2]),$([NX1]),$([NX2])]",
    "base": "[$([NX3;!$(N-[a,#7,#8,#15,#16]);!$(N-*=,#*)]),$([NX2]=C-[NX3]),$([+;!$(*~[-])])]",
    "acid": "[$([OX2H1,OX1-]-[C,S,P]=O),$([nH]1nnnc1),$([nH]1nncn1)]",
    "aromatic": "a",
    "aliphatic": "[C,S]",
    "halogen": "[F,Cl,Br,I]",
}
_PATTERNS = [Chem.MolFromSmarts(smarts) for smarts in _KINDS.values()]
_PAIRS = np.triu_indices(len(_KINDS))
_STEP = 1.5
_DISTANCES = _STEP * np.arange(1, 11)
"""In ångströms. A pair of atoms is shared between the two nearest, and the last takes the rest."""

FEATURES = (
    *(Feature(f"spread along the {axis} axis") for axis in ("long", "middle", "short")),
    *(
        Feature(f"{list(_KINDS)[first]} to {list(_KINDS)[second]} at {distance:g} A")
        for first, second in zip(*_PAIRS, strict=True)
        for distance in _DISTANCES
    ),
)


def on_own_axes(molecule: Chem.Mol) -> Floats:
    """The atoms' positions along the long, middle and short axis."""
    positions = molecule.GetConformer().GetPositions()
    positions -= positions.mean(axis=0)
    return positions @ np.linalg.eigh(positions.T @ positions)[1][:, ::-1]


def described(molecule: Chem.Mol) -> Floats:
    """A value for each of `FEATURES`. Turning the molecule or renumbering it changes none."""
    positions = on_own_axes(molecule)
    kinds = np.zeros((len(positions), len(_KINDS)))
    for kind, pattern in enumerate(_PATTERNS):
        matches = molecule.GetSubstructMatches(pattern, maxMatches=len(positions))
        kinds[[atom for (atom,) in matches], kind] = 1
    first, second = np.triu_indices(len(positions), 1)
    distances = pdist(positions).clip(_DISTANCES[0], _DISTANCES[-1])
    nearness = np.maximum(0, 1 - np.abs(distances - _DISTANCES[:, None]) / _STEP)
    one_way = np.array([(kinds[first].T * near) @ kinds[second] for near in nearness])
    counts = one_way + one_way.mT * (1 - np.eye(len(_KINDS)))
    # The number of pairs grows with the square of the molecule's size.
    roots = np.sqrt(counts[:, *_PAIRS].T.ravel())
    return np.concatenate([positions.std(axis=0), roots]).round(3)
