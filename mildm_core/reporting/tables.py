"""Every table of results. Cells hold raw values, so that they sort and export exactly."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from mildm_core.catalog.metrics import METRICS
from mildm_core.evaluation.results import DatasetTrial, MethodResult, Result, Sweep
from mildm_core.evaluation.settings import Settings
from mildm_core.evaluation.significance import LEVEL, Comparison, Pair, Ranking
from mildm_core.evaluation.verdicts import p_text, ranking_test
from mildm_core.reporting.cells import (
    DASH,
    Cell,
    Plain,
    PValue,
    Seconds,
    cell_text,
    estimate,
    measured,
    rounded,
)
from mildm_core.reporting.cells import sort_key as sort_key
from mildm_core.reporting.report_table import ReportTable
from mildm_core.reporting.report_table import flat as flat
from mildm_core.support.wording import counted

SweepKind = Literal["pool", "sigma"]

SWEPT: dict[SweepKind, str] = {"pool": "pool size", "sigma": "relative σ²"}
"""What each kind of sweep varies."""

OPTIMISTIC = "was picked by looking at the test bags, so it is optimistic"

_HEADLINE = ("balanced_accuracy", "auc", "recall", "specificity")
_READABLE_NAMES = {"Recall": "Recall (sensitivity)"}
_INTERVALS = "In brackets is the 95% interval."


def listed_rows(result: Result, trial: DatasetTrial | None = None) -> list[MethodResult]:
    """What each line of `results_table` shows: each data set's methods, then its baseline."""
    trials = [trial] if trial else result.trials
    rows: list[MethodResult] = []
    for each in trials:
        rows += [*result.rows_of(each), result.baseline_of(each)]
    return rows


def _by_method(
    rows: Sequence[MethodResult],
    *,
    title: str,
    header: Sequence[str],
    cells: Sequence[Sequence[Cell]],
    caption: str,
) -> ReportTable:
    """Each line starts with its method, after its data set if there are several."""
    header = ("Data set", "Method", *header)
    lines = [(row.trial.name, row.name, *own) for row, own in zip(rows, cells, strict=True)]
    if len({row.trial for row in rows}) < 2:
        header = header[1:]
        lines = [line[1:] for line in lines]
    return ReportTable(title, header, lines, caption)


def _which_way_is_better(metrics: Sequence[str]) -> str:
    """A sentence for the caption of a table that shows these metrics."""
    lower = [METRICS[key].words for key in metrics if not METRICS[key].higher_is_better]
    if not lower:
        return "Higher is better."
    if len(lower) == len(metrics):
        return "Lower is better."
    return f"Lower is better for {' and '.join(lower)}, and higher for the rest."


def unit_name(trial: DatasetTrial) -> str:
    """What each of a trial's measurements is taken over."""
    if trial.pooled:
        return "repetition"
    return "fold" if trial.fold.any() else "split"


def spread_words(trial: DatasetTrial) -> str:
    """What a trial's figures are a mean over."""
    count = int(trial.units.max()) + 1
    if count == 1:
        return "Measured once, over all the test bags"
    return f"Mean over {counted(count, unit_name(trial))}"


def cut_off_words(settings: Settings) -> str:
    """A sentence about the cut-off that was asked for, or "" if none was."""
    if not settings.has_cut_off:
        return ""
    name = "sensitivity" if settings.sensitivity else "specificity"
    return (
        f"Each cut-off was set on the training bags for a {name} of "
        f"{getattr(settings, name):g}. The test bags show what it achieved."
    )


def _why_dashes(result: Result, rows: Sequence[MethodResult], keys: Sequence[str]) -> Iterator[str]:
    missing = [key for key in keys if any(np.isnan(row.metric(key).mean) for row in rows)]
    if any(not METRICS[key].needs_probabilities for key in missing):
        if result.target_kind == "classes":
            yield "A dash means that the test bags lack a class which the metric needs."
        else:
            yield "A dash means that the numbers do not vary, which the metric needs."
    if any(METRICS[key].needs_probabilities for key in missing):
        is_off = result.settings.probabilities is False
        reason = "were turned off" if is_off else "need extra training, which was left out"
        yield f"A dash for the Brier score: probabilities {reason}."


def _metrics_table(
    result: Result, trial: DatasetTrial | None, keys: Sequence[str], title: str, lead: str = ""
) -> ReportTable:
    rows = listed_rows(result, trial)
    sentences = [lead, _INTERVALS, _which_way_is_better(keys), *_why_dashes(result, rows, keys)]
    return _by_method(
        rows,
        title=title,
        header=[METRICS[key].name for key in keys],
        cells=[[estimate(row, key) for key in keys] for row in rows],
        caption=" ".join(filter(None, sentences)),
    )


