"""Model and project files: those of earlier releases, and damaged ones."""

import hashlib
import io
import json
import os
import pickle
import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import mildm_core as mildm
from mildm_core import DataError, Project, load_model, load_project
from mildm_core.evaluation.results import Failure
from mildm_core.storage import registry
from tests.samples import needs, planted_dataset

FORMAT_1 = Path(__file__).parents[1] / "format-1"
"""Saved by release 1.0.0 from the example molecules. Never remake these: add a new folder."""


@pytest.mark.parametrize("path", sorted(FORMAT_1.glob("*.mildm")), ids=lambda path: path.stem)
def test_format_1_models_open_and_answer_as_they_did(path):
    model, new = load_model(path), FORMAT_1 / "new.csv"
    then = json.loads((FORMAT_1 / "answers.json").read_text())[path.stem]
    np.testing.assert_allclose(model.predict(new)["score"], then["score"], atol=1e-6)
    np.testing.assert_allclose(model.explain(new)["importance"], then["importance"], atol=1e-6)


def test_a_format_1_project_opens_whole():
    (result,) = load_project(FORMAT_1 / "project.mildmproj").results
    then = json.loads((FORMAT_1 / "answers.json").read_text())["project"]
    assert [row.metric("auc").mean for row in result.rows] == then["auc"]
    assert result.row().pool_sweep.means["f1"].tolist() == then["sweep"]
    assert result.row().trial is result.trials[0]


@pytest.mark.parametrize("position", range(2))
def test_a_format_1_result_can_be_made_again_from_its_data(position):
    """Today its files would be grouped, asked about and scaled. They were not then."""
    project = load_project(FORMAT_1 / "awkward/project.mildmproj")
    (result,) = project.results
    source, row = project.locate(project.sources[position]).source, result.rows[position]
    data = mildm.read(source.path, source.options)
    first = row.trial.fold == 0
    model = mildm.fold_model(data, result, row)
    scores = model.predict(data.subset(row.trial.bag[first]), force=True)["score"]
    np.testing.assert_allclose(scores, row.scores[first, 1], atol=1e-9)
    np.testing.assert_allclose(
        mildm.evaluate(data, result.settings).row().scores, row.scores, atol=1e-9
    )


FORMAT_2 = FORMAT_1.with_name("format-2")
"""Saved by release 2.0.0 from synthetic data. Never remake these either."""


@pytest.mark.parametrize("path", sorted(FORMAT_2.glob("*.mildm")), ids=lambda path: path.stem)
def test_format_2_models_open_and_answer_as_they_did(path):
    needs(*{"auto-atoms": ["rdkit"], "MILR-patches": ["torch"]}.get(path.stem, []))
    then = json.loads((FORMAT_2 / "answers.json").read_text())[path.stem]
    now = load_model(path).predict(FORMAT_2 / then["new"])
    # An encoder's rounding differs between processors.
    tolerance = 0.01 if "patches" in path.stem else 1e-4
    for name, values in then["columns"].items():
        assert now[name].tolist() == pytest.approx(values, abs=tolerance), name


def test_a_format_2_project_opens_whole():
    project = load_project(FORMAT_2 / "project.mildmproj")
    classes, numbers = project.results
    then = json.loads((FORMAT_2 / "answers.json").read_text())["project"]
    for metric in "auc", "brier":
        assert [row.metric(metric).mean for row in classes.rows] == pytest.approx(then[metric])
    assert numbers.row().metric("rmse").mean == pytest.approx(then["rmse"])
    assert (numbers.name, classes.settings.sensitivity) == ("Potency", 0.8)
    assert classes.trials[0].words.bag == "patient" and classes.row("aMILLDM").pool_sweep
    assert project.locate(project.sources[0]).status == "moved"


@dataclass(frozen=True)
class Mishap:
    data_name: str
    method: str | None
    classifier: str | None
    message: str


