"""Impatience, failures, full disks and crashes."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path
from threading import Event

import pytest

from mildm_core.evaluation import experiment
from mildm_core.learners.milr import MILR
from mildm_core.model import load_model, load_project
from mildm_core.progress import checkpoint
from mildm_gui import preferences
from mildm_gui.faults import FaultHandler
from mildm_gui.steps import Step
from scripts.driving import wait_until
from tests.gui.user import shown


@pytest.fixture
def running(user, files, monkeypatch):
    """A user whose run has finished MILMR, and is in a MILR that goes on until it is let go."""
    user.let_go, fit = Event(), MILR.fit

    def slow_fit(self, *arguments):
        while not user.let_go.wait(0.01):
            checkpoint()
        return fit(self, *arguments)

    monkeypatch.setattr(MILR, "fit", slow_fit)
    user.load(files / "molecules.arff")
    user.choose("MILMR", "MILR")
    user.click("Run", wait=False)
    wait_until(lambda: user.space.results.overview.table.table.rows)
    wait_until(user.window.activity.isVisible)
    return user


def test_results_appear_as_they_finish_and_cancel_keeps_them(running):
    results = running.space.results
    assert results.verdict.text().startswith("So far")
    wait_until(lambda: len(running.window.tasks.shown()) == 1)
    running.click("Cancel")
    assert [line[0] for line in shown(results.overview.table)] == ["MILMR + ib1", "Majority class"]
    assert "stopped early" in results.notice.text() and not running.window.activity.isVisible()


def test_cancelling_before_anything_has_finished_returns_to_the_earlier_run(running):
    wait_until(lambda: len(running.window.tasks.shown()) == 1)
    running.click("Cancel")
    running.choose("MILR")
    running.click("Run", wait=False)
    wait_until(running.window.activity.isVisible)
    running.click("Cancel")
    assert "cancelled" in running.banner("info") and len(running.session.runs) == 1
    assert "MILMR" in running.space.results.verdict.text()


def test_run_pressed_twice_runs_once(running):
    running.window.go(Step.EXPERIMENT)
    assert not running.button("Running…").isEnabled()
    running.session.run()
    running.let_go.set()
    running.settle()
    assert [len(run.rows) for run in running.session.runs] == [2]


def test_a_file_opened_during_a_run_does_not_disturb_it(running, files):
    running.window.open([files / "digits.arff"])
    wait_until(lambda: running.session.datasets[0].name == "digits")
    running.let_go.set()
    running.settle()
    (run,) = running.session.runs
    assert run.finished and [row.trial.name for row in run.rows] == ["molecules"] * 2


def test_closing_during_a_run_asks_and_saves_what_has_finished(running, tmp_path, home):
    running.answers.append("")
    running.window.close()
    assert running.window.isVisible() and running.session.is_running
    running.close("Save", [tmp_path / "work.mildmproj"])
    assert not running.window.isVisible()
    assert [row.method for row in load_project(tmp_path / "work.mildmproj").results[0].rows] == [
        "MILMR"
    ]
    assert not list((home / "recovery").iterdir())


def test_closing_asks_about_a_trained_model_until_it_is_saved(ran, tmp_path):
    ran.click("Label new bags")
    ran.close("")
    ran.close("Save", [])
    assert ran.window.isVisible()
    ran.close("Save", [tmp_path / "kept.mildm"], "")  # then Cancel, when asked about the results
    assert ran.window.isVisible()
    assert load_model(tmp_path / "kept.mildm").name == ran.session.model.name
    assert preferences.recent_files()[0] == tmp_path / "kept.mildm"
    ran.close("Don't save")
    assert not ran.window.isVisible()


def test_a_new_project_during_a_run_gets_none_of_its_results(running):
    running.menu("New project", "Don't save")
    assert not running.session.runs and running.window.welcome.isVisible()


def test_one_failure_is_shown_while_the_others_finish(user, files, monkeypatch):
    monkeypatch.setattr(MILR, "fit", lambda *_: 1 / 0)
    user.load(files / "molecules.arff")
    user.choose("MILMR", "MILR")
    user.click("Run")
    assert "MILR failed" in user.space.results.notice.text()
    assert len(shown(user.space.results.overview.table)) == 2
    user.choose("MILR")
    user.click("Run")
    assert user.space.results.empty_title.text() == "No method finished"


def test_data_that_cannot_be_learned_from_is_refused_in_words(user, files):
    user.open(files / "new_molecules.csv")
    assert "no labels" in user.space.data.notice.text()
    bar = user.space.data.run_bar
    assert "no labelled bags" in bar.notice.text() and "Ready" not in bar.forecast.text()
    assert not bar.button.isEnabled()
    user.menu("Run the experiment")
    assert "no labelled bags" in user.banner("error") and not user.session.runs


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS], ids=["full", "read-only"])
def test_a_disk_that_refuses_loses_nothing(ran, tmp_path, monkeypatch, code):
    """Permissions do not bind root, so the system's refusals are put in by hand."""
    path, opening = tmp_path / "work.mildmproj", Path.open

    def refuse(*_):
        raise OSError(code, os.strerror(code))

    ran.menu("Save project", [path])
    saved = path.read_bytes()
    if code == errno.ENOSPC:
        monkeypatch.setattr(os, "fsync", refuse)
    else:
        monkeypatch.setattr(
            Path,
            "open",
            lambda p, mode="r", *a, **k: (opening if "r" in mode else refuse)(p, mode, *a, **k),
        )
    ran.session.run()
    ran.settle()
    assert "not protected from a crash" in ran.banner("warning")
    ran.click("Export report…", [tmp_path / "report.html"])
    assert os.strerror(code) in ran.banner("error") and not (tmp_path / "report.html").exists()
    ran.close("Save")
    assert ran.window.isVisible() and ran.window.isWindowModified()
    assert path.read_bytes() == saved and len(ran.session.runs) == 2


