"""Joining a sheet with a row for each bag to a table with a row for each instance."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from mildm_core.io.questions import Answer, ChoiceNeeded, Question
from mildm_core.io.request import shown
from mildm_core.io.roles.ids import FEWEST_TO_JUDGE, MOST_LISTED
from mildm_core.io.roles.merged import fill_merged_cells
from mildm_core.io.roles.partitions import is_clustered, is_contiguous
from mildm_core.io.study.spellings import Match, Names
from mildm_core.io.tables import cells, naming
from mildm_core.io.tables.table import Categories, Codes, Column, Table, listed, outer_columns
from mildm_core.io.tables.values import classes_of, holds_fractions, is_numeric, label_key
from mildm_core.numerics import Ints
from mildm_core.progress import note
from mildm_core.support.errors import DataError
from mildm_core.support.wording import counted, folded, name_some

_RIVAL = 0.7
"""A second way of joining is worth a question if it does at least this share as well."""

_MOST_NAMES_A_ROW = 1000


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table of labels, what messages call it, and its own file or its tab of a workbook."""

    name: str
    table: Table
    path: Path | None = None
    tab: str | None = None


@dataclass(frozen=True, eq=False)
class Side:
    """What a sheet's rows are to be matched with: files, or the values of a table's column.

    `codes` gives each row of the data its name, and `ids` are the names as messages give them.
    """

    names: Names
    ids: list[str]
    column: Column | None = None
    codes: Ints | None = None


@dataclass(frozen=True, eq=False)
class Join:
    """One way of matching a side with a column of a sheet."""

    side: Side
    sheet: Sheet
    key: Column
    match: Match

    @cached_property
    def keys(self) -> Categories:
        """The sheet's keys, in which those that are spelled alike are one."""
        found = self.sheet.table.categories(self.key)
        return Categories(np.append(self.match.same_as, -1)[found.codes], found.values)

    @cached_property
    def rows(self) -> Ints:
        """For each name, the first row of the sheet that has its key, or -1."""
        first = np.full(len(self.keys.values) + 1, -1)
        rows = np.flatnonzero(self.keys.codes >= 0)[::-1]
        first[self.keys.codes[rows]] = rows
        return first[self.match.keys]

    @property
    def shares(self) -> tuple[float, float]:
        """Of the names, and of the sheet's rows, how many are matched."""
        used = np.unique(self.rows[self.rows >= 0])
        return float(np.mean(self.rows >= 0)), len(used) / len(self.sheet.table)

    @property
    def is_shared(self) -> bool:
        """Whether several names have one row, as a patient's slides do."""
        matched = self.rows[self.rows >= 0]
        return len(np.unique(matched)) < len(matched)

    @property
    def merit(self) -> float:
        return self.shares[0] * self.shares[1] * (0.5 if self.match.is_partial else 1)

    @property
    def is_convincing(self) -> bool:
        """Whether it shows that the sheet is about these bags, where nobody has said so."""
        of_names, of_rows = self.shares
        is_enough = of_rows * len(self.sheet.table) >= min(2, len(self.rows))
        return is_enough and max(of_names, of_rows) >= 0.5 and of_rows >= 0.01

    @property
    def has_same_name(self) -> bool:
        own = self.side.column
        return own is not None and folded(own.name) == folded(self.key.name)

    def rows_of_data(self) -> Ints:
        codes = self.side.codes
        return self.rows if codes is None else np.append(self.rows, -1)[codes]

    def as_answer(self) -> Answer:
        name = int(np.argmax(self.rows >= 0))
        key = self.keys.values[self.match.keys[name]]
        own = self.side.column
        words = f"{self.side.ids[name]} is the row whose {self.key.name} is {key}"
        if own is None:
            return Answer(words, {"join": self.key.name})
        return Answer(f"{own.name} {words}", {"join": f"{own.name}={self.key.name}"})


