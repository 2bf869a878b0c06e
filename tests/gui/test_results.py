"""The Results step: numbers, cut-offs and features."""

from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from sklearn.metrics import roc_curve

from mildm_core.evaluation import Settings
from mildm_gui.pages import features_view
from mildm_gui.steps import Step
from tests.gui.user import plotted, shown


def run(user, path, methods="MILMR"):
    user.load(path)
    user.session.set_settings(Settings(methods, folds=3, repeats=1), False, "")
    user.session.run()
    user.settle()
    return user.space.results


def offered(results):
    return [name for at, name in enumerate(results.views) if results.tabs.isTabVisible(at)]


def counts(view):
    return tuple(float(label.text().split()[0]) for label in view.counts.values())


def test_the_point_follows_the_mouse_and_keys_with_the_counts_of_a_real_cut_off(user, files):
    chosen = run(user, files / "molecules.arff").focus.row
    actual = chosen.trial.actual
    false, true, _ = roc_curve(actual, chosen.scores[:, 1], drop_intermediate=False)
    negatives, positives = np.bincount(actual)
    found, alarms = (true * positives).round(), (false * negatives).round()
    real = set(zip(found, positives - found, alarms, negatives - alarms, strict=True))
    view = user.tab("Cut-off")
    canvas = view.plot.canvas
    picture, left = canvas.rendering, Qt.MouseButton.LeftButton
    QTest.mousePress(canvas, left, pos=QPointF(*canvas.pixels()[0]).toPoint())
    assert counts(view)[2] == 0
    QTest.mouseMove(canvas, QPointF(*canvas.pixels()[-1]).toPoint())
    QTest.mouseRelease(canvas, left)
    assert counts(view) == (positives, 0, negatives, 0) and view.wanted.value() == 99
    canvas.setFocus()
    seen = set()
    for _ in view.stops:
        seen.add(counts(view))
        QTest.keyClick(canvas, Qt.Key.Key_Left)
    assert len(seen) == len(view.stops) > 3 and seen <= real
    view.wanted.setValue(80)
    assert counts(view)[2] == alarms[true >= 0.8].min()
    user.settle()
    assert canvas.rendering is picture and not canvas.zoom, "moving the point draws nothing anew"


def test_a_model_has_figures_only_if_they_were_measured_at_its_cut_off(user, files):
    run(user, files / "molecules.arff")
    session, before = user.session, user.session.settings
    user.tab("Cut-off").wanted.setValue(95)
    user.click("Train a model with it")
    assert session.model.sensitivity == 0.95 and session.model.cut_off is not None
    assert not session.model.estimate
    user.go(Step.RESULTS)
    user.click("Test it honestly")
    tested = session.runs[1]
    assert tested.settings.sensitivity == 0.95 and session.settings == before
    user.tab("Cut-off")
    user.click("Train a model with it")
    assert session.model.estimate["recall"][0] == tested.row().metric("recall").mean


def test_an_honest_test_never_runs_on_other_data(user, files):
    run(user, files / "molecules.arff")
    user.session.set_files([])
    user.open(files / "digits.arff")
    user.go(Step.RESULTS)
    user.tab("Cut-off")
    user.click("Test it honestly")
    assert len(user.session.runs) == 1 and "open molecules" in user.banner("info")


def test_features_can_be_cancelled_and_are_then_ranked_once(user, files, monkeypatch):
    results = run(user, files / "molecules.arff", "MILMR,MILR")
    view = results.views["Features"]
    results.tabs.setCurrentWidget(view)
    user.window.activity.cancel()
    user.settle()
    assert view.title.text() == "Cancelled"
    user.click("Rank the features")
    ranking, first = view.ranking, results.focus.row.name
    names = [line[0] for line in shown(view.panel.table)]
    assert names == list(ranking["feature"]) and view.sentence.text() == ranking.sentence
    panel = view.panel
    assert names[0] in plotted(panel.plot)
    panel.table.view.selectRow(1)
    user.settle()
    assert panel.plot.name == "One feature" and panel.across.currentText() == names[1]
    user.pick(panel.kind, "Two features")
    assert panel.up.currentText() == names[0] and "Other instances" in plotted(panel.plot)
    user.pick(results.methods, next(r.name for r in results.focus.rows if r.name != first))
    assert view.ranking is not ranking
    monkeypatch.delattr(features_view, "train_row")
    user.pick(results.methods, first)
    assert view.ranking is ranking


def test_features_ask_for_missing_data_and_come_when_it_is_opened(user, files):
    run(user, files / "molecules.arff")
    user.session.set_files([])
    (files / "molecules.arff").rename(moved := files.parent / "elsewhere.arff")
    view = user.tab("Features")
    assert "Open the original data" in view.advice.text()
    user.open(moved)
    user.go(Step.RESULTS)
    assert shown(view.panel.table)


def test_numbers_have_their_own_tabs_and_look_the_same_when_reopened(new_user, files, tmp_path):
    user = new_user()
    results = run(user, files / "potency.csv", "aMILLDM")
    chosen, table = results.focus.row, shown(results.overview.table)
    assert "Cut-off" not in offered(results) and not results.overview.roc.isVisible()
    errors = chosen.trial.actual - chosen.predicted
    assert table[0][1].startswith(f"{np.sqrt(np.mean(errors**2)):.3f} (")
    plots = user.tab("Plots")
    user.pick(plots.kind, "Residuals")
    assert sorted(plotted(plots.plot)[chosen.name].values[:, 1]) == pytest.approx(sorted(errors))
    bags = user.tab("Bags")
    worst = chosen.trial.ids[chosen.trial.bag[abs(errors).argmax()]]
    assert shown(bags.outcomes)[0][0] == worst and worst in bags.instances.caption.text()
    assert len(plotted(user.tab("Pool").panel.picture)) == 3
    user.click("Export report…", [tmp_path / "report.html"])
    assert user.tab("Features").sentence.text() in (tmp_path / "report.html").read_text("utf-8")
    user.click("Label new bags")
    assert user.session.model.target_kind == "numbers"
    user.session.snapshot().save(tmp_path / "study.mildmproj")
    other = new_user()
    other.open(tmp_path / "study.mildmproj")
    other.go(Step.RESULTS)
    assert shown(other.space.results.overview.table) == table
    assert offered(other.space.results) == offered(results)


def test_choosing_a_run_of_numbers_leaves_the_cut_off_tab(user, files):
    results = run(user, files / "molecules.arff")
    table = results.overview.table.table
    assert {"Specificity", "Brier score"} <= {*table.header} and "lower" in table.caption
    user.session.set_files([])
    run(user, files / "potency.csv")
    user.pick(results.runs, results.runs.itemText(0))
    user.tab("Cut-off")
    user.pick(results.runs, results.runs.itemText(1))
    assert results.overview.predicted.isVisible() and plotted(results.overview.predicted)


def test_a_project_of_format_1_shows_every_tab_plot_and_table(user):
    user.open(Path(__file__).parents[1] / "format-1" / "project.mildmproj")
    user.go(Step.RESULTS)
    results = user.space.results
    for name in offered(results):
        view = user.tab(name)
        if name in ("Plots", "Significance", "Tables"):
            for text in [view.kind.itemText(at) for at in range(view.kind.count())]:
                user.pick(view.kind, text)
                assert view.plot.canvas.rendering if name == "Plots" else shown(view.table)
    assert shown(results.overview.table) and results.views["Cut-off"].stops
    assert "Open the original data" in results.views["Features"].advice.text()
