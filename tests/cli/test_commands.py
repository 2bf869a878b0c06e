import csv
import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import arff
import click
import numpy as np
import pytest

import mildm_core as mildm
from mildm_core.cli import main
from mildm_core.evaluation import command_of


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder of the examples, and gives what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        assert main(shlex.split(line)) == status
        return capsys.readouterr()

    run("examples")
    return run


def table(name):
    with Path(name).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_examples_copies_folders_and_replaces_nothing(run):
    assert "cells: A folder of patients' cells (synthetic)" in run("examples").out
    assert json.loads(run("info cells --json").out)["bags"] == 24
    Path("cells/labels.csv").write_text("mine")
    assert "labels.csv already exists" in run("examples", 2).err
    assert Path("cells/labels.csv").read_text() == "mine"


def test_figures_go_into_a_folder_with_their_numbers(run):
    run("evaluate potency.csv --method MILMR --folds 2 --repeats 1 --figures plots/new")
    assert Path("plots/new/potency residuals.pdf").read_bytes().startswith(b"%PDF")
    names = [line["Name"] for line in table("plots/new/potency predicted.csv")]
    assert names == list(mildm.read("potency.csv").ids)
    assert "is a file" in run("evaluate potency.csv --figures potency.csv", 2).err


def test_info(run):
    about = json.loads(run("info molecules.csv --json --positive INACTIVE").out)
    assert about["classes"] == {"active": 50, "inactive": 50}
    assert (about["bags"], about["features"], about["positive"]) == (100, 8, "inactive")
    assert about["instances"] == len(table("molecules.csv"))


def test_json_and_predictions_agree(run):
    line = "evaluate molecules.arff digits.arff --method amilldm,MILR --classifier IB1,nb"
    results = json.loads(run(f"{line} --repeats 2 --json --predictions p.csv").out)["results"]
    assert [(r["method"], r["classifier"]) for r in results] == 2 * [
        ("aMILLDM", "ib1"),
        ("aMILLDM", "nb"),
        ("MILR", None),
    ]
    rows = table("p.csv")
    columns = "dataset,method,classifier,repeat,fold,bag,actual,predicted,score,probability"
    assert ",".join(rows[0]) == columns
    assert [rows[i][key] for i in (0, 199) for key in ("repeat", "fold")] == ["1", "1", "2", "10"]
    right = np.reshape([row["actual"] == row["predicted"] for row in rows[:200]], (20, 10)).mean(1)
    accuracy = results[0]["accuracy"]
    assert (accuracy["mean"], accuracy["std"]) == pytest.approx((right.mean(), right.std(ddof=1)))
    assert accuracy["low"] < right.mean() < accuracy["high"]


def test_sweep_prints_its_best_point_as_optimistic(run):
    assert "Best (optimistic)" in run("sweep molecules.arff --repeats 1").out
    (result,) = json.loads(run("sweep molecules.arff --repeats 1 --json").out)["results"]
    assert result["pool_sweep"]["values"] == list(range(1, 91))
    assert result["pool_sweep"]["f1"][-1] == pytest.approx(result["f1"]["mean"])


@pytest.mark.parametrize(
    "choices",
    [
        {"holdout": 0.25, "seed": -3, "repeats": 2, "standardise": True, "compare_by": "auc"},
        {"methods": "aMILIS,MILR", "options": {"aMILIS.pool_size": 4}, "paper": True, "repeats": 1},
        {"test": "molecules.arff", "pool_sweep": True},
    ],
)
def test_the_stated_command_repeats_a_run(run, choices):
    Path("molecules.csv").rename("it's; $a file.csv")
    data = mildm.read("it's; $a file.csv", positive="inactive", ignore=["width", "depth"])
    result = mildm.evaluate(data, **choices)
    run(command_of(result).removeprefix("mildm ") + " --project again.mildmproj")
    assert list(mildm.load_project("again.mildmproj").results[0].predictions()) == list(
        result.predictions()
    )


def test_train_predict_explain_map_and_pool(run):
    trained = run("train molecules.arff -o m.mildm --method aMILLDM --estimate")
    assert "cross-validation" in trained.out and "Share it as carefully" in trained.err
    for command in "predict", "explain":
        run(f"{command} m.mildm new_molecules.csv -o {command}.csv")
    scores = mildm.train("molecules.arff", "aMILLDM").predict("new_molecules.csv")["score"]
    assert [float(row["score"]) for row in table("predict.csv")] == scores.tolist()
    assert list(table("explain.csv")[0].items())[:2] == [("bag", "new001"), ("instance", "1")]
    assert "optimistic" in run("map m.mildm molecules.csv -o mapped.arff").err
    assert np.shape(arff.loads(Path("mapped.arff").read_text())["data"]) == (100, 102)
    assert "Accuracy" in run("predict m.mildm molecules.csv -o known.xlsx").out
    run("pool m.mildm -o pool.csv")
    assert len({row["bag"] for row in table("pool.csv")}) == 100


