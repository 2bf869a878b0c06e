"""Starting, and what people expect of any desktop program."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QFileDialog, QLabel, QToolButton, QToolTip, QWidget

from mildm_gui import app, dialogs, system, theme
from mildm_gui.steps import Step
from mildm_gui.window import Window
from scripts.driving import settle
from tests.gui.user import plotted, shown

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="the check is of Linux systems")


def python(program, **variables):
    return subprocess.run(
        [sys.executable, "-c", program],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        cwd=Path(__file__).parents[2],
        timeout=60,
    )


def test_the_welcome_screen_needs_no_heavy_library():
    done = python(
        "import sys; from mildm_gui import app, faults, window\n"
        "app.application(); w = window.Window(); w.show(); w.grab()\n"
        "print(w.welcome.isVisible(), {'numpy', 'scipy', 'sklearn', 'matplotlib'} & {*sys.modules})"
    )
    assert done.stdout.strip() == "True set()", done.stderr


@linux_only
def test_missing_libraries_or_display_give_a_message(monkeypatch, capsys):
    for name in "QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(system, "_loads", lambda name: not re.search("EGL|cursor", name))
    assert app.main([]) == 2
    assert "sudo apt install libegl1 libxcb-cursor0\n" in capsys.readouterr().err
    monkeypatch.setattr(system, "_loads", lambda name: True)
    assert app.main([]) == 2 and "no display" in capsys.readouterr().err


def test_a_platform_that_cannot_start_gives_a_message_not_an_abort():
    done = python("from mildm_gui.app import main; main([])", QT_QPA_PLATFORM="absent")
    assert done.returncode == 2 and "cannot open its window" in done.stderr


def test_every_control_has_a_name_and_every_help_button_an_answer(ran):
    for widget in ran.window.findChildren(QWidget):
        is_part = widget.objectName().startswith("qt_") or widget.window() is not ran.window
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not is_part:
            assert widget.accessibleName() or QAbstractButton.text(widget), widget
        if isinstance(widget, QToolButton) and widget.text() == "?":
            assert widget.accessibleDescription(), widget.accessibleName()
    cells = ran.space.results.overview.table.cells
    tip = cells.headerData(2, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole)
    assert "area under the ROC curve" in tip
    ran.window.show_help()
    help_window = ran.window._help
    help_window.search.setText("recall")
    assert help_window.text.toPlainText().startswith("Recall")


def test_users_text_stays_text(user, files):
    name = "<b>$x^$ &a <img src=no> and then some more"
    path = files / "<i>odd.csv"
    path.write_text((files / "molecules.csv").read_text().replace("mol001", name))
    user.open(path)
    browser = user.tab("Bags")
    assert shown(browser.bags)[0][0] == name
    tip = browser.bags.cells.index(0, 0).data(Qt.ItemDataRole.ToolTipRole)
    assert QTextDocumentFragment.fromHtml(tip).toPlainText() == name
    labels = user.window.findChildren(QLabel)
    assert any(name in label.text() for label in labels)
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}


def test_hover_and_zoom(ran, qtbot):
    plot = ran.space.results.overview.pool_sizes
    series = plotted(plot)["aMILLDM + ib1"]
    _, words = plot.canvas.rendering.nearest(*series.pixels[20])
    assert f"pool: {series.values[20, 0]:.0f}" in words and f"{series.values[20, 1]:.3f}" in words
    QTest.mouseMove(ran.window.windowHandle(), QPoint(5, 5))
    place = plot.canvas.mapTo(ran.window, QPoint(*series.pixels[20].round().astype(int).tolist()))
    QTest.mouseMove(ran.window.windowHandle(), place)
    assert "Instances in the pool" in QToolTip.text()
    whole = plot.canvas.rendering.panels[0]
    corners = np.array([[150, 160], [250, 60]])
    qtbot.mousePress(plot.canvas, Qt.MouseButton.LeftButton, pos=QPoint(*corners[0].tolist()))
    qtbot.mouseMove(plot.canvas, QPoint(*corners[1].tolist()))
    qtbot.mouseRelease(plot.canvas, Qt.MouseButton.LeftButton, pos=QPoint(*corners[1].tolist()))
    ran.settle()
    zoomed = plot.canvas.rendering.panels[0]
    assert zoomed.to_data(zoomed.box) == pytest.approx(whole.to_data(corners))
    ran.click("Reset zoom")
    assert plot.canvas.rendering.panels[0].box == pytest.approx(whole.box)


def test_plots_follow_the_theme_and_the_window_remembers(ran, new_user):
    roc = ran.space.results.overview.roc
    assert roc.canvas.rendering.image.pixelColor(0, 0).lightness() > 200
    theme.apply("dark")
    ran.settle()
    assert roc.canvas.rendering.image.pixelColor(0, 0).lightness() < 60
    ran.window.resize(1000, 610)
    ran.close("Don't save")
    theme.apply()
    assert theme.is_dark()
    again = Window()
    assert again.height() == 610
    again.close()
    again.deleteLater()
    theme.apply("light")


def test_a_file_can_be_chosen_before_the_libraries_have_loaded(user, files):
    early = Window()
    user.answers.append([files / "digits.arff"])
    early.choose_files()
    assert early.workspace is None and not user.answers
    settle(early)
    assert early.workspace.session.datasets[0].name == "digits" and not early.banners.shown
    early.tasks.shut_down()
    early.deleteLater()


def test_shortcuts(ran, qtbot):
    ran.window.activateWindow()
    qtbot.waitUntil(ran.window.isActiveWindow)
    qtbot.keyClick(ran.window, "2", Qt.KeyboardModifier.ControlModifier)
    assert ran.window.step == Step.EXPERIMENT
    qtbot.keyClick(ran.window, "r", Qt.KeyboardModifier.ControlModifier)
    ran.settle()
    assert ran.window.step == Step.RESULTS and len(ran.session.runs) == 2


def test_a_name_without_a_suffix_gets_that_of_the_format(qapp, tmp_path, monkeypatch):
    def type_a_name(dialog):
        dialog.selectNameFilter(dialog.nameFilters()[1])
        dialog.filterSelected.emit(dialog.nameFilters()[1])
        dialog.selectFile(str(tmp_path / "mine"))
        return 1

    monkeypatch.setattr(QFileDialog, "exec", type_a_name)
    assert dialogs.file_to_save(None, "Save", "a/b", [".csv", ".xlsx"]) == tmp_path / "mine.xlsx"
