"""A model notices new bags that it cannot speak for, and reads new files as it read its own."""

import csv

import numpy as np
import pytest
from scipy import sparse

import mildm_core as mildm
from mildm_core import ChoiceNeeded, Dataset, UnlikeTraining
from mildm_core.cli import main
from tests import cases
from tests.cases import BAG, IDS, SIGNAL, WITNESS, Y, save

F1, F3 = SIGNAL["f1"], SIGNAL["f3"]
CLEAN = {"bag": IDS, **SIGNAL, "amount": np.exp(2 + F3[::-1]).round(2)}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    mildm.train(save(folder / "clean.csv", CLEAN | {"label": Y}), "aMILLDM").save(
        folder / "m.mildm"
    )
    return mildm.load_model(folder / "m.mildm")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"f1": 100 * F1 + 500}, "f1 is far from"),
        ({"f3": 10 * F3}, "f3 is far from"),
        ({"f3": F3 / 100}, "f3 is far from"),
        ({"f3": F3 + 4}, "f3 is far from"),
        ({"amount": CLEAN["amount"] / 1000}, "amount is far from"),
        ({"amount": 0 * F3}, "amount is far from"),
        ({"f1": [""] * len(BAG), "f2": ["NA"] * len(BAG)}, "f1, f2 are empty throughout"),
        ({"f1": np.where(BAG < 50, "", F1)}, "f1 is empty in most bags"),
    ],
)
def test_a_changed_feature_stops_the_prediction(model, tmp_path, change, words):
    path = save(tmp_path / "new.csv", CLEAN | change)
    for ask in model.predict, model.explain, model.map:
        with pytest.raises(UnlikeTraining, match=words):
            ask(path)
    forced = model.predict(path, force=True)
    assert None not in forced["predicted"] and words in " ".join(forced.notes)


def test_the_command_stops_and_force_goes_on(model, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    model.save("m.mildm")
    line = [
        "predict",
        "m.mildm",
        str(save(tmp_path / "new.csv", CLEAN | {"f1": 100 * F1})),
        "-o",
        "p.csv",
    ]
    assert main(line) == 2
    message = capsys.readouterr().err
    assert "f1" in message and "--force" in message and not (tmp_path / "p.csv").exists()
    assert main([*line, "--force"]) == 0
    with (tmp_path / "p.csv").open() as file:
        assert all(row["predicted"] for row in csv.DictReader(file))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"f3": F3 + 30 * (BAG == 7)}, "far from the training bags' in f3"),
        ({name: v - 5 * (BAG == 7) for name, v in SIGNAL.items()}, "in f1, f2, f3"),
        (
            {name: np.where(BAG == 7, "", SIGNAL[name]) for name in ("f1", "f2")},
            "no value for f1, f2",
        ),
    ],
)
def test_one_odd_bag_gets_a_reason_and_no_label(model, tmp_path, change, words):
    path = save(tmp_path / "new.csv", CLEAN | change | {"label": Y})
    predictions, usual = model.predict(path), model.predict(save(tmp_path / "a.csv", CLEAN))
    assert np.flatnonzero(predictions["doubt"]).tolist() == [7] and words in predictions["doubt"][7]
    assert predictions["predicted"][7] is None and np.isnan(predictions["score"][7])
    assert np.array_equal(np.delete(predictions["score"], 7), np.delete(usual["score"], 7))
    assert set(model.explain(path).of_bag(7)["predicted"]) == {None}
    if "no value" not in words:  # which stops a file of that bag alone
        assert model.predict(model.read(path).subset([7]))["doubt"][0] == predictions["doubt"][7]


def test_a_few_unusual_instances_raise_no_doubt(model, tmp_path):
    extreme = {name: values + 100 * (cases.PLACE == 1) for name, values in SIGNAL.items()}
    for path in (
        save(tmp_path / "a.csv", CLEAN | extreme),
        save(tmp_path / "b.csv", CLEAN, order=Y == 1),
    ):
        assert not any(model.predict(path)["doubt"])


def test_a_bag_of_a_very_different_size_is_in_doubt(model):
    bags = [
        np.random.default_rng(0).normal(size=(size, 4)) + np.array([0, 0, 0, 9])
        for size in (4, 400)
    ]
    assert [bool(text) for text in model.predict(bags)["doubt"]] == [False, True]


