"""Settling whether a file is one bag, or holds several."""

import numpy as np

from mildm_core.io.questions import Answer, Questions
from mildm_core.io.roles.bag_column import hinted
from mildm_core.io.roles.ids import FEWEST_TO_JUDGE
from mildm_core.io.roles.partitions import count_distinct, follows, is_contiguous
from mildm_core.io.tables import naming
from mildm_core.io.tables.table import Column, Table
from mildm_core.io.tables.values import classes_of, holds_fractions
from mildm_core.support.wording import counted

_MOST_ANSWERS = 4


def add_file_column(table: Table, names: list[str], sizes: list[int]) -> Column:
    """A last column, which says what file each row is from."""
    name = "file (2)" if naming.find("file", table.columns, by_number=False) else "file"
    column = Column(name, kind="string", doubt=naming.FILING)
    codes = [column.codes[text] for text in names]
    table.add(column, np.array(codes), np.repeat(np.arange(len(sizes)), sizes))
    return column


def _dividing(table: Table, free: list[Column]) -> list[Column]:
    """The columns that may name several bags."""
    return [
        column
        for column in free
        if not (column.is_measured or column.is_joined or column.doubt)
        and (column.is_coded or naming.hint(column.name) in naming.ID_HINTS)
        and naming.hint(column.name) in ("", *naming.ID_HINTS)
        and not holds_fractions(table, column)
        and table.categories(column).distinct() > 1
    ]


def is_one_new_bag(
    table: Table, free: list[Column], learned_by: str | None, questions: Questions
) -> bool:
    """For a file to be predicted, which lacks the column that named the bags in training.

    That column is `learned_by`: "" if each file was a bag, and None if it is not known.
    """
    learned_from_files = learned_by == ""
    columns = _dividing(table, free)
    counts = {column: table.categories(column).distinct() for column in columns}
    named = hinted(columns, *naming.ID_HINTS)
    if any(counts[column] < len(table) for column in named):
        return False
    # Ids of single rows, and words that are scattered through the file, may describe instances.
    in_runs = [c for c in columns if is_contiguous(table.categories(c).codes)]
    repeating = [column for column in columns if counts[column] < len(table)]
    if (repeating and not learned_from_files) or (columns and learned_by is None):
        return False
    doubtful = [c for c in in_runs if c in repeating] if learned_from_files else columns
    if not doubtful:
        return True
    whole = Answer("The whole file is one bag", {"bag_column": ""})
    answers = [
        Answer(f"{c.name}: {counted(counts[c], 'bag')}", {"bag_column": c.name, "bag_ids": "whole"})
        for c in doubtful[:_MOST_ANSWERS]
    ]
    text = "Is the file one bag, or does a column say what bag each row belongs to?"
    # A model that has never asked took each id for a bag.
    as_it_stands = whole if learned_from_files else answers[0]
    return questions.ask(text, [whole, *answers], as_it_stands) is whole


def ask_if_files_hold_several(
    table: Table, free: list[Column], file: Column, questions: Questions
) -> bool:
    """Labels that change within the files, along with an id, belong to smaller bags."""
    files = table.raw(file).codes
    own = [column for column in free if not column.is_joined and not column.is_measured]
    labels = hinted(own, "bag label", "label", "outcome")
    if has_sheet := any(column.is_joined and not column.doubt for column in free):
        labels = []  # it gives each file its label
    for column in hinted(_dividing(table, own), *naming.ID_HINTS):
        ids = table.categories(column).codes
        pairs = np.unique(files * (ids.max() + 2) + ids + 1, return_inverse=True)[1]
        count = count_distinct(pairs)
        if not count_distinct(files) < count < len(table):
            continue
        classes = [classes_of(table, label, quietly=True).codes for label in labels]
        # A few files, such as ill.csv and well.csv, are more likely classes than bags.
        are_few = count_distinct(files) < FEWEST_TO_JUDGE and not has_sheet
        if (
            are_few
            or hinted([column], "bag")
            or any(follows(codes, pairs) and not follows(codes, files) for codes in classes)
        ):
            choices = {"bag_column": column.name}
            if count > count_distinct(ids):
                choices["bag_within"] = file.name
            whole = Answer(
                f"Each file: {counted(count_distinct(files), 'bag')}", {"bag_column": ""}
            )
            several = Answer(f"Each {column.name} of each file: {counted(count, 'bag')}", choices)
            text = f"A file has several values of {column.name}. What is a bag?"
            return questions.ask(text, [several, whole], whole) is several
    return False
