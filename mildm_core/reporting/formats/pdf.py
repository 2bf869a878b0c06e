"""A4 pages with bookmarks and page numbers, made without a display."""

from collections import Counter
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

from reportlab import platypus, rl_config
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import inch

from mildm_core.progress import checkpoint
from mildm_core.reporting.document import Block, Code, Document, Items, Paragraph, Plot
from mildm_core.reporting.formats import paging, pdf_text
from mildm_core.reporting.formats.pdf_plots import PlotPages
from mildm_core.reporting.formats.pdf_text import BOLD, MONO, REGULAR, markup
from mildm_core.reporting.glyphs import one_line, shortened
from mildm_core.reporting.tables import ReportTable
from mildm_core.support.atomic import writing

rl_config.useA85 = False  # ASCII takes more room, and pypdf refills only plainly compressed streams

_MARGIN = 50
_ROOM = A4[0] - 2 * _MARGIN
_CELL_SIZE = 7.5
_PLOT_SCALE, _OPENING_PLOT_SCALE = 0.88, _ROOM / (7 * inch)
_START_OF_SECTION = 1.6 * inch
_MOST_UNBROKEN_ROWS = 12
_MUTED, _SHADE = "#57606a", "#f3f5f7"


def _style(font: str, size: float, before: float = 0, after: float = 0, **more: Any) -> Any:
    settings = {"spaceBefore": before, "spaceAfter": after, "textColor": "#1f2328", **more}
    return ParagraphStyle("", fontName=font, fontSize=size, leading=size * 1.4, **settings)


_BOX = {"borderPadding": 5, "leftIndent": 5, "rightIndent": 5}
_TITLE = _style(BOLD, 17, after=2)
_SUBTITLE = _style(REGULAR, 9, textColor=_MUTED)
_HEADING = _style(BOLD, 13, before=16, after=5)
_SUBHEADING = _style(BOLD, 9, before=8, after=3, keepWithNext=True)
_BODY = _style(REGULAR, 9, before=5, after=5)
_OPENING = _style(REGULAR, 10, before=8, after=6)
_WARNING = _style(REGULAR, 9, before=10, after=10, backColor="#fff4d6", **_BOX)
_ITEM = _style(REGULAR, 9, after=2, leftIndent=12, bulletFontName=REGULAR, bulletFontSize=9)
_OPENING_SUBHEADING = _style(BOLD, 10, before=10, after=3)
_OPENING_ITEM = ParagraphStyle("", _ITEM, fontSize=10, leading=14)
_REFERENCE = ParagraphStyle("", _ITEM, leftIndent=24)
_CODE = _style(MONO, 8, before=10, after=10, backColor=_SHADE, **_BOX)
_CAPTION = _style(REGULAR, 8, before=12, after=4, textColor=_MUTED)
_PLOT_CAPTION = ParagraphStyle("", _CAPTION, spaceBefore=2)
_FOOTER = _style(REGULAR, 7.5, textColor=_MUTED, alignment=TA_RIGHT)
_CELLS = {
    (font, numeric): _style(font, _CELL_SIZE, alignment=TA_RIGHT if numeric else 0)
    for font in (REGULAR, BOLD)
    for numeric in (False, True)
}


def _text(text: str, style: Any, bullet: str | None = None) -> Any:
    return platypus.Paragraph(markup(text, style.fontName), style, bullet)


def _caption(lead: str, text: str, style: Any) -> Any:
    return platypus.Paragraph(f"{markup(lead, BOLD)} {markup(text)}", style)


def _column_cells(column: paging.FittedColumn) -> list[Any]:
    heading = _text(column.heading, _CELLS[BOLD, column.numeric])
    if column.numeric:  # numbers never wrap, so they need no paragraph
        return [heading, *column.texts]
    return [heading, *(_text(text, _CELLS[REGULAR, False]) for text in column.texts)]


def _grid(columns: list[paging.FittedColumn]) -> Any:
    cells = [_column_cells(column) for column in columns]
    whole, top = ((0, 0), (-1, -1)), ((0, 0), (-1, 0))
    style = [
        ("FONT", *whole, REGULAR, _CELL_SIZE, _CELL_SIZE * 1.4),
        ("ALIGN", *whole, "RIGHT"),
        ("VALIGN", *whole, "TOP"),
        ("VALIGN", *top, "BOTTOM"),
        *((f"{side}PADDING", *whole, paging.PADDING) for side in ("LEFT", "RIGHT")),
        *((f"{side}PADDING", *whole, 1.5) for side in ("TOP", "BOTTOM")),
        ("ROWBACKGROUNDS", (0, 1), (-1, -1), [None, _SHADE]),
        ("LINEABOVE", *top, 0.8, "black"),
        ("LINEBELOW", *top, 0.4, "black"),
        ("LINEBELOW", (0, -1), (-1, -1), 0.8, "black"),
    ]
    widths = [column.width + 2 * paging.PADDING for column in columns]
    rows = [list(row) for row in zip(*cells, strict=True)]
    return platypus.Table(
        rows, colWidths=widths, style=style, repeatRows=1, hAlign="LEFT", spaceAfter=8
    )


