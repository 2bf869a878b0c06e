"""Every table of results. Cells hold raw values, so that they sort and export exactly."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal

import numpy as np

from mildm_core.catalog.metrics import METRICS, metric_names
from mildm_core.data.dataset import counted
from mildm_core.evaluation.results import DatasetTrial, MethodResult, Result, Spread, Sweep
from mildm_core.evaluation.significance import LEVEL, Comparison, Pair, Ranking
from mildm_core.evaluation.verdicts import p_text, ranking_test

DASH = "–"

Cell = str | int | float | Spread | None
SweepKind = Literal["pool", "sigma"]

SWEPT: dict[SweepKind, str] = {"pool": "pool size", "sigma": "relative σ²"}
"""What each kind of sweep varies."""

OPTIMISTIC = "was picked by looking at the test bags, so it is optimistic"


class PValue(float):
    """Shown as "< 0.001" rather than as zero."""


class Seconds(float):
    """Shown with a unit that suits its size."""


class Plain(float):
    """Shown without padding to three decimals."""


@dataclass(frozen=True)
class ReportTable:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""

    def is_numeric(self, column: int) -> bool:
        """Whether a column is to be aligned on the right."""
        return not any(isinstance(row[column], str) for row in self.rows)


def cell_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, Spread):
        has_deviation = cell.folds > 1 and cell.std == cell.std
        return cell_text(cell.mean) + (f" ± {cell.std:.3f}" if has_deviation else "")
    if cell is None or cell != cell:
        return DASH
    if isinstance(cell, Integral):
        return f"{cell:,}"
    if isinstance(cell, PValue) and cell < 0.001:
        return "< 0.001"
    if isinstance(cell, Seconds):
        return f"{cell * 1000:,.2f} ms" if cell < 1 else f"{cell:,.2f} s"
    return f"{cell:,g}" if isinstance(cell, Plain) else f"{cell:.3f}"


def sort_key(cell: Cell) -> tuple[int, float, str]:
    """Missing values, then numbers, then text. Names that are whole numbers sort as numbers."""
    value = cell.mean if isinstance(cell, Spread) else cell
    if isinstance(value, str):
        return (1, float(value), value) if value.isdecimal() else (2, 0, value.casefold())
    return (0, 0, "") if value is None or value != value else (1, float(value), "")


def flat(table: ReportTable) -> tuple[list[str], list[list[Any]]]:
    """The header and rows for a spreadsheet: each mean and deviation is a number of its own."""
    columns: list[tuple[str, list[Any]]] = []
    for position, name in enumerate(table.header):
        cells: list[Any] = [row[position] for row in table.rows]
        if any(isinstance(cell, Spread) for cell in cells):
            columns.append((name, [cell and cell.mean for cell in cells]))
            if any(cell and cell.folds > 1 for cell in cells):
                deviations = [cell.std if cell and cell.folds > 1 else None for cell in cells]
                columns.append((f"{name} deviation", deviations))
        else:
            name += " (s)" if any(isinstance(cell, Seconds) for cell in cells) else ""
            columns.append((name, [float(c) if isinstance(c, float) else c for c in cells]))
    rows = zip(*(cells for _, cells in columns), strict=True)
    return [name for name, _ in columns], list(map(list, rows))


def listed_rows(result: Result, trial: DatasetTrial | None = None) -> list[MethodResult]:
    """What each line of `results_table` shows: each data set's methods, then its baseline."""
    trials = [trial] if trial else result.trials
    return [row for each in trials for row in (*result.rows_of(each), result.baseline_of(each))]


def _by_method(
    title: str,
    rows: Sequence[MethodResult],
    header: Sequence[str],
    cells: Sequence[Sequence[Cell]],
    caption: str,
) -> ReportTable:
    """Each line starts with its method, after its data set if there are several."""
    skip = int(len({row.trial for row in rows}) < 2)
    lines = [(row.trial.name, row.name, *own)[skip:] for row, own in zip(rows, cells, strict=True)]
    return ReportTable(title, ("Data set", "Method", *header)[skip:], lines, caption)


