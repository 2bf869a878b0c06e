"""What a table's cell can hold, how it is shown, and how it sorts."""

from math import isnan
from numbers import Integral

from mildm_core.evaluation.results import Spread

DASH = "–"

Cell = str | int | float | Spread | None


class PValue(float):
    """Shown as "< 0.001" rather than as zero."""


class Seconds(float):
    """Shown with a unit that suits its size."""


class Plain(float):
    """Shown without padding to three decimals."""


def cell_text(cell: Cell) -> str:
    """A cell as people read it. A missing value is a dash."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, Spread):
        mean = cell_text(cell.mean)
        has_deviation = cell.folds > 1 and not isnan(cell.std)
        return f"{mean} ± {cell.std:.3f}" if has_deviation else mean
    if isinstance(cell, Integral):
        return f"{cell:,}"
    if cell is None or isnan(cell):
        return DASH
    if isinstance(cell, PValue) and cell < 0.001:
        return "< 0.001"
    if isinstance(cell, Seconds):
        return f"{cell * 1000:,.2f} ms" if cell < 1 else f"{cell:,.2f} s"
    if isinstance(cell, Plain):
        return f"{cell:,g}"
    return f"{cell:.3f}"


def sort_key(cell: Cell) -> tuple[int, float, str]:
    """Missing values, then numbers, then text. Names that are whole numbers sort as numbers."""
    missing, number, text = range(3)
    value = cell.mean if isinstance(cell, Spread) else cell
    if isinstance(value, str):
        if value.isdecimal():
            return number, float(value), value
        return text, 0, value.casefold()
    if value is None or isnan(value):
        return missing, 0, ""
    return number, float(value), ""
