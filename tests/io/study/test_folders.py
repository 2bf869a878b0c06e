"""A folder in which each file is a bag."""

import gzip

import numpy as np
import pytest

from mildm_core import evaluate
from mildm_core.io import ChoiceNeeded, gather, limits, preview, read
from mildm_core.io.study import bag_files
from mildm_core.support.errors import Cancelled, DataError
from tests.io.helpers import bags, names, save_workbook, says


def question_about(path, *words, **choices):
    with pytest.raises(ChoiceNeeded) as asked:
        read(path, **choices)
    (question,) = (q for q in asked.value.questions if all(word in q.text for word in words))
    return question


def test_files_and_a_sheet_among_them(study):
    study.sheet()
    data = read(study.files())
    assert bags(data) == study.bags()  # with P2 before P10
    assert (data.name, data.positive, names(data)) == ("study", "ill", ["CD3", "CD4", "CD8"])


def test_a_folder_gives_the_results_of_its_flattened_table(study):
    ages, donors = (
        [31, 58, 44, 40, 62, 37, 55, 49, 41, 66, 52, 35],
        [f"D{n // 2}" for n in range(12)],
    )
    study.sheet(donor_id=donors, age=ages)
    lines = [
        f"{name},{cells},{study.labels[name]},{donors[at]},{ages[at]}"
        for at, name in enumerate(study.ids)
        for cells in study.text(name, ()).split()
    ]
    flat = study.write(
        "../flat.csv", "\n".join(["sample,CD3,CD4,CD8,diagnosis,donor_id,age", *lines])
    )
    folder, table = read(study.files()), read(flat)
    assert names(folder) == ["CD3", "CD4", "CD8", "age"]
    assert folder.groups == table.groups == tuple(donors)
    assert bags(folder) == bags(table)
    first, second = (
        evaluate(data, methods="aMILLDM", folds=3, repeats=2) for data in (folder, table)
    )
    assert list(first.predictions())[5][1:] == list(second.predictions())[5][1:]
    assert first.trials[0].digest == second.trials[0].digest


def test_formats_column_orders_and_habits_may_differ(study):
    study.files(), study.sheet()
    rows = study.cells["P2"].tolist()
    study.write("P1.csv", "Export of P1\n\n" + study.text("P1", ("cd3", " CD4", "Cd8")) + "\n\n")
    (study.folder / "P2.csv").unlink()
    save_workbook(
        study.folder / "P2.xlsx", cells=[["CD8", "CD3", "CD4"], *([c, a, b] for a, b, c in rows)]
    )
    study.cells["P3"][0, 0] = 0.5
    study.write("P3.csv", study.text("P3", separator=";").replace(".", ","))
    study.write("P4.csv", study.text("P4").replace("\n", "\r\n").encode("utf-16"))
    (study.folder / "P5.csv").unlink()
    study.write("P5.tsv.gz", gzip.compress(study.text("P5", separator="\t").encode()))
    study.write("P6.csv", study.text("P6").replace("\n", "\n\n"))
    assert bags(read(study.folder)) == study.bags()


def test_the_quick_route_agrees_with_the_ordinary_one(study, monkeypatch):
    for at, name in enumerate(study.ids):
        rows = [f'c{row},"T, cell",{row}.5,{at}e-2' for row in range(9)] + [
            "c9,B,,NA",
            "c10,B,1,0.05",
        ]
        study.write(f"{name}.csv", "\ufeffcell_id,kind,size,shape\r\n" + "\r\n".join(rows))
    slowly = []
    original = bag_files._read_one
    monkeypatch.setattr(bag_files, "_read_one", lambda *a: slowly.append(a) or original(*a))
    quick = read(study.folder)
    assert not slowly
    ordinary = read(study.folder, encoding="utf-8")
    assert len(slowly) == 12
    assert bags(quick) == bags(ordinary)
    assert bags(quick)[3][2][::9] == [["T, cell", 0.5, 0.03], ["B", None, None]]
    assert quick.instance_names == ordinary.instance_names
    assert quick.source.hashes == ordinary.source.hashes


