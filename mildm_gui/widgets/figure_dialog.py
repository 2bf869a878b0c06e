"""Saving a plot: its size and its title, with a preview, or the numbers behind it."""

from collections.abc import Callable, Sequence

from matplotlib.figure import Figure
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QDialog, QLineEdit, QRadioButton, QWidget

from mildm_core.reporting import figures
from mildm_core.reporting.figures.saving import on_paper
from mildm_gui.exports import export
from mildm_gui.session import Session
from mildm_gui.tasks import DRAWING
from mildm_gui.widgets.basics import button, column, label, row
from mildm_gui.widgets.rendering import render

_PREVIEW = 600, 400
_TYPING_MILLISECONDS = 250


class FigureDialog(QDialog):
    """`make` draws the plot as it will be on paper, and `title` is the one that it has."""

    def __init__(
        self, parent: QWidget, session: Session, make: Callable[[], Figure], title: str, stem: str
    ) -> None:
        super().__init__(parent)
        self.session, self._make, self._stem = session, make, stem
        self.setWindowTitle("Save the plot")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.sizes = {
            name: QRadioButton(f"{name.capitalize()} ({width} mm)")
            for name, width in figures.FIGURE_SIZES.items()
        }
        self.sizes["one column"].setChecked(True)
        self.title = QLineEdit(title, placeholderText="No title", maxLength=200)
        self.title.setAccessibleName("Title")
        self.preview = label("Drawing…", "muted")
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.preview.setFixedSize(*_PREVIEW)
        self._timer = QTimer(self, singleShot=True, interval=_TYPING_MILLISECONDS)
        self._timer.timeout.connect(self._draw)
        self.title.textEdited.connect(lambda: self._timer.start())
        for choice in self.sizes.values():
            choice.clicked.connect(self._draw)
        why = "A table of what is plotted, to draw it in another program."
        numbers = button("Save the numbers…", lambda: self._save([".csv"]), "link", why)
        self.save_button = save = button(
            "Save the figure…", lambda: self._save([".pdf", ".svg", ".png"]), "primary"
        )
        save.setDefault(True)
        names = label("Width", wrap=False), label("Title", wrap=False)
        for name in names:
            name.setMinimumWidth(names[0].sizeHint().width())
        self.setLayout(
            column(
                row(names[0], *self.sizes.values(), None, spacing=14),
                row(names[1], self.title, spacing=14),
                self.preview,
                row(numbers, None, button("Cancel", self.reject), save),
                margin=16,
            )
        )
        self.finished.connect(self._timer.stop)
        self.finished.connect(lambda: session.tasks.drop(self))
        self._draw()

    def _chosen(self) -> tuple[str, str]:
        size = next(name for name, choice in self.sizes.items() if choice.isChecked())
        return size, self.title.text()

    def _draw(self) -> None:
        make, (size, title), ratio = self._make, self._chosen(), self.devicePixelRatioF()

        def work() -> QImage:
            with on_paper(figure := make(), size, title):
                width, height = 100 * figure.get_size_inches()
                scale = min(_PREVIEW[0] / width, _PREVIEW[1] / height, 1.3)
                return render(figure, width * scale, height * scale, ratio, scale).image

        self.session.tasks.start(
            work, lambda image: self.preview.setPixmap(QPixmap(image)), key=self, lock=DRAWING
        )

    def _save(self, suffixes: Sequence[str]) -> None:
        make, (size, title) = self._make, self._chosen()
        if export(
            self,
            self.session,
            title="Save the plot",
            stem=self._stem,
            suffixes=suffixes,
            write=lambda path: figures.save_figure(make(), path, size=size, title=title),
            lock=DRAWING,
        ):
            self.accept()
