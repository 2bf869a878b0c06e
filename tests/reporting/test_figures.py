from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from itertools import pairwise

import matplotlib
import numpy as np
import pytest
from matplotlib.text import Text
from sklearn import metrics

import mildm_core as mildm
from mildm_core.data.projection import Picture
from mildm_core.reporting import figures
from mildm_core.reporting.figures import DARK, LIGHT
from tests.reporting.samples import ODD_NAMES, by_fold

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # missing glyphs, collapsed layouts


def lines(axes):
    return {line.get_label(): line.get_xydata() for line in axes.lines}


def texts(figure):
    figure.fit()
    return [text.get_text() for text in figure.findobj(Text)]


def picture(labels):
    points = np.arange(2.0 * len(labels)).reshape(-1, 2)
    return Picture(points, tuple(labels), tuple(labels), "$Before$", "x", "y")


def by_repetition(row, measure, code):
    trial = row.trial
    parts = (trial.repeat == repeat for repeat in np.unique(trial.repeat))
    return np.mean([measure(trial.actual[part] == code, row.scores[part, code]) for part in parts])


def test_a_roc_curve_pools_each_repetition_and_is_named_by_the_tables_auc(odd):
    panels = figures.roc_figure(odd.rows).axes
    (together,) = figures.roc_figure(odd.rows[:1]).axes
    for code, (name, axes) in enumerate(zip(odd.trials[0].classes, panels, strict=True)):
        np.testing.assert_array_equal(lines(together)[name], lines(axes)[odd.rows[0].name])
        for row in odd.rows:
            x, y = lines(axes)[row.name].T
            areas = by_fold(row, lambda y, _, s, c=code: metrics.roc_auc_score(y == c, s[:, c]))
            assert row.roc(name).area == pytest.approx(areas.mean())
            pooled = by_repetition(row, metrics.roc_auc_score, code)
            assert np.trapezoid(y, x) == pytest.approx(pooled, abs=1e-6)


def test_precision_recall_shows_average_precision_and_chance(usual):
    figure, row = figures.precision_recall_figure(usual.rows), usual.rows[0]
    expected = by_repetition(row, metrics.average_precision_score, 1)
    x, y = lines(figure.axes[0])[row.name].T
    assert np.trapezoid(y, x) == pytest.approx(expected, abs=1e-6)
    assert f"{row.name} (AP {expected:.3f})" in texts(figure)
    assert set(figure.axes[0].collections[0].get_segments()[0][:, 1]) == {0.5}


@pytest.mark.parametrize(
    ("draw", "option", "value"),
    [(figures.pool_size_figure, "pool_size", 3), (figures.sigma_figure, "width", 0.5)],
)
def test_a_swept_point_equals_a_run_with_that_option(usual, draw, option, value):
    alone = mildm.evaluate(
        usual.trials[0].source.path, folds=4, repeats=2, seed=7, options={option: value}
    )
    figure = draw(usual.rows, metric="auc")
    points = dict(lines(figure.axes[0])["aMILLDM + ib1"].tolist())
    assert points[value] == pytest.approx(alone.row().metric("auc").mean)
    ringed = figure.axes[0].collections[0].get_offsets()[0]
    assert ringed[1] == points[ringed[0]] == pytest.approx(max(points.values()))
    assert "Best point (optimistic)" in texts(figure)


def test_maximum_and_average_summarise_the_pool_size_curves(usual):
    curve = lines(figures.pool_size_figure(usual.rows, metric="auc").axes[0])["pMILGDM + ib1"]
    dots = lines(figures.max_average_figure(usual.rows).axes[1])
    assert dots["pMILGDM + ib1: maximum (optimistic)"][0, 0] == curve[:, 1].max()
    assert dots["pMILGDM + ib1: average over pool sizes"][0, 0] == pytest.approx(curve[:, 1].mean())


def test_the_comparison_puts_each_mean_beside_its_name(usual):
    (axes,) = figures.comparison_figure(usual.rows, usual.baselines[0], metric="accuracy").axes
    names = [label.get_text() for label in axes.get_yticklabels()]
    for row in usual.rows:
        values = by_fold(row, lambda y, said, _: np.mean(y == said))
        place = names.index(row.name)
        assert lines(axes)[row.name][0] == pytest.approx([values.mean(), place])
        ends = axes.collections[0].get_segments()[place][:, 0]
        assert ends == pytest.approx(row.interval("accuracy"))


def test_ranks_and_confusion(several, odd):
    ranking = mildm.rank_methods(several)
    dots = lines(figures.ranks_figure(ranking).axes[0])
    assert {name: xy[0, 0] for name, xy in dots.items()} == ranking.mean_ranks
    row = odd.rows[0]
    cells = {t.get_position(): t.get_text() for t in figures.confusion_figure(row).axes[0].texts}
    counts = metrics.confusion_matrix(row.trial.actual, row.predicted)
    assert cells == {(x, y): str(count) for (y, x), count in np.ndenumerate(counts)}


