"""Files that a careless reader gets wrong, each with the questions it must raise and its outcome.

The same cases go through the API, the command and the window.
"""

import csv
from dataclasses import dataclass, field

import numpy as np
import xlsxwriter
from scipy.io import savemat

N, SIZE = 60, 4
BAG, PLACE = np.divmod(np.arange(N * SIZE), SIZE)
_random = np.random.default_rng(5)
_CLASS_OF_BAG = _random.permutation(N) % 2
Y = _CLASS_OF_BAG[BAG]
THREE = (_random.permutation(N) % 3)[BAG]
NOISE = {f"f{n}": _random.normal(size=len(BAG)).round(3) for n in (1, 2, 3)}
WITNESS = (Y == 1) & (PLACE == 1)
SIGNAL = NOISE | {name: (NOISE[name] + 5 * WITNESS).round(3) for name in ("f1", "f2")}
IDS = np.array([f"b{bag}" for bag in BAG])
F = ["f1", "f2", "f3"]

# Fifteen patients of four bags. Each patient has a signature, which says nothing of the class.
PATIENT = BAG // 4
PATIENT_Y = (_random.permutation(15) % 2)[PATIENT]
SIGNED = {name: (0.1 * v + _random.normal(size=15)[PATIENT]).round(3) for name, v in NOISE.items()}


def each_bag(values):
    return np.asarray(values)[BAG]


def words(codes, *names):
    return np.array(names)[codes]


def some(values, share, stand_in):
    """The values, with a stand-in in about that share of the cells."""
    chosen = np.random.default_rng(1).random(len(values)) < share
    return [stand_in if hit else value for hit, value in zip(chosen, values, strict=True)]


def save(path, columns, encoding="utf-8", order=slice(None)):
    with path.open("w", newline="", encoding=encoding) as file:
        rows = np.array(list(zip(*columns.values(), strict=True)), dtype=object)[order]
        csv.writer(file).writerows([list(columns), *rows.tolist()])
    return path


@dataclass
class Case:
    """`asks` has, for each question in turn, a word of it and the start of the answer to give."""

    columns: dict
    asks: list = field(default_factory=list)
    bags: int = N
    features: list = field(default_factory=lambda: F)
    classes: dict | None = None
    positive: str | None = "1"
    groups: int | None = None
    missing: int = 0
    shuffled: bool = False

    def write(self, folder):
        order = np.random.default_rng(0).permutation(len(BAG)) if self.shuffled else slice(None)
        return save(folder / "study.csv", self.columns, order=order)

    def check(self, dataset):
        assert len(dataset.ids) == self.bags
        assert [feature.name for feature in dataset.features] == self.features
        assert dataset.positive == self.positive
        assert (dataset.groups and len(set(dataset.groups))) == self.groups
        assert self.classes in (None, dataset.class_counts())
        assert np.isnan(dataset.bags.instances).sum() == self.missing


class Workbook(Case):
    def write(self, folder):
        """The second column is merged down each bag."""
        with xlsxwriter.Workbook(folder / "study.xlsx") as book:
            sheet = book.add_worksheet()
            for at, (name, values) in enumerate(self.columns.items(), 1):
                sheet.write(1, at, name)
                if at != 2:
                    sheet.write_column(2, at, values.tolist())
                    continue
                for row in range(0, len(values), SIZE):
                    sheet.merge_range(row + 2, at, row + 1 + SIZE, at, values[row].item())
        return folder / "study.xlsx"


class Matlab(Case):
    def write(self, folder):
        matrix, cells = np.column_stack(list(self.columns.values())), np.empty((N, 2), object)
        for bag in range(N):
            cells[bag] = matrix[bag == BAG], _CLASS_OF_BAG[bag]
        savemat(folder / "study.mat", {"data": cells})
        return folder / "study.mat"


class Pairs(Case):
    def write(self, folder):
        """Features as index:value, without those that are zero."""
        lines = [
            f"row{row}_x,{IDS[row]},{Y[row]},"
            + ",".join(f"{n}:{v[row]}" for n, v in enumerate(self.columns.values(), 1) if v[row])
            for row in range(len(BAG))
        ]
        (folder / "study.data").write_text("\n".join(lines))
        return folder / "study.data"