def test_a_word_among_numbers_is_placed_in_its_file(study):
    study.files()
    study.write("P7.csv", "CD3,CD4,CD8\n1.5,2,3\n4,<LOD,6\n")
    question = question_about(study.folder, "P7.csv, line 3", "<LOD", "CD4")
    data = read(study.folder, question.answers[1].applied_to())
    assert data.bags[6].tolist() == [[1.5, 2, 3], [4, 0, 6]]


@pytest.mark.parametrize("header", [(), ("400", "410.5", "420"), ("0", "1", "2")])
def test_no_header_or_one_of_numbers(study, header):
    study.sheet()
    data = read(study.files(header=header))
    assert bags(data) == study.bags()
    assert names(data) == list(header or ["f1", "f2", "f3"])
    one = read(study.folder / "P2.csv", features=data.features, like=data.reading())
    assert one.bags[0].tolist() == study.cells["P2"].tolist()


@pytest.mark.parametrize(
    "covariates", [{}, {"age": [50.5, 41, 63, 38, 47, 55, 39, 61, 58, 44, 52, 49]}]
)
def test_float32_stays_float32(study, covariates):
    study.sheet(**covariates)
    data = read(study.arrays())
    assert data.bags.instances.dtype == np.float32
    for at, name in enumerate(study.ids):
        assert np.array_equal(data.bags[at][:, :3], study.cells[name].astype(np.float32))
        assert set(data.bags[at][:, 3:].ravel()) == {own[at] for own in covariates.values()}


def test_arrays_give_the_same_by_either_route(study):
    study.cells["P2"][1, 1] = np.nan
    quick = read(study.arrays(), labels=study.sheet())
    np.save(study.folder / "P5.npy", np.asfortranarray(study.cells["P5"], np.float32))
    ordinary = read(study.folder, labels=study.sheet())
    assert bags(quick) == bags(ordinary) and quick.notes == ordinary.notes
    assert says(quick, "1 missing value, in P2")
    assert quick.source.companions[:4] == ordinary.source.companions[:4]


