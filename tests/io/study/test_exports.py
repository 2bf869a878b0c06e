"""Bags' files as ImageJ and cytometry programs export them."""

import pytest

from mildm_core.io import read, write
from tests.io.helpers import bags, names, says


@pytest.mark.parametrize("has_label", [False, True])
def test_imagejs_summary_is_no_instances(study, has_label):
    for name in study.ids:
        header, *rows = study.text(name).split()
        texts = [""] * len(rows) + ["Mean", "SD", "Min", "Max"]
        lines = [f" ,Label,{header}" if has_label else f" ,{header}"]
        for at, (text, row) in enumerate(zip(texts, rows + ["1,2,3"] * 4, strict=True), 1):
            lines.append(f"{at},{text},{row}" if has_label else f"{text or at},{row}")
        study.write(f"{name}.csv", "\n".join(lines))
    study.sheet()
    assert bags(read(study.folder)) == study.bags()


def test_last_bags_may_be_called_min_and_max(study):
    study.ids[-2:] = "Min", "Max"
    study.cells |= dict.fromkeys(study.ids[-2:], study.cells["P1"][:1])
    assert read(study.table()).ids[-2:] == ("Min", "Max")


def events(study, markers):
    for number, name in enumerate(study.ids):
        header, *rows = study.text(name, markers).split()
        rows = [f"{at * 97 + number % 5},{at + number / 7},{row}" for at, row in enumerate(rows)]
        study.write(f"{name}.csv", "\n".join([f"Event #,Time,{header}", *rows]))
    study.sheet()
    return study.folder


@pytest.mark.parametrize("markers", [("FSC-A", "SSC-A", "FL1-A"), ("CD3", "CD4", "Ki67")])
def test_time_and_event_numbers_are_no_features(study, markers):
    data = read(events(study, markers))
    assert bags(data) == study.bags()
    assert says(data, "Time", "when the event was recorded")
    assert "Time" in names(read(study.folder, keep="Time"))


def test_time_may_be_a_feature_elsewhere(study):
    assert "Time" in names(read(events(study, ("speed", "load", "heat"))))


@pytest.mark.parametrize("markers", [("Time", "CD3", "CD4"), ("Centroid X", "Centroid Y", "area")])
def test_kept_clocks_and_positions_survive_saving(study, markers):
    study.files(header=markers), study.sheet()
    data = read(study.folder, keep=list(markers))
    write(data, study.root / "saved.csv")
    assert names(read(study.root / "saved.csv")) == list(markers)