def sides_of(table: Table, sheet: Sheet) -> list[Side]:
    """The columns of a table that may name what the sheet describes."""
    edges, in_sheet = outer_columns(table.columns), {folded(c.name) for c in sheet.table.columns}
    sides = []
    for column in table.columns:
        is_named_alike = folded(column.name) in in_sheet
        is_hinted = naming.hint(column.name) in naming.ID_HINTS
        if not (column.is_coded or column in edges or is_hinted or is_named_alike):
            continue
        if column.is_measured or column.kind == "relational":
            continue
        if not is_named_alike and holds_fractions(table, column):
            continue
        found = table.categories(column)
        # Small numbers are everywhere. Those of bags come in runs, or under a telling name.
        if is_numeric(table, column) and not (is_named_alike or is_hinted):
            is_in_runs = is_contiguous(found.codes) or is_clustered(found.codes)
            if not is_in_runs or naming.hint(column.name):
                continue
        if 0 < len(found.values) <= _MOST_NAMES_A_ROW * len(sheet.table):
            sides.append(Side(Names(found.values), found.values, column, found.codes))
    return sides


def possible_joins(sides: list[Side], sheet: Sheet) -> list[Join]:
    """Each way of joining that matches something, the best first."""
    table, joins = sheet.table, []
    for key in table.columns:
        found = table.categories(key)
        # A column of classes is no key, although a sheet may repeat some rows.
        if not found.distinct() or found.distinct() < np.count_nonzero(found.codes >= 0) / 4:
            continue
        for side in sides:
            if holds_fractions(table, key) and not set(found.values) & set(side.ids):
                continue
            join = Join(side, sheet, key, side.names.match(found.values))
            is_unique = found.distinct() >= 0.8 * np.count_nonzero(found.codes >= 0)
            if join.rows.max() >= 0 and (is_unique or not join.match.is_partial):
                joins.append(join)
    return sorted(joins, key=lambda join: (-join.merit, not join.has_same_name))


def chosen_join(joins: list[Join], wanted: str | None) -> Join:
    """The best of these joins of one sheet, unless the user has chosen or must choose."""
    best = joins[0]
    if wanted is not None:
        for join in joins:
            if folded(wanted) in (folded(join.key.name), folded(join.as_answer().choices["join"])):
                return join
        raise DataError(
            f"{best.sheet.name} cannot be joined by {shown(wanted)}: no such column of it names "
            f"the bags. Its columns are {listed(best.sheet.table.columns)}."
        )
    rivals: list[Join] = []
    for join in joins:
        if join.merit >= _RIVAL * best.merit and all(_disagree(join, own) for own in rivals):
            rivals.append(join)
    rivals = [join for join in rivals if join.has_same_name] or rivals
    if len(rivals) == 1 and not _may_be_luck(rivals[0]):
        return rivals[0]
    answers = [join.as_answer() for join in rivals[:6]]
    text = f"Which row of {best.sheet.name} belongs to which bag?"
    if len(rivals) == 1:
        text += " Only numbers match, which may be a coincidence. If so, add a column of the names."
    raise ChoiceNeeded(Question(text, tuple(answers)))


def _disagree(first: Join, second: Join) -> bool:
    own, other = first.rows_of_data(), second.rows_of_data()
    return bool(((own != other) & (own >= 0) & (other >= 0)).any())


def _may_be_luck(join: Join) -> bool:
    """Any sheet may number its rows, and any files may have numbers in their names."""
    table = join.sheet.table
    if join.has_same_name or not is_numeric(table, join.key):
        return False
    if join.match.is_partial:
        return True
    others = (column for column in table.columns if not is_numeric(table, column))
    has_names = any(table.categories(column).distinct() == len(table) > 2 for column in others)
    return has_names and naming.hint(join.key.name) not in naming.ID_HINTS


