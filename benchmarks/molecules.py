"""Molecules: accuracy on six ChEMBL sets, planted substructures, and the cost of making bags.

Name parts on the command line to run only those, such as `accuracy planted`.
"""

import csv
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdDistGeom, rdFingerprintGenerator

from benchmarks.common import SHARED, print_table
from mildm_core import evaluate, read, train
from mildm_core.data.source import ReadOptions
from mildm_core.io import write_table
from mildm_core.makers.molecules import atoms, conformers
from mildm_core.makers.registry import maker_for

FOLDER = SHARED / "data" / "molecules"
PLANTED = {
    "sulfonamide": "S(=O)(=O)N",
    "nitrile": "C#N",
    "trifluoromethyl": "C(F)(F)F",
    "piperazine": "N1CCNCC1",
    "aryl chloride": "cCl",
    "methoxy": "[CH3]Oc",
    "pyridine": "n1ccccc1",
    "urea": "NC(=O)N",
}


def training_files() -> list[Path]:
    return sorted(FOLDER.glob("*_train.csv"))


def mixed(count: int) -> list[list[str]]:
    """The SMILES and potency of different molecules, drawn from all the training files."""
    rows = {}
    for path in training_files():
        rows |= {row[0]: row for row in list(csv.reader(path.read_text().splitlines()))[1:]}
    every = list(rows.values())
    return [every[place] for place in np.random.default_rng(0).permutation(len(every))[:count]]


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder for files, which holds an empty cache."""
    with TemporaryDirectory() as folder:
        os.environ["MILDM_CACHE"] = folder
        yield Path(folder)


def _accuracy(instances: str) -> None:
    def rows() -> Iterator[list[object]]:
        errors = []
        for path in training_files():
            test = path.with_name(path.name.replace("train", "test"))
            with scratch():
                result = evaluate(read(path, instances=instances), test=test, methods="auto")
            errors.append(result.row().metric("rmse").mean)
            yield [path.stem.removesuffix("_train"), f"{errors[-1]:.3f}"]
        yield ["Mean", f"{np.mean(errors):.4f}"]

    print_table(["Set", f"Test RMSE of auto on {instances}"], rows())


def accuracy() -> None:
    _accuracy("atoms")


def accuracy_of_conformers() -> None:
    _accuracy("conformers")


def _is_on(molecule: Chem.Mol, atom: int, pattern: Chem.Mol) -> bool:
    near = {atom, *(other.GetIdx() for other in molecule.GetAtomWithIdx(atom).GetNeighbors())}
    return any(near & set(match) for match in molecule.GetSubstructMatches(pattern))


def planted() -> None:
    """600 real molecules are labelled by a substructure. New ones that have it are explained."""
    smiles = [row[0] for row in mixed(1800)]
    molecules = list(map(Chem.MolFromSmiles, smiles))

    def rows() -> Iterator[list[object]]:
        for name, smarts in PLANTED.items():
            pattern = Chem.MolFromSmarts(smarts)
            has_it = np.array([molecule.HasSubstructMatch(pattern) for molecule in molecules])
            new, row = 600 + np.flatnonzero(has_it[600:]), []
            noise = np.random.default_rng(0).normal(0, 0.5, len(smiles))
            for labels in np.where(has_it, "active", "inactive"), 6 + 2 * has_it + noise:
                with scratch() as folder:
                    known = zip(smiles[:600], labels.tolist(), strict=False)
                    write_table(folder / "known.csv", ["smiles", "activity"], known)
                    write_table(folder / "new.csv", ["smiles"], ([smiles[i]] for i in new))
                    found = train(folder / "known.csv", "auto").explain(folder / "new.csv")
                keys = zip(new, found["atom"][found["key"] == "yes"].tolist(), strict=True)
                hits = [_is_on(molecules[i], atom - 1, pattern) for i, atom in keys]
                row.append(f"{np.mean(hits):.0%}")
            yield [name, len(new), *row]

    print_table(["Key atom in or beside", "New molecules", "Classes", "Noisy numbers"], rows())


def _bare_atoms(smiles: Sequence[str]) -> None:
    generator = rdFingerprintGenerator.GetMorganGenerator(atoms.RADIUS, includeChirality=True)
    for molecule in map(Chem.MolFromSmiles, smiles):
        Chem.MolToSmiles(molecule)
        output = rdFingerprintGenerator.AdditionalOutput()
        output.AllocateBitInfoMap()
        generator.GetSparseCountFingerprint(molecule, additionalOutput=output)
        output.GetBitInfoMap()


def _bare_atoms_and_names(smiles: Sequence[str]) -> None:
    """With a SMILES for as many surroundings as we spell out."""
    _bare_atoms(smiles)
    for molecule in map(Chem.MolFromSmiles, smiles[: atoms.MOST_SPELLED // 4]):
        for centre in range(4):
            depths: dict[int, int] = {}
            bonds = Chem.FindAtomEnvironmentOfRadiusN(
                molecule, 2, centre, enforceSize=False, atomMap=depths
            )
            Chem.MolFragmentToSmiles(molecule, list(depths), list(bonds), rootedAtAtom=centre)


def _bare_conformers(smiles: Sequence[str]) -> None:
    options = rdDistGeom.ETKDGv3()
    options.randomSeed = 1
    for molecule in map(Chem.MolFromSmiles, smiles):
        rdDistGeom.EmbedMultipleConfs(Chem.AddHs(molecule), conformers.COUNT, options)


def _ours(instances: str, smiles: Sequence[str]) -> None:
    maker = maker_for(ReadOptions(instances=instances))
    maker.assemble([own for own in maker.make(smiles) if isinstance(own, bytes)], smiles, None)


def _timed(work: Callable[..., object], *arguments: object, runs: int = 1) -> tuple[float, float]:
    """The least wall time and CPU time."""
    times = []
    for _ in range(runs):
        wall, cpu = perf_counter(), process_time()
        work(*arguments)
        times.append((perf_counter() - wall, process_time() - cpu))
    wall, cpu = np.min(times, axis=0)
    return wall, cpu


def making() -> None:
    small = [row[0] for row in mixed(3000) if len(row[0]) < 100]

    def rows() -> Iterator[list[object]]:
        for title, instances, bare, count, runs in (
            ("atoms", "atoms", _bare_atoms_and_names, 1000, 3),
            ("atoms, against calls that name nothing", "atoms", _bare_atoms, 1000, 3),
            ("conformers", "conformers", _bare_conformers, 10, 1),
        ):
            for size in count, 10 * count:
                smiles = (small * 4)[:size]
                theirs = _timed(bare, smiles, runs=runs)[1]
                wall, cpu = _timed(_ours, instances, smiles, runs=runs)
                figures = theirs, cpu, cpu / theirs, wall
                yield [title, f"{size:,}", *(f"{figure:.2f}" for figure in figures)]

    header = ["Instances", "Molecules", "Bare RDKit, CPU s", "Ours, CPU s", "Ratio", "Ours, wall s"]
    print_table(header, rows())


def whole() -> None:
    with scratch() as folder:
        write_table(folder / "mixed.csv", ["smiles", "potency"], mixed(1000))
        wall, cpu = _timed(evaluate, folder / "mixed.csv")
    header = ["1,000 molecules to the default result, wall s", "CPU s"]
    print_table(header, [[f"{wall:.0f}", f"{cpu:.0f}"]])


if __name__ == "__main__":
    parts = accuracy, planted, making, whole, accuracy_of_conformers
    by_name = {part.__name__: part for part in parts}
    for chosen in sys.argv[1:] or by_name:
        by_name[chosen]()