def _table(table: ReportTable, number: int) -> Iterator[Any]:
    def measure(text: str) -> float:
        return pdf_text.width(text, BOLD if text in bold else REGULAR, _CELL_SIZE) + 0.5

    bold = {word for name in table.header for word in (name, *name.split())}
    caption = _caption(f"Table {number}. {table.title}.", table.caption, _CAPTION)
    for columns in paging.fitted(table, _ROOM, measure):
        if len(table.rows) <= _MOST_UNBROKEN_ROWS:
            yield platypus.KeepTogether([caption, _grid(columns)])
        else:
            yield from (platypus.CondPageBreak(2 * inch), caption, _grid(columns))
        caption = _caption(f"Table {number}, continued.", "", _CAPTION)


def _flowables(block: Block, number: int, plots: PlotPages, is_opening: bool) -> Iterator[Any]:
    match block:
        case Paragraph():
            body = _OPENING if is_opening else _BODY
            yield _caption(block.lead, block.text, _WARNING if block.warning else body)
        case Items():
            yield _text(block.title, _OPENING_SUBHEADING if is_opening else _SUBHEADING)
            item = _OPENING_ITEM if is_opening else _ITEM
            for place, text in enumerate(block.texts, 1):
                bullet, style = (f"[{place}]", _REFERENCE) if block.numbered else ("•", item)
                yield _text(text, style, bullet)
        case Code():
            for line in block.text.split("\n"):
                yield _text(line, _CODE)
                if pdf_text.drawable(line) != line:
                    yield _text(paging.SPELLED, _BODY)
        case Plot():
            caption = _caption(f"Figure {number}.", block.caption, _PLOT_CAPTION)
            yield plots.space_for(
                block, _OPENING_PLOT_SCALE if is_opening else _PLOT_SCALE, caption
            )
        case ReportTable():
            yield from _table(block, number)


def _story(document: Document, plots: PlotPages) -> Iterator[Any]:
    counts = Counter[type]()
    yield from (_text(document.title, _TITLE), _text(document.subtitle, _SUBTITLE))
    for place, section in enumerate(document.sections):
        heading = _text(section.title, _HEADING)
        heading.bookmark = one_line(section.title)
        parts: list[Any] = []
        for block in section.blocks:
            counts[type(block)] += 1
            parts += _flowables(block, counts[type(block)], plots, is_opening=place == 0)
        if place == 0:
            yield from (heading, platypus.KeepInFrame(0, 0, _unwrapped(parts), mode="shrink"))
        elif section.starts_page or place == 1:
            yield from (platypus.PageBreak(), heading, *parts)
        elif isinstance(section.blocks[0], Plot) or isinstance(parts[0], platypus.KeepTogether):
            yield from (platypus.KeepTogether([heading, *_unwrapped(parts[:1])]), *parts[1:])
        elif isinstance(parts[0], platypus.CondPageBreak):
            yield from (platypus.CondPageBreak(2.5 * inch), heading, *parts[1:])
        else:
            yield from (platypus.CondPageBreak(_START_OF_SECTION), heading, *parts)


def _unwrapped(parts: list[Any]) -> list[Any]:
    """Without what steers page breaks, which cannot be nested."""
    return [
        inner
        for part in parts
        if not isinstance(part, platypus.CondPageBreak)
        for inner in (part._content if isinstance(part, platypus.KeepTogether) else [part])
    ]


class _Pages(platypus.BaseDocTemplate):
    def afterFlowable(self, flowable: Any) -> None:
        if title := getattr(flowable, "bookmark", None):
            top = self.frame._y + flowable.height + _HEADING.spaceBefore
            key = str(id(flowable))
            self.canv.bookmarkHorizontalAbsolute(key, top)
            self.canv.addOutlineEntry(title, key)

    def afterPage(self) -> None:
        checkpoint()
        footer = _text(f"{shortened(self.title, 45)} · page {self.page}", _FOOTER)
        footer.wrap(_ROOM, _MARGIN)
        footer.drawOn(self.canv, _MARGIN, _MARGIN / 2)


def write(document: Document, path: Path) -> None:
    pdf_text.load_fonts()
    frame = platypus.Frame(
        x1=_MARGIN,
        y1=_MARGIN,
        width=_ROOM,
        height=A4[1] - 2 * _MARGIN,
        leftPadding=0,
        bottomPadding=0,
        rightPadding=0,
        topPadding=0,
    )
    plots, text = PlotPages(document), BytesIO()
    _Pages(
        text,
        pagesize=A4,
        pageTemplates=[platypus.PageTemplate(frames=[frame])],
        title=one_line(document.title),
        author="",
        subject="",
        creator="MILDM",
        lang="en",
        initialFontName=REGULAR,
    ).build(list(_story(document, plots)))
    with writing(path) as file:
        plots.put_into(text).write(file)
