"""Studies as they come: folders, sheets of labels, and changes to the bags and classes."""

import shlex
import shutil
import subprocess
import sys
from collections import Counter
from threading import Event

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from mildm_core import io
from mildm_core.model import train
from mildm_gui.steps import Step
from scripts.driving import wait_until
from tests.gui.user import plotted, shown

CHANGE = "Columns, bags and classes…"
PATIENTS = [f"patient{number:02}" for number in range(1, 25)]


@pytest.fixture
def cells(files):
    return files / "cells"


@pytest.fixture
def sheet(cells):
    """The labels, moved out of the folder."""
    return (cells / "labels.csv").rename(cells.parent / "sheet.csv")


def relabel(cells, name, values):
    io.write_table(cells / "labels.csv", ["patient", name], zip(PATIENTS, values, strict=True))


def toggle(user, bag):
    tab = user.tab("Bags")
    tab.view.setCurrentIndex(tab.ticks.index(tab.ticks.listed.index(bag), 0))
    QTest.keyClick(tab.view, Qt.Key.Key_Space)
    user.settle()


def run_quickly(user):
    user.choose("MILMR")
    user.click("Run")


def test_a_cytometry_folder_is_three_actions_from_a_roc_curve(user, shared):
    user.space.experiment.scheme.repeats.setValue(1)  # only to be quick
    user.click("Open a folder…", [shared / "data/cytometry/aml"])
    user.click("Run")
    roc = user.space.results.overview.roc
    assert user.actions == 3 and roc.isVisible() and "auto" in plotted(roc)


def test_the_example_folder_trains_a_model_for_folders_and_files(user, files):
    user.click("A folder of patients' cells (synthetic)")
    assert "Each file is a patient." in user.space.data.origin.text()
    user.choose("aMILLDM")
    user.click("Run")
    user.click("Label new bags")
    user.click("Try the example")
    page, new = user.space.predict, files / "new_cells"
    answers = {line[0]: line[1] for line in shown(page.bags)}
    assert Counter(answers.values()) == {"ill": 2, "healthy": 2}
    for names in ["new02"], ["new01", "new04"]:
        user.drop(*(new / f"{name}.csv" for name in names))
        assert {line[0]: line[1] for line in shown(page.bags)} == {n: answers[n] for n in names}
    user.click("Another folder…", [new])
    before = (new / "new03.csv").read_bytes()
    user.click("Export predictions…", [new / "new03.csv"])
    assert "part of your data" in user.banner("error")
    assert (new / "new03.csv").read_bytes() == before


def test_a_sheet_can_be_chosen_and_cleared_and_is_remembered(user, cells, sheet):
    user.drop(cells)
    assert "no labels" in user.space.data.notice.text()
    user.click("Choose a sheet of labels…", [sheet])
    assert not user.space.data.labels_button.isVisible()
    user.click("Close")
    user.click("cells")  # among the recent files
    assert user.session.datasets[0].classes == ("healthy", "ill")
    user.click(CHANGE)
    user.front.columns.features.item(0).setCheckState(Qt.CheckState.Unchecked)
    user.settle()
    user.pick(user.front.columns.sheet, "No sheet")
    assert not user.front.preview.classes
    user.answers.append([sheet])
    user.pick(user.front.columns.sheet, "Choose a file…")
    user.click("Open")
    (dataset,) = user.session.datasets
    assert (dataset.positive, len(dataset.features)) == ("ill", 5)


def test_chosen_files_are_one_study_and_stay_chosen(user, cells):
    paths = [cells / f"{name}.csv" for name in PATIENTS]
    user.drop(*paths[:10])
    user.click(CHANGE)
    toggle(user, "patient02")
    user.pick(user.front.encoding, "UTF-8")
    assert len(user.front.preview.bags) == 9
    user.click("Ask again")
    user.click("Open")
    user.click("Add files…", paths[10:])
    assert [list(data.ids) for data in user.session.datasets] == [PATIENTS[:10], PATIENTS[10:]]
    assert user.space.data.files.currentText() == "cells (14 files)"
    user.click("Close")
    user.click("Close")
    user.click("cells")
    assert list(user.session.datasets[0].ids) == PATIENTS[10:]


