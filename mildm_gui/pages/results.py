"""Step 3: what a run found."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFrame, QStackedWidget, QTabWidget

from mildm_core import reporting
from mildm_core.evaluation import DatasetTrial, MethodResult, Result, compare
from mildm_core.evaluation.run_names import name_runs
from mildm_core.evaluation.verdicts import overall_verdict, trial_verdict
from mildm_core.support.errors import DataError
from mildm_gui import dialogs
from mildm_gui.exports import export_report
from mildm_gui.pages import method_views
from mildm_gui.pages import result_views as views
from mildm_gui.pages.cut_off_view import CutOff
from mildm_gui.pages.features_view import Features
from mildm_gui.pages.run_comparison import RunComparisonDialog
from mildm_gui.session import Session
from mildm_gui.steps import Step
from mildm_gui.widgets.basics import (
    Choice,
    button,
    column,
    empty_state,
    explained,
    framed,
    label,
    page_layout,
    row,
    selectable,
    styled,
    term,
)
from mildm_gui.widgets.notices import Notice
from mildm_gui.widgets.typing_dialog import TypingDialog
from mildm_gui.widgets.wording import Wording

_LONG_VERDICT = 330


class ResultsPage(QFrame):
    """`focus` is what the tabs show. Until the user picks a method, it follows the best one."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.focus: views.Focus | None = None
        self._picked = ""
        self._listed: list[Result] = []
        self._names: list[str] = []
        self.wording = Wording()
        self.runs = Choice("Runs", width=26)
        self.runs.setMinimumWidth(140)
        self.runs.activated.connect(self._refresh)
        self.trials = Choice("Data set", width=10)
        self.trials.activated.connect(self._refresh)
        self.use_button = self.wording(button("Label new bags", self.use_method))
        self.rename_button = button("Rename…", self.rename_run, "link", "Give this run a name.")
        self.compare_button = button(
            "Compare…", self.compare_runs, "link", "Set the runs side by side."
        )
        self.export_button = button("Export report…", self.export_report, "primary")
        header = row(
            label("Results", "title", wrap=False),
            row(self.runs, self.rename_button, self.compare_button, spacing=2),
            self.trials,
            None,
            self.use_button,
            self.export_button,
            spacing=10,
        )
        self.verdict = selectable(label("", "lead"))
        self.verdict.setMinimumWidth(100)
        self.notice = Notice()
        self.empty_title, self.empty_text = label("", "heading"), label("", "muted")
        self.onward = button("", self._go_on, "primary")
        self.empty = empty_state(self.empty_title, self.empty_text, self.onward)
        tabs = self._tabs()
        self.body = framed(column(self.verdict, self.notice, tabs, spacing=8, grow=tabs))
        self.stack = QStackedWidget()
        self.stack.addWidget(self.empty)
        self.stack.addWidget(self.body)
        self.setLayout(page_layout(header, self.stack, grow=self.stack))
        session.runs_changed.connect(self._runs_changed)
        session.data_changed.connect(lambda: None if self.focus else self._show_nothing())
        session.restored.connect(self._forget_runs)

    def add_views(self) -> Iterator[None]:
        """Finish the page a tab at a time, since all at once would pause the window."""
        session = self.session
        self.overview = views.Overview(session, self._pick)
        makers: dict[str, Callable[[], views.ResultView]] = {
            "Overview": lambda: self.overview,
            "Plots": lambda: views.Plots(session, self.overview.curves),
            "Cut-off": lambda: CutOff(session),
            "Features": lambda: Features(session),
            "Significance": lambda: views.Significance(session),
            "Bags": lambda: method_views.BagOutcomes(session),
            "Pool": lambda: method_views.Pool(session, self._pick),
            "Tables": lambda: views.MoreTables(session),
            "Notes": lambda: views.Notes(session),
        }
        for name, make in makers.items():
            self.views[name] = make()
            self.tabs.addTab(self.views[name], name)
            yield
        self.wording.tab(self.tabs, self.views["Bags"])
        self._runs_changed()

    def _tabs(self) -> QTabWidget:
        self.views: dict[str, views.ResultView] = {}
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Views of the results")
        self.methods = Choice("Method", width=13)
        self.methods.activated.connect(
            lambda at: self._pick(self.focus.rows[at]) if self.focus else None
        )
        corner = row(term("Method", "muted"), self.methods)
        corner.setContentsMargins(0, 2, 0, 3)
        self.tabs.setCornerWidget(framed(corner))
        return self.tabs

    @property
    def result(self) -> Result | None:
        return self._listed[self.runs.currentIndex()] if self._listed else None

    def _is_live(self, run: Result | None) -> bool:
        return self.session.is_running and run is self.session.runs[-1]

    def _title(self, number: int, run: Result) -> str:
        if self._is_live(run):
            return f"Run {number}: running…"
        return f"Run {number}: {self._names[number - 1]}"

    @property
    def ended_runs(self) -> list[Result]:
        """All but one that is still going, which is the last."""
        return [run for run in self._listed if not self._is_live(run)]

    def _forget_runs(self) -> None:
        self._listed, self.focus = [], None

    def _runs_changed(self) -> None:
        runs = list(self.session.runs)
        is_another = len(runs) != len(self._listed) or not runs
        current = len(runs) - 1 if is_another else self.runs.currentIndex()
        self._listed = runs
        self._names = name_runs(self.ended_runs)
        self.runs.offer([self._title(n, run) for n, run in enumerate(runs, 1)], current)
        if is_another:
            self._picked = ""
            self.tabs.setCurrentIndex(0)
            self._show_nothing()
        self._refresh()

    def _pick(self, chosen: MethodResult) -> None:
        self._picked = chosen.name
        if self.focus:
            self._follow(self.focus._replace(row=chosen))

    def _refresh(self) -> None:
        result = self.result
        self.session.tasks.drop(self)
        self.runs.setVisible(result is not None)
        self.rename_button.setVisible(result is not None and not self._is_live(result))
        self.compare_button.setVisible(len(self.ended_runs) > 1)
        if result and result.started:
            when = f"{datetime.fromisoformat(result.started):%d %b %H:%M}"
            explained(self.runs, f"{self.runs.currentText()}\nStarted {when}")
        if result is None or not result.rows:
            self._show_nothing()
            return
        trials = [trial for trial in result.trials if result.rows_of(trial)]
        self.trials.offer(trial.name for trial in trials)
        self.trials.setVisible(len(result.trials) > 1)
        trial = trials[self.trials.currentIndex()]

        def judge() -> tuple[str, MethodResult]:
            verdicts = overall_verdict(result), trial_verdict(result, trial)
            return " ".join(filter(None, verdicts)), compare(result, trial).ranked[0]

        def show(judged: tuple[str, MethodResult]) -> None:
            verdict, best = judged
            styled(self.verdict, "lead" if len(verdict) < _LONG_VERDICT else "")
            self.verdict.setText(("So far: " if self._is_live(result) else "") + verdict)
            picked = (each for each in result.rows_of(trial) if each.name == self._picked)
            self._follow(views.Focus(result, trial, next(picked, best)))
            self._show_warnings(result, trial)
            self.stack.setCurrentWidget(self.body)

        self.session.tasks.start(judge, show, key=self)

    def _follow(self, focus: views.Focus) -> None:
        self.focus = focus
        self.methods.offer([each.name for each in focus.rows], focus.rows.index(focus.row))
        self.wording.use(words := focus.trial.words)
        why = f"Train {focus.row.name} on all the data, to label new {words.bags}."
        explained(self.use_button, why)
        self._enable(True)
        if not self.views[self._tab_name()].suits(focus):
            self.tabs.setCurrentIndex(0)
        for position, view in enumerate(self.views.values()):
            self.tabs.setTabVisible(position, view.suits(focus))
            if view.suits(focus):
                view.follow(focus)

    def _tab_name(self) -> str:
        return list(self.views)[self.tabs.currentIndex()]

    def _enable(self, has_rows: bool) -> None:
        self.use_button.setEnabled(has_rows)
        self.export_button.setEnabled(has_rows)

    def _show_warnings(self, result: Result, trial: DatasetTrial) -> None:
        warnings = views.warnings_of(result)
        self.tabs.setTabText(
            self.tabs.count() - 1, f"Notes ({len(warnings)})" if warnings else "Notes"
        )
        warnings = views.warnings_of(result, trial)
        if not (result.finished or self._is_live(result)):
            stopped = "This run was stopped early. These are the methods that had finished."
            warnings = [stopped, *warnings]
        has_failure = any(str(failure) in warnings for failure in result.failures)
        self.notice.say_first(warnings, "error" if has_failure else "warning", "Notes")

    def _show_nothing(self) -> None:
        result, self.focus = self.result, None
        title, text = "No results yet", "Here you will see how well each method does on your data."
        if result and self._is_live(result):
            title, text = "Running…", "Each method's results appear here as soon as it finishes."
        elif result and not result.rows:
            title, text = "No method finished", "\n\n".join(map(str, result.failures[:4]))
        elif result:
            title, text = "", ""
        self.empty_title.setText(title)
        self.empty_text.setText(text)
        self.onward.setText("Choose methods" if self.session.files else "Choose a file")
        self.onward.setVisible(not (result and (result.rows or self._is_live(result))))
        self.stack.setCurrentWidget(self.empty)
        self.overview.forget()
        self.trials.hide()
        self._enable(False)

    def _go_on(self) -> None:
        self.session.step_wanted.emit(Step.EXPERIMENT if self.session.files else Step.DATA)

    def rename_run(self) -> None:
        position = self.runs.currentIndex()
        if position < len(self._names):
            advice = "Leave it blank to have the run named by what sets it apart."
            rename = partial(self.session.rename_run, position)
            TypingDialog(
                self, "Rename this run", advice, {"Name": self._names[position]}, rename
            ).open()

    def compare_runs(self) -> None:
        RunComparisonDialog(self, self.session, self.ended_runs, self._names).open()

    def delete_run(self) -> None:
        result = self.result
        if self._is_live(result):
            self.session.say("This run is still going. Cancel it first.")
        elif result and dialogs.ask(self, f"Delete {self.runs.currentText()}?", "Delete"):
            self.session.delete_run(result)

    def use_method(self) -> None:
        if self.focus:
            self.session.train(self.focus.result, self.focus.row)

    def _write_report(self, result: Result, path: Path) -> None:
        """On a worker. The report itself says if the data for its features is missing."""
        datasets = []
        for trial in result.trials:
            with suppress(DataError):
                datasets.append(self.session.dataset_from(trial.source))
        reporting.write_report(result, path, datasets=datasets)

    def export_report(self) -> None:
        if self.focus:
            write = partial(self._write_report, self.focus.result)
            export_report(
                self, self.session, self.focus.trial.name, reporting.REPORT_SUFFIXES, write
            )
