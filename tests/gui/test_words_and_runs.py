"""The window speaks the user's words, and names, renames and compares runs."""

import shutil

from PySide6.QtCore import Qt

from mildm_core.support.words import Words
from mildm_gui.steps import Step
from tests.gui.user import shown


def fill(user, *texts):
    for field, text in zip(user.front.fields.values(), texts, strict=True):
        field.setText(text)
    user.click("OK")


def save_and_reopen(user, path):
    user.menu("Save project", [path])
    user.menu("New project")
    user.open(path)


def test_every_step_says_patients_and_cells_and_predict_writes_reports(user, files, tmp_path):
    space = user.space
    user.open(files / "cells")
    assert space.data.reading_button.text() == "Columns, patients and classes…"
    bags = user.tab("Patients").bags
    assert list(bags.table.header) == ["Patient", "Class", "Cells"]
    user.answers.append([tmp_path / "bags.csv"])
    bags.save()
    user.settle()
    assert (tmp_path / "bags.csv").read_text("utf-8-sig").startswith("Bag,Class,Instances")
    user.choose("MILMR")
    user.click("Run")
    user.click("Label new patients")
    user.click("Try the example")
    assert "4 patients" in space.predict.finding.text()
    assert space.predict.instances.table.header[0] == "Cell"
    user.click("Model report…", [tmp_path / "model.html"])
    assert "Judged on cells" in (tmp_path / "model.html").read_text("utf-8")
    user.click("Export report…", [tmp_path / "answers.html"])
    assert "new04" in (tmp_path / "answers.html").read_text("utf-8")


def test_set_words_need_no_reading_and_are_kept(ran, files, tmp_path):
    ran.go(Step.DATA)
    shutil.move(files, tmp_path / "away")
    ran.click("Words…")
    fill(ran, "Poses", "pose")
    assert "both" in ran.front.notice.text()
    fill(ran, "Ligands", "pose")
    words = Words("ligand", "pose")
    assert ran.session.words == ran.session.runs[0].rows[0].trial.words == words
    assert (
        "--bag-word ligand --instance-word pose" in ran.space.experiment.command.box.toPlainText()
    )
    ran.go(Step.RESULTS)
    ran.click("Label new ligands")
    assert ran.session.model.words == words
    ran.session.stored_model = ran.session.model
    shutil.move(tmp_path / "away", files)
    save_and_reopen(ran, tmp_path / "a.mildmproj")
    assert ran.session.words == ran.session.runs[0].trials[0].words == words


def test_runs_are_named_renamed_and_compared(ran, tmp_path):
    runs = ran.space.results.runs
    assert not ran.space.results.compare_button.isVisible()
    ran.choose("aMILLDM", "MILMR", folds=3)
    ran.click("Run")
    assert [runs.itemText(0), runs.itemText(1)] == ["Run 1: 4 folds", "Run 2: 3 folds"]
    ran.click("Rename…")
    fill(ran, "<b>R&D</b>")
    save_and_reopen(ran, tmp_path / "a.mildmproj")
    assert runs.currentText() == "Run 2: <b>R&D</b>"

    ran.click("Compare…")
    dialog = ran.front
    ran.pick(dialog.metrics, "AUC")
    assert "not on the same folds" in dialog.notice.text()
    assert dialog.table.table.header == ("Method", "4 folds", "<b>R&D</b>")
    best = ran.session.runs[1].row("aMILLDM")
    (cells,) = (line for line in shown(dialog.table) if line[0] == best.name)
    assert cells[2].startswith(f"{best.metric('auc').mean:.3f} (")
    assert shown(dialog.differences) == [["Testing", "4 folds", "3 folds"]]
    dialog.ticks.item(0).setCheckState(Qt.CheckState.Unchecked)
    ran.settle()
    assert "two runs" in dialog.table.message.text()
    ran.click("Close")

    ran.click("Rename…")
    fill(ran, "")
    assert runs.currentText() == "Run 2: 3 folds"
