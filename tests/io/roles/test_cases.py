"""Awkward files through the API and the command: the right questions, then the right data."""

import json
import re
import shlex

import numpy as np
import pytest

import mildm_core as mildm
from mildm_core import ChoiceNeeded, DataError, ReadOptions
from mildm_core.cli import main
from mildm_core.evaluation import command_of
from mildm_core.progress import collecting_notes
from tests import cases
from tests.cases import CASES, save


def answered(case, path):
    """The data set, once each question that the case expects has been answered."""
    options = ReadOptions()
    for word, start in case.asks:
        with pytest.raises(ChoiceNeeded) as asked:
            mildm.read(path, options)
        question = asked.value.questions[0]
        assert word in question.text and "--" not in question.text
        (answer,) = (a for a in question.answers if a.words.startswith(start))
        options = answer.applied_to(options)
    return mildm.read(path, options)


@pytest.mark.parametrize("name", CASES)
def test_in_the_api_and_after_saving(name, tmp_path):
    dataset = answered(CASES[name], CASES[name].write(tmp_path))
    CASES[name].check(dataset)
    assert not any("--" in note for note in dataset.notes)
    for suffix in ".arff", ".csv", ".xlsx":
        with collecting_notes():
            mildm.write(dataset, tmp_path / f"saved{suffix}")
        again = mildm.read(tmp_path / f"saved{suffix}")
        CASES[name].check(again)
        assert (again.labels, again.groups) == (dataset.labels, dataset.groups)
        assert again.group_word == dataset.group_word


@pytest.mark.parametrize("name", CASES)
def test_as_a_command(name, tmp_path, capsys):
    case = CASES[name]
    line = ["info", str(case.write(tmp_path)), "--json"]
    for word, start in case.asks:
        assert main(line) == 2
        printed = capsys.readouterr().err
        assert word in printed
        line += shlex.split(re.search(rf"^    (--.*?)   +{re.escape(start)}", printed, re.M)[1])
    assert main(line) == 0
    about = json.loads(capsys.readouterr().out)
    assert (about["bags"], about["features"]) == (case.bags, len(case.features))
    assert (about["positive"], about["groups"]) == (case.positive, case.groups)


def test_every_open_question_comes_at_once(tmp_path):
    columns = cases.plain(f3=cases.some(cases.NOISE["f3"], 0.1, -999), potency=cases.Y + 0.5)
    path = save(tmp_path / "a.csv", columns | {"label": cases.words(cases.Y, "HC", "AD")})
    with pytest.raises(ChoiceNeeded) as asked:
        mildm.read(path)
    options = ReadOptions()
    for question in asked.value.questions:
        options = question.answers[0].applied_to(options)
    assert options == ReadOptions(positive="AD", ignore="potency", missing=-999)
    assert mildm.read(path, options).bags.n_features == 3


def test_a_patients_bags_stay_on_one_side(tmp_path):
    path = CASES["donors"].write(tmp_path)
    result = mildm.evaluate(path, methods="aMILLDM", repeats=2)
    assert result.row().metric("accuracy").mean < 0.75
    assert "of unseen donors" in mildm.summary(result)[0]
    split = mildm.read(path, group_column="")
    assert mildm.evaluate(split, methods="aMILLDM", repeats=2).row().metric("accuracy").mean > 0.95
    assert split.bags.n_features == 3 and "may be far better" in " ".join(split.notes)


def test_a_test_file_must_not_share_patients(tmp_path):
    columns = CASES["patients"].columns
    first, second, overlapping = (
        save(tmp_path / f"{name}.csv", columns, order=rows)
        for name, rows in (("a", slice(160)), ("b", slice(160, None)), ("c", slice(152, None)))
    )
    assert (
        "unseen patients" in mildm.summary(mildm.evaluate(first, test=second, methods="MILMR"))[0]
    )
    with pytest.raises(DataError, match=r"shares 1 patient with a \(P09\)"):
        mildm.evaluate(first, test=overlapping, methods="MILMR")


