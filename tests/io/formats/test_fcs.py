"""FCS files written byte by byte, with their scaling and compensation worked by hand."""

import numpy as np
import pytest

from mildm_core.io.questions import ChoiceNeeded
from tests.io.formats.reading import check_damage_is_worded, columns_of, table_and_notes, table_of


def fcs(rows, channels, dtype="<f4", version="3.1", end_error=0, **keywords):
    data = np.array(rows, dtype).tobytes()
    start, end = 1000, 1000 + len(data) - 1 + end_error
    text = {
        "BEGINDATA": start,
        "ENDDATA": end,
        "BYTEORD": "1,2,3,4" if dtype[0] == "<" else "4,3,2,1",
        "DATATYPE": {"f4": "F", "f8": "D"}.get(dtype[1:], "I"),
        "MODE": "L",
        "PAR": len(channels),
        "TOT": len(rows),
    }
    for n, name in enumerate(channels, 1):
        text |= {f"P{n}N": name, f"P{n}B": 8 * int(dtype[2]), f"P{n}R": 1024, f"P{n}E": "0,0"}
    words = "|" + "".join(f"${key}|{value}|" for key, value in (text | keywords).items())
    offsets = "".join(f"{n:8}" for n in (58, 57 + len(words), start, end, 0, 0))
    return f"FCS{version}    {offsets}{words}".encode().ljust(start) + data


def test_markers_name_the_features(saved):
    channels = ["FL1-A", "FL2-A", "FL3-A", "FSC", "Time", "Event #", "SampleID"]
    content = fcs([range(7)], channels, P1S="CD3", P2S="CD3", P3S="TIM3", P5S="Time (9 sec.)")
    table = table_of(saved(content, "a.fcs"))
    assert list(columns_of(table)) == ["CD3 (FL1-A)", "CD3 (FL2-A)", "TIM3", *channels[3:]]
    assert [column.is_measured for column in table.columns] == [True] * 4 + [False] * 3
    assert [bool(column.doubt) for column in table.columns] == [False] * 4 + [True] * 3
    assert table.matrix.dtype == np.float32


def test_integers_are_masked_and_scaled(saved):
    content = fcs([[512 + 1024, 30]], "AB", ">u2", P1E="4,0", P1G=7, P2G=4)
    assert table_of(saved(content)).matrix.tolist() == [[100, 7.5]]


@pytest.mark.parametrize("spill", [{"SPILLOVER": "2,B,A,1,.5,.1,1"}, {"SPILL": "2,2,1,1,.5,.1,1"}])
def test_spillover_is_undone(saved, spill):
    # Of B = 100, half shows in A. Of A = 10, a tenth shows in B.
    table, notes = table_and_notes(saved(fcs([[60, 101, 3]], "ABC", **spill)))
    assert table.matrix[0] == pytest.approx([10, 100, 3])
    as_stored = table_of(saved(fcs([[60, 101, 3]], "ABC", **spill)), compensated=True)
    assert as_stored.matrix.tolist() == [[60, 101, 3]]
    assert len(notes) == 1 and "were compensated" in notes[0]


@pytest.mark.parametrize(
    ("channels", "spill", "words"),
    [
        ("AB", "2,A,B,1,0,0,1", None),
        ("AB", "2,A,B,1,1,1,1", "cannot tell the dyes apart"),
        ("AB", "2,A,Z,1,.5,0,1", "does not have"),
        ("AB", "2,A,B,1,.5,0", "incomplete"),
        (["Comp-A", "FJComp-B"], "2,1,2,1,.5,0,1", "not compensated again"),
    ],
)
def test_spillover_that_is_not_applied(saved, channels, spill, words):
    table, notes = table_and_notes(saved(fcs([[60, 101]], channels, SPILLOVER=spill)))
    assert table.matrix.tolist() == [[60, 101]]
    assert [words in note for note in notes] == ([True] if words else [])


@pytest.mark.parametrize("end_error", [-1, 0, 1])
@pytest.mark.parametrize("rows", [[], [[1, 2], [3, 4]]])
def test_an_end_that_is_one_out(saved, rows, end_error):
    assert table_of(saved(fcs(rows, "AB", end_error=end_error))).matrix.tolist() == rows


@pytest.mark.parametrize("wrong", [{"TOT": 10**12}, {"TOT": 1}, {"TOT": 0}, {"PAR": 9999}])
def test_wrong_sizes_are_damage(saved, wrong):
    with pytest.raises(EOFError):
        table_of(saved(fcs([[1, 2], [3, 4]], "AB", **wrong)))


def test_several_data_sets(saved):
    second = fcs([[3, 4]], "AB")
    table, notes = table_and_notes(
        saved(fcs([[1, 2]], "AB", version="2.0", NEXTDATA=1008) + second)
    )
    assert table.matrix.tolist() == [[1, 2]] and "stored twice" in notes[0]
    wells = saved(fcs([[1, 2]], "AB", NEXTDATA=1008) + second)
    with pytest.raises(ChoiceNeeded) as asked:
        table_of(wells)
    assert table_of(wells, sheet=asked.value.candidates[1]).matrix.tolist() == [[3, 4]]


def test_damage(saved):
    check_damage_is_worded(saved(fcs([[1, 2]] * 5, "AB", ">u2", SPILL="2,A,B,1,.5,0,1"), "a.fcs"))


def test_real_instruments_agree_with_flowio(shared):
    from flowio import FlowData

    folder = shared / "data/cytometry"
    shapes = {"B01": (1589, 14), "G11": (5785, 12), "dat": (13367, 8), "var": (2, 26)}
    paths = sorted(folder.glob("*/*.fcs"))
    assert len(paths) == 24
    for path in paths:
        table, notes = table_and_notes(path)
        assert table.matrix.shape == shapes.get(path.name[:3], (500, 7))
        flow, measured = FlowData(path), table.matrix.astype(float)
        if path.name.startswith("B01"):
            assert "were compensated" in notes[0]
            cells = flow.text["spillover"].split(",")
            mixed = [flow.pnn_labels.index(name) for name in cells[1:9]]
            measured[:, mixed] = measured[:, mixed] @ np.array(cells[9:], float).reshape(8, 8)
        flow.text.pop("timestep", None)  # one file has it blanked out
        kept = [name != "Time" for name in flow.pnn_labels]
        assert [column.is_measured for column in table.columns] == kept
        np.testing.assert_allclose(measured[:, kept], flow.as_array()[:, kept], 1e-5, 0.01)
