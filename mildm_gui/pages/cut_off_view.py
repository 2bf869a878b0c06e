"""The Cut-off tab: what each point of a ROC curve would mean, and how to act on one."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QGridLayout

from mildm_core.data.dataset import Dataset
from mildm_core.evaluation import MethodResult, Settings
from mildm_core.evaluation.curves import Counts
from mildm_core.model import Model, train_row
from mildm_core.reporting import figures
from mildm_gui.pages.result_views import Focus, ResultView
from mildm_gui.session import Session
from mildm_gui.steps import Step
from mildm_gui.widgets.basics import Number, button, column, grid, label, row, scrolling, term
from mildm_gui.widgets.curve_picker import CurvePicker

_FIRST_PERCENT = 90
_PANEL_WIDTH = 430
_OPTIMISTIC = (
    "A point picked on the test bags is a little optimistic. "
    "An honest test runs the experiment again, with the cut-off set on the training bags alone."
)


def _stops(chosen: MethodResult) -> list[Counts]:
    """Each corner of the ROC curve, from left to right."""
    rates = np.unique(chosen.roc().x).tolist()
    return list(dict.fromkeys(chosen.counts_at(false_positive_rate=rate) for rate in rates))


def _bags(count: float) -> str:
    """A mean over repetitions need not be whole."""
    return f"{count:,.1f}".removesuffix(".0")


class CutOff(ResultView):
    """`wanted` is the sensitivity that the buttons act on. It and the point follow each other."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.stops: list[Counts] = []
        self.plot = CurvePicker(session, "Cut-off")
        self.plot.canvas.picked.connect(self._picked)
        self.shares = {name: label("", "figure") for name in ("Sensitivity", "Specificity")}
        names = "found", "missed", "false alarms", "rightly cleared"
        self.counts = {name: label("", "strong", wrap=False) for name in names}
        self.classes = label("", "muted"), label("", "muted")
        self.basis = label("", "muted")
        self.wanted = Number("Wanted sensitivity", 1, 99, "%")
        self.wanted.setValue(_FIRST_PERCENT)
        self.wanted.valueChanged.connect(self._reach_wanted)
        self.test_button = button("Test it honestly", self._test, "primary")
        self.train_button = button(
            "Train a model with it",
            self._train,
            tip="Train on all the data, and store the cut-off in the model.",
        )
        panel = column(
            row(
                *(
                    column(row(term(name), None), share, spacing=0)
                    for name, share in self.shares.items()
                )
            ),
            self._counts_grid(),
            self.basis,
            label(_OPTIMISTIC),
            row(label("Wanted sensitivity", wrap=False), self.wanted, None),
            row(self.test_button, self.train_button, None),
            None,
            margin=2,
            spacing=14,
        )
        side = scrolling(panel)
        side.setFixedWidth(_PANEL_WIDTH)
        self.setLayout(row(self.plot, side, margin=12, spacing=20, grow=self.plot))
        session.runs_changed.connect(self._enable)

    @staticmethod
    def suits(focus: Focus) -> bool:
        return len(focus.trial.classes) == 2

    def _counts_grid(self) -> QGridLayout:
        layout = grid(across=14)
        for line, name in enumerate(self.classes):
            layout.addWidget(name, line, 0)
        for position, count in enumerate(self.counts.values()):
            layout.addWidget(count, position // 2, 1 + position % 2)
        for position in range(3):
            layout.setColumnStretch(position, 1)
        return layout

    def subject(self) -> MethodResult:
        return self.focus.row

    def refresh(self) -> None:
        result, trial, chosen = self.focus
        self.stops = []
        self.plot.say("")
        self._enable()
        for figure in *self.shares.values(), *self.counts.values():
            figure.setText("–")
        for name, shown in zip(reversed(trial.classes), self.classes, strict=True):
            shown.setText(f"Class {name}")
        repeats = int(trial.repeat.max()) + 1
        mean = f", as a mean over {repeats:,} repetitions" if repeats > 1 else ""
        self.basis.setText(f"Counts of test {trial.words.bags}{mean}.")
        if result.settings.sensitivity:
            self.wanted.setValue(round(100 * result.settings.sensitivity))

        def show(stops: list[Counts]) -> None:
            if not stops:
                self.plot.say(trial.words.say("A cut-off needs test bags of both classes."))
                return
            self.stops = stops
            self.plot.canvas.stops = np.array([(1 - s.specificity, s.sensitivity) for s in stops])
            self.plot.draw(lambda theme: figures.roc_figure([chosen], theme))
            self._reach_wanted()
            self._enable()

        self.session.tasks.start(lambda: _stops(chosen), show, key=self)

    def _enable(self) -> None:
        self.test_button.setEnabled(bool(self.stops) and not self.session.is_running)
        self.train_button.setEnabled(bool(self.stops))

    def _reach_wanted(self) -> None:
        if self.stops:
            share = self.wanted.value() / 100
            enough = (at for at, stop in enumerate(self.stops) if stop.sensitivity >= share)
            self._show(next(enough, len(self.stops) - 1))

    def _picked(self, at: int) -> None:
        self._show(at)
        with QSignalBlocker(self.wanted):
            # Rounded down, so that the point gives what is wanted.
            self.wanted.setValue(int(round(100 * self.stops[at].sensitivity, 6)))

    def _show(self, at: int) -> None:
        sensitivity, specificity, *counts = self.stops[at]
        self.plot.canvas.place(at)
        for shown, share in zip(self.shares.values(), (sensitivity, specificity), strict=True):
            shown.setText(f"{share:.1%}")
        for (name, shown), count in zip(self.counts.items(), counts, strict=True):
            text = _bags(count)
            shown.setText(f"{text} {name.removesuffix('s') if text == '1' else name}")

    def _settings(self) -> Settings:
        share = self.wanted.value() / 100
        return replace(self.focus.result.settings, sensitivity=share, specificity=None)

    def _test(self) -> None:
        session, trial = self.session, self.focus.trial
        settings = replace(self._settings(), pool_sweep=False, sigma_sweep=False)

        def find() -> tuple[Dataset, Dataset | None]:
            dataset, test = session.dataset_from(trial.source), trial.test_source
            return dataset, session.dataset_from(test, dataset) if test else None

        def run(found: tuple[Dataset, Dataset | None]) -> None:
            dataset, test = found
            is_open = any(dataset is each for each in session.datasets)
            if not is_open or dataset.positive != trial.classes[1]:
                session.say(
                    f"To test this, open {trial.name} in the Data step as it was for this run, "
                    f"with {trial.classes[1]} as the positive class."
                )
            elif test is not None and test is not session.test:
                session.say(f"To test this, choose {test.name} as the test file in Experiment.")
            else:
                # The Experiment step keeps what the user chose there.
                chosen = session.settings, session.uses_test, session.problem
                session.set_settings(settings, test is not None, "")
                session.run()
                session.set_settings(*chosen)

        session.tasks.start(find, run, title="Finding the data", key=self.test_button)

    def _train(self) -> None:
        session, settings = self.session, self._settings()
        result, trial, chosen = self.focus
        if settings.sensitivity == result.settings.sensitivity:
            session.train(result, chosen)
            return

        def work() -> Model:
            dataset = session.dataset_from(trial.source)
            model = train_row(dataset, replace(result, settings=settings), chosen)
            # The run's figures were measured at another cut-off.
            return replace(model, estimate={}, estimated_by="")

        session.tasks.start(
            work,
            session.set_model,
            ended=session.model_changed.emit,
            title=f"Training {chosen.name}",
            key="train",
        )
        session.model_changed.emit()
        session.step_wanted.emit(Step.PREDICT)
