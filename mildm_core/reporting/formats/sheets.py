"""Spreadsheets, in which figures are numbers at full precision."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from mildm_core.catalog.metrics import metric_names
from mildm_core.data.dataset import Dataset
from mildm_core.evaluation.results import Result
from mildm_core.evaluation.settings import Job
from mildm_core.io import write_sheets, write_table
from mildm_core.reporting import tables
from mildm_core.reporting.cells import estimate, marked
from mildm_core.reporting.contents import UNFINISHED, report_of
from mildm_core.reporting.document import Block, Code, Items, Paragraph
from mildm_core.reporting.tables import Cell, ReportTable, Seconds

_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")


def _prose(block: Block) -> Iterator[str]:
    """A row for each sentence, since a cell shows only one line."""
    match block:
        case Paragraph():
            yield from _SENTENCE_END.split(f"{block.lead} {block.text}".strip())
        case Items():
            yield f"{block.title}:"
            for place, text in enumerate(block.texts, 1):
                yield f"[{place}] {text}" if block.numbered else f"• {text}"
        case Code():
            yield from block.text.split("\n")
        case ReportTable():
            yield from _SENTENCE_END.split(f"{block.title} (see its sheet): {block.caption}")


def write_workbook(result: Result, path: Path, datasets: Sequence[Dataset]) -> None:
    """The text on the first sheet, then a sheet for each kind of table, over all data sets."""
    document = report_of(result, datasets, in_full=True)
    text: list[Any] = [("", document.subtitle)]
    sheets: dict[str, tuple[list[str], list[Any]]] = {"Report": (["Section", document.title], text)}
    for section in document.sections:
        lines = [line for block in section.blocks for line in _prose(block)]
        text += [(), (section.title,), *((None, line) for line in lines)]
        for table in (block for block in section.blocks if isinstance(block, ReportTable)):
            header, rows = tables.flat(table)
            if section.dataset is not None:
                header, rows = ["Data set", *header], [[section.dataset, *row] for row in rows]
            title = table.title
            # Data sets share a sheet only if their columns agree.
            if title in sheets and sheets[title][0] != header:
                title += f", {section.dataset}"
            _, sheet_rows = sheets.setdefault(title, (header, []))
            sheet_rows.extend(rows)
    write_sheets(path, sheets)


def write_csv(result: Result, path: Path, datasets: Sequence[Dataset]) -> None:
    """One rectangular table, which any program can read: a line for each result or failure."""
    times = "Training", "Testing", "Shared"
    header = (
        "Data set",
        "Method",
        "Test",
        "Positive class",
        *metric_names(result.target_kind),
        *times,
        "Notes",
    )
    lines: list[list[Cell]] = []
    marks = tables.marks_of(result)
    for row in tables.listed_rows(result):
        trial = row.trial
        spent = map(Seconds, (row.train_seconds, row.test_seconds, row.shared_seconds))
        about = (
            trial.name,
            marked(row.name, marks.get(row, "")),
            trial.scheme,
            trial.description.positive,
        )
        cut_off = "" if row.cuts is None else tables.cut_off_words(result.settings)
        notes = " ".join([*row.notes, *trial.notes, cut_off]).strip()
        lines.append([*about, *(estimate(row, key) for key in result.metrics), *spent, notes])
    problems: list[tuple[Cell, Cell, str]] = [
        (each.dataset, each.method and Job(each.method, each.classifier).name, str(each))
        for each in result.failures
    ]
    if not result.finished:
        problems.append((None, None, UNFINISHED))
    for dataset, name, note in problems:
        no_figures = [None] * (len(header) - 3)
        lines.append([dataset, name, *no_figures, note])
    write_table(path, *tables.flat(ReportTable("Results", header, lines)))