def _how_measured(result: Result, trial: DatasetTrial | None) -> str:
    spreads = {spread_words(each) for each in ([trial] if trial else result.trials)}
    sentences = [f"{spreads.pop()}." if len(spreads) == 1 else "", cut_off_words(result.settings)]
    if result.target_kind == "classes":
        sentences.append("Majority class always answers the commonest class.")
    else:
        sentences.append("Training mean always answers the mean of the training labels.")
        sentences.append("Errors are in the label's unit.")
    return " ".join(filter(None, sentences))


def results_tables(result: Result, trial: DatasetTrial | None = None) -> list[ReportTable]:
    """`results_table` in parts that fit a page: the headline metrics, then any others.

    Parameters
    ----------
    result : Result
        What `evaluate` returned.
    trial : DatasetTrial, optional
        One of `result.trials`. By default, all of them.

    Returns
    -------
    list of ReportTable
        Two for classes, and one for numbers. The first has the metric that ranks the methods.
    """
    usual = [key for key in _HEADLINE if key in result.metrics] or list(result.metrics)
    if (ranking := result.settings.compare_by) in result.metrics and ranking not in usual:
        usual[0] = ranking
    parts = [_metrics_table(result, trial, usual, "Results", _how_measured(result, trial))]
    if rest := [key for key in result.metrics if key not in usual]:
        parts.append(_metrics_table(result, trial, rest, "More metrics"))
    return [
        replace(part, header=[_READABLE_NAMES.get(name, name) for name in part.header])
        for part in parts
    ]


def results_table(result: Result, trial: DatasetTrial | None = None) -> ReportTable:
    """Every metric of every method, with its interval, for one data set or for all.

    Parameters
    ----------
    result : Result
        What `evaluate` returned.
    trial : DatasetTrial, optional
        One of `result.trials`. By default, all of them.

    Returns
    -------
    ReportTable
        Its `to_frame()` gives a DataFrame.
    """
    lead = _how_measured(result, trial)
    if "recall" in result.metrics:
        lead += " Recall is also called sensitivity."
    return _metrics_table(result, trial, list(result.metrics), "Results", lead)


def overview_table(result: Result, metric: str) -> ReportTable:
    """One metric, with a line for each method and a column for each data set.

    Parameters
    ----------
    result : Result
        What `evaluate` returned.
    metric : str
        The key of a metric, such as "auc".

    Returns
    -------
    ReportTable
        Its `to_frame()` gives a DataFrame.
    """
    rows = (*result.rows, *result.baselines)
    found = {(row.name, row.trial): estimate(row, metric) for row in rows}
    methods = dict.fromkeys(name for name, _ in found)
    lines = [(name, *(found.get((name, trial)) for trial in result.trials)) for name in methods]
    header = ("Method", *(trial.name for trial in result.trials))
    caption = f"{_INTERVALS} {_which_way_is_better([metric])}"
    if any(cell_text(cell) == DASH for line in lines for cell in line[1:]):
        caption += " A dash means that the method did not finish, or this could not be measured."
    return ReportTable(f"{METRICS[metric].name} on each data set", header, lines, caption)


def data_table(trials: Sequence[DatasetTrial]) -> ReportTable:
    """The size and the labels of each data set.

    Parameters
    ----------
    trials : sequence of DatasetTrial
        Such as `result.trials`.

    Returns
    -------
    ReportTable
        Its `to_frame()` gives a DataFrame.
    """
    are_classes = all(trial.classes for trial in trials)
    labels = ("Bags by class", "Positive") if are_classes else ("Labels",)
    header = "Data set", "Bags", "Instances", "Features", "Bag sizes", *labels
    lines = [_data_line(trial) for trial in trials]
    caption = "Counts include any bags that are empty or have no label."
    return ReportTable("Data", header, lines, caption)


def _data_line(trial: DatasetTrial) -> tuple[Cell, ...]:
    about = trial.description
    sizes = f"{about.smallest_bag:,} to {about.largest_bag:,}, median {about.median_bag:,g}"
    counts = trial.name, about.bags, about.instances, about.features, sizes
    if not trial.classes:
        return *counts, about.span
    classes = ", ".join(f"{name}: {count:,}" for name, count in about.classes.items())
    positive = about.positive or "each in turn"
    return *counts, classes, positive


