"""The quick route takes nothing that Python would refuse or read differently."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mildm_core.io import read
from mildm_core.io.tables.plain_numbers import number_rows, ragged_numbers
from mildm_core.support.errors import DataError


@given(st.text("0123456789.+-eEx_ dfpn", max_size=8))
def test_whatever_is_taken_is_what_python_reads(text):
    try:
        numbers = number_rows([f"1,{text},2"], 3)
    except ValueError:
        return
    assert numbers.tolist() == [[1, float(text), 2]]


def test_lines_may_differ_in_length():
    numbers, counts = ragged_numbers(["", "1, 2", "", "3"])
    assert (numbers.tolist(), counts.tolist()) == ([1, 2, 3], [0, 2, 0, 1])
    assert ragged_numbers([""])[1].tolist() == [0]


@pytest.mark.parametrize("cell", ["²", "1_000", "0x10", "0x1p3", "nan(1)", "1e", "1 2"])
def test_a_cell_that_is_no_number_is_noticed_far_down_a_wide_table(cell, saved):
    header = ",".join(["bag", *(f"f{number}" for number in range(30)), "class"])
    rows = [[f"b{row // 4}", *[f"{row}.5"] * 30, str(row // 4 % 2)] for row in range(400)]
    rows[390][9] = cell
    with pytest.raises(DataError, match="392"):
        read(saved("\n".join([header, *map(",".join, rows)])))
