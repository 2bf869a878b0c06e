"""A bag and an instance are called what the data or the user calls them."""

import json

import mildm_resources
import numpy as np
import pytest

import mildm_core as mildm
from mildm_core.cli import main
from mildm_core.evaluation import command_of
from mildm_core.support.words import Words, typed_word
from tests.io.formats.test_fcs import fcs

EXAMPLES = mildm_resources.examples()[0].path.parent
VALUES = np.random.default_rng(0).normal(size=(12, 4, 2)).round(3)


def table(folder, bag_column, bag="b{}", row_column="row", row="{}", name="study.csv"):
    lines = [f"{bag_column},{row_column},glow,size,class"]
    for i, rows in enumerate(VALUES):
        for j, (glow, size) in enumerate(rows, 1):
            lines.append(f"{bag.format(i)},{row.format(j)},{glow},{size},{'ny'[i % 2]}")
    (folder / name).write_text("\n".join(lines))
    return folder / name


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ({"bag_column": "PatientID", "row_column": "cell_id"}, ("patient", "cell")),
        ({"bag_column": "slideid", "row_column": "Tile no"}, ("slide", "tile")),
        ({"bag_column": "image_file"}, ("image", "instance")),
        ({"bag_column": "id", "bag": "mol{}", "row": "conf_{}"}, ("molecule", "conformation")),
        ({"bag_column": "mouse", "name": "lung_nuclei.csv"}, ("mouse", "nucleus")),
        ({"bag_column": "patient", "name": "patients.csv"}, ("patient", "instance")),
        ({"bag_column": "cell", "name": "cells.csv"}, ("cell", "instance")),
        *(
            ({"bag_column": name}, ("bag", "instance"))
            for name in ("file", "id", "row_id", "column 1", "V1", "cell_line", "unique_id", "患者")
        ),
    ],
)
def test_a_table_has_words_only_if_it_says_so(tmp_path, layout, expected):
    options = {"bag_column": layout["bag_column"], "ignore": [layout.get("row_column", "row")]}
    assert mildm.read(table(tmp_path, **layout), **options).words == Words(*expected)


def test_a_column_of_cut_ids_names_the_instances(tmp_path):
    rows = (f"b{i}_{j},{x},{i % 2}" for i in range(12) for j, x in enumerate(VALUES[i, :, 0]))
    (path := tmp_path / "a.csv").write_text("\n".join(["conformer,glow,class", *rows]))
    data = mildm.read(path, bag_column="conformer", bag_ids="stem")
    assert data.words == Words("bag", "conformer")


@pytest.mark.parametrize(("files_each", "bag"), [(1, "donor"), (2, "bag")])
def test_a_sheet_names_the_files_unless_they_share_its_rows(tmp_path, files_each, bag):
    for i, rows in enumerate(VALUES):
        name = f"D{i:02}" if files_each == 1 else f"D{i // 2:02}_{'ab'[i % 2]}"
        (tmp_path / f"{name}.fcs").write_bytes(fcs(rows, ["CD3", "CD4"]))
    sheet = (f"D{i:02},{'ny'[i % 2]}" for i in range(12 // files_each))
    (tmp_path / "labels.csv").write_text("\n".join(["Donor ID,class", *sheet]))
    assert mildm.read(tmp_path).words == Words(bag, "cell")


def test_new_data_takes_the_training_words(tmp_path):
    data = mildm.read(table(tmp_path, "patient"), instance_word="Cells")
    mildm.train(data, method="MILMR").save(tmp_path / "a.mildm")
    model = mildm.load_model(tmp_path / "a.mildm")
    new = model.read(table(tmp_path, "slide", name="tiles.csv"), bag_column="slide")
    assert new.words == model.words == Words("patient", "cell")


@pytest.mark.parametrize(
    ("typed", "word", "many"),
    [
        ("  Patients ", "patient", "patients"),
        ("PATIENT", "patient", "patients"),
        ("biopsies", "biopsy", "biopsies"),
        ("Patches", "patch", "patches"),
        ("nuclei", "nucleus", "nuclei"),
        ("mice", "mouse", "mice"),
        ("T  Cells", "T cell", "T cells"),
        ("ROIs", "ROI", "ROIs"),
        ("virus", "virus", "viruses"),
        ("species", "species", "species"),
        ("患者", "患者", "患者"),
    ],
)
def test_typed_words_are_put_right(typed, word, many):
    assert (typed_word(typed), typed_word(word), Words(word).bags) == (word, word, many)


@pytest.mark.parametrize("typed", ["x" * 21, "<b>cell", "{0}", "12", "Instances"])
def test_what_is_no_word_for_a_bag_is_refused(typed):
    with pytest.raises(mildm.SettingsError):
        mildm.ReadOptions(bag_word=typed)


def test_set_words_reach_the_command_and_a_blank_one_is_ours():
    data = mildm.read(EXAMPLES / "cells").with_words("Donors", " ")
    assert data.words == Words("donor", "instance")
    assert mildm.read(data.source.path, data.source.options).words == data.words
    result = mildm.evaluate(data, methods="MILMR", folds=2, repeats=1)
    assert "--bag-word donor --instance-word instance" in command_of(result)


def test_info_tells_the_words(capsys):
    assert main(["info", str(EXAMPLES / "cells")]) == 0
    assert "a patient holds cells" in capsys.readouterr().out
    assert main(["info", str(EXAMPLES / "cells"), "--json", "--bag-word", "Mice"]) == 0
    about = json.loads(capsys.readouterr().out)
    assert (about["bags"], about["bag_word"], about["instance_word"]) == (24, "mouse", "cell")
