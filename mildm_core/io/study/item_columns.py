"""Knowing a table whose rows are raw items, such as molecules, by the values of a column."""

from mildm_core.io.questions import Answer, ChoiceNeeded, Question
from mildm_core.io.request import Request
from mildm_core.io.study.sheets import with_header_as_row
from mildm_core.io.tables import cells, naming
from mildm_core.io.tables.table import Column, Content, RawItems, Table
from mildm_core.io.tables.values import is_numeric
from mildm_core.makers.base import MakerEntry
from mildm_core.makers.registry import ROWS, entry_for, is_plainly_an_item, makers
from mildm_core.support.errors import DataError
from mildm_core.support.wording import counted

_CELLS_LOOKED_AT = 60
_FEWEST_DESCRIPTORS = 4
"""Beside so many columns of numbers, the items may only name the rows."""


def with_item_column(content: Content, request: Request) -> Content:
    """The content as it is, unless its rows are raw items."""
    wanted = request.instances
    if wanted == ROWS or content.items:
        return content
    is_table = content.bags is None and not content.is_one_bag
    for entry in [entry_for(wanted)] if wanted else makers():
        columns = _item_columns(content.instances, entry, request) if is_table else []
        if columns and (wanted or _are_meant(content.instances, columns[0], entry, request)):
            return _as_items(content, columns, entry, request)
    if wanted:
        cause = "training had" if request.features is not None else f"{wanted} are made from"
        raise DataError(f"It holds no {entry_for(wanted).name}, which {cause}.")
    return content


def _texts(table: Table, column: Column) -> list[str]:
    return [cells.trimmed(text or "") for text in table.raw(column).texts()]


def _item_columns(table: Table, entry: MakerEntry, request: Request) -> list[Column]:
    if entry.is_item is None:
        return []
    ignored = {naming.find(name, table.columns) for name in request.options.ignore}
    found = []
    for column in table.columns:
        if not column.is_coded or column in ignored:
            continue
        different = list(column.codes)
        some = different[:: 1 + len(different) // _CELLS_LOOKED_AT]
        some = [text for text in map(cells.trimmed, some) if text]
        items = list(filter(entry.is_item, some))
        is_telling = request.instances or (len(items) > 2 and any(map(is_plainly_an_item, items)))
        if items and 2 * len(items) >= len(some) and is_telling:
            found.append(column)
    return found


def _are_meant(table: Table, column: Column, entry: MakerEntry, request: Request) -> bool:
    """Whether the items are to be made into bags, and do not just name bags of measured rows."""
    numbers = sum(not own.is_coded or is_numeric(table, own) for own in table.columns[:100])
    rows_for_each = len(table) / table.raw(column).distinct()
    if rows_for_each >= 1.5:
        return numbers < 2 and not (request.options.bag_column or request.options.no_questions)
    if numbers < (_FEWEST_DESCRIPTORS if rows_for_each < 1.1 else 2):
        return True
    if request.options.no_questions or request.options.bag_ids:
        return False
    instances = next(iter(entry.instances))
    text = (
        f"{column.name} holds {entry.name}, and the table has {counted(numbers, 'column')} of "
        "numbers. What should be learned from?"
    )
    answers = (
        Answer(f"The {entry.name} themselves, by their {instances}", {"instances": instances}),
        Answer("The columns of numbers", {"instances": ROWS}),
    )
    raise ChoiceNeeded(Question(text, answers))


def _as_items(
    content: Content, columns: list[Column], entry: MakerEntry, request: Request
) -> Content:
    table, column = content.instances, _only(columns, entry, request)
    if table.has_header and entry.is_item and entry.is_item(column.name):
        position, table = table.position[column], with_header_as_row(table)
        content, column = content._replace(instances=table), table.columns[position]
    return content.with_items(RawItems(request.instances_of(entry), column, _texts(table, column)))


def _only(columns: list[Column], entry: MakerEntry, request: Request) -> Column:
    chosen = [own for own in columns if own.name not in request.like.ignore] or columns
    if len(chosen) == 1:
        return chosen[0]
    answers = (
        Answer(own.name, {"ignore": [other.name for other in chosen if other is not own]})
        for own in chosen
    )
    text = f"Several columns hold {entry.name}. Which one is to be learned from?"
    raise ChoiceNeeded(Question(text, tuple(answers)))
