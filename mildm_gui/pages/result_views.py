"""The tabs of the Results step. Each shows the chosen run, data set and method."""

from collections.abc import Callable
from dataclasses import replace
from math import isnan
from typing import NamedTuple

from mildm_core.catalog.metrics import METRICS, metric_names
from mildm_core.evaluation import (
    DatasetTrial,
    MethodResult,
    Result,
    command_of,
    compare,
    rank_methods,
)
from mildm_core.evaluation.significance import Ranking, ranked_rows
from mildm_core.reporting import figures, tables
from mildm_core.reporting.tables import ReportTable
from mildm_core.support.errors import MildmError
from mildm_gui.session import Session
from mildm_gui.widgets.basics import Choice, View, column, row, scrolling, term
from mildm_gui.widgets.command import CommandBox
from mildm_gui.widgets.notices import NoteList
from mildm_gui.widgets.plot import Plot
from mildm_gui.widgets.rendering import Maker
from mildm_gui.widgets.table import TablePanel

_NOTHING = object()
_OVERVIEW_ROWS, _PLOT_HEIGHT = 20, 240
_LEGEND_LINE = 19

_Offers = dict[str, tuple[Maker, Choice | None]]
"""Plots by name, each with the choice that it takes."""


class Focus(NamedTuple):
    result: Result
    trial: DatasetTrial
    row: MethodResult

    @property
    def rows(self) -> list[MethodResult]:
        """Best first, as in the table."""
        return ranked_rows(self.result, self.trial)

    @property
    def metric(self) -> str:
        return self.result.settings.compare_by


def _ranking(result: Result, metric: str) -> Ranking:
    if ranking := rank_methods(result, metric):
        return ranking
    raise MildmError("Ranking needs two methods that have finished on two data sets.")


def _results_table(focus: Focus) -> ReportTable:
    """The metrics that fit the window with their intervals: the headline ones, and Brier."""
    result, trial, _ = focus
    table, *others = tables.results_tables(result, trial)
    brier = METRICS["brier"].name
    for more in others:
        if brier in more.header:
            at = more.header.index(brier)
            rows = [(*own, rest[at]) for own, rest in zip(table.rows, more.rows, strict=True)]
            caption = table.caption.replace(
                "Higher is better.", "Higher is better, but lower for the Brier score."
            )
            if any(isnan(each.metric("brier").mean) for each in focus.rows):
                caption += " The Brier score is a dash where probabilities were not measured."
            table = ReportTable(table.title, [*table.header, brier], rows, caption)
    positive = f" Positive class: {trial.classes[1]}." if len(trial.classes) == 2 else ""
    return replace(table, caption=table.caption + positive)


class ResultView(View):
    """Brought up to date only when the part of the focus that it shows has changed."""

    focus: Focus

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._subject: object = _NOTHING

    @staticmethod
    def suits(focus: Focus) -> bool:
        """Whether the tab is offered."""
        return True

    def subject(self) -> object:
        return self.focus.trial, self.focus.rows

    def follow(self, focus: Focus) -> None:
        self.focus = focus
        subject = self.subject()
        if subject != self._subject:
            self._subject = subject
            self.invalidate()


