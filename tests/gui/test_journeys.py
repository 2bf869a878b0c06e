"""The main jobs, from opening a file to an export."""

import csv
import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication
from sklearn.metrics import roc_auc_score

from mildm_core import io
from mildm_core.evaluation import evaluate
from mildm_core.model import load_model
from mildm_gui.steps import Step
from tests.gui.user import plotted, shown


def rows_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_roc_and_pool_size_curves_are_three_actions_from_a_cold_start(user, files):
    user.space.experiment.scheme.repeats.setValue(1)  # only to be quick
    user.click("Open files…", [files / "molecules.arff"])
    user.click("Run")
    overview = user.space.results.overview
    assert user.actions <= 3
    assert overview.roc.isVisible() and set(plotted(overview.roc)) == {"auto", "aMILLDM + ib1"}
    assert overview.pool_sizes.isVisible() and "aMILLDM + ib1" in plotted(overview.pool_sizes)


def test_the_plotted_and_listed_numbers_are_right(ran, files):
    overview = ran.space.results.overview
    row = evaluate(files / "molecules.arff", methods="aMILLDM", folds=4, repeats=1).row()
    folds = [row.trial.fold == fold for fold in range(4)]
    auc = np.mean([roc_auc_score(row.trial.actual[f], row.scores[f, 1]) for f in folds])
    x, y = plotted(overview.roc)["aMILLDM + ib1"].values.T
    assert np.trapezoid(y, x) == pytest.approx(roc_auc_score(row.trial.actual, row.scores[:, 1]))
    table = shown(overview.table)
    assert [line[0].rstrip(" ≈") for line in table] == [
        "aMILLDM + ib1 ★",
        "MILMR + ib1",
        "Majority class",
    ]
    assert table[0][overview.table.table.header.index("AUC")].startswith(f"{auc:.3f} (")
    size, accuracy = plotted(overview.pool_sizes)["aMILLDM + ib1"].values[9]
    smaller = evaluate(files / "molecules.arff", folds=4, repeats=1, options={"pool_size": size})
    assert accuracy == pytest.approx(smaller.row().metric("balanced_accuracy").mean)


def test_three_methods_on_three_files_with_significance_take_ten_actions(user, files):
    user.space.experiment.scheme.repeats.setValue(1)  # only to be quick
    user.space.experiment.scheme.folds.setValue(2)
    paths = [files / "molecules.arff", files / "digits.arff", files / "again.csv"]
    shutil.copy(files / "molecules.csv", paths[2])
    user.click("Open files…", paths)
    user.actions += len(paths)  # a click on each file
    user.click("Choose methods")
    user.click("Show baselines")
    user.click("MILES")
    user.click("Run")
    view = user.tab("Significance")
    assert user.actions <= 10
    assert len(user.session.runs[0].rows) == 9 and len(shown(view.table)) == 3
    assert "Friedman" in user.space.results.verdict.text()
    user.pick(view.kind, "Mean ranks over the data sets")
    assert sum(float(line[1]) for line in shown(view.table)) == pytest.approx(6, abs=0.01)


def test_named_predictions_are_five_actions_from_the_results(ran, files, tmp_path):
    ran.actions = 0
    ran.click("Label new bags")
    ran.click("Choose files…", [files / "new_molecules.csv"])
    ran.click("Export predictions…", [tmp_path / "out.csv"])
    assert ran.actions <= 5
    written = [[line["bag"], line["predicted"]] for line in rows_in(tmp_path / "out.csv")]
    assert [name for name, _ in written] == [f"new{number:03}" for number in range(1, 13)]
    assert written == [line[:2] for line in shown(ran.space.predict.bags)]


def test_a_saved_model_warns_of_its_contents_and_opens_again(ran, new_user, files, tmp_path):
    ran.click("Label new bags")
    ran.click("Save model…", [tmp_path / "m.mildm"])
    assert "derived from the training bags" in ran.banner("warning")
    other = new_user()
    other.open(tmp_path / "m.mildm")
    other.click("Try the example")
    explanation = load_model(tmp_path / "m.mildm").explain(files / "new_molecules.csv")
    listed = [int(line[0]) for line in shown(other.space.predict.instances)]
    assert listed == explanation.of_bag(0)["instance"].tolist()


def test_a_misclassified_bag_is_explained_by_the_model_of_its_fold(ran):
    view = ran.tab("Bags")
    name, actual, predicted, _, wrong, _ = shown(view.outcomes)[0]
    assert actual != predicted and wrong == "1"
    # A model that had seen the bag would find it to be its own nearest neighbour, and be right.
    assert f"{name} is predicted as {predicted}" in view.instances.caption.text()
    assert not any(line[2].startswith(name) for line in shown(view.instances))


