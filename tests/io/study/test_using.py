"""Studies in predictions, projects and commands."""

import json
import shlex
import shutil

import numpy as np
import pytest
from click.testing import CliRunner

from mildm_core import evaluate, train
from mildm_core.cli.program import mildm
from mildm_core.evaluation.command import command_of
from mildm_core.io import ChoiceNeeded, read
from mildm_core.model import Project, load_project
from mildm_core.numerics import dense
from mildm_core.support.errors import DataError


def scores(model, data):
    return [row[:3] for row in model.predict(data, force=True).rows()]


@pytest.mark.parametrize("layout", ["folder", "table"])
def test_predicting_a_folder_or_one_patients_file(study, layout):
    for name in study.ids:
        header, *rows = study.text(name).split()
        rows = [f"{name}c{at},{at // 2},{row}" for at, row in enumerate(rows)]
        study.write(f"{name}.csv", "\n".join([f"cell_id,image_id,{header}", *rows]))
    data = read(study.folder, labels=study.sheet("../labels.csv"), ignore="image_id")
    if layout == "table":
        data.to_frame().to_csv(study.root / "flat.csv", index=False)
        data = read(study.root / "flat.csv", bag_column="bag", ignore="image_id")
    model = train(data, "MILR")
    expected = scores(model, data)
    assert scores(model, study.folder) == expected
    assert scores(model, study.folder / "P2.csv") == expected[1:2]
    assert scores(model, [study.folder / "P3.csv", study.folder / "P4.csv"]) == expected[2:4]


def test_a_model_of_a_folder_predicts_a_table_of_several_patients(study):
    model = train(read(study.files(), labels=study.sheet("../labels.csv")), "MILR")
    assert scores(model, study.table()) == scores(model, study.folder)
    with pytest.raises(ChoiceNeeded, match="Is the file one bag"):
        model.predict(study.table(key="Spender"))
    assert study.root.name not in repr(model.reading)


def test_covariates_must_come_with_new_bags(study):
    sheet = study.sheet("../labels.csv", age=[50, 41, 63, 38, 47, 55, 39, 61, 58, 44, 52, 49])
    data = read(study.files(), labels=sheet)
    model = train(data, "MILR")
    one = model.read(study.folder / "P2.csv", labels=sheet)
    assert scores(model, one) == scores(model, data)[1:2]
    with pytest.raises(DataError, match="age"):
        model.predict(study.folder)


@pytest.mark.parametrize("width", [2, 4])
def test_an_array_must_be_as_wide_as_in_training(study, width):
    study.sheet()
    model = train(study.arrays(), "MILR")
    np.save(study.root / "new.npy", np.ones((5, width)))
    with pytest.raises(DataError, match="feature"):
        model.predict(study.root / "new.npy", force=True)


def test_a_project_notices_what_happens_in_a_folder(study):
    study.write("panel.csv", "marker,dye\nCD3,FITC\n")
    source = read(study.files(), labels=study.sheet("../labels.csv")).source
    Project((source,)).save(study.root / "p.mildmproj")

    def located(root=study.root):
        project = load_project(root / "p.mildmproj")
        return project.locate(project.sources[0])

    study.write("report.pdf", "%PDF")
    assert located() == ("same", source, "")
    study.write("P13.csv", study.text("P1"))
    study.write("P2.csv", study.text("P1"))
    (study.folder / "P3.csv").unlink()
    changes = "P2.csv has changed and P3.csv has gone and P13.csv has been added"
    assert located().status == "changed" and changes in located().message
    (study.files() / "P13.csv").unlink()
    elsewhere = shutil.move(study.root, study.root.with_name(study.root.name + "-moved"))
    status, now, _ = located(elsewhere)
    assert status == "moved" and read(now.path, now.options).source.hashes == source.hashes
    (elsewhere / "labels.csv").write_text("sample,diagnosis\nP1,ill\n")
    assert "labels.csv has changed" in located(elsewhere).message
    shutil.rmtree(elsewhere / "study")
    assert located(elsewhere).status == "missing"


