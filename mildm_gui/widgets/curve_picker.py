"""A plot with a point that the user moves along a curve, by mouse or arrow keys."""

import numpy as np
from matplotlib.figure import Figure
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPen

from mildm_core.reporting.figures import Theme
from mildm_gui import theme
from mildm_gui.session import Session
from mildm_gui.widgets.plot import Canvas, Plot
from mildm_gui.widgets.rendering import Maker

_WAYS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Down: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: 1}
_MOST_KEY_PRESSES = 100
"""From one end of the curve to the other."""


class PickingCanvas(Canvas):
    """The point is painted over the picture, so moving it never waits for a new one.

    Attributes
    ----------
    stops : the places that the point can take, in the plot's units and in order along the curve.
    at : the position of the point among them.
    """

    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.stops, self.at = np.empty((0, 2)), 0
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def pixels(self) -> np.ndarray:
        """Where the stops are in the widget. Empty until the curve is drawn."""
        if not (self.rendering and self.rendering.panels):
            return np.empty((0, 2))
        return self.rendering.panels[0].to_pixels(self.stops)

    def place(self, at: int) -> None:
        """Move the point, without `picked`."""
        self.at = at
        self.update()

    def event(self, event: QEvent) -> bool:
        is_arrow = isinstance(event, QKeyEvent) and event.key() in _WAYS
        if is_arrow and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()  # in other plots, the arrows move the view
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _WAYS and len(self.stops):
            step = _WAYS[Qt.Key(event.key())] * (1 + len(self.stops) // _MOST_KEY_PRESSES)
            self.picked.emit(min(max(self.at + step, 0), len(self.stops) - 1))
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton and len(pixels := self.pixels()):
            across, down = (pixels - (event.position().x(), event.position().y())).T
            self.picked.emit(int(np.hypot(across, down).argmin()))

    def paintEvent(self, event: QEvent) -> None:
        super().paintEvent(event)
        if not (self.rendering and len(pixels := self.pixels())):
            return
        x, y = pixels[self.at]
        if self.rendering.panel_at(x, y) is None:
            return
        left, bottom = self.rendering.panels[0].box[0]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.colour("muted"), 1, Qt.PenStyle.DotLine))
            painter.drawPolyline([QPointF(left, y), QPointF(x, y), QPointF(x, bottom)])
            painter.setPen(QPen(theme.colour("card"), 2))
            painter.setBrush(theme.colour("text"))
            painter.drawEllipse(QPointF(x, y), 8, 8)


class CurvePicker(Plot):
    canvas: PickingCanvas

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(session, name, canvas=PickingCanvas())
        self.hint.setText("Drag the point, or use the arrow keys")

    def for_paper(self) -> Maker:
        make = super().for_paper()
        x, y = self.canvas.stops[self.canvas.at]

        def with_point(colours: Theme) -> Figure:
            figure = make(colours)
            figure.axes[0].scatter(x, y, s=70, color=colours.text, zorder=3)
            return figure

        return with_point