def add_sheet(table: Table, join: Join, owners: Ints | None = None) -> None:
    """Put the sheet's columns beside a table's. For files, `owners` gives each row's file."""
    sheet = join.sheet.table
    fill_merged_cells(sheet, join.key, np.arange(len(sheet)))
    rows = join.rows_of_data() if owners is None else join.rows[owners]
    for column in sheet.columns:
        if column is join.key and not join.is_shared:
            continue
        values = np.append(_first_filled(join, column), np.nan)  # the last is for the row -1
        own = naming.find(column.name, table.columns, by_number=False)
        joined = replace(
            column,
            name=f"{column.name} (labels)" if own else column.name,
            codes=_with_decimal_mark(column, sheet.decimal, table.decimal),
            is_joined=True,
        )
        if column is join.key and join.shares[1] * len(sheet) >= FEWEST_TO_JUDGE:
            joined.group_of = column.name  # several bags have one row, as a patient's slides do
        if not (own and _says_the_same(table, own, sheet, column, rows)):
            table.add(joined, values, rows)
    _tell(join)


def _first_filled(join: Join, column: Column) -> np.ndarray:
    """A column's values, where each row that is matched also takes those of its repeats."""
    sheet, keys = join.sheet.table, join.keys
    values = sheet.values(column)
    if column is join.key or keys.counts().max() < 2:
        return values
    meanings = classes_of(sheet, column, quietly=True)
    firsts = dict(zip(join.match.keys.tolist(), join.rows.tolist(), strict=True))
    stated: dict[int, int] = {}
    for row in np.flatnonzero((keys.codes >= 0) & (meanings.codes >= 0)).tolist():
        if (key := int(keys.codes[row])) not in firsts:
            continue
        earlier = stated.setdefault(key, row)
        if meanings.codes[earlier] != meanings.codes[row]:
            raise DataError(
                f"In {join.sheet.name}, {keys.values[key]} has two rows that differ in "
                f"{column.name}: {sheet.where(earlier).lower()} and {sheet.where(row).lower()}. "
                "Give each bag one row."
            )
        values[firsts[key]] = values[row]
    return values


def _with_decimal_mark(column: Column, written: str, wanted: str) -> Codes:
    """The column's texts, with numbers as the data's own table writes them."""
    texts = Codes()
    for cell in column.codes:
        text = cells.with_mark(cell, written, wanted)
        while text in texts:
            text += " "
        texts[text] = len(texts)
    return texts


def _says_the_same(table: Table, own: Column, sheet: Table, column: Column, rows: Ints) -> bool:
    """Whether the data has this column of the sheet already."""
    if own.kind == "relational" or own.is_measured:
        return False
    meanings = Codes()

    def coded(found: Categories) -> Ints:
        codes = [meanings[str(label_key(text))] for text in found.values]
        return np.array([*codes, -1])[found.codes]

    theirs = np.append(coded(sheet.categories(column)), -1)[rows]
    return bool(((coded(table.categories(own)) == theirs) | (theirs < 0)).all())


def _tell(join: Join) -> None:
    sheet, keys, match = join.sheet, join.keys, join.match
    by = f"{join.side.column.name} and its " if join.side.column and not join.has_same_name else ""
    thing = "bag" if join.side.column else "file"
    text = f"Each {thing} is looked up in {sheet.name}, by {by or 'its '}column {join.key.name}."
    if match.is_partial or match.loose >= 0:
        name = match.loose if match.loose >= 0 else int(np.argmax(match.keys >= 0))
        if (bag := join.side.ids[name]) != (key := keys.values[match.keys[name]]):
            text += f" The row of {bag} is {key}, and so on."
    note(text)
    unused = np.setdiff1d(keys.codes[keys.codes >= 0], match.keys)
    if names := [keys.values[key] for key in unused]:
        has = "has" if len(names) == 1 else "have"
        note(
            f"{counted(len(names), 'row')} of {sheet.name} {has} no {thing}: "
            f"{name_some(names, MOST_LISTED)}."
        )