class Arff(Case):
    def write(self, folder):
        """The first column is an attribute of the bags, and the others lie inside them."""
        (outer, names), *inner = self.columns.items()
        header = f"@relation r\n@attribute {outer} string\n@attribute bag relational\n"
        header += "".join(f"@attribute {name} numeric\n" for name, _ in inner)
        header += "@end bag\n@attribute class {0,1}\n@data\n"
        rows = np.array(
            [",".join(map(str, row)) for row in zip(*dict(inner).values(), strict=True)]
        )
        labels = PATIENT_Y if self.groups else Y
        lines = [
            f"{names[bag * SIZE]},'" + "\\n".join(rows[bag == BAG]) + f"',{labels[bag * SIZE]}"
            for bag in range(N)
        ]
        (folder / "study.arff").write_text(header + "\n".join(lines))
        return folder / "study.arff"


def plain(**more):
    return {"bag": IDS, **NOISE, **more, "label": Y}


def classes_named(negative, positive, *asks):
    return Case(
        {"bag": IDS, **SIGNAL, "class": words(Y, negative, positive)}, [*asks], positive=positive
    )


def grouped(bag, group, names, label="class", **more):
    return Case({group: names, bag: IDS, **SIGNED, label: PATIENT_Y}, groups=15, **more)


def leak(name, values, label=Y, **more):
    return Case({"bag": IDS, **NOISE, name: values, "class": label}, [(name, "No, leave")], **more)


_PEOPLE = np.array([f"P{patient:02}" for patient in PATIENT])
_NEARLY_Y = np.where(BAG < 4, 1 - Y, Y)
_POTENCY = each_bag(_random.uniform(size=N)).round(2)
_FAMILY = words(THREE, "kinase", "GPCR", "protease")
_AGE = each_bag(_random.integers(30, 80, N))
_SEX = each_bag(_random.integers(0, 2, N))
_BY_CLASS = (BAG >= 25) * 1
_SUFFIXED = np.array([f"rec_K{bag}_{place + 1}" for bag, place in zip(BAG, PLACE, strict=True)])
_TILES = [f"img{bag}_x{place % 2}_y{place // 2}.png" for bag, place in zip(BAG, PLACE, strict=True)]
_STAINED = np.char.add(words(BAG % 4, "HE_", "PAS_", "TRI_", "IHC_"), _PEOPLE)
_BLOOD = each_bag(np.random.default_rng(2).permutation(N) % 8)
_INTEGERS = {
    n: _random.integers(1, 200, len(BAG)) for n in ("NO", "ID", "Protein", "Index", "Fold")
}
_UNKNOWN = {"0": 26, "1": 26}
_KNOWN_BAGS = np.isin(
    BAG, [*np.flatnonzero(_CLASS_OF_BAG)[:26], *np.flatnonzero(1 - _CLASS_OF_BAG)[:26]]
)


def with_unknown(stand_in, names=("0", "1")):
    return Case(
        {"bag": IDS, **NOISE, "label": np.where(_KNOWN_BAGS, words(Y, *names), stand_in)},
        [(stand_in, "No, count it as missing")],
        classes=dict.fromkeys(names, 26),
        positive=names[1],
    )


def with_stand_in(stand_in, values=NOISE["f3"], answer="Yes, count it as missing"):
    cells = some(values, 0.06, stand_in)
    return Case(plain(f3=cells), [(str(stand_in), answer)], missing=cells.count(stand_in))