class Overview(ResultView):
    def __init__(self, session: Session, choose: Callable[[MethodResult], object]) -> None:
        super().__init__(session)
        self.table = TablePanel(session, "Results")
        self.table.chosen.connect(
            lambda at: choose(self.focus.rows[at]) if at < len(self.focus.rows) else None
        )
        self.table.loaded.connect(self._mark_method)
        self.roc, self.pool_sizes = Plot(session, "ROC curve"), Plot(session, "Pool-size curves")
        self.predicted = Plot(session, "Predicted against actual")
        self.predicted.setMinimumHeight(_PLOT_HEIGHT)
        self._predicted_by: MethodResult | None = None
        plots = row(self.roc, self.predicted, self.pool_sizes, spacing=20)
        self.table.most_rows = _OVERVIEW_ROWS
        page = column(self.table, plots, margin=10, spacing=6, grow=plots)
        self.setLayout(column(scrolling(page), margin=2))

    def follow(self, focus: Focus) -> None:
        super().follow(focus)
        self._mark_method()
        self._draw_predicted()

    def forget(self) -> None:
        """So that one run's curves are never seen under another's verdict."""
        self._subject, self._predicted_by = _NOTHING, None
        for part in self.table, self.roc, self.predicted, self.pool_sizes:
            part.say("")

    def _mark_method(self) -> None:
        self.table.select(self.focus.rows.index(self.focus.row))

    def _draw_predicted(self) -> None:
        """Unlike the other plots here, it is of the chosen method alone."""
        chosen = self.focus.row
        if not chosen.trial.classes and chosen is not self._predicted_by:
            self._predicted_by = chosen
            self.predicted.draw(lambda theme: figures.predicted_figure(chosen, theme))

    def refresh(self) -> None:
        focus = self.focus
        self.table.load(lambda: _results_table(focus))
        self.roc.setVisible(bool(focus.trial.classes))
        self.predicted.setVisible(not focus.trial.classes)
        self.roc.setMinimumHeight(_PLOT_HEIGHT + _LEGEND_LINE * min(len(focus.rows) // 2, 10))
        self.roc.draw(lambda theme: figures.roc_figure(focus.rows, theme))
        self.pool_sizes.setVisible(any(each.pool_sweep for each in focus.rows))
        self.pool_sizes.draw(
            lambda theme: figures.pool_size_figure(focus.rows, theme, focus.metric)
        )


class Plots(ResultView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.kind, self.measure = Choice("Plot", width=20), Choice("Metric", width=14)
        self.against, self.calibrated = Choice("Class"), Choice("Class to calibrate")
        for choice in self.kind, self.measure, self.against, self.calibrated:
            choice.activated.connect(self.refresh)
        self.plot = Plot(session, "ROC curve")
        top = row(self.kind, self.measure, self.against, self.calibrated, None)
        self.setLayout(column(top, self.plot, margin=12, grow=self.plot))
        self._default_metric = ""

    def subject(self) -> object:
        return self.focus

    def _of_classes(self) -> _Offers:
        _, trial, chosen = self.focus
        rows = self.focus.rows
        at = self.against.currentIndex()  # the first item is "Every class"
        classes = trial.curve_classes[at - 1 : at] if at else ()
        against = self.against if len(trial.classes) > 2 else None
        calibrated = trial.curve_classes[self.calibrated.currentIndex()]
        return {
            "ROC curve": (lambda theme: figures.roc_figure(rows, theme, classes), against),
            "Precision-recall curve": (
                lambda theme: figures.precision_recall_figure(rows, theme, classes),
                against,
            ),
            "Calibration": (
                lambda theme: figures.calibration_figure(rows, calibrated, theme),
                self.calibrated if against else None,
            ),
            "Confusion matrix": (lambda theme: figures.confusion_figure(chosen, theme), None),
        }

    def _of_numbers(self) -> _Offers:
        chosen = self.focus.row
        return {
            "Predicted against actual": (
                lambda theme: figures.predicted_figure(chosen, theme),
                None,
            ),
            "Residuals": (lambda theme: figures.residuals_figure(chosen, theme), None),
        }

    def _offered(self, metric: str) -> _Offers:
        """The plots that this run has the figures for."""
        result, trial, _ = self.focus
        rows, baseline = self.focus.rows, result.baseline_of(trial)
        plots = self._of_classes() if trial.classes else self._of_numbers()
        plots["Methods side by side"] = (
            lambda theme: figures.comparison_figure(rows, baseline, theme, metric),
            self.measure,
        )
        if any(each.pool_sweep for each in rows):
            plots["Pool-size curves"] = (
                lambda theme: figures.pool_size_figure(rows, theme, metric),
                self.measure,
            )
            plots["Maximum and average"] = (
                lambda theme: figures.max_average_figure(rows, theme),
                None,
            )
        if any(each.sigma_sweep for each in rows):
            plots["σ² curves"] = (
                lambda theme: figures.sigma_figure(rows, theme, metric),
                self.measure,
            )
        if len(result.trials) > 1 and len(rows) > 1:
            plots["Mean rank"] = (
                lambda theme: figures.ranks_figure(_ranking(result, metric), theme),
                self.measure,
            )
        return plots

    def refresh(self) -> None:
        trial = self.focus.trial
        self.measure.offer(metric_names(trial.target_kind))
        if self._default_metric != self.focus.metric:
            self._default_metric = self.focus.metric
            self.measure.setCurrentText(METRICS[self.focus.metric].name)
        self.against.offer(["Every class", *trial.curve_classes])
        self.calibrated.offer(trial.curve_classes)
        plots = self._offered(list(trial.metrics)[self.measure.currentIndex()])
        self.kind.offer(plots)
        make, taken = plots[self.kind.currentText()]
        for choice in self.measure, self.against, self.calibrated:
            choice.setVisible(choice is taken)
        self.plot.rename(self.kind.currentText())
        self.plot.draw(make)


class Tables(ResultView):
    """Several tables to choose from, one at a time."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(session)
        self.kind = Choice(name, width=26)
        self.kind.activated.connect(self._chosen)
        self.table = TablePanel(session, name)
        self.top = row(self.kind, term(name, "muted"), None, spacing=12)
        self.setLayout(column(self.top, self.table, margin=12, grow=self.table))

    def subject(self) -> object:
        return self.focus

    def offered(self, focus: Focus) -> dict[str, Callable[[], ReportTable]]:
        raise NotImplementedError

    def _chosen(self) -> None:
        self.table.sort_by(-1)
        self.refresh()

    def refresh(self) -> None:
        offered = self.offered(self.focus)
        self.kind.offer(offered)
        self.table.load(offered[self.kind.currentText()])


class Significance(Tables):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Significance")

    def offered(self, focus: Focus) -> dict[str, Callable[[], ReportTable]]:
        result, trial, _ = focus

        offered: dict[str, Callable[[], ReportTable]] = {}
        if len(focus.rows) > 1:
            offered["Between the methods"] = lambda: tables.significance_table(
                compare(result, trial)
            )
        baseline = result.baseline_of(trial).name.lower()
        offered[f"Against the {baseline}"] = lambda: tables.baseline_table(compare(result, trial))
        if len(result.trials) > 1 and len(focus.rows) > 1:
            offered["Mean ranks over the data sets"] = lambda: tables.ranks_table(
                _ranking(result, focus.metric)
            )
        return offered


class MoreTables(Tables):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Tables")

    def offered(self, focus: Focus) -> dict[str, Callable[[], ReportTable]]:
        result, rows, metric = focus.result, focus.rows, focus.metric
        offered: dict[str, Callable[[], ReportTable]] = {
            "Every metric": lambda: tables.results_table(result),
            "Times": lambda: tables.times_table(result.rows),
            "The data": lambda: tables.data_table(result.trials),
        }
        if focus.trial.classes:
            offered["Confusion matrix"] = lambda: tables.confusion_table(focus.row)
        if len(focus.trial.classes) > 2:
            offered["AUC of each class"] = lambda: tables.class_auc_table(rows)
        if len(result.trials) > 1:
            offered["Methods by data set"] = lambda: tables.overview_table(result, metric)
        if any(each.pool_sweep for each in rows):
            offered["Best pool size"] = lambda: tables.sweep_table(rows, "pool", metric)
            offered["Every pool size"] = lambda: tables.sweep_points_table(rows, "pool")
        if any(each.sigma_sweep for each in rows):
            offered["Best σ²"] = lambda: tables.sweep_table(rows, "sigma", metric)
            offered["Every σ²"] = lambda: tables.sweep_points_table(rows, "sigma")
        offered["Every prediction"] = lambda: ReportTable(
            "Predictions", result.prediction_columns, list(result.predictions())
        )
        return offered


def warnings_of(result: Result, only: DatasetTrial | None = None) -> list[str]:
    """With `only`, those of that data set, and of any that has no results to stand above."""
    trials = [only] if only else result.trials
    elsewhere = {row.trial.name for row in result.rows} - {trial.name for trial in trials}
    warnings = [str(failure) for failure in result.failures if failure.dataset not in elsewhere]
    warnings += [f"{trial.name}: {text}" for trial in trials for text in trial.notes]
    for each in result.rows:
        if each.trial in trials:
            subject = f"{each.name} on {each.trial.name}" if len(trials) > 1 else each.name
            warnings += [f"{subject}: {text}" for text in each.notes]
    return warnings


class Notes(ResultView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.notes, self.command = NoteList(), CommandBox(session, 2)
        self.setLayout(column(self.notes, self.command, margin=12, grow=self.notes))

    def subject(self) -> object:
        return self.focus.result

    def refresh(self) -> None:
        result = self.focus.result
        schemes = [f"{trial.name}: tested by {trial.scheme}." for trial in result.trials]
        choices = [
            f"{each.name} on {each.trial.name}, in its first fold: {each.choice}"
            for each in result.rows
            if each.choice
        ]
        self.notes.list([*warnings_of(result), *schemes, *choices], "")
        self.command.set(command_of(result))
