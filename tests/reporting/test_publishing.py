"""Figures as a journal wants them."""

import csv
import re
import zlib
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from matplotlib.text import Text
from scipy import sparse

import mildm_core as mildm
from mildm_core.bags import Bags
from mildm_core.data.features import Feature
from mildm_core.model import load_project
from mildm_core.reporting import figures
from mildm_core.reporting.figures.saving import on_paper
from mildm_core.support.words import Words
from tests.model.test_features import mixed_data
from tests.reporting.samples import ODD_NAMES, ODD_TITLE, made_up

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

LONG = ["Acute lymphoblastic leukaemia, relapsed after treatment", "Healthy volunteer", "W" * 30]


@pytest.fixture(scope="module")
def grid():
    sets = [made_up(["no", "yes"], f"set{seed}", seed) for seed in range(2)]
    sets[0] = replace(sets[0], words=Words("patient", "cell"))
    methods = {"methods": "aMILLDM,pMILGDM,MILMR,MILR", "classifiers": "ib1,nb,j48"}
    return mildm.evaluate(sets, **methods, folds=2, repeats=1, pool_sweep=True, probabilities=True)


def words_in(figure):
    figure.draw_without_rendering()
    return " | ".join(" ".join(text.get_text().split()) for text in figure.findobj(Text))


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def text_sizes(pdf):
    """In points, as the PDF's own drawing commands set them."""
    streams = re.findall(rb"stream\n(x.*?)\nendstream", pdf.read_bytes(), re.DOTALL)
    commands = b"".join(zlib.decompress(stream) for stream in streams)
    return [float(size) for size in re.findall(rb"/F\d+\s+([\d.]+)\s+Tf", commands)]


def test_a_method_has_one_style_in_every_figure_of_a_run(grid):
    points, dashes = {}, {}
    for trial in grid.trials:
        every = grid.rows_of(trial)
        for rows in every, every[::-2], figures.leading_rows(every), every[-2:-1]:
            curves = [
                draw(rows)
                for draw in (
                    figures.roc_figure,
                    figures.precision_recall_figure,
                    figures.calibration_figure,
                    figures.pool_size_figure,
                )
            ]
            for figure in *curves, figures.comparison_figure(rows, grid.baseline_of(trial)):
                for line in figure.axes[0].lines:
                    name = line.get_label()
                    points.setdefault(name, set()).add((line.get_color(), line.get_marker()))
                    if figure in curves:
                        dashes.setdefault(name, set()).add(str(line._unscaled_dash_pattern))
    assert len(points) == 10 == len(set.union(*points.values()))
    assert {len(styles) for styles in (*points.values(), *dashes.values())} == {1}


def test_the_rows_of_an_old_project_have_places_too():
    (path,) = (Path(__file__).parents[1] / "format-1").glob("*.mildmproj")
    for result in load_project(path).results:
        places = {(row.name, row.place) for row in result.rows}
        assert sorted(place for _, place in places) == list(range(len({n for n, _ in places})))


@pytest.mark.parametrize("theme", [figures.LIGHT, figures.DARK])
def test_any_two_methods_differ_in_more_than_colour(theme):
    for first, second in combinations(map(theme.line, range(35)), 2):
        assert sum(first[key] != second[key] for key in ("color", "marker", "linestyle")) >= 2


def test_the_heat_map_puts_each_value_under_its_method_and_classifier(grid):
    rows = grid.rows_of(grid.trials[0])
    (axes,) = figures.grid_figure(rows, metric="auc").axes
    across, down = (
        [t.get_text() for t in axis.get_ticklabels()] for axis in (axes.xaxis, axes.yaxis)
    )
    cells = {text.get_position(): text for text in axes.texts}
    for row in rows:
        x = across.index(row.classifier) if row.classifier else 1
        assert cells[x, down.index(row.method)].get_text() == f"{row.metric('auc').mean:.3f}"
    means = sorted((row.metric("auc").mean for row in rows), reverse=True)
    leading = figures.leading_rows(rows, metric="auc")
    assert [row.metric("auc").mean for row in leading] == pytest.approx(means[:5])
    assert [t.get_text() for t in axes.texts if t.get_weight() == "bold"] == [f"{means[0]:.3f}"]
    assert figures.is_grid(rows) and not figures.is_grid(rows[:3])


def test_the_pool_size_plot_has_the_runs_own_size_and_interval(grid, tmp_path):
    row = grid.row("aMILLDM", "ib1", "set0")
    figure = figures.pool_size_figure([row])
    shown = words_in(figure)
    assert "by pool size on set0" in shown and "Cells in the pool" in shown
    assert "(run at 20)" in shown and "95% band" in shown  # one for each training bag
    figures.save_figure(figure, tmp_path / "sizes.csv")
    (line,) = (line for line in table(tmp_path / "sizes.csv") if line["Pool size"] == "20")
    ends = float(line["95% low"]), float(line["95% high"])
    assert ends == pytest.approx(row.interval("balanced_accuracy"))


def test_the_numbers_of_a_roc_curve_are_those_drawn(grid, tmp_path):
    rows = grid.rows[:2]
    figures.save_figure(figure := figures.roc_figure(rows), tmp_path / "roc.csv")
    for line in figure.axes[0].lines:
        own = [each for each in table(tmp_path / "roc.csv") if each["Method"] == line.get_label()]
        x, y, low, high = np.array([list(each.values())[2:] for each in own], float).T
        np.testing.assert_allclose(np.column_stack([x, y]), line.get_xydata(), atol=1e-7)
        assert (low <= y + 1e-7).all() and (y <= high + 1e-7).all() and (high - low).mean() > 0.2