def unit_name(trial: DatasetTrial) -> str:
    """What each of a trial's measurements is taken over."""
    return "repetition" if trial.pooled else "fold" if trial.fold.any() else "split"


def spread_words(trial: DatasetTrial) -> str:
    """What a trial's figures are a mean over."""
    count = int(trial.units.max()) + 1
    if count == 1:
        return "Measured once, over all the test bags"
    return f"Mean ± standard deviation over {counted(count, unit_name(trial))}"


def results_table(result: Result, trial: DatasetTrial | None = None) -> ReportTable:
    """Every metric of every method, beside the majority class, for one data set or for all."""
    rows = listed_rows(result, trial)
    spreads = {spread_words(row.trial) for row in rows}
    caption = spreads.pop() if len(spreads) == 1 else "Mean ± standard deviation"
    caption += ". Higher is better. Majority class always answers the commonest class."
    cells = [[row.metric(key) for key in METRICS] for row in rows]
    if any(np.isnan(cell.mean) for line in cells for cell in line):
        caption += " A dash means that the test bags lack a class which the metric needs."
    return _by_method("Results", rows, metric_names(), cells, caption)


def overview_table(result: Result, metric: str) -> ReportTable:
    """One metric, with a line for each method and a column for each data set."""
    found = {(row.name, row.trial): row.metric(metric) for row in (*result.rows, *result.baselines)}
    lines = [
        (name, *(found.get((name, trial)) for trial in result.trials))
        for name in dict.fromkeys(name for name, _ in found)
    ]
    header = ("Method", *(trial.name for trial in result.trials))
    caption = "Higher is better."
    if any(cell_text(cell) == DASH for line in lines for cell in line[1:]):
        caption += " A dash means that the method did not finish, or the test bags lack a class."
    return ReportTable(f"{METRICS[metric].name} on each data set", header, lines, caption)


def data_table(trials: Sequence[DatasetTrial]) -> ReportTable:
    header = "Data set", "Bags", "Instances", "Features", "Bag sizes", "Bags by class", "Positive"
    lines = [
        (
            trial.name,
            about.bags,
            about.instances,
            about.features,
            f"{about.smallest_bag:,} to {about.largest_bag:,}, median {about.median_bag:,g}",
            ", ".join(f"{name}: {count:,}" for name, count in about.classes.items()),
            about.positive or "each in turn",
        )
        for trial in trials
        for about in [trial.description]
    ]
    return ReportTable(
        "Data", header, lines, "Counts include any bags that are empty or have no label."
    )


def _pairs_table(title: str, comparison: Comparison, pairs: Sequence[Pair]) -> ReportTable:
    lines = [
        (
            pair.better.name,
            pair.worse.name,
            abs(pair.difference),
            PValue(pair.p),
            PValue(pair.adjusted_p),
            "significant" if pair.significant else "could be chance",
        )
        for pair in pairs
    ]
    caption = (
        f"Differences in {METRICS[comparison.metric].words}, by the {comparison.test} for "
        f"{counted(len(pairs), 'pair')}. Significant means an adjusted p below {LEVEL}."
    )
    return ReportTable(
        title, ("Ahead", "Behind", "Difference", "p", "Adjusted p", "Finding"), lines, caption
    )


def significance_table(comparison: Comparison) -> ReportTable:
    """Every two methods, those with the best one first."""
    return _pairs_table("Differences between methods", comparison, comparison.pairs)


def baseline_table(comparison: Comparison) -> ReportTable:
    return _pairs_table("Against the majority class", comparison, comparison.against_baseline)


def ranks_table(ranking: Ranking) -> ReportTable:
    caption = (
        f"By {METRICS[ranking.metric].words} over {ranking.datasets} data sets, for the methods "
        f"that finished on all of them. Rank 1 is the best. "
        f"By the {ranking_test(ranking)}, {p_text(ranking.p)}."
    )
    lines = list(ranking.mean_ranks.items())
    return ReportTable("Mean ranks", ("Method", "Mean rank"), lines, caption)


