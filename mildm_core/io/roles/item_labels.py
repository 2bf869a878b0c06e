"""The names and labels of raw items, in a table that has a row for each."""

import re

import numpy as np

from mildm_core.data.source import ReadOptions
from mildm_core.io.questions import Answer, Questions
from mildm_core.io.roles.bag_column import guess_id
from mildm_core.io.roles.label_column import LabelFinder
from mildm_core.io.tables import cells, naming
from mildm_core.io.tables.table import Categories, Column, RawItems, Table
from mildm_core.io.tables.values import holds_fractions, label_key
from mildm_core.support.wording import counted

_NUMBERING = {"cid", "sid", "no", "nr", "num", "number", "cmpd", "cpd", "regno"}
_POTENCY = re.compile(r"pchembl|[ie]c50|\bp?k[id]\b|potency|activ|standard value", re.IGNORECASE)
_RELATIONS = {"=", "<", ">", "<=", ">=", "≤", "≥", "<<", ">>", "~"}


def name_items(table: Table, free: list[Column], items: RawItems, is_new: bool) -> Column:
    """The column that names raw items. Files, and items without a name, stand for themselves."""
    if items.column.doubt == naming.FILING:
        return items.column
    names = [c for c in free if naming.hint(c.name) in naming.ID_HINTS or _holds_words(table, c)]
    if named := guess_id(table, names):
        return named
    # Whole numbers that all differ may well be the label, unless that is known to be elsewhere.
    for column in free:
        is_numbering = (is_new and not table.has_header) or _NUMBERING & set(
            naming.words_of(column.name)
        )
        is_unique = table.categories(column).distinct() > 0.75 * len(table)
        if is_numbering and is_unique and not holds_fractions(table, column):
            return column
    return items.column


def _holds_words(table: Table, column: Column) -> bool:
    texts = table.categories(column).values if column.is_coded else []
    return 2 * sum(map(cells.resembles_number, texts)) < len(texts)


def label_like_training(table: Table, free: list[Column], like: ReadOptions) -> Column | None:
    """For new items, a column that has another name than the training labels but fits them."""

    def fits(column: Column) -> bool:
        if like.task == "regression":
            return not table.has_header and holds_fractions(table, column)
        keys = set(map(label_key, table.categories(column).values))
        return like.positive is not None and len(keys) <= 2 and label_key(like.positive) in keys

    fitting = list(filter(fits, free))
    return fitting[0] if len(fitting) == 1 else None


def is_relation(table: Table, column: Column) -> bool:
    """Whether it holds signs such as = and >, which go with a measurement."""
    signs = {text.strip("'\" ") for text in column.codes} - {""}
    return column.is_coded and bool(signs) and signs <= _RELATIONS


def ask_about_limits(
    table: Table, signs: Column, labels: Categories, ids: list[str], questions: Questions
) -> None:
    is_limit = [bool(re.search("[<>≤≥]", text or "")) for text in table.raw(signs).texts()]
    if names := [ids[row] for row in np.flatnonzero(is_limit & (labels.codes >= 0))]:
        taken = Answer("Take each limit as the value", {"ignore": signs.name})
        questions.ask(
            f"{signs.name} marks {counted(len(names), 'label')} as only a limit, with > or <. "
            "What should be done with them?",
            [taken, Answer("Leave them out", {"leave_out": names})],
            taken,
        )


class ItemLabelFinder(LabelFinder):
    """Beside raw items no column is a feature, so any of them may be meant as the label."""

    def _ask(self, columns: list[Column], questions: Questions, stands: bool) -> None:
        others = [t for t in self.traits if self._holds_measurements(t) or self._holds_classes(t)]
        every = list(dict.fromkeys([*columns, *(trait.column for trait in others)]))
        ordered = sorted(every, key=lambda column: not _POTENCY.search(column.name))
        super()._ask(ordered, questions, stands and ordered[0] is columns[0])
