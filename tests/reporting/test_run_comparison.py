"""Runs are named by what differs, and set side by side."""

import csv
from dataclasses import replace
from pathlib import Path

import mildm_resources
import pytest

import mildm_core as mildm
from mildm_core.cli import main

EXAMPLES = mildm_resources.examples()[0].path.parent


def run(name="molecules.csv", reading=None, **settings):
    data = mildm.read(EXAMPLES / name, **reading or {})
    return mildm.evaluate(data, **{"methods": "MILMR", "folds": 3, "repeats": 1} | settings)


@pytest.fixture(scope="module")
def first():
    return run()


@pytest.mark.parametrize(
    ("change", "names", "warning"),
    [
        ({"classifiers": "svm"}, ["ib1", "svm"], None),
        ({"standardise": True}, ["not standardised", "standardised"], None),
        ({"sensitivity": 0.9}, ["no cut-off", "sensitivity 90%"], None),
        ({}, ["molecules; MILMR", "molecules; MILMR (2)"], None),
        ({"seed": 7}, ["seed 1", "seed 7"], "same folds"),
        ({"holdout": 0.25}, ["3 folds", "25% held out"], "same folds"),
        ({"name": "cells"}, ["molecules", "cells"], "same data"),
        (
            {"reading": {"ignore": ["cavity"]}},
            ["8 features", "7 features without cavity"],
            "features or values differ",
        ),
        (
            {"reading": {"positive": "inactive"}},
            ["positive class active", "positive class inactive"],
            "same class",
        ),
    ],
)
def test_names_and_warnings_say_what_differs(first, change, names, warning):
    runs = [first, run(**change)]
    assert mildm.name_runs(runs) == names
    warnings = mildm.compare_runs(runs).warnings
    assert warning in warnings[0] if warning else not warnings


def test_edited_values_are_noticed(first, tmp_path):
    text = (EXAMPLES / "molecules.csv").read_text()
    (tmp_path / "molecules.csv").write_text(text.replace("12.32", "12.33", 1))
    runs = [first, run(tmp_path / "molecules.csv")]
    assert mildm.name_runs(runs) == ["version 1 of molecules", "version 2 of molecules"]
    assert "values differ" in mildm.compare_runs(runs).warnings[0]


def test_each_cell_is_its_own_run_s_figure(first):
    second = run(classifiers="ib1,svm", seed=5)
    rows = {name: cells for name, *cells in mildm.compare_runs([first, second], "auc").table.rows}
    assert list(rows)[-1] == "Majority class" and rows["MILMR + svm"][0] is None
    for result, cell in zip([first, second], rows["MILMR + ib1"], strict=True):
        row = result.row("MILMR", "ib1")
        assert (cell.mean, cell.low, cell.high) == (row.metric("auc").mean, *row.interval("auc"))


def test_runs_of_other_kinds_are_told_apart(first):
    failed = mildm.Result(first.settings)
    found = mildm.compare_runs([failed, first, run("potency.csv")])
    assert found.table.title.startswith("RMSE") and found.table.rows[0][1:3] == (None, None)
    assert "same data" in found.warnings[0] and "has no RMSE" in found.warnings[-1]
    assert (
        "did not finish" in mildm.compare_runs([first, replace(first, finished=False)]).warnings[0]
    )
    for runs, metric in ([first], None), ([first, first], "rmse"):
        with pytest.raises(mildm.SettingsError):
            mildm.compare_runs(runs, metric)


def test_a_project_keeps_a_name_and_an_old_one_has_none(first, tmp_path):
    old = mildm.load_project(Path(__file__).parents[1] / "format-1" / "project.mildmproj").results
    assert old[0].name == "" and all(mildm.name_runs([*old, first]))
    assert mildm.compare_runs([*old, first]).table.rows
    mildm.Project(results=(first.with_name(" My  pilot "), first)).save(tmp_path / "a.mildmproj")
    kept = mildm.load_project(tmp_path / "a.mildmproj").results
    assert mildm.name_runs(kept) == ["My pilot", "molecules; MILMR"]
    with pytest.raises(mildm.SettingsError):
        first.with_name("x" * 61)


def test_the_command_compares_the_runs_of_projects(first, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    mildm.Project(results=(first, run(seed=2), run(seed=3))).save("a.mildmproj")
    line = "compare a.mildmproj --run 1 --run 3 --compare-by auc -o runs.csv"
    assert main(line.split()) == 0
    assert "not on the same folds" in capsys.readouterr().err
    written, _ = csv.DictReader(Path("runs.csv").read_text("utf-8-sig").splitlines())
    assert float(written["seed 1"]) == pytest.approx(first.row().metric("auc").mean)
    assert "seed 3 low" in written and "seed 2" not in written
    assert main(["compare", "a.mildmproj", "--run", "4"]) == 2