CASES = {
    "clean": Case({"bag": IDS, **SIGNAL, "label": Y}),
    "clean in German": Case(
        {"Molekül": IDS, **SIGNAL, "giftig": words(Y, "nein", "ja")}, positive="ja", shuffled=True
    ),
    "three classes": Case({"bag": IDS, **SIGNAL, "class": _FAMILY}, positive=None),
    # Groups
    "patients": grouped("bag", "patient", _PEOPLE),
    "donors": grouped("image", "donor", _PEOPLE),
    "patients and slides": grouped("slide", "patient", _PEOPLE),
    "groups in another language": grouped("切片", "动物", _PEOPLE, "结果"),
    "groups of shuffled rows": grouped("Schnitt", "Tier", _PEOPLE, "Befund", shuffled=True),
    "numbered groups": grouped("bag", "vole", PATIENT * 7 + 700),
    "numbered groups, shuffled": grouped("bag", "vole", PATIENT * 7 + 700, shuffled=True),
    "groups named once": grouped("bag", "who", np.where(np.arange(N * SIZE) % 16, "", _PEOPLE)),
    "groups with both classes": Case({"who": _PEOPLE, **plain()}, groups=15),
    "groups beside an age": Case(
        {"who": _PEOPLE, "age": _AGE[PATIENT * 16], "bag": IDS, **SIGNED, "class": PATIENT_Y},
        features=["age", *F],
        groups=15,
    ),
    "groups in ARFF": Arff({"donor": _PEOPLE, **SIGNED}, groups=15),
    "groups hidden in the ids": Case(
        {"bag": [f"P{bag // 4}-s{bag % 4}" for bag in BAG], **SIGNED, "class": PATIENT_Y},
        [("same source", "Yes")],
        groups=15,
    ),
    "slides numbered for each patient": Case(
        {"patient": _PEOPLE, "slide": BAG % 4 + 1, **SIGNED, "class": PATIENT_Y},
        [("what bag", "slide"), ("numbering", "No, the ids start again for each patient")],
        groups=15,
    ),
    "batch": Case(
        {"patient": IDS, "batch": words(_NEARLY_Y, "B1", "B2"), **NOISE, "diagnosis": Y},
        [("batch and diagnosis are confounded", "Keep each batch")],
        groups=2,
    ),
    "site as a number": Case(
        {"bag": IDS, "Ort": 2 * _NEARLY_Y + _SEX, **NOISE, "class": Y},
        [("Ort and class are confounded", "No, leave")],
    ),
    # Columns that give the label
    "annotation, wrong once": leak("tumor", (WITNESS & (BAG[WITNESS][0] != BAG)) * 1),
    "annotation of three values": leak("zone", np.where(WITNESS, "c", words(PLACE % 2, "a", "b"))),
    "annotation with two telling values": leak("code", np.where(WITNESS, 1 + 2 * _SEX, 2)),
    "annotation of three classes": leak("mark", THREE * (PLACE == 0), THREE, positive=None),
    "annotation as a share": leak("share", WITNESS * (0.01 + _POTENCY)),
    "annotation in ARFF": Arff({"id": IDS, "hit": WITNESS * 1, **NOISE}, [("hit", "No, leave")]),
    "potency with a tie": leak("pIC50", np.where(BAG < 3, 6, 5 + Y + _POTENCY)),
    "potency of three classes": leak("pIC50", 5 + THREE + 0.9 * _POTENCY, _FAMILY, positive=None),
    "subtype": leak("histology", words(2 * Y + _SEX, "benign", "atypia", "in situ", "invasive")),
    "accession": leak("accession", 10400 + 5 * BAG + _SEX, BAG // 15 % 2),
    "filled for one class only": leak("stage", np.where(Y, 1 + THREE, "")),
    "a date that gives the label": leak(
        "day", words(2 * Y + _SEX, *(f"2024-01-0{d}" for d in "1234"))
    ),
    "one-hot": Case(
        {"bag": IDS, **{f"is_{k}": (k == THREE) * 1 for k in range(3)}, **NOISE, "class": _FAMILY},
        [(f"is_{k}", "No, leave") for k in range(3)],
        positive=None,
    ),
    "the true cause": Case(
        plain(has_nitro=Y), [("has_nitro", "Yes, use")], features=[*F, "has_nitro"]
    ),
    "named as a label": Case(plain(instance_label=WITNESS * 1)),
    # Fair features
    "covariates": Case(
        plain(sex=words(_SEX, "F", "M"), age=_AGE, smoker=each_bag(_random.integers(0, 2, N))),
        features=[*F, "sex", "age", "smoker"],
    ),
    "measurements named like ids": Case(
        {"molecule": IDS, **_INTEGERS, "class": Y}, features=list(_INTEGERS)
    ),
    "a last column of 0 and 1": Matlab(NOISE | {"f4": PLACE % 2}, features=[*F, "f4"]),
    "a last column of instance labels": Matlab(NOISE | {"f4": WITNESS}),
    # The label
    **{
        f"a column called {name}": Case(
            {"molecule": IDS, name: _FAMILY, **NOISE, "toxic": Y},
            [("labels", "toxic")],
            classes={"0": 30, "1": 30},
        )
        for name in ("class", "target")
    },
    "class comes last": Case(
        {"molecule": IDS, "toxic": Y, **NOISE, "class": _FAMILY}, [("labels", "toxic")]
    ),
    "a score, age and sex": Case(
        {"subject#": BAG, "age": _AGE, "sex": _SEX, "score": _POTENCY, **NOISE},
        [("labels", "sex")],
        features=["age", "score", *F],
    ),
    "a whole-number severity": Case(
        {"subject_id": BAG, **NOISE, "severity": _AGE},
        [("labels", "severity"), ("an amount, or classes", "Read the file without labels")],
        features=[*F, "severity"],
        classes={},
        positive=None,
    ),
    "noncancer": classes_named("noncancer", "cancer"),
    "defective": classes_named("ok", "defective"),
    "AD": classes_named("HC", "AD", ("positive", "AD")),
    "mutant": classes_named("wildtype", "mutant", ("positive", "mutant")),
    "not ok": classes_named("ok", "not ok"),
    "classes 1 and 2": classes_named("1", "2", ("positive", "2")),
    "0 marks the instances": Case(
        plain() | {"label": 1 - WITNESS},
        [("decides", "A bag is 0")],
        classes={"0": 30, "1": 30},
        positive="0",
    ),
    # Ids
    "numbers start again": Case(
        {"molecule": BAG - 25 * _BY_CLASS + 1, **NOISE, "class": _BY_CLASS},
        [("numbering", "No, the ids start again")],
        classes={"0": 25, "1": 35},
    ),
    "two plates, one after the other": Case(
        {"well": BAG % 30, **NOISE, "class": BAG % 2},
        [("numbering", "No, a new bag"), ("same source", "The bags are unrelated")],
    ),
    "ids with a suffix": Case({"name": _SUFFIXED, **NOISE, "status": Y}, [("one row", "Yes")]),
    "two arms": Case(
        {"VoleID": _SUFFIXED, **NOISE, "Treatment": words(Y, "water", "tonic"), "label": Y},
        [("what bag", "VoleID without"), ("Treatment", "No, leave")],
    ),
    "one row each": Case(
        plain() | {"bag": [f"b{n}" for n in range(len(BAG))]},
        [("one row", "Each row is a bag")],
        bags=len(BAG),
    ),
    "tiles named by image and place": Case(
        {"Datei": _TILES, **NOISE, "label": Y}, [("one row", "Yes, the bag is the id cut to")]
    ),
    "barcodes that end in the sample": Case(
        {"barcode": [f"AC{row}GT-{bag}" for row, bag in enumerate(BAG)], **NOISE, "label": Y},
        [("one row", "Yes, the bag is the id cut to its part 2")],
    ),
    "tiles beside their patient": Case(
        {"tile": _SUFFIXED, "patient": _PEOPLE, **NOISE, "label": Y},
        [("what bag", "tile without")],
        groups=15,
    ),
    "the patient at the end of the id": Case(
        {"slide": _STAINED, **SIGNED, "label": PATIENT_Y},
        [("same source", "Yes, group")],
        groups=15,
    ),
    "a bag column called Nr": Case({"Nr": 100 + BAG, "Zelle": PLACE + 1, **NOISE, "label": Y}),
    "a few bags without their patient": Case(
        {"patient": np.where(BAG < 2, "", _PEOPLE), "slide": IDS, **SIGNED, "label": PATIENT_Y},
        [("is empty for 2 bags", "Each of those")],
        groups=17,
    ),
    "a blood type": Case(
        plain(Blutgruppe=words(_BLOOD, "A+", "A-", "B+", "B-", "AB+", "AB-", "O+", "O-")),
        [("Blutgruppe", "Use it")],
        features=[*F, "Blutgruppe"],
    ),
    "a potency with one slipped cell": leak(
        "pIC50", (5 + 2 * Y + _POTENCY + 0.01 * (np.arange(len(BAG)) == 9)).round(2)
    ),
    "graded instances": leak("Gleason", np.where(WITNESS, 3 + BAG % 3, (BAG + PLACE) % 3)),
    "four subtypes, a column each": Case(
        plain(**{f"tipo{n}": Y * (n == BAG % 4) for n in range(4)}), [("tipo0", "No, leave")]
    ),
    "instance labels beside a covariate": Case(
        {"Probe": IDS, "Raucher": _SEX, **NOISE, "Tumorzelle": WITNESS * 1},
        [("Which column holds the labels", "Tumorzelle")],
        features=["Raucher", *F],
    ),
    # Cells
    "index:value": Pairs(NOISE | {"f3": NOISE["f3"] * (PLACE > 0)}),
    "merged in a workbook": Workbook(
        {"bag": IDS, "age": _AGE, **NOISE, "label": Y}, features=["age", *F]
    ),
    "merged, saved as text": Case(plain(age=np.where(PLACE, "", _AGE)), features=[*F, "age"]),
    "-999": with_stand_in(-999),
    "-999.25": with_stand_in(-999.25),
    "9999": with_stand_in(9999, (500 + 100 * NOISE["f3"]).round(1)),
    "-1 among amounts": with_stand_in(-1, np.exp(3 + NOISE["f3"]).round(2)),
    "<LOD": with_stand_in("<LOD", answer="Count it as missing"),
    "n.b.": with_stand_in("n.b.", answer="Count it as missing"),
    "<0.5 as zero": Case(plain(f3=some(NOISE["f3"], 0.6, "<0.5")), [("<0.5", "Count it as 0")]),
    "unknown": with_unknown("unknown"),
    "unbekannt": with_unknown("unbekannt", ("nein", "ja")),
    "9 among labels": with_unknown("9"),
}
