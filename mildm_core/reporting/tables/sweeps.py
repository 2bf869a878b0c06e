"""Tables of the sweeps of pool size and of σ²."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from mildm_core.catalog.metrics import METRICS
from mildm_core.evaluation.results import MethodResult, Sweep
from mildm_core.reporting.cells import (
    Cell,
    Plain,
    measured,
)
from mildm_core.reporting.report_table import ReportTable
from mildm_core.reporting.tables.common import (
    by_method,
    words_of,
)

SweepKind = Literal["pool", "sigma"]

SWEPT: dict[SweepKind, str] = {"pool": "pool size", "sigma": "relative σ²"}
"""What each kind of sweep varies."""

OPTIMISTIC = "was picked by looking at the test bags, so it is optimistic"


def sweep_of(row: MethodResult, kind: SweepKind) -> Sweep | None:
    return row.pool_sweep if kind == "pool" else row.sigma_sweep


def best_point(sweep: Sweep, metric: str) -> int:
    """The position of the best mean. Of equal ones, the first."""
    means = sweep.mean(metric)
    scale = np.abs(np.nan_to_num(means)).max() or 1
    # Rounded, so that means which differ only by rounding are tied, whatever their unit.
    merits = METRICS[metric].direction * (means / scale).round(12)
    return int(np.where(np.isnan(merits), -np.inf, merits).argmax())


def sweep_table(rows: Sequence[MethodResult], kind: SweepKind, metric: str) -> ReportTable:
    """The average and the best point of each row that has this sweep.

    Parameters
    ----------
    rows : sequence of MethodResult
        Such as `result.rows_of(trial)`.
    kind : {"pool", "sigma"}
        Whether the sweep is of pool size or of σ².
    metric : str
        The key of a metric, such as "auc".

    Returns
    -------
    ReportTable
        Its `to_frame()` gives a DataFrame.
    """
    swept = {row: sweep for row in rows if (sweep := sweep_of(row, kind))}
    cells: list[list[Cell]] = []
    for row, sweep in swept.items():
        means, best = sweep.mean(metric), best_point(sweep, metric)
        at = None if np.isnan(means[best]) else Plain(sweep.values[best])
        values = row.metric(metric).mean, means.mean(), means[best]
        cells.append([*(measured(metric, value) for value in values), at])
    header = "As run", "Average", "Best (optimistic)", f"At {SWEPT[kind]}"
    caption = (
        f"{METRICS[metric].name} with the run's own settings, averaged over the values tried, "
        f"and at the best of them. The best {OPTIMISTIC}."
    )
    if METRICS[metric].needs_probabilities:
        caption += " A sweep makes no probabilities, so it has dashes for this metric."
    return by_method(
        list(swept),
        title=f"Sweep of {SWEPT[kind]}",
        header=header,
        cells=cells,
        caption=words_of([row.trial for row in rows]).say(caption),
    )


def sweep_points_table(rows: Sequence[MethodResult], kind: SweepKind) -> ReportTable:
    """Every metric at every point of the sweeps.

    Parameters
    ----------
    rows : sequence of MethodResult
        Such as `result.rows_of(trial)`.
    kind : {"pool", "sigma"}
        Whether the sweep is of pool size or of σ².

    Returns
    -------
    ReportTable
        Its `to_frame()` gives a DataFrame.
    """
    row_of_each_line: list[MethodResult] = []
    cells: list[list[Cell]] = []
    suited = rows[0].trial.metrics if rows else {}
    keys = [key for key, metric in suited.items() if not metric.needs_probabilities]
    for row in rows:
        sweep = sweep_of(row, kind)
        if sweep is None:
            continue
        for position, value in enumerate(sweep.values):
            means = [measured(key, sweep.mean(key)[position]) for key in keys]
            row_of_each_line.append(row)
            cells.append([Plain(value), *means])
    return by_method(
        row_of_each_line,
        title=f"Every {SWEPT[kind]}",
        header=(SWEPT[kind].capitalize(), *(METRICS[key].name for key in keys)),
        cells=cells,
        caption="Means over the folds.",
    )
