"""Awkward files in the window: questions are buttons, and new bags are checked."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QPushButton

import mildm_core as mildm
from mildm_gui.steps import Step
from tests import cases
from tests.cases import BAG, CASES, IDS, SIGNAL, Y, save
from tests.gui.user import shown


def answer(user, word, start):
    questions = QApplication.activeModalWidget().questions
    texts = [label.text() for label in questions.findChildren(QLabel) if label.isVisible()]
    assert word in texts[0] and "--" not in " ".join(texts)
    buttons = (b for b in questions.findChildren(QPushButton) if b.isVisible())
    next(button for button in buttons if button.text().startswith(start)).click()
    user.settle()


def test_every_case(user, tmp_path):
    user.open(CASES["clean"].write(tmp_path))
    user.tab("Notes")  # which draws no plots
    for name, case in CASES.items():
        before = user.session.files
        user.open(case.write(tmp_path))
        for word, start in case.asks:
            assert not QApplication.activeModalWidget().ok.isEnabled(), name
            answer(user, word, start)
        if case.asks:
            user.click("Open")
        assert user.session.files is not before, name
        case.check(*user.session.datasets)


def test_the_encoding_can_be_changed(user, tmp_path):
    columns = cases.plain() | {"label": cases.words(Y, "阴性", "阳性")}
    user.open(save(tmp_path / "a.csv", columns, "gbk"))
    dialog = QApplication.activeModalWidget()
    assert "Windows-1252 was assumed" in dialog.notice.text()
    user.pick(dialog.encoding, "Chinese, simplified (GBK)")
    answer(user, "positive", "阳性")
    user.click("Open")
    assert user.session.datasets[0].classes == ("阴性", "阳性")


def test_many_files_take_one_answer_and_escape_ends_them_all(user, tmp_path):
    paths = [save(tmp_path / f"{n}.csv", CASES["AD"].columns) for n in range(5)]
    user.open(*paths)
    QTest.keyClick(QApplication.activeModalWidget(), Qt.Key.Key_Escape)
    user.settle()
    assert not QApplication.activeModalWidget() and not user.session.files
    user.open(*paths)
    answer(user, "positive", "AD")
    user.click("Open")
    assert [dataset.positive for dataset in user.session.datasets] == ["AD"] * 5


def test_new_bags_are_checked(user, tmp_path):
    clean = {"bag": IDS, **SIGNAL}
    mildm.train(save(tmp_path / "a.csv", clean | {"label": Y}), "MILR").save(tmp_path / "m.mildm")
    user.open(tmp_path / "m.mildm")
    page = user.space.predict
    user.click("Choose files…", [save(tmp_path / "b.csv", clean | {"f1": 100 * SIGNAL["f1"]})])
    assert "f1 is far" in user.banner("error") and "--" not in user.banner("error")
    assert page.answer is None
    user.click("Label them anyway")
    assert "not reliable" in page.notice.text() and len(shown(page.bags)) == 60

    odd = {
        "bag": IDS,
        "f-1": SIGNAL["f1"],
        "f2": SIGNAL["f2"],
        "f3": SIGNAL["f3"] + 30 * (BAG == 0),
    }
    user.click("Other files…", [save(tmp_path / "c.csv", odd)])
    answer(user, "lacks the feature f1", "It is f-1")
    user.click("Open")
    assert "Labelled 59 of the 60 bags" in page.finding.text()
    assert shown(page.bags)[0][1] == "In doubt" and "in f3" in page.instances.message.text()
    user.click("Label those anyway")
    assert "Labelled the 60 bags" in page.finding.text()


def test_each_data_set_has_its_own_warnings_and_each_method_its_own_pool(user, files, tmp_path):
    few = save(tmp_path / "few.csv", CASES["clean"].columns, order=slice(40))
    user.load(files / "molecules.arff", few)
    user.choose("MILR", "aMILLDM", folds=10)
    user.click("Run")
    page = user.space.results
    assert page.trials.currentText() == "molecules" and "few" not in page.notice.text()
    user.pick(page.trials, "few")
    assert "folds were used" in page.notice.text()
    user.pick(page.methods, "MILR")
    pool = user.tab("Pool")
    assert not pool.panel.isVisible()
    user.click("Show aMILLDM + ib1")
    assert page.methods.currentText() == "aMILLDM + ib1" and "aMILLDM" in pool.panel.about.text()
    user.go(Step.DATA)
    assert "--" not in user.space.data.notes.toPlainText()
