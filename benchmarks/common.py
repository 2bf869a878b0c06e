"""What the benchmarks share: where the public data is, a timer and a table printer."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from runpy import run_path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from mildm_core.bags import Bags
from mildm_core.data.dataset import Dataset

SHARED = Path(os.environ.get("MILDM_SHARED", Path(__file__).parents[2] / "shared"))
BENCHMARKS = SHARED / "data" / "benchmarks"
HERE = Path(__file__).parents[1]
RELEASE, _RELEASE_NEEDS = "a3b83de", ("fastnumbers", "pysimdjson")
NINE_SETS = ("musk1", "musk2", "elephant", "tiger", "atom", "news_rm", "news_tpm", "web7", "web8")


def best_time(work: Callable[[], object], runs: int = 5, budget: float = 3.0) -> float:
    """The shortest of up to `runs` wall times, stopping early once `budget` seconds are spent."""
    times: list[float] = []
    while len(times) < runs and sum(times) < budget:
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return min(times)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is ready."""
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


def in_new_process[T](work: Callable[..., T], *arguments: object) -> tuple[T, float]:
    """The answer of a module-level function, and its process's peak memory in bytes."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_with_peak, work, *arguments).result()


def _with_peak[T](work: Callable[..., T], *arguments: object) -> tuple[T, float]:
    answer = work(*arguments)
    # Unlike getrusage, this does not start from the parent's peak. Linux only.
    peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    return answer, 1024 * float(peak)


def run_in(code: Path, *arguments: object) -> str:
    """What Python prints, in a process of its own whose working folder holds the code to run."""
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=code, check=True, capture_output=True, text=True).stdout


@contextmanager
def released() -> Iterator[Path]:
    """A temporary folder with the release's code, for `run_in`."""
    with TemporaryDirectory() as place:
        archive = subprocess.run(
            ["git", "archive", RELEASE], cwd=HERE, check=True, capture_output=True
        )
        subprocess.run(["tar", "-x", "-C", place], input=archive.stdout, check=True)
        run_in(HERE, "-m", "pip", "install", "--no-deps", "--target", place, *_RELEASE_NEEDS)
        yield Path(place)


def generated(
    bags: int, size: int, features: int, seed: int | None = None, shift: float = 4
) -> Dataset:
    """Gaussian bags. In every other one, the first instance and 2% of the rest are shifted."""
    instances = np.random.default_rng(seed).normal(size=(bags, size, features))
    instances[1::2, : 1 + size // 50, :4] += shift / 2
    return Dataset.from_arrays(instances, np.arange(bags) % 2, name="generated")


def in_mixed_units(dataset: Dataset, seed: int) -> Dataset:
    """Dense data with each feature multiplied by its own power of ten, from 0.001 to 1,000."""
    bags = dataset.bags
    factors = 10.0 ** np.random.default_rng(seed).integers(-3, 4, bags.n_features)
    return replace(dataset, bags=Bags(bags.instances * factors, bags.offsets), source=None)


def cohort(kind: str, place: Path, **shape: float) -> Path:
    """A folder of "cells" or "tiles" from the shared generator, with its labels beside it."""
    run_path(str(SHARED / "tools" / "cohorts.py"))["make"](kind, place / kind, **shape)
    return place / kind
