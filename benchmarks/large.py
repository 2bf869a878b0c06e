"""The instance-selection methods on data the size of the paper's Speaker set, and on component.

Each method runs in a process of its own, on one 70/30 split.
"""

from itertools import pairwise
from time import perf_counter

import click
import numpy as np

import mildm_core as mildm
from benchmarks.common import BENCHMARKS, best_time, generated, in_new_process, print_table
from benchmarks.paper_tables import SELECTION

BAGS, SIZE, FEATURES = 430, 1357, 20


def float32_rate() -> float:
    """Operations a second in a large float32 matrix product, on all cores."""
    matrix = np.ones((4000, 4000), dtype=np.float32)
    return 2 * 4000**3 / best_time(lambda: matrix @ matrix)


def run(name: str, method: str, options: dict[str, str]) -> tuple[float, float, float, float]:
    """Seconds taken and forecast, the longest wait for a chance to cancel, and the AUC."""
    speaker = name == "speaker"
    data = (
        generated(BAGS, SIZE, FEATURES, 1) if speaker else mildm.read(BENCHMARKS / "component.mat")
    )
    settings = mildm.Settings(method, options=options, holdout=0.3, repeats=1)
    mildm.evaluate(generated(20, 3, 4), settings)  # imports the method
    forecast, calls = mildm.estimate(data, settings).seconds, [perf_counter()]

    def progress(done: float, message: str) -> None:
        if (now := perf_counter()) > calls[-1] + 0.01:
            calls.append(now)

    result = mildm.evaluate(data, settings, progress=progress)
    wait = max(later - earlier for earlier, later in pairwise([*calls, perf_counter()]))
    return result.seconds, forecast, wait, result.row().metric("auc").mean


@click.command(help=__doc__)
@click.argument("name", type=click.Choice(["speaker", "component"]))
@click.argument("methods", nargs=-1)
@click.option("--candidates", help="Sample this many candidates for the pool.")
def main(name: str, methods: tuple[str, ...], candidates: str | None) -> None:
    if name == "speaker":
        floor = 2 * (round(0.7 * BAGS) * SIZE) ** 2 * FEATURES / (rate := float32_rate())
        print(f"2·p²·d operations take {floor:.1f} s at {rate / 1e9:.0f} float32 GFLOP/s.\n")

    def line(method: str) -> list[str]:
        options = {"candidates": candidates} if candidates else {}
        (seconds, forecast, wait, auc), peak = in_new_process(run, name, method, options)
        times = (f"{each:.1f} s" for each in (seconds, forecast, wait))
        return [method, *times, f"{peak / 1e9:.2f} GB", f"{auc:.3f}"]

    header = ["Method", "Time", "Forecast", "Longest wait to cancel", "Peak memory", "AUC"]
    print_table(header, map(line, methods or SELECTION))


if __name__ == "__main__":
    main()