def _pairs_table(title: str, comparison: Comparison, pairs: Sequence[Pair]) -> ReportTable:
    lines = [
        (
            pair.better.name,
            pair.worse.name,
            measured(comparison.metric, abs(pair.difference)),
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
    """Every two methods, those with the best one first.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returned.

    Returns
    -------
    ReportTable
        Its `to_frame()` gives a DataFrame.
    """
    return _pairs_table("Differences between methods", comparison, comparison.pairs)


def baseline_table(comparison: Comparison) -> ReportTable:
    """Each method against the majority class, or the training mean.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returned.

    Returns
    -------
    ReportTable
        Its `to_frame()` gives a DataFrame.
    """
    baseline = "majority class" if comparison.trial.classes else "training mean"
    return _pairs_table(f"Against the {baseline}", comparison, comparison.against_baseline)


def ranks_table(ranking: Ranking) -> ReportTable:
    """Each method's mean rank over the data sets.

    Parameters
    ----------
    ranking : Ranking
        What `rank_methods` returned.

    Returns
    -------
    ReportTable
        Its `to_frame()` gives a DataFrame.
    """
    caption = (
        f"By {METRICS[ranking.metric].words} over {ranking.datasets} data sets, for the methods "
        f"that finished on all of them. Rank 1 is the best. "
        f"By the {ranking_test(ranking)}, {p_text(ranking.p)}."
    )
    lines = list(ranking.mean_ranks.items())
    return ReportTable("Mean ranks", ("Method", "Mean rank"), lines, caption)


def times_table(rows: Sequence[MethodResult]) -> ReportTable:
    """Each method's mean time for one fold.

    Parameters
    ----------
    rows : sequence of MethodResult
        Such as `result.rows_of(trial)`.

    Returns
    -------
    ReportTable
        Its `to_frame()` gives a DataFrame.
    """
    own = [(row.train_seconds, row.test_seconds, row.shared_seconds) for row in rows]
    caption = (
        "Time for one fold, on average. Shared work, such as the table of distances, is done once "
        "for many folds and methods. Each method that needs it is charged all of it, divided by "
        "the number of folds, so totals can add up to more than the run took."
    )
    cells = [[Seconds(time) for time in (*times, sum(times))] for times in own]
    header = ("Training", "Testing", "Shared", "Total")
    return _by_method(rows, title="Times", header=header, cells=cells, caption=caption)


def class_auc_table(rows: Sequence[MethodResult]) -> ReportTable:
    """The area under each ROC curve, for rows of one data set.

    Parameters
    ----------
    rows : sequence of MethodResult
        Such as `result.rows_of(trial)`.

    Returns
    -------
    ReportTable
        Its `to_frame()` gives a DataFrame.
    """
    classes = rows[0].trial.curve_classes
    cells = [[row.roc(name).area for name in classes] for row in rows]
    caption = "Each class's AUC against the rest."
    return _by_method(rows, title="AUC of each class", header=classes, cells=cells, caption=caption)


def confusion_table(row: MethodResult) -> ReportTable:
    """The number of test bags of each actual and predicted class.

    Parameters
    ----------
    row : MethodResult
        One of `result.rows`.

    Returns
    -------
    ReportTable
        Its `to_frame()` gives a DataFrame.
    """
    classes, repeats = row.trial.classes, int(row.trial.repeat.max()) + 1
    caption = f"Test bags of {row.name}, by actual and predicted class"
    caption += f", added up over {repeats:,} repetitions." if repeats > 1 else "."
    lines = [
        (name, *counts) for name, counts in zip(classes, row.confusion().tolist(), strict=True)
    ]
    header = ("Actual", *(f"Predicted {name}" for name in classes))
    return ReportTable("Confusion matrix", header, lines, caption)


def outcomes_table(row: MethodResult) -> ReportTable:
    """A line for each of `row.outcomes()`, in that order.

    Parameters
    ----------
    row : MethodResult
        One of `result.rows`.

    Returns
    -------
    ReportTable
        Its `to_frame()` gives a DataFrame.
    """
    classes = row.trial.classes
    if not classes:
        return _errors_table(row)
    scored = f"class {classes[1]}" if len(classes) == 2 else "that class"
    lines = [
        (bag.name, bag.actual, bag.predicted, bag.score, bag.wrong, bag.tests)
        for bag in row.outcomes()
    ]
    return ReportTable(
        "Outcome of each bag",
        ("Bag", "Actual", "Predicted", "Score", "Times wrong", "Times tested"),
        lines,
        f"The class that {row.name} predicted most often, and its mean score for {scored}. "
        "A score ranks bags; it is not a probability.",
    )


def _errors_table(row: MethodResult) -> ReportTable:
    spread = float(np.ptp(row.trial.actual) or abs(row.trial.actual[0]))
    lines = [
        (
            bag.name,
            *(rounded(value, spread) for value in (bag.actual, bag.predicted, bag.error)),
            bag.tests,
        )
        for bag in row.outcomes()
    ]
    return ReportTable(
        "Outcome of each bag",
        ("Bag", "Actual", "Predicted", "Error", "Times tested"),
        lines,
        f"The mean of what {row.name} predicted, and the mean size of its errors.",
    )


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
    return _by_method(
        list(swept), title=f"Sweep of {SWEPT[kind]}", header=header, cells=cells, caption=caption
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
    return _by_method(
        row_of_each_line,
        title=f"Every {SWEPT[kind]}",
        header=(SWEPT[kind].capitalize(), *(METRICS[key].name for key in keys)),
        cells=cells,
        caption="Means over the folds.",
    )
