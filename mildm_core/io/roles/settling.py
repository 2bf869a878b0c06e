"""Settling each column's role from the user's choices, a model's features and the values."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

import numpy as np

from mildm_core.data.features import Feature
from mildm_core.data.source import ReadOptions
from mildm_core.io.questions import Answer, ChoiceNeeded, Questions
from mildm_core.io.request import Request, shown
from mildm_core.io.roles import (
    amounts,
    bag_column,
    file_bags,
    groups,
    ids,
    item_labels,
    labels,
    matching,
    regrouping,
    stand_ins,
)
from mildm_core.io.roles.features import FeatureReview
from mildm_core.io.roles.id_parts import cut_ids
from mildm_core.io.roles.label_column import LabelFinder, named_labels
from mildm_core.io.roles.merged import fill_merged_cells
from mildm_core.io.roles.number_giveaways import halves, is_cut_of
from mildm_core.io.roles.partitions import per_owner
from mildm_core.io.roles.positions import position_columns
from mildm_core.io.roles.screening import SPLIT, mark_clocks, mark_splits
from mildm_core.io.roles.traits import Trait, find_traits, worth_a_look
from mildm_core.io.tables import naming
from mildm_core.io.tables.table import ITEM_NUMBER, Categories, Column, Content, listed
from mildm_core.io.tables.values import is_numeric
from mildm_core.progress import checkpoint, note
from mildm_core.support.errors import DataError
from mildm_core.support.wording import counted, name_some, plural, thing_in
from mildm_core.target import TASKS, TargetKind

_NO_COLUMN = (
    "No column of labels was found. If there is one, choose it as the label. If the labels are in "
    "another file, choose that as the sheet of labels."
)
_NO_SHEET = (
    "No labels were found. Choose a sheet of labels, with a row for each file, or put each class "
    "in a subfolder of its own."
)


class Roles:
    """The role of each column. If `settle` raises, what it had settled until then remains.

    After each question it goes on with the likeliest answer, to bring the others to light.
    """

    bags: Categories
    labels: Categories

    def __init__(self, content: Content, request: Request) -> None:
        if content.items and request.features is not None:
            request = replace(request, features=[Feature(ITEM_NUMBER)])
        self.content, self.request = content, request
        self.options, self.like = request.options, request.like
        self.is_new = request.features is not None
        """Whether the file is to be predicted, rather than learned from."""
        self.instances = content.instances
        self.table = self.instances if content.bags is None else content.bags
        """The table that holds the ids and labels."""
        self.is_nested = content.bags is not None
        self.columns = self.table.columns + (self.instances.columns if self.is_nested else [])
        self.questions = Questions(self.options.no_questions or self.like.no_questions)
        self.stand_ins = stand_ins.StandIns(self.options, self.like)
        is_cut = self.options.cut_at is not None
        self.task = self.options.task or (None if is_cut else self.like.task)
        self.target_kind: TargetKind = TASKS[self.task or "classification"]
        self.bag: Column | None = None
        self.label: Column | None = None
        self.group: Column | None = None
        self.groups: Categories | None = None
        self.positive: str | None = None
        self.ignored: set[Column] = set()
        self.screened: set[Column] = set()
        self.known: dict[Column, Feature] = {}
        self.kept: set[Column] = set()
        self.traits: list[Trait] = []
        self.is_label_open = False
        """Whether the label is so much in doubt that questions which rest on it must wait."""
        self.is_screened = False
        self.labels_as_written: Categories | None = None
        """The bags' labels before the user's cut and renaming."""

    @property
    def features(self) -> list[Column]:
        others = {self.bag, self.label, self.group, *self.ignored, *self.screened}
        return [column for column in self.instances.columns if column not in others]

    @property
    def item_column(self) -> Column | None:
        return self.content.items.column if self.content.items else None

    @property
    def has_bag_in_each_file(self) -> bool:
        return self.bag is not None and self.bag is self.content.file_column

    @property
    def owners(self) -> np.ndarray:
        """Each instance's bag."""
        sizes = self.content.sizes
        return self.bags.codes if sizes is None else np.repeat(self.bags.codes, sizes)

    @property
    def classes(self) -> np.ndarray:
        """Each bag's class, to judge other columns by. Of numbers: the lower or the upper half."""
        is_number = self.target_kind == "numbers"
        return halves(amounts.values_of(self.labels)) if is_number else self.labels.codes

    def settle(self) -> None:
        try:
            steps = self._take_choices, self._find_bags, self._leave_out, self._find_labels
            for step in (*steps, self._find_groups, self._find_features):
                checkpoint()
                step()
        except ChoiceNeeded as asked:
            self.questions.open += [
                new for new in asked.questions if new not in self.questions.open
            ]
        except DataError:
            # An answer that was only assumed may be the cause.
            if not self.questions.open:
                raise
        self.questions.raise_any()

    def _column(self, name: str, among: list[Column]) -> Column:
        if column := naming.find(str(name), among):
            return column
        raise DataError(f"There is no column {shown(str(name))}. The columns are {listed(among)}.")

    def _several(self, names: Iterable[str]) -> set[Column]:
        """A name with commas is a list of columns, unless a column has that whole name."""
        return {
            self._column(part, self.columns)
            for name in names
            for part in ([name] if naming.find(name, self.columns) else name.split(","))
        }

    def _take_choices(self) -> None:
        options, columns = self.options, self.table.columns
        names = options.bag_column, options.label_column
        bag, self.label = (self._column(name, columns) if name else None for name in names)
        self.bag = None if bag and bag.kind == "relational" else bag
        if options.group_column:
            self.group = self._column(options.group_column, self.columns)
        self.ignored = self._several(options.ignore)
        self.kept = self._several(options.keep)
        self.kept |= {column for column in self.instances.columns if column.is_feature}
        if self.label and (self.label in (bag, self.group) or self.label.kind == "relational"):
            raise DataError(f"{self.label.name} cannot be the label as well. Choose another.")
        if self.request.features is not None and self.instances.has_header:
            self.known = matching.match_by_name(self.features, self.request.features, options.match)
            self.known |= matching.match_unnamed(
                self.features, self.known, self.request.features, self.like.ignore
            )
        if not self.is_nested:
            mark_clocks(self.features)
        if not (self.is_nested or options.keep_positions):
            for column in position_columns(self.table, self.features):
                column.doubt = naming.POSITION

    def _free(self) -> list[Column]:
        taken = {self.bag, self.label, self.group, *self.ignored, *self.kept, *self.known}
        taken.add(self.item_column)
        free = [c for c in self.table.columns if c not in taken and c.kind != "relational"]
        return worth_a_look(self.table, [column for column in free if not column.group_of])

    def _as_in_training(self, name: str | None) -> Column | None:
        # Without a header, a column's number changes when the labels are left out.
        if name is None or not self.table.has_header or name.startswith("column "):
            return None
        return naming.find(name, self._free(), by_number=False)

    def _label_as_in_training(self) -> Column | None:
        label = self._as_in_training(self.like.label_column)
        # Subfolders that gave the training labels may mean something else beside a sheet.
        is_overruled = label and label.doubt == naming.FILING and self.content.labels_from
        if self.is_new and (is_overruled or (self.content.items and not label)):
            free = [c for c in self._free() if c.is_joined or self.content.items]
            return item_labels.label_like_training(self.table, free, self.like) or label
        return label

    def _find_bags(self) -> None:
        table = self.table
        if self.options.label_column is None:
            self.label = self._label_as_in_training()
        hint = self._as_in_training(self.like.bag_column)
        if self.content.items:
            free = self._free()
            self.bag = (
                self.bag
                or hint
                or item_labels.name_items(table, free, self.content.items, self.is_new)
            )
            self.bags = ids.name_rows(table, self.bag)
            return
        if self.is_nested:
            free = [c for c in self._free() if not (c.is_output and self.task == "regression")]
            self.bag = self.bag or hint or bag_column.guess_id(table, free)
            self.bags = ids.name_rows(table, self.bag)
            return
        if self.bag is None:
            self._take_files_as_bags(hint)
        if self.has_bag_in_each_file and not self.options.bag_ids:
            assert self.bag
            self.bags = table.raw(self.bag)
            fill_merged_cells(table, self.bag, self.bags.codes)
            return
        if self.bag is None and self.known:
            self.bag = bag_column.bag_to_predict(table, self._free(), hint)
        if self.bag is None:
            finder = bag_column.BagFinder(table, self._free(), self.label)
            self.bag, way = finder.choose(self.questions)
            self.options = replace(self.options, bag_ids=self.options.bag_ids or way)
        reader = ids.IdReader(table, self.bag, self.questions, self.like if self.is_new else None)
        if self.options.bag_ids is None and self.options.bag_within is None:
            others = [c for c in table.columns if c is not self.bag and c not in self.ignored]
            self.options = reader.doubt(others).applied_to(self.options)
        within = self.options.bag_within
        self.bags = reader.bags(
            self.options.bag_ids, self._column(within, table.columns) if within else None
        )
        fill_merged_cells(table, self.bag, self.bags.codes)

    def _take_files_as_bags(self, hint: Column | None) -> None:
        """Make the column of files the bag, unless the files are to be divided."""
        table, file, is_chosen = self.table, self.content.file_column, self.options.bag_column == ""
        if hint and not is_chosen and (file is None or table.categories(hint).distinct() > 1):
            self.bag = hint if file else None
            return
        if file and not (is_chosen or self.is_new):
            if file_bags.ask_if_files_hold_several(table, self._free(), file, self.questions):
                self.questions.raise_any()
        elif file is None:
            undivided = {naming.find(name, table.columns) for name in self.like.ignore}
            free = [column for column in self._free() if column not in undivided]
            learned_by = self.like.bag_column
            from_files = learned_by == ""
            may_be_one = self.is_new and (self.known or from_files)
            if not is_chosen and not (
                may_be_one and file_bags.is_one_new_bag(table, free, learned_by, self.questions)
            ):
                return
            if not (is_chosen or from_files):
                note("No column says what bag each row belongs to, so the file is one bag.")
            file = file_bags.add_file_column(table, [self.request.stem], [len(table)])
            self.content = self.content._replace(file_column=file)
        self.bag = file

    def _leave_out(self) -> None:
        """Take the unwanted bags' rows out, so that nothing in them is judged or asked about."""
        gone = set(self.content.left_out)
        if not (chosen := [name for name in self.options.leave_out if name not in gone]):
            return
        unwanted = ids.positions_of(chosen, self.bags.values, self.is_new)
        is_kept = np.ones(len(self.bags.values), dtype=bool)
        is_kept[unwanted] = False
        if not is_kept.any():
            raise DataError("Every bag is left out. Keep at least one.")
        ids.note_left_out([self.bags.values[bag] for bag in unwanted])
        self.instances = self.instances.without_rows(np.flatnonzero(~is_kept[self.owners]))
        if (sizes := self.content.sizes) is None:
            self.table = self.instances
        else:
            self.table = self.table.without_rows(unwanted)
            self.content = self.content._replace(sizes=sizes[is_kept])
        codes = self.bags.codes[is_kept[self.bags.codes]]
        names = list(compress(self.bags.values, is_kept))
        self.bags = Categories((np.cumsum(is_kept) - 1)[codes], names)

    def _find_labels(self) -> None:
        options, table, count = self.options, self.table, len(self.bags.values)
        self.labels = Categories(np.full(count, -1), [])
        taken = self.bag, self.label, self.group, self.item_column
        others = [column for column in table.columns if column not in taken]
        signs = [c for c in others if self.content.items and item_labels.is_relation(table, c)]
        others = [column for column in others if column not in signs]
        may_be_label = {*named_labels(others), *bag_column.hinted(others, "outcome")}
        may_be_label -= set(self.known)
        self.stand_ins.apply(table, [c for c in others if c not in may_be_label])
        self.stand_ins.apply(table, filter(None, [self.label, *may_be_label]), is_label=True)
        if self.is_nested:
            self.stand_ins.apply(self.instances, self.instances.columns)
        has_schema = self.is_new and (
            table.has_header or len(self.features) <= len(self.request.features or ())
        )
        if not has_schema:
            self.traits = find_traits(table, others, self.bags.codes, count)
            mark_splits(table, self.traits)
        if self.label is None and options.label_column is None:
            self.label = self._guess_label(has_schema)
        if self.label and self._may_be_numbers(self.label):
            self._take_if_numbers(self.label)
        if self.label and self.target_kind == "classes" and not self.is_label_open:
            self._take_classes()
        for column in signs:
            if column not in self.ignored and self.target_kind == "numbers":
                item_labels.ask_about_limits(
                    table, column, self.labels, self.bags.values, self.questions
                )

    def _may_be_numbers(self, label: Column) -> bool:
        if self.task:
            return self.task == "regression"
        if self.options.cut_at is not None or self.like.cut_at is not None:
            return False
        was_classes = self.is_new and self.like != ReadOptions()
        is_declared = label.kind in ("nominal", "date") or label.is_settled
        return not was_classes and (label.is_amount or not is_declared)

    def _take_if_numbers(self, label: Column) -> None:
        rows = amounts.as_written(self.table, label)
        codes, odd_rows = per_owner(rows.codes, self.bags.codes, len(self.bags.values))
        written = Categories(codes, rows.values)
        pairs = self.options.rename_class or self.like.rename_class
        found = regrouping.renamed(written, pairs, is_new=True)
        kind = "numbers" if self.task or label.is_amount else amounts.evident_kind(found)
        if kind == "classes" or (kind == "either" and self.is_new):
            return
        if len(odd_rows):
            conflict = labels.two_labels(rows, codes, self.bags, odd_rows[0])
            raise self.table.error(odd_rows[0], f"{conflict} Give all its rows one label.")
        self.labels, self.labels_as_written = found, written
        if kind == "either":
            amounts.ask_which_kind(label.name, found, self.questions)
            self.is_label_open = not self.options.no_questions
            return
        self.target_kind = "numbers"
        found = regrouping.renamed(written, pairs, self.is_new)
        self.labels = amounts.without_words(label, found, self.is_new, self.questions)
        if not label.is_settled:
            self.labels = amounts.ask_about_stand_ins(
                label, self.labels, self.stand_ins, self.questions
            )
        if not self.is_new:
            amounts.note_if_skewed(label, self.labels)

    def _take_classes(self) -> None:
        options, table = self.options, self.table
        assert self.label
        choices = options.positive, self.like.positive, self.label.positive
        given = next((str(choice) for choice in choices if choice is not None), None)
        deciding = regrouping.old_name(given, options.rename_class or self.like.rename_class)
        self.labels, self.positive = labels.bag_labels(
            table, self.label, self.bags, deciding, self.questions
        )
        self.labels_as_written = self.labels
        given = self._regroup(self.label, given)
        if not (self.is_new or self.label.is_settled):
            self.labels = labels.without_stand_ins(
                self.label, self.labels, self.stand_ins, self.questions
            )
        asking = None if self.is_new or options.positive is not None else self.questions
        self.positive = self.positive or labels.positive_class(
            self.label, self.labels, given, asking
        )

    def _regroup(self, label: Column, positive: str | None) -> str | None:
        """Cut and rename the labels as the user chose. Gives the positive class, if it is known."""
        chosen = self.options if self.options.cut_at is not None else self.like
        pairs = self.options.rename_class or self.like.rename_class
        if chosen.cut_at is None and not pairs:
            return positive
        # The class that decides for a bag of instance labels, or the high one, stays positive.
        leading = self.positive
        if chosen.cut_at is not None:
            self.labels = regrouping.cut(self.labels, label.name, chosen.cut_at, self.is_new)
            leading = regrouping.cut_names(chosen.cut_at)[1]
        before, self.positive = self.labels.texts(), None
        self.labels = regrouping.renamed(self.labels, pairs, self.is_new)
        new_names = dict(zip(before, self.labels.texts(), strict=True))
        if positive in self.labels.values or not (positive or leading):
            return positive
        renamed = new_names.get(positive or leading, positive)
        if self.options.positive is not None:
            self.options = replace(self.options, positive=renamed)
        return renamed

    def _guess_label(self, named_only: bool) -> Column | None:
        free = self._free()
        steady = {trait.column for trait in self.traits}
        if any(column.is_joined and column in steady for column in free):
            # Beside labels for whole files, a class of each cell is not the label.
            hinted = {*named_labels(free), *bag_column.hinted(free, "outcome")}
            free = [c for c in free if c.is_joined or (c in steady and c in hinted)]
        if wants_numbers := self.target_kind == "numbers":
            free = [c for c in free if c.is_output or is_numeric(self.table, c)]
        if named_only:
            named = named_labels(free)
            return named[0] if len(named) == 1 else None
        traits = [trait for trait in self.traits if trait.column in set(free)]
        asked = len(self.questions.open)
        finder = LabelFinder(self.table, free, traits, self.bags, wants_numbers)
        if self.content.items:
            varied = [trait.column for trait in traits if trait.distinct > 1]
            # Raw items need no measurements, so a lone column of numbers is their label.
            finder = item_labels.ItemLabelFinder(self.table, varied, traits, self.bags, True)
        label = finder.choose(Questions(take_as_it_stands=True) if self.is_new else self.questions)
        self.is_label_open = label is None and len(self.questions.open) > asked
        if label is None and not (self.is_new or self.is_label_open):
            note(_NO_SHEET if self.has_bag_in_each_file or self.request.is_folder else _NO_COLUMN)
        return label

    def _find_groups(self) -> None:
        options, names = self.options, self.bags.values
        if self.is_label_open:
            return
        if self.is_nested and not self.is_new:
            self.traits += find_traits(self.instances, self.features, self.owners, len(names))
        way = options.group_ids or (self.like.group_ids if options.group_column is None else None)
        if options.group_column is None and not way:
            marked = next(
                (c for c in self.table.columns if c.group_of and c not in self.kept), None
            )
            self.group = marked or self._as_in_training(self.like.group_column)
            if not self.group and not self.is_new:
                self.group = self._guess_group()
            if not (self.group or self.is_new) and self._has_users_ids():
                way = groups.ask_about_ids(names, self.classes, self.questions)
        if self.group:
            is_outer = self.group in self.table.position
            table, owners = (
                (self.table, self.bags.codes) if is_outer else (self.instances, self.owners)
            )
            self.groups = self._completed(groups.bag_groups(table, self.group, owners, names))
        elif way:
            self.groups = cut_ids(Categories(np.arange(len(names)), names), way)

    def _has_users_ids(self) -> bool:
        """Whether the bags' names are all the user's own, and have not been asked about."""
        if self.bag is None or self.bag.is_settled:
            return False
        if self.bag is self.item_column and not self.request.is_folder:
            return False
        return not self.is_nested or int(self.table.categories(self.bag).codes.min()) >= 0

    def _guess_group(self) -> Column | None:
        candidates = [
            trait
            for trait in self.traits
            if trait.column is not self.label
            and trait.column not in self.kept
            and not trait.column.is_measured
            and trait.hint not in naming.LABEL_HINTS
            and self.grouping(trait) == "yes"
        ]
        chosen = groups.choose_group(candidates, self.classes, self.questions)
        if chosen and not self.questions.open:
            word = thing_in(chosen.name)
            note(
                f"The bags come from {counted(chosen.distinct, word)} (column {chosen.name}). "
                f"Tests keep each one's bags together, so figures are for unseen {plural(word)}."
            )
        return chosen.column if chosen else None

    def grouping(self, trait: Trait) -> str:
        is_outer = trait.column in self.table.position
        if not is_outer and trait.numbers is not None and not trait.hint:
            return "no"  # the file declares it as a feature
        may_be_grade = self.target_kind == "numbers" and trait.hint not in naming.ID_HINTS
        if may_be_grade and is_cut_of(trait, amounts.values_of(self.labels)):
            return "no"  # it gives the label, which is a question of its own
        return groups.grouping(self.table if is_outer else self.instances, trait, self.classes)

    def _completed(self, found: Categories) -> Categories | None:
        """The groups, if every bag that is learned from has one."""
        assert self.group
        lacking = np.flatnonzero(found.codes < 0)
        needing = lacking[self.labels.codes[lacking] >= 0]
        if len(needing) and not (self.is_new or self.options.own_groups):
            names = name_some([self.bags.values[bag] for bag in needing])
            text = (
                f"{self.group.name} is empty for {counted(len(needing), 'bag')} ({names}), so they "
                "cannot be kept together with their group in tests. Fill it in if you can."
            )
            own = Answer("Each of those is a group of its own", {"own_groups": True})
            if self.questions.ask(text, [own, groups.NO_GROUPS], own) is not own:
                return None
        codes = found.codes.copy()
        codes[lacking] = len(found.values) + np.arange(len(lacking))
        return Categories(codes, found.values + [self.bags.values[bag] for bag in lacking])

    def _find_features(self) -> None:
        schema = self.request.features
        if self.is_nested:
            chosen = [c for c in self.table.columns if c.inner[:1] == self.instances.columns[:1]]
            used = {self.bag, self.label, self.group, self.item_column, *self.ignored, *chosen}
            if unused := [column for column in self.table.columns if column not in used]:
                what = "columns" if self.item_column else "attributes of the bags"
                note(f"These {what} are not used: {listed(unused)}.")
            if splits := [column for column in unused if column.doubt == SPLIT]:
                note(
                    f"{splits[0].name} marks the data as train or test, but both parts are used "
                    "alike. To keep that split, open the training part, and make the other the "
                    "test file."
                )
        review = FeatureReview(self)
        if self.is_label_open:
            review.leave_out()
        elif schema is None:
            review.leave_out_and_ask()
        elif self.instances.has_header:
            self._match_by_name(list(schema))
        else:
            if len(self.features) != len(schema):
                review.leave_out()
            if len(self.features) > len(schema):
                self.screened |= self._left_out_in_training(review)
            self._match_by_order(list(schema))
        self.is_screened = True
        if not self.features:
            raise DataError(
                f"No column is left to be a feature, of {listed(self.columns)}. "
                "Each row needs its bag, its label and at least one measurement."
            )
        review.ask_about_values()

    def _match_by_name(self, schema: list[Feature]) -> None:
        spare = [column for column in self.features if column not in self.known]
        self.screened = set(spare)
        found = {feature.name for feature in self.known.values()}
        if absent := [feature.name for feature in schema if feature.name not in found]:
            unnamed = [c for c in spare if naming.hint(c.name) not in (*naming.ID_HINTS, "label")]
            unnamed = [column for column in unnamed if not column.doubt]
            if self.known or len(unnamed) == len(absent):
                matching.ask_about_absent(absent, unnamed, self.questions)
        if not self.known:
            wanted = name_some([feature.name for feature in schema])
            raise DataError(f"It has none of the model's features, which are {wanted}.")

    def _left_out_in_training(self, review: FeatureReview) -> set[Column]:
        """Columns that have no names keep their numbers only if the labels are there too."""
        if self.label is None or self.label.name != self.like.label_column:
            return set()
        found = (naming.find(name, self.columns) for name in self.like.ignore)
        return set(filter(None, found)) or set(review.giveaways(self.features))

    def _match_by_order(self, schema: list[Feature]) -> None:
        if len(self.features) != len(schema):
            raise DataError(
                f"It has no column names and {counted(len(self.features), 'feature')}, but "
                f"the model has {len(schema)}. Add a header, or ignore the other columns."
            )
        self.known = dict(zip(self.features, schema, strict=True))
        note(matching.BY_ORDER)
