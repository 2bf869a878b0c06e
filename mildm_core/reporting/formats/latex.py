"""A document for pdflatex, without plots. Its tables need only booktabs, array and longtable."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from mildm_core.data.dataset import Dataset
from mildm_core.evaluation.results import Result
from mildm_core.reporting.contents import report_of
from mildm_core.reporting.document import Block, Code, Document, Items, Paragraph
from mildm_core.reporting.formats import paging
from mildm_core.reporting.formats.latex_text import drawable, escaped
from mildm_core.reporting.tables import ReportTable
from mildm_core.support.atomic import writing

_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[margin=18mm]{geometry}
\usepackage{array,booktabs,longtable} % all that a copied table needs
\usepackage[font=small,labelfont=bf,skip=5pt]{caption}
\usepackage{float}
\floatplacement{table}{H}
\setlength{\parindent}{0pt}
\setlength{\parskip}{5pt}
\setlength{\LTcapwidth}{\textwidth}
\sloppy
\begin{document}"""

_ROOM = 490
_MOST_UNBROKEN_LINES = 30


def _character_width(character: str) -> float:
    if character in " .,:;il":
        return 2.9
    if character.isupper() or character in "mw±+<>=":
        return 6.6
    return 4.5


def _measure(text: str) -> float:
    """Roughly the width in points at the tables' size, and seldom less."""
    return sum(_character_width(character) for character in drawable(text))


def _line_count(column: paging.FittedColumn) -> float:
    """Roughly how many lines of text the column's cells take."""
    if not column.wraps:
        return len(column.texts)
    return sum(_measure(text) // column.width + 1 for text in column.texts)


def _column_type(column: paging.FittedColumn) -> str:
    if column.wraps or _measure(column.heading) > column.width + 0.01:
        side = "left" if column.numeric else "right"
        return rf">{{\ragged{side}\arraybackslash}}p{{{column.width:.0f}pt}}"
    return "r" if column.numeric else "l"


def _table(table: ReportTable) -> Iterator[str]:
    caption = escaped(f"{table.title}. {table.caption}")
    for columns in paging.fitted(table, _ROOM, _measure):
        types = "".join(map(_column_type, columns))
        cells = ([column.heading, *column.texts] for column in columns)
        heading, *rows = (
            " & ".join(map(escaped, row)) + r" \\" for row in zip(*cells, strict=True)
        )
        head = [r"\toprule", heading, r"\midrule"]
        small = rf"\footnotesize\setlength{{\tabcolsep}}{{{paging.PADDING}pt}}"
        if max(map(_line_count, columns)) <= _MOST_UNBROKEN_LINES:
            yield from (r"\begin{table}", rf"\caption{{{caption}}}", rf"\centering{small}")
            yield from (rf"\begin{{tabular}}{{{types}}}", *head, *rows, r"\bottomrule")
            yield from (r"\end{tabular}", r"\end{table}")
        else:
            yield rf"{{{small}\begin{{longtable}}{{{types}}}"
            yield rf"\caption{{{caption}}} \\"
            yield from (*head, r"\endfirsthead", *head, r"\endhead", r"\bottomrule", r"\endfoot")
            yield from (*rows, r"\end{longtable}}")
        caption = escaped(f"{table.title}, continued.")


def _block(block: Block) -> Iterator[str]:
    match block:
        case Paragraph():
            yield rf"\textbf{{{escaped(block.text)}}}" if block.warning else escaped(block.text)
        case Items():
            yield from (rf"\subsection*{{{escaped(block.title)}}}", r"\begin{itemize}")
            for place, text in enumerate(block.texts, 1):
                bullet = f"{{[{place}]}}" if block.numbered else r"$\bullet$"
                yield rf"\item[{bullet}] {escaped(text)}"
            yield r"\end{itemize}"
        case Code():
            for line in block.text.split("\n"):
                typed = re.sub(r"(?<!\\)'", r"{\\char13}", escaped(line))  # a straight quote
                yield rf"\begin{{flushleft}}\small\ttfamily {typed}\end{{flushleft}}"
                if drawable(line) != line:
                    yield escaped(paging.SPELLED)
        case ReportTable():
            yield from _table(block)


def _lines(document: Document) -> Iterator[str]:
    yield _PREAMBLE
    yield rf"{{\LARGE\raggedright {escaped(document.title)}\par}}{escaped(document.subtitle)}"
    for section in document.sections:
        yield f"\n\\section{{{escaped(section.title)}}}"
        for block in section.blocks:
            if lines := list(_block(block)):
                yield from ("", *lines)
    yield "\n\\end{document}\n"


def write(result: Result, path: Path, datasets: Sequence[Dataset]) -> None:
    source = "\n".join(_lines(report_of(result, datasets)))
    with writing(path) as file:
        file.write(source.encode("ascii"))
