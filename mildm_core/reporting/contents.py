"""What a report says. Each format renders this one document."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

from mildm_core.catalog.metrics import METRICS
from mildm_core.data.dataset import Dataset
from mildm_core.data.source import Source
from mildm_core.evaluation.command import command_of
from mildm_core.evaluation.results import DatasetTrial, MethodResult, Result
from mildm_core.evaluation.significance import Comparison, Ranking, compare, rank_methods
from mildm_core.evaluation.verdicts import summary
from mildm_core.io.hashing import combined
from mildm_core.progress import checkpoint
from mildm_core.reporting import tables
from mildm_core.reporting.document import (
    Block,
    Code,
    Document,
    Items,
    Paragraph,
    Plot,
    Section,
    plot_of,
)
from mildm_core.reporting.methods_text import methods_blocks, uses_seed
from mildm_core.reporting.tables import OPTIMISTIC, ReportTable
from mildm_core.reporting.which_features import feature_blocks
from mildm_core.support.wording import counted, name_some

UNFINISHED = "This run was cancelled, or had not ended yet. Only what had finished is reported."

_MOST_PAIRS = 28
_MOST_CURVES = 15
_MOST_MISTAKES = 10
_CLASSES_IN_A_PLOT = 12
_MOST_CONFUSED_CLASSES = 20
_MOST_CALIBRATED_CLASSES = 3


def report_of(result: Result, datasets: Sequence[Dataset] = (), in_full: bool = False) -> Document:
    """`in_full` adds the tables that are too long to read, for a spreadsheet."""
    comparisons = []
    for trial in filter(result.rows_of, result.trials):
        checkpoint()
        comparisons.append(compare(result, trial))
    ranking = rank_methods(result)
    sections = [
        Section("Summary", list(_summary(result))),
        Section("Data", list(_data(result.trials))),
        Section("Across data sets", list(_overview(result, ranking))),
        *(part for each in comparisons for part in _sections_on(result, each, datasets, in_full)),
        Section("Methods", methods_blocks(result, comparisons, ranking)),
        Section("Repeating this run", list(_repeating(result))),
    ]
    names = [*(trial.name for trial in result.trials), *(f.dataset for f in result.failures)]
    subject = name_some(list(dict.fromkeys(names)), 3)
    started = result.started[:16].replace("T", " at ")
    return Document(
        f"MILDM report: {subject}" if subject else "MILDM report",
        f"Run on {started}, in {result.seconds:,.2f} s" if started else "",
        [section for section in sections if section.blocks],
    )


def _items(title: str, texts: Sequence[str]) -> list[Block]:
    return [Items(title, texts)] if texts else []


def _summary(result: Result) -> Iterator[Block]:
    if not result.finished:
        yield Paragraph(UNFINISHED, warning=True)
    yield from map(Paragraph, summary(result) or ["No method finished."])
    if any(len(result.rows_of(trial)) > 1 for trial in result.trials):
        yield Paragraph(
            "The best of several methods is picked on the same test bags that measure it, so "
            "expect it to do a little less well on new bags."
        )
    yield from _items("Failures", list(map(str, result.failures)))
    yield from _items("Not finished", list(_unfinished(result)))
    yield from _items("Warnings", list(_warnings(result)))


def _unfinished(result: Result) -> Iterator[str]:
    ended = {(each.dataset, each.method, each.classifier) for each in result.failures}
    ended |= {(row.trial.name, row.method, row.classifier) for row in result.rows}
    for trial in result.trials:
        if names := [job.name for job in result.settings.jobs() if (trial.name, *job) not in ended]:
            yield f"On {trial.name}: {', '.join(names)}."


def _warnings(result: Result) -> Iterator[str]:
    """A note that several methods share is given once."""
    for trial in result.trials:
        prefix = f"{trial.name}: " if len(result.trials) > 1 else ""
        yield from (prefix + text for text in trial.notes)
        owners: dict[str, list[str]] = {}
        for row in result.rows_of(trial):
            for text in row.notes:
                owners.setdefault(text, []).append(row.name)
        yield from (f"{prefix}{', '.join(names)}: {text}" for text, names in owners.items())


def _data(trials: Sequence[DatasetTrial]) -> Iterator[Block]:
    if trials:
        yield tables.data_table(trials)
    for trial in trials:
        yield from _items(f"Notes on {trial.name}", trial.description.notes)


def _overview(result: Result, ranking: Ranking | None) -> Iterator[Block]:
    if len(result.trials) > 1 and result.rows:
        yield tables.overview_table(result, result.settings.compare_by)
    if ranking:
        yield tables.ranks_table(ranking)
        yield plot_of("Each method's mean rank. Further left is better.", "ranks_figure", ranking)


def _sections_on(
    result: Result, comparison: Comparison, datasets: Sequence[Dataset], in_full: bool
) -> Iterator[Section]:
    name = comparison.trial.name
    yield Section(f"Results on {name}", list(_findings(result, comparison, in_full)), dataset=name)
    if result.finished:  # whoever cancelled a run does not want to wait for more training
        blocks = feature_blocks(result, comparison.ranked[0], datasets, in_full)
    else:
        blocks = [Paragraph("The features were not ranked, because the run did not finish.")]
    title = "Which features" if len(result.trials) == 1 else f"Which features in {name}"
    yield Section(title, blocks, dataset=name)


def _findings(result: Result, comparison: Comparison, in_full: bool) -> Iterator[Block]:
    trial, metric, best = comparison.trial, comparison.metric, comparison.ranked[0]
    rows = result.rows_of(trial)
    if in_full:
        yield tables.results_table(result, trial)
    else:
        yield from tables.results_tables(result, trial)
    if len(rows) > 1:
        caption = f"Methods from best to worst by {METRICS[metric].words}."
        yield plot_of(caption, "comparison_figure", rows, result.baseline_of(trial), metric=metric)
    choices = [f"{row.name}: {row.choice}" for row in rows if row.choice]
    yield from _items("Chosen in the first fold, from its training bags", choices)
    yield tables.baseline_table(comparison)
    if comparison.pairs:
        yield _differences(comparison, in_full)
    if trial.classes:
        yield from _about_classes(rows, comparison, in_full)
    else:
        yield from _about_numbers(best)
    if in_full:
        yield tables.outcomes_table(best)
    else:
        yield from _mistakes(best) if trial.classes else [_largest_errors(best)]
    yield from _sweeps(rows, comparison, in_full)
    yield tables.times_table(rows)


def _about_classes(
    rows: Sequence[MethodResult], comparison: Comparison, in_full: bool
) -> Iterator[Block]:
    trial, best = comparison.trial, comparison.ranked[0]
    if len(trial.classes) > 2:
        yield tables.class_auc_table(rows)
    yield from _curves(rows, comparison)
    yield from _calibration(rows, comparison)
    if in_full or len(trial.classes) <= _MOST_CONFUSED_CLASSES:
        yield tables.confusion_table(best)
    else:
        yield plot_of("Darker cells hold more of their actual class.", "confusion_figure", best)


def _about_numbers(best: MethodResult) -> Iterator[Plot]:
    mean = ", at its mean prediction" if best.trial.repeat.any() else ""
    caption = f"Each dot is a test bag{mean}. Nearer the diagonal is better."
    yield plot_of(caption, "predicted_figure", best)
    caption = "Errors should lie evenly around zero. A curve or a funnel shows where they do not."
    yield plot_of(caption, "residuals_figure", best)


def _largest_errors(row: MethodResult) -> ReportTable:
    table = tables.outcomes_table(row)
    error = table.header.index("Error")
    worst = sorted(table.rows, key=lambda line: tables.sort_key(line[error]), reverse=True)
    return replace(table, title="Bags with the largest errors", rows=worst[:_MOST_MISTAKES])


def _calibration(rows: Sequence[MethodResult], comparison: Comparison) -> Iterator[Plot]:
    if all(row.probabilities is None for row in rows):
        return
    shown, left_out = _leading(rows, comparison)
    caption = (
        "Bags with like probabilities are put together, and larger markers hold more of them. "
        "Near the diagonal, probabilities can be taken at their word. Few bags make this rough."
    )
    for name in comparison.trial.curve_classes[:_MOST_CALIBRATED_CLASSES]:
        yield plot_of(caption + left_out, "calibration_figure", shown, class_name=name)


def _differences(comparison: Comparison, in_full: bool) -> ReportTable:
    table, rivals = tables.significance_table(comparison), len(comparison.ranked) - 1
    if in_full or len(table.rows) <= _MOST_PAIRS:
        return table
    rest = " Only the pairs with the best method are shown; the xlsx report has them all."
    return replace(table, rows=table.rows[:rivals], caption=table.caption + rest)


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
        bags = counted(len(mistaken), "bag")
        caption += f" These are {len(worst)} of the {bags} that it ever got wrong."
    yield ReportTable("Bags most often misclassified", table.header, worst, caption)


def _leading(
    rows: Sequence[MethodResult], comparison: Comparison
) -> tuple[list[MethodResult], str]:
    """As many rows as one plot shows clearly, and a sentence if that leaves some out."""
    best = [row for row in comparison.ranked if row in rows][:_MOST_CURVES]
    left_out = f" Only the best {len(best)} of {len(rows)} methods are drawn."
    return [row for row in rows if row in best], left_out if len(best) < len(rows) else ""


def _curves(rows: Sequence[MethodResult], comparison: Comparison) -> Iterator[Plot]:
    trial = comparison.trial
    if len(set(trial.actual.tolist())) < 2:
        return
    shown, left_out = _leading(rows, comparison)
    mean = " of each repetition's predictions, averaged" if trial.repeat.any() else ""
    captions = {
        "roc_figure": f"ROC curves{mean}. Nearer the top left corner is better.",
        "precision_recall_figure": f"Precision-recall curves{mean}. Nearer the top right corner "
        "is better. The area under one is its average precision (AP).",
    }
    for function, caption in captions.items():
        for start in range(0, len(trial.curve_classes), _CLASSES_IN_A_PLOT):
            classes = trial.curve_classes[start : start + _CLASSES_IN_A_PLOT]
            yield plot_of(caption + left_out, function, shown, classes=classes)


def _sweeps(rows: Sequence[MethodResult], comparison: Comparison, in_full: bool) -> Iterator[Block]:
    metric = comparison.metric
    functions: dict[tables.SweepKind, str] = {"pool": "pool_size_figure", "sigma": "sigma_figure"}
    for kind, function in functions.items():
        swept = [row for row in rows if tables.sweep_of(row, kind)]
        if not swept:
            continue
        shown, left_out = _leading(swept, comparison)
        caption = (
            f"{METRICS[metric].name} at each {tables.SWEPT[kind]}. A ringed point {OPTIMISTIC}."
        )
        # With every row given, each method keeps the colour that it has in the other plots.
        yield plot_of(caption + left_out, function, shown if left_out else rows, metric=metric)
        yield tables.sweep_table(swept, kind, metric)
        if kind == "pool" and len(swept) > 1:
            caption = f"The average and the best over all pool sizes. The best {OPTIMISTIC}."
            yield plot_of(caption, "max_average_figure", swept)
        if in_full:
            yield tables.sweep_points_table(swept, kind)


def _repeating(result: Result) -> Iterator[Block]:
    if command := command_of(result):
        yield Paragraph("With the data files at hand, this command gives the same figures:")
        yield Code(command)
    elif result.trials:
        yield Paragraph("The data came from no file, so no command can repeat the run.")
    yield from _items("Record", list(_record(result)))


def _record(result: Result) -> Iterator[str]:
    """What identifies the run's data, its randomness and its software."""
    if uses_seed(result):
        yield f"Seed: {result.settings.seed}"
    hashes = [
        line
        for trial in result.trials
        for source in (trial.source, trial.test_source)
        if source
        for line in _hashes(source)
    ]
    yield from dict.fromkeys(hashes)  # data sets may share a test file
    for trial in result.trials:
        if not trial.source:
            yield f"Digest of {trial.name}: {trial.digest}"
    if result.versions:
        versions = ", ".join(f"{name} {number}" for name, number in result.versions.items())
        yield f"Software: {versions.replace('sklearn', 'scikit-learn')}"
    if result.started:
        yield f"Started: {result.started}"


def _hashes(source: Source) -> Iterator[str]:
    # This kind of path takes both kinds of slash, wherever the result was made.
    name, others = PureWindowsPath(source.path).name, source.companions
    if not source.is_folder:
        yield f"SHA-256 of {name}: {source.sha256}"
    if len(others) == 1:
        yield f"XXH3-128 of {PureWindowsPath(others[0][0]).name}: {others[0][1]}"
    elif others:
        digest = combined(digest for _, digest in others)
        yield f"Digest of the {len(others):,} files read with {name}: {digest}"
