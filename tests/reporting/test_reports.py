import csv
import re
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from zipfile import ZipFile

import pytest
from sklearn.metrics import roc_auc_score

from mildm_core import Cancelled, DataError, write_report
from mildm_core.reporting import REPORT_SUFFIXES
from mildm_core.reporting.contents import report_of
from mildm_core.reporting.formats.latex_text import escaped
from mildm_core.reporting.formats.paging import PADDING, fitted
from mildm_core.reporting.tables import ReportTable
from tests.reporting.reading import sheets, shown
from tests.reporting.samples import ODD_NAMES, ODD_TITLE, by_fold

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

READABLE = ".html", ".pdf", ".tex", ".xlsx"


def areas(row):
    return by_fold(row, lambda y, _, scores: roc_auc_score(y, scores[:, 1]))


@pytest.mark.parametrize("suffix", READABLE)
def test_a_report_holds_the_findings_and_how_to_repeat_them(usual, tmp_path, suffix):
    text, auc = shown(usual, tmp_path, suffix), areas(usual.rows[1])
    digest = sha256(Path(usual.trials[0].source.path).read_bytes()).hexdigest()
    expected = [
        "of unseen bags correctly",
        "no: 20, yes: 20",
        "4-fold cross-validation",
        "from seed 7",
        "the positive class: yes",
        "corrected resampled t-test",
        "Nadeau",
        "J. Wu, S. Pan",
        "mildm evaluate 'two classes.arff' --method aMILLDM,pMILGDM",
        digest,
        "scikit-learn",
        "Majority class",
        "optimistic",
        "Shared work",
    ]
    if suffix != ".xlsx":
        low, high = usual.rows[1].interval("auc")
        expected.append(f"{auc.mean():.3f} ({low:.2f} to {high:.2f})")
    assert [words for words in expected if words not in text] == []
    assert "cancelled" not in text
    if suffix == ".html":
        page = (tmp_path / "report.html").read_text(encoding="utf-8")
        targets = re.findall(r'(?:src|href)="([^"]{1,10})', page)
        assert [target for target in targets if target[0] != "#"] == ["data:image"] * 8


def test_spreadsheets_hold_numbers_at_full_precision(several, tmp_path):
    write_report(several, tmp_path / "r.xlsx")
    write_report(several, tmp_path / "r.csv")
    book = sheets(tmp_path / "r.xlsx")
    lines = list(csv.reader((tmp_path / "r.csv").read_text(encoding="utf-8").splitlines()))
    for header, *rows in book["Results"], lines:
        assert len(rows) == 3 * 4
        found = {tuple(row[:2]): dict(zip(header, row, strict=True)) for row in rows}
        for row in several.rows:
            cells, auc = found[row.trial.name, row.name], areas(row)
            numbers = float(cells["AUC"]), float(cells["AUC deviation"])
            assert numbers == pytest.approx((auc.mean(), auc.std(ddof=1)), abs=1e-12)
    assert len(book["Mean ranks"]) == 1 + 3
    assert len(book["Differences between methods"]) == 1 + 3 * 3


@pytest.mark.parametrize("suffix", READABLE)
def test_names_stay_text(odd, tmp_path, suffix):
    text = shown(odd, tmp_path, suffix)
    if suffix == ".tex":  # whose fonts draw _ as a rule, and have no Cyrillic
        names = ["=1+1", "<b>bold</b>", r"\input{x}", "Yad HuoXing", "<script>50% & #1"]
    else:
        names = [*ODD_NAMES[:-1], "_Яд", ODD_TITLE]
    assert [name for name in names if name not in text] == []
    assert "活性" in text or "HuoXing" in text
    if suffix == ".xlsx":
        with ZipFile(tmp_path / "report.xlsx") as book:
            assert not any(b"<f>" in book.read(name) for name in book.namelist())


def test_a_name_in_csv_is_no_formula(left_out, tmp_path):
    trial = replace(left_out.trials[0], name="=1+1")
    baselines = (replace(left_out.baselines[0], trial=trial),)
    text = shown(replace(left_out, rows=(), baselines=baselines), tmp_path, ".csv")
    assert " '=1+1,Majority class" in text


