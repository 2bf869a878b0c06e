"""The Data step's plots of any feature, or any two, by class."""

from collections.abc import Callable

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QCompleter, QListView

from mildm_core.data.dataset import Dataset
from mildm_core.reporting import figures
from mildm_gui.session import Session
from mildm_gui.widgets.basics import Choice, View, column, label, row
from mildm_gui.widgets.plot import Plot

_SEARCHED_FROM = 20


class _FeatureChoice(Choice):
    """Of many features, one is found by typing a part of its name."""

    def __init__(self, name: str) -> None:
        super().__init__(name, width=18)
        self.names = QStringListModel(self)
        self.setModel(self.names)
        self.setView(QListView(uniformItemSizes=True))
        self.setInsertPolicy(self.InsertPolicy.NoInsert)

    def list_names(self, names: list[str], default: int) -> None:
        before = self.chosen
        self.names.setStringList(names)
        self.setCurrentIndex(names.index(before) if before in names else default)
        self.setEditable(len(names) >= _SEARCHED_FROM)
        if completer := self.completer():
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
            completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)

    @property
    def chosen(self) -> str:
        return self.itemText(self.currentIndex())


class DataFeatures(View):
    def __init__(self, session: Session, dataset: Callable[[], Dataset]) -> None:
        super().__init__()
        self._dataset = dataset
        self.across, self.up = _FeatureChoice("Feature across"), _FeatureChoice("Feature up")
        self.across.activated.connect(lambda: self._draw(yielding=self.up))
        self.up.activated.connect(lambda: self._draw(yielding=self.across))
        self.single = Plot(session, "A feature by class", (400, 260))
        self.pair = Plot(session, "Two features by class", (400, 260))
        self.against = label("against", "muted", wrap=False)
        top = row(label("Feature", "muted", wrap=False), self.across, self.against, self.up, None)
        plots = row(self.single, self.pair, spacing=20)
        self.setLayout(column(top, plots, margin=10, spacing=4, grow=plots))

    def refresh(self) -> None:
        names = [feature.name for feature in self._dataset().features]
        self.across.list_names(names, 0)
        self.up.list_names(names, min(1, len(names) - 1))
        for part in self.against, self.up, self.pair:
            part.setVisible(len(names) > 1)
        self._draw(yielding=self.up)

    def _draw(self, yielding: Choice) -> None:
        """If both choices are the same feature, `yielding` takes another."""
        if self.up.chosen == self.across.chosen and self.up.count() > 1:
            yielding.setCurrentIndex(int(yielding.currentIndex() == 0))
        dataset, x, y = self._dataset(), self.across.chosen, self.up.chosen
        self.single.draw(lambda theme: figures.feature_by_class_figure(dataset, x, theme))
        self.pair.draw(lambda theme: figures.pair_by_class_figure(dataset, x, y, theme))