def test_the_pool_is_shown_and_mapped_bags_are_exported_with_a_warning(ran, tmp_path):
    panel = ran.tab("Pool").panel
    assert len(shown(panel.members)) == 100 and len(panel.picture.canvas.rendering.panels) == 2
    ran.click("Export mapped bags…", [tmp_path / "mapped.csv"])
    assert len(rows_in(tmp_path / "mapped.csv")[0]) == 102
    assert "optimistic" in ran.banner("warning")


def test_reports_plots_and_tables_are_saved_and_copied(ran, tmp_path):
    ran.click("Export report…", [tmp_path / "report.html"])
    assert "aMILLDM + ib1" in (tmp_path / "report.html").read_text("utf-8")
    ran.click("Save… ROC curve")
    ran.click("Save the figure…", [tmp_path / "roc.svg"])
    assert "<svg" in (tmp_path / "roc.svg").read_text("utf-8")
    ran.click("Copy ROC curve")
    assert QApplication.clipboard().image().width() == 1400
    table = ran.space.results.overview.table
    table.header.setSortIndicator(2, Qt.SortOrder.AscendingOrder)
    ran.settle()
    ran.click("Copy Results")
    assert QApplication.clipboard().text().splitlines()[1].startswith("Majority class\t")
    ran.click("Save… Results", [tmp_path / "table.csv"])
    assert float(rows_in(tmp_path / "table.csv")[0]["AUC"]) == 0.5


def test_every_plot_and_table_of_a_run_with_three_classes_is_shown(user, files):
    lines = (files / "molecules.csv").read_text().splitlines()
    third = [line.replace("inactive", "toxic") if line[5] in "12345" else line for line in lines]
    (files / "three.csv").write_text("\n".join(third))
    user.load(files / "three.csv", files / "digits.arff")
    user.choose("aMILLDM", "MILMR", folds=2)
    user.space.experiment.switches["sigma_sweep"].click()
    user.click("Run")
    view = user.tab("Plots")
    for name in [view.kind.itemText(i) for i in range(view.kind.count())]:
        user.pick(view.kind, name)
        assert view.plot.canvas.rendering.panels and view.plot.help.toolTip(), name
    view = user.tab("Tables")
    for name in [view.kind.itemText(i) for i in range(view.kind.count())]:
        user.pick(view.kind, name)
        assert view.table.table.rows, name


@pytest.mark.parametrize(
    ("scheme", "flag", "tests"),
    [("Percentage split", "--holdout 0.3", 30), ("Leave-one-out", "--leave-one-out", 100)],
)
def test_schemes(user, files, scheme, flag, tests):
    user.load(files / "molecules.arff")
    user.choose("MILMR")
    user.pick(user.space.experiment.scheme.kind, scheme)
    assert flag in user.space.experiment.command.box.toPlainText()
    user.click("Run")
    assert len(user.session.runs[0].rows[0].predicted) == tests


def test_a_test_file_is_asked_for_and_its_bags_are_explained(user, files):
    whole = io.read(files / "molecules.arff")
    io.write(whole.subset(range(70)), files / "train.arff")
    io.write(whole.subset(range(70, 100)), files / "test.arff")
    user.load(files / "train.arff")
    user.choose("aMILLDM")
    user.pick(user.space.experiment.scheme.kind, "Test file")
    assert not user.button("Run").isEnabled()
    user.click("Choose files…", [files / "test.arff"])
    user.click("Run")
    view = user.tab("Bags")
    assert {line[0] for line in shown(view.outcomes)} == set(whole.ids[70:])
    name, _, predicted, *_ = shown(view.outcomes)[0]
    assert f"{name} is predicted as {predicted}" in view.instances.caption.text()


def test_options_presets_and_the_positive_class_reach_the_run(user, files, qtbot):
    user.open(files / "molecules.arff")
    user.pick(user.space.data.positive, "inactive")
    user.go(Step.EXPERIMENT)
    user.click("Paper")
    assert user.session.settings.paper and len(user.session.settings.methods) == 4
    user.choose("aMILLDM")
    page = user.space.experiment
    qtbot.keyClicks(page.options.fields["pool_size"], "5x")
    assert "whole number" in page.run_bar.notice.text() and not user.button("Run").isEnabled()
    qtbot.keyClick(page.options.fields["pool_size"], Qt.Key.Key_Backspace)
    assert "--positive inactive" in page.command.box.toPlainText()
    user.click("Run")
    assert user.session.runs[0].trials[0].classes[1] == "inactive"
    assert len(shown(user.tab("Pool").panel.members)) == 5


def test_an_earlier_run_is_still_explained_after_its_file_was_closed(ran, files):
    ran.open(files / "digits.arff")
    ran.click("Run")
    results = ran.space.results
    assert "digits" in results.verdict.text()
    ran.pick(results.runs, results.runs.itemText(0))
    assert "molecules" in results.verdict.text()
    assert shown(ran.tab("Bags").instances)
    ran.menu("Delete this run…", "Delete")
    assert len(ran.session.runs) == 1 and "digits" in results.verdict.text()
