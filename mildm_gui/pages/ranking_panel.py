"""Ranked features as a table, beside a plot of them all, of one or of two."""

from PySide6.QtWidgets import QFrame

from mildm_core.model import FeatureRanking
from mildm_core.reporting import figures
from mildm_gui import listings
from mildm_gui.session import Session
from mildm_gui.widgets.basics import Choice, column, framed, row, side_by_side
from mildm_gui.widgets.plot import Plot
from mildm_gui.widgets.table import TablePanel

_BARS, _ONE, _PAIR = "Ranked features", "One feature", "Two features"
_MOST_OFFERED = 300
"""In a drop-down. Any other feature can be chosen in the table."""


class RankingPanel(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.ranking: FeatureRanking | None = None
        self.table = TablePanel(session, "Features")
        self.table.chosen.connect(self._look_at)
        self.kind = Choice("Plot of the features", (_BARS, _ONE, _PAIR), 11)
        self.across, self.up = Choice("Feature across", width=12), Choice("Feature up", width=12)
        for choice in self.kind, self.across, self.up:
            choice.activated.connect(self._draw)
        self.plot = Plot(session, _BARS, roomy=(480, 320))
        top = row(self.kind, self.across, self.up, None)
        right = framed(column(top, self.plot, spacing=6, grow=self.plot))
        self.setLayout(column(side_by_side(self.table, right, 0.48)))
        self.show_ranking(None)

    def show_ranking(self, ranking: FeatureRanking | None) -> None:
        self.ranking = ranking
        self.table.say("")
        self.plot.say("")
        for choice in self.kind, self.across, self.up:
            choice.setVisible(ranking is not None)
        if ranking is None:
            return
        caption = "What the model relied on, which proves no cause."
        self.table.load(lambda: listings.listing_table(ranking, "Features", caption))
        names = list(ranking["feature"][:_MOST_OFFERED])
        self.kind.offer((_BARS, _ONE, _PAIR) if len(names) > 1 else (_BARS, _ONE))
        self.across.offer(names, 0)
        self.up.offer(names, min(1, len(names) - 1))
        self._draw()

    def _look_at(self, position: int) -> None:
        assert self.ranking
        name = self.ranking["feature"][position]
        if self.across.findText(name) < 0:
            self.across.addItem(name)
        self.across.setCurrentText(name)
        if self.kind.currentText() == _BARS:
            self.kind.setCurrentText(_ONE)
        self._draw()

    def _draw(self) -> None:
        ranking, kind = self.ranking, self.kind.currentText()
        assert ranking
        if self.up.currentText() == self.across.currentText() and self.up.count() > 1:
            self.up.setCurrentIndex(int(self.up.currentIndex() == 0))  # the best of the others
        x, y = self.across.currentText(), self.up.currentText()
        self.across.setVisible(kind != _BARS)
        self.up.setVisible(kind == _PAIR)
        self.plot.rename(kind)
        if kind == _BARS:
            self.plot.draw(lambda theme: figures.features_figure(ranking, theme))
        elif kind == _ONE:
            self.plot.draw(lambda theme: figures.feature_figure(ranking, x, theme))
        else:
            self.plot.draw(lambda theme: figures.feature_pair_figure(ranking, x, y, theme))
