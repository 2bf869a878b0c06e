"""Reading sheets of labels, and choosing the one that is about the bags."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from mildm_core.data.source import ReadOptions
from mildm_core.io.formats.registry import read_file
from mildm_core.io.questions import Answer, ChoiceNeeded, Question
from mildm_core.io.request import Request, check_file, shown, worded
from mildm_core.io.study.joining import Join, Sheet, Side, chosen_join, possible_joins
from mildm_core.io.tables.table import Codes, Column, Content, Table
from mildm_core.progress import collecting_notes
from mildm_core.support.errors import DataError, MildmError
from mildm_core.support.wording import folded, name_some

SHEET_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet")

_MOST_SHEETS_TRIED = 20
_OUR_OWN_COLUMNS = {"bag", "predicted", "score"}
"""Predictions that were saved among the data name every file too."""

SidesFor = Callable[[Sheet], list[Side]]


def read_sheets(path: Path, request: Request) -> list[Sheet]:
    """The tables in a file of labels. A workbook may hold several."""
    options = ReadOptions(encoding=request.options.encoding, sheet=request.options.labels_sheet)
    own = Request(path, options, as_text=True)
    try:
        with worded():
            check_file(path)
            try:
                content = read_file(own)
            except ChoiceNeeded:  # an answer about the data's decimal mark may not suit the sheet
                options = replace(options, decimal=request.options.decimal)
                content = read_file(replace(own, options=options))
            if content.bags is not None or content.is_one_bag or not len(content.instances):
                raise DataError("It must be a table with a row for each bag, below a header.")
    except ChoiceNeeded:
        raise
    except DataError as error:
        raise DataError(f"The labels in {path.name} cannot be read. {error}") from None
    first = Sheet(path.name, content.instances, path, content.sheet_name)
    if options.sheet is not None:
        return [first]
    return [
        first,
        *(replace(s, name=f"{s.name} of {path.name}", path=path) for s in others(content)),
    ]


def others(content: Content, only: str | None = None) -> list[Sheet]:
    """A workbook's other sheets. One that is no table cannot be the one with the labels."""
    sheets = []
    for name, read in content.sheets.items():
        if only is None:
            with suppress(MildmError), collecting_notes():
                sheets.append(Sheet(f"the sheet {name}", read(), tab=name))
        elif folded(name) == folded(only):
            return [Sheet(f"the sheet {name}", read(), tab=name)]
    if only is not None:
        raise DataError(
            f"There is no other sheet {shown(only)} for the labels. The other sheets are "
            f"{name_some(list(content.sheets)) or 'none'}."
        )
    return [sheet for sheet in sheets if len(sheet.table)]


def _joins(sheet: Sheet, sides_for: SidesFor) -> list[Join]:
    joins = possible_joins(sides_for(sheet), sheet)
    for best in joins[:1] if sheet.table.has_header else ():
        # In a sheet that is all words, only a bag's name tells its first row from a header.
        match = best.side.names.match([*best.keys.values, best.key.name])
        if ((match.keys == len(best.keys.values)) & (best.rows < 0)).any() and not match.is_partial:
            sheet = replace(sheet, table=with_header_as_row(sheet.table))
            return possible_joins(sides_for(sheet), sheet)
    return joins


def with_header_as_row(table: Table) -> Table:
    columns = [
        Column(f"column {number}", "cells", Codes(own.codes))
        for number, own in enumerate(table.columns, 1)
    ]
    first = [new.codes[old.name] for new, old in zip(columns, table.columns, strict=True)]
    matrix = np.vstack([first, table.block(slice(None), table.columns)])

    def where(row: int) -> str:
        return table.where(row - 1) if row else "The first row"

    return Table(columns, matrix, where, has_header=False, decimal=table.decimal)


def is_ours(sheet: Sheet) -> bool:
    return {column.name for column in sheet.table.columns} >= _OUR_OWN_COLUMNS


def fitting_joins(sheets: Iterable[Sheet], sides_for: SidesFor) -> list[list[Join]]:
    """For each sheet that is plainly about the bags, its joins."""
    found = []
    for sheet in sheets:
        if not is_ours(sheet):
            joins = [join for join in _joins(sheet, sides_for) if join.is_convincing]
            found += [joins] if joins else []
    return found


def one_of(fitting: list[list[Join]], options: ReadOptions) -> Join | None:
    """The join of the only sheet that fits. If there are several, the user is asked."""
    if len(fitting) < 2:
        return chosen_join(fitting[0], options.join) if fitting else None
    answers = []
    for joins in fitting:
        sheet = joins[0].sheet
        choices = {"labels": sheet.path and str(sheet.path), "labels_sheet": sheet.tab}
        answers.append(Answer(sheet.name, {name: own for name, own in choices.items() if own}))
    text = "Several tables have a row for each bag. Which one holds the labels?"
    raise ChoiceNeeded(Question(text, (*answers[:8], Answer("None of them", {"labels": ""}))))


def named_join(sheets: list[Sheet], sides_for: SidesFor, options: ReadOptions) -> Join:
    """The join for labels that the user has named, of which even one row may be enough."""
    if len(sheets) > 1 and (join := one_of(fitting_joins(sheets, sides_for), options)):
        return join
    for sheet in sheets:
        if joins := _joins(sheet, sides_for):
            return chosen_join(joins, options.join)
    sheet, sides = sheets[0], sides_for(sheets[0])
    keys = max(map(sheet.table.categories, sheet.table.columns), key=lambda own: own.distinct())
    bags = f", such as {name_some(sides[0].ids[:3])}" if sides else ""
    raise DataError(
        f"No column of {sheet.name} holds the names of the bags{bags}. It has names such as "
        f"{name_some(keys.values[:3])}. Add a column that names the bags as the data does."
    )


def among_files(
    folder: Path, candidates: list[str], sides_for: SidesFor, request: Request
) -> tuple[Join | None, set[str]]:
    """The join with a folder's sheet of labels, and the names of all files like that sheet."""
    read: dict[str, list[Sheet]] = {}
    for name in sorted(candidates, key=lambda name: name.count("/"))[:_MOST_SHEETS_TRIED]:
        with suppress(MildmError), collecting_notes():
            read[name] = read_sheets(folder / name, request)
    fitting = {name: fitting_joins(own, sides_for) for name, own in read.items()}
    tables = {name for name in read if fitting[name] or is_ours(read[name][0])}
    chosen = request.options.labels
    if chosen is None:
        join = one_of([joins for own in fitting.values() for joins in own], request.options)
        chosen = str(join.sheet.path) if join else ""
    if not chosen:
        return None, tables
    # An unknown sheet is read without a word. The one that is used has its notes.
    return named_join(read_sheets(Path(chosen), request), sides_for, request.options), tables