def times_table(rows: Sequence[MethodResult]) -> ReportTable:
    own = [(row.train_seconds, row.test_seconds, row.shared_seconds) for row in rows]
    caption = (
        "Time for one fold, on average. Shared work, such as the table of distances, is done once "
        "for many folds and methods. Each method that needs it is charged all of it, divided by "
        "the number of folds, so totals can add up to more than the run took."
    )
    cells = [list(map(Seconds, (*times, sum(times)))) for times in own]
    return _by_method("Times", rows, ("Training", "Testing", "Shared", "Total"), cells, caption)


def class_auc_table(rows: Sequence[MethodResult]) -> ReportTable:
    """The area under each ROC curve, for rows of one data set."""
    classes = rows[0].trial.curve_classes
    cells = [[row.roc(name).area for name in classes] for row in rows]
    caption = "Each class's AUC against the rest."
    return _by_method("AUC of each class", rows, classes, cells, caption)


def confusion_table(row: MethodResult) -> ReportTable:
    classes, repeats = row.trial.classes, int(row.trial.repeat.max()) + 1
    caption = f"Test bags of {row.name}, by actual and predicted class"
    caption += f", added up over {repeats:,} repetitions." if repeats > 1 else "."
    lines = [
        (name, *counts) for name, counts in zip(classes, row.confusion().tolist(), strict=True)
    ]
    header = ("Actual", *(f"Predicted {name}" for name in classes))
    return ReportTable("Confusion matrix", header, lines, caption)


def outcomes_table(row: MethodResult) -> ReportTable:
    """A line for each of `row.outcomes()`, in that order."""
    classes = row.trial.classes
    scored = f"class {classes[1]}" if len(classes) == 2 else "that class"
    lines = [(o.name, o.actual, o.predicted, o.score, o.wrong, o.tests) for o in row.outcomes()]
    return ReportTable(
        "Outcome of each bag",
        ("Bag", "Actual", "Predicted", "Score", "Times wrong", "Times tested"),
        lines,
        f"The class that {row.name} predicted most often, and its mean score for {scored}. "
        "A score ranks bags; it is not a probability.",
    )


def sweep_of(row: MethodResult, kind: SweepKind) -> Sweep | None:
    return row.pool_sweep if kind == "pool" else row.sigma_sweep


def best_point(sweep: Sweep, metric: str) -> int:
    """The position of the highest mean. Of equal ones, the first."""
    return int(np.nan_to_num(sweep.means[metric]).round(12).argmax())


def sweep_table(rows: Sequence[MethodResult], kind: SweepKind, metric: str) -> ReportTable:
    """The average and the best point of each row that has this sweep."""
    swept = {row: sweep for row in rows if (sweep := sweep_of(row, kind))}
    cells: list[list[Cell]] = []
    for row, sweep in swept.items():
        means, best = sweep.means[metric], best_point(sweep, metric)
        at = None if np.isnan(means[best]) else Plain(sweep.values[best])
        cells.append([row.metric(metric).mean, float(means.mean()), float(means[best]), at])
    header = "As run", "Average", "Best (optimistic)", f"At {SWEPT[kind]}"
    caption = (
        f"{METRICS[metric].name} with the run's own settings, averaged over the values tried, "
        "and at "
        f"the best of them. The best {OPTIMISTIC}."
    )
    return _by_method(f"Sweep of {SWEPT[kind]}", list(swept), header, cells, caption)


def sweep_points_table(rows: Sequence[MethodResult], kind: SweepKind) -> ReportTable:
    """Every metric at every point of the sweeps."""
    points = [
        (row, (Plain(value), *(float(sweep.means[key][i]) for key in METRICS)))
        for row in rows
        if (sweep := sweep_of(row, kind))
        for i, value in enumerate(sweep.values)
    ]
    swept = SWEPT[kind]
    return _by_method(
        f"Every {swept}",
        [row for row, _ in points],
        (swept.capitalize(), *metric_names()),
        [cells for _, cells in points],
        "Means over the folds.",
    )
