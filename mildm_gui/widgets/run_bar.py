"""The Run button, beside what it will do and how long that should take."""

from PySide6.QtWidgets import QWidget

from mildm_core.evaluation import estimate
from mildm_core.evaluation.cost import Estimate
from mildm_core.support.wording import counted
from mildm_gui.session import Session
from mildm_gui.widgets.basics import View, button, column, label, row
from mildm_gui.widgets.notices import Notice


class RunBar(View):
    def __init__(self, session: Session, *others: QWidget) -> None:
        super().__init__()
        self.session = session
        self.notice = Notice()
        self.forecast = label("", "muted")
        self.button = button("Run", session.run, "primary", "Test the chosen methods. (Ctrl+R)")
        self.button.setMinimumWidth(120)
        line = row(self.forecast, *others, self.button, spacing=10, grow=self.forecast)
        self.setLayout(column(self.notice, line))
        for signal in session.data_changed, session.settings_changed, session.runs_changed:
            signal.connect(self.invalidate)

    def refresh(self) -> None:
        session = self.session
        datasets, settings, test = session.datasets, session.settings, session.test_in_use
        is_possible = bool(datasets) and not session.problem
        self.button.setText("Running…" if session.is_running else "Run")
        self.button.setEnabled(is_possible and not session.is_running)
        self.notice.say(session.problem, "warning")
        session.tasks.drop(self)

        def show(forecast: Estimate) -> None:
            names = [job.name for job in settings.jobs()]
            what = " and ".join(names) if len(names) < 3 else counted(len(names), "method")
            where = f" on {len(datasets)} files" if len(datasets) > 1 else ""
            ready = f"Ready to test {what}{where}. " if not forecast.refusals else ""
            self.forecast.setText(f"{ready}{forecast}")
            self.button.setEnabled(forecast.can_run and not session.is_running)
            self.notice.say(" ".join(forecast.refusals[:2]), "warning")

        if is_possible:
            session.tasks.start(lambda: estimate(datasets, settings, test), show, key=self)
        else:
            self.forecast.setText("" if datasets else "Open a file in the Data step first.")
