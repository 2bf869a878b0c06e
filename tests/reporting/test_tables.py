import subprocess
import sys

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from mildm_core import Dataset, compare, evaluate, rank_methods
from mildm_core.evaluation.results import Spread
from mildm_core.reporting import tables
from mildm_core.reporting.tables import (
    Plain,
    PValue,
    ReportTable,
    Seconds,
    cell_text,
    flat,
    sort_key,
)
from tests.reporting.samples import by_fold


def column(table, name):
    return [row[table.header.index(name)] for row in table.rows]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (Spread(0.91249, 0.05, 10), "0.912 ± 0.050"),
        (Spread(0.5, 0.0, 1), "0.500"),
        (Spread(np.nan, np.nan, 10), "–"),
        (None, "–"),
        (np.int64(12345), "12,345"),
        (PValue(0.0004), "< 0.001"),
        (PValue(0.049), "0.049"),
        (Seconds(0.0123), "12.30 ms"),
        (Seconds(61), "61.00 s"),
        (Plain(0.03125), "0.03125"),
        ("007", "007"),
    ],
)
def test_cell_text(cell, text):
    assert cell_text(cell) == text


def test_cells_of_any_kind_sort_together():
    spread = Spread(0.2, 0.9, 3)
    cells = ["B", "10", 0.5, "a", spread, "9", np.nan]
    assert sorted(cells, key=sort_key) == [np.nan, spread, 0.5, "9", "10", "a", "B"]


def test_a_spreadsheet_gets_deviations_only_where_there_are_some():
    rows = [("a", Spread(0.5, 0.25, 4), Spread(1.0, 0, 1), Seconds(2)), ("b", None, None, None)]
    header, lines = flat(ReportTable("", ("Name", "AUC", "Recall", "Time"), rows))
    assert header == ["Name", "AUC", "AUC deviation", "Recall", "Time (s)"]
    assert lines == [["a", 0.5, 0.25, 1.0, 2.0], ["b", None, None, None, None]]


@pytest.mark.parametrize(
    ("name", "measure"),
    [
        ("F-measure", lambda y, said, _: metrics.f1_score(y, said)),
        ("AUC", lambda y, _, scores: metrics.roc_auc_score(y, scores[:, 1])),
        ("Balanced accuracy", lambda y, said, _: metrics.balanced_accuracy_score(y, said)),
    ],
)
def test_results_match_scikit_learn(usual, name, measure):
    table = tables.results_table(usual)
    assert column(table, "Method") == [*(r.name for r in compare(usual).ranked), "Majority class"]
    for cell, row in zip(column(table, name), tables.listed_rows(usual), strict=True):
        values = by_fold(row, measure)
        assert cell == pytest.approx((values.mean(), values.std(ddof=1), 8))


def test_a_missing_class_gives_a_dash_and_one_split_no_deviation(one_class_tested):
    table = tables.results_table(one_class_tested)
    assert cell_text(column(table, "AUC")[0]) == "–"
    assert "dash" in table.caption
    assert not any("±" in cell_text(cell) for row in table.rows for cell in row)


def test_significance_is_the_corrected_t_test(usual):
    first, second = (
        by_fold(row, lambda y, said, _: metrics.balanced_accuracy_score(y, said))
        for row in usual.rows
    )
    differences = first - second
    t = differences.mean() / np.sqrt((1 / 8 + 1 / 3) * differences.var(ddof=1))
    ((ahead, _, difference, p, _, _),) = tables.significance_table(compare(usual)).rows
    assert ahead == usual.rows[int(t < 0)].name
    assert (difference, p) == pytest.approx((abs(differences.mean()), 2 * stats.t.sf(abs(t), 7)))


def test_mean_ranks_follow_from_the_overview(several):
    *methods, _ = tables.overview_table(several, "auc").rows
    means = np.array([[cell.mean for cell in row[1:]] for row in methods]).round(12)
    ranks = stats.rankdata(-means, axis=0).mean(axis=1)
    expected = {row[0]: rank for row, rank in zip(methods, ranks, strict=True)}
    assert dict(tables.ranks_table(rank_methods(several, "auc")).rows) == pytest.approx(expected)


