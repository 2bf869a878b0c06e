"""Tables of each method's metrics and times."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mildm_core.catalog.metrics import METRICS
from mildm_core.evaluation.results import DatasetTrial, MethodResult, Result
from mildm_core.evaluation.significance import (
    rank_methods,
    ranking_metric,
)
from mildm_core.reporting.cells import (
    BEST,
    CLOSE,
    DASH,
    Seconds,
    cell_text,
    estimate,
)
from mildm_core.reporting.report_table import ReportTable
from mildm_core.reporting.tables.common import (
    by_method,
    cut_off_words,
    listed_rows,
    marks_of,
    spread_words,
    words_of,
)

_HEADLINE = ("balanced_accuracy", "auc", "recall", "specificity")
_READABLE_NAMES = {"Recall": "Recall (sensitivity)"}
_INTERVALS = "In brackets is the 95% interval."


def _about_marks(result: Result, trial: DatasetTrial | None) -> str:
    metrics = {ranking_metric(result, each) for each in ([trial] if trial else result.trials)}
    by = f" by {METRICS[metrics.pop()].words}" if len(metrics) == 1 else ""
    return f"{BEST} is the best{by}, and {CLOSE} is not clearly behind it."


def _which_way_is_better(metrics: Sequence[str]) -> str:
    """A sentence for the caption of a table that shows these metrics."""
    lower = [METRICS[key].words for key in metrics if not METRICS[key].higher_is_better]
    if not lower:
        return "Higher is better."
    if len(lower) == len(metrics):
        return "Lower is better."
    return f"Lower is better for {' and '.join(lower)}, and higher for the rest."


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
    rows, marks = listed_rows(result, trial), marks_of(result, trial)
    sentences = [
        lead,
        _about_marks(result, trial) if marks else "",
        _INTERVALS,
        _which_way_is_better(keys),
        *_why_dashes(result, rows, keys),
    ]
    return by_method(
        rows,
        title=title,
        header=[METRICS[key].name for key in keys],
        cells=[[estimate(row, key) for key in keys] for row in rows],
        caption=words_of([trial] if trial else result.trials).say(
            " ".join(filter(None, sentences))
        ),
        marks=marks,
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
    marks, ranking = marks_of(result, metric=metric), rank_methods(result, metric)
    found = {(row.name, row.trial): estimate(row, metric, marks.get(row, "")) for row in rows}
    methods = dict.fromkeys(
        [*(ranking.mean_ranks if ranking else ()), *(name for name, _ in found)]
    )
    lines = [(name, *(found.get((name, trial)) for trial in result.trials)) for name in methods]
    header = ("Method", *(trial.name for trial in result.trials))
    caption = f"{_INTERVALS} {_which_way_is_better([metric])}"
    if marks:
        caption = (
            f"{BEST} is the best on a data set, and {CLOSE} is not clearly behind it. {caption}"
        )
    if ranking:
        caption = f"In order of mean rank. {caption}"
    if any(cell_text(cell) == DASH for line in lines for cell in line[1:]):
        caption += " A dash means that the method did not finish, or this could not be measured."
    return ReportTable(f"{METRICS[metric].name} on each data set", header, lines, caption)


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
    return by_method(rows, title="AUC of each class", header=classes, cells=cells, caption=caption)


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
    return by_method(rows, title="Times", header=header, cells=cells, caption=caption)