def test_a_damaged_file_is_asked_about_and_an_empty_folder_changes_nothing(user, cells, tmp_path):
    (cells / "patient03.csv").write_bytes(b"")
    user.menu("Open a folder…", [cells])
    user.click("Leave out patient03.csv")
    user.click("Open")
    (tmp_path / "empty").mkdir()
    user.drop(tmp_path / "empty")
    assert "no data files" in user.banner("error") and len(user.session.datasets[0].ids) == 23


def test_cancelling_a_folder_leaves_what_was_open(user, files, cells, monkeypatch):
    user.open(files / "digits.arff")
    started, cancelled, read = Event(), Event(), io.read

    def read_late(*arguments):
        started.set()
        cancelled.wait(30)
        return read(*arguments)

    monkeypatch.setattr(io, "read", read_late)
    user.window.open([cells])
    wait_until(started.is_set)
    user.window.activity.cancel()
    cancelled.set()
    user.settle()
    assert [dataset.name for dataset in user.session.datasets] == ["digits"]


def test_the_equivalent_command_leaves_out_and_merges_alike(user, cells):
    relabel(cells, "diagnosis", ["healthy", "mild", "healthy", "severe"] * 6)
    user.open(cells)
    user.click(CHANGE)
    for bag in "patient01", "patient05", "patient01":
        toggle(user, bag)
    tab = user.tab("Classes")
    user.type(tab.names["mild"], "ill & <b>")
    user.type(tab.names["severe"], "ill & <b>")
    assert tab.outcome.text() == "This gives 11 patients “healthy”, 12 patients “ill & <b>”."
    user.click("Open")
    run_quickly(user)
    (row,) = user.session.runs[0].rows
    assert "patient05" not in row.trial.ids and len(row.trial.ids) == 23
    arguments = shlex.split(user.space.experiment.command.box.toPlainText())[1:]
    program = "import sys, mildm_core.cli; sys.exit(mildm_core.cli.main())"
    line = [sys.executable, "-X", "utf8", "-c", program, *arguments]
    done = subprocess.run(line, cwd=cells.parent, capture_output=True, encoding="utf-8", check=True)
    auc = row.metric("auc").mean
    assert "ill & <b>" in done.stdout and f"{auc:.3f} (" in done.stdout
    assert "patient05" in done.stdout + done.stderr


def test_the_positive_class_follows_its_new_name(user, cells):
    relabel(cells, "diagnosis", ["red", "blue"] * 12)
    user.open(cells)
    user.click("blue")
    user.type(user.tab("Classes").names["blue"], "azure")
    user.click("Open")
    assert user.session.datasets[0].positive == "azure"


def test_leaving_out_a_whole_class_forgets_its_new_name(user, cells):
    relabel(cells, "diagnosis", ["odd", *["healthy", "ill", "worse"] * 7, "ill", "ill"])
    user.open(cells)
    user.click(CHANGE)
    user.type(user.tab("Classes").names["odd"], "ill")
    toggle(user, "patient01")
    user.click("Open")
    assert user.session.datasets[0].source.options.rename_class == ()


def test_a_number_is_cut_while_its_question_is_open(user, cells):
    relabel(cells, "outcome", list(range(24)))
    user.open(cells)
    dialog = user.front
    assert dialog.questions.questions and dialog.classes.isVisible()
    user.type(dialog.classes.value, "many")
    assert "as a number" in dialog.notice.text() and not dialog.ok.isEnabled()
    user.type(dialog.classes.value, "18")
    assert (
        dialog.classes.outcome.text()
        == "This gives 6 patients “18 or more”, 18 patients “below 18”."
    )
    user.click("Open")
    assert user.session.datasets[0].positive == "18 or more"
    assert "--cut-at 18" in user.space.experiment.command.box.toPlainText()