def test_every_figure_of_a_run_is_a_one_column_drawing_with_legible_text(usual, tmp_path):
    written = figures.save_figures(usual, tmp_path / "new")
    drawings = [path for path in written if path.suffix == ".pdf"]
    assert len(drawings) == 8 and tmp_path / "new" / "two classes roc.pdf" in drawings
    for path in drawings:
        pdf = path.read_bytes()
        assert min(text_sizes(path)) >= 7, path.name
        assert b"/FontFile2" in pdf and b"/Type3" not in pdf and b"/Subtype /Image" not in pdf
        assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) == pytest.approx(
            85 / 25.4 * 72
        )
        assert table(path.with_suffix(".csv"))


@pytest.mark.parametrize("size", figures.FIGURE_SIZES)
def test_long_names_are_whole_and_inside_the_figure(fifty, size):
    data = made_up(LONG, "A study with a rather long name, and its cohort of 2024")
    rows = mildm.evaluate(data, methods="MILMR,aMILLDM", folds=2, repeats=1).rows
    named = [
        figures.roc_figure(rows),
        figures.roc_figure(rows[:1]),
        figures.confusion_figure(rows[0]),
        figures.class_balance_figure(data.class_counts(), dataset=data),
        figures.feature_by_class_figure(data, "f1"),
    ]
    crowded = [
        figures.comparison_figure(fifty.rows, fifty.baselines[0]),
        figures.grid_figure(fifty.rows),
    ]
    for figure in *named, *crowded:
        with on_paper(figure, size):
            shown = words_in(figure)
            assert figure in crowded or (LONG[0] in shown and data.name in shown)
            drawn = figure.get_tightbbox()
            assert drawn.min.min() >= 0 and (drawn.max <= figure.get_size_inches()).all()
            assert min(text.get_fontsize() for text in figure.findobj(Text)) >= 7


def test_a_title_is_text_and_the_figure_keeps_its_own(odd, tmp_path):
    figure = figures.grid_figure(odd.rows)
    with on_paper(figure, "two columns", r"$\frac{$ <b>"):
        assert r"\$\frac{\$ <b>" in words_in(figure)
    assert ODD_TITLE in words_in(figure) and figure.get_figwidth() == 7
    figures.save_figure(figures.confusion_figure(odd.rows[0]), tmp_path / "counts.csv")
    assert ODD_NAMES[0] not in {line["Actual class"] for line in table(tmp_path / "counts.csv")}
    figure.suptitle("Mine")
    figure.axes[0].set_xlabel("Also mine")
    with on_paper(figure, "one column"):
        assert {"Mine", "Also mine"} <= set(words_in(figure).split(" | "))
    with pytest.raises(mildm.SettingsError, match="one column"):
        figures.save_figure(figure, tmp_path / "a.pdf", size="wide")
    with pytest.raises(mildm.SettingsError, match="no numbers"):
        figures.save_figure(figures.roc_figure([]), tmp_path / "a.csv")


@pytest.mark.parametrize("is_sparse", [False, True])
def test_a_feature_by_class_counts_every_instance_and_a_pair_samples_each_class(is_sparse):
    values = np.random.default_rng(0).poisson(2, (30_000, 2)).astype(float)
    data = mildm.Dataset.from_arrays([values[:29_900], values[29_900:]], ["many", "few"])
    if is_sparse:
        data = replace(data, bags=Bags(sparse.csr_array(values), data.bags.offsets))
    _, lines = figures.feature_by_class_figure(data, "f2").numbers()
    counts = [count for kind, _, _, count, _ in lines if kind == "Class many"]
    assert counts == np.bincount(values[:29_900, 1].astype(int)).tolist()
    dots = {
        d.get_label(): d.get_xydata()
        for d in figures.pair_by_class_figure(data, "f1", "f2").axes[0].lines
    }
    assert len(dots["Class many"]) == 2000
    assert sorted(dots["Class few"].tolist()) == sorted(values[29_900:].tolist())
    with pytest.raises(mildm.SettingsError, match="no feature called f9"):
        figures.feature_by_class_figure(data, "f9")


def test_nominal_features_numeric_labels_and_no_labels_are_plotted():
    data = mixed_data()
    _, lines = figures.feature_by_class_figure(data, "colour").numbers()
    assert {kind for kind, value, count, _ in lines if value == "red" and count} == {"Class 1"}
    bags = [np.full((2, 2), float(number)) for number in range(6)]
    numbers = mildm.Dataset.from_arrays(bags, [0.5, 1.5, 2.5, 3.5, 4.5, 5.5], task="regression")
    numbers = replace(numbers, features=(Feature(r"$\frac$"), Feature("day", "date")))
    figure = figures.pair_by_class_figure(numbers, r"$\frac$", "day")
    assert "0.5 to 1.5" in words_in(figure) and len(figure.axes[0].lines) == 3
    unlabelled = replace(data, labels=(None,) * len(data.ids))
    assert "No label" in words_in(figures.feature_by_class_figure(unlabelled, "size"))
