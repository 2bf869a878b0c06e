"""The names of subfolders as columns, which may be the classes or the groups."""

import numpy as np

from mildm_core.io.questions import Answer, ChoiceNeeded, Question
from mildm_core.io.request import Request
from mildm_core.io.study.joining import Join
from mildm_core.io.study.listing import subfolders_of
from mildm_core.io.tables import naming
from mildm_core.io.tables.table import Column, Table
from mildm_core.io.tables.values import label_key
from mildm_core.numerics import Ints
from mildm_core.support.wording import name_some


def add_subfolders(
    table: Table, names: list[str], owners: Ints, join: Join | None, request: Request
) -> None:
    """A column for each level of folders that some files share, but not all."""
    folders = subfolders_of(names)
    levels = [
        [own[level] if level < len(own) else "" for own in folders]
        for level in range(max(map(len, folders)))
    ]
    levels = [texts for texts in levels if len(set(texts)) < len(texts) or len(texts) == 2]
    for number, texts in enumerate(levels, 1):
        name = "subfolder" if len(levels) == 1 else f"subfolder {number}"
        if join and _is_in_the_sheet(name, texts, join, request):
            continue
        column = Column(name, "cells", is_joined=True, doubt=naming.FILING)
        table.add(column, np.array([column.codes[text] for text in texts]), owners)


def _is_in_the_sheet(name: str, texts: list[str], join: Join, request: Request) -> bool:
    """Whether a column of the sheet says the same. If it nearly does, one of them has a slip."""
    sheet, options = join.sheet.table, request.options
    keys = list(map(label_key, texts))
    for column in sheet.columns:
        by_row = [*sheet.categories(column).texts(), None]
        stated = [by_row[row] for row in join.rows[: len(texts)]]
        known = [file for file, text in enumerate(stated) if text is not None and texts[file]]
        odd = [file for file in known if label_key(str(stated[file])) != keys[file]]
        if known and not odd:
            return options.label_column != name
        is_open = options.label_column is None and request.features is None
        if is_open and len(odd) < len(known) / 4:
            files = [f"{join.side.ids[file]} ({texts[file]}, {stated[file]})" for file in odd]
            text = (
                f"The subfolders and {column.name} in {join.sheet.name} disagree about "
                f"{name_some(files)}. Which is right?"
            )
            answers = (
                Answer("The sheet", {"label_column": column.name, "ignore": name}),
                Answer("The subfolders", {"label_column": name, "ignore": column.name}),
            )
            raise ChoiceNeeded(Question(text, answers))
    return False
