"""The bag maker for molecules."""

import logging
from array import array
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from rdkit import Chem, rdBase

from mildm_core.bags import Bags
from mildm_core.data.features import Feature, InstanceColumn
from mildm_core.makers.base import BagMaker, Item, Made
from mildm_core.makers.molecules import atoms, conformers, shapes
from mildm_core.makers.molecules.entry import Entry
from mildm_core.makers.molecules.parsing import parent_of, records_of
from mildm_core.numerics import Floats
from mildm_core.progress import checkpoint, note
from mildm_core.support.errors import DataError
from mildm_core.support.parallel import parallel_map
from mildm_core.support.wording import counted, name_some

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_EDITION = 1
"""Raise it whenever `make` would give other bytes, so that the cache's are not used."""


class MoleculeMaker(BagMaker):
    """An item is a SMILES, or one molecule's mol blocks."""

    @property
    def _of_atoms(self) -> bool:
        return self.options.instances == "atoms"

    def recipe(self) -> str:
        return f"{self.options.instances} {_EDITION}, RDKit {rdBase.rdkitVersion}"

    def make(self, items: Sequence[Item]) -> Iterator[bytes | DataError]:
        # Of RDKit's calls here, only embedding lets other threads run.
        with rdBase.BlockLogs() if self._of_atoms else _silenced():
            yield from map(self._made, items) if self._of_atoms else parallel_map(self._made, items)

    def _made(self, item: Item) -> bytes | DataError:
        try:
            return self._entry(str(item)).packed()
        except DataError as error:
            return error
        except RuntimeError, ValueError:
            return DataError("RDKit cannot make sense of its structure.")

    def _entry(self, item: str) -> Entry:
        first, *later = records_of(item)
        parent = parent_of(first)
        if self._of_atoms:
            numbers, values = parent.numbers, atoms.morgan_codes(parent.molecule)
        else:
            found = conformers.conformers_of(parent, later)
            numbers = list(found)
            values = b"".join(shapes.described(own).tobytes() for own in found.values())
        return Entry(
            is_stripped=parent.is_stripped,
            smiles=parent.smiles.encode(),
            structure=parent.molecule.ToBinary(),
            numbers=array("i", numbers).tobytes(),
            values=values,
        )

    def assemble(
        self, made: Sequence[bytes], names: Sequence[str], features: Sequence[Feature] | None
    ) -> Made:
        entries = list(map(Entry.unpacked, made))
        if salts := [name for name, own in zip(names, entries, strict=True) if own.is_stripped]:
            note(
                f"Salts, solvents or other pieces were stripped from "
                f"{counted(len(salts), 'molecule')}: {name_some(salts)}."
            )
        offsets = np.cumsum([0, *(entry.size for entry in entries)])
        values = b"".join(entry.values for entry in entries)
        numbers = np.frombuffer(b"".join(entry.numbers for entry in entries), np.int32)
        columns = [InstanceColumn(Feature("atom" if self._of_atoms else "conformer"), numbers)]
        with rdBase.BlockLogs():
            if self._of_atoms:
                instances, features, elements = atoms.as_instances(
                    values, offsets, lambda bag: entries[bag].molecule(), features
                )
                columns.append(elements)
            else:
                instances, features = (
                    np.frombuffer(values).reshape(len(numbers), -1),
                    shapes.FEATURES,
                )
            scaffolds = list(map(_scaffold, entries)) if self.options.scaffolds else None
        identities = [entry.smiles.decode() for entry in entries]
        return Made(Bags(instances, offsets), features, tuple(columns), identities, scaffolds)

    def draw(self, figure: Figure, item: Item, columns: Mapping[str, Any], heat: Floats) -> None:
        from mildm_core.makers.molecules import drawing

        first, *later = records_of(str(item))
        with rdBase.BlockLogs():
            parent = parent_of(first)
            if self._of_atoms:
                drawing.draw_atoms(figure, parent, heat)
                return
            heats = dict(zip(map(int, columns["conformer"]), heat.tolist(), strict=True))
            shown = sorted(heats, key=lambda number: -abs(heats[number]))[: drawing.MOST_CONFORMERS]
            found = conformers.conformers_of(parent, later, shown)
            drawing.draw_conformers(figure, parent, [(n, found[n], heats[n]) for n in shown])


@contextmanager
def _silenced() -> Iterator[None]:
    """Embedding switches RDKit's log on and off, so on several threads it cannot be blocked."""
    log = logging.getLogger("rdkit")
    was_disabled, log.disabled = log.disabled, True
    rdBase.LogToPythonLogger()
    try:
        yield
    finally:
        log.disabled = was_disabled


def _scaffold(entry: Entry) -> str:
    """Bemis and Murcko's: the rings and what links them. Without rings, the molecule itself."""
    checkpoint()
    molecule = entry.molecule()
    Chem.RemoveStereochemistry(molecule)
    if molecule.GetRingInfo().NumRings():
        molecule = Chem.MurckoDecompose(molecule)
        molecule.UpdatePropertyCache(strict=False)
        Chem.FastFindRings(molecule)
    return Chem.MolToSmiles(molecule, isomericSmiles=False)
