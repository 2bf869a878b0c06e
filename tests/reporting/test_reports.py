import csv
import html
import re
import shutil
import subprocess
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from zipfile import ZipFile

import pytest
from python_calamine import CalamineWorkbook
from sklearn.metrics import roc_auc_score

from mildm_core import Cancelled, DataError, write_report
from mildm_core.reporting import REPORT_SUFFIXES
from mildm_core.reporting.contents import report_of
from mildm_core.reporting.formats.latex_text import escaped
from mildm_core.reporting.formats.paging import PADDING, fitted
from mildm_core.reporting.tables import ReportTable
from tests.reporting.samples import ODD_NAMES, ODD_TITLE, by_fold

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore:.*load_merged_cells")

READABLE = ".html", ".pdf", ".tex", ".xlsx"


def run(program, *arguments, folder=None):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    done = subprocess.run([program, *arguments], cwd=folder, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout.decode(errors="replace")


def sheets(path):
    with CalamineWorkbook.from_path(path) as book:
        return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}


def shown(result, folder, suffix):
    """The words that a reader of the report sees."""
    write_report(result, path := folder / f"report{suffix}")
    if suffix == ".tex":
        flags = "-no-shell-escape", "-halt-on-error", "-interaction=batchmode"
        run("pdflatex", *flags, path.name, folder=folder)
        assert b"Overfull" not in path.with_suffix(".log").read_bytes()
    if suffix in (".tex", ".pdf"):
        text = run("pdftotext", "-layout", "-enc", "UTF-8", path.with_suffix(".pdf"), "-")
    elif suffix == ".xlsx":
        text = " ".join(str(c) for rows in sheets(path).values() for row in rows for c in row)
    else:
        text = path.read_text(encoding="utf-8")
        text = html.unescape(re.sub("<[^>]*>", " ", text)) if suffix == ".html" else text
    return " ".join(text.split())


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
    assert all(re.search(rf"aMILLDM{i:02} \+ ib1 0\.\d{{3}} \(0", text) for i in range(50))
    assert text.count("Method Balanced accuracy AUC") == 2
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
    def first_entry(**choices):
        result = replace(usual, settings=replace(usual.settings, **choices))
        return (
            next(s for s in report_of(result).sections if s.title == "Methods").blocks[0].texts[0]
        )

    assert "Relative σ²: 1, or 32 for sparse data. Scaling: auto." in first_entry()
    entry = first_entry(paper=True, options={"aMILLDM.pool_size": 5})
    assert "Pool size: 5. σ²: 800,000." in entry
    assert "Relative" not in entry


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
