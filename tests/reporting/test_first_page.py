import re
from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader
from sklearn.metrics import balanced_accuracy_score

import mildm_core as mildm
from mildm_core.reporting import tables
from mildm_core.reporting.tables import cell_text
from tests.reporting.reading import sheets, shown, text_of
from tests.reporting.samples import by_fold, made_up
from tests.samples import graded, planted, planted_dataset


def pages(result, folder, **choices):
    mildm.write_report(result, folder / "report.pdf", **choices)
    return [
        " ".join(page.extract_text().split()) for page in PdfReader(folder / "report.pdf").pages
    ]


def balanced(row):
    return by_fold(row, lambda y, said, _: balanced_accuracy_score(y, said)).mean()


@pytest.mark.parametrize("name", ["usual", "odd", "several", "one_class_tested", "left_out"])
def test_the_first_page_stands_alone(request, tmp_path, name):
    first, second, *_ = pages(request.getfixturevalue(name), tmp_path)
    parts = "The question", "The data", "The answer", "Figure 1", "What drives it", "Cautions"
    assert [part for part in parts if part not in first] == []
    assert "95% interval" in first
    assert not re.search(r"\bp [=<≤≥]|Figure 2|\bnan\b", first)
    assert "Cautions" not in second


def test_the_answer_is_yes_only_where_something_was_learned(tmp_path):
    bags, y, _ = planted(60)
    noise = mildm.Dataset.from_arrays(bags, np.random.default_rng(0).permutation(y))
    for data, is_learned in (planted_dataset(60), True), (noise, False):
        result = mildm.evaluate(data, methods="MILR", folds=5, repeats=1)
        first = pages(result, tmp_path)[0]
        assert ("The answer. Yes" in first) == is_learned
        assert f"was {balanced(result.row()):.0%} (95% interval" in first


def test_the_default_report_is_short_and_its_appendix_starts_a_page(tmp_path):
    data = planted_dataset()
    texts = pages(mildm.evaluate(data, folds=2, repeats=1), tmp_path, datasets=data)
    (start,) = [n for n, text in enumerate(texts) if text.startswith("Appendix")]
    assert start <= 4
    assert "non-negative least-squares" in " ".join(texts[:start])
    assert "most accurate" not in " ".join(texts)


@pytest.mark.parametrize("name", ["usual", "odd"])
def test_figures_in_the_pdf_are_vectors(request, tmp_path, name):
    texts = pages(request.getfixturevalue(name), tmp_path)
    book = PdfReader(tmp_path / "report.pdf").pages
    assert not any(len(page.images) for page in book)
    assert "False positive rate" in " ".join(texts)  # an axis label, which only a figure has


def test_latex_gets_its_figures_whatever_the_report_is_called(left_out, tmp_path):
    mildm.write_report(left_out, path := tmp_path / "50% of {it}.tex")
    figures = re.findall(r"includegraphics\[.*\]\{(.*)\}", path.read_text())
    assert figures
    assert {file.name for file in tmp_path.glob("*.pdf")} == set(figures)
    assert "False positive rate" in text_of(path.rename(tmp_path / "moved.tex"))


def test_tables_are_best_first_with_the_best_and_its_equals_marked(tmp_path):
    result = mildm.evaluate(planted_dataset(80), methods="MILMR,MILR", folds=5, repeats=1)
    good, guess = result.row("MILR"), result.baselines[0]
    one_wrong = good.predicted.copy()
    one_wrong[np.flatnonzero(good.predicted == good.trial.actual)[0]] ^= 1
    rows = (
        replace(guess, method="poor"),
        replace(good, method="close", predicted=one_wrong, per_fold={}),
        good,
    )
    result = replace(result, rows=rows)
    names = [cell_text(line[0]) for line in tables.results_table(result).rows]
    assert names == ["MILR ★", "close ≈", "poor", "Majority class"]
    mildm.write_report(result, tmp_path / "r.xlsx")
    assert [(line[1], line[-1]) for line in sheets(tmp_path / "r.xlsx")["Results"][1:4]] == [
        ("MILR", "best"),
        ("close", "not clearly behind the best"),
        ("poor", ""),
    ]


@pytest.mark.parametrize("kind", ["classes", "numbers"])
def test_a_report_uses_the_users_words_and_states_their_choices(tmp_path, kind):
    bags, y, _ = planted(40, shift=8) if kind == "classes" else graded(40)
    lines = ["id,donor,batch,a,b,outcome"]
    for n, (bag, label) in enumerate(zip(bags, y, strict=True)):
        lines += [f"s{n},d{n // 2},{n % 3},{row[0]},{row[1]},{label}" for row in bag]
    (path := tmp_path / "bag study.csv").write_text("\n".join(lines))
    columns = {"bag_column": "id", "label_column": "outcome", "group_column": "donor"}
    data = mildm.read(path, ignore="batch", bag_word="slide", instance_word="tile", **columns)
    text = shown(
        mildm.evaluate(data, methods="aMILLDM,MILMR", folds=3, repeats=1), tmp_path, ".html"
    )
    expected = [
        "bag study has 40 slides from 20 donors",
        "the slides of unseen donors",
        "id named the slides, outcome gave the label and donor gave the groups",
        "not used as features: batch",
        "none of which was ever split",
    ]
    assert [words for words in expected if words not in text] == []
    before_sources = text[: text.index("References")].replace("bag study", "")
    # Only the sentence that defines the terms has ours.
    assert re.findall(r"(?i)(?<!-)\b(?:bag|instance)s?\b", before_sources) == ["bag", "instances"]


def test_the_cut_off_comes_after_all_that_is_said_about_guessing():
    result = mildm.evaluate(
        made_up(["no", "yes"]), methods="MILMR", folds=2, repeats=1, sensitivity=0.9
    )
    (verdict,) = mildm.summary(result)
    assert verdict.rindex("that guess") < verdict.index("With the cut-off")
