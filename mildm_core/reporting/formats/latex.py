"""A document for pdflatex, with its plots as PDF files beside it."""

import re
from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

from mildm_core.reporting.document import Block, Code, Document, Items, Paragraph, Plot
from mildm_core.reporting.formats import paging
from mildm_core.reporting.formats.latex_text import drawable, escaped
from mildm_core.reporting.formats.plots import as_pdf, drawn
from mildm_core.reporting.tables import ReportTable
from mildm_core.support.atomic import writing

_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[margin=18mm]{geometry}
\usepackage{array,booktabs,longtable} % all that a copied table needs
\usepackage[font=small,labelfont=bf,skip=5pt]{caption}
\usepackage{float,graphicx}
\floatplacement{figure}{H}
\floatplacement{table}{H}
\setlength{\parindent}{0pt}
\setlength{\parskip}{5pt}
\setlength{\LTcapwidth}{\textwidth}
\setcounter{secnumdepth}{0}
\sloppy
\raggedbottom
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


def _block(block: Block, files: dict[Plot, str]) -> Iterator[str]:
    match block:
        case Paragraph():
            if block.lead:
                yield rf"\textbf{{{escaped(block.lead)}}}"
            yield rf"\textbf{{{escaped(block.text)}}}" if block.warning else escaped(block.text)
        case Plot():
            size = r"width=0.8\linewidth,height=0.7\textheight,keepaspectratio"
            yield from (r"\begin{figure}\centering", rf"\includegraphics[{size}]{{{files[block]}}}")
            yield from (rf"\caption{{{escaped(block.caption)}}}", r"\end{figure}")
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


def _lines(document: Document, files: dict[Plot, str]) -> Iterator[str]:
    yield _PREAMBLE
    yield rf"{{\LARGE\raggedright {escaped(document.title)}\par}}{escaped(document.subtitle)}"
    for place, section in enumerate(document.sections):
        if section.starts_page or place == 1:
            yield "\n\\clearpage"
        yield f"\n\\section{{{escaped(section.title)}}}"
        for block in section.blocks:
            if lines := list(_block(block, files)):
                yield from ("", *lines)
    yield "\n\\end{document}\n"


def _safe_stem(path: Path) -> str:
    """A name that LaTeX can load, and that the report beside this one does not share."""
    safe = re.sub(r"[^A-Za-z0-9_-]+", "-", path.stem)[:100]
    return safe if safe == path.stem else f"{safe}-{crc32(bytes(Path(path.name))):08x}".lstrip("-")


def write(document: Document, path: Path) -> None:
    pictures, stem = drawn(document, as_pdf), _safe_stem(path)
    files = {plot: f"{stem}-figure-{number}.pdf" for number, plot in enumerate(pictures, 1)}
    with writing(path) as file:
        file.write("\n".join(_lines(document, files)).encode("ascii"))
        for plot, name in files.items():
            with writing(path.with_name(name)) as beside:
                beside.write(pictures[plot])
