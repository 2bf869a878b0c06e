"""The header of a table that we write, marked so that reading it again needs no question."""

import numpy as np

from mildm_core.data.dataset import Dataset
from mildm_core.data.schema import class_order
from mildm_core.io.questions import Questions
from mildm_core.io.roles import amounts, labels, stand_ins
from mildm_core.io.roles.giveaways import Judge, annotation_columns
from mildm_core.io.roles.groups import ask_about_ids
from mildm_core.io.roles.ids import FEWEST_TO_JUDGE
from mildm_core.io.roles.number_giveaways import NumberJudge
from mildm_core.io.roles.positions import position_columns
from mildm_core.io.roles.screening import NonFeatures, mark_clocks
from mildm_core.io.roles.traits import find_traits
from mildm_core.io.tables import cells, headings, naming
from mildm_core.io.tables.table import Categories, Codes, Column, Table
from mildm_core.io.writing.result_tables import Marked
from mildm_core.numerics import Ints, dense


def header_of(dataset: Dataset, spellings: dict[int, list[str]]) -> list[str]:
    """`spellings` are the values of the nominal features, by position, as they will be written."""
    code_of: dict[object, int] = {name: code for code, name in enumerate(dataset.classes)}
    codes = np.array([code_of.get(label, -1) for label in dataset.labels])
    classes = Categories(codes, list(dataset.classes))
    judge, last = Judge(codes), []
    if dataset.classes:
        last = [_class_heading(dataset, classes)]
    elif dataset.has_labels:
        judge, last = NumberJudge(dataset.label_values()), [headings.NUMERIC_LABEL]
    header = [_bag_heading(dataset, judge.classes)]
    if dataset.groups:
        header.append(headings.group_heading(dataset.group_column or "group"))
    return header + _feature_headings(dataset, judge, spellings) + last


def _bag_heading(dataset: Dataset, classes: Ints) -> str:
    questions, rows = Questions(), np.maximum(dataset.bags.sizes, 1).sum()
    if not dataset.groups:
        ask_about_ids(list(dataset.ids), classes, questions)
    has_one_row_each = len(dataset.ids) >= FEWEST_TO_JUDGE and len(dataset.ids) > 0.9 * rows
    return headings.BAG_AS_WRITTEN if questions.open or has_one_row_each else "bag"


def _class_heading(dataset: Dataset, classes: Categories) -> str:
    questions, column = Questions(), Column("class", "cells")
    if len(dataset.classes) == 2:
        positive = labels.positive_class(column, classes, None, questions)
        if questions.open or dataset.positive not in (None, positive):
            return headings.class_heading(class_order(dataset)[1])
    labels.without_stand_ins(column, classes, stand_ins.StandIns(), questions)
    is_plain = not questions.open and amounts.evident_kind(classes) == "classes"
    return "class" if is_plain else headings.CLASS_AS_WRITTEN


def _feature_headings(dataset: Dataset, judge: Judge, spellings: dict[int, list[str]]) -> list[str]:
    """Marked where reading would take the column for something else, or ask about it."""
    columns = [Column(feature.name) for feature in dataset.features]
    for position, values in spellings.items():
        columns[position].kind = "cells"
        columns[position].codes = Codes((value, code) for code, value in enumerate(values))
    bags = dataset.bags
    table = Table(columns, bags.instances, str)
    traits = find_traits(table, columns, bags.owners, len(bags))
    mark_clocks(columns)
    at_risk = {trait.column for trait in traits} | set(position_columns(table, columns))
    at_risk |= set(NonFeatures(table, bags.owners, len(bags), traits).reasons(columns))
    at_risk |= set(annotation_columns(table, columns, bags.owners, judge))
    at_risk = at_risk.union(
        *stand_ins.find_odd_numbers(table, columns, are_declared=False).values()
    )
    starts_missing = np.isnan(dense(bags.instances[:1])).sum(axis=0)

    def needs_mark(position: int, column: Column) -> object:
        name = column.name
        return (
            column in at_risk
            or naming.hint(name)
            or cells.as_text(name) != name
            or cells.resembles_number(name)
            or headings.column_headed(name).name != name
            or dataset.features[position].kind == "date"
            or starts_missing[position]
            or (column.is_coded and not dataset.has_labels)
        )

    return [
        Marked(cells.marked(column.name)) if needs_mark(position, column) else column.name
        for position, column in enumerate(columns)
    ]
