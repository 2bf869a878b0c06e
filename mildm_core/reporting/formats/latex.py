"""A document for pdflatex, without plots. Its tables need only booktabs, array and longtable."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from unicodedata import name as unicode_name
from unicodedata import normalize

from mildm_core.evaluation.results import Result
from mildm_core.reporting.contents import report_of
from mildm_core.reporting.document import Block, Code, Document, Items, Paragraph
from mildm_core.reporting.formats import paging
from mildm_core.reporting.glyphs import spelled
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

_SYMBOLS = {
    **{mark: "\\" + mark for mark in "#$%&_{}"},
    # In braces, so that they are not read as arguments of the command before them.
    **{mark: f"{{{mark}}}" for mark in "[]*"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\`{}",
    '"': r"\texttt{\char34}", "±": r"$\pm$", "×": r"$\times$", "÷": r"$\div$", "≤": r"$\le$",
    "≥": r"$\ge$", "²": r"$^2$", "–": r"\textendash{}", "…": r"\ldots{}", "ß": r"\ss{}",
    "ø": r"\o{}", "Ø": r"\O{}", "æ": r"\ae{}", "Æ": r"\AE{}", "ł": r"\l{}", "Ł": r"\L{}",
    **{
        letter: f"$\\{unicode_name(letter).split()[-1].lower().replace('lamda', 'lambda')}$"
        for letter in "αβγδεζηθικλμνξπρστυφχψω"
    },
}  # fmt: skip
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc", strict=True)
)  # fmt: skip


@cache
def _command(character: str) -> str | None:
    """How LaTeX's standard fonts write a character that is not simply typed."""
    parts = normalize("NFD", character)
    if parts[0].isascii() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return _SYMBOLS.get(character)


def _drawable(text: str) -> str:
    return spelled(text, lambda character: bool(_command(character)))


def escaped(text: str) -> str:
    """ASCII that typesets as `text`, in which a very long word may break anywhere."""
    words = [
        (r"\allowbreak{}" if len(word) > 20 else "").join(_command(c) or c for c in word)
        for word in _drawable(text).split(" ")
    ]
    return re.sub(r"([-'])(?=\1)", r"\1{}", " ".join(words))  # no dashes or quotes from pairs


def _measure(text: str) -> float:
    """Roughly the width in points at the tables' size, and seldom less."""
    widths = (2.9 if c in " .,:;il" else 6.6 if c.isupper() or c in "mw±+<>=" else 4.5
              for c in _drawable(text))  # fmt: skip
    return sum(widths)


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
        lines = max(sum(_measure(text) // c.width + 1 for text in c.texts) if c.wraps
                    else len(rows) for c in columns)  # fmt: skip
        if lines <= _MOST_UNBROKEN_LINES:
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
                if _drawable(line) != line:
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


def write(result: Result, path: Path) -> None:
    source = "\n".join(_lines(report_of(result)))
    with writing(path) as file:
        file.write(source.encode("ascii"))
