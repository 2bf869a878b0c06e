"""A plot with hover values and zoom. It is drawn on a worker, and can be copied or saved."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QKeySequence, QMouseEvent, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import QApplication, QFrame, QToolTip, QWidget

from mildm_core.data.projection import Picture
from mildm_core.reporting import figures
from mildm_gui import glossary, theme
from mildm_gui.session import Session
from mildm_gui.tasks import DRAWING
from mildm_gui.widgets.basics import button, column, explained, help_button, label, overlay, row
from mildm_gui.widgets.figure_dialog import FigureDialog
from mildm_gui.widgets.rendering import Maker, Marks, Rendering, render, zoomed

_SETTLE_MILLISECONDS = 60
_LEAST_DRAG = 8
_ZOOM_STEP = 0.7
_SMALLEST_SCALE = 0.7
_COPIED_SIZE = 700, 400, 2
"""Width, height and sharpness."""


class Canvas(QWidget):
    """Shows the latest rendering, and turns the mouse into hover text and zoom."""

    outdated = Signal()
    clicked = Signal(str)

    def __init__(self) -> None:
        super().__init__(mouseTracking=True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(160, 60)
        self.rendering: Rendering | None = None
        self.zoom: dict[int, np.ndarray] = {}
        self._marked: QPointF | None = None
        self._drag: QRectF | None = None

    def sizeHint(self) -> QSize:
        return QSize(400, 240)

    def event(self, event: QEvent) -> bool:
        kinds = QEvent.Type
        if event.type() in (
            kinds.Resize,
            kinds.Show,
            kinds.StyleChange,
            kinds.DevicePixelRatioChange,
        ):
            self.outdated.emit()
        elif event.type() == kinds.Leave:
            self._marked = None
            self.update()
        return super().event(event)

    def paintEvent(self, _event: QEvent) -> None:
        with QPainter(self) as painter:
            if self.rendering:
                painter.drawImage(0, 0, self.rendering.image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.colour("text"), 1.5))
            if self._marked:
                painter.drawEllipse(self._marked, 6, 6)
            painter.setPen(QPen(theme.colour("link"), 1))
            if self._drag:
                painter.drawRect(self._drag)
            elif self.hasFocus():
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._drag = QRectF(event.position(), event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = event.position()
        if self._drag is not None:
            self._drag.setBottomRight(place)
        elif self.rendering:
            is_target = self.rendering.target_at(place) is not None
            shapes = Qt.CursorShape
            self.setCursor(shapes.PointingHandCursor if is_target else shapes.ArrowCursor)
            found = None if is_target else self.rendering.nearest(place.x(), place.y())
            self._marked = QPointF(*found[0]) if found else None
            words = glossary.tooltip(found[1], wrap=False) if found else ""
            QToolTip.showText(event.globalPosition().toPoint(), words, self)
        self.update()

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        self.update()
        if drag is None or not self.rendering:
            return
        if max(abs(drag.width()), abs(drag.height())) <= _LEAST_DRAG:
            if name := self.rendering.target_at(drag.topLeft()):
                self.clicked.emit(name)
        elif min(abs(drag.width()), abs(drag.height())) > _LEAST_DRAG:
            box = drag.normalized()
            panel = self.rendering.panel_at(box.center().x(), box.center().y())
            self._zoom_to(panel, np.array([[box.left(), box.bottom()], [box.right(), box.top()]]))

    def mouseDoubleClickEvent(self, _event: QMouseEvent) -> None:
        self.reset_zoom()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not (self.rendering and event.modifiers() & Qt.KeyboardModifier.ControlModifier):
            event.ignore()
            return
        place = event.position().x(), event.position().y()
        panel = self.rendering.panel_at(*place)
        if panel is not None:
            factor = _ZOOM_STEP ** np.sign(event.angleDelta().y())
            self._zoom_to(panel, (self.rendering.panels[panel].box - place) * factor + place)

    def zoom_by(self, factor: float, across: float = 0, down: float = 0) -> None:
        """Scale every panel about its middle, and move it by shares of its size."""
        if not self.rendering:
            return
        for number, panel in self.rendering.panels.items():
            middle, size = panel.box.mean(axis=0), abs(panel.box[1] - panel.box[0])
            self._zoom_to(number, (panel.box - middle) * factor + middle + size * (across, down))

    def reset_zoom(self) -> None:
        self.zoom = {}
        self.outdated.emit()

    def _zoom_to(self, panel: int | None, pixels: np.ndarray) -> None:
        if self.rendering and panel is not None:
            self.zoom = self.zoom | {panel: self.rendering.panels[panel].to_data(pixels)}
            self._marked = None
            self.outdated.emit()


class Plot(QFrame):
    """Its name is a glossary term, which the help button explains.

    In fewer pixels than `roomy`, the lettering shrinks so that nothing overlaps.
    """

    def __init__(
        self,
        session: Session,
        name: str,
        roomy: tuple[int, int] = (400, 300),
        canvas: Canvas | None = None,
    ) -> None:
        super().__init__()
        self.session, self.name, self._roomy = session, name, roomy
        self._make: Maker | None = None
        self._pictures: Sequence[Picture] = ()
        self._marks: Marks | None = None
        self._drawn: object = None
        self.canvas = canvas or Canvas()
        self.canvas.clicked.connect(lambda name: self._marks and self._marks.click(name))
        self.message = overlay(self.canvas)
        self._timer = QTimer(self, singleShot=True, interval=_SETTLE_MILLISECONDS)
        self._timer.timeout.connect(self._render)
        self.canvas.outdated.connect(self._timer.start)
        self.help = help_button(name)
        self.hint = label("Drag to zoom", "muted", wrap=False)
        self.reset = button("Reset zoom", self.canvas.reset_zoom, "link")
        self.links = button("Copy", self.copy, "link"), button("Save…", self.save, "link")
        footer = row(self.help, self.hint, self.reset, None, *self.links, spacing=6)
        self.setLayout(column(self.canvas, footer, spacing=2, grow=self.canvas))
        self._add_actions()
        self.rename(name)
        self.say("")

    def _add_actions(self) -> None:
        canvas = self.canvas
        canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for text, keys, act in (
            ("Copy plot", "Ctrl+C", self.copy),
            ("Save plot…", "", self.save),
            ("Zoom in", "+", lambda: canvas.zoom_by(_ZOOM_STEP)),
            ("Zoom out", "-", lambda: canvas.zoom_by(1 / _ZOOM_STEP)),
            ("Reset zoom", "0", canvas.reset_zoom),
            ("Move left", "Left", lambda: canvas.zoom_by(1, across=-0.2)),
            ("Move right", "Right", lambda: canvas.zoom_by(1, across=0.2)),
            ("Move up", "Up", lambda: canvas.zoom_by(1, down=-0.2)),
            ("Move down", "Down", lambda: canvas.zoom_by(1, down=0.2)),
        ):
            action = QAction(text, self, shortcut=QKeySequence(keys))
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            action.triggered.connect(lambda _=False, act=act: self._make and act())
            canvas.addAction(action)

    def rename(self, name: str) -> None:
        self.name = name
        explained(self.help, glossary.meaning(name)).setAccessibleName(f"About this plot: {name}")
        self.canvas.setAccessibleName(f"Plot: {name}")
        for link in self.links:
            link.setAccessibleName(f"{link.text()} {name}")

    def say(self, message: str) -> None:
        """Show a message in the place of a plot."""
        self.session.tasks.drop(self)
        self._make = None
        self._show(None)
        self.message.setText(message)

    def draw(
        self, make: Maker, pictures: Sequence[Picture] = (), marks: Marks | None = None
    ) -> None:
        """`make` is called on a worker, whenever the size, zoom or theme has changed."""
        self._make, self._pictures, self.canvas.zoom = make, pictures, {}
        self._marks = marks
        self.session.tasks.drop(self)
        self._drawn = None
        if not self.canvas.rendering:
            self.message.setText("Drawing…")
        self._timer.start()

    def is_due(self) -> bool:
        return self._timer.isActive()

    def _render(self) -> None:
        make, pictures, zoom, canvas = self._make, self._pictures, self.canvas.zoom, self.canvas
        size = canvas.width(), canvas.height(), canvas.devicePixelRatioF()
        state = size, theme.is_dark(), {number: box.tolist() for number, box in zoom.items()}
        if make and canvas.isVisible() and state != self._drawn:
            self._drawn, marks = state, self._marks
            share_of_roomy = min(np.divide(size[:2], self._roomy))
            scale = float(np.clip(share_of_roomy, _SMALLEST_SCALE, 1))
            colours = figures.DARK if theme.is_dark() else figures.LIGHT
            colours = replace(colours, background=theme.colour("card").name())
            self.session.tasks.start(
                lambda: render(zoomed(make, colours, zoom), *size, scale, pictures, marks),
                done=self._show,
                failed=lambda error: self.say(str(error)),
                key=self,
                lock=DRAWING,
            )

    def _show(self, rendering: Rendering | None) -> None:
        self.canvas.rendering = rendering
        self.canvas.update()
        self.message.setText("")
        has_data = bool(rendering and rendering.panels)
        self.reset.setVisible(has_data and bool(self.canvas.zoom))
        self.hint.setVisible(has_data and not self.canvas.zoom)
        for link in self.links:
            link.setEnabled(
                has_data or bool(rendering and rendering.title)
            )  # drawings have no axes

    def for_paper(self) -> Maker:
        """What is copied or saved."""
        assert self._make
        return self._make

    def copy(self) -> None:
        """Copies and files are always light, as they will be on paper."""
        make, zoom = self.for_paper(), self.canvas.zoom

        def done(rendering: Rendering) -> None:
            QApplication.clipboard().setImage(rendering.image)
            self.session.say("The plot is on the clipboard.", "success")

        self.session.tasks.start(
            lambda: render(zoomed(make, figures.LIGHT, zoom), *_COPIED_SIZE), done, lock=DRAWING
        )

    def save(self) -> None:
        if rendering := self.canvas.rendering:
            make = partial(zoomed, self.for_paper(), figures.LIGHT, self.canvas.zoom)
            FigureDialog(self, self.session, make, rendering.title, self.name).open()
