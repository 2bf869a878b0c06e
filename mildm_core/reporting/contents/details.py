"""The results on one data set, as far as a specialist needs them to judge the answer."""

from collections.abc import Iterator
from dataclasses import replace

from mildm_core.catalog.metrics import METRICS
from mildm_core.evaluation.results import Result
from mildm_core.evaluation.significance import Comparison
from mildm_core.evaluation.verdicts import trial_verdict
from mildm_core.reporting import tables
from mildm_core.reporting.contents import plots
from mildm_core.reporting.contents.findings import Finding
from mildm_core.reporting.document import Block, Paragraph, Plot, plot_of
from mildm_core.reporting.tables import OPTIMISTIC, ReportTable

_MOST_METHODS = 6


def is_cut_short(finding: Finding) -> bool:
    """Whether the table here leaves some methods to the appendix."""
    return len(finding.comparison.ranked) > _MOST_METHODS + 2


def detail_blocks(result: Result, finding: Finding, in_full: bool) -> Iterator[Block]:
    trial, comparison = finding.trial, finding.comparison
    is_alone, is_contest = len(result.trials) == 1, len(comparison.ranked) > 1
    yield Paragraph(trial_verdict(result, trial))
    yield tables.results_table(result, trial) if in_full else _headline_table(result, finding)
    if is_contest:
        yield plots.comparison_plot(result, comparison)
    # A lone data set's first page has the best method's ROC curve or predictions already.
    if trial.classes and (is_contest or not is_alone or len(trial.classes) > 2):
        yield from plots.roc_plots(comparison)
    elif not trial.classes:
        yield plots.residuals_plot(finding.best) if is_alone else plots.predicted_plot(finding.best)
    yield from _sweeps(comparison)


def _headline_table(result: Result, finding: Finding) -> ReportTable:
    table = tables.results_tables(result, finding.trial)[0]
    if not is_cut_short(finding):
        return table
    *methods, baseline = table.rows
    lead = f"The best {_MOST_METHODS} of {len(methods)} methods; the appendix has them all."
    rows = [*methods[:_MOST_METHODS], baseline]
    return replace(table, rows=rows, caption=f"{lead} {table.caption}")


def _sweeps(comparison: Comparison) -> Iterator[Plot]:
    metric = comparison.metric
    functions: dict[tables.SweepKind, str] = {"pool": "pool_size_figure", "sigma": "sigma_figure"}
    for kind, function in functions.items():
        if swept := [row for row in comparison.ranked if tables.sweep_of(row, kind)]:
            shown, left_out = plots.leading(swept, comparison)
            best = comparison.trial.words.say(f"A curve's best point {OPTIMISTIC}.")
            caption = f"{METRICS[metric].name} at each {tables.SWEPT[kind]}. {best}{left_out}"
            yield plot_of(caption, function, shown, metric=metric).low()