def test_one_of_ten_thousand_bags_can_be_found_and_left_out(user, tmp_path):
    rows = [[f"b{n // 2}", n * 7 % 101 / 8, ("no", "yes")[n // 2 % 2]] for n in range(20_000)]
    io.write_table(tmp_path / "many.csv", ["bag", "size", "label"], rows)
    user.open(tmp_path / "many.csv")
    user.click(CHANGE)
    tab = user.tab("Bags")
    user.type(tab.search, "B9876")
    assert [tab.ticks.index(0, at).data() for at in range(3)] == ["b9876", "no", "2"]
    toggle(user, "b9876")
    assert tab.about.text().startswith("Using 9,999 of 10,000.")
    user.click("Open")
    assert "b9876" not in user.session.datasets[0].ids


def test_compensation_can_be_switched_off(user, tmp_path):
    flowio = pytest.importorskip("flowio")
    with (tmp_path / "tube.fcs").open("wb") as file:
        matrix = {"spillover": "2,A,B,1,0.5,0,1"}
        flowio.create_fcs(file, [10, 25, 20, 70, 36, 41], ["A", "B"], metadata_dict=matrix)
    user.open(tmp_path / "tube.fcs")
    assert list(user.session.datasets[0].bags.instances[:, 1]) == [20, 60, 23]
    user.click(CHANGE)
    user.click("Already compensated")
    user.click("Open")
    assert list(user.session.datasets[0].bags.instances[:, 1]) == [25, 70, 41]


def test_a_folder_is_dropped_as_the_test_set(user, cells):
    held = cells.parent / "held"
    held.mkdir()
    for name in PATIENTS[16:]:
        (cells / f"{name}.csv").rename(held / f"{name}.csv")
    user.open(cells)
    user.choose("MILMR")
    user.pick(user.space.experiment.scheme.kind, "Test file")
    user.drop(held)
    user.click("Choose its labels…", [cells / "labels.csv"])
    assert user.session.test.classes == ("healthy", "ill")
    assert list(user.session.test.ids) == PATIENTS[16:]
    assert list(user.session.datasets[0].ids) == PATIENTS[:16]


def test_a_model_gets_its_covariates_from_a_sheet(user, files, cells):
    rows = [[name, 30 + n * 7 % 40, ("healthy", "ill")[n % 2]] for n, name in enumerate(PATIENTS)]
    io.write_table(cells / "labels.csv", ["patient", "age", "diagnosis"], rows)
    io.write_table(
        files / "ages.csv", ["patient", "age"], [[f"new0{n}", 40 + n] for n in range(1, 5)]
    )
    user.session.set_model(train(io.read(cells, keep=["age"]), "MILMR"))
    user.go(Step.PREDICT)
    user.click("Choose a folder…", [files / "new_cells"])
    assert "age" in user.banner("error")
    user.click("Take them from a sheet…", [files / "ages.csv"])
    assert len(shown(user.space.predict.bags)) == 4


def test_a_project_follows_a_folder_and_tells_only_of_real_changes(user, files, cells, sheet):
    user.drop(cells, sheet)
    run_quickly(user)
    user.menu("Save project", [files / "study.mildmproj"])
    moved = files.rename(files.with_name("moved"))
    user.open(moved / "study.mildmproj")
    assert "has moved" in user.banner("warning")
    source = user.session.runs[0].trials[0].source
    assert user.session.dataset_from(source) is user.session.datasets[0]
    user.menu("Save project")
    io.write_table(moved / "cells/answers.csv", ["bag", "predicted", "score"], [["a", "ill", 1]])
    user.open(moved / "study.mildmproj")
    assert not user.banner("warning")
    user.session.set_files([])
    assert list(user.session.dataset_from(source).ids) == PATIENTS
    shutil.copy(moved / "new_cells/new01.csv", moved / "cells/patient07.csv")
    user.answers.append("Don't save")
    user.open(moved / "study.mildmproj")
    assert "patient07.csv has changed" in user.banner("warning")
