"""Labels that lie apart from the data, and the user's changes to bags and classes."""

import pytest

from mildm_core.data.source import ReadOptions
from mildm_core.io import ChoiceNeeded, gather, preview, read, write
from mildm_core.support.errors import DataError
from tests.io.helpers import bags, names, save_workbook, says


def asked(path, **choices):
    with pytest.raises(ChoiceNeeded) as raised:
        read(path, **choices)
    return raised.value.questions[0]


@pytest.mark.parametrize(
    "key",
    [
        "{id}.fcs",
        "p{n}",
        "/data/raw/{id}.ome.tiff",
        "D:\\slides\\{id}.SVS",
        " {id} ",
        "P-{n:03}",
        "{id}.bif",
    ],
)
def test_the_joining_column_is_found_by_its_values(study, key):
    sheet = study.sheet("../outside.csv", key, number=range(101, 113))
    assert bags(read(study.files(), labels=sheet)) == study.bags()
    assert bags(read(study.table(), labels=sheet)) == study.bags()


def test_a_sheet_without_a_header_loses_no_row(study):
    study.labels["P12"] = "cured"
    study.write("labels.csv", study.sheet().read_text().partition("\n")[2])
    assert bags(read(study.files(), keep_value="cured")) == study.bags()


def test_a_row_may_name_a_patient_with_several_files(study):
    study.files("export_{id}_left.csv"), study.files("export_{id}_right.csv"), study.sheet()
    data = read(study.folder)
    assert data.groups == tuple(name for name in study.ids for _ in "lr")
    assert data.labels == tuple(study.labels[name] for name in data.groups)
    assert says(data, "export_P1_left is P1")


