"""What a table's cell can hold, how it is shown, and how it sorts."""

from math import floor, isfinite, isnan, log10
from numbers import Integral

from mildm_core.catalog.metrics import METRICS
from mildm_core.evaluation.results import MethodResult, Spread

DASH = "–"

BEST, CLOSE = "★", "≈"
MARKS = {BEST: "best", CLOSE: "not clearly behind the best"}

Cell = str | int | float | Spread | None


class PValue(float):
    """Shown as "< 0.001" rather than as zero."""


class Seconds(float):
    """Shown with a unit that suits its size."""


class Plain(float):
    """Shown without padding to three decimals."""


class Amount(float):
    """In the label's unit, which may be tiny or huge. Shown to three significant digits or more."""


class Name(str):
    """A method's name, shown with its mark. Its value is the name alone."""

    mark = ""


class Estimate(Spread):
    """A metric with the ends of its 95% interval, which are shown in place of its deviation."""

    low: float
    high: float
    mark = ""


class Rounded(float):
    """Shown with a set number of decimals, so that the numbers of a column line up."""

    decimals: int


def rounded(value: float, scale: float) -> Rounded:
    """A cell with the decimals that give a number of the size of `scale` three digits."""
    cell = Rounded(value)
    cell.decimals = max(0, 2 - floor(log10(scale or 1)))
    return cell


def is_in_label_units(metric: str) -> bool:
    """Whether a metric is an error in a predicted number."""
    return "numbers" in METRICS[metric].suits and not METRICS[metric].higher_is_better


def measured(metric: str, value: float) -> float:
    """A value of a metric, as the kind of cell that suits it."""
    return Amount(value) if is_in_label_units(metric) else float(value)


def marked(name: str, mark: str) -> Name:
    cell = Name(name)
    cell.mark = mark
    return cell


def estimate(row: MethodResult, metric: str, mark: str = "") -> Estimate:
    """A method's metric, with its interval."""
    mean, deviation, folds = row.metric(metric)
    cell = Estimate(measured(metric, mean), deviation, folds)
    cell.low, cell.high = row.interval(metric)
    cell.mark = mark
    return cell


def _amount_text(value: float) -> str:
    if value == 0 or 99.95 <= abs(value) < 1e9:
        return f"{value:,.0f}"
    return f"{value:#.3g}"


def _interval_text(cell: Estimate) -> str:
    if isinstance(cell.mean, Amount):
        return f"{_amount_text(cell.low)} to {_amount_text(cell.high)}"
    low, high = round(cell.low, 2), round(cell.high, 2)
    # A third decimal, where two would close the interval or leave its mean outside it.
    places = 2 if low < high and low <= round(cell.mean, 3) <= high else 3
    return f"{cell.low:z.{places}f} to {cell.high:z.{places}f}"


def cell_text(cell: Cell) -> str:
    """A cell as people read it. A missing value is a dash."""
    if isinstance(cell, Name) and cell.mark:
        return f"{cell} {cell.mark}"
    if isinstance(cell, str):
        return str(cell)
    if isinstance(cell, Estimate):
        mean = f"{cell.mark} {cell_text(cell.mean)}".lstrip()
        return f"{mean} ({_interval_text(cell)})" if isfinite(cell.high - cell.low) else mean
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
    if isinstance(cell, Amount):
        return _amount_text(cell)
    if isinstance(cell, Rounded):
        return f"{cell:z,.{cell.decimals}f}"
    if isinstance(cell, Plain):
        return f"{cell:,g}"
    return f"{cell:z.3f}"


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
