"""Finding raw items and their labels. A maker that counts letters stands in for the real ones."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mildm_core as mildm
from mildm_core.bags import Bags
from mildm_core.data.features import Feature
from mildm_core.io import ChoiceNeeded, making, preview, read
from mildm_core.makers import BagMaker, Made, cache, registry
from mildm_core.makers.smiles import looks_like_smiles
from mildm_core.support.errors import Cancelled, DataError, SettingsError

SMILES = [f"{'C' * size}{end}" for size in range(2, 8) for end in ("O", "c1ccccc1", "(=O)N")]
POTENCY = [round(4 + 0.37 * place, 2) for place in range(len(SMILES))]
NAMES = [f"ZZ{100 + 7 * place}" for place in range(len(SMILES))]


class Letters(BagMaker):
    """Each byte of an item is an instance. An item with an X is unreadable."""

    asked: list

    def recipe(self):
        return str(self.options.instances)

    def make(self, items):
        for item in items:
            self.asked.append(item)
            text = item.read_bytes() if isinstance(item, Path) else item.encode()
            yield DataError("It has an X.") if b"X" in text or not text else text

    def assemble(self, made, names, features):
        bags = Bags.from_arrays([np.frombuffer(own, np.uint8)[:, None] * 1.0 for own in made])
        identities = [min(own, own[::-1]).decode() for own in made]
        return Made(bags, (Feature("letter"),), (), identities, [own[-1:].decode() for own in made])


@pytest.fixture(autouse=True)
def asked(monkeypatch, tmp_path_factory):
    monkeypatch.setattr(making, "maker_for", Letters)
    monkeypatch.setattr(registry, "find_spec", lambda name: True)
    monkeypatch.setattr(Letters, "asked", [], raising=False)
    monkeypatch.setenv("MILDM_CACHE", str(tmp_path_factory.mktemp("cache")))
    return Letters.asked


def written(folder, lines, name="study.csv"):
    (folder / name).write_text("".join(f"{line}\n" for line in lines))
    return folder / name


def study(folder, pattern="{s},{p}", header="smiles,potency", name="study.csv", more=()):
    rows = zip(SMILES, NAMES, POTENCY, strict=True)
    lines = [pattern.format(s=s, n=n, p=p, c="yes" if p > 7 else "no") for s, n, p in rows]
    return written(folder, [*([header] if header else []), *lines, *more], name)


def texts_of(dataset):
    return [bytes(bag[:, 0].astype(np.uint8)).decode() for bag in dataset.bags]


@pytest.mark.parametrize(
    ("pattern", "header", "name", "has_names"),
    [
        ("{s},{p}", "smiles,potency", "a.csv", False),
        ("{p};{s}", "pKi;Struktur", "a.csv", False),
        ("{n},{s},{p}", "compound,what,pIC50", "a.csv", True),
        ("{s}\t{n}\t{p}", "SMILES\tName\tActivity", "a.tsv", True),
        ("{s},{n},{p}", "", "a.smi", True),
        ("{s} {n} {p}", "", "a.smi", True),
        ("{s}\t{p}", "", "a.smi", False),
        ('"{n}"," {s} ","{p}"', "Our series\n\nID,Structure,y", "a.csv", True),
    ],
)
def test_molecules_are_known_by_their_values(tmp_path, pattern, header, name, has_names):
    data = read(study(tmp_path, pattern, header, name))
    assert texts_of(data) == SMILES
    assert data.label_values().tolist() == POTENCY
    assert list(data.ids) == (NAMES if has_names else SMILES)
    word = "compound" if "compound" in header else "molecule"
    assert (data.words.bag, data.words.instance, data.groups) == (word, "atom", None)


@pytest.mark.parametrize("header", ["", "structure,result"])
def test_labels_may_be_classes(tmp_path, header):
    data = read(study(tmp_path, "{s},{c}", header))
    assert texts_of(data) == SMILES
    assert data.class_counts() == {"no": 9, "yes": 9}


def test_whole_numbers_that_all_differ_are_a_label_and_no_name(tmp_path):
    values = [17 + 131 * place for place in range(len(SMILES))]
    lines = ["smiles,IC50", *map("{},{}".format, SMILES, values, strict=True)]
    data = read(written(tmp_path, lines), task="regression")
    assert data.label_values().tolist() == values
    assert list(data.ids) == SMILES


@pytest.mark.parametrize(
    ("pattern", "header"),
    [("{s}", ""), ("{s}", "smiles"), ("{s} {n}", ""), ("{s},{n}", ""), ("{s}\tdrug {n}", "")],
)
def test_a_list_without_labels_loses_no_line(tmp_path, pattern, header):
    assert texts_of(read(study(tmp_path, pattern, header, "a.smi"))) == SMILES


def test_names_may_have_spaces(tmp_path):
    lines = ["CCO ethyl alcohol 1.5", "CC(=O)O vinegar 2.25", "c1ccccc1 oil of coal tar 3.5"]
    data = read(written(tmp_path, lines, "a.smi"), task="regression")
    assert data.ids == ("ethyl alcohol", "vinegar", "oil of coal tar")
    assert data.label_values().tolist() == [1.5, 2.25, 3.5]


def test_a_frame_and_a_sheet_of_labels(tmp_path):
    assert texts_of(read(pd.DataFrame({"mol": SMILES, "potency": POTENCY}))) == SMILES
    sheet = written(
        tmp_path, ["id,pKi", *list(map("{},{}".format, NAMES, POTENCY, strict=True))[::-1]], "l.csv"
    )
    data = read(study(tmp_path, "{s} {n}", "", "a.smi"), labels=sheet)
    assert data.label_values().tolist() == POTENCY


def test_unreadable_items_are_listed_by_line_and_left_out(tmp_path):
    data = read(study(tmp_path, more=["CXC,5.5", ",6.5"]))
    assert texts_of(data) == SMILES
    assert data.label_values().tolist() == POTENCY
    (listed,) = (text for text in data.notes if "cannot be read" in text)
    assert "Line 20: It has an X" in listed and "Line 21" in listed
    assert data.source is not None


def test_the_same_molecule_is_never_on_both_sides(tmp_path):
    copies = [f"{text[::-1]},5.55" for text in SMILES[::3]]
    data = read(study(tmp_path, more=copies), group_column="")
    trial = mildm.evaluate(data, methods="MILMR", folds=3, repeats=4).row().trial
    same = [min(text, text[::-1]) for text in texts_of(data)]
    folds = {
        (r, same[bag], f) for r, bag, f in zip(trial.repeat, trial.bag, trial.fold, strict=True)
    }
    assert len(folds) == 4 * len(SMILES)


def test_scaffolds_join_with_the_users_groups(tmp_path):
    path = study(tmp_path)
    assert [len(set(read(path, scaffolds=True).groups[k::3])) for k in range(3)] == [1, 1, 1]
    assert len(set(read(path, scaffolds=True).groups)) == 3
    series = ["a", "a", *(f"s{place}" for place in range(len(SMILES) - 2))]
    frame = pd.DataFrame({"smiles": SMILES, "series": series, "potency": POTENCY})
    assert len(set(read(frame, scaffolds=True, group_column="series").groups)) == 2


def test_a_test_file_loses_the_molecules_of_training(tmp_path):
    test = written(tmp_path, ["smiles,potency", "OCC,4.1", "CCS,5.2", "CCCS,6.3"], "test.csv")
    trial = mildm.evaluate(study(tmp_path), methods="MILMR", test=test).row().trial
    assert [trial.ids[bag] for bag in trial.bag] == ["CCS", "CCCS"]
    assert any("OCC" in text for text in trial.notes)


def test_measured_rows_that_a_smiles_names_stay_a_table(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(54, 5)), columns=list("abcde"))
    frame = frame.assign(smiles=np.repeat(SMILES, 3), label=np.repeat(["no", "yes"] * 9, 3))
    assert read(frame).items is None
    with pytest.raises(ChoiceNeeded) as caught:
        read(frame[::3])
    assert caught.value.candidates == ("atoms", "rows")
    assert texts_of(read(frame[::3], instances="atoms")) == SMILES


def test_two_columns_of_molecules_are_a_question(tmp_path):
    frame = pd.DataFrame({"drug": SMILES, "parent": SMILES[::-1], "potency": POTENCY})
    with pytest.raises(ChoiceNeeded) as caught:
        read(frame)
    assert texts_of(read(frame, caught.value.questions[0].answers[1].applied_to())) == SMILES[::-1]


@pytest.mark.parametrize("word", ["C1", "NC12", "con", "pos", "NO", "P03", "SOS", "Control", "CD4"])
def test_names_are_no_smiles(word):
    assert not looks_like_smiles(word)


def test_a_model_takes_the_same_kind_of_items(tmp_path):
    model = mildm.train(read(study(tmp_path), instances="conformers"), "MILMR")
    model.save(tmp_path / "m.mildm")
    model = mildm.load_model(tmp_path / "m.mildm")
    new = model.read(written(tmp_path, ["CCCO", "CXC", "CCN"], "new.txt"))
    assert new.items.options.instances == "conformers"
    answers = model.predict(new, force=True)
    assert answers["bag"].tolist() == ["CCCO", "CXC", "CCN"]
    assert np.isnan(answers["predicted"]).tolist() == [False, True, False]
    assert answers["doubt"].tolist() == ["", "It has an X.", ""]
    assert len(model.predict(written(tmp_path, ["Structure,lot", "CCO,4"], "one.csv"))) == 1
    with pytest.raises(DataError, match="holds no molecules, which training had"):
        model.read(written(tmp_path, ["a,b", "1,2", "3,4"], "numbers.csv"))
    with pytest.raises(DataError, match="holds pictures, but training had molecules"):
        model.read(pictures(tmp_path))
    with pytest.raises(SettingsError, match="atoms, conformers, patches or rows"):
        read(study(tmp_path), instances="bonds")


def record(title, z, fields, atom="C"):
    block = f"{title}\n  made up\n\n  1  0  0  0  0  0  0  0  0  0999 V2000\n"
    block += f"    0.0000    0.0000{z:10.4f} {atom}   0  0\nM  END\n"
    return block + "".join(f">  <{n}>  (1)\n{v}\n\n" for n, v in fields.items()) + "$$$$\n"


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_an_sdf_gathers_each_molecules_records(tmp_path, end):
    records = [
        record(name, x, {"pKi": value, "energy": x})
        for name, value in zip(NAMES, POTENCY, strict=True)
        for x in (1.5, -12.25)
    ]
    records.append(record(NAMES[0], 0, {"pKi": 9.99}, atom="N"))
    (tmp_path / "a.sdf").write_bytes("".join(records).replace("\n", end).encode())
    data = read(tmp_path / "a.sdf")
    assert list(data.ids) == [*NAMES, NAMES[0]]
    assert data.label_values().tolist() == [*POTENCY, 9.99]
    assert [text.count("M  END") for text in data.items.raw] == [2] * len(NAMES) + [1]
    assert any("energy" in text for text in data.notes)


def pictures(folder, subfolders=("sound", "defect"), suffix="PNG"):
    for number in range(12):
        path = folder / "photos" / subfolders[number % 2] / f"shot{number}.{suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"picture {number}")
    return folder / "photos"


def test_pictures_are_labelled_by_subfolder(tmp_path):
    folder = pictures(tmp_path)
    (folder / "sound" / "Thumbs.db").write_text("stray")
    (folder / "defect" / "torn.jpg").write_text("X")
    data = read(folder)
    expected = {f"shot{n}": (("sound", "defect")[n % 2], f"picture {n}") for n in range(12)}
    assert (
        dict(zip(data.ids, zip(data.labels, texts_of(data), strict=True), strict=True)) == expected
    )
    assert any("defect/torn.jpg: It has an X" in text for text in data.notes)
    assert "shot3" not in read(folder, leave_out="shot3").ids
    looked = preview(folder)
    assert dict(zip(looked.columns, looked.roles, strict=True)) == {
        "file": "bag",
        "subfolder": "label",
    }
    assert read(folder, looked.options_for(looked.roles)).labels == data.labels


@pytest.mark.parametrize("opened", ["folder", "sheet"])
def test_pictures_are_labelled_by_a_sheet(tmp_path, opened):
    folder = pictures(tmp_path, ("", ""), "jpg")
    lines = ["image,grade", *(f"SHOT{n}.JPG,{'ok' if n < 5 else 'flawed'}" for n in range(12))]
    sheet = written(folder, lines, "grades.csv")
    data = read(folder if opened == "folder" else sheet)
    assert data.labels == ("ok",) * 5 + ("flawed",) * 7
    assert texts_of(data) == [f"picture {n}" for n in range(12)]


def test_one_picture_or_several_can_be_predicted(tmp_path):
    folder = pictures(tmp_path)
    model = mildm.train(folder, "MILMR")
    paths = sorted((folder / "sound").iterdir())
    assert model.predict(paths[0])["bag"].tolist() == ["shot0"]
    assert model.predict(paths[:2])["bag"].tolist() == ["shot0", "shot10"]


def test_pictures_beside_as_many_tables_are_a_question(tmp_path):
    folder = pictures(tmp_path)
    for number, path in enumerate(folder.glob("*/*.PNG")):
        path.with_suffix(".csv").write_text(f"a,b\n1.5,{number}.5\n2.25,3.5\n")
    with pytest.raises(ChoiceNeeded) as caught:
        read(folder)
    assert caught.value.candidates == ("patches", "rows")
    assert [feature.name for feature in read(folder, instances="rows").features] == ["a", "b"]


def test_only_new_content_is_made_again(tmp_path, asked):
    folder = pictures(tmp_path)
    read(folder)
    (folder / "sound" / "shot0.PNG").write_text("retaken")
    moved = folder.rename(tmp_path / "moved")
    asked.clear()
    assert "retaken" in texts_of(read(moved))
    assert asked == [moved / "sound" / "shot0.PNG"]


def test_cancelling_keeps_what_was_made(tmp_path, asked):
    def cancel(done, message):
        if len(asked) == 5:
            raise Cancelled

    with pytest.raises(Cancelled):
        read(study(tmp_path), progress=cancel)
    assert texts_of(read(study(tmp_path))) == asked == SMILES


def test_the_cache_stays_within_its_size_and_may_be_damaged(tmp_path, asked, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 25)
    with cache.opened() as kept:
        for key in "abc":
            kept.put(key, b"0123456789")
            kept.commit()
        assert sorted(kept.get("abc")) == ["b", "c"]
    (cache.cache_folder() / "bags.sqlite").write_bytes(b"no database" * 100)
    assert texts_of(read(study(tmp_path))) == SMILES


def test_without_the_extra_it_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "find_spec", lambda name: None)
    with pytest.raises(DataError, match=r"pip install \"\.\[molecules\]"):
        read(study(tmp_path))
    with pytest.raises(DataError, match=r"pip install \"\.\[pictures\]"):
        read(pictures(tmp_path))


def test_a_first_molecule_whose_label_is_a_word_is_no_row_of_units(tmp_path):
    path = study(tmp_path, header="smiles,potency\nCCCCCCCCCCN,not tested")
    with pytest.raises(ChoiceNeeded, match="not tested"):
        read(path)
    assert texts_of(read(path, missing="not tested")) == ["CCCCCCCCCCN", *SMILES]


@pytest.mark.parametrize("z", [0, 1.5])
def test_a_molecule_that_an_sdf_measures_twice_stays_two(tmp_path, z):
    pairs = [*zip(NAMES, POTENCY, strict=True), (NAMES[0], 9.99)]
    records = [record(name, z, {"pKi": value, "MW": 100.5 + len(name)}) for name, value in pairs]
    (tmp_path / "a.sdf").write_text("".join(records))
    data = read(tmp_path / "a.sdf")
    assert list(zip(data.ids, data.label_values(), strict=True)) == pairs


def test_a_database_export_offers_its_potency_and_asks_about_limits():
    frame = pd.DataFrame({"Smiles": SMILES, "AlogP": np.linspace(0.1, 3, 18).round(2)[::-1] ** 2})
    frame["Relation"] = ["'>'", *["'='"] * 17]
    frame = frame.assign(**{"pChEMBL Value": POTENCY, "Target Name": "CA II"})
    with pytest.raises(ChoiceNeeded) as caught:
        read(frame)
    assert caught.value.candidates == ("pChEMBL Value", "AlogP", "")
    with pytest.raises(ChoiceNeeded, match="1 label as only a limit") as caught:
        read(frame, label_column="pChEMBL Value")
    taken, left = (answer.applied_to() for answer in caught.value.questions[0].answers)
    assert read(frame, taken, label_column="pChEMBL Value").label_values().tolist() == POTENCY
    assert read(frame, left, label_column="pChEMBL Value").label_values().tolist() == POTENCY[1:]


def test_numbers_that_span_powers_of_ten_get_a_note(tmp_path):
    frame = pd.DataFrame({"smiles": SMILES, "IC50": 10 ** (np.array(POTENCY) - 4)})
    assert any("logarithm" in text for text in read(frame).notes)
    assert not any("logarithm" in text for text in read(study(tmp_path)).notes)


@pytest.mark.parametrize(
    "lines", [["CCO 702", "CCCN 2244"], ["CID,SMILES", "702,CCO", "2244,CCCN"]]
)
def test_numbers_that_name_new_molecules_are_no_labels(tmp_path, lines):
    answers = mildm.train(study(tmp_path), "MILMR").predict(written(tmp_path, lines, "new.smi"))
    assert answers["bag"].tolist() == ["702", "2244"]
    assert "actual" not in answers.header


def test_new_pictures_take_their_labels_from_their_sheet(tmp_path):
    model = mildm.train(pictures(tmp_path), "MILMR")
    new = pictures(tmp_path / "new", ("day1", "day2"))
    truth = {f"shot{n}": "sound" if n < 4 else "defect" for n in range(12)}
    written(new, ["file,result", *map(",".join, truth.items())])
    data = model.read(new)
    assert dict(zip(data.ids, data.labels, strict=True)) == truth


def test_a_folder_may_have_a_file_for_each_molecule(tmp_path):
    for number, text in enumerate(SMILES):
        (folder := tmp_path / "all" / ("active", "inactive")[number % 2]).mkdir(
            parents=True, exist_ok=True
        )
        written(folder, [text], f"m{number}.smi")
    data = read(tmp_path / "all")
    assert texts_of(data) == SMILES[::2] + SMILES[1::2]
    assert data.labels == ("active",) * 9 + ("inactive",) * 9
    written(folder, SMILES, "m1.smi")
    with pytest.raises(DataError, match="holds 18 of the bags"):
        read(tmp_path / "all")
