"""What the tables of methods share: their order, their marks and their words."""

from collections.abc import Mapping, Sequence

from mildm_core.evaluation.results import DatasetTrial, MethodResult, Result
from mildm_core.evaluation.settings import Settings
from mildm_core.evaluation.significance import compare, ranked_rows
from mildm_core.reporting.cells import (
    BEST,
    CLOSE,
    Cell,
    marked,
)
from mildm_core.reporting.report_table import ReportTable
from mildm_core.support.phrases import shared_words
from mildm_core.support.wording import counted
from mildm_core.support.words import Words


def listed_rows(result: Result, trial: DatasetTrial | None = None) -> list[MethodResult]:
    """What each line of `results_table` shows: a data set's methods, best first, and baseline."""
    trials = [trial] if trial else result.trials
    rows: list[MethodResult] = []
    for each in trials:
        rows += [*ranked_rows(result, each), result.baseline_of(each)]
    return rows


def marks_of(
    result: Result, trial: DatasetTrial | None = None, metric: str | None = None
) -> dict[MethodResult, str]:
    """The mark of each data set's best method, and of those that it does not clearly beat."""
    marks = {}
    for each in [trial] if trial else result.trials:
        if len(result.rows_of(each)) < 2:
            continue
        comparison = compare(result, each, metric)
        if metric and comparison.metric != metric:  # these folds cannot compare methods by it
            continue
        best = comparison.ranked[0]
        marks[best], top = BEST, best.metric(comparison.metric).mean
        for pair in comparison.with_best:
            if not pair.significant:
                marks[pair.worse] = BEST if pair.difference <= 1e-12 * abs(top) else CLOSE
    return marks


def by_method(
    rows: Sequence[MethodResult],
    *,
    title: str,
    header: Sequence[str],
    cells: Sequence[Sequence[Cell]],
    caption: str,
    marks: Mapping[MethodResult, str] | None = None,
) -> ReportTable:
    """Each line starts with its method, after its data set if there are several."""
    header = ("Data set", "Method", *header)
    lines = [
        (row.trial.name, marked(row.name, (marks or {}).get(row, "")), *own)
        for row, own in zip(rows, cells, strict=True)
    ]
    if len({row.trial for row in rows}) < 2:
        header = header[1:]
        lines = [line[1:] for line in lines]
    return ReportTable(title, header, lines, caption)


def words_of(trials: Sequence[DatasetTrial]) -> Words:
    return shared_words(trial.words for trial in trials)


def unit_name(trial: DatasetTrial) -> str:
    """What each of a trial's measurements is taken over."""
    if trial.pooled:
        return "repetition"
    return "fold" if trial.fold.any() else "split"


def spread_words(trial: DatasetTrial) -> str:
    """What a trial's figures are a mean over."""
    count = int(trial.units.max()) + 1
    if count == 1:
        return trial.words.say("Measured once, over all the test bags")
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
