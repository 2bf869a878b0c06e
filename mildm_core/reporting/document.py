"""The parts that a report is made of, whatever its format. All their text is plain."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from mildm_core import reporting
from mildm_core.reporting.tables import ReportTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Paragraph:
    """`lead` is a few words that go before the text, in bold."""

    text: str
    warning: bool = False
    lead: str = ""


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
    """Drawn only by the formats that show plots. `size`, in inches, replaces the plot's own."""

    caption: str
    draw: Callable[[], Figure]
    size: tuple[float, float] | None = None

    def low(self) -> Plot:
        """The same, in less of a page. For plots of one panel."""
        return replace(self, size=(6.2, 3.2))


def plot_of(caption: str, function: str, *data: Any, **choices: Any) -> Plot:
    """The function goes by name, so that formats without plots never import matplotlib."""
    return Plot(caption, lambda: getattr(reporting.figures, function)(*data, **choices))


Block = Paragraph | Items | Code | ReportTable | Plot


def items_of(title: str, texts: Iterable[str]) -> list[Block]:
    """A list, or nothing if it would be empty."""
    found = list(texts)
    return [Items(title, found)] if found else []


@dataclass(frozen=True)
class Section:
    """`dataset` names the data set that the section is about, if it is about one."""

    title: str
    blocks: Sequence[Block]
    dataset: str | None = None
    starts_page: bool = False


@dataclass(frozen=True)
class Document:
    """The first section stands alone, and has the first page to itself."""

    title: str
    subtitle: str
    sections: Sequence[Section]


def document_of(title: str, subtitle: str, sections: Iterable[Section]) -> Document:
    """Sections with nothing in them are left out."""
    return Document(title, subtitle, [section for section in sections if section.blocks])
