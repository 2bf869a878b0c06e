import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import mildm_core as mildm
from mildm_core import DataError, Dataset, SettingsError
from mildm_core.data.features import Feature
from tests.samples import JOBS, planted, planted_dataset

DATA = planted_dataset(40)
NEW = planted_dataset(12, seed=1)


def test_every_model_gives_the_same_answers_in_a_new_process(tmp_path):
    three = planted_dataset(24, classes=3)
    thin = Dataset.from_arrays([sparse.csr_array(b * (b > 0)) for b in DATA.bags], DATA.labels)
    expected = {}
    for method, classifier in JOBS:
        for index, data in enumerate(
            [DATA, three, thin] if classifier in (None, "ib1") else [DATA]
        ):
            model = mildm.train(data, method, classifier or "ib1", standardise=index == 1)
            path = tmp_path / f"{method}-{classifier}-{index}.mildm"
            model.save(path)
            answers = model.predict(NEW)["score"], model.explain(NEW)["importance"]
            expected[path.name] = np.concatenate(answers).tolist()
    mildm.write(NEW, tmp_path / "new.arff")
    program = """if True:
        import json, pathlib, mildm_core
        new, found = mildm_core.read("new.arff"), {}
        for path in pathlib.Path().glob("*.mildm"):
            model = mildm_core.load_model(path)
            found[path.name] = [*model.predict(new)["score"], *model.explain(new)["importance"]]
        print(json.dumps(found))"""
    found = json.loads(subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path))
    for name, answers in expected.items():
        np.testing.assert_allclose(found[name], answers, atol=1e-7, err_msg=name)


def test_features_are_matched_by_name():
    model = mildm.train(DATA)
    shuffled = Dataset.from_arrays([np.column_stack([b[:, ::-1], b[:, 0]]) for b in NEW.bags])
    names = ["F6", "f5 ", "f4", "f3", "f2", "f1", "extra"]
    predictions = model.predict(replace(shuffled, features=tuple(map(Feature, names))))
    assert [row[:3] for row in predictions.rows()] == [row[:3] for row in model.predict(NEW).rows()]
    assert predictions.notes == ("Not used, because training did not have them: extra.",)
    with pytest.raises(DataError, match="lacks 1 feature that training had: f6"):
        model.predict(planted_dataset(4, width=5))


def test_nominal_values_are_matched_by_name_and_unseen_ones_reported(tmp_path):
    def table(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    rows = [
        f"b{i // 2},{i % 3},{'red' if i % 4 == 0 else 'blue'},{int(i % 4 < 2)}" for i in range(24)
    ]
    model = mildm.train(
        mildm.read(table("a.csv", "\n".join(["bag,x,colour,class", *rows])), keep="colour")
    )
    predictions = model.predict(table("b.csv", "colour,bag,x\nBlue,p,1\nred,q,1\ngreen,r,1\n"))
    assert predictions["predicted"][:2].tolist() == ["0", "1"]
    assert "colour has values that training did not: green" in " ".join(predictions.notes)


def test_metrics_count_labelled_bags_and_empty_bags_get_no_answer():
    model = mildm.train(DATA)
    bags, labels = [np.zeros((0, 6)), *NEW.bags], ["1", None, "0", *NEW.labels[2:]]
    predictions = model.predict(Dataset.from_arrays(bags, labels))
    assert predictions["predicted"].tolist() == [None, *NEW.labels]
    assert predictions.metrics["accuracy"] == pytest.approx(10 / 11)
    assert model.explain(Dataset.from_arrays(bags)).of_bag(2)["bag"][0] == "3"


def test_the_default_method_ranks_the_planted_instance_first():
    bags, y, keys = planted(400, seed=9, shift=4)
    explanation = mildm.train(planted_dataset(80, shift=4)).explain(bags)
    found = explanation["instance"][explanation["key"] == "yes"] - 1
    assert np.mean((found == keys)[y == 1]) >= 0.95


def test_importance_adds_up_to_the_bags_position_between_the_classes():
    model = mildm.train(DATA, options={"sigma2": 30})
    known, new = (model.estimator.mapping_.transform(data.bags) for data in (DATA, NEW))
    known, new = known / np.ptp(known, axis=0), new / np.ptp(known, axis=0)
    origin, line = known[::2].mean(axis=0), known[1::2].mean(axis=0) - known[::2].mean(axis=0)
    doubled = [np.vstack([bag, bag]) for bag in NEW.bags]
    explanation = model.explain(doubled)
    sums = [explanation.of_bag(bag)["importance"].sum() for bag in range(12)]
    np.testing.assert_allclose(sums, (new - origin) @ line / (line @ line))
    first = explanation.of_bag(1)
    assert first["importance"][0] == pytest.approx(first["importance"][1])


def test_resemblance_the_pool_and_the_mapping_name_real_training_instances():
    model = mildm.train(DATA, "pMILLDM", options={"sigma2": 30})
    pool = model.pool()
    members = [
        DATA.bags[int(b) - 1][i - 1] for b, i in zip(pool["bag"], pool["instance"], strict=True)
    ]
    distances = cdist(NEW.bags.instances, members, "sqeuclidean")
    explanation = model.explain(NEW)
    assert set(pool["class"]) == {"1"}
    assert (explanation["resembles_bag"] == pool["bag"][distances.argmin(axis=1)]).all()
    assert (explanation["resembles_instance"] == pool["instance"][distances.argmin(axis=1)]).all()
    mapped = model.map(NEW)
    first_bag = np.exp(-distances[: NEW.bags.sizes[0]].min(axis=0) / 30)
    np.testing.assert_allclose(mapped.rows()[0][1:-1], first_bag)
    assert "optimistic" in mapped.notes[-1]
    with pytest.raises(SettingsError, match="does not map"):
        mildm.train(DATA, "MILR").map(NEW)


def test_a_folds_model_repeats_its_predictions_and_a_rows_model_keeps_its_figures():
    data = planted_dataset(40, shift=2).with_positive("0")
    result = mildm.evaluate(data, methods="pMILLDM", repeats=2, standardise=True)
    row, since_changed = result.row(), data.with_positive("1")
    tested = (row.trial.repeat == 1) & (row.trial.fold == 3)
    again = mildm.fold_model(since_changed, result, row, 1, 3).predict(
        data.subset(row.trial.bag[tested])
    )
    np.testing.assert_allclose(again["score"], row.scores[tested, 1])
    assert mildm.train_row(data, result, row).estimate["auc"] == row.metric("auc")[:2]
    with pytest.raises(DataError, match="not the data that this result came from"):
        mildm.train_row(DATA, result, row)


def test_pictures_keep_the_distances_of_flat_data():
    flat = Dataset.from_arrays(
        [bag[:, :2] @ [[1, 2, 0], [0, 1, 1]] for bag in DATA.bags], DATA.labels
    )
    before, after = mildm.train(flat, "aMILLDM").pictures(flat)
    means = flat.bags.means()
    np.testing.assert_allclose(cdist(before.points, before.points), cdist(means, means), atol=1e-7)
    assert after.labels == flat.labels
