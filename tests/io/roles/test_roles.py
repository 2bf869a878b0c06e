"""Which column is what: guessing, asking, previewing, and reading for a model."""

import pickle

import numpy as np
import pytest

from mildm_core.data.features import Feature
from mildm_core.data.source import ReadOptions
from mildm_core.io import ChoiceNeeded, limits, preview, read
from mildm_core.support.errors import DataError, SettingsError
from tests.io.helpers import bags, names, says

BAG, PLACE = np.divmod(np.arange(72), 3)
LABEL = BAG % 2
X = np.random.default_rng(0).normal(size=72).round(3)
IDS = [f"m{bag}" for bag in BAG]


@pytest.fixture
def table(saved):
    def save(columns, header=True):
        rows = [list(columns)] * header + list(zip(*columns.values(), strict=True))
        return saved("\n".join(",".join(map(str, row)) for row in rows))

    return save


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("n", np.arange(72) + 100),
        ("n", np.arange(72) * 37 % 72),
        ("n", np.arange(72) ** 2),
        ("n", PLACE + 1),
        ("n", BAG + 1),
        ("Unnamed: 0", BAG * 7 % 5),
        ("plateID", BAG * 7 % 5 + PLACE),
        ("note", [f"pose {n}" for n in range(72)]),
        ("alias", [f"compound {bag}" for bag in BAG]),
        ("when", [f"2024-01-{place + 1:02}" for place in PLACE]),
        ("instance_label", PLACE // 2),
    ],
)
def test_names_numbers_and_leaks_are_not_features(table, name, values):
    path = table({"bag": IDS, name: values, "x": X, "class": LABEL})
    data = read(path)
    assert names(data) == ["x"]
    assert says(data, "Not used", name)
    assert names(read(path, keep=[name])) == [name, "x"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("y", X * 2),
        ("rings", PLACE * (BAG // 2) % 4),
        ("aromatic", (X > 0) * 1),
        ("atom number", PLACE * BAG % 9),
        ("refractive_index", X + 9),
        ("weight", BAG * 7 % 24 + 0.5),
        ("colour", np.where(X > 0, "red", "blue")),
    ],
)
def test_real_features_stay(table, name, values):
    assert names(read(table({"bag": IDS, name: values, "x": X, "class": LABEL}))) == [name, "x"]


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("order", [np.arange(72), np.arange(72) * 29 % 72])
def test_roles_are_found_by_their_values(table, header, order):
    data = read(table({"p": LABEL[order], "q": BAG[order], "x": X[order]}, header))
    assert dict(zip(data.ids, data.labels, strict=True)) == {str(n): str(n % 2) for n in range(24)}
    assert data.bags.instances.shape == (72, 1)
    assert says(data, "labels are taken from")


@pytest.mark.parametrize(
    ("columns", "option", "candidates"),
    [
        (
            {"patient": BAG // 4, "image": BAG % 4, "class": BAG * 0},
            "bag_column",
            ("patient", "image"),
        ),
        ({"bag": IDS, "toxic": LABEL, "oily": BAG // 12}, "label_column", ("oily", "toxic", "")),
        ({"bag": IDS, "status": BAG // 12, "toxic": LABEL}, "label_column", ("status", "toxic")),
        ({"bag": IDS, "class": BAG // 12, "active": LABEL}, "label_column", ("class", "active")),
    ],
)
def test_an_ambiguous_role_is_asked_about(table, columns, option, candidates):
    path = table(columns | {"x": X})
    with pytest.raises(ChoiceNeeded, match="--" + option.replace("_", "-")) as asked:
        read(path)
    assert pickle.loads(pickle.dumps(asked.value)).candidates == candidates
    assert preview(path).question == asked.value.question
    data = read(path, **{option: candidates[1].upper()}, no_questions=True)
    assert getattr(data, option) == candidates[1]


def test_instance_labels_make_a_bag_positive_if_any_is(table):
    hits = LABEL * (PLACE == 2)
    data = read(table({"bag": IDS, "x": X, "label": hits}))
    assert data.labels == ("0", "1") * 12
    assert says(data, "instance labels", "m1")
    path = table({"bag": IDS, "x": X, "label": np.where(hits, "cancer", "stroma")})
    with pytest.raises(ChoiceNeeded, match="bag m1 is labelled both"):
        read(path)
    assert read(path, positive="Cancer").labels == ("stroma", "cancer") * 12
    slip = np.where(np.arange(72) == 1, 1, LABEL)
    with pytest.raises(ChoiceNeeded, match=r"bag m0 is labelled both.*slip"):
        read(table({"bag": IDS, "x": X, "label": slip}))


@pytest.mark.parametrize(
    ("negative", "positive"),
    [("normal", "cancer"), ("nein", "ja"), ("non-toxic", "lethal"), ("-1", "+1")],
)
def test_the_positive_class_of_a_table(table, negative, positive):
    data = read(table({"bag": IDS, "x": X, "class": np.where(LABEL, positive, negative)}))
    assert (data.classes, data.positive) == ((negative, positive), positive)


def test_a_total_is_found_in_a_bag_column_at_the_right(table):
    columns = {name: [*X, 9] for name in "abc"} | {"bag": [*IDS, "Total"], "class": [*LABEL, 36]}
    assert read(table(columns)).class_counts() == {"0": 12, "1": 12}


@pytest.mark.parametrize("words", [("no", "yes"), ("case", "control"), ("target", "decoy")])
@pytest.mark.parametrize("label_first", [True, False])
def test_a_first_label_that_sounds_like_a_heading_is_data(table, words, label_first):
    labels, rest = {"p": np.array(words)[LABEL]}, {"q": IDS, "x": X, "z": X * X}
    data = read(
        table(labels | rest if label_first else rest | labels, header=False), positive=words[0]
    )
    assert (data.bags.n_instances, data.labels) == (72, words * 12)


def test_a_measured_label_is_a_number(table):
    assert read(table({"bag": IDS, "x": X, "target": BAG + 0.5})).target_kind == "numbers"


def test_names_that_differ_in_case_stay_apart_when_their_rows_do(saved):
    data = read(saved("smiles,x,class\nc1cc1,1,1\nc1cc1,2,1\nCO,3,0\nC1CC1,4,1\nC1CC1,5,1\n"))
    assert data.ids == ("c1cc1", "CO", "C1CC1")


def test_groups_and_columns_by_number(table):
    path = table({"site": BAG // 6, "m": IDS, "x": X, "z": -X, "t": LABEL})
    data = read(path, bag_column="2", label_column="5", group_column="Site", ignore=["4"])
    assert (data.groups, names(data)) == (tuple(str(n // 6) for n in range(24)), ["x"])
    with pytest.raises(DataError, match="bag m0 has more than one z"):
        read(path, bag_column="m", label_column="t", group_column="z")
    with pytest.raises(DataError, match=r"no column 'nope'. The columns are site, m"):
        read(path, label_column="nope")


def test_a_list_of_columns_may_be_one_text(table):
    path = table({"bag": IDS, "a": X, "b": X, '"a,b"': X, "c": X, "class": LABEL})
    assert names(read(path, ignore="a, c")) == ["b", "a,b"]
    assert names(read(path, ignore="a,b")) == ["a", "b", "c"]


def test_unlabelled_and_empty_bags_are_kept_and_named(saved):
    data = read(saved("bag,x,class\na,1,1\na,2,\nb,3,\nc,,0\nd,4,0\n"))
    assert bags(data) == [
        ("a", "1", [[1], [2]]),
        ("b", None, [[3]]),
        ("c", "0", []),
        ("d", "0", [[4]]),
    ]
    assert says(data, "1 bag has no label", ": b")
    assert says(data, "1 bag is empty", ": c")
    assert data.labelled().ids == ("a", "d")


def test_reading_for_a_model(table):
    schema = [Feature("X"), Feature("row"), Feature("dose", "nominal", ("01", "1", "High"))]
    doses = ["01", "1", "high"] * 24
    path = table(
        {
            "id": range(72),
            "mol": IDS,
            "dose": doses,
            "row": PLACE,
            "x": X,
            "p": LABEL,
            "q": 1 - LABEL,
        }
    )
    data = read(path, features=schema, like=ReadOptions("id", "class"))
    assert (names(data), data.labels) == (["dose", "row", "X"], (None,) * 24)
    assert bags(data)[0][2] == [["01", 0, X[0]], ["1", 1, X[1]], ["High", 2, X[2]]]
    assert read(path, features=schema, like=ReadOptions(label_column="q")).labels == ("1", "0") * 12
    with pytest.raises(DataError, match="none of the model's features"):
        read(path, features=[Feature(name) for name in "abcdefg"])


def test_predicting_bags_of_one_row(saved):
    data = read(saved("thing,x\na,1\nb,2\n"), features=[Feature("x")], positive="yes")
    assert bags(data) == [("a", None, [[1]]), ("b", None, [[2]])]


@pytest.mark.parametrize("labelled", [True, False])
def test_predicting_a_file_without_a_header(table, labelled):
    columns = ({"p": LABEL} if labelled else {}) | {"q": BAG, "x": X, "z": X * X}
    schema = [Feature("f1"), Feature("f2")]
    data = read(table(columns, False), features=schema, like=ReadOptions("column 2", "column 1"))
    assert data.bags.instances.tolist() == np.c_[X, X * X].tolist()
    assert data.labels == (("0", "1") if labelled else (None, None)) * 12
    with pytest.raises(DataError, match="the model has 5"):
        read(table(columns, False), features=[Feature(f"f{n}") for n in range(5)])


def test_a_preview_turns_edited_roles_into_options(table):
    path = table({"site": BAG // 6, "bag": IDS, "row": PLACE, "x": X, "z": -X, "class": LABEL})
    shown = preview(path)
    assert shown.columns == ("site", "bag", "row", "x", "z", "class")
    assert shown.rows[3] == ("0", "m1", "0", str(X[3]), str(-X[3]), "1")
    assert shown.roles == ("feature", "bag", "ignored", "feature", "feature", "label")
    assert (shown.question, shown.problem) == (None, None)
    assert bags(read(path, shown.options_for(shown.roles))) == bags(read(path))
    edited = ("group", "bag", "feature", "feature", "ignored", "ignored")
    options = shown.options_for(edited)
    assert options == ReadOptions("bag", "", "site", ("z", "class"), keep=("row",))
    assert preview(path, options).roles == edited
    assert (names(read(path, options)), read(path, options).classes) == (["row", "x"], ())
    with pytest.raises(SettingsError, match="Only one column can be the label"):
        shown.options_for(("label", "bag", "ignored", "feature", "feature", "label"))


def test_a_preview_shows_a_question_that_roles_can_cure(table):
    path = table({"bag": IDS, "x": X, "z": ["oops", *X[1:]], "class": LABEL})
    shown = preview(path)
    assert "'oops' is not a number" in shown.question
    assert names(read(path, shown.options_for(("bag", "feature", "ignored", "label")))) == ["x"]


def test_a_preview_reads_only_the_start(saved, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK", 200)
    path = saved("bag,x,class\n" + "a,1.5,1\nb,2.5,0\n" * 500 + "broken\n")
    assert preview(path).roles == ("bag", "feature", "label")
    with pytest.raises(DataError, match="Line 1002"):
        read(path)


def test_a_preview_of_two_relational_attributes(saved):
    inner = "@attribute {0} relational\n@attribute {1} numeric\n@end {0}\n".format
    text = f"@relation r\n{inner('p', 'x')}{inner('q', 'z')}@attribute class {{0,1}}\n@data\n"
    path = saved(text + "'1','2\\n3',1\n'4','5',0\n", "a.arff")
    assert preview(path).choice.candidates == ("p", "q")
    shown = preview(path, ReadOptions(bag_column="q"))
    assert shown.rows[0] == ("", "2 instances", "1", "2")
    assert shown.roles == ("ignored", "feature", "label", "feature")
    assert names(read(path, shown.options_for(shown.roles))) == ["z"]
    assert names(read(path, shown.options_for(("feature", "ignored", "label", "feature")))) == ["x"]