def test_a_project_with_odd_paths_reopens_after_its_data_moved_changed_and_went(
    new_user, files, tmp_path
):
    folder = tmp_path / "мои данные 分子"
    folder.mkdir()
    shutil.copy(files / "molecules.csv", folder / "μόρια & co.csv")
    first = new_user()
    first.load(folder / "μόρια & co.csv")
    first.choose("aMILLDM", folds=3)
    first.click("Run")
    table = shown(first.space.results.overview.table)
    first.close("Save", [folder / "έργο 1.5"])
    folder = folder.rename(tmp_path / "другая папка")
    data, project, user = folder / "μόρια & co.csv", folder / "έργο 1.5.mildmproj", new_user()
    user.open(project)
    assert "has moved" in user.banner("warning") and not user.window.isWindowModified()
    assert user.session.settings.folds == 3 and shown(user.tab("Bags").instances)
    data.write_text(data.read_text().replace("12.32", "99"))
    user.open(project)
    assert "has changed" in user.banner("warning")
    assert "has changed" in user.tab("Bags").instances.message.text()
    data.unlink()
    user.open(project)
    assert "no longer" in user.banner("warning")
    assert shown(user.space.results.overview.table) == table


_KILLED = """
import os, signal, sys
from pathlib import Path
from mildm_gui.app import application
from mildm_gui.window import Window
from scripts.driving import settle
application()
window = Window()
window.open([Path(sys.argv[1])])
settle(window)
from mildm_core.evaluation import Settings
window.workspace.session.set_settings(Settings("MILMR", repeats=1), False, "")
window.workspace.session.run()
settle(window)
os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
"""


def test_results_survive_a_killed_process_and_go_to_one_window_only(new_user, files):
    command = [sys.executable, "-c", _KILLED, files / "molecules.arff"]
    assert subprocess.run(command, cwd=Path(__file__).parents[2], timeout=120).returncode
    first, second = new_user(), new_user()
    assert "stopped unexpectedly" in first.banner("warning") and not second.banner("warning")
    first.click("Restore")
    assert shown(first.space.results.overview.table)[0][0] == "MILMR + ib1"
    assert first.window.isWindowModified() and first.session.datasets[0].name == "molecules"
    second.close()
    (draft,) = (files.parent / "home" / "recovery").glob("*.mildmproj")
    assert load_project(draft).results
    assert not new_user().banner("warning")  # a living window's work is not on offer


def test_an_unexpected_error_is_logged_and_shown_and_loses_nothing(ran, home, monkeypatch, qapp):
    handler = FaultHandler(ran.window)
    monkeypatch.setattr(sys, "excepthook", handler)
    monkeypatch.setattr(experiment, "make_plan", lambda *_: [][0])
    ran.session.run()
    ran.settle()
    assert handler.isVisible() and "IndexError" in (home / "mildm.log").read_text("utf-8")
    handler.copy.click()
    assert "IndexError" in qapp.clipboard().text()
    assert len(ran.session.runs) == 1 and not ran.session.is_running
