"""Labels that are learned as numbers."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import mildm_core as mildm
from mildm_core.data.bands import label_bands
from mildm_core.io import ChoiceNeeded, read, write
from mildm_core.support.errors import DataError, SettingsError

RANDOM = np.random.default_rng(0)
COUNT, SIZE = 60, 4
VALUES = RANDOM.normal(6, 1, COUNT).round(3)
ROWS = RANDOM.normal(size=(COUNT * SIZE, 3)).round(4)
OWNERS = np.repeat(np.arange(COUNT), SIZE)


def table(target=VALUES, **of_bags):
    frame = pd.DataFrame(ROWS, columns=["a", "b", "c"])
    frame.insert(0, "molecule", [f"m{owner}" for owner in OWNERS])
    return frame.assign(**{k: np.array(v)[OWNERS] for k, v in (of_bags | {"y": target}).items()})


def saved(tmp_path, frame, **how):
    frame.to_csv(tmp_path / "a.csv", index=False, **how)
    return tmp_path / "a.csv"


def questions(data, **choices):
    with pytest.raises(ChoiceNeeded) as asked:
        read(data, **choices)
    return asked.value.questions


def assert_numbers(data, values=VALUES):
    assert (data.target_kind, data.classes, data.positive) == ("numbers", (), None)
    np.testing.assert_array_equal(data.label_values(), values)


def with_first(text):
    return table([text, *map(str, VALUES[1:])])


@pytest.mark.parametrize("how", [{}, {"sep": ";", "decimal": ","}])
def test_a_table(tmp_path, how):
    values = np.r_[np.nan, VALUES[1:]]
    assert_numbers(read(saved(tmp_path, table(values), **how)), values)
    assert_numbers(read(table(values)), values)


def test_a_thousands_mark_is_no_decimal_comma(tmp_path):
    data = read(saved(tmp_path, with_first("1,234")))
    assert_numbers(data, np.r_[1234, VALUES[1:]])


@pytest.mark.parametrize("line", ["{y} qid:{bag} {pairs}", "{row}:{bag}:{y} {pairs}"])
def test_svmlight(tmp_path, line):
    pairs = [" ".join(f"{at}:{x}" for at, x in enumerate(row, 1)) for row in ROWS]
    lines = (
        line.format(y=VALUES[bag], bag=bag, row=row, pairs=pairs[row])
        for row, bag in enumerate(OWNERS)
    )
    (tmp_path / "a.svm").write_text("\n".join(lines))
    assert_numbers(read(tmp_path / "a.svm"))


def test_arff_with_a_numeric_class(tmp_path):
    write(read(table()), tmp_path / "a.arff")
    text = (tmp_path / "a.arff").read_text().split("\n", 1)[1]  # without our own remark
    (tmp_path / "a.arff").write_text(text)
    assert_numbers(read(tmp_path / "a.arff"))


def test_matlab(tmp_path):
    cells = np.empty((COUNT, 2), dtype=object)
    for bag in range(COUNT):
        cells[bag] = ROWS[bag == OWNERS], VALUES[bag]
    savemat(tmp_path / "a.mat", {"data": cells})
    savemat(tmp_path / "b.mat", {"features": ROWS, "bag_ids": OWNERS + 1, "labels": VALUES})
    assert_numbers(read(tmp_path / "a.mat"))
    assert_numbers(read(tmp_path / "b.mat"))


def test_a_sheet_of_labels_with_a_class_that_cuts_the_number(tmp_path):
    for bag in range(COUNT):
        frame = pd.DataFrame(ROWS[bag == OWNERS], columns=["a", "b", "c"])
        frame.to_csv(tmp_path / f"S{bag:02}.csv", index=False)
    sheet = {"sample": [f"S{bag:02}" for bag in range(COUNT)], "severity": VALUES}
    sheet["diagnosis"] = np.where(VALUES > 6.5, "ill", "well")
    pd.DataFrame(sheet).to_csv(tmp_path / "labels.csv", index=False, sep=";", decimal=",")
    (question,) = questions(tmp_path, task="regression")
    assert "diagnosis alone" in question.text
    assert_numbers(read(tmp_path, task="regression", ignore="diagnosis"))


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        (">10000", [np.nan, 10000]),
        ("<0.1", [np.nan, 0.1, 0]),
        ("-999", [np.nan, -999]),
        ("failed", [np.nan]),
        ("inf", [np.nan]),
    ],
)
def test_an_odd_label_is_asked_about(tmp_path, text, readings):
    path = saved(tmp_path, with_first(text))
    (question,) = questions(path)
    for answer, first in zip(question.answers, readings, strict=True):
        assert_numbers(read(path, answer.applied_to()), np.r_[first, VALUES[1:]])


def test_whole_numbers_may_be_either():
    whole = (VALUES * 10).round()
    (question,) = questions(table(whole))
    amount, classes, cut, _ = (read(table(whole), a.applied_to()) for a in question.answers)
    assert_numbers(amount, whole)
    assert (len(classes.classes), len(cut.classes)) == (len(set(whole)), 2)


def test_grades_are_classes_unless_the_task_says_otherwise():
    grades = np.arange(COUNT) % 5
    assert read(table(grades)).classes == ("0", "1", "2", "3", "4")
    assert_numbers(read(table(grades), task="regression"), grades)
    with pytest.raises(DataError, match="cannot be learned as a number"):
        read(table(["low", "high"] * 30), label_column="y", task="regression")
    with pytest.raises(SettingsError, match="no positive class"):
        read(table(), positive="1")


@pytest.mark.parametrize(
    "column",
    [10 ** (9 - VALUES), (10 ** (9 - VALUES)).round(), VALUES > 7.2, np.digitize(VALUES, [5, 7])],
)
def test_a_column_that_gives_the_number_is_asked_about(column):
    question = questions(table(other=column), label_column="y")[0]
    assert question.answers[0].choices == {"ignore": ["other"]}


def test_many_grades_of_the_number_are_no_groups():
    grades = [f"G{rank // 6}" for rank in VALUES.argsort().argsort()]
    assert "grade alone" in questions(table(grade=grades), label_column="y")[0].text


def test_marks_whose_count_is_the_number_are_asked_about():
    marks = np.arange(COUNT * SIZE) % SIZE <= OWNERS % SIZE
    frame = table(VALUES / 100 + np.arange(COUNT) % SIZE).assign(mark=marks.astype(int))
    assert "mark alone" in questions(frame, label_column="y")[0].text


@pytest.mark.parametrize("seed", range(10))
def test_fair_covariates_are_features(seed):
    random = np.random.default_rng(seed + 1)
    age, sex = (50 + 5 * VALUES + random.normal(0, 8, COUNT)).round(1), random.integers(2, size=60)
    assert len(read(table(age=age, sex=sex), label_column="y").features) == 5


def test_groups_are_found():
    data = read(table(patient=[f"P{bag // 3}" for bag in range(COUNT)]))
    assert (data.group_column, len(set(data.groups))) == ("patient", 20)


def test_a_number_that_varies_within_a_bag_names_the_bag():
    frame = table()
    frame.loc[9, "y"] = 1.5
    with pytest.raises(DataError, match="bag m2 is labelled both"):
        read(frame, label_column="y")


@pytest.mark.parametrize("labels", [None, np.full(COUNT, 5), np.arange(COUNT) % 2])
def test_new_bags_are_read_as_the_training_bags_were(labels):
    data = read(table())
    frame = table().drop(columns="y") if labels is None else table(labels)
    new = read(frame, features=data.features, like=data.reading())
    assert_numbers(new, np.full(COUNT, np.nan) if labels is None else labels)


@pytest.mark.parametrize("suffix", [".arff", ".csv", ".xlsx"])
@pytest.mark.parametrize("values", [VALUES, np.r_[np.nan, -999, np.arange(COUNT - 2) % 2]])
def test_what_is_written_reads_back_unasked(tmp_path, suffix, values):
    frame = table(values, twice=2 * np.nan_to_num(values))
    data = read(frame, task="regression", label_column="y", keep="twice", no_questions=True)
    write(data, tmp_path / f"a{suffix}")
    again = read(tmp_path / f"a{suffix}")
    assert_numbers(again, values)
    assert again.features == data.features


def test_the_description_and_the_frame():
    data = read(table())
    about = mildm.describe(data)
    assert (about.task, about.classes) == ("regression", {})
    figures = about.lowest_label, about.median_label, about.highest_label
    assert figures == pytest.approx((VALUES.min(), np.median(VALUES), VALUES.max()))
    np.testing.assert_array_equal(data.to_frame()["y"], VALUES[OWNERS])


def test_bands_hold_a_third_each():
    bands, order = label_bands(np.array([6, 5, 4, np.nan, 3, 2, 1]))
    assert order == ("1 to 2", "3 to 4", "5 to 6")
    assert bands == ("5 to 6", "5 to 6", "3 to 4", None, "3 to 4", "1 to 2", "1 to 2")
