"""One bag's instances as a ranked table, and as a drawing where there can be one."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtWidgets import QButtonGroup, QFrame, QStackedWidget

from mildm_core.data.dataset import Dataset
from mildm_core.model import Explanation, Model
from mildm_core.reporting import figures
from mildm_core.reporting.tables import ReportTable
from mildm_gui import listings
from mildm_gui.session import Session
from mildm_gui.widgets.basics import button, column, framed, row
from mildm_gui.widgets.plot import Plot
from mildm_gui.widgets.table import TablePanel


class Explained(NamedTuple):
    model: Model
    dataset: Dataset
    explanation: Explanation
    position: int
    remark: str = ""

    @classmethod
    def alone(cls, model: Model, dataset: Dataset, position: int, remark: str = "") -> Explained:
        """Explain just this bag."""
        bag = dataset.subset([position])
        return cls(model, bag, model.explain(bag, force=True), 0, remark)


class ExplainedBag(QFrame):
    """Molecules and pictures start as drawings. After that, the user's choice of view stays."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.instances = TablePanel(session, "Ranked instances", headed=True)
        self.drawing = Plot(session, "Heat map", (400, 280))
        self.views = QStackedWidget()
        self.switches = QButtonGroup(self)
        for name, view in ("Table", self.instances), ("Heat map", self.drawing):
            switch = button(name, lambda: None)
            switch.setCheckable(True)
            self.switches.addButton(switch, self.views.addWidget(view))
        self.switches.idClicked.connect(self.views.setCurrentIndex)
        self.switch_row = framed(row(*self.switches.buttons(), None))
        self.setLayout(column(self.switch_row, self.views, spacing=4, grow=self.views))
        self.clear()

    def clear(self) -> None:
        self.say("")
        self.switch_row.hide()
        self.switches.button(0).click()

    def say(self, message: str) -> None:
        self._awaited: object = None
        self.session.tasks.drop(self)
        self.instances.say(message)
        self.drawing.say(message)

    def load(self, explain: Callable[[], Explained], title: str) -> None:
        def work() -> tuple[Explained, ReportTable]:
            found = explain()
            return found, listings.explained_table(*found)

        def ended() -> None:
            if task.cancelled and self._awaited is task:
                self.say("Cancelled.")

        self.say(f"{title}…")
        self._awaited = task = self.session.tasks.start(
            work,
            lambda answer: self._show(*answer),
            lambda error: self.say(str(error)),
            ended=ended,
            title=title,
            key=self,
        )

    def _show(self, found: Explained, table: ReportTable) -> None:
        self.instances.load(lambda: table)
        explanation = found.explanation
        if not (explanation.items or explanation.positions):
            return
        if self.switch_row.isHidden():
            name = "Drawing" if explanation.items else "Heat map"
            self.switches.button(1).setText(name)
            self.drawing.rename(name)
            self.switches.button(1 if explanation.items else 0).click()
            self.switch_row.show()
        draw = figures.item_figure if explanation.items else figures.heat_map_figure
        self.drawing.draw(lambda theme: draw(explanation, found.position, theme))
