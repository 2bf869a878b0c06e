from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader

import mildm_core as mildm
from mildm_core.cli import main
from tests.reporting.reading import text_of
from tests.reporting.samples import ODD_NAMES, ODD_TITLE, made_up
from tests.samples import graded, planted, planted_dataset


@pytest.fixture(scope="module")
def slides(tmp_path_factory):
    """A file of tiles with positions."""
    random, (bags, y, _) = np.random.default_rng(0), planted(40)
    lines = ["slide,centroid_x,centroid_y,a,b,grade"]
    for n, (bag, label) in enumerate(zip(bags, y, strict=True)):
        for row in bag:
            x, up = random.uniform(0, 900, 2)
            lines.append(f"s{n},{x},{up},{row[0]},{row[1]},{['low', 'high'][label]}")
    (path := tmp_path_factory.mktemp("data") / "slides.csv").write_text("\n".join(lines))
    return path


@pytest.mark.parametrize("suffix", mildm.MODEL_REPORT_SUFFIXES)
def test_a_saved_model_reports_its_test_and_its_features(tmp_path, suffix):
    data = planted_dataset()
    result = mildm.evaluate(data, methods="aMILLDM", folds=3, repeats=1)
    mildm.train_row(data, result, result.row()).save(tmp_path / "m.mildm")
    model = mildm.load_model(tmp_path / "m.mildm")
    mildm.write_model_report(model, path := tmp_path / f"r{suffix}", dataset=data)
    text, (low, high) = text_of(path), result.row().interval("balanced_accuracy")
    expected = (
        f"{low:.0%} to {high:.0%}",
        "20 of class 0 and 20 of class 1",
        "Judged on planted",
        "Pool",
    )
    assert [words for words in expected if words not in text] == []


def test_an_untested_model_without_data_says_what_is_not_known(tmp_path):
    mildm.write_model_report(mildm.train(planted_dataset(), "MILR"), path := tmp_path / "r.pdf")
    assert "how often it is right is not known" in text_of(path)
    assert "none was given" in text_of(path)


@pytest.mark.parametrize("suffix", mildm.MODEL_REPORT_SUFFIXES)
def test_predictions_are_counted_listed_and_explained(slides, tmp_path, suffix):
    data = mildm.read(slides, positive="high", bag_word="slide", instance_word="tile")
    model = mildm.train(data, "MILR")
    answers = model.predict(data)
    mildm.write_predictions_report(model, data, answers, path := tmp_path / f"r{suffix}")
    text, top = text_of(path), answers["bag"][np.argmax(answers["score"])]
    assert f"{sum(answers['predicted'] == 'high')} as class high" in text
    assert f"The tiles of {top} where they lie" in text
    assert set(data.ids) <= set(text.split())
    if suffix == ".pdf":
        assert not any(len(page.images) for page in PdfReader(path).pages)


def test_a_given_explanation_makes_the_same_report(tmp_path):
    data = mildm.Dataset.from_arrays(*graded()[:2])
    model = mildm.train(data, "aMILLDM")
    found = []
    for explanation in None, model.explain(data):
        path = tmp_path / "r.html"
        mildm.write_predictions_report(
            model, data, model.predict(data), path, explanation=explanation
        )
        tables = text_of(path).split("Leading instances of ")[1:]
        found.append([table.split(" Instance ")[0] for table in tables])
    assert len(found[0]) == 3
    assert found[0] == found[1]
    assert "90% interval" in text_of(path)


@pytest.mark.parametrize("suffix", [".html", ".pdf"])
def test_names_stay_text(tmp_path, suffix):
    data, path = made_up(ODD_NAMES, ODD_TITLE), tmp_path / f"r{suffix}"
    model = mildm.train(data, "MILMR")
    for write in (
        lambda: mildm.write_model_report(model, path, dataset=data),
        lambda: mildm.write_predictions_report(model, data, model.predict(data), path),
    ):
        write()
        assert [name for name in (*ODD_NAMES[:-1], ODD_TITLE) if name not in text_of(path)] == []


def test_withheld_answers_are_stated_and_foreign_ones_refused(tmp_path):
    data, path = planted_dataset(), tmp_path / "r.pdf"
    model, bags = mildm.train(data, "MILR"), planted(seed=1)[0]
    new = mildm.Dataset.from_arrays([bags[0] + 1e4, *bags[1:20]])
    answers = model.predict(replace(new, features=model.features))
    mildm.write_predictions_report(model, new, answers, path)
    assert "1 bag got no answer" in text_of(path)
    with pytest.raises(mildm.DataError, match="not those for planted"):
        mildm.write_predictions_report(model, data, answers, path)


def test_the_commands_write_reports(slides, tmp_path):
    model, report = str(tmp_path / "m.mildm"), tmp_path / "r.html"
    training = [
        "train",
        str(slides),
        "--method",
        "MILR",
        "--positive",
        "high",
        "-o",
        model,
        "--report",
    ]
    assert main([*training, str(tmp_path / "r.xlsx")]) == 2
    assert not list(tmp_path.iterdir())
    assert main([*training, str(report)]) == 0
    assert "MILDM model: slides" in text_of(report)
    assert main(["predict", model, str(slides), "--report", str(report)]) == 0
    assert "MILDM predictions: slides" in text_of(report)