def test_the_stated_command_repeats_the_answers(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in "two arms", "-999", "groups hidden in the ids", "numbers start again":
        dataset = answered(CASES[name], CASES[name].write(tmp_path))
        result = mildm.evaluate(dataset, methods="MILMR", repeats=1)
        assert main([*shlex.split(command_of(result))[1:], "--json"]) == 0
        (row,) = json.loads(capsys.readouterr().out)["results"]
        assert row["auc"]["mean"] == result.row().metric("auc").mean


def test_a_measured_label_is_read_as_numbers(tmp_path):
    data = mildm.read(CASES["a score, age and sex"].write(tmp_path), label_column="score")
    assert (data.target_kind, data.classes) == ("numbers", ())


def test_an_assumed_encoding_is_told_with_a_name_as_read(tmp_path):
    columns = cases.plain() | {"label": cases.words(cases.Y, "阴性", "阳性")}
    path = save(tmp_path / "a.csv", columns, "gbk")
    with pytest.raises(ChoiceNeeded, match=r"Windows-1252 was assumed\. One name then reads '[ÑÒ]"):
        mildm.read(path)
    assert mildm.read(path, encoding="gbk", positive="阳性").classes == ("阴性", "阳性")


def test_a_stand_in_never_takes_a_class_with_it(tmp_path):
    amounts = cases.some(np.exp(cases.NOISE["f3"]), 0.1, -1)
    path = save(tmp_path / "a.csv", cases.plain(f3=amounts) | {"label": 2 * cases.Y - 1})
    dataset = mildm.read(path, missing="-1")
    assert dataset.class_counts() == {"-1": 30, "1": 30}
    assert np.isnan(dataset.bags.instances[:, 2]).sum() == amounts.count(-1)


@pytest.mark.parametrize("sign", ["²", "Ⅳ", "五", "①"])
@pytest.mark.parametrize("row", [0, 230])
def test_signs_that_only_resemble_numbers_are_text(tmp_path, sign, row):
    wide = {f"x{n}": cases.NOISE["f1"] + n for n in range(100)}
    cells = [*cases.NOISE["f3"][:row], sign, *cases.NOISE["f3"][row + 1 :]]
    with pytest.raises(ChoiceNeeded, match=f"'{sign}' is not a number"):
        mildm.read(save(tmp_path / "a.csv", cases.plain(f3=cells, **wide)))


@pytest.mark.parametrize("seed", range(12))
def test_ordinary_studies_get_no_question(tmp_path, seed):
    random = np.random.default_rng(seed)
    count = int(random.choice([16, 40, 150]))
    bag = np.repeat(np.arange(count), random.integers(1, 9, count))
    y = random.permutation(np.arange(count) < count // (2 + seed % 2))
    columns = {
        "sample": [f"S-{n:03}" for n in bag],
        "age": random.integers(20, 90, count)[bag],
        "size": random.lognormal(3, 1.5, len(bag)).round(2),
        "spots": random.poisson(2, len(bag)),
        "bright": random.integers(0, 2, len(bag)),
        "charge": random.integers(-2, 3, len(bag)),
        "shape": random.choice(["round", "long", "flat"], len(bag)),
        "signal": (random.normal(size=len(bag)) + 6 * y[bag]).round(2),
    }
    dataset = mildm.read(save(tmp_path / "a.csv", columns | {"class": y[bag] * 1}))
    assert [feature.name for feature in dataset.features] == list(columns)[1:]
    assert dataset.groups is None


SHARED_ASKS = {
    **dict.fromkeys(["clean", "patients", "donor", "sex_smoker", "names", "units", "rare_noise"]),
    **dict.fromkeys(["pair_cancer", "pair_defective", "pct_train", "patch_labels"]),
    "batch": "confounded",
    "annot_one_off": "--ignore tumor",
    "annot_3values": "--ignore annotation",
    "potency_tie": "--ignore pIC50",
    "potency_3class": "--ignore pIC50",
    "onehot": "--ignore is_A",
    "subtype": "--ignore histology",
    "accession": "--ignore accession",
    "nitro": "--keep has_nitro",
    "class_col": "--label-column mutagenic",
    "target_col": "--label-column toxic",
    "numeric_target": "--label-column score",
    "integer_target": "--label-column severity",
    "pair_AD": "--positive AD",
    "pair_mutant": "--positive mutant",
    "restart": "70 bags",
    "id_with_suffix": "12 bags",
    "two_arms": "12 bags",
    "sentinel": "--missing=-999",
    "label_unknown": "--missing unknown",
    "below_limit": "--missing '<LOD'",
    "gbk": "Windows-1252",
    "zero_positive": "--positive 0",
}


@pytest.mark.parametrize("name", SHARED_ASKS)
def test_the_shared_cases(shared, name):
    path = shared / f"data/cases/{name}.csv"
    if SHARED_ASKS[name] is None:
        assert len(mildm.read(path).classes) == 2
    else:
        with pytest.raises(ChoiceNeeded, match=SHARED_ASKS[name]):
            mildm.read(path)


def test_the_shared_cases_in_other_formats(shared):
    def read(name):
        return mildm.read(shared / "data/cases" / name).bags

    assert np.array_equal(read("age_merged.xlsx").instances, read("age_filled.xlsx").instances)
    for name in "index_value.data", "binary_last_feature.mat":
        assert (len(read(name)), *read(name).instances.shape) == (12, 48, 4)
    assert len(read("sparse_bags.mat")) == 6