def test_a_large_matrix_is_rearranged_in_place_without_loss(study, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK", 1000)
    wide = {name: np.random.default_rng(at).random((40, 12)) for at, name in enumerate(study.ids)}
    study.cells = wide
    ages = [50, 41, 63, 38, 47, 55, 39, 61, 58, 44, 52, 49]
    study.sheet(age=ages)
    whole = np.vstack(list(wide.values())).astype(np.float32)
    wider, narrower = read(study.arrays()), read(study.folder, ignore=["f2", "age"])
    assert np.array_equal(wider.bags.instances, np.column_stack([whole, np.repeat(ages, 40)]))
    assert np.array_equal(narrower.bags.instances, np.delete(whole, 1, axis=1))


def test_subfolders_give_classes_and_groups(study):
    assert sorted(bags(read(study.files("all/{label}/{id}.csv")))) == sorted(study.bags())
    for name in study.ids:
        study.write(f"../deep/train/{study.labels[name]}/{name}/left.csv", study.text(name))
        study.write(f"../deep/train/{study.labels[name]}/{name}/right.csv", study.text(name))
    data = read(study.root / "deep")
    assert (len(data.ids), data.ids[0], data.labels[0]) == (24, "healthy/P1/left", "healthy")
    assert data.groups[:3] == ("P1", "P1", "P3")
    assert names(data) == ["CD3", "CD4", "CD8"]


def test_train_and_test_subfolders_are_no_classes(study):
    for at, name in enumerate(study.ids):
        study.write(f"{'train' if at < 8 else 'test'}/{name}.csv", study.text(name))
    assert read(study.folder).classes == ()


def test_a_folder_for_each_patient(study):
    study.sheet()
    assert bags(read(study.files("{id}/cells.csv"))) == study.bags()
    for name in study.ids:
        study.write(f"{name}/summary.csv", "count,mean\n1,2.5\n")
    only = question_about(study.folder, "summary.csv").answers[0]
    assert bags(read(study.folder, only.applied_to())) == study.bags()


def test_subfolders_and_a_sheet_that_disagree(study):
    study.files("{label}/{id}.csv"), study.sheet()
    assert sorted(bags(read(study.folder))) == sorted(study.bags())
    (study.folder / "ill/P2.csv").rename(study.folder / "healthy/P2.csv")
    by_sheet, by_folder = question_about(study.folder, "disagree", "P2").answers
    for answer, label in (by_sheet, "ill"), (by_folder, "healthy"):
        data = read(study.folder, answer.applied_to())
        assert (data.labels[data.ids.index("P2")], len(data.features)) == (label, 3)


def test_a_subfolder_for_each_batch_may_be_confounded(study):
    for name in study.ids:
        study.write(
            f"{'june' if study.labels[name] == 'ill' else 'may'}/{name}.csv", study.text(name)
        )
    study.sheet()
    assert question_about(study.folder, "subfolder", "confounded")


def test_stray_files_do_no_harm(study):
    study.files(), study.sheet()
    for name in ".DS_Store", "Thumbs.db", "._P1.csv", "~$labels.xlsx", "__MACOSX/P1.csv", "a.pdf":
        study.write(name, b"\0\5\26\7" + bytes(range(256)))
    study.write("README.txt", "Our study, in 2026.\nAsk the lab, if in doubt.\n")
    study.write("notes.txt", "P3 came late\n")
    study.write("panel.csv", "marker,dye\nCD3,FITC\nCD4,PE\n")
    study.write("out.csv", "bag,predicted,score\n" + "".join(f"{n},ill,0.9\n" for n in study.ids))
    (study.folder / "again").symlink_to(study.folder)
    data = read(study.folder)
    assert bags(data) == study.bags()
    assert says(data, "Passed over", "panel.csv") and not says(data, "Thumbs")


@pytest.mark.parametrize(
    "content", [b"", b"CD3,CD4,CD8\n", b"CD3,CD4,CD8\n1.5,2,3\n4,5", bytes(range(256)) * 9]
)
def test_a_damaged_file_among_a_hundred_is_named(study, content):
    for number in range(100):
        study.write(f"s{number}.csv", study.text("P1"))
    study.write("s57.csv", content)
    question = question_about(study.folder, "s57.csv")
    assert question.text.isprintable()
    data = read(study.folder, question.answers[0].applied_to())
    assert len(data.ids) == 99 and says(data, "left out", "s57")


def test_a_damaged_array_keeps_its_row_in_the_sheet(study):
    study.arrays(), study.sheet()
    study.write("P3.npy", (study.folder / "P3.npy").read_bytes()[:-5])
    data = read(study.folder, question_about(study.folder, "P3.npy").answers[0].applied_to())
    assert "P3" not in data.ids and not says(data, "no file")


def test_a_file_that_differs_is_named(study):
    study.files(), study.sheet()
    study.write("P5.csv", study.text("P5", ("CD3", "CD-4", "CD8")))
    match, leave_out, ignore = question_about(study.folder, "P5.csv has no CD4, and CD-4").answers
    assert bags(read(study.folder, match.applied_to())) == study.bags()
    assert bags(read(study.folder, leave_out.applied_to())) == study.bags(without=["P5"])
    assert names(read(study.folder, ignore.applied_to())) == ["CD3", "CD8"]


def test_an_extra_column_in_one_file_and_names_of_cells(study):
    for name in study.ids:
        header, *rows = study.text(name).split()
        extra = ",Remarks" if name == "P4" else ""
        lines = [f"c{at},{row}{extra and ',odd'}" for at, row in enumerate(rows)]
        study.write(f"{name}.csv", "\n".join([f"Cell,{header}{extra}", *lines]))
    data = read(study.folder, labels=study.sheet())
    assert bags(data) == study.bags() and says(data, "Remarks in P4.csv")
    assert data.instance_names[:2] == ("c0", "c1")


def test_an_array_of_another_width_is_named(study):
    np.save(study.arrays() / "P5.npy", np.ones((3, 4), np.float32))
    assert question_about(study.folder, "P5.npy has 4 columns, against 3")


def test_the_same_bags_in_two_formats(study):
    study.files("text/{id}.csv"), study.arrays("arrays/{id}.npy")
    answers = question_about(study.folder, "more than one format").answers
    assert {len(read(study.folder, answer.applied_to()).ids) for answer in answers} == {12}


def test_files_that_each_hold_several_labelled_bags(study):
    for plate in "AB":
        rows = [
            f"{well},{'yes' if well % 2 else 'no'},{well}.{k}" for well in range(6) for k in (1, 2)
        ]
        study.write(f"{plate}.csv", "\n".join(["well_id,class,size", *rows]))
    several = question_about(study.folder, "What is a bag?").answers[0]
    data = read(study.folder, several.applied_to())
    assert (len(data.ids), data.class_counts()) == (12, {"no": 6, "yes": 6})


def test_a_file_for_each_class(study):
    for label in "healthy", "ill":
        own = [name for name in study.ids if study.labels[name] == label]
        rows = [f"{name},{line}" for name in own for line in study.text(name, ()).split()]
        study.write(f"{label}.csv", "\n".join(["patient,CD3,CD4,CD8", *rows]))
    several = question_about(study.folder, "What is a bag?").answers[0]
    assert sorted(bags(read(study.folder, several.applied_to()))) == sorted(study.bags())


def test_labels_inside_the_files(study):
    for name in study.ids:
        lines = study.text(name).split()
        rows = [f"{line},{study.labels[name]}" for line in lines[1:]]
        study.write(f"{name}.csv", "\n".join([lines[0] + ",diagnosis", *rows]))
    assert bags(read(study.folder)) == study.bags()


def test_folders_that_are_no_study(study):
    with pytest.raises(DataError, match="no data files"):
        read(study.folder)
    study.sheet()
    for name in study.ids:
        study.write(f"{name}.gif", b"GIF89a" + bytes(50))
    with pytest.raises(DataError, match="picture"):
        read(study.folder)


def test_several_files_are_a_study_or_several_data_sets(study):
    study.files(), study.sheet()
    chosen = [study.folder / f"{name}.csv" for name in study.ids[:8]]
    assert bags(read(chosen)) == study.bags()[:8]  # with the sheet that lies beside them
    ((folder, options),) = gather([*chosen, study.folder / "labels.csv"])
    assert bags(read(folder, options)) == study.bags()[:8]
    table = "molecule,size,class\n" + "".join(f"m{n // 2},{n}.5,{n // 2 % 2}\n" for n in range(20))
    tables = [study.write(f"../{name}.csv", table) for name in "abcdefg"]
    assert [path for path, _ in gather(tables)] == tables


@pytest.mark.parametrize("key", ["bags/{id}.csv", "C:\\old\\BAGS\\{id}.CSV", "{id}"])
def test_an_index_opens_as_the_study(study, key):
    study.files("bags/{id}.csv")
    study.write("bags/other.csv", study.text("P1"))
    data = read(study.sheet("index.csv", key))
    assert bags(data) == study.bags()
    assert len(data.source.files) == 13


def test_limits_are_checked_before_reading(study, monkeypatch):
    study.files()
    monkeypatch.setattr(bag_files, "read_file", None)
    monkeypatch.setattr(limits, "FOLDER_BYTES", 100)
    with pytest.raises(DataError, match="past the limit"):
        read(study.folder)
    monkeypatch.setattr(limits, "FILES", 11)
    with pytest.raises(DataError, match="limit of 11 files"):
        read(study.folder)


def test_progress_and_cancel(study):
    shares = []
    for name in study.ids:
        np.save(study.folder / f"{name}.npy", np.ones((300_000, 4), np.float32))
    read(study.folder, progress=lambda done, _: shares.append(done))
    assert max(shares) == 1 and len({share for share in shares if 0.1 < share < 0.6}) > 4

    def cancel(done, _):
        if done > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        read(study.folder, progress=cancel)


def test_a_preview_keeps_each_file_a_bag(study):
    study.files(), study.sheet()
    shown = preview(study.folder, whole=True)
    assert shown.bags == tuple((name, label, len(rows)) for name, label, rows in study.bags())
    assert dict(zip(shown.columns, shown.roles, strict=True))["file"] == "bag"
    assert bags(read(study.folder, shown.options_for(shown.roles))) == study.bags()