def test_pictures_of_the_data():
    def bars(figure, size):
        return {bar.get_label(): size(bar) for bar in figure.axes[0].patches if size(bar)}

    sizes = figures.bag_sizes_figure(np.array([1, 2, 3, 60]))
    assert bars(sizes, lambda bar: bar.get_height()) == {"1 to 2": 2, "3 to 4": 1, "59 to 60": 1}
    counts = {"_a": 3, "b": 9}
    assert bars(figures.class_balance_figure(counts), lambda bar: bar.get_width()) == counts
    before, after = figures.scatter_figure([picture("aba"), picture("bbb")]).axes
    assert lines(before)["a"].tolist() == [[0, 1], [4, 5]]
    assert before.lines[1].get_color() == after.lines[0].get_color() != before.lines[0].get_color()


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_no_two_of_fifty_series_look_alike(theme):
    styles = [theme.line(position) for position in range(50)]
    assert len({(style["color"], style["marker"]) for style in styles}) == 50
    assert len({(style["linestyle"], style["marker"]) for style in styles[:15]}) == 15


@pytest.mark.parametrize("count", [1, 15, 50])
def test_names_fit_a_small_window_and_leave_the_data_clear(fifty, count):
    rows = fifty.rows[:count]
    roc = figures.roc_figure(rows, DARK)
    comparison = figures.comparison_figure(rows, fifty.baselines[0])
    for figure in roc, comparison:
        figure.set_size_inches(7, 4)
        figure.draw_without_rendering()
        legend, axes = figure.legends[0].get_window_extent(), figure.axes[0]
        assert figure.bbox.count_contains(legend.corners()) == 4
        assert not legend.overlaps(axes.get_tightbbox())
        assert axes.bbox.width > 250
    assert len(roc.legends[0].get_texts()) == count + 2  # the band, and chance
    names = [label.get_window_extent() for label in comparison.axes[0].get_yticklabels()]
    assert all(below.y1 <= above.y0 + 1 for above, below in pairwise(names))


def test_names_are_never_formulas_and_never_hidden(odd):
    broken = [r"$\frac{$", r"\$a$b$", "two\nlines", "\U0010fffd"]
    drawn = [
        figures.roc_figure(odd.rows[:1]),
        figures.confusion_figure(odd.rows[0]),
        figures.class_balance_figure(dict.fromkeys(ODD_NAMES + broken, 1)),
        figures.scatter_figure(picture(ODD_NAMES + broken)),
    ]
    for figure in drawn:
        with matplotlib.rc_context({"svg.fonttype": "none"}):
            figure.savefig(svg := BytesIO(), format="svg")
        for name in "=1+1", "&lt;b&gt;bold&lt;/b&gt;", "$x_1$", r"\input{x}", "_Яд":
            assert f'">{name}' in svg.getvalue().decode()


def test_a_plot_with_nothing_to_show_says_why(one_class_tested, left_out):
    rows, (baseline,) = one_class_tested.rows, one_class_tested.baselines
    reasons = {
        "No method has finished.": [
            figures.roc_figure([]),
            figures.comparison_figure([], baseline),
        ],
        "This run has no sweep of σ².": [figures.sigma_figure(rows)],
        "This run has no sweep of pool size.": [figures.max_average_figure(left_out.rows)],
        "The test bags lack a class that this plot needs.": [
            figures.roc_figure(rows),
            figures.pool_size_figure(rows, metric="auc"),
            figures.comparison_figure(rows, baseline, metric="auc"),
        ],
    }
    for reason, drawn in reasons.items():
        assert all(reason in texts(figure) for figure in drawn)


def test_threads_draw_the_same_picture_and_change_no_global_setting(usual):
    def pixels(_):
        figures.sigma_figure(usual.rows, DARK).savefig(raw := BytesIO(), format="raw")
        return raw.getvalue()

    before = matplotlib.rcParams.copy()
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(pixels, range(3)))) == 1
    assert dict.__eq__(matplotlib.rcParams, before)


def test_saving(usual, tmp_path):
    figure = figures.roc_figure(usual.rows)
    for name, start in {"ж.PNG": b"\x89PNG", "a.svg": b"<?xml", "a b.pdf": b"%PDF"}.items():
        figures.save_figure(figure, tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    with pytest.raises(mildm.DataError, match=r"\.png or \.svg or \.pdf"):
        figures.save_figure(figure, tmp_path / "a.jpg")
    assert len(list(tmp_path.iterdir())) == 3
