"""Tables for pandas and for notebooks. pandas is optional, and is imported only when asked for."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from importlib import import_module
from itertools import islice
from math import isnan
from numbers import Real
from typing import Any

from mildm_core.support.errors import SettingsError

_SHOWN_ROWS, _SHOWN_COLUMNS = 20, 20


def is_frame(value: Any) -> bool:
    """Whoever has a DataFrame has imported pandas already."""
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def is_missing(value: object) -> bool:
    """Whether a value is one of the ways in which Python, NumPy and pandas say "none"."""
    if isinstance(value, Real):
        return isnan(value)
    loaded = sys.modules.get("pandas")
    return value is None or (loaded is not None and (value is loaded.NA or value is loaded.NaT))


def pandas() -> Any:
    try:
        return import_module("pandas")
    except ImportError as error:
        raise SettingsError("A DataFrame needs pandas. Install it: pip install pandas") from error


def frame_of(table: Mapping[str, Any] | Iterable[Any], header: Sequence[str] | None = None) -> Any:
    """A DataFrame from columns by name, or from rows and their header."""
    return pandas().DataFrame(table, columns=header)


def html_of(header: Sequence[str], rows: Iterable[Sequence[Any]], n_rows: int) -> str:
    """The start of a table, in which text stays text."""

    def line(cells: Sequence[Any], tag: str) -> str:
        texts = (escape(_text(cell)) for cell in cells[:_SHOWN_COLUMNS])
        return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"

    body = "".join(line(row, "td") for row in islice(rows, _SHOWN_ROWS))
    table = f"<table><thead>{line(header, 'th')}</thead><tbody>{body}</tbody></table>"
    if n_rows > _SHOWN_ROWS or len(header) > _SHOWN_COLUMNS:
        return f"{table}<p>{n_rows:,} rows and {len(header):,} columns in all.</p>"
    return table


def _text(cell: Any) -> str:
    if cell is None:
        return ""
    return f"{cell:.3f}" if isinstance(cell, float) else str(cell)
