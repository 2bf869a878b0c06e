"""Using the window as a person does: through the buttons that can be seen."""

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QTabWidget

from mildm_gui.steps import Step
from scripts.driving import settle, wait_until


class User:
    """`actions` counts each click, and each dialog that is answered."""

    def __init__(self, window, answers):
        self.window, self.answers, self.actions = window, answers, 0
        self.space, self.session = window.workspace, window.workspace.session

    @property
    def front(self):
        """The dialog that is open, or else the window."""
        return QApplication.activeModalWidget() or self.window

    def settle(self):
        settle(self.window)

    def spellings(self, text):
        """Our text, and the same in the words of whatever data is in the window."""
        session, dialog = self.session, QApplication.activeModalWidget()
        trials = [trial for run in session.runs for trial in run.trials]
        holders = *session.datasets, *trials, session.model, getattr(dialog, "preview", None)
        return (text, *(holder.words.say(text) for holder in holders if hasattr(holder, "words")))

    def button(self, text):
        texts = set(self.spellings(text))
        found = [
            button
            for button in self.front.findChildren(QAbstractButton)
            if button.isVisible() and texts & {button.accessibleName(), button.text()}
        ]
        assert len(found) == 1, f"{len(found)} visible buttons say {text}"
        return found[0]

    def click(self, text, *answers, wait=True):
        button = self.button(text)
        assert button.isEnabled(), f"{text} is disabled"
        self.answers += answers
        self.actions += 1 + len(answers)
        button.click()
        if wait:
            self.settle()

    def menu(self, text, *answers):
        (action,) = (
            a for a in self.window.findChildren(QAction) if a.text().replace("&", "") == text
        )
        assert action.isEnabled()
        self.answers += answers
        action.trigger()
        self.settle()

    def go(self, step):
        self.click(f"Step {step + 1}: {step.name.title()}")

    def tab(self, name):
        (tabs,) = (t for t in self.front.findChildren(QTabWidget) if t.isVisible())
        names = self.spellings(name)
        (at,) = (i for i in range(tabs.count()) if tabs.tabText(i).startswith(names))
        bar = tabs.tabBar()
        QTest.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(at).center())
        self.actions += 1
        self.settle()
        return tabs.currentWidget()

    def pick(self, choice, text):
        at = choice.findText(text)
        assert at >= 0, f"{text} is not offered"
        choice.setCurrentIndex(at)
        choice.activated.emit(at)
        choice.textActivated.emit(text)
        self.settle()

    def open(self, *paths):
        self.window.open(paths)
        self.settle()

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        mouse = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        self.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *mouse))
        self.settle()

    def type(self, field, text):
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)
        self.settle()

    def load(self, *paths):
        """Open files without waiting for their plots."""
        before = self.session.files
        self.window.open(paths)
        wait_until(lambda: self.session.files is not before)

    def choose(self, *methods, repeats=1, folds=4):
        self.go(Step.EXPERIMENT)
        self.click("None", wait=False)
        if self.space.experiment.baselines.isHidden():
            self.click("Show baselines", wait=False)
        for name in methods:
            self.click(name, wait=False)
        self.space.experiment.scheme.repeats.setValue(repeats)
        self.space.experiment.scheme.folds.setValue(folds)

    def close(self, *answers):
        self.answers += answers
        self.window.close()
        self.settle()
        self.settle()

    def banner(self, kind):
        return " ".join(n.text() for n in self.window.banners.shown if n.kind == kind)


def shown(panel):
    """A table's text, as it is on the screen."""
    cells = panel.cells
    return [
        [cells.index(row, column).data().strip() for column in range(cells.columnCount())]
        for row in range(cells.rowCount())
    ]


def plotted(plot):
    return {series.name: series for series in plot.canvas.rendering.series}
