"""The parts that a report is made of, whatever its format. All their text is plain."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mildm_core import reporting
from mildm_core.reporting.tables import ReportTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Paragraph:
    text: str
    warning: bool = False


@dataclass(frozen=True)
class Items:
    """A list under a small heading. Numbered items are cited as [1], [2], ..."""

    title: str
    texts: Sequence[str]
    numbered: bool = False


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True, eq=False)
class Plot:
    """Drawn only by the formats that show plots."""

    caption: str
    draw: Callable[[], Figure]


def plot_of(caption: str, function: str, *data: Any, **choices: Any) -> Plot:
    """The function goes by name, so that formats without plots never import matplotlib."""
    return Plot(caption, lambda: getattr(reporting.figures, function)(*data, **choices))


Block = Paragraph | Items | Code | ReportTable | Plot


@dataclass(frozen=True)
class Section:
    """`dataset` names the data set that the section is about, if it is about one."""

    title: str
    blocks: Sequence[Block]
    dataset: str | None = None


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    sections: Sequence[Section]