def test_confusion_and_outcomes_count_the_same_mistakes(usual):
    row = usual.rows[0]
    counts = metrics.confusion_matrix(row.trial.actual, row.predicted)
    assert tables.confusion_table(row).rows == [("no", *counts[0]), ("yes", *counts[1])]
    assert sum(column(tables.outcomes_table(row), "Times wrong")) == counts[0, 1] + counts[1, 0] > 0


def test_each_class_has_its_auc(odd):
    table, row = tables.class_auc_table(odd.rows), odd.rows[1]
    for code, name in enumerate(row.trial.classes):
        areas = by_fold(row, lambda y, _, s, c=code: metrics.roc_auc_score(y == c, s[:, c]))
        assert column(table, name)[1] == pytest.approx(areas.mean())


def test_data_and_sweep_tables(usual):
    line = "two classes", 40, 119, 5, "2 to 4, median 3", "no: 20, yes: 20", "yes"
    assert tables.data_table(usual.trials).rows == [line]
    points = tables.sweep_points_table(usual.rows[:1], "sigma")
    areas = dict(zip(column(points, "Relative σ²"), column(points, "AUC"), strict=True))
    ((_, as_run, average, best, at),) = tables.sweep_table(usual.rows[:1], "sigma", "auc").rows
    assert as_run == pytest.approx(areas[1])
    assert average == pytest.approx(np.mean(list(areas.values())))
    assert best == areas[at] == pytest.approx(max(areas.values()))


def test_tables_and_spreadsheets_import_no_heavy_library():
    code = (
        "import sys, mildm_core.reporting.formats.sheets;"
        "heavy = {'matplotlib', 'sklearn', 'reportlab', 'PySide6', 'pandas', 'jinja2'};"
        "print(heavy & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_frame_keeps_numbers_and_splits_deviations(usual):
    frame = tables.results_table(usual).to_frame().set_index("Method")
    auc = usual.rows[0].metric("auc")
    assert frame.loc["aMILLDM + ib1", ["AUC", "AUC deviation"]].tolist() == [auc.mean, auc.std]
    assert all(dtype == np.float64 for dtype in frame.dtypes)


def test_missing_numbers_and_names_made_of_digits_keep_their_kind_in_a_frame():
    frame = ReportTable("", ("Bag", "Score", "Tests"), [("007", None, 3)]).to_frame()
    assert frame["Bag"].tolist() == ["007"]
    assert [frame[name].dtype.kind for name in ("Score", "Tests")] == ["f", "i"]
    assert ReportTable("", ("Bag",), []).to_frame().shape == (0, 1)


def test_a_frame_without_pandas_names_the_remedy(usual, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ValueError, match="pip install pandas"):
        tables.results_table(usual).to_frame()


def test_a_long_table_is_short_at_the_prompt_and_in_a_notebook():
    table = ReportTable("Bags", ("Bag",), [(number,) for number in range(1000)])
    assert repr(table) == "<ReportTable 'Bags': 1,000 × 1>"
    assert table._repr_html_().count("<td") == 60
    assert "60 of 1,000 rows" in table._repr_html_()


def test_text_stays_text_in_a_notebook():
    page = ReportTable("<b>", ("<b>",), [("<b>",)], caption="<b>")._repr_html_()
    assert "<b>" not in page
    assert page.count("&lt;b&gt;") == 4


def test_a_perfect_score_shows_how_little_is_known():
    labels = ["no", "yes"] * 30
    random = np.random.default_rng(0)
    bags = [random.normal(size=(2, 2)) + 50 * (label == "yes") for label in labels]
    data = Dataset.from_arrays(bags, labels)
    headline, rest = tables.results_tables(evaluate(data, repeats=1, probabilities=False))
    wilson = stats.binomtest(30, 30).proportion_ci(method="wilson").low
    assert cell_text(column(headline, "Recall (sensitivity)")[0]) == f"1.000 ({wilson:.2f} to 1.00)"
    assert cell_text(column(rest, "Brier score")[0]) == "–"
    assert "turned off" in rest.caption
