"""The exhaustive tables, and the plots that few readers need."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from mildm_core.evaluation.results import MethodResult, Result
from mildm_core.evaluation.significance import Comparison, Ranking
from mildm_core.reporting import tables
from mildm_core.reporting.contents import plots
from mildm_core.reporting.contents.details import is_cut_short
from mildm_core.reporting.contents.features import feature_blocks
from mildm_core.reporting.contents.findings import Finding
from mildm_core.reporting.contents.record import repeating_blocks
from mildm_core.reporting.document import Block, Paragraph, Section, items_of, plot_of
from mildm_core.reporting.tables import OPTIMISTIC, ReportTable
from mildm_core.support.wording import counted

_MOST_PAIRS = 28
_MOST_MISTAKES = 10
_MOST_CONFUSED_CLASSES = 20


def appendix_of(
    result: Result, findings: Sequence[Finding], ranking: Ranking | None, in_full: bool
) -> Iterator[Section]:
    repeating = list(repeating_blocks(result))
    if not (findings or repeating):
        return
    about = Paragraph("The full tables, and what is needed to repeat the run.")
    yield Section("Appendix", [about], starts_page=True)
    yield Section("Repeating this run", repeating)
    if ranking:
        plot = plot_of("Each method's mean rank. Further left is better.", "ranks_figure", ranking)
        yield Section("Ranks across data sets", [tables.ranks_table(ranking), plot])
    for finding in findings:
        name = finding.trial.name
        yield Section(f"More on {name}", list(_more(result, finding, in_full)), name)
        if len(result.trials) > 1:
            yield Section(f"Which features in {name}", feature_blocks(finding, in_full), name)


def _more(result: Result, finding: Finding, in_full: bool) -> Iterator[Block]:
    trial, comparison, best = finding.trial, finding.comparison, finding.best
    rows = comparison.ranked
    if not in_full:
        yield from tables.results_tables(result, trial)[0 if is_cut_short(finding) else 1 :]
    yield tables.baseline_table(comparison)
    if comparison.pairs:
        yield _differences(comparison, in_full)
    choices = [f"{row.name}: {row.choice}" for row in rows if row.choice]
    yield from items_of(
        trial.words.say("Chosen in the first fold, from its training bags"), choices
    )
    if trial.classes:
        yield from _about_classes(comparison, in_full)
    elif len(result.trials) > 1:
        yield plots.residuals_plot(best)
    if in_full:
        yield tables.outcomes_table(best)
    else:
        yield from _mistakes(best) if trial.classes else [_largest_errors(best)]
    yield from _sweeps(comparison, in_full)
    yield tables.times_table(rows)


def _about_classes(comparison: Comparison, in_full: bool) -> Iterator[Block]:
    trial, best = comparison.trial, comparison.ranked[0]
    if len(trial.classes) > 2:
        yield tables.class_auc_table(comparison.ranked)
    if in_full or len(trial.classes) <= _MOST_CONFUSED_CLASSES:
        yield tables.confusion_table(best)
    else:
        yield plots.confusion_plot(best)
    yield from plots.precision_recall_plots(comparison)
    yield from plots.calibration_plots(comparison)


def _sweeps(comparison: Comparison, in_full: bool) -> Iterator[Block]:
    for kind in tables.SWEPT:
        swept = [row for row in comparison.ranked if tables.sweep_of(row, kind)]
        if not swept:
            continue
        yield tables.sweep_table(swept, kind, comparison.metric)
        if kind == "pool" and len(swept) > 1:
            caption = f"The average and the best over all pool sizes. The best {OPTIMISTIC}."
            yield plot_of(comparison.trial.words.say(caption), "max_average_figure", swept)
        if in_full:
            yield tables.sweep_points_table(swept, kind)


def _differences(comparison: Comparison, in_full: bool) -> ReportTable:
    table, rivals = tables.significance_table(comparison), len(comparison.ranked) - 1
    if in_full or len(table.rows) <= _MOST_PAIRS:
        return table
    rest = " Only the pairs with the best method are shown; the xlsx report has them all."
    return replace(table, rows=table.rows[:rivals], caption=table.caption + rest)


def _largest_errors(row: MethodResult) -> ReportTable:
    table = tables.outcomes_table(row)
    error = table.header.index("Error")
    worst = sorted(table.rows, key=lambda line: tables.sort_key(line[error]), reverse=True)
    return replace(
        table,
        title=row.trial.words.say("Bags with the largest errors"),
        rows=worst[:_MOST_MISTAKES],
    )


def _mistakes(row: MethodResult) -> Iterator[ReportTable]:
    table = tables.outcomes_table(row)
    wrong, tested = table.header.index("Times wrong"), table.header.index("Times tested")

    def most_often_wrong_first(line: Any) -> tuple[float, int]:
        return -line[wrong] / line[tested], -line[wrong]

    mistaken = [line for line in table.rows if line[wrong]]
    if not mistaken:
        return
    worst = sorted(mistaken, key=most_often_wrong_first)[:_MOST_MISTAKES]
    caption = table.caption
    if len(worst) < len(mistaken):
        bags = counted(len(mistaken), row.trial.words.bag)
        caption += f" These are {len(worst)} of the {bags} that it ever got wrong."
    yield ReportTable(
        row.trial.words.say("Bags most often misclassified"), table.header, worst, caption
    )
