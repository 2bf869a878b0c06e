"""Headings in which a table that we write keeps the answers that were given about its data."""

import re

from mildm_core.io.tables.table import Column

BAG_AS_WRITTEN = "bag (as written)"
CLASS_AS_WRITTEN = "class (as written)"
NUMERIC_LABEL = "label (number)"

_GROUP = re.compile(r"group \((.+)\)", re.S)
_POSITIVE = re.compile(r"class \(positive: (.*)\)", re.S)


def group_heading(column: str) -> str:
    return f"group ({column})"


def class_heading(positive: str) -> str:
    return f"class (positive: {positive})"


def column_headed(heading: str) -> Column:
    """A column, with whatever its heading settles."""
    if heading == BAG_AS_WRITTEN:
        return Column("bag", is_settled=True)
    if heading == CLASS_AS_WRITTEN:
        return Column("class", is_settled=True, is_output=True)
    if heading == NUMERIC_LABEL:
        return Column("label", is_settled=True, is_output=True, is_amount=True)
    if found := _POSITIVE.fullmatch(heading):
        return Column("class", is_settled=True, is_output=True, positive=found[1])
    if found := _GROUP.fullmatch(heading):
        return Column("group", group_of=found[1])
    return Column(heading)