def test_sparse_counts_in_another_unit():
    random = np.random.default_rng(0)
    bags = [sparse.random_array((8, 30), density=0.08, rng=random).tocsr() for _ in range(80)]
    model = mildm.train(Dataset.from_arrays(bags[:60], [0, 1] * 30), "MILMR")
    assert not any(model.predict(bags[60:])["doubt"])
    factors = np.where(np.arange(30) == 4, 1000, 1)
    with pytest.raises(UnlikeTraining, match="f5 is far"):
        model.predict([bag.multiply(factors) for bag in bags[60:]])


@pytest.mark.parametrize("signed_in_training", [True, False])
def test_percent_signs_in_only_one_file(tmp_path, signed_in_training):
    numbers = {name: (30 + 4 * values).round(1) for name, values in SIGNAL.items()}
    signed = {name: [f"{value}%" for value in values] for name, values in numbers.items()}
    files = [
        save(tmp_path / f"{n}.csv", {"bag": IDS, **v, "label": Y})
        for n, v in enumerate([signed, numbers])
    ]
    old, new = files if signed_in_training else files[::-1]
    model = mildm.train(old, "MILR")
    np.testing.assert_allclose(model.predict(new)["score"], model.predict(old)["score"], atol=1e-9)
    assert mildm.evaluate(old, test=new, methods="MILR").row().metric("accuracy").mean > 0.9
    if signed_in_training:
        shares = save(tmp_path / "c.csv", {"bag": IDS} | {n: v / 100 for n, v in numbers.items()})
        np.testing.assert_allclose(
            model.predict(shares)["score"], model.predict(old)["score"], atol=1e-9
        )


def test_a_renamed_feature_is_suggested(model, tmp_path):
    renamed = {name.replace("f1", "f-1"): values for name, values in CLEAN.items()}
    path = save(tmp_path / "new.csv", renamed)
    with pytest.raises(ChoiceNeeded, match="--match f-1=f1"):
        model.predict(path)
    expected = model.predict(save(tmp_path / "a.csv", CLEAN))["score"]
    assert np.array_equal(model.predict(model.read(path, match="f-1=f1"))["score"], expected)


@pytest.mark.parametrize(("marked", "other"), [("0", "1"), ("AD", "HC")])
def test_the_positive_class_of_instance_labels_holds_everywhere(
    tmp_path, monkeypatch, marked, other
):
    monkeypatch.chdir(tmp_path)
    path = save(
        tmp_path / "a.csv", {"slide": IDS, **SIGNAL, "label": np.where(WITNESS, marked, other)}
    )
    data = mildm.read(path, positive=marked)
    assert data.labels == tuple(np.where(Y[::4], marked, other))
    assert main(["train", "a.csv", "--positive", marked, "--method", "MILR", "-o", "m.mildm"]) == 0
    assert tuple(mildm.load_model("m.mildm").predict(path)["actual"]) == data.labels
    trial = mildm.evaluate(data, test=path, methods="MILR").trials[0]
    assert tuple(np.array(trial.classes)[trial.actual]) == data.labels
    assert main(["convert", "a.csv", "b.csv", "--positive", marked]) == 0
    assert (mildm.read("b.csv").positive, mildm.read("b.csv").labels) == (marked, data.labels)


def test_answers_about_values_and_ids_are_remembered(tmp_path):
    columns = cases.CASES["ids with a suffix"].columns | {"f3": cases.some(F3, 0.1, "<LOD")}
    path = save(tmp_path / "a.csv", columns)
    model = mildm.train(mildm.read(path, bag_ids="stem", missing="<LOD"), "MILR")
    assert len(model.predict(path)) == 60
    assert list(model.predict(save(tmp_path / "b.csv", columns, order=slice(4)))["bag"]) == [
        "rec_K0"
    ]


def test_a_stand_in_is_replaced_in_a_feature_that_is_named_like_an_outcome(tmp_path):
    response = cases.some(F3[::-1], 0.1, "<LOD")
    path = save(tmp_path / "a.csv", {"bag": IDS, **SIGNAL, "response": response, "label": Y})
    model = mildm.train(mildm.read(path, zero="<LOD"), "MILR")
    assert (model.read(path).bags.instances[:, -1] == 0).sum() == response.count("<LOD")
