"""The columns that are plainly no features: names, row numbers, dates and other labels."""

import re

import numpy as np

from mildm_core.io.roles.partitions import count_distinct, is_clustered
from mildm_core.io.roles.traits import Trait, coded_values, sample_of, worth_a_look
from mildm_core.io.tables import naming
from mildm_core.io.tables.table import Column, Table
from mildm_core.io.tables.values import holds_fractions, is_dates, is_empty, is_numeric, numbers_of
from mildm_core.numerics import Floats, Ints
from mildm_core.support.wording import folded

# With fewer rows or bags than these, a real feature could show the pattern by chance.
_ROWS_TO_JUDGE = 8
_BAGS_TO_JUDGE = 5
_MOST_CATEGORIES = 1000
_SAYS_ID = re.compile(r"(?i:.+[^a-z]id|unnamed.*)|.*[a-z](?:ID|Id)")
_SAYS_REMARK = re.compile(r"(?:comment|note|remark)s?", re.I)
_CHANNEL = re.compile(
    r"(?<![a-z])(?:[fs]sc(?![a-z])|[fs]s[ _-](?:lin|log)|cd\d|event.length)", re.I
)

EMPTY = "it is empty"
DATES = "it holds dates"
NAMES = "it holds names"
ROW_NUMBERS = "it holds row numbers"
SPLIT = "it says how the bags were once split for training and testing"
_SPLIT_NAME = re.compile(
    r"(train|test|val|valid|validat|dev|eval|hold.?out)(?:ing|ion|uation)?(?:.?set)?"
)


def mark_splits(table: Table, traits: list[Trait]) -> None:
    """A column of train and test is neither a label nor a feature."""
    for trait in traits:
        if trait.numbers is None and trait.distinct <= 4 and not trait.column.is_output:
            found = table.categories(trait.column)
            names = [_SPLIT_NAME.fullmatch(folded(name)) for name in found.values]
            if all(names) and any(name and name[1] == "train" for name in names):
                trait.column.doubt = SPLIT


def mark_clocks(columns: list[Column]) -> None:
    """Time is no feature in a cytometer's export, as in its FCS file. Elsewhere it may be one."""
    own = [column for column in columns if not (column.is_measured or column.is_joined)]
    clocks = [c for c in own if re.fullmatch(naming.CLOCK, re.sub(r"[\W_]", "", c.name.lower()))]
    if clocks and sum(bool(_CHANNEL.search(column.name)) for column in own) > 1:
        for column in clocks:
            column.doubt = naming.RECORDING_TIME