def test_a_few_patients_of_one_class_each_are_groups(study):
    patients = [f"Mx {'ABCDEF'[at // 2]}" for at in range(12)]
    study.labels = {name: ["healthy", "ill"][at // 2 % 2] for at, name in enumerate(study.ids)}
    study.sheet(patient=patients)
    assert read(study.files()).groups == tuple(patients)


def test_what_is_unmatched_is_listed(study):
    study.files(), study.sheet()
    (study.folder / "P3.csv").rename(study.folder / "P30.csv")
    data = read(study.folder)
    assert (data.ids[-1], data.labels[-1]) == ("P30", None)
    assert says(data, "no label", "P30") and says(data, "no file: P3.")


def test_the_same_name_in_another_subfolder_is_another_bag(study):
    for site in "north", "south":
        study.files(site + "/{id}.csv")
    rows = [
        f"{site}/{name}.csv,{study.labels[name]}"
        for site in ("north", "south")
        for name in study.ids
    ]
    (study.folder / "north/P1.csv").unlink()
    study.write(
        "labels.csv", "\n".join(["path,diagnosis", *(r for r in rows if "south/P1." not in r)])
    )
    data = read(study.folder, group_column="")
    assert data.labels[data.ids.index("south/P1")] is None


def test_repeated_rows_must_agree(study):
    study.files()
    text = study.sheet().read_text()
    study.write("labels.csv", text + "p2.csv,Ill\n")
    assert bags(read(study.folder)) == study.bags()
    study.write("labels.csv", text + "P2,healthy\n")
    with pytest.raises(
        DataError, match="P2 has two rows that differ in diagnosis: line 12 and line 14"
    ):
        read(study.folder)


def test_a_row_number_does_not_win_over_the_real_column(study):
    for at, name in enumerate(study.ids, 1):
        study.write(f"{at}.csv", study.text(name))
    study.sheet(key="{n}", row=range(12, 0, -1))
    question = asked(study.folder)
    assert [answer.choices for answer in question.answers] == [{"join": "sample"}, {"join": "row"}]
    assert read(study.folder, join="sample").labels == tuple(study.labels.values())
    study.sheet(key="X{n}", row=range(12, 0, -1))
    assert "coincidence" in asked(study.folder).text


def test_a_sheet_that_names_no_bag(study):
    with pytest.raises(DataError, match=r"such as P1, P2, P3\. It has names such as case12"):
        read(study.files(), labels=study.sheet("../sheet.csv", "case{n}"))
    with pytest.raises(DataError, match=r"absent\.csv cannot be read"):
        read(study.folder, labels=study.root / "absent.csv")


def test_two_sheets_are_a_question(study):
    study.files(), study.sheet("new.csv")
    right = study.bags()
    study.labels["P1"] = "ill"
    study.sheet("old.csv")
    new, _, neither = asked(study.folder).answers
    assert bags(read(study.folder, new.applied_to())) == right
    assert read(study.folder, neither.applied_to()).classes == ()


def test_a_sheets_other_columns_meet_the_usual_rules(study):
    severity = [1.5 + at / 100 + 5 * (at % 2) for at in range(12)]
    study.sheet(sex="FFMMFFMMFFMM", set=["train"] * 8 + ["test"] * 4, severity=severity)
    assert "severity alone gives the label" in asked(study.files(), label_column="diagnosis").text
    assert names(read(study.folder, label_column="diagnosis", ignore="severity")) == [
        "CD3",
        "CD4",
        "CD8",
        "sex",
    ]


def test_a_sheet_may_have_its_own_decimal_mark(study):
    rows = [f"{name};{study.labels[name]};{at // 2},5" for at, name in enumerate(study.ids)]
    study.write("labels.csv", "\n".join(["sample;diagnosis;weight", *rows]))
    assert [bag[0, 3] for bag in read(study.files()).bags] == [at // 2 + 0.5 for at in range(12)]


def test_the_class_of_each_cell_is_not_the_label_beside_a_sheet(study):
    lines = study.table().read_text().split()
    rows = [f"{line},{['Negative', 'Positive'][at % 2]}" for at, line in enumerate(lines[1:])]
    table = study.write("../cells.csv", "\n".join([lines[0] + ",Class", *rows]))
    assert bags(read(table, labels=study.sheet())) == study.bags()


def test_another_sheet_of_the_workbook(study):
    cells = [["sample", *study.markers]]
    cells += [[name, *row] for name, _, rows in study.bags() for row in rows]
    patients = [
        ["Sample", "diagnosis", "name"],
        *([n, y, f"Mx {n}"] for n, y in study.labels.items()),
    ]
    book = save_workbook(study.root / "book.xlsx", patients=patients, cells=cells)
    assert bags(read(book)) == bags(read(book, labels="Patients")) == study.bags()
    assert read(book, labels="", sheet="cells").classes == ()
    about = [["made by", "on"], ["the lab", "Monday"]]
    sheet = save_workbook(study.root / "sheet.xlsx", about=about, patients=patients)
    assert bags(read(study.files(), labels=sheet)) == study.bags()


def test_labels_for_relational_arff_and_for_a_frame(study):
    data = read(study.table())
    write(data, study.root / "bags.arff")
    assert bags(read(study.root / "bags.arff", labels=study.sheet())) == study.bags()
    assert bags(read(data.to_frame(), labels=study.sheet())) == study.bags()


def test_a_folder_with_one_table_and_its_labels(study):
    table, sheet = study.table("cells.csv"), study.sheet()
    assert gather([sheet, table]) == [(table, ReadOptions(labels=sheet))]
    assert bags(read(study.folder)) == study.bags()


@pytest.mark.parametrize("layout", ["folder", "table", "arff"])
def test_leaving_out_bags(study, layout):
    choices = {"labels": study.sheet("../labels.csv")}
    path = study.files() if layout == "folder" else study.table()
    if layout == "arff":
        write(read(path, **choices), path := study.root / "bags.arff")
        choices = {}
    data = read(path, leave_out=["p2", "P11"], **choices)
    assert bags(data) == study.bags(without=["P2", "P11"])
    assert says(data, "left out by choice", "P2") and not says(data, "have no")
    with pytest.raises(DataError, match="no bag 'P99' to leave out"):
        read(path, leave_out="P99", **choices)


def test_merging_and_renaming_classes(study):
    study.labels = dict(zip(study.ids, ["healthy", "grade = 1", "grade = 2"] * 4, strict=True))
    study.files(), study.sheet()
    data = read(study.folder, rename_class={"grade = 1": "Tumour", "GRADE = 2": "tumour"})
    assert data.labels == ("healthy", "Tumour", "Tumour") * 4 and data.positive == "Tumour"
    joined = read(study.folder, rename_class="grade = 1=HEALTHY")
    assert joined.class_counts() == {"healthy": 8, "grade = 2": 4}
    again = read(study.folder, features=data.features, like=data.reading())
    assert again.labels == data.labels
    with pytest.raises(DataError, match="The classes are grade = 1, grade = 2, healthy"):
        read(study.folder, rename_class="grade 3=tumour")


def test_the_positive_class_survives_a_new_name(study):
    study.files(), study.sheet()
    assert read(study.folder, positive="healthy", rename_class="healthy=a").positive == "a"


@pytest.mark.parametrize("positive", ["red", "rose"])
def test_renaming_the_class_that_decides_for_a_bag(study, positive):
    rows = [f"b{at // 2},{at}.5,{'red' if at % 4 == 0 else 'blue'}" for at in range(24)]
    path = study.write("cells.csv", "\n".join(["bag,size,class", *rows]))
    data = read(path, positive=positive, rename_class="red=rose")
    assert (data.labels, data.positive) == (("rose", "blue") * 6, "rose")


def test_cutting_a_number_into_two_classes(study):
    study.labels = {name: str(at + 0.5) for at, name in enumerate(study.ids)}
    study.files(), study.sheet()
    assert preview(study.folder).numbers == (0.5, 6.5, 11.5)
    assert read(study.folder).target_kind == "numbers"
    data = read(study.folder, cut_at=3.5)
    assert data.labels == ("below 3.5",) * 3 + ("3.5 or more",) * 9
    assert data.positive == "3.5 or more"
    named = read(study.folder, cut_at=4, rename_class=["4 or more=severe", "below 4=slight"])
    assert (named.class_counts(), named.positive) == ({"slight": 4, "severe": 8}, "severe")
    assert ReadOptions(cut_at=-1).flags() == ["--cut-at=-1.0"]
    with pytest.raises(DataError, match="Cut it at another value"):
        read(study.folder, cut_at=50)


def test_a_closing_sign_tells_names_apart(study):
    study.files("{id}_CD4+.csv")
    sheet = study.sheet(key="{id} CD4+")
    sheet.write_text(sheet.read_text().replace("P3 CD4+", "P3 CD4-"))
    data = read(study.folder)
    assert data.labels[1:4] == ("ill", None, "ill")
    assert says(data, "no file", "P3 CD4-")


def test_record_numbers_and_remarks_are_no_features(study):
    numbers = [7_000_000 + at * 7919 % 1009 for at in range(12)]
    study.files(), study.sheet(MRN=numbers, Comments=["clotted"] + [""] * 11)
    assert bags(read(study.folder)) == study.bags()


def test_a_sheet_that_names_no_file_is_told_what_it_needs(study):
    study.files(), study.sheet(key="donor{n}00x")
    assert "a column of names such as P1.csv" in asked(study.folder).text


def test_a_name_that_is_spelled_alike_needs_no_example(study):
    study.files("{id}/cells.csv"), study.sheet()
    assert not says(read(study.folder), "The row of")
