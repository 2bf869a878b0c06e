"""Opening files, and the import view."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from mildm_core import io
from mildm_gui import preferences
from tests.gui.user import shown


def two_labels(folder):
    lines = ["molecule,patient,x,y,label,class"] + [
        f"m{n // 2},p{n // 4},{n * 7 % 11}.5,{n * 3 % 7}.25,"
        f"{'ab'[n // 2 % 2]},{('no', 'yes')[n // 4 % 2]}"
        for n in range(48)
    ]
    (folder / "two.csv").write_text("\n".join(lines))
    return folder / "two.csv"


def test_an_ambiguous_file_is_asked_about(user, files):
    user.open(two_labels(files))
    dialog = QApplication.activeModalWidget()
    assert "holds the labels" in dialog.questions.questions[0].text
    assert not dialog.ok.isEnabled() and not user.session.files
    user.pick(dialog.columns.choices["bag"], "molecule")
    user.pick(dialog.columns.choices["label"], "class")
    user.pick(dialog.columns.choices["group"], "patient")
    user.click("Open")
    (dataset,) = user.session.datasets
    assert dataset.classes == ("no", "yes") and len(set(dataset.groups)) == 12
    assert [feature.name for feature in dataset.features] == ["x", "y"]


def test_a_column_can_be_left_out_and_the_data_saved_anew(user, files):
    user.open(files / "molecules.csv")
    user.click("Columns, bags and classes…")
    features = QApplication.activeModalWidget().columns.features
    features.findItems("width", Qt.MatchFlag.MatchExactly)[0].setCheckState(Qt.CheckState.Unchecked)
    user.settle()
    user.click("Open")
    assert user.space.data.counts["Features"].text() == "7"
    user.click("Save as…", [files / "fewer.arff"])
    names = [feature.name for feature in io.read(files / "fewer.arff").features]
    assert len(names) == 7 and "width" not in names


def test_a_failed_or_cancelled_open_leaves_what_was_open(ran, files):
    (files / "cut.arff").write_bytes((files / "molecules.arff").read_bytes()[:5000])
    (files / "bad.mildmproj").write_text("not a project")
    before = ran.session.datasets
    ran.open(files / "cut.arff")
    assert "Line" in ran.banner("error")
    ran.answers.append("Don't save")
    ran.open(files / "bad.mildmproj")
    assert "bad.mildmproj" in ran.banner("error")
    ran.open(two_labels(files))
    ran.click("Cancel")
    assert ran.session.datasets == before and len(ran.session.runs) == 1


def test_dropped_files_open_although_one_is_bad(user, files):
    user.drop(files / "gone.csv", files / "digits.arff")
    assert [dataset.name for dataset in user.session.datasets] == ["digits"]
    assert "gone.csv" in user.banner("error")
    assert preferences.recent_files() == [files / "digits.arff"]
    user.click("Add files…", [files / "molecules.csv"])
    assert len(user.session.files) == 2 and user.space.data.opened.dataset.name == "molecules"
    assert shown(user.tab("Bags").instances)[0][:3] == ["1", "12.32", "8.41"]
    user.click("Close")
    user.click("Close")
    user.click("digits.arff")  # among the recent files
    assert len(user.session.files) == 1


def test_a_number_as_the_label(user, files):
    user.open(files / "potency.csv")
    page = user.space.data
    assert page.span.isVisible() and not page.positive.isVisible()
    assert not page.labels_button.isVisible()
    user.click("Columns, bags and classes…")
    user.tab("Labels")
    user.click("Make two classes at the value")
    user.click("Open")
    assert page.positive.isVisible() and not page.span.isVisible()
    user.click("Columns, bags and classes…")
    user.tab("Classes")
    user.click("Learn the label as a number")
    user.click("Open")
    assert page.opened.dataset.target_kind == "numbers"


def test_three_questions_need_no_scrolling(user, files):
    lines = ["molecule,x,y,IC50,activity"] + [
        f"m{n // 2},{n * 7 % 11}.5,{n * 3 % 7}.25,{2 ** (n // 2) + 0.5},"
        + {0: "-999", 29: ">40"}.get(n // 2, f"{n // 2}.5")
        for n in range(60)
    ]
    (files / "three.csv").write_text("\n".join(lines))
    user.open(files / "three.csv")
    questions = user.front.questions
    assert len(questions.questions) == 3
    assert questions.verticalScrollBar().maximum() == 0
    user.click("Cancel")