class NonFeatures:
    """Gives the reason to leave a column out, given each row's bag."""

    def __init__(self, table: Table, owners: Ints, n_bags: int, traits: list[Trait]) -> None:
        self.table, self.owners = table, owners
        self.sizes = np.bincount(owners, minlength=n_bags)
        self.traits = {trait.column: trait for trait in traits}

    def reasons(self, columns: list[Column]) -> dict[Column, str]:
        """For those of the columns that are no features."""
        columns = [column for column in worth_a_look(self.table, columns) if not column.is_measured]
        if not len(self.table):
            return {}
        sample = sample_of(self.table, columns)
        with np.errstate(invalid="ignore"):
            may_count = (sample == np.floor(sample)).all(axis=0) & (sample >= 0).all(axis=0)
        ordered = np.sort(sample, axis=0)
        is_varied = (ordered[1:] > ordered[:-1]).sum(axis=0) >= len(sample) - 1
        may_count &= is_varied | (ordered[-1] <= self.sizes.max()) & (ordered[-1] > 0)
        if np.count_nonzero(may_count) > _MOST_CATEGORIES:  # word counts or fingerprints
            may_count[4:-2] = False
        found = {
            column: self._reason(column)
            for column, counts in zip(columns, may_count, strict=True)
            if counts
            or column.is_coded
            or column.doubt
            or column in self.traits
            or naming.hint(column.name)
            or naming.names_objects(column.name)
        }
        return {column: reason for column, reason in found.items() if reason}

    def _reason(self, column: Column) -> str:
        table, hint = self.table, naming.hint(column.name)
        if is_empty(table, column):
            return EMPTY
        if column.doubt:
            return column.doubt
        if is_dates(table, column):
            return DATES
        if column.kind == "date":
            return ""
        if is_numeric(table, column) and holds_fractions(table, column):
            return ""
        if hint in ("bag label", "label", "instance label") and self._has_few_values(column):
            return "it holds labels"
        if hint == "bag" or _SAYS_ID.fullmatch(column.name):
            return NAMES
        is_named = hint in (*naming.ID_HINTS, "instance") or naming.names_objects(column.name)
        if is_numeric(table, column):
            return self._reason_for_numbers(column, is_named)
        return self._reason_for_text(column, is_named)

    def _has_few_values(self, column: Column) -> bool:
        """Whole numbers called Target may be a measurement too."""
        codes, numbers = coded_values(self.table, column)
        return numbers is None or count_distinct(codes) <= 20

    def _reason_for_text(self, column: Column, is_named: bool) -> str:
        codes = coded_values(self.table, column)[0]
        distinct, rows = count_distinct(codes), np.count_nonzero(codes >= 0)
        if distinct == 1 and rows == len(codes) and column.kind == "cells":
            return "it has the same text in every row"
        if distinct > _MOST_CATEGORIES or distinct >= max(_ROWS_TO_JUDGE, rows / 2):
            return NAMES
        if column.kind == "cells" and distinct == len(self.table) > 2:
            return NAMES
        if trait := self.traits.get(column):
            if _SAYS_REMARK.fullmatch(column.name):
                return "it holds remarks"
            is_many = distinct >= max(_BAGS_TO_JUDGE, len(self.sizes) / 2)
            return (
                NAMES
                if is_many or (is_named and (trait.is_unique or trait.hint == "instance"))
                else ""
            )
        is_once_a_bag = len(np.unique(self.owners * (codes.max() + 2) + codes)) == len(codes)
        is_id = naming.hint(column.name) == "id"
        return NAMES if is_id or (is_named and (is_once_a_bag or is_clustered(codes))) else ""

    def _reason_for_numbers(self, column: Column, is_named: bool) -> str:
        numbers = numbers_of(self.table, column)
        if self._counts_rows(numbers, is_named):
            return ROW_NUMBERS
        if trait := self.traits.get(column):
            is_rising = bool((np.diff(trait.codes) > 0).all())
            if trait.is_unique and len(self.sizes) >= _BAGS_TO_JUDGE:
                is_id = trait.hint in ("id", "instance") or (is_named and is_rising)
                return "it numbers the bags" if trait.is_consecutive or is_id else ""
            return ""
        # Such as the slide's number, in a bag that holds all of a patient's slides.
        is_part = is_named and is_clustered(coded_values(self.table, column)[0])
        return NAMES if is_part and len(numbers) >= 3 * _ROWS_TO_JUDGE else ""

    def _counts_rows(self, numbers: Floats, is_named: bool) -> bool:
        """Whether whole numbers count the rows of the file, or those of each bag."""
        rows, values = len(numbers), np.unique(numbers)
        if (rows < _ROWS_TO_JUDGE and not is_named) or not (np.abs(values) < 2**53).all():
            return False
        if len(values) == rows:
            rises = (is_named or rows >= 3 * _ROWS_TO_JUDGE) and (np.diff(numbers) > 0).all()
            is_dense = is_named and rows >= 3 * _ROWS_TO_JUDGE and np.ptp(values) < 10 * rows
            return bool(rises or is_dense or np.ptp(values) == rows - 1)
        order = np.argsort(self.owners, kind="stable")
        steps = np.diff(numbers[order])[np.diff(self.owners[order]) == 0]
        if is_named and len(steps) and (steps > 0).all():
            return True
        if values[0] not in (0, 1) or not 1 < len(values) == self.sizes.max():
            return False
        places = numbers - values[0]
        if (places >= self.sizes[self.owners]).any():
            return False
        starts = np.cumsum(self.sizes) - self.sizes
        return bool(np.bincount(starts[self.owners] + places.astype(np.intp)).max() == 1)