def test_a_renamed_class_and_field_keep_their_stored_names(tmp_path, monkeypatch):
    def save(failure, name):
        result = mildm.Result(mildm.Settings(), failures=(failure,))
        Project(results=(result,)).save(tmp_path / name)
        return zipfile.ZipFile(tmp_path / name).read("manifest.json")

    before = save(Failure("musk", "MILR", None, "No memory."), "before")
    monkeypatch.setitem(registry.PARTS, "mildm_core.Failure", f"{__name__}:Mishap")
    monkeypatch.setitem(registry.RENAMED, "mildm_core.Failure", {"dataset": "data_name"})
    (opened,) = load_project(tmp_path / "before").results[0].failures
    assert opened == Mishap("musk", "MILR", None, "No memory.")
    assert save(opened, "after") == before


def test_every_stored_name_leads_to_its_class_and_back():
    for name in registry.PARTS:
        assert registry.stored_name(registry.stored_class(name)) == name


@pytest.fixture
def saved(tmp_path):
    mildm.train(planted_dataset(10), "aMILLDM").save(tmp_path / "model.mildm")
    return tmp_path / "model.mildm"


def rewrite(path, change, seal=False):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    if seal:
        members["sha256"] = hashlib.sha256(b"".join(list(members.values())[:-1])).hexdigest()
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def replacing(old, new):
    def change(members):
        assert old in members["manifest.json"]
        members["manifest.json"] = members["manifest.json"].replace(old, new)

    return change


def test_a_truncated_or_foreign_file(saved):
    whole = saved.read_bytes()
    for content in b"", whole[:100], whole[:-30], b"bag,x\n", whole.replace(b"ib1", b"ib2"):
        saved.write_bytes(content)
        with pytest.raises(DataError, match="damaged or cut short"):
            load_model(saved)
    with pytest.raises(DataError, match="No such file"):
        load_model(saved.with_name("absent.mildm"))
    with pytest.raises(DataError, match="It is a project file, not a model file"):
        load_model(FORMAT_1 / "project.mildmproj")


@pytest.mark.parametrize(
    ("change", "seal", "message"),
    [
        (replacing(b'"planted"', b'"other"'), False, "has been altered"),
        (replacing(b'"version": 2', b'"version": 3'), False, "newer MILDM, in format 3"),
        (lambda members: members.update({"arrays/0.npy": bytes(100 << 20)}), True, "far too large"),
        (replacing(b"mildm_core.ib1", b"subprocess.Popen"), True, "needs subprocess.Popen"),
        (replacing(b'"rows_"', b'"classify"'), True, "damaged"),
    ],
)
def test_an_altered_file(saved, change, seal, message):
    rewrite(saved, change, seal)
    with pytest.raises(DataError, match=message):
        load_model(saved)


def test_a_pickle_inside_is_not_run(saved, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    array = io.BytesIO()
    np.save(array, np.array([Trap()]), allow_pickle=True)
    for content in array.getvalue(), pickle.dumps(Trap()):
        rewrite(saved, lambda members, c=content: members.update({"arrays/0.npy": c}), seal=True)
        with pytest.raises(DataError, match="damaged"):
            load_model(saved)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_an_interrupted_save_leaves_the_previous_file(saved, monkeypatch, error):
    before, model = saved.read_bytes(), mildm.train(planted_dataset(20))

    def fail(*arguments, **keywords):
        raise error

    monkeypatch.setattr(np, "save", fail)
    with pytest.raises((KeyboardInterrupt, DataError)):
        model.save(saved)
    assert [path.read_bytes() for path in saved.parent.iterdir()] == [before]


def test_a_project_notices_what_happened_to_its_data(tmp_path):
    (tmp_path / "a/data").mkdir(parents=True)
    mildm.write(planted_dataset(20), tmp_path / "a/data/bags.arff")
    data = mildm.read(tmp_path / "a/data/bags.arff")
    result = mildm.evaluate(data, methods="aMILLDM", repeats=1)
    Project((data.source,), result.settings, (result,)).save(tmp_path / "a/p.mildmproj")

    def status(folder):
        project = load_project(tmp_path / folder / "p.mildmproj")
        assert list(project.results[0].predictions()) == list(result.predictions())
        assert project.settings == result.settings
        return project.locate(project.sources[0]).status

    assert status("a") == "same"
    shutil.move(tmp_path / "a", tmp_path / "b")
    assert status("b") == "moved"
    mildm.write(planted_dataset(22), tmp_path / "b/data/bags.arff")
    assert status("b") == "changed"
    (tmp_path / "b/data/bags.arff").unlink()
    assert status("b") == "missing"
