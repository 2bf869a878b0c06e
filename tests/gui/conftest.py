import gc
import shutil
import sys
import threading

import mildm_resources
import pytest
from PySide6.QtCore import QEvent

from mildm_gui import dialogs
from mildm_gui.app import application
from scripts.driving import new_window, settle
from tests.gui.user import User


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keeps the preferences, the log and recovered work out of the real ones."""
    monkeypatch.setenv("MILDM_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def no_thread_left():
    before = set(threading.enumerate())
    yield
    assert not set(threading.enumerate()) - before, "the test left a thread running"


@pytest.fixture(scope="session")
def styled_app(qapp, tmp_path_factory):
    interval = sys.getswitchinterval()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MILDM_HOME", str(tmp_path_factory.mktemp("home")))
        application()
    sys.setswitchinterval(interval)


@pytest.fixture
def files(tmp_path):
    """A folder with the examples."""
    folder = tmp_path / "data"
    shutil.copytree(mildm_resources.examples()[0].path.parent, folder)
    return folder


@pytest.fixture
def new_user(qtbot, qapp, styled_app, monkeypatch, home, no_thread_left):
    """Opens windows. Their file dialogs and questions take answers from `User.answers`."""
    answers, windows = [], []

    def choose(dialog):
        dialog.deleteLater()
        return answers.pop(0)

    monkeypatch.setattr(dialogs, "_chosen", choose)
    monkeypatch.setattr(dialogs, "ask", lambda *_: answers.pop(0))

    def start():
        windows.append(window := new_window())
        settle(window)
        return User(window, answers)

    yield start
    for window in windows:
        window.tasks.shut_down()
        window.workspace.projects.close()
        qapp.processEvents()
        window.hide()
        window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    windows.clear()
    gc.collect()
    gc.unfreeze()
    gc.enable()
    assert not answers, "an expected dialog never came"


@pytest.fixture
def user(new_user):
    return new_user()


@pytest.fixture
def ran(user, files):
    """A user who has run two quick methods on the molecules."""
    user.load(files / "molecules.arff")
    user.choose("aMILLDM", "MILMR")
    user.click("Run")
    return user