def test_a_flag_without_effect_is_pointed_out(run):
    notes = run("evaluate digits.arff --method MILMR --holdout 0.3 --folds 5 --pool-sweep").err
    assert "--folds has no effect" in notes and "--pool-sweep has no effect" in notes


def test_convert(run):
    run("convert molecules.arff copy.xlsx")
    copy, original = mildm.read("copy.xlsx"), mildm.read("molecules.arff")
    assert np.array_equal(copy.bags.instances, original.bags.instances)
    assert (copy.ids, copy.labels) == (original.ids, original.labels)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("info absent.arff", "no such file"),
        ("evaluate", "Missing argument"),
        ("evaluate digits.arff --method nope", "no method called nope"),
        ("evaluate digits.arff --folds ten", "not a valid integer"),
        ("evaluate digits.arff --option pool_size", "NAME=VALUE"),
        ("evaluate digits.arff --report r.doc", "End its name with"),
        ("evaluate digits.arff --report no/r.html", "no folder"),
        ("evaluate new_molecules.csv", "label"),
        ("evaluate molecules.csv --predictions molecules.csv", "would replace an input"),
        ("evaluate digits.arff --predictions a.csv --report ./a.csv", "cannot both"),
        ("evaluate digits.arff --method MILR --classifier bogus", "no classifier called"),
        ("sweep digits.arff --method MILR", "pool to sweep"),
        ("train digits.arff --method all -o m.mildm", "one method"),
        ("predict digits.arff digits.arff -o p.csv", "not a MILDM model file"),
    ],
)
def test_an_error_is_one_plain_line(run, line, message):
    printed = run(line, status=2)
    assert not printed.out
    assert message in printed.err.splitlines()[-1]


def test_a_failed_method_changes_the_status_but_not_the_others(run, monkeypatch):
    monkeypatch.setattr(mildm.MILES, "_select", lambda *_: 1 / 0)
    printed = run("evaluate digits.arff --method MILES,MILMR --repeats 1", status=1)
    assert "MILMR + ib1" in printed.out and "MILES + ib1 failed on digits" in printed.err


def test_ctrl_c_keeps_the_finished_methods(run, monkeypatch):
    fit = mildm.MISVM._fit
    monkeypatch.setattr(
        mildm.MISVM, "_fit", lambda *given: (signal.raise_signal(signal.SIGINT), fit(*given))
    )
    printed = run("evaluate digits.arff --method MISVM,MILMR --json", status=130)
    assert [row["method"] for row in json.loads(printed.out)["results"]] == ["MILMR"]


def test_help_waits_for_no_heavy_library():
    program = "import sys, mildm_core.cli as c; c.main(['evaluate', '--help']); print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "aMILLDM" in printed and not {"numpy", "sklearn", "matplotlib"} & set(printed)


def test_the_json_of_numbers_agrees_with_the_predictions(run):
    line = "evaluate potency.csv --method aMILLDM --folds 3 --repeats 1 --compare-by mae"
    (row,) = json.loads(run(f"{line} --json --predictions p.csv").out)["results"]
    with Path("p.csv").open(encoding="utf-8-sig") as file:
        errors = [float(bag["actual"]) - float(bag["predicted"]) for bag in csv.DictReader(file)]
    assert row["mae"]["low"] < row["mae"]["mean"] < row["mae"]["high"]
    assert row["mae"]["mean"] == pytest.approx(np.abs(errors).mean())
    assert (row["classifier"], row["confusion"]) == ("ridge", None)


def test_the_probabilities_that_are_written_give_the_brier_score(run):
    line = "evaluate molecules.arff --method MILR --holdout 0.3 --repeats 1 --json"
    (row,) = json.loads(run(f"{line} --probabilities --predictions p.csv").out)["results"]
    with Path("p.csv").open(encoding="utf-8-sig") as file:
        bags = list(csv.DictReader(file))
    gaps = [float(bag["probability"]) - (bag["actual"] == row["classes"][1]) for bag in bags]
    assert row["brier"]["mean"] == pytest.approx(np.square(gaps).mean())
    (row,) = json.loads(run(f"{line} --no-probabilities").out)["results"]
    assert row["brier"]["mean"] is None


def test_intervals_fit_a_narrow_terminal(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    printed = click.unstyle(run("evaluate molecules.arff --method aMILLDM --repeats 1").out)
    assert "(sensitivity)" in printed
    assert max(map(len, printed.splitlines())) <= 80
