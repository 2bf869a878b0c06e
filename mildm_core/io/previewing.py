"""A quick look at a file's columns and their guessed roles, for the user to confirm or change."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import isnan
from typing import TYPE_CHECKING, Literal

import numpy as np

from mildm_core.data.features import Feature
from mildm_core.data.source import ReadOptions
from mildm_core.io.questions import ChoiceNeeded
from mildm_core.io.reading import explained
from mildm_core.io.request import Request, shown
from mildm_core.io.roles import Roles
from mildm_core.io.roles.amounts import middle_of, numbers_in
from mildm_core.io.roles.assembly import assemble
from mildm_core.io.study.opening import parse
from mildm_core.io.tables import cells, naming
from mildm_core.io.tables.table import Column, Table
from mildm_core.progress import Progress, collecting_notes, reporting_to
from mildm_core.support.errors import DataError, SettingsError
from mildm_core.support.wording import counted
from mildm_core.support.words import Words
from mildm_core.target import TargetKind

if TYPE_CHECKING:
    from pandas import DataFrame

Role = Literal["bag", "label", "group", "feature", "ignored"]
ROLES: tuple[Role, ...] = ("bag", "label", "group", "feature", "ignored")

_SHOWN_CELLS = 20_000


@dataclass(frozen=True)
class Preview:
    """The start of a file.

    Attributes
    ----------
    columns, rows : the column names and the first rows, as text. Both are empty if a choice, such
        as that of a sheet, comes before there is a table.
    roles : each column's role, as far as it could be settled.
    choice : the open questions, if there are any.
    problem : why the file cannot be read with these roles. Other roles may cure it.
    bags : each bag's id, label and size, as far as they are settled. Those left out are not there.
    classes : how many bags have each label, as the file writes it, before any cut or renaming.
    numbers : if those labels are three or more numbers: the lowest, a cut that halves them, and
        the highest.
    labels_from : the name of the sheet of labels, if there is one.
    target_kind : "classes", or "numbers" if the label is to be learned as a number.
    words : what a bag and an instance will be called, once the file can be read.
    """

    options: ReadOptions
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    roles: tuple[Role, ...] = ()
    choice: ChoiceNeeded | None = None
    problem: str | None = None
    notes: tuple[str, ...] = ()
    bags: tuple[tuple[str, str | None, int], ...] = ()
    classes: dict[str, int] = field(default_factory=dict)
    numbers: tuple[float, float, float] | None = None
    labels_from: str | None = None
    target_kind: TargetKind = "classes"
    words: Words = field(default_factory=Words)
    _file_column: int | None = None
    _keys: tuple[str, ...] = ()
    """What each column is called in options: its name, or its number if the name is not its own."""
    _relational: frozenset[int] = frozenset()
    _doubtful: frozenset[int] = frozenset()
    _has_row_for_each_bag: bool = False

    def __repr__(self) -> str:
        parts = [counted(len(self.columns), "column"), f"{counted(len(self.rows), 'row')} shown"]
        for name, role in zip(self.columns, self.roles, strict=False):
            if role in ("bag", "label", "group"):
                parts.append(f"{role} {shown(name)}")
        if self.choice:
            parts.append(counted(len(self.choice.questions), "open question"))
        if self.problem:
            parts.append("a problem")
        return f"<Preview: {', '.join(parts)}>"

    @property
    def question(self) -> str | None:
        return self.choice.question if self.choice else None

    def options_for(self, roles: Sequence[str]) -> ReadOptions:
        """The options that read the file with these roles, one for each column.

        Parameters
        ----------
        roles : sequence of str
            Each is "bag", "label", "group", "feature" or "ignored".

        Returns
        -------
        ReadOptions
        """
        by_role: dict[str, list[int]] = {role: [] for role in ROLES}
        for position, (role, _) in enumerate(zip(roles, self.columns, strict=True)):
            if position not in self._relational:
                by_role[role].append(position)
        for role in ("bag", "label", "group"):
            if len(by_role[role]) > 1:
                names = " and ".join(self.columns[position] for position in by_role[role])
                raise SettingsError(f"Only one column can be the {role}, but {names} are marked.")
        if self.columns and not by_role["bag"] and not self._has_row_for_each_bag:
            raise SettingsError("Mark the column that says which bag each row belongs to.")
        if not self.columns:
            return self.options
        keys = {role: tuple(self._keys[p] for p in found) for role, found in by_role.items()}
        bag = next(iter(keys["bag"]), None)
        if by_role["bag"] == [self._file_column]:
            bag = ""
        had_group = "group" in self.roles or self.options.group_column == ""
        if len(self._relational) > 1:
            chosen = [self._keys[p] for p in sorted(self._relational) if roles[p] != "ignored"]
            bag = next((key for key in chosen if key != self.options.bag_column), None)
            bag = bag or self.options.bag_column
        options = self.options
        # Answers about a column do not carry over to another that takes its role.
        if _having(self.roles, "label") != by_role["label"]:
            options = replace(options, positive=None, task=None, cut_at=None, rename_class=())
        if _having(self.roles, "bag") != by_role["bag"]:
            options = replace(options, bag_ids=None, bag_within=None, group_ids=None)
            options = options if self._file_column is not None else replace(options, leave_out=())
        return replace(
            options,
            group_ids=None if by_role["group"] else options.group_ids,
            bag_column=bag,
            label_column=next(iter(keys["label"]), ""),
            group_column=next(iter(keys["group"]), "" if had_group else None),
            ignore=tuple(self._keys[p] for p in by_role["ignored"] if p != self._file_column),
            keep=tuple(self._keys[p] for p in by_role["feature"] if p in self._doubtful),
        )


def _having(roles: Sequence[str], role: str) -> list[int]:
    return [position for position, own in enumerate(roles) if own == role]


def preview(
    path: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | DataFrame,
    options: ReadOptions | None = None,
    *,
    progress: Progress | None = None,
    features: Sequence[Feature] | None = None,
    like: ReadOptions | None = None,
    whole: bool = False,
) -> Preview:
    """Look at the start of a file, and at the roles that its columns would get.

    Parameters
    ----------
    path, options, progress, features, like
        As for `read`.
    whole : bool, default False
        Read all of the file, not only its first few megabytes. Roles and questions depend on every
        row, so only then are they surely those of `read`.

    Returns
    -------
    Preview
        Open questions are in its `choice`, and are not raised.
    """
    options = options or ReadOptions()
    request = Request.of(path, options, features=features, like=like, head_only=not whole)
    choice, problem, words = None, None, Words()
    with reporting_to(progress), collecting_notes() as notes:
        try:
            with explained(request, notes):
                roles = Roles(parse(request), request)
        except ChoiceNeeded as asked:
            return Preview(options, choice=asked)
        rows, found_in_parsing = _first_rows(roles), len(notes)
        try:
            roles.settle()
            words = assemble(roles).words
        except ChoiceNeeded as asked:
            choice = asked
            del notes[found_in_parsing:]  # these may rest on an answer that was only assumed
        except DataError as error:
            problem = str(error)
    columns = roles.table.columns if roles.content.items else roles.columns
    found = _roles(roles)[: len(columns)]
    (classes, numbers), file = _labels(roles), roles.content.file_column
    first_named = {column.name: column for column in reversed(columns)}
    keys = tuple(
        column.name if first_named[column.name] is column else str(number)
        for number, column in enumerate(columns, 1)
    )
    return Preview(
        options=options,
        columns=tuple(column.name for column in columns),
        rows=rows,
        roles=found,
        choice=choice,
        problem=problem,
        notes=tuple(notes),
        bags=_bags(roles),
        classes=classes,
        numbers=numbers,
        labels_from=roles.content.labels_from,
        target_kind=roles.target_kind,
        words=words,
        _file_column=columns.index(file) if file and file in columns else None,
        _keys=keys,
        _relational=frozenset(p for p, column in enumerate(columns) if column.kind == "relational"),
        _doubtful=frozenset(
            p for p, column in enumerate(columns) if found[p] != "feature" or column in roles.kept
        ),
        _has_row_for_each_bag=roles.is_nested,
    )


def _bags(roles: Roles) -> tuple[tuple[str, str | None, int], ...]:
    if not hasattr(roles, "bags"):
        return ()
    ids = roles.bags.values
    labels = roles.labels.texts() if hasattr(roles, "labels") else [None] * len(ids)
    sizes = np.bincount(roles.owners, minlength=len(ids)).tolist()
    return tuple(zip(ids, labels, sizes, strict=True))


def _labels(roles: Roles) -> tuple[dict[str, int], tuple[float, float, float] | None]:
    if (labels := roles.labels_as_written) is None:
        return {}, None
    counts = zip(labels.values, labels.counts().tolist(), strict=True)
    classes = {name: count for name, count in counts if count}
    if len(classes) < 3 or (numbers := numbers_in(labels)) is None:
        return classes, None
    return classes, (float(numbers[0]), middle_of(numbers), float(numbers[-1]))


def _roles(roles: Roles) -> tuple[Role, ...]:
    """Before screening, whatever could be a name or a label is shown as ignored."""
    found: dict[Column | None, Role] = dict.fromkeys(roles.features, "feature")
    for column in roles.columns:
        if column.inner and column.inner[0] is roles.instances.columns[0]:
            found[column] = "feature"
        elif not (roles.is_screened or column in roles.kept or column in roles.known):
            is_suspect = column.doubt or naming.hint(column.name) not in ("", "outcome")
            found[column] = "ignored" if is_suspect else found.get(column, "ignored")
    found |= {
        roles.item_column: "feature",
        roles.group: "group",
        roles.bag: "bag",
        roles.label: "label",
    }
    return tuple(found.get(column, "ignored") for column in roles.columns)


def _first_rows(roles: Roles) -> tuple[tuple[str, ...], ...]:
    count = max(5, min(50, _SHOWN_CELLS // len(roles.columns)))
    table, file = roles.instances, roles.content.file_column
    if file and len(file.codes) > 1:  # the first row of each file shows more of the labels
        firsts = np.flatnonzero(np.diff(table.raw(file).codes, prepend=-1))
        return tuple(_row_texts(table, row) for row in firsts[:count])
    if roles.content.sizes is None or roles.content.items:
        return tuple(_texts(roles.table, count))
    # One row for each bag, with its first instance, shows more of the labels.
    sizes = roles.content.sizes[:count]
    firsts = np.cumsum(sizes) - sizes
    blank = ("",) * len(roles.instances.columns)
    return tuple(
        outer + (_row_texts(roles.instances, first) if size else blank)
        for outer, first, size in zip(_texts(roles.table, count), firsts, sizes, strict=True)
    )


def _texts(table: Table, count: int) -> list[tuple[str, ...]]:
    return [_row_texts(table, row) for row in range(min(count, len(table)))]


def _row_texts(table: Table, row: int | np.integer) -> tuple[str, ...]:
    def text(column: Column, value: float) -> str:
        if isnan(value):
            return next((text for text, rows in column.faults.items() if row in rows[:50]), "")
        if column.kind == "relational":
            return counted(int(value), "instance")
        if column.kind == "date":
            return str(np.datetime64(int(value), "ms"))
        if column.is_coded:
            return list(column.codes)[int(value)]
        is_float32 = table.matrix.dtype == np.float32 and column not in table.beside
        return cells.number_text(float(str(np.float32(value))) if is_float32 else value)

    values = table.block(slice(row, row + 1), table.columns)[0]
    return tuple(map(text, table.columns, values.tolist(), strict=False))
