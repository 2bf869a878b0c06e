"""The Experiment step follows the open data: classes or numbers, small or large."""

from dataclasses import replace

import numpy as np
import pytest

from mildm_core import catalog
from mildm_core.catalog.metrics import metric_names
from mildm_gui.steps import Step


def offered(entries):
    return [entry.name for entry, box in entries.boxes.items() if box.isVisible()]


def test_numbers_are_offered_only_what_suits_them(user, files):
    page, session = user.space.experiment, user.session
    user.open(files / "potency.csv")
    user.go(Step.EXPERIMENT)
    user.click("Show baselines")
    methods = ["auto", *offered(page.variants), *offered(page.baselines)]
    assert methods == [entry.name for entry in catalog.methods("numbers")]
    assert offered(page.classifiers) == ["ib1", "svm", "ridge"]
    assert page.compare_by.count() == len(metric_names("numbers"))
    assert not page.about_classes.isVisible()
    assert page.presets["Recommended"].isChecked() and page.run_bar.button.isEnabled()
    assert "aMILLDM + ridge" in page.run_bar.forecast.text()
    for text in "Paper", "All":
        user.click(text)
        assert page.run_bar.button.isEnabled() and not page.run_bar.notice.isVisible()
    user.click("Recommended")

    user.open(files / "molecules.arff")
    user.go(Step.EXPERIMENT)
    assert page.presets["Recommended"].isChecked() and page.about_classes.isVisible()
    assert session.settings.classifiers == ("ib1",)

    user.choose("MILR")
    user.open(files / "potency.csv")
    assert session.settings.methods == ("auto", "aMILLDM") and not session.problem


@pytest.mark.parametrize(
    ("name", "learners"),
    [("cells", ["ib1", "nb", "j48", "svm"]), ("potency.csv", ["ib1", "svm", "ridge"])],
)
def test_the_main_choices_are_in_view_together(user, files, name, learners):
    user.open(files / name)
    user.go(Step.EXPERIMENT)
    for text in "auto", "aMILLDM", "pMILLDM", "aMILGDM", "pMILGDM", *learners, "Show baselines":
        box = user.button(text)
        assert box.visibleRegion().boundingRect() == box.rect(), text
    assert not offered(user.space.experiment.baselines)


def test_a_folded_baseline_that_is_ticked_is_named(user, files, tmp_path):
    page = user.space.experiment
    user.open(files / "molecules.arff")
    user.choose("aMILLDM", "MILR", "MILES")
    user.click("Hide baselines")
    assert reopened(user, tmp_path / "a.mildmproj").methods == ("aMILLDM", "MILES", "MILR")
    user.go(Step.EXPERIMENT)
    assert page.baselines_ticked.isVisible()
    assert page.baselines_ticked.text() == "Ticked: MILES, MILR"
    user.click("Recommended")
    assert "Ticked" not in page.baselines_ticked.text()


def test_a_plug_in_is_named_while_it_is_folded_away(new_user, monkeypatch):
    built_in = catalog.methods
    plugin = replace(catalog.method("MILMR"), name="Quantile", family="Plug-ins")
    monkeypatch.setattr(catalog, "methods", lambda *kind: (*built_in(*kind), plugin))
    user = new_user()
    user.go(Step.EXPERIMENT)
    assert "Plug-ins: Quantile" in user.space.experiment.baselines_ticked.text()
    user.click("Show baselines")
    assert "Quantile" in offered(user.space.experiment.baselines)


def test_classes_beside_numbers_get_a_message(user, files):
    user.open(files / "potency.csv", files / "molecules.arff")
    bar = user.space.data.run_bar
    assert "separate runs" in bar.notice.text() and not bar.button.isEnabled()
    user.click("Close")
    assert bar.button.isEnabled() and user.session.settings.compare_by == "balanced_accuracy"


def test_a_project_keeps_the_settings_for_numbers(user, files, tmp_path):
    user.open(files / "potency.csv")
    user.choose("MILMR")
    user.click("ib1")
    user.pick(user.space.experiment.compare_by, "MAE")
    before, path = user.session.settings, tmp_path / "a.mildmproj"
    assert (before.classifiers, before.compare_by) == (("ib1", "ridge"), "mae")
    assert reopened(user, path) == before


def reopened(user, path):
    user.answers.append([path])
    user.space.projects.save()
    user.settle()
    user.space.projects.start_afresh()
    assert user.space.experiment.presets["Recommended"].isChecked()
    user.open(path)
    return user.session.settings


def test_a_cut_off_is_for_two_classes_and_is_kept(user, files, tmp_path):
    page = user.space.experiment
    user.open(files / "molecules.arff")
    user.choose("MILMR")
    user.pick(page.cut_off.aim, "For a specificity of")
    page.cut_off.share.setValue(90)
    user.click("Show advanced options")
    user.click("Probabilities in every fold")
    before = user.session.settings
    assert (before.sensitivity, before.specificity, before.probabilities) == (None, 0.9, True)
    assert reopened(user, tmp_path / "a.mildmproj") == before
    user.open(files / "potency.csv")
    assert not user.session.settings.calibrates_fully


@pytest.fixture
def large(tmp_path):
    """50,040 instances in 20 bags."""
    values = np.random.default_rng(0).normal(size=(20, 2502))
    lines = (f"b{i},{x:.3f},{i % 2}" for i, bag in enumerate(values) for x in bag)
    path = tmp_path / "large.csv"
    path.write_text("\n".join(["bag,glow,class", *lines]))
    return path


def test_large_data_runs_only_auto_unless_others_are_ticked(user, large, tmp_path, monkeypatch):
    asked = []

    def evaluate(datasets, settings, **_):
        asked.append(settings.methods)
        return user.session.runs[-1]

    monkeypatch.setattr("mildm_gui.session.evaluate", evaluate)
    user.open(large)
    user.click("Run")  # from the Data step
    user.go(Step.EXPERIMENT)
    assert user.space.experiment.scheme.repeats.text() == "Automatic: 3"
    user.click("Recommended")
    user.click("Run")
    user.go(Step.EXPERIMENT)
    user.click("aMILLDM")
    reopened(user, tmp_path / "a.mildmproj")
    user.click("Run")
    assert asked == [("auto",), ("auto",), ("auto", "aMILLDM")]
