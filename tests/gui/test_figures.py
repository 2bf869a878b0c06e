"""Choosing curves, and saving them for a paper."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from mildm_core.evaluation import Settings
from mildm_gui.steps import Step
from tests.gui.user import plotted, shown
from tests.reporting.test_publishing import table, text_sizes


def click(user, widget, place):
    assert widget.visibleRegion().contains(place), "it would take scrolling"
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=place)
    user.actions += 1
    user.settle()


def click_on(user, plot, name):
    click(user, plot.canvas, plot.canvas.rendering.targets[name].center().toPoint())


def test_three_of_sixteen_curves_are_six_actions_from_a_one_column_pdf(user, files, tmp_path):
    user.load(files / "molecules.arff")
    settings = Settings("aMILLDM,pMILLDM,aMILGDM,pMILGDM", "ib1,nb,j48,svm", folds=2, repeats=1)
    user.session.set_settings(settings, False, "")
    user.session.run()
    user.settle()
    overview = user.space.results.overview
    assert len(plotted(overview.roc)) == 5 and len(overview.grid.canvas.rendering.targets) == 16
    user.actions, wanted = 0, {"aMILLDM + ib1", "pMILLDM + nb", "pMILGDM + svm"}
    for name in wanted:
        click_on(user, overview.grid, name)
    user.click("Save… ROC curve")
    user.click("Save the figure…", [tmp_path / "roc.pdf"])
    assert user.actions == 6 and set(plotted(overview.roc)) == wanted
    assert min(text_sizes(tmp_path / "roc.pdf")) >= 7
    assert b"/MediaBox [ 0 0 240.9" in (tmp_path / "roc.pdf").read_bytes()
    user.click("Save… ROC curve")
    user.click("Save the numbers…", [tmp_path / "roc.csv"])
    assert {line["Method"] for line in table(tmp_path / "roc.csv")} == wanted
    plot = user.tab("Plots").plot
    click_on(user, plot, "aMILGDM + j48")
    assert set(plotted(plot)) == wanted | {"aMILGDM + j48"}


def test_ticks_and_the_legend_choose_the_curves(ran, tmp_path):
    overview = ran.space.results.overview
    view, both = overview.table.view, {"aMILLDM + ib1", "MILMR + ib1"}
    box = view.visualRect(overview.table.cells.index(1, 0))
    click(ran, view.viewport(), QPoint(box.left() + 10, box.center().y()))
    assert set(plotted(overview.roc)) == {overview.table.table.rows[1][0]}
    assert len(shown(overview.table)) == 3
    ran.click("Untick all")
    for left in {"aMILLDM + ib1"}, both:
        click_on(ran, overview.roc, "MILMR + ib1")
        assert set(plotted(overview.roc)) == left
    ran.click("Save… ROC curve")
    assert "on molecules" in ran.front.title.text()
    ran.type(ran.front.title, "$5 & <b>")
    ran.click("Two columns (178 mm)")
    ran.click("Save the figure…", [tmp_path / "roc.svg"])
    drawing = (tmp_path / "roc.svg").read_text("utf-8")
    assert 'width="504.5' in drawing and "5 &amp; &lt;b&gt;" in drawing


def test_the_data_step_plots_any_feature_and_pair(user, files):
    user.open(files / "molecules.arff")
    user.go(Step.DATA)
    view, dataset = user.tab("Features"), user.session.datasets[0]
    first, second, third = (feature.name for feature in dataset.features[:3])
    user.pick(view.across, third)
    points = [point for series in plotted(view.pair).values() for point in series.values.tolist()]
    assert sorted(points) == sorted(dataset.bags.instances[:, [2, 1]].tolist())
    assert view.single.canvas.rendering.title == f"{third} in molecules"
    user.pick(view.across, second)
    assert (view.across.chosen, view.up.chosen) == (second, first)
    user.open(files / "potency.csv")
    assert len(plotted(view.single)) == 3
