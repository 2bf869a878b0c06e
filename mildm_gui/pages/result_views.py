"""The tabs of the Results step. Each shows the chosen run, data set and method."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import isnan
from typing import NamedTuple

from matplotlib.figure import Figure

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
from mildm_gui.pages.chosen_curves import ChosenCurves, Curves
from mildm_gui.session import Session
from mildm_gui.widgets.basics import (
    Choice,
    View,
    button,
    column,
    framed,
    label,
    row,
    scrolling,
    term,
)
from mildm_gui.widgets.command import CommandBox
from mildm_gui.widgets.notices import NoteList
from mildm_gui.widgets.plot import Plot
from mildm_gui.widgets.rendering import Maker
from mildm_gui.widgets.table import TablePanel

_NOTHING = object()
_OVERVIEW_ROWS, _PLOT_HEIGHT = 6, 240
_MOST_ROWS, _TALL_PLOT, _GRID_LINE = 20, 330, 20
_OFFERED = 16
"""The methods that the legend of a large plot lists, whether they are drawn or not."""
_GRID = "Methods by classifiers"

_Offers = dict[str, tuple[Callable[[], None], Choice | None]]
"""What draws each plot, by its name, with the choice that it takes."""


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

    @property
    def swept(self) -> list[MethodResult]:
        return [row for row in self.rows if row.pool_sweep]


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
        self._choose = choose
        self.curves = ChosenCurves()
        self.curves.changed.connect(self._draw_curves)
        self.table = TablePanel(session, "Results")
        self.table.most_rows = _OVERVIEW_ROWS
        self.table.chosen.connect(self._line_chosen)
        self.table.loaded.connect(self._mark_method)
        self.table.cells.tick_wanted.connect(self.curves.tick)
        self.roc, self.pool_sizes = Plot(session, "ROC curve"), Plot(session, "Pool-size curves")
        self.predicted = Plot(session, "Predicted against actual")
        self.grid = Plot(session, _GRID, roomy=(270, 200))
        self.grid.hint.setText("Click to tick")
        for plot in self.roc, self.pool_sizes, self.predicted, self.grid:
            plot.setMinimumHeight(_PLOT_HEIGHT)
        self._predicted_by: MethodResult | None = None
        self.which = label("", "muted", wrap=False)
        self.untick = button("Untick all", self.curves.clear, "link")
        self.choosing = framed(row(self.which, self.untick, None))
        self.choosing.setFixedHeight(self.untick.sizeHint().height())
        self._plots = row(self.grid, self.roc, self.predicted, self.pool_sizes, spacing=20)
        for position, share in enumerate((3, 4, 4, 4)):
            self._plots.setStretch(position, share)
        self._page = column(
            self.table, self.choosing, self._plots, margin=10, spacing=2, grow=self._plots
        )
        self.setLayout(column(scrolling(self._page), margin=2))

    def follow(self, focus: Focus) -> None:
        super().follow(focus)
        self._mark_method()
        self._draw_predicted()

    def forget(self) -> None:
        """So that one run's curves are never seen under another's verdict."""
        self._subject, self._predicted_by = _NOTHING, None
        self.curves.forget()
        for part in self.table, self.grid, self.roc, self.predicted, self.pool_sizes:
            part.say("")

    def _names(self) -> list[str]:
        return [str(line[0]) for line in self.table.table.rows]

    def _line_chosen(self, position: int) -> None:
        name = self._names()[position]
        for each in self.focus.rows:
            if each.name == name:
                self._choose(each)

    def _mark_method(self) -> None:
        names, name = self._names(), self.focus.row.name
        self.table.select(names.index(name) if name in names else None)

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
        self.pool_sizes.setVisible(bool(focus.swept))
        is_grid = figures.is_grid(focus.rows)
        self.grid.setVisible(is_grid)
        # The heat map says at a glance what a long table does, so it comes first.
        self._page.removeWidget(self.table)
        self._page.insertWidget(2 if is_grid else 0, self.table)
        self.table.most_rows = _MOST_ROWS if is_grid else _OVERVIEW_ROWS
        lines = len({each.method for each in focus.rows})
        self.grid.setMinimumHeight(max(_TALL_PLOT, 90 + _GRID_LINE * lines))
        self._draw_curves()

    def _draw_curves(self) -> None:
        focus, curves = self.focus, self.curves
        rows, metric = focus.rows, focus.metric
        can_choose = len(rows) > 1 and bool(focus.trial.classes or focus.swept)
        ticks = {each.name: each.name in curves.ticked for each in rows}
        self.table.show_ticks(ticks if can_choose else {})
        count = len(curves.shown(rows, metric))
        self.choosing.setVisible(can_choose and (count < len(rows) or any(ticks.values())))
        self.untick.setVisible(any(ticks.values()))
        where = "in the heat map or the table" if figures.is_grid(rows) else "in the table"
        self.which.setText(
            f"The curves are those that are ticked: {count} of {len(rows)}."
            if any(ticks.values())
            else f"The curves are the best {count} of {len(rows)}. Tick methods {where} to choose."
        )
        curves.draw_grid(self.grid, rows, metric)
        curves.draw(self.roc, figures.roc_figure, rows, metric)
        by_size = partial(figures.pool_size_figure, metric=metric)
        curves.draw(self.pool_sizes, by_size, focus.swept, metric)


class Plots(ResultView):
    def __init__(self, session: Session, curves: ChosenCurves) -> None:
        super().__init__(session)
        self.curves = curves
        curves.changed.connect(self.invalidate)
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

    def _plain(self, make: Maker) -> Callable[[], None]:
        return partial(self.plot.draw, make)

    def _curves(self, curves: Curves, rows: list[MethodResult]) -> Callable[[], None]:
        return partial(self.curves.draw, self.plot, curves, rows, self.focus.metric, _OFFERED)

    def _of_classes(self) -> _Offers:
        _, trial, chosen = self.focus
        rows = self.focus.rows
        at = self.against.currentIndex()  # the first item is "Every class"
        classes = trial.curve_classes[at - 1 : at] if at else ()
        against = self.against if len(trial.classes) > 2 else None
        calibrated = trial.curve_classes[self.calibrated.currentIndex()]

        def calibration(shown: Sequence[MethodResult], theme: figures.Theme) -> Figure:
            return figures.calibration_figure(shown, calibrated, theme)

        roc = partial(figures.roc_figure, classes=classes)
        precision_recall = partial(figures.precision_recall_figure, classes=classes)
        return {
            "ROC curve": (self._curves(roc, rows), against),
            "Precision-recall curve": (self._curves(precision_recall, rows), against),
            "Calibration": (self._curves(calibration, rows), self.calibrated if against else None),
            "Confusion matrix": (self._plain(partial(figures.confusion_figure, chosen)), None),
        }

    def _of_numbers(self) -> _Offers:
        chosen = self.focus.row
        return {
            "Predicted against actual": (
                self._plain(partial(figures.predicted_figure, chosen)),
                None,
            ),
            "Residuals": (self._plain(partial(figures.residuals_figure, chosen)), None),
        }

    def _offered(self, metric: str) -> _Offers:
        """The plots that this run has the figures for."""
        result, trial, _ = self.focus
        rows, baseline = self.focus.rows, result.baseline_of(trial)
        plots = self._of_classes() if trial.classes else self._of_numbers()
        side_by_side = partial(figures.comparison_figure, rows, baseline, metric=metric)
        plots["Methods side by side"] = self._plain(side_by_side), self.measure
        if figures.is_grid(rows):
            plots[_GRID] = partial(self.curves.draw_grid, self.plot, rows, metric), self.measure
        if swept := self.focus.swept:
            by_size = partial(figures.pool_size_figure, metric=metric)
            plots["Pool-size curves"] = self._curves(by_size, swept), self.measure
            plots["Maximum and average"] = (
                self._plain(partial(figures.max_average_figure, rows)),
                None,
            )
        if swept := [each for each in rows if each.sigma_sweep]:
            by_width = partial(figures.sigma_figure, metric=metric)
            plots["σ² curves"] = self._curves(by_width, swept), self.measure
        if len(result.trials) > 1 and len(rows) > 1:
            plots["Mean rank"] = (
                self._plain(lambda theme: figures.ranks_figure(_ranking(result, metric), theme)),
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
        draw, taken = plots[self.kind.currentText()]
        for choice in self.measure, self.against, self.calibrated:
            choice.setVisible(choice is taken)
        self.plot.rename(self.kind.currentText())
        draw()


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
