"""Reading a folder with a file for each bag, against a loop of pandas.read_csv or numpy.load."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.common import best_time, cohort, in_new_process, print_table
from mildm_core.io import read

SHAPES = (
    ("cells", {}),
    ("cells", {"bags": 8, "size": 200_000}),
    ("cells", {"bags": 1000, "size": 30}),
    ("cells", {"bags": 10_000, "size": 30}),
    ("tiles", {"bags": 200, "size": 5000, "features": 512}),
    ("tiles", {"bags": 1000, "size": 30, "features": 64}),
    ("tiles", {"bags": 10_000, "size": 30, "features": 64}),
)


def ours(folder: Path) -> int:
    """Read the study whole, with its labels and hashes. Gives the bytes of its instances."""
    return read(folder, labels=f"{folder}-labels.csv", ignore="severity").bags.instances.nbytes


def loop(folder: Path, load: Callable[[Path], object]) -> list[object]:
    return [load(path) for path in sorted(folder.iterdir())]


def seconds(work: Callable[[], object]) -> float:
    return best_time(work, budget=8)


def rows() -> Iterator[list[str]]:
    for kind, shape in SHAPES:
        with TemporaryDirectory() as place:
            folder = cohort(kind, Path(place), seed=21, **shape)
            peer = partial(loop, folder, pd.read_csv if kind == "cells" else np.load)
            # Each in a process of its own, so that neither reuses the other's freed memory.
            own, theirs = (
                in_new_process(seconds, work)[0] for work in (partial(ours, folder), peer)
            )
            size, peak = in_new_process(ours, folder)
            files = len(list(folder.iterdir()))
        what = f"{files:,} {'CSV' if kind == 'cells' else '.npy'} files, {size / 1e6:,.0f} MB"
        memory = f"{peak / size:.2f}x" if size > 1e9 else ""
        yield [what, f"{own:.2f} s", f"{theirs:.2f} s", f"{own / theirs:.2f}x", memory]


if __name__ == "__main__":
    print_table(["Folder", "MILDM", "The loop", "Ratio", "Peak memory / data"], rows())