def run(*arguments):
    return CliRunner().invoke(mildm, list(map(str, arguments)), standalone_mode=False)


def test_the_equivalent_command_repeats_the_choices(study, monkeypatch):
    study.labels = {name: str(at + 0.5) for at, name in enumerate(study.ids)}
    choices = {"cut_at": 6, "leave_out": "P1", "rename_class": "below 6=mild"}
    data = read(study.files(), labels=study.sheet("../labels.csv"), **choices)
    result = evaluate(data, methods="MILR", folds=3, repeats=1)
    command = shlex.split(command_of(result))
    assert command[2:5] == ["study", "--labels", "labels.csv"]
    monkeypatch.chdir(study.root)
    run(*command[1:], "--project", "again.mildmproj")
    again = load_project("again.mildmproj").results[0]
    assert list(again.predictions()) == list(result.predictions())


def test_the_equivalent_command_repeats_the_choices_for_the_test_bags(study, monkeypatch):
    study.files(), study.sheet()
    paths = [study.folder / f"{name}.csv" for name in study.ids]
    old = read(paths[:7])
    new = read(paths[7:], features=old.features, like=old.reading(), leave_out="P9")
    command = shlex.split(command_of(evaluate(old, test=new, methods="MILR")))
    monkeypatch.chdir(study.root)
    run(*command[1:], "--project", "again.mildmproj")
    assert load_project("again.mildmproj").results[0].trials[0].ids[7:] == (
        "P8",
        "P10",
        "P11",
        "P12",
    )


def test_commands_take_several_files_and_spare_them(study):
    study.files(), study.sheet()
    files = sorted(study.folder.glob("P*.csv"))
    assert json.loads(run("info", *files, "--json").stdout)["classes"] == {"healthy": 6, "ill": 6}
    before = files[0].read_bytes()
    for command in ("convert", study.folder), ("evaluate", *files, "--predictions"):
        for target in files[0], study.folder / "labels.csv":
            assert "replace an input file" in str(run(*command, target).exception)
    assert files[0].read_bytes() == before


def test_one_sheet_may_label_the_training_and_the_test_folder(study):
    sheet = study.sheet("../labels.csv")
    for at, name in enumerate(study.ids):
        study.write(f"{'old' if at < 8 else 'new'}/{name}.csv", study.text(name))
    old, new, out = study.folder / "old", study.folder / "new", study.root / "p.mildmproj"
    run("evaluate", old, "--test", new, "--labels", sheet, "--method", "MILR", "--project", out)
    assert load_project(out).results[0].trials[0].ids[8:] == ("P9", "P10", "P11", "P12")


_LAYOUTS = """fcs_folder csv_folder csv_folder/index.csv h5_folder npy_folder objects.csv
detections.tsv detections_two_types.tsv triple_prefix.svm flat_variables.mat labels_beside.mat
column_instances.mat prtools_object.mat"""


@pytest.mark.parametrize("name", _LAYOUTS.split())
def test_the_layouts_of_other_tools(shared, name):
    folder = shared / "data" / "layouts"
    answers = {
        "fcs_folder": {"positive": "ill"},
        "objects.csv": {"labels": folder / "objects_labels.csv", "positive": "tonic"},
        "detections_two_types.tsv": {"label_column": "Diagnosis"},
    }
    data = read(folder / name, **answers.get(name, {}))
    assert (len(data.bags), data.bags.instances.shape) == (12, (48, 4))
    assert list(data.class_counts().values()) == [6, 6]
    assert dense(data.bags[0])[1].tolist() == pytest.approx([3.864, 3.702, 4.018, 4.402])
    assert len(set(data.groups or ())) == (6 if name in ("h5_folder", "npy_folder") else 0)


def test_a_public_cytometry_study(shared):
    data = read(shared / "data" / "cytometry" / "aml")
    assert (data.bags.instances.shape, data.positive) == ((10_000, 7), "aml")
    assert data.class_counts() == {"normal": 10, "aml": 10}
    assert data.labels[4:6] == ("aml", "normal") and data.features[2].name == "CD15-FITC"
