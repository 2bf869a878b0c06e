"""The file formats that can be read. Each is one module and one entry in `READERS`."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from mildm_core.io.formats import (
    c45,
    delimited,
    fcs,
    hdf5,
    indexed,
    matlab,
    npy,
    parquet,
    sdf,
    smiles,
    unreadable,
    workbook,
)
from mildm_core.io.formats.arff import reader as arff
from mildm_core.io.formats.candidate import Candidate, Parse
from mildm_core.io.request import Request
from mildm_core.io.tables.table import Content
from mildm_core.support.errors import DataError


@dataclass(frozen=True)
class Reader:
    """One file format.

    Attributes
    ----------
    claim : gives the call that reads a file, or None if the file is of another format. It goes by
        the content where it can, since suffixes are often wrong. For a file that it knows and
        cannot read, it raises a `DataError` with the remedy.
    suffixes : those that file dialogs offer.
    """

    claim: Callable[[Candidate], Parse | None]
    suffixes: tuple[str, ...] = ()


READERS = (
    Reader(fcs.claim, suffixes=(".fcs", ".lmd")),
    Reader(npy.claim, suffixes=(".npy", ".npz")),
    Reader(hdf5.claim, suffixes=(".h5", ".hdf5", ".hdf")),
    Reader(parquet.claim, suffixes=(".parquet", ".pq")),
    Reader(unreadable.claim),
    Reader(workbook.claim, suffixes=(".xlsx", ".xlsm", ".xls", ".ods")),
    Reader(matlab.claim, suffixes=(".mat",)),
    Reader(arff.claim, suffixes=(".arff", ".arff.gz", ".dat")),
    Reader(sdf.claim, suffixes=(".sdf", ".sd", ".mol")),
    Reader(smiles.claim, suffixes=(".smi", ".smiles")),
    Reader(c45.claim, suffixes=(".data",)),
    Reader(indexed.claim, suffixes=(".svm",)),
    Reader(delimited.claim, suffixes=(".csv", ".tsv", ".txt")),
)
"""The first claim wins. Binary formats come before text, and the last entry takes any text."""

READ_SUFFIXES = tuple(sorted({suffix for reader in READERS for suffix in reader.suffixes}))


def read_file(request: Request) -> Content:
    """A file's columns, from the first reader that claims it."""
    with closing(Candidate(request)) as file:
        for reader in READERS:
            if parse := reader.claim(file):
                return parse()
    raise DataError("Its format is unknown. Export the data as CSV.")
