"""Settling each column's role from the user's choices, a model's schema and guesses."""

from collections.abc import Iterable

import numpy as np

from mildm_core.dataset import Feature, counted, name_some, sounds_positive
from mildm_core.errors import DataError
from mildm_core.io import bagging, cells, guessing, naming
from mildm_core.io.request import Request, shown
from mildm_core.io.screening import EMPTY, ROW_NUMBERS, Screen, worth_a_look
from mildm_core.io.table import Categories, Column, Content
from mildm_core.progress import checkpoint, note


def _listed(columns: Iterable[Column]) -> str:
    return name_some([column.name for column in columns], 8)


def _may_hold_labels(column: Column) -> bool:
    """Declared values such as red and blue are a feature's, however well they predict."""
    return not 0 < column.declared <= 2 or any(map(sounds_positive, column.codes))


class Roles:
    """The role of each column. If `settle` raises, what it had settled until then remains."""

    bags: Categories
    labels: Categories

    def __init__(self, content: Content, request: Request) -> None:
        self.content, self.request = content, request
        self.instances = content.instances
        self.table = self.instances if content.bags is None else content.bags
        """The table that holds the ids, labels and groups."""
        self.is_nested = content.bags is not None
        self.columns = self.table.columns + (self.instances.columns if self.is_nested else [])
        self.bag: Column | None = None
        self.label: Column | None = None
        self.group: Column | None = None
        self.ignored: set[Column] = set()
        self.screened: set[Column] = set()
        self.known: dict[Column, Feature] = {}
        self.kept: set[Column] = set()
        self.is_screened = False

    @property
    def features(self) -> list[Column]:
        others = {self.bag, self.label, self.group, *self.ignored, *self.screened}
        return [column for column in self.instances.columns if column not in others]

    def settle(self) -> None:
        self._take_choices()
        self._find_bags()
        checkpoint()
        self._find_labels()
        checkpoint()
        self._screen()
        self.is_screened = True
        if not self.features:
            raise DataError(
                f"No column is left to be a feature, of {_listed(self.columns)}. "
                "Each row needs its bag, its label and at least one measurement."
            )

    def _column(self, name: str, among: list[Column]) -> Column:
        if column := naming.find(str(name), among):
            return column
        raise DataError(f"There is no column {shown(str(name))}. The columns are {_listed(among)}.")

    def _several(self, names: Iterable[str]) -> set[Column]:
        """A name with commas is a list of columns, unless a column has that whole name."""
        return {
            self._column(part, self.columns)
            for name in names
            for part in ([name] if naming.find(name, self.columns) else name.split(","))
        }

    def _take_choices(self) -> None:
        options, columns = self.request.options, self.table.columns
        names = (options.bag_column, options.label_column, options.group_column)
        bag, self.label, self.group = (self._column(n, columns) if n else None for n in names)
        self.bag = None if bag and bag.kind == "relational" else bag
        self.ignored = self._several(options.ignore)
        self.kept = self._several(options.keep)
        self.kept |= {column for column in self.instances.columns if column.is_feature}
        if self.label and (self.label in (bag, self.group) or self.label.kind == "relational"):
            raise DataError(f"{self.label.name} cannot be the label as well. Choose another.")
        if self.request.features is not None and self.instances.has_header:
            by_name = {cells.folded(column.name): column for column in self.features}
            by_name |= {column.name: column for column in self.features}
            # Exact names go last, so that they win.
            for spelling in (cells.folded, str):
                for feature in self.request.features:
                    if column := by_name.get(spelling(feature.name)):
                        self.known[column] = feature
            exact = {f.name for column, f in self.known.items() if column.name == f.name}
            self.known = {
                column: feature
                for column, feature in self.known.items()
                if column.name == feature.name or feature.name not in exact
            }

    def _free(self) -> list[Column]:
        taken = {self.bag, self.label, self.group, *self.ignored, *self.kept, *self.known}
        free = [c for c in self.table.columns if c not in taken and c.kind != "relational"]
        return worth_a_look(self.table, free)

    def _hinted(self, name: str | None) -> Column | None:
        # Without a header, a column's number changes when the labels are left out.
        if name is None or not self.table.has_header:
            return None
        return naming.find(name, self._free(), by_number=False)

    def _find_bags(self) -> None:
        if self.request.options.label_column is None:
            self.label = self._hinted(self.request.label_hint)
        hint = self._hinted(self.request.bag_hint)
        if self.is_nested:
            self.bag = self.bag or hint or guessing.guess_id(self.table, self._free())
            self.bags = bagging.name_rows(self.table, self.bag)
        else:
            if self.bag is None and self.known:
                self.bag = guessing.bag_to_predict(self.table, self._free(), hint)
            self.bag = self.bag or guessing.guess_bag(self.table, self._free(), self.label)
            self.bags = bagging.group_rows(self.table, self.bag)

    def _find_labels(self) -> None:
        options, schema = self.request.options, self.request.features
        if self.label is None and options.label_column is None:
            has_spare_column = schema is not None and len(self.features) > len(schema)
            named_only = schema is not None and (self.table.has_header or not has_spare_column)
            self.label = guessing.guess_label(self.table, self._free(), self.bags.codes, named_only)
            if self.label is None and schema is None:
                note("No column of labels was found. If there is one, choose it as the label.")
        self.labels = bagging.bag_labels(self.table, self.label, self.bags, options.positive)

    def _screen(self) -> None:
        schema = self.request.features
        if self.is_nested:
            chosen = [c for c in self.table.columns if c.inner[:1] == self.instances.columns[:1]]
            used = {self.bag, self.label, self.group, *self.ignored, *chosen}
            if unused := [column for column in self.table.columns if column not in used]:
                note(f"These attributes of the bags are not used: {_listed(unused)}.")
        if schema is not None and self.instances.has_header:
            self.screened = set(self.features) - set(self.known)
            if not self.known:
                wanted = name_some([feature.name for feature in schema])
                raise DataError(f"It has none of the model's features, which are {wanted}.")
            return
        if schema is None or len(self.features) != len(schema):
            self._leave_out_suspects()
        if schema is not None:
            if len(self.features) != len(schema):
                raise DataError(
                    f"It has no column names and {counted(len(self.features), 'feature')}, but "
                    f"the model has {len(schema)}. Add a header, or ignore the other columns."
                )
            self.known = dict(zip(self.features, schema, strict=True))
            note("The file has no column names, so its features are matched by their order.")

    def _leave_out_suspects(self) -> None:
        suspects = [column for column in self.features if column not in self.kept]
        suspects, owners = worth_a_look(self.instances, suspects), self.bags.codes
        if self.is_nested:
            # The file declares these as features, so only the likeliest places are searched.
            owners = np.repeat(owners, np.asarray(self.content.sizes))
            ends = self.instances.columns[0], self.instances.columns[-1]
            suspects = [
                column
                for column in suspects
                if (column in ends and _may_hold_labels(column))
                or column.kind == "string"
                or naming.hint(column.name) not in ("", "outcome")
            ]
        screen = Screen(self.instances, suspects, owners, self.labels.codes)
        reasons = {column: screen.reason(column) for column in suspects if len(self.instances)}
        if self.label and not self.is_nested:
            reasons |= dict.fromkeys(screen.other_labels(self.label), "it may be another label")
        by_reason: dict[str, list[Column]] = {}
        for column, reason in reasons.items():
            # An instance's place in its bag, declared as a feature, is meant as one.
            if reason and not (self.is_nested and reason == ROW_NUMBERS):
                self.screened.add(column)
                if not (reason == EMPTY and column.doubt):
                    by_reason.setdefault(reason, []).append(column)
        for reason, columns in by_reason.items():
            each = "each of " * (len(columns) > 1)
            note(
                f"Not used as a feature: {each}{_listed(columns)}, because {reason}. "
                "To use it anyway, make it a feature under Change columns, or name it with --keep."
            )
        per_bag = [column for column in screen.per_bag if column not in self.screened]
        if per_bag and not self.is_nested:
            note(f"The same throughout each bag, and used as a feature: {_listed(per_bag)}.")
