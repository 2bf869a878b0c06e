"""The Predict step shows and exports what the model answers."""

import csv
from pathlib import Path

import numpy as np
import pytest

from mildm_core.io import read
from mildm_core.model import train
from tests.gui.user import shown


def rows_in(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def by_heading(panel):
    return dict(zip(panel.table.header, zip(*shown(panel), strict=True), strict=True))


def use(user, model, path):
    model.save(saved := path.with_name("model.mildm"))
    user.open(saved)
    user.click("Choose files…", [path])
    return user.space.predict


def test_numbers_come_with_an_interval(user, files):
    model = train(files / "potency.csv", "MILMR")
    page = use(user, model, files / "new_potency.csv")
    table, expected = by_heading(page.bags), model.predict(files / "new_potency.csv")
    for name in "predicted", "low", "high":
        cells = table[name.title()]
        assert list(map(float, cells)) == pytest.approx(expected[name], abs=model.half_width / 20)
        assert len({len(cell.partition(".")[2]) for cell in cells}) == 1
    assert f"predicted as {table['Predicted'][0]}." in page.instances.caption.text()
    user.click("Other files…", [files / "potency.csv"])
    assert "RMSE" in page.finding.text()


@pytest.fixture
def slides(tmp_path):
    """Tiles on a grid. Those of ill slides are bright in one corner."""
    random, lines = np.random.default_rng(0), ["slide,tile,x,y,noise,glow,class"]
    for slide in range(24):
        for tile in range(25):
            noise, glow = random.normal(size=2) + np.array([0, 8 * (slide % 2 and tile < 3)])
            place = f"s{slide},t{slide}_{tile},{tile % 5},{tile // 5}"
            lines.append(f"{place},{noise:.3f},{glow:.3f},{('healthy', 'ill')[slide % 2]}")
    path = tmp_path / "slides.csv"
    path.write_text("\n".join(lines))
    return path


def test_telling_instances_are_counted_drawn_and_exported(user, slides, tmp_path):
    data = read(slides, bag_column="slide", ignore=("tile", "x", "y"), positive="ill")
    page = use(user, train(data, "MILR", sensitivity=0.9), slides)
    assert "sensitivity of 90%" in page.about.text()
    table = by_heading(page.bags)
    assert table["Telling"] == ("0", "3") * 12 and table["Share (%)"][1] == "12.00"
    assert float(table["Probability"][0]) < 0.5 < float(table["Probability"][1])
    page.bags.view.selectRow(1)
    user.settle()
    instances = by_heading(page.instances)
    assert list(instances)[:5] == ["Instance", "tile", "Importance", "Telling", "glow"]
    assert set(instances["tile"][:3]) == {"t1_0", "t1_1", "t1_2"}
    user.click("Heat map")
    user.click("Save… Heat map")
    user.click("Save the figure…", [tmp_path / "map.png"])
    assert (tmp_path / "map.png").stat().st_size
    user.click("Export counts…", [tmp_path / "counts.csv"])
    assert [row["telling_count"] for row in rows_in(tmp_path / "counts.csv")] == ["0", "3"] * 12
    user.click("Export instances…", [tmp_path / "instances.csv"])
    assert len(rows_in(tmp_path / "instances.csv")) == 600
    view = user.tab("Features")
    assert "glow" in view.sentence.text() and view.panel.plot.canvas.rendering
    user.click("Export features…", [tmp_path / "features.csv"])
    assert rows_in(tmp_path / "features.csv")[0]["feature"] == "glow"


def test_a_model_of_format_1_has_no_probability(user):
    folder = Path(__file__).parents[1] / "format-1"
    user.open(folder / "aMILLDM-ib1.mildm")
    user.click("Choose files…", [folder / "new.csv"])
    page = user.space.predict
    assert "Score" in page.bags.table.header and "Probability" not in page.bags.table.header
    assert shown(page.instances) and user.tab("Features").ranking is not None


def test_a_bag_in_doubt_says_why_when_it_is_chosen(user, slides):
    data = read(slides, bag_column="slide", ignore=("tile", "x", "y"), positive="ill")
    odd = "".join(f"\nodd,o{tile},{tile},0,{900 + tile},{tile % 2},ill" for tile in range(25))
    slides.write_text(slides.read_text() + odd)
    page = use(user, train(data, "MILR"), slides)
    assert by_heading(page.bags)["Predicted"][-1] == "In doubt"
    assert not page.bags.view.horizontalScrollBar().isVisible()
    page.bags.view.selectRow(24)
    assert "odd has no answer" in page.instances.message.text()
    assert "noise" in page.instances.message.text()