def test_latex_compiles_with_any_character(failed, tmp_path):
    message = " ".join(map(chr, [*range(0x500), 0x2028, 0x4E2D, 0xD800, 0x1F600])) + " [x] ^^M"
    failure = replace(failed.failures[0], message=message)
    assert "Zhong" in shown(replace(failed, failures=(failure,)), tmp_path, ".tex")
    assert escaped("$5 --é") == r"\$5 -{}-\'{e}"


@pytest.mark.parametrize("suffix", REPORT_SUFFIXES)
def test_failures_and_cancelling_are_stated(failed, empty, tmp_path, suffix):
    text = shown(failed, tmp_path, suffix)
    assert "aMILLDM + ib1 failed on two classes: It ran out of memory." in text
    assert "cancelled" in text
    assert suffix == ".csv" or "On two classes: pMILGDM + ib1." in text
    assert "cancelled" in shown(empty, tmp_path, suffix)


@pytest.mark.parametrize(
    ("name", "present", "absent"),
    [
        ("left_out", ["leave-one-bag-out", "Measured once", "no command can"], ["seed", "±"]),
        (
            "one_class_tested",
            ["no bag of class no", "t-test over bags", "A dash means"],
            ["seed", "nan "],
        ),
        ("several", ["Friedman test", "Mean ranks", "Results on set2"], []),
    ],
)
def test_other_kinds_of_experiment(request, tmp_path, name, present, absent):
    text = shown(request.getfixturevalue(name), tmp_path, ".html")
    assert [words for words in present + absent if words in text] == present


@pytest.mark.parametrize("suffix", [".pdf", ".tex"])
def test_long_tables_continue_over_pages_under_their_heading(fifty, tmp_path, suffix):
    text = shown(fifty, tmp_path, suffix)
    assert all(re.search(rf"aMILLDM{i:02} \+ ib1 (\S )?0\.\d{{3}} \(0", text) for i in range(50))
    assert text.count("Method Balanced accuracy AUC") == 3  # the best few, and two pages of all
    assert "1,225 pairs" in text
    assert suffix == ".tex" or "page 3" in text


def test_a_wide_table_is_split_and_loses_no_column():
    header = ["Method", *(f"set{i}" for i in range(30))]
    parts = list(
        fitted(ReportTable("", header, [["long " * 40, *range(30)]]), 300, lambda t: 5 * len(t))
    )
    assert all(sum(column.width + 2 * PADDING for column in part) < 300.001 for part in parts)
    assert {part[0].heading for part in parts} == {"Method"}
    assert [column.heading for part in parts for column in part[1:]] == header[1:]


def test_the_methods_section_states_the_settings_that_were_used(usual):
    def settings_text(**choices):
        result = replace(usual, settings=replace(usual.settings, **choices))
        blocks = next(s for s in report_of(result).sections if s.title == "Methods").blocks
        return next(block.text for block in blocks if getattr(block, "lead", "") == "Settings.")

    assert "relative σ²: 1, or 32 for sparse data; scaling = auto" in settings_text()
    text = settings_text(paper=True, options={"aMILLDM.pool_size": 5})
    assert "aMILLDM (pool size = 5; σ² = 800,000;" in text
    assert "relative" not in text


@pytest.mark.parametrize("suffix", [".html", ".pdf"])
def test_cancelling_between_plots_keeps_the_earlier_file(usual, tmp_path, suffix):
    def cancel(done, _):
        if 0 < done < 0.5:
            raise Cancelled

    (path := tmp_path / f"r{suffix}").write_text("earlier")
    with pytest.raises(Cancelled):
        write_report(usual, path, cancel)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("suffix", REPORT_SUFFIXES)
def test_a_bad_place_or_name_gets_a_plain_message(empty, tmp_path, suffix):
    with pytest.raises(DataError, match="Could not write"):
        write_report(empty, tmp_path / "missing" / f"r{suffix}")
    with pytest.raises(DataError, match=suffix):
        write_report(empty, tmp_path / "r.docx")
