"""The ARFF reader against SciPy's, and how time and memory grow with size in every format."""

import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.io import arff, savemat

from benchmarks.common import BENCHMARKS, best_time, print_table
from mildm_core.data.dataset import Dataset
from mildm_core.io import read, write, write_table


def against_scipy() -> Iterator[list[str]]:
    for name in ("elephant", "musk2"):
        path = BENCHMARKS / f"{name}.arff"
        ours, theirs = best_time(partial(read, path)), best_time(partial(arff.loadarff, path))
        yield [name, f"{ours * 1000:.1f}", f"{theirs * 1000:.1f}", f"{theirs / ours:.1f}x"]


def repeated(dataset: Dataset, times: int) -> Dataset:
    larger = dataset.subset(np.tile(np.arange(len(dataset.bags)), times))
    return replace(larger, ids=tuple(f"b{number}" for number in range(len(larger.bags))))


def write_flat(dataset: Dataset, path: Path) -> None:
    header = ["bag", *(feature.name for feature in dataset.features), "class"]
    bags = zip(dataset.ids, dataset.bags, dataset.labels, strict=True)
    write_table(path, header, ([name, *row, y] for name, bag, y in bags for row in bag.tolist()))


def write_c45(dataset: Dataset, path: Path) -> None:
    table = path.with_suffix(".csv")
    write_flat(dataset, table)
    path.write_text(table.read_text().partition("\n")[2])
    columns = "".join(f"{feature.name}: continuous.\n" for feature in dataset.features)
    path.with_suffix(".names").write_text(f"0,1.\nbag: discrete 10000.\n{columns}")


def write_matlab(dataset: Dataset, path: Path) -> None:
    cells = np.empty((len(dataset.bags), 2), dtype=object)
    for row, (bag, label) in enumerate(zip(dataset.bags, dataset.labels, strict=True)):
        cells[row, 0], cells[row, 1] = bag, label
    savemat(path, {"data": cells}, do_compression=True)


FORMATS: list[tuple[str, str, str, Callable[[Dataset, Path], None]]] = [
    ("relational ARFF", "elephant", ".arff", write),
    ("relational ARFF", "musk2", ".arff", write),
    ("sparse ARFF", "web7", ".arff", write),
    ("packed ARFF", "elephant", ".arff.gz", write),
    ("flat ARFF", "elephant", ".arff", write_flat),
    ("CSV", "elephant", ".csv", write),
    ("TSV", "elephant", ".tsv", write_flat),
    ("C4.5", "elephant", ".data", write_c45),
    ("MATLAB", "elephant", ".mat", write_matlab),
    ("xlsx", "elephant", ".xlsx", write),
]


def peak_bytes(path: Path) -> int:
    """What Python and NumPy allocate. The xlsx library's own copy of a sheet is not seen."""
    tracemalloc.start()
    read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def growth(folder: Path) -> Iterator[list[str]]:
    for title, name, suffix, save in FORMATS:
        dataset, path = read(BENCHMARKS / f"{name}.arff"), folder / f"data{suffix}"
        times, peaks = [], []
        for copies in (1, 10):
            save(repeated(dataset, copies), path)
            times.append(best_time(partial(read, path), runs=3))
            peaks.append(peak_bytes(path))
        yield [
            *(title, name, f"{times[0] * 1000:.0f}", f"{times[1] / times[0]:.1f}x"),
            *(f"{peaks[0] / 1e6:.0f}", f"{peaks[1] / peaks[0]:.1f}x"),
        ]


def main() -> None:
    print_table(["File", "MILDM (ms)", "scipy.io.arff (ms)", "Speed-up"], against_scipy())
    with TemporaryDirectory() as folder:
        header = ["Format", "Data", "Time (ms)", "At 10x size", "Peak (MB)", "At 10x size"]
        print_table(header, growth(Path(folder)))


if __name__ == "__main__":
    main()
