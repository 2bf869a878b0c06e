"""What the benchmarks share: where the public data is, a timer and a table printer."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from time import perf_counter

SHARED = Path(os.environ.get("MILDM_SHARED", Path(__file__).parents[2] / "shared"))
BENCHMARKS = SHARED / "data" / "benchmarks"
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
