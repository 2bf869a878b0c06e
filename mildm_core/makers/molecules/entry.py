"""What is kept of a molecule in the cache."""

import struct
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from rdkit import Chem

_HEAD = struct.Struct("<?3I")


class Entry(NamedTuple):
    """`numbers` has an int32 for each instance, and `values` what its kind of instance needs."""

    is_stripped: bool
    smiles: bytes
    structure: bytes
    numbers: bytes
    values: bytes

    def packed(self) -> bytes:
        parts = self[1:]
        return _HEAD.pack(self.is_stripped, *map(len, parts[:-1])) + b"".join(parts)

    @classmethod
    def unpacked(cls, packed: bytes) -> Entry:
        is_stripped, *lengths = _HEAD.unpack_from(packed)
        ends = [*accumulate(lengths, initial=_HEAD.size), len(packed)]
        return cls(is_stripped, *(packed[start:stop] for start, stop in pairwise(ends)))

    @property
    def size(self) -> int:
        return len(self.numbers) // np.dtype(np.int32).itemsize

    def molecule(self) -> Chem.Mol:
        return Chem.Mol(self.structure)
