"""Which methods' curves the Results step draws."""

from collections.abc import Callable, Sequence

from matplotlib.figure import Figure
from PySide6.QtCore import QObject, Signal

from mildm_core.evaluation import MethodResult
from mildm_core.reporting import figures
from mildm_gui.widgets.plot import Plot
from mildm_gui.widgets.rendering import Marks

Curves = Callable[[Sequence[MethodResult], figures.Theme], Figure]


class ChosenCurves(QObject):
    """The ticked methods or, while none is, the best five. The first tick thus starts afresh."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.ticked: frozenset[str] = frozenset()
        self._listed: frozenset[str] = frozenset()
        """Those that were clicked away. They stay in the legend, to be clicked again."""

    def forget(self) -> None:
        self.ticked = self._listed = frozenset()

    def clear(self) -> None:
        self.forget()
        self.changed.emit()

    def tick(self, name: str) -> None:
        self.ticked ^= {name}
        self._listed -= {name}
        self.changed.emit()

    def shown(self, rows: Sequence[MethodResult], metric: str) -> list[MethodResult]:
        """Best first."""
        ticked = [row for row in rows if row.name in self.ticked]
        if ticked:
            return figures.leading_rows(ticked, len(ticked), metric)
        return figures.leading_rows(rows, metric=metric)

    def draw(
        self,
        plot: Plot,
        curves: Curves,
        rows: Sequence[MethodResult],
        metric: str,
        offered: int = 0,
    ) -> None:
        """Draw the chosen ones among `rows`. The legend also lists the best `offered`, to click."""
        shown = self.shown(rows, metric)
        names = frozenset(row.name for row in shown)

        def switch(name: str) -> None:
            if names != {name}:  # the last curve stays
                elsewhere = self.ticked - {row.name for row in rows}
                self.ticked, self._listed = names ^ {name} | elsewhere, self._listed | {name}
                self.changed.emit()

        ranked = [row.name for row in figures.leading_rows(rows, len(rows), metric)]
        listed = [name for name in ranked if name in {*names, *self._listed, *ranked[:offered]}]
        plot.draw(lambda theme: curves(shown, theme), marks=Marks(listed, names, switch))

    def draw_grid(self, plot: Plot, rows: Sequence[MethodResult], metric: str) -> None:
        """Draw the heat map, in which a click ticks a method."""
        marks = Marks([row.name for row in rows], self.ticked, self.tick)
        plot.draw(lambda theme: figures.grid_figure(rows, theme, metric), marks=marks)
